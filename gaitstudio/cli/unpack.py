"""`gaitstudio unpack`: lays a cycle along a path."""

import argparse
from math import radians
from pathlib import Path

from gaitstudio.cli import options, walk_options
from gaitstudio.jobs.shots import GaitRequest, start_unpack
from gaitstudio.model.project import Project
from gaitstudio.model.walk import FootPlacement, UnpackSettings

PLACEMENTS = {"as-keyed": FootPlacement.AS_KEYED, "footprints": FootPlacement.FOOTPRINTS}


def configure(parser: argparse.ArgumentParser) -> None:
    walk_options.add_options(parser)
    add = parser.add_argument_group("the cycle").add_argument
    add("--cycle", type=options.frame_range, metavar="START:END", help="its frames (default: found)")
    add("--distance", type=options.positive_number, metavar="M", help="that one cycle covers (default: measured)")
    add("--direction", type=options.number, metavar="DEGREES", help="that it travels, from +X (default: measured)")
    add("--control", action="append", metavar="NAME", help="hangs from the root; may be repeated (default: recognised)")
    add("--path-range", type=options.frame_range, metavar="START:END", help="the frames of the path to use")
    add("--sync-speed", action="store_true", help="keep the cycle's own timing, whatever the root's speed")
    add("--use-vertical", action="store_true", help="rising and falling count as distance, as on a ladder")
    add("--no-lock", action="store_true", help="ignore the key types, and let the feet slide")
    add("--fractional-frames", action="store_true", help="leave keys between frames")
    add(
        "--place-feet",
        choices=PLACEMENTS,
        help="(default: as keyed for a cycle keyed on its own controls, or with a stride share of 0)",
    )
    add("--stride-share", type=options.share, metavar="0..1", help="of a change of speed that goes into the stride")
    add = parser.add_argument_group("a gait set").add_argument
    add("--with", dest="cycles", action="append", default=[], metavar="CLIP", help="another cycle; may be repeated")
    add("--idle", metavar="CLIP", help="plays while the character stands")
    add(
        "--all-gaits",
        action=argparse.BooleanOptionalAction,
        help="add the idle and the cycles that suit, found by measuring the clips "
        "(default: if none is named, and a waypoint has a pause, a facing, a speed or an arrival, "
        "or the path is too fast for the cycle)",
    )
    add(
        "--takeover",
        nargs=2,
        action="append",
        default=[],
        metavar=("CLIP", "M_PER_S"),
        help="the speed from which it plays",
    )
    add(
        "--force",
        nargs=3,
        action="append",
        default=[],
        metavar=("CLIP", "START", "END"),
        help="plays on these frames, at any speed",
    )
    add = parser.add_argument_group("takes").add_argument
    add(
        "--takes",
        type=Path,
        action="append",
        default=[],
        metavar="FILE_OR_FOLDER",
        help="captures of starts, stops, turns and changes of gait, played where they beat the cycles; may be repeated",
    )
    add("--no-mirror", action="store_true", help="never play a take with left and right exchanged")


def run(arguments: argparse.Namespace) -> int:
    gaits = GaitRequest(
        arguments.idle,
        arguments.cycles,
        arguments.all_gaits,
        {clip: options.wrong_call(options.positive_number, "--takeover", speed) for clip, speed in arguments.takeover},
        [(clip, *options.frames_given("--force", *frames)) for clip, *frames in arguments.force],
    )
    project, request = walk_options.open_inputs(arguments, needs_cycle=True)
    settings = UnpackSettings(
        cycle_range=arguments.cycle,
        distance=arguments.distance,
        direction=None if arguments.direction is None else radians(arguments.direction),
        controls=tuple(arguments.control) if arguments.control else None,
        path_range=arguments.path_range,
        sync_speed=arguments.sync_speed,
        ignore_vertical=not arguments.use_vertical,
        prevent_slip=not arguments.no_lock,
        whole_frames=not arguments.fractional_frames,
        stride_share=arguments.stride_share,
        placement=PLACEMENTS.get(arguments.place_feet),
    )

    def start() -> tuple[Project, str, tuple[()]]:
        started, walk = start_unpack(project, request, settings, gaits)
        return _with_takes(started, walk, arguments) if arguments.takes else started, walk, ()

    return walk_options.finish(arguments, start)


def _with_takes(project: Project, walk: str, arguments: argparse.Namespace) -> Project:
    from gaitstudio.jobs.takes import with_library  # late: retargeting is slow to import

    reading = options.read_options(arguments)
    project, notes = with_library(project, walk, arguments.takes, not arguments.no_mirror, reading)
    for note in notes:
        options.warn(note)
    return project

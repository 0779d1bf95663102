"""What `gaitstudio unpack` and `gaitstudio step` share: the path, the terrain and the output."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from gaitstudio.cli import hand_options, insert_options, options
from gaitstudio.cli.progress import progress
from gaitstudio.curves.curve import Interpolation, dense_curves
from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.gaits import gaits_of
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.formats.table import STANDARD_OUTPUT
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import render, render_all
from gaitstudio.jobs.importing import route_or_own, with_route
from gaitstudio.jobs.outputs import check_not_written
from gaitstudio.jobs.set_editing import with_roles
from gaitstudio.jobs.shots import LayerRequest, WalkRequest, choose_cycle, ignored_speed
from gaitstudio.model.clip import Clip
from gaitstudio.model.follow_through import AMOUNTS, MAX_AMOUNT, OTHER_NAMES
from gaitstudio.model.project import Project
from gaitstudio.model.walk import ROOT_MOTION_WORDS, Engine
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_walk


def _amount(text: str) -> tuple[str, float]:
    name, _, amount = text.partition("=")
    if OTHER_NAMES.get(name, name) not in AMOUNTS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(AMOUNTS)}")
    return name, options.number_within(0, MAX_AMOUNT)(amount)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    options.add_input_options(parser)
    options.add_output_options(parser)
    group = parser.add_argument_group("the walk")
    group.add_argument(
        "--path",
        type=Path,
        help="a CSV, a line in an OBJ, or an animation whose root moves "
        "(default: a project's own, on its terrain; else a gentle S)",
    )
    group.add_argument("--speed", type=options.positive_number, metavar="M_PER_S", help="along a path of waypoints")
    options.add_set_options(group, "the path")
    group.add_argument("--contacts", type=Path, metavar="OUT.csv", help="also write when each foot and hand is held")
    group.add_argument(
        "--root-motion",
        choices=ROOT_MOTION_WORDS,
        help="what carries the travel (default: none; root with --unreal, or if skin is weighted to the root)",
    )
    group.add_argument("--unreal", action="store_true", help="write an FBX as Unreal's importers need it")
    group.add_argument(
        "--weight",
        "--lean",
        type=options.number_within(0, MAX_AMOUNT),
        metavar=f"0..{MAX_AMOUNT:g}",
        help="how much the body balances over its feet and leans (default: as --follow-through)",
    )
    group.add_argument(
        "--follow-through",
        type=options.number_within(0, MAX_AMOUNT),
        metavar=f"0..{MAX_AMOUNT:g}",
        help="weight, head lead, spine bend, loose parts and slope (default: 1, or 0 for feet placed as keyed)",
    )
    group.add_argument(
        "--follow",
        type=_amount,
        action="append",
        default=[],
        metavar="NAME=AMOUNT",
        help=f"one of those by itself: {', '.join(AMOUNTS)}",
    )
    add = partial(
        parser.add_argument_group("layers (on frames of the path; each may be repeated)").add_argument,
        action="append",
        default=[],
    )
    add("--overlay", nargs=4, metavar=("CLIP", "JOINT", "START", "END"), help="the clip's pose from that joint down")
    insert_options.add_options(add)
    add("--look-at", nargs=5, type=options.number, metavar=("X", "Y", "Z", "START", "END"), help="a point in the world")
    hand_options.add_options(parser)


def _layers(arguments: argparse.Namespace) -> LayerRequest:
    return LayerRequest(
        [(clip, joint, *options.frames_given("--overlay", *frames)) for clip, joint, *frames in arguments.overlay],
        insert_options.requests(arguments),
        [((x, y, z), *options.frames_given("--look-at", *map(str, frames))) for x, y, z, *frames in arguments.look_at],
        holds=hand_options.requests(arguments),
    )


def open_inputs(arguments: argparse.Namespace, *, needs_cycle: bool = False) -> tuple[Project, WalkRequest]:
    layers = _layers(arguments)  # a wrong call is named before any file is read
    project, reading = options.open_input(arguments, arguments.file), options.read_options(arguments).for_others
    clip = None if arguments.clip is None else choose_clip(project, arguments.clip)
    if clip is None and needs_cycle:
        with progress("Looking for a walk"):
            clip = choose_cycle(project)
    fps, notes = arguments.fps or (clip.fps if clip else None), list[str]()
    path, terrain = route_or_own(project, arguments.path, arguments.terrain)
    with progress("Opening the path and the terrain"):
        project, path, terrain = with_route(project, path, terrain, fps, reading, notes)
    project = with_roles(project, terrain, arguments.role)
    for note in (*notes, *ignored_speed(project, path, arguments.speed)):
        options.warn(note)
    root_motion = ROOT_MOTION_WORDS.get(arguments.root_motion or "root" * arguments.unreal)
    weight = {} if arguments.weight is None else {"weight": arguments.weight}
    amounts = arguments.follow_through, weight | dict(arguments.follow)
    return project, WalkRequest(
        clip.name if clip else None, path, terrain, root_motion, *amounts, layers, arguments.speed
    )


def finish(arguments: argparse.Namespace, start: Callable[[], tuple[Project, str, Sequence[str]]]) -> int:
    """Works out the walk, and writes all of its files or none.

    `start` gives the project, the walk's name, and further clips that animation files get.
    """
    with progress("Walking") as report:
        try:
            project, walk_name, also = start()
            preview = preview_walk(project, walk_name, report)
        except GaitError as error:
            along = f" along {arguments.path.name}" if arguments.path else ""
            raise GaitError(f"{arguments.file.name}{along}: {error}") from None
        baked, name = bake_walk(project, preview)
        # A CSV of channels describes the controls; the contacts have an option of their own.
        tables = [out for out in arguments.output if _lists_channels(out, arguments.layout)]
        others = [out for out in arguments.output if out not in tables]
        files = render_all(project, [preview.clip], tables, ExportSettings(arguments.layout), report)
        files |= render_all(
            baked,
            [baked.clip(each) for each in (name, *also)],
            others,
            ExportSettings(arguments.layout, unreal=arguments.unreal),
            report,
        )
        if arguments.contacts is not None:
            check_not_written(arguments.contacts, files)
            files |= render(project, [_plants(preview)], arguments.contacts)
    for notice in preview.notices:
        options.warn_of(notice)
    options.write_output(arguments, files)
    slide = 1000 * preview.worst_slide
    summary = (
        f"{len(preview.motion)} frames, {len(preview.footprints)} plants, worst slide {slide:.2f} mm; {preview.verdict}"
    )
    print(f"{name}{_made_of(project, walk_name)}: {summary}", file=sys.stderr if STANDARD_OUTPUT in files else None)
    return 0


def _made_of(project: Project, walk_name: str) -> str:
    """The clips that were walked, since they may have been chosen for the user."""
    if (walk := project.walk(walk_name)).engine != Engine.UNPACK:
        return ""
    names = [project.clip(gait.clip).origin or gait.clip for gait in gaits_of(walk)]
    return f" ({', '.join(filter(None, [*names, walk.gaits.idle]))})"


def _lists_channels(output: Path, layout: str) -> bool:
    return layout in ("samples", "keys") and (output == STANDARD_OUTPUT or output.suffix.lower() == ".csv")


def _plants(preview: Preview) -> Clip:
    clip = preview.clip
    if not (contacts := preview.contacts):
        raise GaitError(f"{clip.name} has no foot with EXTREME and JITTER keys, so there are no contacts to write.")
    curves = dense_curves(clip.frames, 1.0 * np.column_stack([*contacts.values()]), Interpolation.CONSTANT)
    return Clip(clip.name, dict(zip(contacts, curves, strict=True)), clip.start, clip.end, clip.fps)

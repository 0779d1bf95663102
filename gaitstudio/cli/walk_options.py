"""What `gaitstudio unpack` and `gaitstudio step` share: the path, the terrain and the output."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gaitstudio.cli import options
from gaitstudio.cli.progress import progress
from gaitstudio.curves.curve import Interpolation, dense_curves
from gaitstudio.edits.baking import bake_walk
from gaitstudio.errors import GaitError
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import STANDARD_OUTPUT, render, render_all
from gaitstudio.jobs.opening import choose_clip, import_path, import_terrain
from gaitstudio.jobs.shots import LayerRequest, with_follow_through, with_layers
from gaitstudio.model.clip import Clip
from gaitstudio.model.follow_through import AMOUNTS, MAX_AMOUNT
from gaitstudio.model.project import Project
from gaitstudio.model.results import Notice
from gaitstudio.model.walk import ROOT_MOTION_WORDS
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_walk


class Inputs(NamedTuple):
    project: Project
    path: str
    terrain: str | None
    clip: Clip | None  # the one that --clip names, or the default if one is needed


def _amount(text: str) -> tuple[str, float]:
    name, _, amount = text.partition("=")
    if name not in AMOUNTS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(AMOUNTS)}")
    return name, options.number_within(0, MAX_AMOUNT)(amount)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    options.add_input_options(parser)
    options.add_output_options(parser)
    group = parser.add_argument_group("the walk")
    group.add_argument("--path", type=Path, required=True, help="a CSV, or an animation file whose root moves")
    group.add_argument("--speed", type=options.positive_number, metavar="M_PER_S", help="along a path of waypoints")
    group.add_argument("--terrain", type=Path, metavar="MESH", help="OBJ (Y up) or glTF; the path is dropped onto it")
    group.add_argument("--contacts", type=Path, metavar="OUT.csv", help="also write when each foot is held")
    group.add_argument(
        "--root-motion",
        choices=ROOT_MOTION_WORDS,
        default="none",
        help="what carries the travel (default: none, which leaves the root still)",
    )
    group.add_argument(
        "--follow-through",
        type=options.number_within(0, MAX_AMOUNT),
        metavar=f"0..{MAX_AMOUNT:g}",
        help="lean, head lead, spine bend, loose parts and slope (default: 1 for a gait set or --natural, else 0)",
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
    add("--insert", nargs=2, metavar=("CLIP", "START"), help="the whole body plays the clip once, where it is")
    add("--look-at", nargs=5, type=options.number, metavar=("X", "Y", "Z", "START", "END"), help="a point in the world")


def _layers(arguments: argparse.Namespace) -> LayerRequest:
    return LayerRequest(
        [(clip, joint, *options.frames_given("--overlay", *frames)) for clip, joint, *frames in arguments.overlay],
        [(clip, options.wrong_call(options.number, "--insert", start)) for clip, start in arguments.insert],
        [((x, y, z), *options.frames_given("--look-at", *map(str, frames))) for x, y, z, *frames in arguments.look_at],
    )


def open_inputs(arguments: argparse.Namespace, *, needs_clip: bool = False) -> Inputs:
    _layers(arguments)  # a wrong call is named before any file is read
    project, terrain = options.open_input(arguments, arguments.file), None
    clip = choose_clip(project, arguments.clip) if needs_clip or arguments.clip is not None else None
    fps, notes = arguments.fps or (clip.fps if clip else None), list[str]()
    project, path = import_path(project, arguments.path, arguments.speed, fps, notes)
    for note in notes:
        options.warn(note)
    if arguments.speed is not None and project.path(path).clip is not None:
        options.warn(f"{arguments.path.name} has its own times, so --speed was ignored.")
    if arguments.terrain is not None:
        with progress("Opening the terrain"):
            project, terrain = import_terrain(project, arguments.terrain)
    return Inputs(project, path, terrain, clip)


def finish(
    arguments: argparse.Namespace, project: Project, walk_name: str, terrain: str | None, also: Sequence[str] = ()
) -> int:
    """Works out the walk, and writes all of its files or none. Animation files get the clips in `also` too."""
    project = project.with_walk(
        replace(project.walk(walk_name), terrain=terrain, root_motion=ROOT_MOTION_WORDS[arguments.root_motion])
    )
    project = with_follow_through(project, walk_name, arguments.follow_through, dict(arguments.follow))
    with progress("Walking") as report:
        try:
            project = with_layers(project, walk_name, _layers(arguments))
            preview = preview_walk(project, walk_name, report)
        except GaitError as error:
            raise GaitError(f"{arguments.file.name} along {arguments.path.name}: {error}") from None
        baked, name = bake_walk(project, preview)
        # A CSV of channels describes the controls; the contacts have an option of their own.
        tables = [out for out in arguments.output if _lists_channels(out, arguments.layout)]
        others = [out for out in arguments.output if out not in tables]
        files = render_all(project, [preview.clip], tables, ExportSettings(arguments.layout), report)
        files |= render_all(
            baked, [baked.clip(each) for each in (name, *also)], others, ExportSettings(arguments.layout), report
        )
        if arguments.contacts is not None:
            if os.path.abspath(arguments.contacts) in map(os.path.abspath, files):  # one named after a clip or curve
                raise GaitError(f"{arguments.contacts} is given to both -o and --contacts. Give each its own file.")
            files |= render(project, [_plants(preview)], arguments.contacts)
    for notice in preview.notices:
        options.warn(_located(notice))
    options.write_output(arguments, files)
    slide = 1000 * preview.worst_slide
    summary = (
        f"{len(preview.motion)} frames, {len(preview.footprints)} plants, worst slide {slide:.2f} mm; {preview.verdict}"
    )
    print(f"{name}: {summary}", file=sys.stderr if STANDARD_OUTPUT in files else None)
    return 0


def _lists_channels(output: Path, layout: str) -> bool:
    return layout in ("samples", "keys") and (output == STANDARD_OUTPUT or output.suffix.lower() == ".csv")


def _plants(preview: Preview) -> Clip:
    clip = preview.clip
    if not preview.feet or preview.planted is None:
        raise GaitError(f"{clip.name} has no foot with EXTREME and JITTER keys, so there are no contacts to write.")
    curves = dense_curves(clip.frames, preview.planted.astype(float), Interpolation.CONSTANT)
    return Clip(clip.name, dict(zip(preview.contact_names, curves, strict=True)), clip.start, clip.end, clip.fps)


def _located(notice: Notice) -> str:
    return notice.text if notice.frame is None else f"frame {notice.frame:g}: {notice.text}"

"""`gaitstudio retarget`: puts a clip on another character."""

import argparse
import os
import sys
from dataclasses import replace
from math import radians
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.progress import progress
from gaitstudio.curves.curve import Interpolation, dense_curves
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.formats.retarget_map import map_bytes, read_map
from gaitstudio.formats.table import STANDARD_OUTPUT
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.adding_clips import ClipFile, notes_on, remembered_map, retargeted
from gaitstudio.jobs.export import render, render_all
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.retarget_map import MAX_ARM_SPACING_DEG, MIN_ARM_SPACING_DEG
from gaitstudio.pipeline.contacts import planted_legs
from gaitstudio.pipeline.retarget import Retargeted, recognised_map


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    options.add_input_options(parser)
    options.add_output_options(parser)
    add = parser.add_argument_group("retargeting").add_argument
    add("--onto", type=Path, required=True, metavar="CHARACTER", help="the character, or a project")
    add("--contacts", type=Path, metavar="OUT.csv", help="also write when each foot is held")
    add("--map", type=Path, metavar="MAP.json", help="chains to use in place of the recognised ones")
    add("--save-map", type=Path, metavar="MAP.json", help="also write the whole map, to correct and reuse")
    add("--arm-spacing", type=_arm_spacing, metavar="DEGREES", help="hold hanging arms further out (default: 0)")


def run(arguments: argparse.Namespace) -> int:
    source, wanted = options.open_clip(arguments, arguments.file)
    clip = choose_clip(source, wanted)
    with progress(f"Opening {arguments.onto.name}"):
        opened = open_file(arguments.onto, replace(options.read_options(arguments).for_others, fps=None))
    project = opened.project
    given = read_map(arguments.map) if arguments.map else remembered_map(project, source.rig)
    if arguments.arm_spacing is not None:
        given = replace(given, arm_spacing=arguments.arm_spacing)
    with progress("Retargeting") as report:
        result = retargeted(project, ClipFile(arguments.file.name, source, (clip,)), clip, given, report)
        files = render_all(project, [result.clip], arguments.output, ExportSettings(arguments.layout), report)
        extras = [path for path in (arguments.contacts, arguments.save_map) if path is not None]
        if len({*map(os.path.abspath, (*files, *extras))}) < len(files) + len(extras):
            raise GaitError("-o, --contacts and --save-map name one file between them. Give each its own.")
        if arguments.contacts is not None:
            files |= render(project, [_plants(project, result)], arguments.contacts)
        if arguments.save_map is not None:
            files[arguments.save_map] = map_bytes(result.map or recognised_map(source.rig, clip, project, given))
    for warning in (*opened.warnings, *notes_on(result, source.rig, project.rig)):
        options.warn(warning)
    options.write_output(arguments, files)
    how = "copied by joint name" if result.map is None else f"worst slide {result.slide * 1000:.2f} mm"
    print(
        f"{result.clip.name}: {clip.frame_count} frames, {how}", file=sys.stderr if STANDARD_OUTPUT in files else None
    )
    return 0


def _arm_spacing(text: str) -> float:
    if not MIN_ARM_SPACING_DEG <= (angle := options.number(text)) <= MAX_ARM_SPACING_DEG:
        raise argparse.ArgumentTypeError(f"{text} is not from {MIN_ARM_SPACING_DEG} to {MAX_ARM_SPACING_DEG} degrees")
    return radians(angle)


def _plants(project: Project, result: Retargeted) -> Clip:
    rig, clip = project.rig, result.clip
    planted = planted_legs(rig, clip, project.contact_settings) if result.planted is None else result.planted
    curves = dense_curves(clip.frames, planted.astype(float), Interpolation.CONSTANT)
    return Clip(
        clip.name, dict(zip((leg.curve for leg in rig.legs), curves, strict=True)), clip.start, clip.end, clip.fps
    )

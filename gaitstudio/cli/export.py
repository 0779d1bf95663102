"""`gaitstudio export`: converts a clip."""

import argparse
from dataclasses import replace
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.progress import progress
from gaitstudio.edits.items import choose_clip
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import render_all
from gaitstudio.model.clip import Clip, Travel


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    options.add_input_options(parser)
    options.add_output_options(parser)
    parser.add_argument("--all-clips", action="store_true", help="every clip; one file each for CSV, BVH and Unity")
    parser.add_argument("--range", type=options.frame_range, metavar="START:END", help="frames (default: all)")
    parser.add_argument("--rate", type=options.frame_rate, metavar="HZ", help="samples a second (default: the clip's)")
    parser.add_argument("--curve", action="append", metavar="NAME", help="write only this curve; may be repeated")
    parser.add_argument(
        "--root-motion",
        type=Travel,
        choices=list(Travel),
        help="what carries the travel; root adds a root bone if there is none (default: none, or root with --unreal)",
    )
    parser.add_argument("--alone", action="store_true", help="leave out the other clips of a glTF")
    parser.add_argument("--godot", action="store_true", help="write Godot's import settings beside a glTF")
    parser.add_argument("--unreal", action="store_true", help="write an FBX as Unreal's importers need it")


def run(arguments: argparse.Namespace) -> int:
    project, wanted = options.open_clip(arguments, arguments.file, needs_clip=not arguments.all_clips)
    if project.clips or wanted is not None or not len(project.rig.skeleton):
        clips = [choose_clip(project, wanted)]
    else:
        options.warn(f"{arguments.file.name} has no animation, so its rest pose was written.")
        clips = [Clip("Rest")]
    if arguments.all_clips:
        clips += [clip for clip in project.clips.values() if clip is not clips[0] and not clip.role.supporting]
    curves = tuple(arguments.curve) if arguments.curve else None
    travel = arguments.root_motion or (Travel.ROOT if arguments.unreal else Travel.AS_IS)
    chosen = ExportSettings(arguments.layout, arguments.rate, arguments.range, curves, travel)
    chosen = replace(chosen, alone=arguments.alone, godot=arguments.godot, unreal=arguments.unreal)
    with progress("Exporting") as report:
        files = render_all(project, clips, arguments.output, chosen, report)
    options.write_output(arguments, files)
    return 0

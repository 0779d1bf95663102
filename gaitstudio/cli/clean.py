"""`gaitstudio clean`: removes foot sliding."""

import argparse
import sys
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.contact_options import add_contact_options, chosen_settings
from gaitstudio.cli.progress import progress
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.formats.table import STANDARD_OUTPUT
from gaitstudio.jobs.batch_file import with_file_name
from gaitstudio.jobs.contact_files import render_with_others
from gaitstudio.model.contact_plan import FADE_SECONDS
from gaitstudio.pipeline.contacts import remove_sliding


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    options.add_input_options(parser)
    options.add_output_options(parser)
    add_contact_options(parser)
    parser.add_argument("--alone", action="store_true", help="leave the file's other clips out of an FBX or a glTF")
    parser.add_argument(
        "--blend",
        type=options.positive_number,
        default=FADE_SECONDS,
        metavar="SECONDS",
        help=f"over which each lock fades in and out (default: {FADE_SECONDS})",
    )


def run(arguments: argparse.Namespace) -> int:
    project, wanted = options.open_clip(arguments, arguments.file)
    clip, settings = choose_clip(project, wanted), chosen_settings(arguments, project.contact_settings)
    with progress("Removing foot sliding") as report:
        try:
            cleaned = remove_sliding(project.rig, clip, settings, arguments.blend, report)
        except GaitError as error:
            raise GaitError(with_file_name(arguments.file, error)) from None
        files: dict[Path, bytes] = {}
        for out in arguments.output:
            files |= render_with_others(project, [cleaned.clip], out, arguments.layout, arguments.alone, report)
    options.write_output(arguments, files)
    for warning in cleaned.warnings:
        options.warn(warning)
    print(f"{cleaned.clip.name}: {cleaned}", file=sys.stderr if STANDARD_OUTPUT in files else None)
    return 0

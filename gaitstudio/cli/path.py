"""`gaitstudio path`: writes a path as a CSV."""

import argparse
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.export import render_path
from gaitstudio.jobs.importing import import_path
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.project import Project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a project, or anything that --path takes")
    parser.add_argument("--name", help="which of a project's paths (default: that of its first walk)")
    options.add_space_options(parser)
    parser.add_argument(
        "-o", "--output", type=Path, action="append", required=True, metavar="OUT.csv", help="- prints it"
    )


def run(arguments: argparse.Namespace) -> int:
    notes: list[str] = []
    if arguments.name is None:
        own = ReadOptions(arguments.unit, arguments.up, units=arguments.units, ups=arguments.ups).for_file(
            arguments.file
        )
        project, name = import_path(Project(), arguments.file, warnings=notes, unit=own.unit, up=own.up)
    else:
        project, name = open_file(arguments.file).project, arguments.name
    for note in notes:
        options.warn(note)
    files = {file: text for out in arguments.output for file, text in render_path(project, name, out).items()}
    options.write_output(arguments, files)
    return 0

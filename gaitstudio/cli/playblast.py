"""`gaitstudio playblast`: films a saved project. It is the one command that needs Qt and OpenGL."""

import argparse
from dataclasses import fields
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.progress import progress
from gaitstudio.errors import never_cancel
from gaitstudio.jobs.cameras import import_cameras
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.playblast import PlayblastSettings, solve_for_playblast


def configure(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, PlayblastSettings()
    add("file", type=Path, metavar="PROJECT")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=".mp4, .gif, .webp, or .png for a sequence")
    add("--camera", metavar="NAME", help="(default: the cuts, or else the first camera)")
    add("--cameras", type=Path, metavar="FILE", help="film with the cameras of this glTF or FBX, not the project's")
    add(
        "--width",
        type=int,
        default=usual.width,
        metavar="PIXELS",
        help="the gate gives the height (default: %(default)s)",
    )
    add("--frames", type=options.frame_range, metavar="START:END", help="(default: the whole scene)")
    add("--counter", action="store_true", help="show the frame's number")
    add("--guides", action="store_true", help="show the grid, the path and the footprints")


def run(arguments: argparse.Namespace) -> int:
    from gaitstudio.ui.viewport.playblast import record_scene  # late, so that --help needs no Qt

    settings = PlayblastSettings(**{each.name: getattr(arguments, each.name) for each in fields(PlayblastSettings)})
    with progress(f"Opening {arguments.file.name}") as report:
        opened = open_file(arguments.file)
        project, solved, notes = opened.project, solve_for_playblast(opened.project, report), list(opened.warnings)
        if arguments.cameras is not None:
            project = import_cameras(project.with_scene(cameras={}, cuts=()), arguments.cameras, solved.clock, notes)[0]
    for note in notes:
        options.warn(note)
    for notice in solved.notices:
        options.warn_of(notice)
    with progress(f"Rendering {arguments.output.name}") as report:
        files = record_scene(project, solved, arguments.output, settings, never_cancel, report)
    print(files[0] if len(files) == 1 else f"{len(files)} files, {files[0]} to {files[-1].name}")
    return 0

"""`gaitstudio locomotion`: makes a character's clips, or a folder of them, ready for a game engine."""

import argparse
import sys
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.progress import progress
from gaitstudio.edits.game_set import chosen_sources
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.jobs.adding_clips import add_files
from gaitstudio.jobs.locomotion import COLUMNS, SetOptions, make_set, require_clips
from gaitstudio.model.clip import Travel
from gaitstudio.pipeline.contacts import moving_clips

SWITCHES = {
    "contacts": "bake nothing",
    "markers": "no sync markers",
    "distance": "no distance curve",
    "line_up": "leave each gait starting where it does",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="CHARACTER")
    parser.add_argument(
        "sources", type=Path, nargs="*", metavar="CLIPS", help="files or folders (default: its own clips)"
    )
    options.add_input_options(parser)
    add = parser.add_argument_group("the set").add_argument
    add("-o", "--output", dest="out", type=Path, required=True, metavar="OUT", help="the format follows the suffix")
    add("--only", action="append", metavar="CLIP", help="take only this clip, beside any generated; may be repeated")
    add("--each", action="store_true", help="one file for each clip, named OUT_CLIP")
    add("--godot", action="store_true", help="write Godot's import settings beside a glTF")
    add("--unreal", action="store_true", help="write an FBX as Unreal's importers need it")
    add("--loop", action=argparse.BooleanOptionalAction, help="close every clip, or none (default: gaits and idles)")
    add("--report", type=Path, metavar="OUT.csv", help="also write the table")
    add("--root-motion", type=Travel, choices=list(Travel), default=Travel.ROOT, help="(default: root)")
    for name, meaning in SWITCHES.items():
        add(f"--no-{name.replace('_', '-')}", dest=name, action="store_false", help=meaning)
    add = parser.add_argument_group("generating").add_argument
    add("--generate", action="store_true", help="make loops in eight directions, starts, stops, pivots and turns")
    add("--idle", metavar="CLIP", help="the idle to make them from (default: the one that suits)")
    add(
        "--with",
        dest="cycles",
        action="append",
        metavar="CYCLE",
        help="a cycle; may be repeated (default: those that suit)",
    )


def run(arguments: argparse.Namespace) -> int:
    if not arguments.generate and (arguments.idle or arguments.cycles):
        raise GaitError(
            "--idle and --with say what to generate a set from. Add --generate, or choose clips with --only."
        )
    project, refused = options.open_input(arguments, arguments.file), tuple[str, ...]()
    names = moving_clips(project)
    with progress("Making the set") as report:
        if arguments.sources:
            reading = options.read_options(arguments).for_others
            added = add_files(project, arguments.sources, report, options=reading, take_names=True)
            project, names, refused = added.project, list(added.names), added.refused
            for note in (*added.notes, *refused):
                options.warn(note)
        sources = None
        if arguments.generate:
            sources, names = chosen_sources(project, arguments.idle, arguments.cycles or (), report), []
        if only := arguments.only or (arguments.clip and [arguments.clip]):
            names = [choose_clip(project, name).name for name in only]
        chosen = SetOptions(
            arguments.loop, arguments.root_motion, **{name: getattr(arguments, name) for name in SWITCHES}
        )
        made = make_set(project, names, chosen, report, sources=sources)
        require_clips(made, arguments.file.name)
        files = made.render(arguments.out, arguments.each, arguments.godot, arguments.unreal, report)
    if arguments.report in files:
        raise GaitError(f"{arguments.report} is given to both -o and --report. Give each its own file.")
    options.write_output(arguments, files | ({arguments.report: made.table_csv()} if arguments.report else {}))
    for note in made.notes:
        options.warn(note)
    table = [COLUMNS, *(row.cells for row in made.rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        line = "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        print(line.rstrip(), file=sys.stderr if arguments.out == Path("-") else None)
    return int(bool(refused) or len(made.clips) < len(made.rows))

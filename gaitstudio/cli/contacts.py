"""`gaitstudio contacts`: bakes contact curves, for one file or a library."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.contact_options import add_contact_options, chosen_settings
from gaitstudio.cli.progress import progress
from gaitstudio.engines.contacts.report import contact_warnings, statistics
from gaitstudio.errors import GaitError
from gaitstudio.folders import presets_folder
from gaitstudio.formats.names import printable
from gaitstudio.formats.table import STANDARD_OUTPUT
from gaitstudio.jobs import batch, batch_table
from gaitstudio.jobs.batch_file import BatchOptions, BatchResult, chosen_clips, with_file_name
from gaitstudio.jobs.contact_files import events_csv, render_baked
from gaitstudio.jobs.contact_presets import prepare_preset_path, preset_bytes
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.pipeline.contacts import bake_contacts


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="with several, or a folder, OUT is a folder"
    )
    options.add_input_options(parser)
    options.add_output_options(parser)
    add_contact_options(parser)
    parser.add_argument("--all-clips", action="store_true", help="every clip that moves")
    parser.add_argument("--alone", action="store_true", help="leave the file's other clips out of an FBX or a glTF")
    parser.add_argument("--events", type=Path, metavar="OUT.csv", help="write one clip's footsteps as a list")
    parser.add_argument("--save-preset", metavar="NAME|FILE.json", help="keep these settings and joint names")
    add = parser.add_argument_group("into a folder").add_argument
    add("--format", type=str.lower, choices=("csv", "fbx", "glb", "anim"), help="default: csv")
    add("--jobs", type=options.positive_number, metavar="N", help="files at once (default: one for each core)")
    add("--report", type=Path, metavar="OUT.csv", help="write the table of results")


def run(arguments: argparse.Namespace) -> int:
    files, out = arguments.files, arguments.output[0]
    to_folder = out != STANDARD_OUTPUT and (os.path.isdir(out) or not out.suffix)  # a wildcard may match just one file
    return _many(arguments) if len(files) > 1 or os.path.isdir(files[0]) or to_folder else _one(arguments, files[0])


def _one(arguments: argparse.Namespace, path: Path) -> int:
    project, wanted = options.open_clip(arguments, path, needs_clip=not arguments.all_clips)
    settings = chosen_settings(arguments, project.contact_settings)
    names = chosen_clips(project, arguments.all_clips, wanted)
    if arguments.events and len(names) > 1:
        raise GaitError("--events lists one clip's footsteps. For many, give -o a folder and add --extra events.")
    if arguments.report:
        raise GaitError("--report is the table of a batch. Give -o a folder that exists, or several files.")
    with progress("Finding contacts") as report:
        try:
            baked = [bake_contacts(project.rig, project.clips[name], settings, report) for name in names]
        except GaitError as error:
            raise GaitError(with_file_name(path, error)) from None
        files = _preset(arguments, settings)
        for out in arguments.output:
            files |= render_baked(project, baked, out, arguments.layout, report, arguments.alone)
        if arguments.events:
            files[arguments.events] = events_csv(baked[0].analysis)
    options.write_output(arguments, files)
    for each in baked:
        for name in each.kept:
            options.warn(f"{each.clip.name}: {name} was there already, and was left alone.")
        for warning in contact_warnings(each.analysis):
            options.warn(f"{each.clip.name}: {warning.text}")
        print(f"{each.clip.name}: {statistics(each.analysis)}", file=sys.stderr if STANDARD_OUTPUT in files else None)
    return 0


def _many(arguments: argparse.Namespace) -> int:
    folder = arguments.output[0]
    names_a_file = folder.suffix.lower() in (".csv", *batch.animation_suffixes()) and not os.path.isdir(folder)
    if len(arguments.output) > 1 or folder == STANDARD_OUTPUT or names_a_file:
        raise GaitError(f"With several inputs the output is one folder, not {folder}. Choose the kind with --format.")
    if arguments.events:
        raise GaitError("--events lists one clip's footsteps. For a folder, add --extra events.")
    settings, files = chosen_settings(arguments, ContactSettings()), batch.files_in(arguments.files, folder)
    reading = arguments.clip, arguments.unit, arguments.up, arguments.fps, tuple(arguments.add), arguments.alone
    chosen = BatchOptions(settings, f".{arguments.format or 'csv'}", arguments.layout, arguments.all_clips, *reading)
    chosen = replace(chosen, units=arguments.units, ups=arguments.ups)
    with progress("Finding contacts") as report:
        share = 0.0

        def advance(done: int, _: list[BatchResult]) -> None:
            nonlocal share
            share = done / len(files)

        workers = arguments.jobs and max(1, round(arguments.jobs))
        outcomes = batch.run_batch(files, folder, chosen, workers, lambda: report(share), advance)
    table = {arguments.report: batch_table.results_csv(outcomes)} if arguments.report else {}
    options.write_output(arguments, table | _preset(arguments, settings))
    if arguments.report != STANDARD_OUTPUT:
        _print_table([batch_table.COLUMNS, *map(batch_table.result_cells, outcomes)])
        print(batch_table.tally(outcomes))
    errors = list(dict.fromkeys(outcome.error for outcome in outcomes if outcome.error))
    for error in errors:
        print(printable(error), file=sys.stderr)
    return 1 if errors else 0


def _print_table(rows: list[tuple[str, ...]]) -> None:
    """The notes, which are long, come last and unpadded. The files written are left to --report."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-2]
    for row in rows:
        print(printable("  ".join([*map(str.ljust, row, widths), row[-2]])).rstrip())


def _preset(arguments: argparse.Namespace, settings: ContactSettings) -> dict[Path, bytes]:
    if not arguments.save_preset:
        return {}
    return {prepare_preset_path(arguments.save_preset, presets_folder()): preset_bytes(settings)}

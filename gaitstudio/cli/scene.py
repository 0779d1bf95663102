"""`gaitstudio scene`: solves the walks of several projects, or of a saved scene, on one clock."""

import argparse
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

from gaitstudio.cli import options
from gaitstudio.cli.progress import progress
from gaitstudio.edits.crowds import MAX_SPREAD, Scatter, scatter
from gaitstudio.errors import GaitError, WrongCall
from gaitstudio.formats.table import STANDARD_OUTPUT
from gaitstudio.formats.types import ExportSettings, ReadOptions
from gaitstudio.jobs import scenes
from gaitstudio.jobs.cameras import import_cameras
from gaitstudio.jobs.importing import with_route
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.scene_export import check_errors, render_outputs, sources_of_cast
from gaitstudio.jobs.set_editing import with_roles
from gaitstudio.limits import check_actors
from gaitstudio.model.clip import Travel
from gaitstudio.model.project import Project, actor_name
from gaitstudio.model.walk import Formation, Leader
from gaitstudio.pipeline.preview import verdict_on
from gaitstudio.pipeline.scene import solve_scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="PROJECT", help="a lone actor is named after his file")
    options.add_output_options(parser)
    group = parser.add_argument_group("the scene")
    add = group.add_argument
    add("--each", action="store_true", help="write a file for each actor, with his name after OUT's")
    add("--contacts", type=Path, metavar="OUT.csv", help="also write when each actor's feet are held")
    add(
        "--root-motion",
        choices=[each.value for each in Travel],
        help="what carries the travel (default: none, or root with --unreal)",
    )
    add("--godot", action="store_true", help="write Godot's import settings beside a glTF")
    add("--unreal", action="store_true", help="write an FBX for each actor, as Unreal's importers need it")
    options.add_set_options(group, "every path")
    add("--with-set", action="store_true", help="write the set too, with its materials")
    add("--cameras", type=Path, metavar="FILE", help="add the cameras of a glTF or an FBX")
    options.add_space_options(group)
    add("--fps", type=options.frame_rate, metavar="N", help="its frame rate (default: the first walk's)")
    add("--first-frame", type=int, metavar="N", help="the number of the frame on which the first walk starts")
    add("--frames", type=options.frame_range, metavar="START:END", help="its range (default: all of the walks)")
    group = parser.add_argument_group("the actors (each may be repeated)")
    add = partial(group.add_argument, action="append", default=[])
    add("--scale", nargs=2, metavar=("ACTOR", "FACTOR"), help="his size")
    add("--no-avoid", metavar="ACTOR", help="he keeps to his path, and the others go round him")
    places = "|".join(Formation)
    add("--with", dest="leaders", nargs=3, metavar=("ACTOR", places, "LEADER"), help="he follows, or walks beside")
    add("--gap", nargs=2, metavar=("ACTOR", "M"), help="from his leader (default: suits their sizes)")
    add("--look", nargs=2, metavar=("ACTOR", "OTHER"), help="he looks at another actor, a camera or a prop")
    add("--scatter", nargs=2, metavar=("ACTOR", "COUNT"), help="add copies of him along his path")
    add, usual, spread = (
        parser.add_argument_group("a crowd").add_argument,
        Scatter(),
        options.number_within(0, MAX_SPREAD),
    )
    add("--seed", type=int, default=usual.seed, metavar="N", help="another gives another crowd")
    add("--width", type=options.number, metavar="M", help="across the path (default: as narrow as it can be)")
    add("--speed-spread", type=spread, default=usual.speed_spread, metavar="SHARE", help="(default: %(default)s)")
    add("--size-spread", type=spread, default=usual.size_spread, metavar="SHARE", help="(default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    direction, crowds = _direction(arguments), [(name, _count(text)) for name, text in arguments.scatter]
    check_actors(len(arguments.files) + sum(count for _, count in crowds), "The scene")
    project = scenes.directed(_opened(arguments), direction)
    for name, count in crowds:
        chosen = {setting: getattr(arguments, setting) for setting in asdict(Scatter())}
        project = scatter(project.as_actor(name), count, **chosen)[0].as_actor(project.active)
    travel, each = (
        Travel(arguments.root_motion or ("root" if arguments.unreal else "none")),
        arguments.each or arguments.unreal,
    )
    settings = ExportSettings(
        arguments.layout, travel=travel, godot=arguments.godot, unreal=arguments.unreal, with_set=arguments.with_set
    )
    notes: list[str] = []
    with progress("Walking") as report:
        check_errors(solved := solve_scene(project, report))
        if arguments.cameras is not None:
            project = import_cameras(project, arguments.cameras, solved.clock, notes)[0]
        files = render_outputs(project, solved, arguments.output, settings, each, arguments.contacts, report)
    for note in notes:
        options.warn(note)
    for notice in solved.notices:
        options.warn_of(notice)
    options.write_output(arguments, files, sources_of_cast(files, project))
    clock, count = solved.clock, len(project.actors)
    summary = f"{count} actor{'s' * (count > 1)}, frames {clock.first:g} to {clock.last:g} at {float(clock.fps):g} fps"
    print(f"{summary}; {verdict_on(solved.notices)}", file=sys.stderr if STANDARD_OUTPUT in files else None)
    return 0


def _opened(arguments: argparse.Namespace) -> Project:
    parts, notes = [], list[str]()
    for path in arguments.files:
        with progress(f"Opening {path.name}"):
            opened = open_file(path, ReadOptions(units=arguments.units, ups=arguments.ups))
        if not any(actor.walks for actor in opened.project.actors.values()):
            raise GaitError(
                f"{path.name} holds no walk. Save one as a project first: unpack or step with -o NAME.gait."
            )
        parts.append((actor_name(path.name), opened.project))
        notes += opened.warnings
    project = scenes.with_clock(scenes.cast(parts), arguments.fps, arguments.first_frame, arguments.frames)
    project, _, terrain = with_route(project, None, arguments.terrain, None, options.read_options(arguments), notes)
    if terrain is not None:
        project = scenes.on_terrain(project, terrain)
    project = with_roles(project, project.actor.walk.terrain if project.actor.walk else terrain, arguments.role)
    for note in notes:
        options.warn(note)
    return project


def _direction(arguments: argparse.Namespace) -> scenes.Direction:
    scales, gaps = (
        {name: options.wrong_call(options.positive_number, option, text) for name, text in given}
        for option, given in (("--scale", arguments.scale), ("--gap", arguments.gap))
    )
    leaders = {}
    for name, place, leader in arguments.leaders:
        if place not in set(Formation):
            raise WrongCall(f"argument --with: {place!r} is not one of {', '.join(Formation)}")
        leaders[name] = Leader(leader, Formation(place), gaps.get(name))
    if stray := gaps.keys() - leaders.keys():
        raise WrongCall(f"argument --gap: {min(stray)} is given no leader by --with")
    return scenes.Direction(scales, dict.fromkeys(arguments.no_avoid, False), leaders, dict(arguments.look))


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise WrongCall(f"argument --scatter: {text!r} is not a whole number from 1")
    return int(text)

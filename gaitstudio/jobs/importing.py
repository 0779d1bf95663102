"""Bringing a path or a set into a project."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from gaitstudio.edits.items import choose_clip
from gaitstudio.edits.terrains import BuiltIn
from gaitstudio.edits.tracing import traced_path
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.formats.csv.paths import read_path
from gaitstudio.formats.files import read_file
from gaitstudio.formats.names import printable
from gaitstudio.formats.obj import read_polyline
from gaitstudio.formats.space import with_advice, without_advice
from gaitstudio.formats.table import FORMATS
from gaitstudio.formats.types import ReadOptions
from gaitstudio.formats.up_axis import guess_path_up, in_world
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.root_path import root_path_clip
from gaitstudio.jobs.sets import read_set
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig

USUAL_UP = {".csv": "z", ".obj": "y"}  # of a path's file


def import_path(
    project: Project,
    path: Path | str,
    speed: float | None = None,
    fps: Fraction | None = None,
    warnings: list[str] | None = None,
    *,
    unit: float | None = None,
    up: str | None = None,
) -> tuple[Project, str]:
    """Adds the path that a file holds. `fps` is the rate that `frame` rows count in; `speed` replaces the file's."""
    path = Path(path)
    fps = fps or (choose_clip(project).fps if project.clips else DEFAULT_FPS)
    name = free_name(printable(path.stem), {*project.paths, *project.all_clip_names})
    options, notes = ReadOptions(unit, up, fps, textures=False), list[str]()
    route = _read_route(path, project.rig, options, notes)
    if notes and not up and path.suffix.lower() in USUAL_UP and not _is_on_a_set(route, project):
        # Marks on two storeys look like a path on its side, until the set shows a floor under each.
        usual_notes = list[str]()
        usual = _read_route(path, project.rig, replace(options, up=USUAL_UP[path.suffix.lower()]), usual_notes)
        route, notes = (usual, usual_notes) if _is_on_a_set(usual, project) else (route, notes)
    if warnings is not None:
        warnings += notes
    if isinstance(route, Clip):
        return project.with_clip(replace(route, name=name)).with_path(RootPath(name, speed=speed, clip=name)), name
    return project.with_path(replace(route, name=name, speed=speed or route.speed)), name


def _is_on_a_set(route: Clip | RootPath, project: Project) -> bool:
    """Whether one of the project's sets has a floor at each waypoint."""
    if isinstance(route, Clip) or not project.terrains:
        return False
    from gaitstudio.rig.ground import ground_of
    from gaitstudio.rig.size import mobility_of

    own, places = mobility_of(project.rig), [point.position for point in route.points]
    floors = (ground_of(terrain, own).standing_heights(places) for terrain in project.terrains.values())
    return any((abs(heights - [z for *_, z in places]) < own.step).all() for heights in floors)


def _read_route(path: Path, walker: Rig, options: ReadOptions, warnings: list[str]) -> Clip | RootPath:
    if path.suffix.lower() == ".obj":
        points = read_polyline(read_file(path), path.name, warnings) * (options.unit or 1.0)
        up = options.up or guess_path_up(points, "y", walker.leg_length)
        if up == "z" and not options.up:
            doubt = f"{path.name} was read with Z up, since with Y up it could not be walked."
            warnings.append(with_advice(doubt, path.name))
        return traced_path(path.name, in_world(points, up), walker.leg_length)
    if path.suffix.lower() in FORMATS["csv"].suffixes and (
        route := read_path(path, read_file(path), options, walker.leg_length, warnings)
    ):
        return route
    opened = open_file(path, options)
    source = opened.project
    warnings += [each for each in opened.warnings if without_advice(each)[1]]  # the rest is about more than its route
    if not source.paths:
        return root_path_clip(source, path.name, walker)
    own = source.path(next((walk.path for walk in source.walks.values()), next(iter(source.paths))))
    return own if own.clip is None else source.clip(own.clip)


def import_terrain(
    project: Project,
    path: Path | str,
    warnings: list[str] | None = None,
    *,
    unit: float | None = None,
    up: str | None = None,
    under: str | None = None,
    cancel: Cancel = never_cancel,
) -> tuple[Project, str]:
    """Add the terrain that a file holds. `under` names the path that it is meant for; by default the newest."""
    path = Path(path)
    options = ReadOptions(unit, up, cancel=cancel)
    terrain = read_set(path, options, project, under, [] if warnings is None else warnings)
    terrain = replace(terrain, name=free_name(terrain.name, project.terrains))
    return project.with_terrain(terrain), terrain.name


def route_or_own(
    project: Project, path: Path | str | None, terrain: Path | str | None
) -> tuple[Path | str | None, Path | str | None]:
    """Without a path, a new walk takes that of the walk that plays, and its terrain unless it is given another."""
    if path is None and (walk := project.actor.walk) is not None and walk.path in project.paths:
        return walk.path, terrain or walk.terrain
    return path, terrain


def with_route(
    project: Project,
    path: Path | str | None,
    terrain: Path | str | None,
    fps: Fraction | None,
    reading: ReadOptions,
    warnings: list[str],
) -> tuple[Project, str | None, str | None]:
    """The project with a path and a terrain, and their names. Each is a file, or text that names one it has.

    A terrain may also be the word for a built-in one, which comes back as that kind: it takes a walk to lay it.
    """
    given, file, notes = project, path, list[str]()
    if isinstance(path, Path) or (path is not None and path not in project.paths):
        own = reading.for_file(Path(path))
        project, path = import_path(project, path, None, fps, notes, unit=own.unit, up=own.up)
    if terrain not in project.terrains and str(terrain) in set(BuiltIn):
        terrain = BuiltIn(str(terrain))
    elif isinstance(terrain, Path) or (terrain is not None and terrain not in project.terrains):
        own = reading.for_file(Path(terrain))
        project, terrain = import_terrain(project, terrain, warnings, unit=own.unit, up=own.up, under=path)
        if notes and file is not None:  # the set may settle a doubt about the path
            return with_route(given.with_terrain(project.terrain(terrain)), file, terrain, fps, reading, warnings)
    warnings += notes
    return project, path, terrain

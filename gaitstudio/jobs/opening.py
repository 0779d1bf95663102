"""Opening a file as a project, and bringing paths and terrain into one."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaitstudio.edits.items import choose_clip
from gaitstudio.edits.tracing import traced_path
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.csv.paths import read_path
from gaitstudio.formats.files import read_file
from gaitstudio.formats.names import printable
from gaitstudio.formats.obj import read_polyline
from gaitstudio.formats.project_file import load_with_view
from gaitstudio.formats.space import MAX_UNIT_METRES, MIN_UNIT_METRES, with_advice, without_advice
from gaitstudio.formats.table import FORMATS, PROJECT_SUFFIX, format_to_read
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.formats.up_axis import guess_path_up, in_world
from gaitstudio.jobs.root_path import root_path_clip
from gaitstudio.jobs.sets import read_set
from gaitstudio.jobs.textures import with_source_surface
from gaitstudio.model.clip import DEFAULT_FPS, Clip, ClipRole
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.view import View
from gaitstudio.rig.recognition.legs import recognise

AS_STATED = ReadOptions()
MAX_LIKELY_HEIGHT, MIN_LIKELY_LEG = 25.0, 0.02  # metres: above any dinosaur, and below a mouse
USUAL_UP = {".csv": "z", ".obj": "y"}  # of a path's file


@dataclass(frozen=True, eq=False)
class Opened:
    project: Project
    warnings: tuple[str, ...] = ()
    view: View | None = None  # of a project that was saved from the window


def open_file(path: Path | str, options: ReadOptions = AS_STATED) -> Opened:
    """A saved project, or a character or curves as a new project with its legs recognised."""
    path = Path(path)
    options = options.for_file(path)
    if path.suffix.lower() == PROJECT_SUFFIX or path.name.lower().endswith(f"{PROJECT_SUFFIX}.bak"):
        ignored = options.unit or options.up or options.fps
        warning = f"{path.name}: a project keeps its own unit, up axis and frame rates, so those options were ignored."
        project, view = load_with_view(path)
        return Opened(with_source_surface(project), (warning,) if ignored else (), view)
    if format_to_read(path).id == "bridge":  # it brings its own legs, path and walk
        from gaitstudio.jobs.blender import open_exchange  # late: it needs the engines, which are slow to import

        project, warnings = open_exchange(path, read_file(path), options)
        return Opened(project, tuple(warnings))
    opened = _as_project(import_file(path, options))
    if options.unit or not (hint := _size_hint(opened.project, path)):
        return opened
    return Opened(
        opened.project.with_character(rig=replace(opened.project.rig, wrong_size=True)), opened.warnings + hint
    )


def _size_hint(project: Project, path: Path) -> tuple[str, ...]:
    """Exporters often state the wrong unit. Only legs tell a character from a camera or a set."""
    rig = project.rig
    if not rig.legs:
        return ()
    body = [rig.body, *rig.skeleton.descendants(rig.body)] if rig.body is not None else slice(None)
    height = float(np.ptp(rest_matrices(rig.skeleton)[body][:, 2, 3]))
    if height <= MAX_LIKELY_HEIGHT and rig.leg_length >= MIN_LIKELY_LEG:
        return ()
    size = f"is {height:,.0f} m tall" if height > MAX_LIKELY_HEIGHT else f"has legs of {rig.leg_length * 1000:.1f} mm"
    return (with_advice(f"{path.name}: the character {size}.", path.name),)


def import_file(path: Path, options: ReadOptions = AS_STATED) -> Imported:
    entry = format_to_read(path)
    return entry.reader(path, read_file(path), options)


def reimport(project: Project, unit: float, up: str) -> Opened:
    """The project's source read again with another unit or up axis.

    Paths, terrain and contact settings are kept. Other clips and walks were measured on the old size, and are not.
    """
    source = project.source
    if source is None or source.format in ("csv", "bridge"):
        raise GaitError("This character did not come from a glTF, FBX or BVH file: it has no unit or axis to correct.")
    if not MIN_UNIT_METRES <= unit <= MAX_UNIT_METRES or up not in ("y", "z"):
        raise GaitError(f"{unit:g} m with {up} up is not usable. Give the metres in one unit, and y or z.")
    options = ReadOptions(unit=unit, up=up, attachments=source.attachments)
    opened = _as_project(FORMATS[source.format].reader(Path(source.file_name), source.content, options))
    kept = {name: clip for name, clip in project.clips.items() if clip.role.supporting}
    read = opened.project
    fresh = project.with_character(
        rig=read.rig, source=read.source, clips={**read.clips, **kept}, hidden_meshes=frozenset(), retarget_maps=()
    )
    fresh = fresh.with_paths({**project.paths, **read.paths}).with_each(project.cast, lambda each: each.with_walks({}))
    return Opened(fresh, opened.warnings)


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


def with_route(
    project: Project,
    path: Path | str | None,
    terrain: Path | str | None,
    fps: Fraction | None,
    reading: ReadOptions,
    warnings: list[str],
) -> tuple[Project, str | None, str | None]:
    """The project with a path and a terrain, and their names. Each is a file, or text that names one it has."""
    given, file, notes = project, path, list[str]()
    if isinstance(path, Path) or (path is not None and path not in project.paths):
        own = reading.for_file(Path(path))
        project, path = import_path(project, path, None, fps, notes, unit=own.unit, up=own.up)
    if isinstance(terrain, Path) or (terrain is not None and terrain not in project.terrains):
        own = reading.for_file(Path(terrain))
        project, terrain = import_terrain(project, terrain, warnings, unit=own.unit, up=own.up, under=path)
        if notes and file is not None:  # the set may settle a doubt about the path
            return with_route(given.with_terrain(project.terrain(terrain)), file, terrain, fps, reading, warnings)
    warnings += notes
    return project, path, terrain


def _as_project(imported: Imported) -> Opened:
    clips = {clip.name: clip for clip in imported.clips}
    animations = [clip for clip in imported.clips if not clip.role.supporting]
    rig = recognise(imported.skeleton, imported.skin, animations)
    paths = {name: RootPath(name, clip=name) for name, clip in clips.items() if clip.role == ClipRole.PATH}
    project = Project.of(rig, imported.source, clips).with_paths(paths)
    if with_curves := [clip for clip in animations if clip.plain_channels]:
        from gaitstudio.engines.contacts.syncing import with_types_first  # late: the engines are slow to import

        clips = clips | {clip.name: with_types_first(rig, clip, project.contact_settings) for clip in with_curves}
    return Opened(project.with_clips(clips), imported.warnings)

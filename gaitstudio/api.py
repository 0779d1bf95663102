"""The interface for scripts. Projects and clips never change: each function returns new ones."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import degrees
from pathlib import Path
from typing import Any

from gaitstudio.edits import baking, crowds, locks
from gaitstudio.edits.cameras import cut_to
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError, never_cancel
from gaitstudio.formats.project_file import project_bytes, saved_view
from gaitstudio.formats.retarget_map import read_map
from gaitstudio.formats.space import without_advice
from gaitstudio.formats.types import ExportSettings, ReadOptions
from gaitstudio.jobs import adding_clips, cameras, hands, importing, scene_export, scenes, shots
from gaitstudio.jobs.export import export_clip, render_path
from gaitstudio.jobs.outputs import sources_among, write_outputs
from gaitstudio.jobs.saved_work import as_performed
from gaitstudio.jobs.script_arguments import (
    NEEDS_POINTS,
    Amounts,
    ClipChoice,
    File,
    Route,
    Unit,
    choice_of,
    chosen_clip,
    frame_rate,
    natural_style,
    read_options,
    waypoint_of,
    with_settings,
)
from gaitstudio.jobs.set_editing import add_block as add_block
from gaitstudio.jobs.set_editing import delete_object as delete_object
from gaitstudio.jobs.set_editing import duplicate_object as duplicate_object
from gaitstudio.jobs.set_editing import set_object as set_object
from gaitstudio.jobs.takes import with_library
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.contact_settings import DETECTION_SETTINGS, Edges, Extra, FootSetting, Method
from gaitstudio.model.holds import HandPose
from gaitstudio.model.path import path_through
from gaitstudio.model.project import Project, actor_name, free_name
from gaitstudio.model.retarget_map import MAX_ARM_SPACING_DEG, MIN_ARM_SPACING_DEG
from gaitstudio.model.step_settings import GaitPreset, StepSettings
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import ROOT_MOTION_WORDS, FootPlacement, Formation, Leader, UnpackSettings, Walk
from gaitstudio.pipeline import contacts
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.scene import solve_scene


class GaitWarning(UserWarning):
    """Something was guessed, left out or not quite possible. The result is still usable."""


def load(
    file: File,
    *,
    unit: Unit | Mapping[File, Unit] | None = None,
    up: str | Mapping[File, str] | None = None,
    fps: float | None = None,
    add: Sequence[File] = (),
) -> Project:
    """Opens a project, a character or a CSV of curves, with the clips of the files in `add`.

    `unit` is metres per file unit, or a name such as "cm". It and `up` are of `file`, or dicts by any of the files.
    """
    reading = replace(read_options(unit, up, file, *add), fps=frame_rate(fps))
    opened = adding_clips.open_with_clips(Path(file), list(map(Path, add)), reading)
    _warn(opened.warnings)
    return opened.project


def unpack(
    project: Project,
    clip: ClipChoice = None,
    path: Route = None,
    *,
    speed: float | None = None,
    terrain: File | None = None,
    unit: Unit | Mapping[File, Unit] | None = None,
    up: str | Mapping[File, str] | None = None,
    root_motion: str | None = None,
    cycles: Sequence[str] = (),
    idle: str | None = None,
    all_gaits: bool | None = None,
    takeovers: Mapping[str, float] | None = None,
    forced: Sequence[tuple[str, float, float]] = (),
    takes: File | Sequence[File] = (),
    mirror_takes: bool = True,
    weight: float | None = None,
    follow_through: Amounts = None,
    overlays: Sequence[tuple[str, str, float, float]] = (),
    inserts: Sequence[shots.InsertRequest] = (),
    looks: Sequence[tuple[tuple[float, float, float], float, float]] = (),
    **settings: Any,
) -> tuple[Project, Clip]:
    """Walks a cycle along a path. Returns the project with the walk and its baked clip added, and that clip."""
    project, cycle = chosen_clip(project, clip, shots.choose_cycle)
    weight = settings.pop("lean", weight)
    library = [takes] if isinstance(takes, Path | str) else takes
    reading = read_options(unit, up, path, terrain, *library)
    project, request = _request(project, cycle, path, speed, terrain, reading, root_motion, follow_through, weight)
    request = request._replace(layers=shots.LayerRequest(overlays, inserts, looks))
    if settings.get("placement") is not None:
        settings["placement"] = choice_of(FootPlacement, str(settings["placement"]).replace("-", " "))
    gaits = shots.GaitRequest(idle, cycles, all_gaits, takeovers or {}, forced)
    project, walk = shots.start_unpack(project, request, with_settings(UnpackSettings(), settings), gaits)
    if library:
        project, notes = with_library(project, walk, library, mirror_takes, reading.for_others)
        _warn(notes)
    return _baked(project, walk)


def step(
    project: Project,
    path: Route = None,
    *,
    clip: ClipChoice = None,
    speed: float | None = None,
    terrain: File | None = None,
    unit: Unit | Mapping[File, Unit] | None = None,
    up: str | Mapping[File, str] | None = None,
    root_motion: str | None = None,
    weight: float | None = None,
    follow_through: Amounts = None,
    overlays: Sequence[tuple[str, str, float, float]] = (),
    inserts: Sequence[shots.InsertRequest] = (),
    looks: Sequence[tuple[tuple[float, float, float], float, float]] = (),
    **settings: Any,
) -> tuple[Project, Clip]:
    """Steps the rig's legs along a path: naturally, unless `natural` is False or a radius setting is given.

    `clip` gives the stance; without it the rest pose does.
    """
    project, stance = (project, None) if clip is None else chosen_clip(project, clip)
    with_settings(StepSettings(), settings)  # names an unknown one
    given = {name: value for name, value in settings.items() if value is not None}
    readers: dict[str, Callable[[Any], object]] = {
        "natural": natural_style,
        "gait": partial(choice_of, GaitPreset),
        "fps": frame_rate,
    }
    given |= {name: read(given[name]) for name, read in readers.items() if name in given}
    project, request = _request(
        project,
        stance,
        path,
        speed,
        terrain,
        read_options(unit, up, path, terrain),
        root_motion,
        follow_through,
        weight,
    )
    request = request._replace(layers=shots.LayerRequest(overlays, inserts, looks))
    return _baked(*shots.start_stepping(project, request, given))


def hold(
    project: Project,
    hand: str | None = None,
    frames: tuple[float, float] | None = None,
    *,
    place: Sequence[float] | None = None,
    rail: Sequence[float] | None = None,
    carry: str | None = None,
    put: Sequence[float] | None = None,
    actor: str | None = None,
    other_hand: str | None = None,
    pose: str | None = None,
    elbow: float = 0.0,
) -> tuple[Project, Clip]:
    """Gives the active actor's hand a place, a rail, a prop, another's hand or a pose, and bakes his walk again."""
    walk, shape = scenes.walk_of(project, project.active), None if pose is None else choice_of(HandPose, pose)
    request = hands.HoldRequest(hand, frames, place, rail, carry, put, actor, other_hand, shape, elbow)
    return _baked(hands.with_hold(project, walk, request), walk, as_performed)


def retarget(
    project: Project,
    source: Project | File,
    clip: ClipChoice = None,
    *,
    map: File | None = None,
    arm_spacing: float | None = None,
    unit: Unit | Mapping[File, Unit] | None = None,
    up: str | Mapping[File, str] | None = None,
) -> tuple[Project, Clip]:
    """Puts a clip of another project or file on the project's character. `arm_spacing` is in radians."""
    name = "The source" if isinstance(source, Project) else Path(source).name
    source, chosen = chosen_clip(source if isinstance(source, Project) else load(source, unit=unit, up=up), clip)
    given = adding_clips.remembered_map(project, source.rig) if map is None else read_map(Path(map))
    if arm_spacing is not None:
        if not MIN_ARM_SPACING_DEG <= round(degrees(arm_spacing), 6) <= MAX_ARM_SPACING_DEG:
            raise GaitError(
                f"`arm_spacing` is in radians, from {MIN_ARM_SPACING_DEG} to {MAX_ARM_SPACING_DEG} degrees."
            )
        given = replace(given, arm_spacing=arm_spacing)
    file = adding_clips.ClipFile(name, source, (chosen,))
    result = adding_clips.retargeted(project, file, chosen, given, never_cancel)
    _warn(adding_clips.notes_on(result, source.rig, project.rig))
    return project.with_clip(result.clip), result.clip


def bake_contacts(project: Project, clip: ClipChoice = None, **settings: Any) -> tuple[Project, Clip]:
    """Puts a contact curve for each foot on the clip. `feet` maps joints to the names of their curves."""
    project, chosen = chosen_clip(project, clip)
    for name, kind in (("method", Method), ("edges", Edges)):
        if settings.get(name) is not None:
            settings[name] = choice_of(kind, settings[name])
    if "extras" in settings:
        settings["extras"] = frozenset(choice_of(Extra, extra) for extra in settings["extras"])
    if settings.get("feet") is not None:
        settings["feet"] = tuple(FootSetting(joint, curve) for joint, curve in settings["feet"].items())
    settings.setdefault("detect_again", any(settings.get(name) is not None for name in DETECTION_SETTINGS))
    baked = contacts.bake_contacts(project.rig, chosen, with_settings(project.contact_settings, settings)).clip
    return project.with_clip(baked), baked


def export(
    project: Project,
    clip: ClipChoice,
    *files: File,
    layout: str = "samples",
    rate: float | None = None,
    frames: tuple[float, float] | None = None,
    curves: Iterable[str] | None = None,
    root_motion: str | None = None,
    alone: bool = False,
    godot: bool = False,
    unreal: bool = False,
) -> list[Path]:
    """Writes the clip to each file, in the format of its suffix, or to none if one fails. Returns the files written."""
    channels = None if curves is None else tuple(curves)
    travel = choice_of(Travel, root_motion or ("root" if unreal else "none"))
    settings = ExportSettings(
        layout, frame_rate(rate), frames, channels, travel, alone=alone, godot=godot, unreal=unreal
    )
    notes: list[str] = []
    written = export_clip(project, chosen_clip(project, clip)[1], files, settings, notes)
    _warn(notes)
    return written


def locomotion(
    project: Project,
    *files: File,
    generate: bool = False,
    idle: str | None = None,
    cycles: Sequence[str] = (),
    clips: Sequence[str] | None = None,
    root_motion: str = "root",
    each: bool = False,
    godot: bool = False,
    unreal: bool = False,
    **options: bool | None,
) -> tuple[Project, list[Clip]]:
    """Makes a locomotion set, and writes it to each file. Returns the project with the set added, and its clips."""
    from gaitstudio.edits.game_set import chosen_sources, with_set  # late: few scripts need them
    from gaitstudio.jobs.locomotion import SetOptions, make_set, require_clips

    if not generate and (idle is not None or cycles):
        raise GaitError("`idle` and `cycles` say what to generate a set from. Add generate=True, or give `clips`.")
    sources = chosen_sources(project, idle, cycles) if generate else None
    names = [choose_clip(project, name).name for name in clips or ([] if generate else contacts.moving_clips(project))]
    made = make_set(
        project, names, with_settings(SetOptions(travel=choice_of(Travel, root_motion)), options), sources=sources
    )
    require_clips(made, "The set")
    written = {
        path: content for file in files for path, content in made.render(Path(file), each, godot, unreal).items()
    }
    _warn([*made.notes, *(f"{row.clip}: {finding}" for row in made.rows for finding in row.findings)])
    _warn(write_outputs(written, sources_among(written, project)))
    return with_set(made.project, made.clips), list(made.clips)


def export_path(project: Project, name: str, file: File) -> None:
    """Writes one of the project's paths as a CSV, which `path` reads."""
    _warn(write_outputs(render_path(project, name, Path(file))))


def scene(
    parts: Sequence[Project | File] | Mapping[str, Project | File],
    *,
    fps: float | None = None,
    first_frame: int | None = None,
    frames: tuple[float, float] | None = None,
    terrain: File | None = None,
) -> Project:
    """One project with the actors of all the parts. A lone actor is named by his key, or else after his file."""
    if isinstance(parts, Project | Path | str) or not parts:
        raise GaitError("A scene needs a list of one or more projects, or a dict of them by their actors' names.")
    named: Iterable[tuple[str | None, Project | File]] = (
        parts.items()
        if isinstance(parts, Mapping)
        else [(None if isinstance(part, Project) else actor_name(Path(part).name), part) for part in parts]
    )
    project = scenes.cast((name, part if isinstance(part, Project) else load(part)) for name, part in named)
    project, notes = scenes.with_clock(project, frame_rate(fps), first_frame, frames), list[str]()
    project, _, ground = importing.with_route(project, None, terrain, None, ReadOptions(), notes)
    _warn(notes)
    return project if ground is None else scenes.on_terrain(project, ground)


def add_set(
    project: Project, file: File | None = None, *, unit: Unit | None = None, up: str | None = None
) -> tuple[Project, str]:
    """Adds the set in a file, or an empty one. Returns the project, and the name to give as a `terrain`."""
    if file is None:
        name = free_name("Set", project.terrains)
        return project.with_terrain(Terrain(name)), name
    reading, notes = read_options(unit, up), list[str]()
    added = importing.import_terrain(project, file, notes, unit=reading.unit, up=reading.up)
    _warn(notes)
    return added


def direct(
    project: Project,
    actor: str,
    *,
    scale: float | None = None,
    avoids: bool | None = None,
    leader: str | None = None,
    place: str = "behind",
    gap: float | None = None,
    looks_at: str | None = None,
) -> Project:
    """Changes what is given of one actor, and makes him the one whom the other functions work on."""
    if leader is None and (gap is not None or place != "behind"):
        raise GaitError(f"`place` and `gap` say where {actor} walks with a `leader`. Name one.")
    given = scale, avoids, None if leader is None else Leader(leader, choice_of(Formation, place), gap), looks_at
    each: list[dict[str, Any]] = [{} if value is None else {actor: value} for value in given]
    return scenes.directed(project.as_actor(actor), scenes.Direction(*each))


def scatter(project: Project, actor: str, count: int, **settings: Any) -> tuple[Project, list[str]]:
    """Adds copies of an actor along his path. Returns the project, and their names."""
    with_settings(crowds.Scatter(), settings)  # names an unknown one
    return crowds.scatter(project.as_actor(actor), count, **settings)


def lock(project: Project, first: float, last: float) -> Project:
    """Keeps the active actor's steps between two frames as they are, whatever changes before or after them."""
    his = solve_scene(project, walk=_playing(project).name).performances[project.active]
    if his.error:
        raise GaitError(his.error)
    return locks.lock_stretch(project, his.unscaled, first, last)


def unlock(project: Project) -> Project:
    """Frees every locked stretch of the active actor's walk."""
    return locks.unlock(project, _playing(project).name)


def set_waypoint(project: Project, number: int, **settings: Any) -> Project:
    """Changes a waypoint of the active actor's walk. They count from 1, and take the settings of a `path`'s."""
    path = project.path(_playing(project).path)
    if not 1 <= number <= len(path.points):
        raise GaitError(f"The path {path.name} has no waypoint {number}. It has {len(path.points)}, counted from 1.")
    point = waypoint_of(vars(path.points[number - 1]) | settings)
    return project.with_path(replace(path, points=(*path.points[: number - 1], point, *path.points[number:])))


def _playing(project: Project) -> Walk:
    if project.actor.walk is None:
        raise GaitError(f"{project.active} has no walk. Make one with `unpack` or `step`.")
    return project.actor.walk


def export_scene(
    project: Project,
    *files: File,
    each: bool = False,
    contacts: File | None = None,
    layout: str = "samples",
    root_motion: str | None = None,
    godot: bool = False,
    unreal: bool = False,
    with_set: bool = False,
) -> list[Path]:
    """Solves all the actors and writes them to each file, or with `each` to one apiece. Returns the files written."""
    travel = choice_of(Travel, root_motion or ("root" if unreal else "none"))
    solved = solve_scene(project)
    settings = ExportSettings(layout, travel=travel, godot=godot, unreal=unreal, with_set=with_set)
    scene_export.check_errors(solved)
    _warn(notice.text for notice in solved.notices)
    written = scene_export.render_outputs(project, solved, files, settings, each or unreal, contacts)
    _warn(write_outputs(written, scene_export.sources_of_cast(written, project)))
    return list(written)


def camera(
    project: Project,
    name: str = "Camera",
    *,
    position: Sequence[float] | None = None,
    look_at: Sequence[float] | None = None,
    roll: float | None = None,
    lens: float | None = None,
    frame: float | None = None,
    **settings: Any,
) -> Project:
    """Adds a camera, or changes what is given of one. With a `frame` it is keyed there. Places are in the world."""
    return cameras.set_up_camera(project, name, frame, position, look_at, roll, lens, settings)


def cut(project: Project, camera: str, frame: float) -> Project:
    """That camera shows from this frame until the next cut. Before the first cut, the first camera does."""
    scene = project.scene
    return cut_to(project, camera, frame, (scene.frame_range or (scene.first_frame or 0.0,))[0])


def import_cameras(project: Project, file: File) -> tuple[Project, list[str]]:
    """Adds the cameras of a glTF or an FBX. Returns the project, and their names."""
    notes: list[str] = []
    result = cameras.import_cameras(project, Path(file), solve_scene(project).clock, notes)
    _warn(notes)
    return result


def export_cameras(project: Project, file: File) -> None:
    """Writes the cameras alone, as glTF or FBX. `export_scene` writes them with the actors."""
    scene_export.check_errors(solved := solve_scene(project))
    _warn(write_outputs(cameras.render_cameras(project, solved, Path(file))))


def playblast(project: Project, file: File, **settings: Any) -> list[Path]:
    """Films the scene as MP4, GIF, WebP or PNGs. Returns the files written. It alone needs Qt and OpenGL."""
    from gaitstudio.jobs.playblast import PlayblastSettings, solve_for_playblast
    from gaitstudio.ui.viewport.playblast import record_scene

    chosen, solved = with_settings(PlayblastSettings(), settings), solve_for_playblast(project, never_cancel)
    _warn(notice.text for notice in solved.notices)
    return record_scene(project, solved, Path(file), chosen, never_cancel, lambda *_: None)


def save(project: Project, file: File) -> None:
    """Writes a `.gait` file that the window opens, and keeps what the file held as a backup."""
    if Path(file).suffix.lower() != ".gait":
        raise GaitError(f"{file}: a project's name ends in .gait. For other formats, use `export`.")
    _warn(write_outputs({Path(file): project_bytes(project, saved_view(Path(file)))}))


def _request(
    project: Project,
    clip: Clip | None,
    path: Route,
    speed: float | None,
    terrain: File | None,
    reading: ReadOptions,
    root_motion: str | None,
    amounts: Amounts,
    weight: float | None,
) -> tuple[Project, shots.WalkRequest]:
    """The project with the path and the terrain in it."""
    if speed is not None and not speed > 0:
        raise GaitError(f"A speed of {speed} m/s goes nowhere. Give one above 0.")
    if path is not None and not isinstance(path, Path | str):
        if len(path) < 2:
            raise GaitError(NEEDS_POINTS)
        name = free_name("Path", {*project.paths, *project.clips})
        project, path = project.with_path(path_through(name, tuple(map(waypoint_of, path)))), name
    notes: list[str] = []
    path, terrain = importing.route_or_own(project, path, terrain)
    project, path, ground = importing.with_route(project, path, terrain, clip.fps if clip else None, reading, notes)
    _warn([*notes, *shots.ignored_speed(project, path, speed)], depth=4)
    if root_motion is not None and root_motion not in ROOT_MOTION_WORDS:
        raise GaitError(f"{root_motion!r} is not one of {', '.join(ROOT_MOTION_WORDS)}.")
    overall, own = (None, amounts) if isinstance(amounts, Mapping) else (amounts, {})
    own = own if weight is None else {"weight": weight, **own}
    carrier = ROOT_MOTION_WORDS.get(root_motion or "")
    return project, shots.WalkRequest(clip.name if clip else None, path, ground, carrier, overall, own, speed=speed)


def _baked(
    project: Project, name: str, solve: Callable[[Project, str], Preview] = preview_walk
) -> tuple[Project, Clip]:
    preview = solve(project, name)
    _warn((notice.text for notice in preview.notices), depth=4)
    project, baked = baking.bake_walk(project, preview)
    return project, project.clip(baked)


def _warn(texts: Iterable[str], depth: int = 3) -> None:
    for text, file in map(without_advice, texts):
        if file is not None:
            text += f" If that is wrong, give unit={{{file!r}: ...}} or up={{{file!r}: ...}}."
        warnings.warn(text, GaitWarning, stacklevel=depth)

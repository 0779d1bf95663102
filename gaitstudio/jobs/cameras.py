"""Cameras from files, to files, and as a script sets them up."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.edits import cameras
from gaitstudio.errors import GaitError
from gaitstudio.formats.cameras import FileCamera, moves
from gaitstudio.formats.files import read_file
from gaitstudio.formats.table import FORMATS
from gaitstudio.formats.types import ExportSettings
from gaitstudio.limits import MAX_MAGNITUDE, check_frames
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.camera import LENS, MAX_LENS_MM, MIN_LENS_MM, RANGES, ROLL, ROTATION_ORDER, Cut
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.project import Project
from gaitstudio.pipeline.cameras import angles_towards, camera_track, placing_values
from gaitstudio.pipeline.performance import Clock, SolvedScene
from gaitstudio.pipeline.scene import solve_scene

PACKAGES = {".glb": "gltf", ".gltf": "gltf", ".fbx": "fbx"}  # of `formats`, by the suffixes that hold cameras
SETTINGS = ("aspect", "sensor_width", "follows", "on_route", "avoids_walls", "aims_at", "smoothing", "locked")
CLIP_NAME = "Scene"  # of the one animation in a file of a scene


def file_cameras(project: Project, solved: SolvedScene, frames: Floats) -> list[FileCamera]:
    """The scene's cameras on these frames, with their following and aiming baked in."""
    found = []
    for name, camera in project.cameras.items():
        track = camera_track(solved, camera, frames)
        cuts = tuple(cut.frame for cut in project.scene.cuts if cut.camera == name)
        pose = track.location, track.rotation, track.lens
        found.append(FileCamera(name, solved.clock.fps, frames, *pose, camera.aspect, camera.sensor_width, cuts))
    return found


def render_cameras(project: Project, solved: SolvedScene, path: Path) -> dict[Path, bytes]:
    """A file of the cameras alone."""
    _package(path)
    if not project.cameras:
        raise GaitError(f"{path.name}: the scene has no camera to write. Add one first.")
    check_frames(solved.clock.last - solved.clock.first, "The scene", len(project.cameras))
    write: Any = FORMATS[path.suffix.lower()[1:]].scene_writer
    return {path: write(CLIP_NAME, [], ExportSettings(), file_cameras(project, solved, solved.clock.frames))}


def import_cameras(project: Project, path: Path, clock: Clock, warnings: list[str]) -> tuple[Project, list[str]]:
    """Adds a file's cameras, locked, and its cuts if the scene has none. Returns the project and their names.

    A glTF's time 0 is the scene's first frame, as in an export. An FBX keeps its times, unless they miss the scene.
    """
    package = _package(path)
    read = import_module(f"gaitstudio.formats.{package}.cameras").read_cameras
    found: list[FileCamera] = read(path, read_file(path), clock.fps, warnings)
    if not found:
        raise GaitError(f"{path.name} holds no perspective camera. Export it again with its cameras included.")
    times = np.concatenate([each.frames for each in found if len(each.frames) > 1] or [clock.frames])
    misses = times.max() < clock.first or times.min() > clock.last
    shift = clock.first if package == "gltf" else clock.first - times.min() if misses else 0.0
    names, cuts = [], list[Cut]()
    for each in found:
        project, name = _with_camera(project, each._replace(frames=each.frames + shift), path)
        names.append(name)
        cuts += [Cut(round(frame + shift), name) for frame in each.cuts]
    return cameras.with_cuts(project, project.scene.cuts or cuts), names


def _package(path: Path) -> str:
    if path.suffix.lower() not in PACKAGES:
        raise GaitError(f"{path.name}: cameras are kept in {', '.join(PACKAGES)} files. Give one of those.")
    return PACKAGES[path.suffix.lower()]


def _with_camera(project: Project, read: FileCamera, path: Path) -> tuple[Project, str]:
    if not all(
        (np.abs(each) <= MAX_MAGNITUDE).all() for each in (read.location, read.rotation, read.lens, read.aspect)
    ):
        raise GaitError(f"{path.name}: the camera {read.name} has values that are not numbers. Export it again.")
    # A film that is larger or smaller than we allow keeps its angle of view.
    sensor, aspect = (float(np.clip(getattr(read, name), *RANGES[name])) for name in ("sensor_width", "aspect"))
    lens = (read.lens * sensor / read.sensor_width).clip(MIN_LENS_MM, MAX_LENS_MM)
    columns = np.column_stack([read.location, quat.to_euler_track(read.rotation, ROTATION_ORDER), lens]).T
    project, name = cameras.add_camera(project, read.name)
    camera = project.camera(name)
    samples = dict(zip(camera.channels, columns, strict=True))
    keys = camera.keys.with_curves({key: dense_curve(read.frames, own) for key, own in samples.items() if moves(own)})
    values = {key: float(own[0]) for key, own in samples.items()}
    camera = replace(camera, keys=keys, values=values, aspect=aspect, sensor_width=round(sensor, 6), locked=True)
    return project.with_camera(camera), name


def set_up_camera(
    project: Project,
    name: str,
    frame: float | None,
    position: Sequence[float] | None,
    look_at: Sequence[float] | None,
    roll: float | None,
    lens: float | None,
    settings: dict[str, Any],
) -> Project:
    """Adds the camera if it is new, and changes what is given. With a `frame`, it is keyed there."""
    if unknown := settings.keys() - set(SETTINGS):
        raise TypeError(f"There is no setting {min(unknown)}. The settings are {', '.join(SETTINGS)}.")
    if any(point is not None and np.shape(point) != (3,) for point in (position, look_at)):
        raise GaitError(f"{name}: `position` and `look_at` are each (x, y, z).")
    if name not in project.cameras:
        project, name = cameras.add_camera(project, name)
    before = project.camera(name)
    by_actor = any(getattr(before, each) or settings.get(each) for each in ("follows", "aims_at"))
    # Most cameras need nothing of the actors, and solving them takes time.
    needs_scene = by_actor or (frame is None and before.keys.curves)
    solved = solve_scene(project) if needs_scene else SolvedScene({}, Clock(DEFAULT_FPS, 0.0, 0.0))
    at = solved.clock.first if frame is None else float(frame)
    project = cameras.direct_camera(project, solved, name, at, **settings)
    given = {channel: float(value) for channel, value in ((ROLL, roll), (LENS, lens)) if value is not None}
    project = cameras.set_values(project, name, given, at)
    if position is not None:
        place = placing_values(solved, project.camera(name), at, np.array(position, float))
        project = cameras.set_values(project, name, place, at)
    if look_at is not None:
        eye = camera_track(solved, project.camera(name), np.array([at]))
        angles = angles_towards(np.array([look_at], float) - eye.location)[0] + eye.angles[0] * [0, 1, 0]
        project = cameras.frame_camera(project, solved, name, at, eye.location[0], angles)
    return project if frame is None else cameras.key_camera(project, name, at)

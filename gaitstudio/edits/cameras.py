"""Adding, framing and keying cameras, and cutting between them. `items` renames, duplicates and deletes them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.curves.merging import with_stretched_frames
from gaitstudio.edits.key_selection import check_frame, check_number
from gaitstudio.edits.keys import set_keys
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.camera import (
    AIM_PAN,
    AIM_TILT,
    LENS,
    MAX_LENS_MM,
    MIN_LENS_MM,
    RANGES,
    ROTATION_ORDER,
    Cut,
    SceneCamera,
)
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, by_name, free_name
from gaitstudio.pipeline.cameras import camera_track, dodge_of, framing_values, placing_values
from gaitstudio.pipeline.performance import SolvedScene


def add_camera(
    project: Project, name: str = "Camera", values: Mapping[str, float] | None = None
) -> tuple[Project, str]:
    """A camera without keys, with the gate of the one before it. A name that is taken gets a number."""
    if not name.strip() or not name.isprintable():
        raise GaitError("The camera needs a name of one line.")
    name = free_name(name.strip(), project.cameras)
    keys = Clip(name, role=ClipRole.CAMERA, rotation_orders={"camera": ROTATION_ORDER})
    camera = SceneCamera(name, keys, dict(values or {}))
    if last := next(reversed(list(project.cameras.values())), None):
        camera = replace(camera, aspect=last.aspect)
    return project.with_camera(camera), name


def set_camera(project: Project, name: str, **settings: Any) -> Project:
    """Change settings that have no keys."""
    for setting, value in settings.items():
        if setting in RANGES and not RANGES[setting][0] <= value <= RANGES[setting][1]:
            least, most = RANGES[setting]
            raise GaitError(f"{name}: its {setting.replace('_', ' ')} goes from {least:g} to {most:g}, not {value:g}.")
        if setting in ("follows", "aims_at") and value is not None:
            project.as_actor(value)  # refuses a stranger
    return project.with_camera(replace(project.camera(name), **settings))


def set_values(project: Project, name: str, values: Mapping[str, float], frame: float, key: bool = False) -> Project:
    """A channel that has keys gets one on that frame, and so does any with `key`. The others change for all time."""
    camera = project.camera(name)
    for channel, value in values.items():
        check_number(value, f"The value for {channel}")
    if not MIN_LENS_MM <= values.get(LENS, MIN_LENS_MM) <= MAX_LENS_MM:
        raise GaitError(f"{name}: a lens goes from {MIN_LENS_MM:g} to {MAX_LENS_MM:g} mm, not {values[LENS]:g}.")
    keyed = {channel: value for channel, value in values.items() if key or camera.is_keyed(channel)}
    keys = set_keys(camera.keys, keyed, frame) if keyed else camera.keys
    return project.with_camera(replace(camera, keys=keys, values={**camera.values, **values}))


def key_camera(project: Project, name: str, frame: float) -> Project:
    """Key the camera as it is on that frame."""
    camera = project.camera(name)
    now = camera.sample(camera.channels, np.array([frame]))[0].tolist()
    return set_values(project, name, dict(zip(camera.channels, now, strict=True)), frame, key=True)


def frame_camera(
    project: Project, solved: SolvedScene, name: str, frame: float, location: Floats, angles: Floats, key: bool = False
) -> Project:
    """Put the camera there in the world, turned so, whomever it follows or aims at.

    Where it dodges the set, its own place changes by as much as the one that is seen, or each move would add a dodge.
    """
    camera = project.camera(name)
    moved, turn = dodge_of(solved, camera).at(np.array([frame]))
    values = framing_values(solved, camera, frame, location, angles if camera.aims_at else angles - turn[0])
    return set_values(project, name, values | placing_values(solved, camera, frame, location - moved[0]), frame, key)


def direct_camera(project: Project, solved: SolvedScene, name: str, frame: float, **settings: Any) -> Project:
    """Change whom it follows or aims at. It stays where it is on that frame, and turns only to a new aim.

    Keys that it had for that way of working take over again, untouched.
    """
    before = project.camera(name)
    project = set_camera(project, name, **settings)
    keeps_following = project.camera(name).follows == before.follows  # and so goes on dodging by itself
    now = camera_track(solved, replace(before, avoids_walls=False) if keeps_following else before, np.array([frame]))
    camera = project.camera(name)
    values = framing_values(solved, camera, frame, now.location[0], now.angles[0])
    if camera.aims_at not in (None, before.aims_at):
        values |= {AIM_TILT: 0.0, AIM_PAN: 0.0}
    return project.with_camera(replace(camera, values={**camera.values, **values}))


def cut_to(project: Project, name: str, frame: float, first: float) -> Project:
    """Cut to that camera. Until the first cut the first camera shows, from the scene's `first` frame."""
    check_frame(frame)
    opening = [Cut(first, next(iter(project.cameras)))] if project.cameras and frame > first else []
    return with_cuts(project, [*(project.scene.cuts or opening), Cut(frame, name)])


def with_cuts(project: Project, cuts: Iterable[Cut]) -> Project:
    """In order of time. Of two on one frame the later given stays."""
    cameras = {float(cut.frame): project.camera(cut.camera).name for cut in cuts}
    ordered = tuple(Cut(frame, cameras[frame]) for frame in sorted(cameras))
    return project if ordered == project.scene.cuts else project.with_scene(cuts=ordered)


def move_cut(project: Project, index: int, frame: float) -> Project:
    """It stops a frame short of its neighbours, so that no shot is lost."""
    cuts = list(project.scene.cuts)
    earliest = cuts[index - 1].frame + 1 if index else -np.inf
    latest = cuts[index + 1].frame - 1 if index + 1 < len(cuts) else np.inf
    if earliest <= latest:
        cuts[index] = replace(cuts[index], frame=min(max(frame, earliest), latest))
    return with_cuts(project, cuts)


def delete_cut(project: Project, index: int) -> Project:
    return with_cuts(project, (cut for at, cut in enumerate(project.scene.cuts) if at != index))


def retime_cameras(project: Project, ratio: float, shift: float) -> Project:
    """Keys and cuts go to `frame * ratio + shift`, to keep their moments on another clock."""
    if not project.cameras or (ratio, shift) == (1, 0):
        return project

    def moved(keys: Clip) -> Clip:
        curves = {name: with_stretched_frames(own, own.frames * ratio + shift) for name, own in keys.curves.items()}
        return replace(keys, curves=curves)

    project = project.with_cameras(by_name(replace(each, keys=moved(each.keys)) for each in project.cameras.values()))
    return with_cuts(project, (replace(cut, frame=round(cut.frame * ratio + shift)) for cut in project.scene.cuts))

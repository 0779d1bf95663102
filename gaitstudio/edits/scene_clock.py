"""A scene's own first frame and range. None leaves them to its walks."""

from fractions import Fraction

from gaitstudio.edits.cameras import retime_cameras
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FRAMES, check_frames
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.run import engine_of


def set_scene_rate(project: Project, fps: Fraction | None) -> Project:
    """A stated range and the cameras keep their times, and so show the same part of the scene."""
    scene, changed = project.scene, with_cameras_on_clock(project, project.with_scene(fps=fps)).with_scene(fps=fps)
    if scene.frame_range is None:
        return changed
    first, ratio = scene.first_frame or 0.0, float(_rate(changed) / _rate(project))
    start, end = (first + round((frame - first) * ratio) for frame in scene.frame_range)
    return changed.with_scene(frame_range=(start, max(end, start + 1)))


def with_cameras_on_clock(project: Project, other: Project) -> Project:
    """The cameras' keys and the cuts, on the frames that their moments have by the other project's clock."""
    if not project.cameras:
        return project
    ratio = float(_rate(other) / _rate(project))
    return retime_cameras(project, ratio, (other.scene.first_frame or 0.0) - (project.scene.first_frame or 0.0) * ratio)


def _rate(project: Project) -> Fraction:
    """The scene's own, or else that of the first walk."""
    first = next((actor for actor in project.actors.values() if actor.walk), None)
    if project.scene.fps or first is None or first.walk is None:
        return project.scene.fps or DEFAULT_FPS
    his, walk = project.as_actor(first.name), first.walk
    return his.clip(walk.clip or "").fps if walk.engine == Engine.PLAY else engine_of(his, walk).path_defaults().fps


def set_first_frame(project: Project, frame: float | None) -> Project:
    """A stated range and the cameras move with it, and so show the same part of the scene."""
    scene = project.scene
    if frame == scene.first_frame:
        return project
    _check_frame(frame or 0.0)
    shift, span = (frame or 0.0) - (scene.first_frame or 0.0), scene.frame_range
    return retime_cameras(project, 1.0, shift).with_scene(
        first_frame=frame, frame_range=span and (span[0] + shift, span[1] + shift)
    )


def set_scene_range(project: Project, span: tuple[float, float] | None) -> Project:
    if span is not None:
        _check_frame(span[0])
        if span[1] <= span[0]:
            raise GaitError(f"The scene cannot run from frame {span[0]:g} to {span[1]:g}. End it after it starts.")
        check_frames(span[1] - span[0], "The scene's range")
    return project if span == project.scene.frame_range else project.with_scene(frame_range=span)


def _check_frame(frame: float) -> None:
    if not abs(frame) <= 10 * MAX_FRAMES:  # a day of time code at 120 frames a second fits
        raise GaitError(f"The scene cannot start on frame {frame:g}. Give one within {10 * MAX_FRAMES:,} of 0.")

"""New clips, and a clip's range and frame rate."""

from dataclasses import replace
from fractions import Fraction
from math import isfinite

from gaitstudio.errors import GaitError
from gaitstudio.limits import check_frames
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.project import Project, free_name

MIN_FPS, MAX_FPS = 1, 1000


def new_clip(project: Project, name: str = "Clip") -> tuple[Project, str]:
    """An empty clip of one second, which is about one walk cycle, at the rate of the project's first clip."""
    fps = next((clip.fps for clip in project.clips.values()), DEFAULT_FPS)
    clip = Clip(free_name(name, project.clips), end=float(round(fps)), fps=fps)
    return project.with_clip(clip), clip.name


def set_range(clip: Clip, start: float, end: float, joints: int = 1) -> Clip:
    """Set the first and last frame. Keys outside them stay."""
    if not (isfinite(start) and isfinite(end) and start <= end):
        raise GaitError(f"{clip.name} cannot end before it starts. Move the other end first.")
    check_frames(end - start, clip.name, joints)
    if (start, end) == (clip.start, clip.end):
        return clip
    return replace(clip, start=float(start), end=float(end), pristine=False)


def set_fps(clip: Clip, fps: Fraction) -> Clip:
    """Keys stay on their frames, so the clip plays faster or slower."""
    if not MIN_FPS <= fps <= MAX_FPS:
        raise GaitError(f"A frame rate must be from {MIN_FPS} to {MAX_FPS} frames per second.")
    return clip if fps == clip.fps else replace(clip, fps=fps, pristine=False)

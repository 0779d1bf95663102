"""What a playblast shows and which files it makes. Whoever has OpenGL draws the pictures."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from pathlib import Path

from PIL import Image

from gaitstudio.errors import Cancel, GaitError
from gaitstudio.formats import video
from gaitstudio.formats.safe_write import write_files
from gaitstudio.jobs.scene_export import check_errors
from gaitstudio.limits import check_frames
from gaitstudio.model.camera import SceneCamera
from gaitstudio.model.clip import FRAME_SLACK
from gaitstudio.model.project import Project
from gaitstudio.model.scene import Scene
from gaitstudio.pipeline.performance import Clock, SolvedScene
from gaitstudio.pipeline.scene import solve_scene

MIN_WIDTH_PIXELS, MAX_WIDTH_PIXELS = 64, 4096
MAX_PIXELS = MAX_WIDTH_PIXELS**2  # of one picture, which takes about 1 GB to draw with smooth edges
FRAME_DIGITS = 4

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class PlayblastSettings:
    camera: str | None = None  # None is the cuts
    width: int = 1280  # the gate gives the height
    frames: tuple[float, float] | None = None  # None is all of the scene's
    counter: bool = False
    guides: bool = False  # the grid, the path and the footprints


@dataclass(frozen=True)
class Playblast:
    path: Path
    settings: PlayblastSettings
    frames: range
    fps: Fraction
    size: tuple[int, int]

    @classmethod
    def of(cls, path: Path, settings: PlayblastSettings, clock: Clock, aspect: float) -> "Playblast":
        """Refuses what could not be written, before anything is drawn."""
        first, last = settings.frames or (clock.first, clock.last)
        if not floor(clock.first) <= first <= last <= ceil(clock.last):
            raise GaitError(
                f"Frames {first:g} to {last:g} are not a part of the scene, which runs from {clock.first:g} to "
                f"{clock.last:g}. Give a range within that."
            )
        if not MIN_WIDTH_PIXELS <= settings.width <= MAX_WIDTH_PIXELS:
            raise GaitError(
                f"A playblast is {MIN_WIDTH_PIXELS} to {MAX_WIDTH_PIXELS:,} pixels wide, not {settings.width}."
            )
        check_frames(last - first, path.name)
        suffix, size = path.suffix.lower(), picture_size(settings.width, aspect)
        if size[0] * size[1] > MAX_PIXELS:
            raise GaitError(
                f"A playblast of {size[0]:,} by {size[1]:,} pixels is too large. "
                f"With this gate, give a width of up to {floor(MAX_WIDTH_PIXELS * aspect**0.5) - 2:,}."
            )
        step = ceil(clock.fps / video.MAX_GIF_FPS) if suffix == ".gif" else 1
        frames = range(round(first), max(floor(last + FRAME_SLACK), round(first)) + 1, step)
        video.check_video(suffix, len(frames), *size)
        if not path.parent.is_dir():
            raise GaitError(f"{path} could not be written. Its folder does not exist. Create it, or choose another.")
        if not os.access(path.parent, os.W_OK):
            raise GaitError(f"{path} could not be written. Its folder is read-only. Choose another place.")
        return cls(path, settings, frames, clock.fps / step, size)

    @property
    def files(self) -> list[Path]:
        """Several PNGs are numbered by frame: in place of `####` in the name, or else before its suffix."""
        path, hashes = self.path, re.search("#+(?=[^#]*$)", self.path.stem)
        if path.suffix.lower() != ".png" or (len(self.frames) == 1 and not hashes):
            return [path]
        before, digits, after = (
            (path.stem[: hashes.start()], len(hashes[0]), path.stem[hashes.end() :])
            if hashes
            else (f"{path.stem}.", FRAME_DIGITS, "")
        )
        return [path.with_stem(f"{before}{frame:0{digits}}{after}") for frame in self.frames]

    def write(self, images: Iterator[Image.Image], cancel: Cancel, progress: Progress) -> list[Path]:
        """All of the files or none. `images` has one for each frame, drawn as it is asked for."""
        files, suffix = self.files, self.path.suffix.lower()
        watched = self._watched(images, cancel, progress)

        def encode() -> bytes:
            content = video.encode(suffix, watched, len(self.frames), self.fps)
            cancel()
            return content

        write_files(dict.fromkeys(files, encode))
        return files

    def _watched(self, images: Iterator[Image.Image], cancel: Cancel, progress: Progress) -> Iterator[Image.Image]:
        for index, frame in enumerate(self.frames):
            cancel()
            progress(index / len(self.frames), f"Frame {frame}")
            yield next(images)


def solve_for_playblast(project: Project, cancel: Cancel) -> SolvedScene:
    if not any(actor.walks for actor in project.actors.values()):
        raise GaitError("There is no walk to film. Make one with unpack or step, and give the project that holds it.")
    check_errors(solved := solve_scene(project, cancel))
    return solved


def shown_camera(scene: Scene, name: str | None, frame: float) -> SceneCamera | None:
    """The one of that name, or else the one that the cuts show."""
    return scene.camera_at(frame) if name is None else scene.cameras[name]


def picture_size(width: int, aspect: float) -> tuple[int, int]:
    """In the even numbers that video needs."""
    return int(width) // 2 * 2, max(round(width / aspect / 2) * 2, 2)

"""Strips of frames, for looking at a motion without a window. A QGuiApplication must exist."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPainter

from gaitstudio.model.terrain import Terrain
from gaitstudio.model.view import Display
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.capture import OffscreenRenderer, compose
from gaitstudio.ui.viewport.moment import Moment, Stage
from gaitstudio.ui.viewport.views import character_points, seen_from
from gaitstudio.ui.viewport.walk_overlay import WalkOverlay


def render_frames(
    preview: Preview,
    frames: Sequence[float],
    view: str = "three-quarter",
    terrain: Terrain | None = None,
    size: tuple[int, int] = (300, 380),
    display: Display | None = None,
) -> list[QImage]:
    """The character on each frame, numbered, at one scale and from one of `views.VIEWS`."""
    stage, blank = Stage(preview, terrain), Camera(width=size[0], height=size[1])
    scenes = [Moment(stage, frame, blank, display or Display()) for frame in frames]
    cameras = [seen_from(moment, view).framing(character_points(moment)) for moment in scenes]
    distance = max(camera.distance for camera in cameras)
    offset = np.mean([camera.target - stage.focus(frame) for camera, frame in zip(cameras, frames, strict=True)], 0)
    pictures = []
    for moment, camera in zip(scenes, cameras, strict=True):
        target = np.append(camera.target[:2], stage.focus(moment.frame)[2] + offset[2])
        steady = replace(camera, distance=distance, target=target)
        pictures.append(compose(replace(moment, camera=steady), [WalkOverlay()]))
        pictures[-1].sketch.label(steady.unproject(np.array([22.0, 14.0])), f"{moment.frame:g}", offset=(0, 0))
    return list(OffscreenRenderer().render(pictures, QSize(*size)))


def strip_of(images: Sequence[QImage], columns: int = 6) -> QImage:
    """Images of one size as rows of a single one."""
    columns, width, height = min(columns, len(images)), images[0].width(), images[0].height()
    strip = QImage(width * columns, height * -(-len(images) // columns), QImage.Format.Format_RGB888)
    strip.fill(0)
    painter = QPainter(strip)
    for index, image in enumerate(images):
        painter.drawImage(width * (index % columns), height * (index // columns), image)
    painter.end()
    return strip

"""File > Export Viewport."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QSpinBox

from gaitstudio.controller.actions import Action
from gaitstudio.errors import Cancel
from gaitstudio.formats.safe_write import safe_file_name, write_file
from gaitstudio.ui.tasks import Progress, run_task
from gaitstudio.ui.viewport import video
from gaitstudio.ui.viewport.capture import OffscreenRenderer, compose
from gaitstudio.ui.viewport.gl.renderer import Picture
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets import dialogs

MIN_WIDTH_PIXELS, MAX_WIDTH_PIXELS = 64, 4096


@dataclass(frozen=True)
class VideoSettings:
    """A PNG is of the playhead's frame, whatever the range."""

    width: int
    first: int
    last: int


class ExportViewportDialog(QDialog):
    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport, controller = viewport, viewport.controller
        self.setWindowTitle("Export Viewport")
        self.format = QComboBox()
        for suffix, title in video.FORMATS.items():
            self.format.addItem(title, suffix)
        self.pixels = _whole_number(MIN_WIDTH_PIXELS, MAX_WIDTH_PIXELS, viewport.width(), " px")
        start, end, first, last = map(controller.timebase.shown, (*controller.frame_range, *controller.play_range))
        self.first, self.last = (_whole_number(floor(start), ceil(end), round(at)) for at in (first, last))
        self._summary = dialogs.plain_label(dim=True, wrap=True)
        self._summary.setMinimumSize(300, 34)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self._export = self.buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self._export.setProperty("primary", True)
        form = QFormLayout(self)
        rows = {"Format": self.format, "Width": self.pixels, "First frame": self.first, "Last frame": self.last}
        for title, field in rows.items():
            form.addRow(title, field)
        form.addRow(self._summary)
        form.addRow(self.buttons)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.format.currentIndexChanged.connect(self._describe)
        for number in (self.pixels, self.first, self.last):
            number.valueChanged.connect(self._describe)
        self._describe()

    @property
    def settings(self) -> VideoSettings:
        first, last = sorted((self.first.value(), self.last.value()))
        return VideoSettings(self.pixels.value(), first, last)

    def _describe(self) -> None:
        suffix, settings, controller = self.format.currentData(), self.settings, self._viewport.controller
        size, count, missing = (
            _size(self._viewport, settings),
            settings.last - settings.first + 1,
            suffix == ".mp4" and not video.has_mp4(),
        )
        frame, fps = controller.timebase.shown(controller.frame), controller.fps * controller.timebase.ratio
        what = f"frame {frame:.0f}" if suffix == ".png" else f"{count} frames, {count / fps:.1f} s"
        self._summary.setText(video.NO_MP4 if missing else f"{size.width()} by {size.height()} pixels, {what}.")
        self._export.setEnabled(not missing)
        self.first.setEnabled(suffix != ".png")
        self.last.setEnabled(suffix != ".png")


def _whole_number(least: int, most: int, value: int, unit: str = "") -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, suffix=unit)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    box.setValue(value)
    return box


def _size(viewport: Viewport, settings: VideoSettings) -> QSize:
    """The viewport's own shape, in the even numbers that video needs."""
    return QSize(
        settings.width // 2 * 2,
        min(max(round(settings.width * viewport.height() / viewport.width() / 2) * 2, 2), 2 * MAX_WIDTH_PIXELS),
    )


def export_action(viewport: Viewport) -> Action:
    return Action(
        "file.export_viewport",
        "Export Viewport…",
        lambda: export_viewport(viewport),
        "File",
        "export",
        tip="A picture or a video of what the viewport shows",
        icon="camera",
        enabled=lambda: viewport.canvas is not None and viewport.controller.preview is not None,
    )


def export_viewport(viewport: Viewport) -> None:
    controller = viewport.controller
    controller.pause()
    name = controller.current_preview().clip.name
    dialog = ExportViewportDialog(viewport)
    accepted, suffix, settings = dialog.exec(), dialog.format.currentData(), dialog.settings
    dialog.deleteLater()
    if accepted:
        filters = f"{video.FORMATS[suffix]} (*{suffix})"
        if path := dialogs.ask_save_path(viewport, "Export Viewport", filters, safe_file_name(name) + suffix):
            run_task(
                viewport,
                f"Rendering {path.name}",
                Recording(viewport, path, settings).write,
                lambda _: controller.message.emit(f"Saved {path}"),
                controller.failed.emit,
            )


class Recording:
    """The view as it is now, without handles. Make it on the window's thread; `write` may run on any."""

    def __init__(self, viewport: Viewport, path: Path, settings: VideoSettings) -> None:
        self._path, self._size, self._renderer = path, _size(viewport, settings), OffscreenRenderer()
        self._moment, self._overlays = replace(viewport.moment(), hover=None), viewport.scenery
        self._following, self._suffix = viewport.navigator.following, path.suffix.lower()
        controller, self._timebase = viewport.controller, viewport.controller.timebase
        own_fps, solved = controller.current_preview().motion.fps, controller.solved
        fps = solved.clock.fps if solved and controller.clip is None else own_fps
        step = ceil(fps / video.MAX_GIF_FPS) if self._suffix == ".gif" else 1
        self._fps = Fraction(fps) / step
        played = [self._timebase.own(float(frame)) for frame in range(settings.first, settings.last + 1, step)]
        self._frames = [self._moment.frame] if self._suffix == ".png" else played

    def write(self, cancel: Cancel, progress: Progress) -> None:
        size, count = self._size, len(self._frames)
        video.check_video(self._suffix, count, size.width(), size.height())
        with closing(self._renderer.render(self._pictures(cancel, progress), size)) as drawn:
            shape = size.width(), size.height()
            images = (
                Image.frombytes("RGB", shape, bytes(each.constBits()), "raw", "RGB", each.bytesPerLine())
                for each in drawn
            )
            content = video.encode(self._suffix, images, count, self._fps)
        cancel()
        write_file(self._path, content)

    def _pictures(self, cancel: Cancel, progress: Progress) -> Iterator[Picture]:
        now = self._moment
        for index, frame in enumerate(self._frames):
            cancel()
            progress(index / len(self._frames), f"Frame {self._timebase.shown(frame):g}")
            travel = (now.stage.focus(frame) - now.stage.focus(now.frame)) * self._following
            camera, pending = (
                replace(now.camera, target=now.camera.target + travel),
                now.pending if frame == now.frame else None,
            )
            yield compose(replace(now, frame=frame, camera=camera, pending=pending), self._overlays)

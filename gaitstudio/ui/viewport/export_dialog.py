"""File > Playblast."""

import os
from dataclasses import replace
from functools import partial
from math import ceil, floor
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QSpinBox

from gaitstudio.controller.cameras import scene_clock
from gaitstudio.controller.controller import Controller
from gaitstudio.errors import GaitError
from gaitstudio.formats import video
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.jobs.playblast import MAX_WIDTH_PIXELS, MIN_WIDTH_PIXELS, PlayblastSettings, picture_size
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.viewport.playblast import Footage, Recording
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets import dialogs

STILL = "PNG of this frame"
CUTS, VIEW = "The cuts", "This view"


class PlayblastDialog(QDialog):
    """One for a viewport, so that it opens as it was left. The range and the camera are taken afresh."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport, usual = viewport, PlayblastSettings()
        self.setWindowTitle("Playblast")
        self.through, self.format = QComboBox(), QComboBox()
        for suffix, title in (*video.FORMATS.items(), (".png", STILL)):
            self.format.addItem(title, suffix)
        self.format.setCurrentIndex(self.format.findData(".mp4" if video.has_mp4() else ".webp"))
        self.pixels = _whole_number(minimum=MIN_WIDTH_PIXELS, maximum=MAX_WIDTH_PIXELS, value=usual.width, suffix=" px")
        self.first, self.last = _whole_number(), _whole_number()
        self.counter, self.guides = QCheckBox("Frame counter"), QCheckBox("Grid, path and footprints")
        self._summary = dialogs.plain_label(dim=True, wrap=True)
        self._summary.setMinimumSize(300, 34)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self._export = self.buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self._export.setProperty("primary", True)
        form = QFormLayout(self)
        rows = {"Through": self.through, "Format": self.format, "Width": self.pixels}
        for title, field in (rows | {"First frame": self.first, "Last frame": self.last}).items():
            form.addRow(title, field)
        form.addRow("", self.counter)
        form.addRow("", self.guides)
        form.addRow(self._summary)
        form.addRow(self.buttons)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.take_scene()
        for choice in (self.through, self.format):
            choice.currentIndexChanged.connect(self._describe)
        for number in (self.pixels, self.first, self.last):
            number.valueChanged.connect(self._describe)

    def take_scene(self) -> None:
        viewport, controller = self._viewport, self._viewport.controller
        solved, timebase, through = controller.current_scene(), controller.scene_timebase, viewport.navigator.through
        clock, (first, last) = scene_clock(controller), map(timebase.shown, controller.play_range)
        moment, scene = replace(viewport.moment(), camera=viewport.navigator.camera), controller.project.scene
        filmed = (scene, solved) if solved else None
        self._footage = Footage(moment, viewport.navigator.following, clock, timebase, viewport.scenery, filmed)
        self._cameras = list(scene.cameras) if solved else []
        self.through.clear()
        self.through.addItems([*[CUTS] * bool(self._cameras and scene.cuts), *self._cameras, VIEW])
        if through.camera and not scene.cuts:
            self.through.setCurrentIndex(self._cameras.index(through.camera.name))
        for box, frame in ((self.first, first), (self.last, last)):
            box.setRange(floor(clock.first), ceil(clock.last))
            box.setValue(round(frame))
        self._describe()

    @property
    def footage(self) -> Footage:
        is_free = self.through.currentIndex() == self.through.count() - 1
        return replace(self._footage, filmed=None) if is_free else self._footage

    @property
    def settings(self) -> PlayblastSettings:
        first, last = sorted((self.first.value(), self.last.value()))
        if self.format.currentText() == STILL:
            first = last = round(self._viewport.controller.scene_frame)
        row = self.through.currentIndex() - (self.through.count() - 1 - len(self._cameras))
        camera = self._cameras[row] if 0 <= row < len(self._cameras) else None
        return PlayblastSettings(
            camera, self.pixels.value(), (first, last), self.counter.isChecked(), self.guides.isChecked()
        )

    def _describe(self) -> None:
        settings, still = self.settings, self.format.currentText() == STILL
        width, height = picture_size(settings.width, self.footage.aspect(settings))
        first, last = settings.frames or (0, 0)
        count, missing = last - first + 1, self.format.currentData() == ".mp4" and not video.has_mp4()
        what = f"frame {first}" if still else f"{count} frames, {count / float(self._footage.clock.fps):.1f} s"
        self._summary.setText(video.NO_MP4 if missing else f"{width} by {height} pixels, {what}.")
        self._export.setEnabled(not missing)
        self.first.setEnabled(not still)
        self.last.setEnabled(not still)


def _whole_number(**properties: Any) -> QSpinBox:
    box = QSpinBox(**properties)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    return box


def export_playblast(viewport: Viewport) -> None:
    controller = viewport.controller
    controller.pause()
    name = controller.document.name if controller.solved else controller.current_preview().clip.name
    if dialog := viewport.findChild(PlayblastDialog):
        dialog.take_scene()
    else:
        dialog = PlayblastDialog(viewport)
    if not dialog.exec():
        return
    suffix = dialog.format.currentData()
    filters = f"{dialog.format.currentText()} (*{suffix})"
    if (path := dialogs.ask_save_path(viewport, "Playblast", filters, safe_file_name(name) + suffix)) is None:
        return
    try:
        named = path if path.suffix.lower() in video.FORMATS else path.with_name(path.name + suffix)
        recording = Recording(dialog.footage, named, dialog.settings)
    except GaitError as error:
        controller.failed.emit(str(error))
        return
    unasked = [file for file in recording.playblast.files if file != path and os.path.exists(file)]
    if not unasked or dialogs.may_replace(viewport, unasked):
        run_task(
            viewport, f"Rendering {named.name}", recording.write, partial(_report, controller), controller.failed.emit
        )


def _report(controller: Controller, files: list[Path]) -> None:
    controller.message.emit(f"Saved {files[0]}" + f" and {len(files) - 1} more" * (len(files) > 1))

"""One layer as a bar with its fades, and an offset layer's keys."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.shot import edit_layer_keys, with_layer_on_steps
from gaitstudio.edits.layer_times import resize_insert, retime_layer
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.project import Project
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import DragEdit, draw_keys
from gaitstudio.ui.shot.bars import ShotLane, Span
from gaitstudio.ui.time_axis import TimeAxis

LAYER_COLOURS = {
    LayerKind.OFFSET: "#8a7440",
    LayerKind.OVERLAY: "#3f739e",
    LayerKind.INSERT: "#9a4f6d",
    LayerKind.LOOK_AT: "#4d8a80",
    LayerKind.HAND: "#a8683a",
}
HINT = "Drag: move the layer, or one of its ends   Double-click an offset layer: its keys   H: mute   X: delete"
INSERT_HINT = "Drag: move   Drag an end: trim, or past the clip's end hold its last pose   Ctrl+drag an end: retime"
MENU = ("layer.edit_keys", "layer.mute", "layer.solo", None, "layer.earlier", "layer.later", "layer.delete")


class LayerLane(ShotLane):
    min_height, max_height = 15, 19
    layer: Layer

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, hint=HINT)
        self.title_clicked.connect(self._choose)

    def set_layer(self, layer: Layer) -> None:
        self.hint = INSERT_HINT if layer.kind == LayerKind.INSERT else HINT
        self.layer, self.title, self.swatch = layer, layer.name, LAYER_COLOURS[layer.kind]
        self.title_colour = theme.SELECTED if self.controller.session.layer == layer.name else theme.TEXT
        self.note = "muted" if layer.muted else "solo" if layer.solo else f"{layer.weight:.0%}" * (layer.weight < 1)

    @property
    def _project(self) -> Project:
        return with_layer_on_steps(self.controller, self.controller.project, self.layer)

    @property
    def _span(self) -> Span:
        assert self.preview.path is not None
        return layer_span(self._project, self.layer, self.preview.path)

    def draw(self, painter: QPainter) -> None:
        layer, fps, path = self.layer, float(self.preview.clip.fps), self.preview.path
        colour = theme.colour(self.swatch, 1.0 if layer in audible(self.walk.layers) else 0.3)
        keys = self._project.clips.get(layer.clip or "") if layer.kind == LayerKind.OFFSET else None
        text = {LayerKind.OVERLAY: f"overlay below {layer.joint}"}.get(layer.kind, layer.kind.value)
        if layer.kind == LayerKind.LOOK_AT:
            text += f" {layer.actor or layer.camera or layer.object or 'a point'}"
        if layer.kind == LayerKind.INSERT:
            text += f" at {layer.speed:.0%}" * (layer.speed != 1) + f", held {layer.hold:.1f} s" * bool(layer.hold)
        if keys is not None:
            text = "" if keys.curves else "Pose the character and press I to key it here"
        outline = theme.SELECTED if self.controller.session.layer == layer.name else ""
        self.draw_bar(painter, self._span, colour, text, outline, (layer.fade_in * fps, layer.fade_out * fps))
        if keys is not None and keys.curves and path is not None:
            frames, first = np.unique(
                np.concatenate([curve.frames for curve in keys.curves.values()]), return_index=True
            )
            kinds = np.concatenate([curve.types for curve in keys.curves.values()])[first]
            draw_keys(self, painter, frames + path.frame_of(layer.start) - layer.start.frame, kinds)

    def _choose(self) -> None:
        self.controller.set_session(layer=self.layer.name)
        self.controller.select(step_key=None)

    def click(self, frame: float, double: bool) -> None:
        self._choose()
        if double:
            edit_layer_keys(self.controller)
        elif not self.grip(self._span, frame):
            self.scrub(frame)

    def menu_at(self, frame: float) -> tuple[str | None, ...]:
        self._choose()
        return MENU

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        (first, last), path, walk, layer = self._span, self.preview.path, self.walk.name, self.layer
        if (grip := self.grip((first, last), at.x())) is None or path is None:
            return None
        moves_start, moves_end = (
            grip if layer.kind in (LayerKind.OVERLAY, LayerKind.LOOK_AT, LayerKind.HAND) else (True, True)
        )
        on_steps = self._project
        self._choose()
        if layer.kind == LayerKind.INSERT and not all(grip):
            retimes = bool(modifiers & Qt.KeyboardModifier.ControlModifier)

            def resize(to: QPointF) -> Edit:
                shift = round(to.x() - at.x())
                moves = shift * grip[0], shift * grip[1]
                return lambda project: (
                    resize_insert(project, walk, layer.name, path, moves, retimes) if shift else project
                )

            return "Retime Insert" if retimes else "Trim Insert", resize

        def edit(to: QPointF) -> Edit:
            shift = round(to.x() - at.x())
            start = first + shift * moves_start if moves_end else min(first + shift, last - 1)
            end = max(last + shift * moves_end, start + 1)
            return lambda project: retime_layer(on_steps, walk, layer.name, path, start, end) if shift else project

        return "Move Layer", edit

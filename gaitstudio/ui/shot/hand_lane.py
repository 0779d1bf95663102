"""One hand in the shot: its contact curve and typed keys, as a foot has them. Edits here change its holds."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.edits.hands import retime_hold
from gaitstudio.edits.layers import layer_named
from gaitstudio.model.contact_settings import Edges
from gaitstudio.model.holds import HoldKind, hand_control, hand_curve
from gaitstudio.model.layers import Layer
from gaitstudio.model.results import HandSpan
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.hands import typed_keys
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.props import hold_span
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, DragEdit, draw_keys, write
from gaitstudio.ui.shot.limb_lane import MIN_KEY_PIXELS, LimbLane
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.glyphs import SELECTED_CELLS

HINT = "Drag a hold, or one of its ends   Click a key, then 1, 2, 3: retype it   H: mute   X: delete"
MENU = ("step.type.keyframe", "step.type.extreme", "step.type.jitter", None, "layer.mute", "layer.delete")


class HandLane(LimbLane):
    key_menu = MENU
    min_height, max_height = 16, 56

    def __init__(self, controller: Controller, axis: TimeAxis, side: str) -> None:
        super().__init__(controller, axis)
        self.side, self.hint, self.title, self.swatch = side, HINT, hand_curve(side), theme.HAND_COLOURS[side]
        self._shown: tuple[object, ...] = ()

    def set_walk(self, walk: Walk, preview: Preview) -> None:
        self._walk, self._preview = walk, preview
        self.redraw_for(self.controller.session.selection.step_key, self.controller.session.layer)
        if (shown := (preview.hands, preview.motion.frames[[0, -1]].tolist())) != self._shown:
            self._shown, self._own = shown, [span for span in preview.hand_spans if span.side == self.side]
            self.set_contacts(preview.motion.frames, preview.hand_contacts[self.title], Edges.LINEAR, np.zeros((0, 2)))
            self.spans = preview.hands.effectors[hand_control(self.side)].spans
            self._frames, self._types = typed_keys(preview, self.side)

    def draw_keys(self, painter: QPainter) -> None:
        chosen, edges = self.controller.session.selection.step_key, np.isin(self._frames, self.spans)
        selected = self._frames == (chosen[1] if chosen and chosen[0] == hand_control(self.side) else np.nan)
        roomy = np.median(np.diff(self._frames, append=np.inf)) * self.axis.pixels_per_frame >= MIN_KEY_PIXELS
        shown = edges | selected | roomy
        draw_keys(self, painter, self._frames[shown], (self._types + SELECTED_CELLS * selected)[shown])
        for span in self._own if self.height() > 2 * self.min_height else ():
            left, right = max(self.axis.x(span.first), 0) + 4, min(self.axis.x(span.last), self.width())
            colour = theme.SELECTED if span.layer == self.controller.session.layer else theme.TEXT
            write(painter, QRectF(left, self.height() / 2 + 3, max(right - left, 0), 12), span.layer, colour)

    def _span_at(self, frame: float) -> HandSpan | None:
        reach = GRAB_PIXELS / self.axis.pixels_per_frame
        return next((span for span in self._own if span.first - reach <= frame <= span.last + reach), None)

    def _layer(self, span: HandSpan | None) -> Layer | None:
        """None too for a hold that another actor has on him."""
        return layer_named(self._walk, span.layer) if span else None

    def tip_at(self, frame: float) -> str:
        return span.layer if (span := self._span_at(frame)) else ""

    def can_drag(self, span: int, end: int) -> bool:
        """A prop is left and taken again with another hold, whose ends those are."""
        layer, path = self._layer(self._own[span]), self._preview.path
        if layer is None or layer.hand is None or path is None:
            return False
        own_end = hold_span(layer, path)[end] == self.spans[span, end] and not (end and layer.end is None)
        return own_end or layer.hand.kind == HoldKind.RAIL

    def start_edge_drag(self, span: int, end: int) -> tuple[str, DragEdit]:
        name = self._own[span].layer
        return "Move Hold's End", lambda at: self._retimed(name, *(None, round(at.x()))[:: 1 if end else -1])

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        layer, path = self._layer(self._span_at(at.x())), self._preview.path
        if layer is None or path is None or (layer.hand and layer.hand.kind == HoldKind.RAIL):
            return None
        self.controller.set_session(layer=layer.name)
        span, name = hold_span(layer, path), layer.name
        return "Move Hold", lambda to: self._retimed(name, *(frame + round(to.x() - at.x()) for frame in span))

    def _retimed(self, name: str, first: float | None, last: float | None) -> Edit:
        walk, path = self._walk.name, self._preview.path
        assert path is not None
        return lambda project: retime_hold(project, walk, name, path, first, last)

    def _choose(self, frame: float) -> float | None:
        key = self._key_near(self._frames, frame)
        layer = self._layer(self._span_at(frame if key is None else key))
        self.controller.set_session(layer=layer.name if layer else None)
        self.controller.select(step_key=None if key is None else (hand_control(self.side), key))
        return key

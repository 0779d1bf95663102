"""The graph editor: curves with their keys and handles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF, QResizeEvent, QShowEvent

from gaitstudio.controller.actions import Scope
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.transform import TransformKind
from gaitstudio.controller.keys.units import ValueScale, unit_name, value_scale
from gaitstudio.controller.validity import edited_clip
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.handles import key_ids
from gaitstudio.edits.key_selection import Keys, chosen_keys, key_mask
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip
from gaitstudio.ui.graph import picture, styles
from gaitstudio.ui.graph.handle_drag import HandleDrag
from gaitstudio.ui.graph.polylines import lines_between_keys
from gaitstudio.ui.graph.traces import Trace
from gaitstudio.ui.graph.value_axis import FLAT_SPAN, ValueAxis
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.canvas import PICK_PIXELS, KeyCanvas
from gaitstudio.ui.timeline.key_view import KeyDrag, Region
from gaitstudio.ui.widgets.listening import listen

MAX_GHOSTS = 24  # more would be a grey blur
MAX_KEYS_IN_FULL_DETAIL = 400  # keys; while more are being dragged, handles and antialiasing give way to speed


class Graph(KeyCanvas):
    has_values = True

    def __init__(self, editing: KeyEditing, axis: TimeAxis) -> None:
        super().__init__(editing, axis)
        self.values = ValueAxis()
        self._options = frozenset({"ghosts", "handles", "labels"})
        self._fitted_to: tuple[object, ...] = ()
        self._ghosts: tuple[tuple[object, ...], list[QPolygonF]] = ((), [])
        self._follows_keys = True  # until the user moves the view up or down
        self.setProperty("scope", [Scope.GRAPH.value, Scope.EDITORS.value])
        self.setAccessibleName("Graph editor")
        self._earlier = self._settled = editing.clip
        self._looked_at = editing.clip.curves
        listen(self, self._remember_clip, self.controller.changed)
        listen(self, self._forget_clip, self.controller.opened)
        listen(self, self._keep_in_view, self.controller.changed, editing.channels.changed)

    def is_on(self, option: str) -> bool:
        return option in self._options

    def toggle(self, option: str) -> None:
        """Toggle `normalise`, `ghosts`, `handles` or `labels`."""
        self._options ^= {option}
        if not self.is_on("handles"):
            self.editing.select_handles({})
        self._keep_in_view()
        self.update()
        self.controller.actions.changed.emit()

    # The view.

    def to_curve(self, position: QPointF) -> tuple[float, float]:
        return self.axis.frame(position.x()), self.values.value(position.y())

    def to_widget(self, frame: float, value: float) -> QPointF:
        return QPointF(self.axis.x(frame), self.values.y(value))

    def value_scales(self) -> Mapping[str, ValueScale]:
        """During a gesture they stay as they were, or a normalised curve would shrink away from the pointer."""
        curves, gesture = self.editing.clip.curves, self.controller.gesture
        before = edited_clip(gesture.before.project, gesture.before.session) if gesture else None
        held, normalised = before.curves if before else curves, self.is_on("normalise")
        return {
            name: value_scale(name, held.get(name, curves[name]), normalised) for name in self.editing.channels.graphed
        }

    def pan_vertically(self, pixels: float) -> None:
        self._steer(self.values.panned(pixels))

    def zoom_vertically(self, factor: float, y: float) -> None:
        self._steer(self.values.zoomed(factor, y))

    def _steer(self, values: ValueAxis) -> None:
        self._follows_keys &= values == self.values
        self.values = values
        self.update()

    def frame_values(self, keys: Keys | None) -> None:
        flat_span = FLAT_SPAN if keys is None else self.values.high - self.values.low
        self.values, self._follows_keys = self.values.fitted(*self._extent(keys), flat_span), keys is None
        self.update()

    def _extent(self, keys: Keys | None) -> tuple[float, float]:
        """The lowest and the highest of these keys, or of all, as they are shown."""
        clip, scales = self.editing.clip, self.value_scales()
        if keys is None:
            columns = {name: clip.curves[name].values for name in scales}
        else:
            columns = {name: curve.values[mask] for name, curve, mask in chosen_keys(clip, keys) if name in scales}
        ends = [
            (float(end) - scales[name].centre) * scales[name].gain
            for name, values in columns.items()
            for end in (values.min(), values.max())
        ]
        return min(ends, default=0.0), max(ends, default=0.0)

    def _keep_in_view(self) -> None:
        if not self.isVisible() or self.drag:
            return
        subject = (self.editing.clip.name, tuple(self.editing.channels.graphed), self.is_on("normalise"))
        if subject != self._fitted_to:
            self._fitted_to = subject
            self.frame_values(None)
        elif self._follows_keys and not self.controller.gesture:
            low, high = self._extent(None)
            if low < self.values.low or high > self.values.high:
                self.frame_values(None)
        elif not self.controller.gesture and self.editing.clip.curves is not self._looked_at and self.editing.keys:
            low, high = self._extent(self.editing.keys)  # such as one that has just been set
            if low < self.values.low or high > self.values.high:
                self._steer(self.values.fitted(min(low, self.values.low), max(high, self.values.high), FLAT_SPAN))
        self._looked_at = self.editing.clip.curves

    def showEvent(self, event: QShowEvent) -> None:
        self._keep_in_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.values = replace(self.values, height=max(self.height(), 1))
        if self._follows_keys:
            self.frame_values(None)

    # Picking.

    def _traces(self, clip: Clip | None = None, names: Sequence[str] | None = None) -> list[Trace]:
        curves, selected, scales = (
            (clip or self.editing.clip).curves,
            self.controller.session.selection.keys,
            self.value_scales(),
        )
        return [
            Trace(name, curves[name], scales[name], self.axis, self.values, selected.get(name))
            for name in (scales if names is None else names)
        ]

    def _nearest_key(self, position: QPointF) -> tuple[float, Keys]:
        """The nearest key and its distance. Of keys that coincide, a selected one wins."""
        reach = self.axis.frame(position.x() + np.array([-PICK_PIXELS, PICK_PIXELS], float))
        best: tuple[float, Keys] = (PICK_PIXELS, {})
        for trace in self._traces():
            curve = trace.curve
            first, stop = curve.frames[trace.part].searchsorted(reach).tolist()
            near = slice(trace.part.start + first, trace.part.start + stop)
            gaps = np.hypot(self.axis.x(curve.frames[near]) - position.x(), trace.y(curve.values[near]) - position.y())
            gaps -= 0.5 * trace.selected[first:stop]
            if len(gaps) and gaps.min() < best[0]:
                best = float(gaps.min()), {trace.name: curve.ids[near][[gaps.argmin()]]}
        return best

    def keys_at(self, position: QPointF) -> Keys:
        return self._nearest_key(position)[1]

    def keys_in(self, rect: QRectF) -> Keys:
        return self.keys_where(partial(_inside, rect))

    def keys_where(self, inside: Region) -> Keys:
        traces = {trace.name: trace for trace in self._traces()}
        return selecting.where(
            self.editing.clip,
            traces,
            lambda name, curve: inside(self.axis.x(curve.frames), traces[name].y(curve.values)),
        )

    def channels_at(self, position: QPointF) -> Sequence[str]:
        """The curve that passes under the pointer."""
        x = position.x() + np.arange(-PICK_PIXELS, PICK_PIXELS + 0.25, 0.25)

        def distance(trace: Trace) -> float:
            y: Floats = trace.y(evaluate(trace.curve, self.axis.frame(x)))
            return float(np.hypot(x - position.x(), y - position.y()).min())

        distances = {trace.name: distance(trace) for trace in self._traces()}
        return [name for name in sorted(distances, key=distances.__getitem__)[:1] if distances[name] <= PICK_PIXELS]

    def _handles(self, traces: Sequence[Trace]) -> picture.Handles | None:
        return picture.find_handles(traces, self.axis) if self.is_on("handles") else None

    def _handles_where(self, pick: Callable[[Floats, Floats], Bools]) -> Keys:
        traces = self._traces()
        handles = self._handles(traces)
        if handles is None or not len(handles.ids):
            return {}
        picked = pick(handles.lines[:, 2], handles.lines[:, 3])
        owners = np.unique(handles.traces[picked]).tolist()
        return {traces[owner].name: handles.ids[picked & (handles.traces == owner)] for owner in owners}

    def handle_at(self, position: QPointF) -> Keys:
        """The handle under the pointer, unless a key is nearer."""

        def nearest(x: Floats, y: Floats) -> Bools:
            gaps = np.hypot(x - position.x(), y - position.y())
            return (np.arange(len(gaps)) == gaps.argmin()) & (gaps < self._nearest_key(position)[0])

        return self._handles_where(nearest)

    def handles_in(self, rect: QRectF) -> Keys:
        return self._handles_where(partial(_inside, rect))

    def drag_handle(self, handle: Keys, at: QPointF) -> KeyDrag | None:
        """One of several that are selected takes the others along."""
        selected = self.editing.handles
        if selecting.count(selected) > 1 and selecting.contains(selected, handle):
            return self._transform(TransformKind.MOVE, at)
        self.editing.select_handles(handle)
        ((name, ids),) = handle.items()
        row = int(key_mask(self.editing.clip.curves[name], key_ids(ids)).argmax())
        return HandleDrag(self, name, row, int(ids[0] % 2), self.value_scales()[name], at)

    def pivot(self, keys: Keys) -> tuple[float, float]:
        frames = selecting.frames_of(self.editing.clip, keys)
        return float(frames[0] + frames[-1]) / 2, sum(self._extent(keys)) / 2

    def tip_at(self, position: QPointF) -> str:
        return super().tip_at(position) or "".join(self.channels_at(position))

    # Painting.

    def _remember_clip(self) -> None:
        clip = self.editing.clip
        if clip.curves is not self._settled.curves and not self.controller.gesture:
            self._earlier, self._settled = self._settled if clip.name == self._settled.name else clip, clip

    def _forget_clip(self) -> None:
        self._earlier = self._settled = self.editing.clip

    def clip_before_edit(self) -> Clip | None:
        """The clip as it was before the running gesture changed it, or else before its latest change."""
        if not self.is_on("ghosts"):
            return None
        return self._earlier if self.editing.clip.curves is self._settled.curves else self._settled

    def _ghost_lines(self, traces: Sequence[Trace]) -> list[QPolygonF]:
        """The ghosts' lines, which are kept from one step of a drag to the next."""
        before = self.clip_before_edit() or self.editing.clip
        changed = [trace for trace in traces if before.curves.get(trace.name, trace.curve) is not trace.curve]
        if len(changed) > MAX_GHOSTS:
            return []
        inputs = (
            before,
            self.axis.start,
            self.axis.end,
            self.axis.width,
            [(t.name, t.slope, t.offset) for t in changed],
        )
        if inputs != self._ghosts[0]:
            self._ghosts = inputs, picture.ghost_lines(self._traces(before, [t.name for t in changed]), self.axis)
        return self._ghosts[1]

    @property
    def _draft(self) -> bool:
        return (
            bool(self.controller.gesture)
            and selecting.count(self.controller.session.selection.keys) > MAX_KEYS_IN_FULL_DETAIL
        )

    def picture_inputs(self) -> tuple[object, ...]:
        own = (
            self.editing.channels.rows,
            self.values,
            self._options,
            self.clip_before_edit(),
            self._draft,
            self.editing.channels.in_graph,
        )
        return *super().picture_inputs(), *own

    def draw_picture(self, painter: QPainter) -> None:
        if self.draw_if_empty(painter):
            return
        clip, traces, ratio = self.editing.clip, self._traces(), self.devicePixelRatioF()
        picture.draw_value_grid(painter, self.values, self.width())
        self.draw_backdrop(painter)
        picture.draw_ghosts(painter, self._ghost_lines(traces))
        lines = lines_between_keys(traces, self.axis)
        picture.draw_curves(painter, lines, self.axis, self.height(), clip, self._draft)
        if self.is_on("labels") and not self._draft:
            styles.draw_labels(painter, {trace: lines[trace] for trace in traces}, self.width(), self.height())
        if not self._draft and (handles := self._handles(traces)):
            picture.draw_handles(
                painter, handles, picture.selected_handles(handles, traces, self.editing.handles), ratio
            )
        picture.draw_keys(painter, traces, self.axis, ratio)
        units = {unit_name(trace.name) for trace in traces}
        unit = units.pop() if len(units) == 1 and not self.is_on("normalise") else ""
        picture.draw_value_labels(painter, self.values, f" {unit}" if unit.isalpha() else unit)


def _inside(rect: QRectF, x: Floats, y: Floats) -> Bools:
    return (x >= rect.left()) & (x <= rect.right()) & (y >= rect.top()) & (y <= rect.bottom())

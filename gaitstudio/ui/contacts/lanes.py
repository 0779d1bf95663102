"""The lanes of the contact plots, and what a drag on each does to the project."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from gaitstudio.controller.controller import Controller, Edit, on_clip
from gaitstudio.engines.contacts.analysis import Analysis, says_down
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.engines.contacts.syncing import with_contact
from gaitstudio.maths.arrays import Bools, Floats, runs, smoothstep
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import Edges, Method
from gaitstudio.model.holds import hand_curve
from gaitstudio.model.project import Project
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import DragEdit, Lane, SpanLane, draw_spans
from gaitstudio.ui.time_axis import TimeAxis

MIN_CURVE_HEIGHT = 15  # pixels; a thinner lane is drawn as bars
MIN_THRESHOLD_SHARE = 0.01  # of the plot's height; a threshold of 0 could not be picked up again
CM = 100.0


class SignalLane(Lane):
    """The feet's heights or speeds, with the setting that judges them as a line to drag."""

    min_height, max_height = 40, 2000

    def __init__(self, controller: Controller, axis: TimeAxis, title: str, unit: str) -> None:
        super().__init__(controller, axis, title, unit)
        self.hint = "Drag the dashed line: threshold   Click a foot's name: that foot alone"
        self._curves: list[pg.PlotDataItem] = []
        self._setting, self._top = "", 1.0
        self._limit = self.add_curve(theme.TEXT_DIM, Qt.PenStyle.DotLine)
        pen = pg.mkPen(theme.TEXT, style=Qt.PenStyle.DashLine)
        self.line = pg.InfiniteLine(angle=0, movable=True, pen=pen, hoverPen=pg.mkPen(theme.SELECTED, width=2))
        self.line.setZValue(1)
        self.addItem(self.line)
        self.edit_with(self.line, lambda: (f"Set {title} Threshold", self._set_threshold))

    def set_feet(self, analysis: Analysis, values: Floats, focus: str | None) -> None:
        self._curves += [self.add_curve(theme.TEXT) for _ in analysis.feet[len(self._curves) :]]
        for curve in self._curves:
            curve.hide()
        for curve, foot, column in zip(self._curves, analysis.feet, values.T, strict=False):
            if focus in (None, foot.name):
                curve.setData(analysis.frames, column * CM, pen=theme.leg_colour(foot.order))
                curve.show()
        if self.gesture is None:  # the scale keeps still under a drag
            self._top = float(np.percentile(values, 99)) * CM * 1.05 + 1e-4

    def set_threshold(self, setting: str, value: float | None, frames: Floats, limit: Floats | None = None) -> None:
        """`limit` is what the feet are held to on each frame, where the method adds to the setting."""
        self._setting = setting
        self.subtitle = "" if value is None else f"{setting.replace('_', ' ').capitalize()} {value * CM:.1f}"
        self.line.setVisible(value is not None)
        self.line.setValue((value or 0.0) * CM)
        self._limit.setVisible(limit is not None)
        if limit is not None:
            self._limit.setData(frames, limit * CM)
            self.subtitle += "\nDotted: plus the body's share"
        if self.gesture is None:
            level = CM * ((value or 0.0) if limit is None else float(np.median(limit)))
            self._top = max(min(self._top, (6 if limit is None else 3) * level or self._top), 1.6 * level)
            self.setYRange(-0.08 * self._top, self._top)

    def _set_threshold(self, at: QPointF) -> Edit:
        changes = {self._setting: max(at.y(), MIN_THRESHOLD_SHARE * self._top) / CM}

        def edit(project: Project) -> Project:
            return project.with_character(contact_settings=replace(project.contact_settings, **changes))  # type: ignore[arg-type]

        return edit


class ContactLane(SpanLane):
    """One foot's contact curve, or bars where a curve would be too small to read."""

    min_height = 13

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis)
        self.as_bars = False
        self._given: tuple[object, ...] = ()
        self._curve = self.add_curve(theme.TEXT, fillLevel=0)
        self.setYRange(-0.28, 1.22)
        self.sigStateChanged.connect(self._choose_look)

    def set_contacts(self, frames: Floats, planted: Bools, edges: Edges, overrides: Floats) -> None:
        given = frames.tobytes(), planted.tobytes(), edges, overrides.tobytes(), self.swatch, self.as_bars
        if given == self._given:
            return
        self._given = given
        spacing, lead = np.ptp(frames) / max(len(frames) - 1, 1), 0.0 if edges == Edges.CONSTANT else 0.5
        self.spans = frames[0] + np.clip(runs(planted) - lead, 0, len(frames) - 1) * spacing
        self.note = f"{planted.mean():.0%}"
        self._spacing, self._lead = spacing, lead
        self._bars, self._overrides = self.spans, overrides
        fill = theme.colour(self.swatch, 0.28)
        self._curve.setData(*_outline(frames, planted, edges), pen=self.swatch, fillBrush=fill)
        self._choose_look()
        self.update()

    def _choose_look(self) -> None:
        bars = self.as_bars or self.height() < MIN_CURVE_HEIGHT or self.axis.pixels_per_frame < 2
        self._curve.setVisible(not bars)

    def draw(self, painter: QPainter) -> None:
        if not self._curve.isVisible():
            draw_spans(self, painter, self._bars, 0, 1, theme.colour(self.swatch, 0.85))
        draw_spans(self, painter, self._overrides, -0.22, -0.12, theme.colour(theme.SELECTED))


class _PaintedLane(ContactLane):
    """A clip's contacts, which drags paint."""

    _frames: Floats
    _planted: Bools

    def can_drag(self, span: int, end: int) -> bool:
        return 0 < runs(self._planted)[span, end] < len(self._planted)

    def start_edge_drag(self, span: int, end: int) -> tuple[str, DragEdit]:
        edge = int(runs(self._planted)[span, end])

        def edit(at: QPointF) -> Edit:
            moved = round(self._sample(at))
            return self._paint(min(edge, moved), max(edge, moved), (moved > edge) == bool(end))

        return "Move Contact Edge", edit

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit]:
        """It paints the opposite of what it starts on."""
        start, erase = int(np.floor(self._sample(at))), modifiers & Qt.KeyboardModifier.ControlModifier
        planted = None if erase else not self._planted[np.clip(start, 0, len(self._planted) - 1)]

        def edit(to: QPointF) -> Edit:
            first, last = sorted((start, int(np.floor(self._sample(to)))))
            return self._paint(first, last + 1, planted)

        return "Erase Contact Overrides" if erase else "Paint Contact", edit

    def _sample(self, at: QPointF) -> float:
        return float((at.x() - self._frames[0]) / self._spacing + self._lead)

    def _paint(self, first: int, stop: int, planted: bool | None) -> Edit:
        raise NotImplementedError


class ClipContactLane(_PaintedLane):
    """A foot's contacts. The clip's key types and curves follow."""

    def set_foot(self, analysis: Analysis, index: int) -> None:
        self._analysis, self._foot, self._planted = analysis, analysis.feet[index], analysis.planted[:, index]
        self._frames = analysis.frames
        self.title, self.swatch = self._foot.curve, theme.leg_colour(self._foot.order)
        detected = analysis.method != Method.KEYS and not analysis.is_her_own(self._foot)
        self.hint = "Drag an edge: move it   Drag elsewhere: paint on or off" + "   Ctrl+drag: detect again" * detected
        overrides = [(each.start, each.stop) for each in analysis.clip.contacts.overrides.get(self._foot.name, ())]
        self.set_contacts(analysis.frames, self._planted, analysis.settings.edges, np.array(overrides).reshape(-1, 2))

    def _paint(self, first: int, stop: int, planted: bool | None) -> Edit:
        """An override reaches half a sample beyond those it covers, so that it means the same at another rate."""
        frames, foot = self._analysis.frames, self._foot.name
        start, end = (frames[0] + (np.clip([first, stop], 0, len(frames)) - 0.5) * self._spacing).tolist()
        return on_clip(self._analysis.clip.name, lambda clip: paint_contact(clip, foot, start, end, planted))


class ClipHandLane(_PaintedLane):
    """A hand's contacts, as the clip's own curve has them. Nothing detects them, and painting leaves the arm alone."""

    def set_hand(self, clip: Clip, side: str, edges: Edges) -> None:
        self.title, self.swatch, self._clip = hand_curve(side), theme.HAND_COLOURS[side], clip.name
        self.hint = "Drag an edge: move it   Drag elsewhere: paint on or off   The arm follows only on the live walk"
        self._frames, self._planted = clip.frames, says_down(clip.curves[self.title], clip.frames)
        self.set_contacts(self._frames, self._planted, edges, np.zeros((0, 2)))

    def _paint(self, first: int, stop: int, planted: bool | None) -> Edit:
        frames, held, name = self._frames, self._planted.copy(), self.title
        held[max(first, 0) : max(stop, 0)] = bool(planted)

        def paint(clip: Clip) -> Clip:
            painted = with_contact(clip, name, frames, held)
            return clip if painted is clip else replace(painted, pristine=False)

        return on_clip(self._clip, paint)


def _outline(frames: Floats, planted: Bools, edges: Edges) -> tuple[Floats, Floats]:
    """The corners of the curve that Bake would write."""
    changes = np.flatnonzero(np.diff(planted))
    along = np.linspace(0, 1, 9 if edges == Edges.CUBIC else 2)
    rise = smoothstep(along) if edges == Edges.CUBIC else along
    samples = changes[:, None] + (np.ones(2) if edges == Edges.CONSTANT else along)
    values = np.where(planted[changes, None], 1 - rise, rise)
    x = np.interp(np.r_[0, samples.ravel(), len(frames)], np.arange(len(frames)), frames)
    return np.asarray(x), np.r_[planted[0], values.ravel(), planted[-1]]

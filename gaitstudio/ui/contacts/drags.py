"""What a drag on the contact plots does to the project."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, Qt

from gaitstudio.controller.controller import Edit, on_clip
from gaitstudio.edits.contacts import paint_contact
from gaitstudio.model.project import Project
from gaitstudio.ui.contacts.chart import Chart, SignalPlot

GRAB = 5  # pixels within which a line or an edge is under the pointer
LEAST_LIMIT = 0.01  # of the plot's height; a threshold of 0 could not be picked up again


@dataclass(frozen=True)
class Grip:
    """Something under the pointer that can be dragged."""

    label: str
    cursor: Qt.CursorShape
    edit: Callable[[QPointF], Edit]


def grip_at(chart: Chart, at: QPointF, erase: bool = False) -> Grip | None:
    if at.x() < chart.axis.gutter:
        return None
    for plot in chart.plots:
        if (y := chart.limit_y(plot, at.x())) is not None and abs(y - at.y()) <= GRAB:
            return _threshold_grip(plot, at)
    lane = chart.lane_at(at.y())
    if lane is None:
        return None
    mask = chart.analysis.planted[:, lane]
    edges = np.flatnonzero(mask[1:] != mask[:-1]) + 1
    if len(edges) and not erase:
        away = np.abs(chart.x_of(edges - chart.lead) - at.x())
        if away.min() <= GRAB:
            return _edge_grip(chart, lane, int(edges[away.argmin()]), at)
    return _brush(chart, lane, at, erase)


def _threshold_grip(plot: SignalPlot, start: QPointF) -> Grip:
    def edit(at: QPointF) -> Edit:
        value = max(plot.setting_value + (start.y() - at.y()) * plot.per_pixel, LEAST_LIMIT * plot.highest)

        def change(project: Project) -> Project:
            return replace(project, contact_settings=replace(project.contact_settings, **{plot.setting: value}))  # type: ignore[arg-type]

        return change

    return Grip(f"Set {plot.title} Threshold", Qt.CursorShape.SizeVerCursor, edit)


def _edge_grip(chart: Chart, lane: int, edge: int, start: QPointF) -> Grip:
    mask = chart.analysis.planted[:, lane]

    def edit(at: QPointF) -> Edit:
        moved = edge + round(chart.sample_at(at.x()) - chart.sample_at(start.x()))
        return _paint(chart, lane, min(edge, moved), max(edge, moved), bool(mask[edge if moved < edge else edge - 1]))

    return Grip("Move Contact Edge", Qt.CursorShape.SplitHCursor, edit)


def _brush(chart: Chart, lane: int, start: QPointF, erase: bool) -> Grip:
    """It paints the opposite of what it starts on."""
    mask = chart.analysis.planted[:, lane]

    def sample(at: QPointF) -> int:
        return int(np.floor(chart.sample_at(at.x()) + chart.lead))

    planted = None if erase else not mask[int(np.clip(sample(start), 0, len(mask) - 1))]

    def edit(at: QPointF) -> Edit:
        first, last = sorted((sample(start), sample(at)))
        return _paint(chart, lane, first, last + 1, planted)

    return Grip("Erase Contact Overrides" if erase else "Paint Contact", Qt.CursorShape.CrossCursor, edit)


def _paint(chart: Chart, lane: int, first: int, stop: int, planted: bool | None) -> Edit:
    """An override reaches half a sample beyond those it covers, so that it means the same at another rate."""
    analysis = chart.analysis
    start, end = analysis.frames[0] + (np.clip([first, stop], 0, len(analysis.frames)) - 0.5) * analysis.spacing
    foot = analysis.feet[lane].name
    return on_clip(analysis.clip.name, lambda clip: paint_contact(clip, foot, float(start), float(end), planted))

"""Lays out and draws the contact plots, on the screen and into a file alike."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gaitstudio.controller.contact_watch import Contacts
from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.maths.arrays import Bools, Floats, runs, smoothstep
from gaitstudio.model.contact_settings import Edges, Method
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import TimeAxis, multiples, round_step
from gaitstudio.ui.timeline.batches import fill_bars, polygon

HEADER = 22
LANE_BESIDE_SIGNALS = 20
THINNEST_CURVE = 15  # pixels; a thinner lane is drawn as a bar
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SETTINGS = {Method.THRESHOLD: ("ground_height", "vertical_speed"), Method.AUTO: ("lift_height", "still_speed")}


@dataclass(frozen=True, eq=False)
class SignalPlot:
    title: str
    unit: str
    top: float
    height: float
    values: Floats  # (samples, feet)
    limit: Floats | None  # (samples,)
    setting: str  # the field of the settings that moves the limit
    setting_value: float
    highest: float  # the value at the top

    def y(self, values: Floats) -> Floats:
        return self.top + self.height - 3 - np.clip(values / self.highest, -1, 3) * (self.height - 6)

    @property
    def per_pixel(self) -> float:
        return self.highest / max(self.height - 6, 1)


@dataclass(frozen=True)
class View:
    footfalls: bool = False
    focus: str | None = None  # the only foot whose height and speed are drawn
    scales: dict[str, float] = field(default_factory=dict)  # the plots' tops, held still during a drag


class Chart:
    def __init__(self, contacts: Contacts, analysis: Analysis, axis: TimeAxis, height: float, view: View) -> None:
        self.contacts, self.analysis, self.axis, self.height, self.view = contacts, analysis, axis, height, view
        self.plots: list[SignalPlot] = []
        room, count = height - HEADER, len(analysis.feet)
        self.lane_height = min(LANE_BESIDE_SIGNALS, room * 0.45 / count) if contacts.has_signals else room / count
        self.lanes_top = height - self.lane_height * count
        if contacts.has_signals:
            self._lay_out_signals((self.lanes_top - HEADER) / 2)

    def _lay_out_signals(self, height: float) -> None:
        signals, method = self.analysis.signals, self.analysis.method
        flat = None if signals.height_setting is None else np.full(len(signals.height), signals.height_setting)
        speed_limit = None if signals.speed_limit is None else signals.speed_limit.min(axis=1)
        rows = (
            ("Height", "cm", signals.height, flat, signals.height_setting),
            (
                "Vertical speed" if method == Method.THRESHOLD else "Speed",
                "cm/s",
                signals.speed,
                speed_limit,
                signals.speed_setting,
            ),
        )
        for index, (title, unit, values, limit, value) in enumerate(rows):
            usual = float(np.percentile(values, 99)) * 1.05 + 1e-6
            line = 0.0 if limit is None else float(np.median(limit))
            highest = self.view.scales.get(title) or max(min(usual, 6 * line or usual), 1.6 * line)
            setting = _SETTINGS.get(method, ("", ""))[index]
            top = HEADER + index * height
            self.plots.append(SignalPlot(title, unit, top, height, values, limit, setting, value or 0.0, highest))

    def lane_at(self, y: float) -> int | None:
        lane = int((y - self.lanes_top) // self.lane_height)
        return lane if 0 <= lane < len(self.analysis.feet) else None

    @property
    def lead(self) -> float:
        """How far before its first sample a contact's edge is drawn, in samples."""
        return 0.0 if self.analysis.settings.edges == Edges.CONSTANT else 0.5

    def sample_at(self, x: float) -> float:
        """A fractional index. `x` counts from the widget's left, as everywhere here."""
        return (self.axis.frame(x - self.axis.gutter) - float(self.analysis.frames[0])) / self.analysis.spacing

    def x_of(self, samples: Floats) -> Floats:
        return self.axis.gutter + self.axis.x(self.analysis.frames[0] + samples * self.analysis.spacing)

    def limit_y(self, plot: SignalPlot, x: float) -> float | None:
        if plot.limit is None:
            return None
        return float(plot.y(plot.limit[int(np.clip(round(self.sample_at(x)), 0, len(plot.limit) - 1))]))

    def draw(self, painter: QPainter) -> None:
        gutter, width = self.axis.gutter, self.axis.width
        painter.fillRect(QRectF(0, 0, gutter, self.height), QColor(theme.PANEL))
        painter.fillRect(QRectF(0, 0, gutter + width, HEADER), QColor(theme.PANEL))
        for plot in self.plots:
            self._draw_plot(painter, plot)
        for lane in range(len(self.analysis.feet)):
            self._draw_lane(painter, lane)
        for y in (HEADER, *(plot.top + plot.height for plot in self.plots)):
            painter.fillRect(QRectF(0, round(y) - 1, gutter + width, 1), QColor(theme.BORDER))
        painter.fillRect(QRectF(gutter - 1, HEADER, 1, self.height), QColor(theme.BORDER))
        write(painter, QRectF(8, 0, gutter - 8, HEADER), "Contacts", theme.TEXT)

    @property
    def summary(self) -> str:
        found, overrides = self.contacts.statistics, sum(map(len, self.analysis.clip.contacts.overrides.values()))
        if found is None:
            return ""
        source = "from the key types" if found.method == Method.KEYS else f"{found.method} method"
        parts = [self.analysis.clip.name, source, found.steps_text]
        return "  ·  ".join(parts + ([f"{overrides} overruled"] if overrides else []))

    def draw_summary(self, painter: QPainter) -> None:
        warnings = self.contacts.warnings
        text, colour = (warnings[0], theme.WARNING) if warnings else (self.summary, theme.TEXT_DIM)
        write(painter, QRectF(self.axis.gutter + 6, 0, self.axis.width - 12, HEADER), text, colour)

    def _in_view(self) -> Floats:
        """The indices of the samples on show."""
        first, last = self.sample_at(self.axis.gutter), self.sample_at(self.axis.gutter + self.axis.width)
        return np.arange(max(int(first) - 1, 0), min(int(last) + 2, len(self.analysis.frames)), dtype=float)

    def _draw_plot(self, painter: QPainter, plot: SignalPlot) -> None:
        gutter, rows = self.axis.gutter, self._in_view()
        write(painter, QRectF(8, plot.top + 2, gutter - 50, 16), f"{plot.title} ({plot.unit})", theme.TEXT)
        step = round_step(plot.per_pixel * 18 * 100)
        for value in multiples(step, 0, plot.highest * 100 - 6 * plot.per_pixel * 100):
            y = min(float(plot.y(value / 100)), plot.top + plot.height - 8)
            write(painter, QRectF(gutter - 60, y - 8, 54, 16), f"{value:g}", theme.TEXT_OFF, RIGHT)
        if plot.limit is not None and plot.height > 34:
            verb = "lifts above" if plot.setting == "lift_height" else "plants below"
            text = f"{verb} {float(np.median(plot.limit)) * 100:.1f}"
            write(painter, QRectF(8, plot.top + 18, gutter - 50, 16), text, theme.TEXT_DIM)
        painter.save()
        painter.setClipRect(QRectF(gutter, plot.top, self.axis.width, plot.height - 1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(rows) < self.axis.width / 2)
        focused = any(foot.name == self.view.focus for foot in self.analysis.feet)
        for foot, values in zip(self.analysis.feet, plot.values.T, strict=True):
            if not focused or foot.name == self.view.focus:
                self._draw_trace(painter, plot, rows, values, QPen(QColor(theme.leg_colour(foot.order)), 1))
        if plot.limit is not None:
            self._draw_trace(painter, plot, rows, plot.limit, QPen(QColor(theme.TEXT), 1, Qt.PenStyle.DashLine))
        painter.restore()

    def _draw_trace(self, painter: QPainter, plot: SignalPlot, rows: Floats, values: Floats, pen: QPen) -> None:
        x, y = self.x_of(rows), plot.y(values[rows.astype(int)])
        if len(rows) > 2 * self.axis.width:  # the highest and lowest sample in each column of pixels
            firsts = np.flatnonzero(np.diff(np.floor(x), prepend=-np.inf))
            x, y = (
                x[firsts].repeat(2),
                np.stack([np.minimum.reduceat(y, firsts), np.maximum.reduceat(y, firsts)], 1).ravel(),
            )
        if len(x):
            painter.setPen(pen)
            painter.drawPolyline(polygon(np.stack([x, y], axis=1)))

    def _draw_lane(self, painter: QPainter, lane: int) -> None:
        foot, mask, gutter = self.analysis.feet[lane], self.analysis.planted[:, lane], self.axis.gutter
        top, height, colour = self.lanes_top + lane * self.lane_height, self.lane_height, theme.leg_colour(foot.order)
        margin = min(5.0, height * 0.17)
        painter.save()
        if height < 14:
            font = painter.font()
            font.setPixelSize(max(int(height), 7))
            painter.setFont(font)
        doubtful = any(doubt.foot == foot for doubt in self.contacts.doubts)
        name_colour = theme.SELECTED if self.plots and foot.name == self.view.focus else theme.TEXT
        painter.fillRect(QRectF(8, top + height / 2 - min(4, height / 3), 8, 2 * min(4, height / 3)), QColor(colour))
        write(painter, QRectF(22, top, gutter - 66, height), foot.curve, name_colour)
        share_colour = theme.WARNING if doubtful else theme.TEXT_DIM
        write(painter, QRectF(gutter - 46, top, 40, height), f"{mask.mean():.0%}", share_colour, RIGHT)
        painter.setClipRect(QRectF(gutter, top, self.axis.width, height))
        if self.view.footfalls or height < THINNEST_CURVE or len(self._in_view()) > self.axis.width / 2:
            spans = self.x_of(np.clip(runs(mask) - self.lead, 0, len(mask) - 1))
            seen = (spans[:, 1] >= gutter) & (spans[:, 0] <= gutter + self.axis.width)
            fill_bars(painter, spans[seen], top + margin, height - 2 * margin, theme.colour(colour, 0.85))
        else:
            self._draw_curve(painter, mask, top + margin, height - 2 * margin, colour)
        overrides = self.analysis.clip.contacts.overrides.get(foot.name, ())
        spans = gutter + self.axis.x(np.array([(each.start, each.stop) for each in overrides]).reshape(-1, 2))
        fill_bars(painter, spans, top, height, theme.colour("#ffffff", 0.1))
        fill_bars(painter, spans, top + height - 2, 2, QColor(theme.SELECTED))
        painter.restore()

    def _draw_curve(self, painter: QPainter, mask: Bools, top: float, height: float, colour: str) -> None:
        """The curve that Bake would write."""
        rows, edges = self._in_view(), self.analysis.settings.edges
        if len(rows) < 2:
            return
        changes = rows[:-1][np.diff(mask[rows.astype(int)])]
        along = np.linspace(0, 1, 9 if edges == Edges.CUBIC else 2)
        rise = smoothstep(along) if edges == Edges.CUBIC else along
        places = changes[:, None] + (np.ones(2) if edges == Edges.CONSTANT else along)
        values = np.where(mask[changes.astype(int), None], 1 - rise, rise)
        x = self.x_of(np.concatenate([rows[:1], places.ravel(), rows[-1:]]))
        ends = mask[rows[[0, -1]].astype(int)]
        y = np.floor(top + height) + 0.5 - np.floor(height) * np.concatenate([ends[:1], values.ravel(), ends[1:]])
        line, floor = np.stack([x, y], axis=1), np.floor(top + height) + 0.5
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colour, 0.28))
        painter.drawPolygon(polygon(np.vstack([[x[0], floor], line, [x[-1], floor]])))
        painter.setPen(QPen(QColor(colour), 1))
        painter.drawPolyline(polygon(line))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def draw_frame_numbers(self, painter: QPainter) -> None:
        """In the header, for a picture that has no dope sheet above it."""
        painter.setPen(QColor(theme.TEXT_DIM))
        for frame in self.axis.ticks(60).tolist():
            painter.drawText(QPointF(self.axis.gutter + self.axis.x(frame) + 2, HEADER - 7), f"{frame:g}")


def write(painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(QColor(colour))
    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, short)  # or a thin lane loses its name's underscore

"""The edited clip's contacts under the dope sheet, and on request the heights and speeds behind them."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.contact_watch import contact_watch
from gaitstudio.controller.controller import Controller, Gesture
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.errors import GaitError
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.model.contact_settings import Method
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.chart import HEADER, Chart, View, write
from gaitstudio.ui.contacts.commands import MENU, install
from gaitstudio.ui.contacts.drags import Grip, grip_at
from gaitstudio.ui.time_axis import Navigation, TimeAxis
from gaitstudio.ui.timeline.surface import Surface
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import action_button, action_menu
from gaitstudio.ui.widgets.listening import listen

COMPACT_HEIGHT, LEAST_HEIGHT, WHY_HEIGHT = 92, 54, 200
ANY_HEIGHT = 2**24 - 1  # Qt's value for no limit
LEAST_LANE, MOST_FOR_LANES = 13, 104  # pixels: eight legs' names stay readable, and more do not crowd out the keys
POLL_MILLISECONDS = 25
DRAG_START = 3  # pixels; a press that moves less is a click, which only moves the playhead
MANY_LEGS = 3  # from here on the footfall chart is the default


class ContactPlots(Surface):
    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(KeyEditing(controller), axis)
        self.watch = contact_watch(controller)
        self._view = View()
        self._footfalls: bool | None = None
        self._press: QPointF | None = None
        self._grip: Grip | None = None
        self._gesture: Gesture | None = None
        self._navigation: Navigation | None = None
        self._compact_sizes: list[int] = []
        self._poll = QTimer(self, singleShot=True, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self.update)
        self._fit_height()
        listen(self, self._fit_height, controller.changed)
        self.setAccessibleName("Contact plots")
        install(controller, self)
        self._add_actions()
        self._tools = QWidget(self)
        row = QHBoxLayout(self._tools)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(1)
        for action_id in ("contacts.why", "contacts.footfalls", "contacts.export_plots"):
            button = action_button(controller, action_id)
            button.setFixedSize(24, HEADER - 2)
            row.addWidget(button)
        self._tools.adjustSize()
        axis.changed.connect(self._place_tools)
        self._place_tools()

    def sizeHint(self) -> QSize:
        return QSize(600, COMPACT_HEIGHT)

    def _add_actions(self) -> None:
        self.controller.actions.add(
            Action(
                "contacts.why",
                "Foot Height and Speed",
                self._toggle_why,
                "View",
                "contacts",
                tip="See why: each foot's height and speed, with the thresholds as lines to drag.",
                icon="thresholds",
                checked=lambda: self.watch.why,
            ),
            Action(
                "contacts.footfalls",
                "Footfall Chart",
                self._toggle_footfalls,
                "View",
                "contacts",
                tip="Show the contacts of all legs as bars, in place of their curves.",
                icon="footfalls",
                checked=lambda: self.shows_footfalls,
            ),
            Action(
                "contacts.export_plots",
                "Export Plots…",
                self._ask_export,
                MENU,
                "export",
                tip="Save the contact plots as they are shown, as PNG or SVG.",
                icon="picture",
                enabled=lambda: self.controller.clip is not None and not self.watch.edits_no_motion,
            ),
        )

    @property
    def shows_footfalls(self) -> bool:
        return len(self.controller.project.rig.legs) >= MANY_LEGS if self._footfalls is None else self._footfalls

    def chart(self) -> Chart | None:
        contacts = self.watch.current()
        view = replace(self._view, footfalls=self.shows_footfalls)
        return Chart(contacts, contacts.analysis, self.axis, self.height(), view) if contacts.analysis else None

    def _fit_height(self) -> None:
        lanes = min(len(self.controller.project.rig.legs) * LEAST_LANE, MOST_FOR_LANES)
        least = WHY_HEIGHT if self.watch.why else max(LEAST_HEIGHT, HEADER + lanes)
        folded = self.watch.edits_no_motion  # with nothing to plot, the editors get the room
        self.setMinimumHeight(HEADER if folded else least)
        self.setMaximumHeight(HEADER if folded else ANY_HEIGHT)

    def _place_tools(self) -> None:
        self._tools.move(self.axis.gutter - self._tools.width() - 3, 0)

    def _toggle_why(self) -> None:
        self.watch.why = not self.watch.why
        splitter = self.parentWidget()
        if self.watch.why:
            self._compact_sizes = splitter.sizes() if isinstance(splitter, QSplitter) else []
            self.show()
        self._fit_height()
        if not self.watch.why and isinstance(splitter, QSplitter) and self._compact_sizes:
            splitter.setSizes(self._compact_sizes)
        self._view_changed()

    def _toggle_footfalls(self) -> None:
        self._footfalls = not self.shows_footfalls
        self._view_changed()

    def _view_changed(self) -> None:
        self.controller.actions.changed.emit()
        self.update()

    def _ask_export(self) -> None:
        name = f"{safe_file_name(self.editing.clip.name)}_contacts.png"
        if path := dialogs.ask_save_path(self, "Export Plots", "Pictures (*.png *.svg)", name):
            self.export(path)

    def export(self, path: Path) -> None:
        from gaitstudio.ui.contacts.picture import save_picture

        problem, chart = self.watch.wait().problem, self.chart()
        if chart is None:
            raise GaitError(problem)
        save_picture(chart, self.font(), path)
        self.controller.message.emit(f"Wrote {path}")

    def picture_inputs(self) -> tuple[object, ...]:
        was_behind, contacts = self.watch.behind, self.watch.current()
        if was_behind and (self.watch.behind or contacts is not self.watch.current()):
            self._poll.start()
        return (*super().picture_inputs(), self.axis.gutter, contacts, self._view, self.shows_footfalls)

    def draw_picture(self, painter: QPainter) -> None:
        chart, gutter = self.chart(), self.axis.gutter
        if chart is None:
            painter.fillRect(QRectF(0, 0, self.width(), HEADER), QColor(theme.PANEL))
            write(painter, QRectF(8, 0, gutter - 8, HEADER), "Contacts", theme.TEXT)
            problem = self.watch.current().problem
            if self.watch.edits_no_motion:
                write(painter, QRectF(gutter + 6, 0, self.width() - gutter, HEADER), problem, theme.TEXT_DIM)
                return
            painter.setPen(QColor(theme.TEXT_DIM))
            box = QRectF(12, HEADER, self.width() - 24, self.height() - HEADER)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, problem)
            return
        painter.save()
        painter.translate(gutter, 0)
        self._draw_grid(painter, chart)
        painter.restore()
        chart.draw(painter)
        chart.draw_summary(painter)

    def _draw_grid(self, painter: QPainter, chart: Chart) -> None:
        for x in self.axis.x(self.ticks()).tolist():
            painter.fillRect(QRectF(int(x), 0, 1, self.height()), QColor(theme.GRID))
        clip, shade = chart.analysis.clip, theme.colour("#000000", 0.3)
        left, right = (int(min(max(self.axis.x(frame), 0), self.width())) for frame in (clip.start, clip.end))
        painter.fillRect(QRectF(0, 0, left, self.height()), shade)
        painter.fillRect(QRectF(right, 0, self.width(), self.height()), shade)

    def _find_playhead(self) -> float:
        return super()._find_playhead() + self.axis.gutter

    def draw_overlay(self, painter: QPainter, playhead_x: float) -> None:
        if playhead_x >= self.axis.gutter and self.watch.current().analysis:
            painter.fillRect(QRectF(playhead_x - 1, HEADER, 2, self.height()), QColor(theme.PLAYHEAD))

    def hint(self) -> str:
        why = "Drag a dashed line: threshold   Click a name: that foot alone   " if self.watch.why else ""
        return f"{why}Drag an edge: move it   Drag elsewhere: paint on or off   Ctrl+drag: erase overrides"

    def _grip_at(self, event: QMouseEvent) -> Grip | None:
        chart, erase = self.chart(), bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        return grip_at(chart, event.position(), erase) if chart else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, chart = event.position(), self.chart()
        if self._gesture or self._press is not None:
            self._end_drag(keep=False)
        elif Navigation.starts(event):
            self._navigation = Navigation(self.axis, event, at.x() - self.axis.gutter)
        elif event.button() == Qt.MouseButton.RightButton:
            menu = action_menu(self.controller, MENU, self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPosition().toPoint())
        elif event.button() != Qt.MouseButton.LeftButton or chart is None:
            return
        elif at.x() >= self.axis.gutter:
            self._press, self._grip = at, self._grip_at(event)
            self._view = replace(self._view, scales={plot.title: plot.highest for plot in chart.plots})
        elif (lane := chart.lane_at(at.y())) is not None:
            name = chart.analysis.feet[lane].name
            self._view = replace(self._view, focus=None if self._view.focus == name else name)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._navigation:
            self._navigation.move(event)
        elif self._press is None:
            grip = self._grip_at(event)
            self.setCursor(grip.cursor if grip else Qt.CursorShape.ArrowCursor)
        elif self._grip is None:
            self._scrub(at)
        elif self._gesture or (at - self._press).manhattanLength() >= DRAG_START:
            self._gesture = self._gesture or self.controller.begin(self._grip.label)
            self._gesture.update(self._grip.edit(at))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press is not None and self._gesture is None:
            self._scrub(event.position())
        self._end_drag(keep=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._press is not None:
            self._end_drag(keep=False)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.axis.wheel(event, max(event.position().x() - self.axis.gutter, 0))

    def _scrub(self, at: QPointF) -> None:
        self.controller.scrub(round(self.axis.frame(at.x() - self.axis.gutter)))

    def _end_drag(self, keep: bool) -> None:
        gesture, analysis = self._gesture, self.watch.current().analysis
        self._press = self._grip = self._gesture = self._navigation = None
        self._view = replace(self._view, scales={})
        if gesture and keep and gesture.open:
            gesture.commit()
            if analysis and analysis.method == Method.KEYS and analysis.clip.contacts.overrides:
                self.controller.message.emit("Overruled. To make the feet follow, use Contacts to Key Types.")
        elif gesture:
            gesture.cancel()
        self.update()

"""The list of channels beside the editors, with its mute, lock and solo switches."""

from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QEnterEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from gaitstudio.controller.keys.channels import Switch, select_all_keys, switched, toggle
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.rows import Row, RowKind, with_descendants
from gaitstudio.ui import theme
from gaitstudio.ui.graph.styles import COLOURS, colour_index
from gaitstudio.ui.icons import icon
from gaitstudio.ui.time_axis import WHEEL_NOTCH
from gaitstudio.ui.timeline import menus
from gaitstudio.ui.timeline.drags import Modifier
from gaitstudio.ui.timeline.row_scroll import ROW_HEIGHT, RowScroll
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.listening import listen

INDENT = 12
ARROW_WIDTH = 18
SWITCH_WIDTH = 18
ICON_SIZE = 14
SCROLL_WIDTH = 9
ROWS_PER_NOTCH = 3
HIGHLIGHT = QColor("#34496b")

_SWITCH_TIPS = {
    Switch.SOLO: "Solo: show only the soloed channels in the editors",
    Switch.MUTE: "Mute: play the clip without this channel",
    Switch.LOCK: "Lock: refuse edits to these keys",
}


class ChannelTree(QWidget):
    def __init__(self, editing: KeyEditing) -> None:
        super().__init__()
        self._editing, self._controller, self._channels = editing, editing.controller, editing.channels
        self.rows = RowScroll(editing.channels)
        self.rows.setParent(self)
        self._hovered: Row | None = None
        self._anchor = ""  # the row from which Shift+click extends
        self._sheet_height: int | None = None
        self._shown: tuple[object, ...] = ()
        self._targets: frozenset[str] = frozenset()
        self.setAccessibleName("Channels")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.rows.valueChanged.connect(lambda: self.update())
        listen(self, self._refresh, self._controller.changed, self._channels.changed)

    def switch_rect(self, switch: Switch, top: int) -> QRect:
        from_right = len(Switch) - list(Switch).index(switch)
        return QRect(self.width() - SCROLL_WIDTH - from_right * SWITCH_WIDTH, top, SWITCH_WIDTH, ROW_HEIGHT)

    def _switch_at(self, x: float) -> Switch | None:
        return next((switch for switch in Switch if self.switch_rect(switch, 0).contains(int(x), 0)), None)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        selection, rows = self._controller.session.selection, self._channels.rows
        shown = (
            rows,
            self._editing.clip.name,
            selection.channels,
            selection.targets,
            *(switched(self._controller, each) for each in Switch),
        )
        if shown == self._shown:
            return
        self._shown = shown
        self._fit()
        if selection.targets != self._targets:
            self._targets = selection.targets
            self._reveal_targets()
        self.update()

    def set_sheet_height(self, height: int | None) -> None:
        """Take the height of a dope sheet that is shorter than the list, so that every row can scroll up into it."""
        self._sheet_height = height
        self._fit()

    def _fit(self) -> None:
        self.rows.fit(self._sheet_height or self.height())

    def _reveal_targets(self) -> None:
        """Scroll to a joint that was picked in the viewport."""
        if not any(row.target in self._targets for row, _ in self.rows.rows_between(0, self.rows.pageStep() - 1)):
            index = next((i for i, row in enumerate(self._channels.rows) if row.target in self._targets), None)
            if index is not None:
                self.rows.reveal(index)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.rows.setGeometry(self.width() - SCROLL_WIDTH, 0, SCROLL_WIDTH, self.height())
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        highlighted = set(self._channels.highlighted)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PANEL))
            for row, top in self.rows.rows_between(event.rect().top(), event.rect().bottom()):
                if highlighted.issuperset(row.channels):
                    painter.fillRect(0, top, self.width(), ROW_HEIGHT, HIGHLIGHT)
                elif row is self._hovered or row.kind is RowKind.SUMMARY:
                    painter.fillRect(0, top, self.width(), ROW_HEIGHT, QColor(theme.GRID))
                painter.fillRect(0, top + ROW_HEIGHT - 1, self.width(), 1, QColor(theme.BASE))
                self._draw_label(painter, row, top, self._draw_switches(painter, row, top))

    def _draw_switches(self, painter: QPainter, row: Row, top: int) -> int:
        """Draw the switches that are on or under the pointer. Returns the x up to which the label may reach."""
        free = self.width() - SCROLL_WIDTH
        for switch in reversed(Switch):
            names, rect = switched(self._controller, switch), self.switch_rect(switch, top)
            whole = names.issuperset(row.channels)
            if not whole and row is not self._hovered and names.isdisjoint(row.channels):
                continue
            if whole:
                painter.fillRect(rect.adjusted(1, 1, -1, -2), QColor(theme.ACCENT))
            painter.setOpacity(1.0 if whole else 0.5)
            icon(switch.value).paint(painter, rect.adjusted(2, 2, -2, -3))
            painter.setOpacity(1.0)
            free = rect.left()
        return free

    def _draw_label(self, painter: QPainter, row: Row, top: int, right: int) -> None:
        left = row.depth * INDENT
        if row.children:
            arrow = icon("expanded" if row.id in self._channels.expanded else "collapsed")
            arrow.paint(painter, QRect(left + 4, top + 2, ICON_SIZE, ICON_SIZE))
        elif row.kind is RowKind.CHANNEL:
            painter.fillRect(left + 8, top + 4, 4, ROW_HEIGHT - 9, COLOURS[colour_index(row.channels[0])])
        if row.kind is RowKind.FOOT:
            controls = [leg.control for leg in self._controller.project.rig.legs]
            if row.target in controls:
                painter.fillRect(0, top, 3, ROW_HEIGHT - 1, QColor(theme.leg_colour(controls.index(row.target))))
        off = not self._channels.channels_of(row) or self._editing.clip.muted.issuperset(row.channels)
        quiet = row.kind in (RowKind.JOINT, RowKind.CHANNEL)
        painter.setPen(QColor(theme.TEXT_OFF if off else "#b9bdc4" if quiet else theme.TEXT))
        rect = QRect(left + ARROW_WIDTH + 2, top, right - left - ARROW_WIDTH - 4, ROW_HEIGHT - 1)
        text = f"{row.label} of {self._editing.clip.name}" if row.kind is RowKind.SUMMARY else row.label
        label = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, label)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._press_control(event):
            self._highlight(self.rows.row_at(event.position().y()), event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row = self.rows.row_at(event.position().y())
        if event.button() == Qt.MouseButton.LeftButton and not self._press_control(event) and row:
            select_all_keys(self._editing, self._channels.channels_of(row))

    def _press_control(self, event: QMouseEvent) -> bool:
        """Work the arrow or the switch under the pointer, if there is one."""
        x, row = event.position().x(), self.rows.row_at(event.position().y())
        if row and (switch := self._switch_at(x)):
            toggle(self._controller, switch, row.channels)
            return True
        if row and row.children and x < row.depth * INDENT + ARROW_WIDTH:
            deep = event.modifiers() & Modifier.ShiftModifier
            self._channels.expand(with_descendants([row]) if deep else [row], row.id not in self._channels.expanded)
            return True
        return False

    def _highlight(self, row: Row | None, modifiers: Modifier) -> None:
        ids, names = [each.id for each in self._channels.rows], set(row.channels if row else ())
        if row and modifiers & Modifier.ShiftModifier and self._anchor in ids:
            first, last = sorted((ids.index(self._anchor), ids.index(row.id)))
            self._editing.highlight(name for each in self._channels.rows[first : last + 1] for name in each.channels)
            return
        if modifiers & Modifier.ControlModifier:
            before = set(self._channels.highlighted)
            names = before - names if names <= before else before | names
        self._anchor = row.id if row else ""
        self._editing.highlight(names)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        row = self.rows.row_at(event.pos().y())
        if row and not set(self._channels.highlighted).issuperset(row.channels):
            self._highlight(row, Modifier.NoModifier)
        menus.pop_up(self._controller, self, menus.CHANNELS, QPointF(event.pos()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self.rows.row_at(event.position().y()))

    def _hover(self, row: Row | None) -> None:
        if row is not self._hovered:
            self._hovered = row
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.rows.pan(event.pixelDelta().y() or event.angleDelta().y() / WHEEL_NOTCH * ROWS_PER_NOTCH * ROW_HEIGHT)
        self._hover(self.rows.row_at(event.position().y()))

    def enterEvent(self, event: QEnterEvent) -> None:
        self._controller.hint.emit(
            "Click: choose channels (Ctrl adds, Shift takes a range)   Double-click: select their keys   "
            "Right-click: mute, lock, solo, cycle, add"
        )

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)
        self._controller.hint.emit("")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            row, switch = self.rows.row_at(event.pos().y()), self._switch_at(event.pos().x())
            text = "" if row is None else _SWITCH_TIPS[switch] if switch else row.label if row.children else ""
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)

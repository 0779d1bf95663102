"""Lays out the editors with their toolbar and actions, and keeps them on the clip that is shown."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from gaitstudio.controller.actions import Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.actions import clipboard_actions, insert_actions, kind_actions, placing_actions
from gaitstudio.controller.keys.channels import adding_actions, channel_actions, extrapolation_actions
from gaitstudio.controller.keys.range_actions import range_actions
from gaitstudio.controller.keys.select_actions import jump_actions, select_actions
from gaitstudio.ui.editors import view_actions
from gaitstudio.ui.editors.panes import Panes
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.canvas import KeyCanvas
from gaitstudio.ui.timeline.retime import retime_action
from gaitstudio.ui.timeline.ruler import RULER_HEIGHT
from gaitstudio.ui.timeline.toolbar import Toolbar, menu_button
from gaitstudio.ui.widgets.actions import ActionButton
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.listening import listen

ANY_HEIGHT = 2**24 - 1  # Qt's value for no limit
MIN_TREE_PIXELS = 150
BOTH_SHARES = (400, 600)  # of the height: the dope sheet's and the graph's
_POINTING = (QEvent.Type.Enter, QEvent.Type.MouseMove, QEvent.Type.MouseButtonPress)


class Editors(Panes):
    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis)
        editing = self.editing
        self._framed: tuple[object, tuple[float, float]] = None, (0.0, 0.0)
        self._ruler_only = False
        self._add_actions()
        self.toolbar = Toolbar(editing)
        self._lay_out()
        self._set_scope()
        self.search.textChanged.connect(editing.channels.set_search)
        for watched in (self.ruler, self.search, self.tool_strip, self.dope_sheet, self.graph):
            watched.installEventFilter(self)
        listen(self, self._follow_clip, controller.changed, controller.preview_changed)
        listen(self, self._start_afresh, controller.opened)
        listen(self, self._follow_list, editing.channels.changed)
        self._follow_clip()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if watched is self.ruler and kind == QEvent.Type.Resize:
            self.axis.set_geometry(self._splitter.width() - self.ruler.width(), self.ruler.width())
        elif isinstance(watched, KeyCanvas):
            if kind in _POINTING and not self.canvas.drag:
                self.editing.channels.point_at(watched is self.graph)
            elif kind == QEvent.Type.Resize:
                self._fit_tree()
        elif watched is self.tool_strip and kind in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.toolbar.setVisible(kind == QEvent.Type.HideToParent and not self._ruler_only)
            if kind == QEvent.Type.HideToParent and self.isVisible():
                self.canvas.setFocus()
        elif watched is self.search and isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Escape:
                self.search.clear()
            if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.canvas.setFocus()
                return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter and Esc reach a running tool from anywhere in the editors."""
        self.tool_strip.keyPressEvent(event)

    def _add_actions(self) -> None:
        editing = self.editing
        self.controller.actions.add(
            *insert_actions(editing),
            *adding_actions(editing),
            *kind_actions(editing),
            *extrapolation_actions(editing),
            *view_actions.transform_actions(self),
            *placing_actions(editing),
            *clipboard_actions(editing),
            *view_actions.tool_actions(self),
            *select_actions(editing),
            *jump_actions(editing),
            *channel_actions(editing),
            *range_actions(editing),
            *view_actions.asking_actions(self),
            retime_action(self.controller, self),
            *view_actions.popup_actions(self),
            *view_actions.view_actions(self),
        )

    def _lay_out(self) -> None:
        self._header, self._shot_header = QWidget(), QWidget()
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.add_button = menu_button(self.controller, "Key/Add", "Add a control or a channel", icon_name="add")
        shot_tools = [
            ActionButton(self.controller, each) for each in ("layer.add_offsets", "layer.add_look", "editors.frame_all")
        ]
        for header, widgets in (
            (self._header, [self.search, ActionButton(self.controller, "channel.only_selected"), self.add_button]),
            (self._shot_header, [plain_label(" Frame", dim=True), *shot_tools]),
        ):
            header.setFixedHeight(RULER_HEIGHT)
            row = QHBoxLayout(header)
            row.setContentsMargins(3, 0, 2, 0)
            row.setSpacing(1)
            for widget in widgets:
                row.addWidget(widget, int(widget is widgets[0]))
        self._shot_header.hide()
        self._stack = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        self._stack.addWidget(self.dope_sheet)
        self._stack.addWidget(self.graph)
        self._stack.setSizes(BOTH_SHARES)
        self.graph.hide()
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for column in ((self._header, self._shot_header, self.tree), (self.ruler, self._stack)):
            self._splitter.addWidget(_column(QWidget(), *column))
        self.tree.setMinimumWidth(MIN_TREE_PIXELS)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([self.axis.gutter - 1, self.axis.width])
        self.tool_strip.setFixedHeight(self.toolbar.height())
        _column(self, self.toolbar, self.tool_strip, self._splitter)

    def _start_afresh(self) -> None:
        self.show_view(self._view)
        self._follow_list()
        self.frame_clip()

    def _set_scope(self) -> None:
        own = Scope.GRAPH if self.editing.channels.in_graph else Scope.DOPE_SHEET
        self.setProperty("scope", [own.value, Scope.EDITORS.value])

    def _follow_clip(self) -> None:
        """In a shot with no keys to edit, only the ruler is left. A view of the whole shot follows its length."""
        controller = self.controller
        if (ruler_only := controller.in_shot_time and not controller.shows_keys) != self._ruler_only:
            self._ruler_only = ruler_only
            for widget in (self.toolbar, self.tree, self._stack, self._header):
                widget.setVisible(not ruler_only)
            self._shot_header.setVisible(ruler_only)
            self.setMaximumHeight(RULER_HEIGHT if ruler_only else ANY_HEIGHT)
        # Going from one actor to another keeps the zoom, as long as they count their frames alike.
        shot = controller.scene_timebase if len(controller.project.actors) > 1 else controller.session.walk
        subject = (shot, None) if controller.in_shot_time else (None, controller.session.clip)
        span, (before, old) = controller.editor_range, self._framed
        if (subject, span) != self._framed and not controller.gesture:
            self._framed = subject, span
            if (
                subject != before
                or not controller.in_shot_time
                or (self.axis.start <= old[0] and old[1] <= self.axis.end)
            ):
                self.frame_clip()

    def _follow_list(self) -> None:
        if self.search.text() != self.editing.channels.search:
            self.search.setText(self.editing.channels.search)
        self._set_scope()
        self.controller.actions.changed.emit()


def _column(parent: QWidget, *widgets: QWidget) -> QWidget:
    """The last widget takes the spare height."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget, int(widget is widgets[-1]))
    return parent

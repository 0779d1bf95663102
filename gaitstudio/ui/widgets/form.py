"""A panel of settings whose rows read the project and edit it, each change or drag being one undo step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypedDict, TypeVar, Unpack

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.controller.controller import Controller
from gaitstudio.errors import GaitError
from gaitstudio.model.project import Project
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets.actions import ActionButton, literal
from gaitstudio.ui.widgets.bindings import Getter, Setter
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.dialogs import plain_label, plain_tip
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.widgets.number import PLAIN, Number, NumberField

Condition = Callable[[], object]
_Widget = TypeVar("_Widget", bound=QWidget)
_LABEL_WIDTH = 112
_DRAG_MILLISECONDS = 100  # between refreshes during a drag: nobody reads faster, and the viewport needs the time


class RowOptions(TypedDict, total=False):
    tip: str
    enabled: Condition | None
    visible: Condition | None


@dataclass
class _Row:
    widgets: list[QWidget]
    show_value: Callable[[], object] | None
    options: RowOptions


@dataclass
class _Section:
    whole: QWidget
    body: QWidget  # hidden while it is collapsed
    grid: QGridLayout
    visible: Condition | None
    rows: list[_Row] = field(default_factory=list)
    growing: QWidget | None = None


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change a setting


class SettingsForm(QWidget):
    def __init__(self, controller: Controller, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.controller = controller
        self._form_sections: list[_Section] = []
        self._form_requirements: list[tuple[Condition, QWidget]] = []
        self._form_fields: dict[str, QWidget] = {}
        self._form_layout = QVBoxLayout(self)
        self._form_layout.setContentsMargins(8, 6, 8, 8)
        self._form_layout.setSpacing(4)
        self._form_layout.addStretch(1)
        self._form_refresh_due = QTimer(self, singleShot=True, interval=_DRAG_MILLISECONDS)
        self._form_refresh_due.timeout.connect(self._refresh_if_shown)
        listen(self, self._follow_controller, controller.changed, controller.preview_changed)

    def require(self, condition: Condition, text: str, *action_ids: str) -> None:
        """Show this line and these buttons in place of the rows while the condition fails."""
        notice = QWidget()
        layout = QVBoxLayout(notice)
        layout.setContentsMargins(4, 14, 4, 4)
        layout.addWidget(plain_label(text, dim=True, wrap=True))
        for action_id in action_ids:
            layout.addWidget(self._button(action_id, primary=action_id == action_ids[0]))
        notice.hide()
        self._form_layout.insertWidget(0, notice)
        self._form_requirements.append((condition, notice))

    def section(self, title: str = "", collapsed: bool = False, visible: Condition | None = None) -> None:
        whole, body = QWidget(), QWidget()
        layout = QVBoxLayout(whole)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        if title:
            layout.addWidget(heading := _heading(title, body, collapsed))
            heading.clicked.connect(self._refresh_if_shown)
        layout.addWidget(body)
        grid = QGridLayout(body)
        grid.setContentsMargins(0, 0, 0, 2)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        self._form_layout.insertWidget(self._form_layout.count() - 1, whole)
        self._form_sections.append(_Section(whole, body, grid, visible))

    def add(
        self,
        widget: _Widget,
        label: str = "",
        show_value: Callable[[], object] | None = None,
        **options: Unpack[RowOptions],
    ) -> _Widget:
        """Any widget as a row: beside its label, or across the form if it has none."""
        if not self._form_sections:
            self.section()
        section, widgets = self._form_sections[-1], list[QWidget]([widget])
        row = len(section.rows)
        if label:
            caption = plain_label(label, dim=True, wrap=True)
            caption.setFixedWidth(_LABEL_WIDTH)
            caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            section.grid.addWidget(caption, row, 0)
            section.grid.addWidget(widget, row, 1)
            widgets.append(caption)
            self._name(widget, label)
        else:
            section.grid.addWidget(widget, row, 0, 1, 2)
        if stretch := widget.sizePolicy().verticalStretch():  # it takes the height that the form has to spare
            section.growing = widget
            section.grid.setRowStretch(row, stretch)
            self._form_layout.setStretchFactor(section.whole, stretch)
        if tip := options.get("tip"):
            for each in widgets:
                each.setToolTip(plain_tip(tip))
        section.rows.append(_Row(widgets, show_value, options))
        return widget

    def field(self, label: str) -> Any:
        """The widget of the row with that label."""
        return self._form_fields[label]

    def number(
        self,
        label: str,
        get: Getter,
        edit: Setter,
        number: Number = PLAIN,
        auto: Callable[[], float | None] | None = None,
        **options: Unpack[RowOptions],
    ) -> NumberField:
        """Add a number. With `auto`, which gives the value that None stands for, the user may clear the field."""
        entry = self._number_field(label, edit, number, auto is not None)
        return self.add(entry, label, lambda: entry.set_value(get(), auto() if auto else None), **options)

    def vector(
        self,
        label: str,
        get: Getter,
        edit: Setter,
        number: Number = PLAIN,
        size: int = 3,
        **options: Unpack[RowOptions],
    ) -> list[NumberField]:
        """A tuple of numbers. Two fit beside the label; more go beneath it."""

        def edit_one(index: int) -> Setter:
            return lambda project, value: edit(project, tuple(value if i == index else v for i, v in enumerate(get())))

        def show_values() -> None:
            for entry, value in zip(entries, get(), strict=True):
                entry.set_value(value)

        entries = [self._number_field(label, edit_one(index), number, False) for index in range(size)]
        if size > 2:
            self.add(plain_label(label, dim=True), **options)
        self._name(self.add(_side_by_side(*entries), "" if size > 2 else label, show_values, **options), label)
        return entries

    def check(self, label: str, get: Getter, edit: Setter, **options: Unpack[RowOptions]) -> QCheckBox:
        box = QCheckBox(literal(label))
        box.clicked.connect(lambda: self._apply(label, edit, box.isChecked()))
        self._name(box, label)
        return self.add(box, "", lambda: box.setChecked(bool(get())), **options)

    def choice(
        self,
        label: str,
        get: Getter,
        edit: Setter,
        options: Mapping[Any, str] | Callable[[], Mapping[Any, str]],
        **row: Unpack[RowOptions],
    ) -> QComboBox:
        """Add a drop-down list. `options` maps each value to its title."""
        box = _Choice()
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(4)
        listed: list[tuple[Any, str]] = []

        def show_value() -> None:
            wanted = list((options() if callable(options) else options).items())
            if wanted != listed:
                listed[:] = wanted
                box.clear()
                box.addItems([title for _, title in listed])
            value = get()
            box.setCurrentIndex(next((index for index, (each, _) in enumerate(listed) if each == value), -1))

        def pick(index: int) -> None:
            if self._unmet_notice() is None and listed[index][0] != get():
                self._apply(label, edit, listed[index][0])

        box.activated.connect(pick)
        return self.add(box, label, show_value, **row)

    def text(self, label: str, get: Getter, edit: Setter, **options: Unpack[RowOptions]) -> QLineEdit:
        line = QLineEdit()

        def show_value() -> None:
            if not line.isModified() and line.text() != get():
                line.setText(get())

        def finish() -> None:
            if line.isModified():
                line.setModified(False)
                if self.isVisible() and self._unmet_notice() is None and line.text() != get():
                    self._apply(label, edit, line.text())

        line.editingFinished.connect(finish)
        return self.add(line, label, show_value, **options)

    def readout(self, label: str, get: Callable[[], str], **options: Unpack[RowOptions]) -> QLabel:
        value = plain_label(wrap=True)
        return self.add(value, label, lambda: value.setText(get()), **options)

    def note(self, text: str | Callable[[], str], **options: Unpack[RowOptions]) -> QLabel:
        """A dim line across the form. It takes no room while its text is empty."""
        line, get, visible = plain_label(dim=True, wrap=True), _as_getter(text), options.get("visible")
        options["visible"] = lambda: (visible is None or visible()) and get()
        return self.add(line, "", lambda: line.setText(get()), **options)

    def buttons(self, *action_ids: str, primary: str = "", **options: Unpack[RowOptions]) -> QWidget:
        return self.add(_side_by_side(*(self._button(each, each == primary) for each in action_ids)), **options)

    def button_row(self, *buttons: QWidget, **options: Unpack[RowOptions]) -> QWidget:
        return self.add(_side_by_side(*buttons), **options)

    def push_button(self, title: str, run: Callable[[], object], tip: str) -> QToolButton:
        """A button for a command that only this panel has. A refusal goes to the status line."""
        button = tool_button(title, tip=plain_tip(tip))
        button.setProperty("framed", True)
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        button.setMinimumSize(40, 24)
        button.clicked.connect(lambda: self._attempt(run))
        self._name(button, title)
        return button

    def clip_button(
        self, title: str, names: Callable[[], list[str]], use: Callable[[str], object], tip: str
    ) -> QToolButton:
        """A button that opens a menu of those clips."""

        def open_menu() -> None:
            menu = QMenu(button)
            menu.aboutToHide.connect(menu.deleteLater)
            for name in names():
                menu.addAction(literal(name), partial(self._attempt, partial(use, name)))
            if menu.isEmpty():
                menu.addAction("No other clips. Import some from the File menu.").setEnabled(False)
            menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

        button = self.push_button(f"{title}…", open_menu, tip)
        return button

    def _attempt(self, run: Callable[[], object]) -> None:
        try:
            run()
        except GaitError as error:
            self.controller.message.emit(str(error))

    def refresh(self) -> None:
        unmet = self._unmet_notice()
        for _, notice in self._form_requirements:
            _set_visible(notice, notice is unmet)
        for section in self._form_sections:
            shown = unmet is None and _holds(section.visible)
            for row in section.rows if shown and not section.body.isHidden() else ():
                visible = _holds(row.options.get("visible"))
                for widget in row.widgets:
                    _set_visible(widget, visible)
                    if visible and (enabled := row.options.get("enabled")):
                        widget.setEnabled(bool(enabled()))
                if visible and row.show_value:
                    row.show_value()
            _set_visible(section.whole, shown)
            if section.growing is not None:  # no further than its widget can, or the other rows would spread
                section.grid.activate()
                spare = section.growing.maximumHeight() - section.growing.minimumHeight()
                height = section.whole.sizeHint().height() + spare * (not section.body.isHidden())
                section.whole.setMaximumHeight(min(height, self.maximumHeight()))  # Qt complains of more
                self._form_layout.activate()  # or new rows lie over the widget, and take a double click's second half

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        super().showEvent(event)

    def _follow_controller(self) -> None:
        if self.controller.gesture is None:
            self._form_refresh_due.stop()
            self._refresh_if_shown()
        elif self.isVisible() and not self._form_refresh_due.isActive():
            self._form_refresh_due.start()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def _unmet_notice(self) -> QWidget | None:
        return next((notice for condition, notice in self._form_requirements if not condition()), None)

    def _name(self, widget: QWidget, label: str) -> None:
        widget.setObjectName(label)
        widget.setAccessibleName(label)
        self._form_fields[label] = widget

    def _button(self, action_id: str, primary: bool) -> QWidget:
        button = ActionButton(self.controller, action_id, text=True)
        button.set_primary(primary)
        button.stretch_with_text()
        return button

    def _apply(self, label: str, edit: Setter, value: Any) -> None:
        if self._unmet_notice() is None:
            self.controller.edit(_step_name(label), lambda project: edit(project, value))
        self.refresh()  # a refused value must not stay on show

    def _number_field(self, label: str, edit: Setter, number: Number, auto: bool) -> NumberField:
        controller, entry = self.controller, NumberField(number, auto)

        def drag(value: float) -> None:
            def change(project: Project) -> Project:
                return edit(project, value)

            if controller.gesture:
                controller.gesture.update(change)

        def finish() -> None:
            if controller.gesture:
                controller.gesture.commit()
            self.refresh()

        entry.entered.connect(lambda value: self._apply(label, edit, value))
        entry.drag_started.connect(lambda: controller.begin(_step_name(label)))
        entry.dragged.connect(drag)
        entry.drag_finished.connect(finish)
        entry.drag_cancelled.connect(lambda: controller.cancel_gesture())
        entry.refused.connect(lambda text: controller.message.emit(text))
        return entry


def _step_name(label: str) -> str:
    return f"Set {label}"


def _holds(condition: Condition | None) -> bool:
    return condition is None or bool(condition())


def _as_getter(text: str | Callable[[], str]) -> Callable[[], str]:
    return text if callable(text) else lambda: text


def _set_visible(widget: QWidget, visible: bool) -> None:
    if widget.isHidden() == visible or not visible:
        widget.setVisible(visible)


def _side_by_side(*widgets: QWidget) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(3)
    for widget in widgets:
        layout.addWidget(widget)
    return row


def _heading(title: str, body: QWidget, collapsed: bool) -> QToolButton:
    heading = tool_button(literal(title), "collapsed" if collapsed else "expanded")
    heading.setObjectName(title)
    heading.setProperty("heading", True)
    heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if collapsed:
        body.hide()

    def toggle() -> None:
        body.setVisible(body.isHidden())
        heading.setIcon(icon("collapsed" if body.isHidden() else "expanded"))

    heading.clicked.connect(toggle)
    return heading

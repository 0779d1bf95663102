"""Buttons and menus made from the registry of actions."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.icons import icon
from gaitstudio.ui.native_keys import native_text, native_words
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.listening import listen


def keys_text(controller: Controller, action: Action) -> str:
    """The action's first shortcut, as this system spells it."""
    keys = controller.actions.keys_of(action, controller.session.keymap)
    return native_text(keys[0]) if keys else ""


def literal(text: str) -> str:
    """Escape text for a menu or a button, where a single & would underline the next letter."""
    return text.replace("&", "&&")


class ActionButton(QToolButton):
    """Stays disabled until its action is registered.

    `text` shows the action's title beside its icon, or, if it is a string, that instead.
    """

    def __init__(self, controller: Controller, action_id: str, text: bool | str = False) -> None:
        super().__init__()
        self._controller, self._id, self._text = controller, action_id, text
        self._described: tuple[Action, tuple[str, ...]] | None = None
        self.setObjectName(action_id)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setIconSize(QSize(16, 16))
        self.setProperty("framed", bool(text))
        self.clicked.connect(self._run)
        listen(self, self._refresh_between_drags, controller.changed, controller.preview_changed)
        listen(self, self._refresh_if_shown, controller.actions.changed)
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        super().showEvent(event)

    def refresh(self) -> None:
        actions = self._controller.actions
        if self._id not in actions:
            self.setEnabled(False)
            return
        action = actions[self._id]
        described = action, actions.keys_of(action, self._controller.session.keymap)
        if described != self._described:
            self._described = described
            self._describe(action)
        self.setEnabled(action.enabled())
        if action.checked:
            self.setChecked(action.checked())

    def _describe(self, action: Action) -> None:
        style, keys = Qt.ToolButtonStyle, keys_text(self._controller, action)
        self.setText(literal(self._text if isinstance(self._text, str) else action.title))
        self.setIcon(icon(action.icon))
        with_icon = style.ToolButtonTextBesideIcon if self._text else style.ToolButtonIconOnly
        self.setToolButtonStyle(with_icon if action.icon and not self.property("centred") else style.ToolButtonTextOnly)
        self.setCheckable(action.checked is not None)
        self.setAccessibleName(action.title)
        self.setToolTip(plain_tip(f"{action.title}{f' ({keys})' if keys else ''}\n{native_words(action.tip)}".strip()))

    def set_primary(self, primary: bool) -> None:
        if primary != bool(self.property("primary")):
            self.setProperty("primary", primary)
            self.style().unpolish(self)
            self.style().polish(self)

    def stretch_with_text(self) -> None:
        """Look like a dialog's button: as wide as there is room, with the text in the middle."""
        self.setProperty("centred", True)
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(policy.Policy.Expanding)
        self.setSizePolicy(policy)
        self.setMinimumSize(48, 24)
        self._described = None
        self.refresh()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def _refresh_between_drags(self) -> None:
        if not self._controller.gesture:  # every step of one would be too often, and its end is told too
            self._refresh_if_shown()

    def _run(self) -> None:
        self._controller.run(self._id)
        self.refresh()


class ActionMenu(QMenu):
    """Filled each time it opens, so it is never stale."""

    def __init__(self, controller: Controller, content: str | Sequence[str | None], parent: QWidget | None) -> None:
        super().__init__(parent)
        self._controller, self._content = controller, content
        self._submenus: dict[str, ActionMenu] = {}
        if isinstance(content, str):
            self.setTitle(literal(content.rpartition("/")[2]))
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self.fill)
        self.triggered.connect(self._run)

    def fill(self) -> None:
        self.clear()
        content = self._content
        for entry in self._controller.actions.menu_entries(content) if isinstance(content, str) else content:
            if entry is None:
                self.addSeparator()
            elif entry in self._controller.actions:
                self._add(self._controller.actions[entry])
            elif self._controller.actions.menu_entries(entry):
                if entry not in self._submenus:
                    self._submenus[entry] = ActionMenu(self._controller, entry, self)
                self.addMenu(self._submenus[entry])

    def _add(self, action: Action) -> None:
        keys = keys_text(self._controller, action)
        # The keys are only shown here: `Shortcuts` decides which editor gets them.
        item = self.addAction(icon(action.icon), literal(action.title) + (f"\t{keys}" if keys else ""))
        item.setData(action.id)
        item.setMenuRole(QAction.MenuRole.NoRole)
        item.setToolTip(plain_tip(native_words(action.tip)))
        item.setEnabled(action.enabled())
        if action.checked:
            item.setCheckable(True)
            item.setChecked(action.checked())

    def _run(self, item: QAction) -> None:
        # Qt also tells every menu above the one that holds the item.
        if item.parent() is self and item.data() in self._controller.actions:
            self._controller.run(item.data())


def action_menu(controller: Controller, content: str | Sequence[str | None], parent: QWidget | None = None) -> QMenu:
    """The menu at a path such as `Key/Type`, or one of the given ids and paths, where None is a separator."""
    menu = ActionMenu(controller, content, parent)
    menu.fill()
    return menu


def menu_button(
    controller: Controller, content: str | Sequence[str | None], tip: str, icon_name: str = ""
) -> QToolButton:
    """A button that opens an `action_menu`."""
    button = tool_button(icon_name=icon_name, tip=tip)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(action_menu(controller, content, button))
    return button

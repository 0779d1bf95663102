"""The list of the project's actors, walks, clips, paths, terrains and cameras."""

from PySide6.QtCore import QLocale, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.controller import items
from gaitstudio.controller.actors import toggle_hidden
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.rows import shared_prefix
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind, items_of
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.contacts import moving_clips
from gaitstudio.ui import theme
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import ActionButton, action_menu, menu_button
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.window.object_rows import ObjectRows

Item = tuple[Kind, str]
_CLIP_LOOKS = {
    ClipRole.ANIMATION: (
        "clip",
        "An animation. Double-click to walk it along a path, or drag it onto a shot's timeline.",
    ),
    ClipRole.CYCLE: ("cycle", "A cycle with foot controls and typed keys."),
    ClipRole.BAKED: ("baked", "A baked walk."),
    ClipRole.PATH: ("curve", "The keys of a path."),
    ClipRole.STEP_CURVE: ("curve", "The height of a step."),
    ClipRole.LAYER: ("layers", "The keys of an offset layer."),
}
_WALK_LOOKS = {
    Engine.UNPACK: ("walk", "Cycles laid along a path."),
    Engine.STEP: ("step", "Procedural steps along a path."),
    Engine.PLAY: ("layers", "A clip with layers over it."),
}
_ORDER = (Kind.ACTOR, Kind.WALK, Kind.PATH, Kind.TERRAIN, Kind.CAMERA, Kind.CLIP)  # many clips would bury the rest
_NO_CHARACTER = "Open a character, or drop its file here."
_NO_CLIPS = "Drop animation files here to add their clips."
_NEW_ITEMS = ("walk.along_path", "walk.step", None, "clip.new", "path.new", None, "file.import_path", "actor.add")


def _look(project: Project, kind: Kind, name: str) -> tuple[str, str]:
    """An icon's name and a line of help."""
    if kind == Kind.CLIP:
        return _CLIP_LOOKS[project.clips[name].role]
    if kind == Kind.WALK:
        return _WALK_LOOKS[project.walks[name].engine]
    if kind == Kind.ACTOR:
        return ("mute", "A hidden actor.") if project.actors[name].hidden else ("actor", "Click to make him active.")
    if kind == Kind.CAMERA:
        return kind, "Click for its settings and keys. Double-click to look through it."
    return kind, "Double-click to use it for the walk that is shown."


def _listed_names(project: Project, kind: Kind) -> list[str]:
    """A lone actor is not listed, nor the paths that only other actors walk, nor the step curve of natural steps."""
    if kind == Kind.CLIP:
        steps = [walk.step for walk in project.walks.values() if walk.engine == Engine.STEP]
        idle = {each.curve for each in steps if each.natural} - {each.curve for each in steps if not each.natural}
        return [name for name in project.clips if name not in idle]
    if kind == Kind.ACTOR and len(project.actors) == 1:
        return []
    return items.own_paths(project) if kind == Kind.PATH else list(items_of(project, kind))


class _Names(QStyledItemDelegate):
    """Draws names without the clips' namespace, such as `Armature|`. Renaming and tooltips have the whole name."""

    namespace = ""

    def displayText(self, value: object, locale: QLocale | QLocale.Language) -> str:
        return str(value).removeprefix(self.namespace)


class _Tree(QTreeWidget):
    """A row is picked when the button is released on it, so that a clip can be dragged out over the walk on show."""

    delete_pressed = Signal()
    dragged_out = Signal(object, QPoint)  # the row, and where on the screen it was let go
    pressed_row: QTreeWidgetItem | None = None
    pressed_at = QPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed_at = event.position().toPoint()
        self.pressed_row = (
            self.itemAt(event.position().toPoint()) if event.button() == Qt.MouseButton.LeftButton else None
        )
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.pressed_row is None:
            super().mouseMoveEvent(event)
        elif not self.viewport().rect().contains(event.position().toPoint()):
            self.viewport().setCursor(Qt.CursorShape.DragCopyCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        row, self.pressed_row = self.pressed_row, None
        self.viewport().unsetCursor()
        super().mouseReleaseEvent(event)
        if row is not None and not self.viewport().rect().contains(event.position().toPoint()):
            self.dragged_out.emit(row, event.globalPosition().toPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)


class Outliner(QWidget):
    picked = Signal(str)  # the kind
    clip_dropped = Signal(str, QPoint)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._listed: list[tuple[Item, tuple[str, str]]] | None = None
        self._shown: list[Item] = []
        self._rows: dict[Item, QTreeWidgetItem] = {}
        self._filling = self._picking = False
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.filter.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.tree = _Tree()
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(10)
        self.tree.setRootIsDecorated(False)
        self.tree.setIconSize(QSize(14, 14))
        self.tree.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self._names = _Names(self.tree)
        self.tree.setItemDelegate(self._names)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._empty = dialogs.plain_label(dim=True, wrap=True)
        self._lay_out()
        self.objects = ObjectRows(
            controller, self.tree, lambda: self.picked.emit(Kind.TERRAIN), lambda: self.tree.pressed_at
        )
        self.filter.textChanged.connect(self._apply_filter)
        self.filter.returnPressed.connect(self._pick_first_match)
        self.tree.currentItemChanged.connect(self._pick)
        self.tree.itemClicked.connect(self._pick)
        self.tree.itemDoubleClicked.connect(self._use)
        self.tree.itemChanged.connect(self._renamed)
        self.tree.customContextMenuRequested.connect(self._open_menu)
        self.tree.dragged_out.connect(self._drop)
        self.tree.delete_pressed.connect(self._delete_current)
        listen(self, self._refresh, controller.changed)
        listen(self, self.objects.refresh, controller.changed)
        listen(self, self.filter.clear, controller.opened)
        self._refresh()

    def current(self) -> Item | None:
        return self._item_of(self.tree.currentItem())

    def row(self, kind: Kind, name: str) -> QTreeWidgetItem:
        return self._rows[kind, name]

    def start_renaming(self, item: Item | None) -> None:
        if item in self._rows and self.tree.state() != QTreeWidget.State.EditingState:
            self.show()  # the layout may have hidden it
            self.filter.clear()
            self.tree.scrollToItem(self._rows[item])
            self.tree.editItem(self._rows[item])

    def delete(self, item: Item | None) -> None:
        if item is None:
            return
        lost = items.walks_lost_with(self._controller.project, *item)
        question = f"{', '.join(lost)} cannot do without {item[1]}, and will be deleted with it."
        if not lost or dialogs.confirm(self, f"Delete {item[0].title()}", question, "Delete"):
            items.delete(self._controller, *item)

    def _delete_current(self) -> None:
        if self.objects.object_of(self.tree.currentItem()):
            self._controller.run("set.delete")
        else:
            self.delete(self.current())

    def _lay_out(self) -> None:
        add = menu_button(self._controller, _NEW_ITEMS, "Add a walk, a clip, a path or an actor", "add")
        top, bottom = QHBoxLayout(), QVBoxLayout()
        top.setContentsMargins(4, 4, 2, 4)
        top.setSpacing(2)
        top.addWidget(self.filter)
        top.addWidget(add)
        bottom.setContentsMargins(4, 4, 4, 4)
        bottom.setSpacing(3)
        self._walk_button = ActionButton(self._controller, "walk.along_path", text=True)
        for button in (self._walk_button, ActionButton(self._controller, "walk.step", text=True)):
            button.stretch_with_text()
            bottom.addWidget(button)
        inside = QVBoxLayout(self.tree.viewport())
        inside.addWidget(self._empty, alignment=Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.tree)
        layout.addLayout(bottom)

    def _item_of(self, row: QTreeWidgetItem | None) -> Item | None:
        return next((item for item, each in self._rows.items() if each is row), None)

    def _refresh(self) -> None:
        controller, project = self._controller, self._controller.project
        listed = [
            ((kind, name), _look(project, kind, name)) for kind in _ORDER for name in _listed_names(project, kind)
        ]
        kinds = Kind.CAMERA, Kind.ACTOR, Kind.WALK, Kind.CLIP, Kind.PATH, Kind.TERRAIN
        shown = [(kind, name) for kind in kinds if (name := items.shown_name(controller, kind))]
        self._empty.setText(_NO_CLIPS if len(project.rig.skeleton) else _NO_CHARACTER)
        if (listed, shown) == (self._listed, self._shown):
            return
        self._filling, current = True, self.current()
        if listed != self._listed:
            self._fill(listed)
        for item, row in self._rows.items():
            font = row.font(0)
            font.setBold(item in shown)
            row.setFont(0, font)
        if current not in self._rows or (shown != self._shown and (current not in shown or self._leads(shown))):
            current = shown[0] if shown else None
        if current in self._rows:
            self.tree.setCurrentItem(self._rows[current])
        self._listed, self._shown, self._filling = listed, shown, False
        baked = controller.clip is not None and controller.clip.role == ClipRole.BAKED
        self._walk_button.set_primary(controller.walk is None and not baked)  # only while it is the next step

    def _leads(self, shown: list[Item]) -> bool:
        """Whether another walk or clip has come into the viewport by some other way than this list."""
        return shown[:1] != self._shown[:1] and not self._picking

    def _fill(self, listed: list[tuple[Item, tuple[str, str]]]) -> None:
        scrolled = self.tree.verticalScrollBar().value()
        prefix = shared_prefix(moving_clips(self._controller.project))
        self._names.namespace = prefix if prefix.endswith((":", "|")) else ""  # a shared word, as in Walk_A, says much
        self._rows = {}
        self.objects.detach()
        self.tree.clear()
        groups: dict[Kind, QTreeWidgetItem] = {}
        for (kind, name), (icon_name, tip) in listed:
            if kind not in groups:
                group = groups[kind] = QTreeWidgetItem(self.tree, [f" {kind.title()}s"])
                group.setFlags(Qt.ItemFlag.ItemIsEnabled)
                group.setForeground(0, theme.colour(theme.TEXT_DIM))
                group.setExpanded(True)
            row = self._rows[kind, name] = QTreeWidgetItem(groups[kind], [name])
            row.setFlags(row.flags() | Qt.ItemFlag.ItemIsEditable)
            row.setIcon(0, icon(icon_name))
            row.setToolTip(0, dialogs.plain_tip(f"{name}\n{tip}"))
        self.objects.attach({name: row for (kind, name), row in self._rows.items() if kind == Kind.TERRAIN})
        self._empty.setVisible(not listed)
        self._apply_filter()
        self.tree.verticalScrollBar().setValue(scrolled)

    def _apply_filter(self) -> None:
        words = self.filter.text().casefold().split()
        for (_, name), row in self._rows.items():
            row.setHidden(not all(word in name.casefold() for word in words))
        self.objects.filter(words)

    def _pick_first_match(self) -> None:
        if row := next((row for row in self._rows.values() if not row.isHidden()), None):
            self.tree.setCurrentItem(row)
            self.tree.setFocus()

    def _pick(self, row: QTreeWidgetItem | None) -> None:
        if not self._filling and self.tree.pressed_row is None and (item := self._item_of(row)):
            if item[0] == Kind.ACTOR:  # later, because his rows replace those whose click the tree is still handling
                QTimer.singleShot(0, self, lambda: self._show(item))
            else:
                self._show(item)

    def _show(self, item: Item) -> None:
        self._picking = True
        items.pick(self._controller, *item)
        self._picking = False
        self.picked.emit(item[0])

    def _drop(self, row: QTreeWidgetItem, screen: QPoint) -> None:
        item, self._shown = self._item_of(row), []
        self._refresh()
        if item and item[0] == Kind.CLIP:
            self.clip_dropped.emit(item[1], screen)

    def _use(self, row: QTreeWidgetItem) -> None:
        item = self._item_of(row)
        if item and item[0] == Kind.CLIP:
            # Later, because the rows are made again and the tree is still handling this one's click.
            QTimer.singleShot(0, self, lambda: self._controller.run("walk.along_path"))
        elif item and item[0] == Kind.CAMERA:
            self._controller.run("camera.look_through")
        elif item and item[0] in (Kind.PATH, Kind.TERRAIN):
            items.use_in_walk(self._controller, *item)

    def _renamed(self, row: QTreeWidgetItem) -> None:
        if self._filling or (item := self._item_of(row)) is None or row.text(0) == item[1]:
            return
        typed = row.text(0)
        row.setText(0, item[1])
        QTimer.singleShot(0, self, lambda: items.rename(self._controller, *item, typed))

    def _open_menu(self, place: QPoint) -> None:
        if (row := self.tree.itemAt(place)) and self.objects.object_of(row):
            self.objects.open_menu(row, self.tree.viewport().mapToGlobal(place))
            return
        controller, item = self._controller, self._item_of(row)
        starters = ("walk.along_path", "walk.step", None) if item and item[0] == Kind.CLIP else ()
        menu = action_menu(controller, starters if item else _NEW_ITEMS, self)
        menu.aboutToShow.disconnect()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if item:
            if item[0] in (Kind.PATH, Kind.TERRAIN) and controller.walk:
                menu.addAction("Use for This Walk", lambda: items.use_in_walk(controller, *item))
            if item[0] == Kind.ACTOR:
                title = "Show" if controller.project.actors[item[1]].hidden else "Hide"
                menu.addAction(icon("mute"), title, lambda: toggle_hidden(controller, item[1]))
            menu.addAction(icon("rename"), "Rename", lambda: self.start_renaming(item))
            menu.addAction(icon("duplicate"), "Duplicate", lambda: items.duplicate(controller, *item))
            menu.addAction(icon("remove"), "Delete", lambda: self.delete(item))
        menu.popup(self.tree.viewport().mapToGlobal(place))

"""A table of a path's waypoints, whose selection is the viewport's."""

from operator import attrgetter
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, QSize, Qt
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtWidgets import QHeaderView, QTableView

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import paths
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.ui import theme
from gaitstudio.ui.panels.walk_actions import shown_path
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.number import DEGREES, SECONDS, SPEED, WHOLE_FRAMES

# The field of `Waypoint`, how it is shown, what an empty cell stands for, and a line of help.
COLUMNS = (
    ("frame", WHOLE_FRAMES, None, "The frame on which it is reached. Type one to fix it; clear it to free it."),
    ("speed", SPEED, None, "The speed at this point. Clear it to use the path's."),
    ("pause", SECONDS, 0.0, "How long the character stands here."),
    ("heading", DEGREES, None, "The turn about Z, 0 being the clip as authored. Clear it to follow the path."),
)
NAME_TIP = "Double-click to name this waypoint."
NAME_PIXELS = 100  # at most, of a row's heading
ROW_HEIGHT = 20
MIN_ROWS = 5  # shown without scrolling, however low the panel is
_IN_CELLS = attrgetter("arrival", "speed", "pause", "heading")
_Role = Qt.ItemDataRole
_Index = QModelIndex | Persistent


class _Waypoints(QAbstractTableModel):
    def __init__(self, controller: Controller, parent: QTableView) -> None:
        super().__init__(parent)
        self._controller = controller
        self.points: tuple[Waypoint, ...] = ()
        self._frames: list[float] = []

    def show_points(self, points: tuple[Waypoint, ...]) -> None:
        preview, before, frames_before = walk_preview(self._controller), self.points, self._frames
        reached = preview.point_frames if preview else None
        self._frames = [] if reached is None else self._controller.timebase.shown(reached).round().tolist()
        if len(points) != len(self.points):
            self.beginResetModel()
            self.points = points
            self.endResetModel()
            return
        self.points = points
        if frames_before != self._frames or [*map(_IN_CELLS, before)] != [*map(_IN_CELLS, points)]:
            self.dataChanged.emit(self.index(0, 0), self.index(len(points) - 1, len(COLUMNS) - 1))
        if [point.name for point in before] != [point.name for point in points]:
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(points) - 1)

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.points)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(COLUMNS)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            return COLUMNS[section][0].title() if role == _Role.DisplayRole else None
        name = self.points[section].name if section < len(self.points) else ""
        if role == _Role.ToolTipRole:
            return plain_tip(f"{name}\n{NAME_TIP}".strip())
        return f"{section + 1} {name}".strip() if role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        name, number, empty, tip = COLUMNS[index.column()]
        point, row = self.points[index.row()], index.row()
        value: Any = getattr(point, name, self._frames[row] if row < len(self._frames) else None)
        if role == _Role.ForegroundRole:
            return theme.colour(
                theme.TEXT_DIM if value == empty or (name == "frame" and point.arrival is None) else theme.TEXT
            )
        if role == _Role.EditRole and name == "frame" and point.arrival is None:
            return ""
        if role == _Role.DisplayRole:
            return number.show(value) if value != empty else "auto" if empty is None else "\N{EM DASH}"
        if role == _Role.EditRole:
            return "" if value == empty else f"{value * number.scale:.7g}"
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        return f"{tip} Double-click to edit." if role == _Role.ToolTipRole else None

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        """What is typed goes to all the selected points."""
        name, number, empty, _ = COLUMNS[index.column()]
        path, text = shown_path(self._controller), str(value).strip()
        if path is None or text == self.data(index, _Role.EditRole):
            return False
        selected = self._controller.session.selection.path_points
        rows = selected if index.row() in selected else {index.row()}

        def change(path: RootPath) -> RootPath:
            typed = empty if text.lower() in ("", "auto") else number.parse(text)
            if name == "frame":
                frame = None if typed is None else self._controller.timebase.own(typed)
                return paths.set_arrival(path, index.row(), None if frame is None else frame / self._controller.fps)
            return paths.set_points(path, rows, **{name: typed})

        return self._controller.edit(f"Set {name.title()}", paths.on_path(path.name, change))


class WaypointTable(QTableView):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._model = controller, _Waypoints(controller, self)
        self._following = False  # the selection is being copied from the session
        self.setModel(self._model)
        self.setAccessibleName("Waypoints")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        policy = self.sizePolicy()
        policy.setVerticalStretch(255)  # all of its rows, as far as the panel has room
        self.setSizePolicy(policy)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setResizeContentsPrecision(0)  # the rows in view
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMaximumWidth(NAME_PIXELS)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().sectionDoubleClicked.connect(lambda: controller.run("path.name_point"))
        self.selectionModel().selectionChanged.connect(self._share_selection)

    def show_path(self, path: RootPath) -> None:
        self._following = True
        self._model.show_points(path.points)
        selected = self._controller.session.selection.path_points
        if selected != self._selected_rows():
            rows = QItemSelection()
            for row in selected:
                rows.select(self._model.index(row, 0), self._model.index(row, len(COLUMNS) - 1))
            self.selectionModel().select(rows, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self.scrollTo(self._model.index(min(selected, default=0), max(self.columnAt(0), 0)))
        self._following = False
        # Names take room from the columns, which then scroll sideways.
        named, modes = any(point.name for point in path.points), QHeaderView.ResizeMode
        mode = modes.ResizeToContents if named else modes.Stretch
        if mode != self.horizontalHeader().sectionResizeMode(0):  # setting it again would repaint the table
            self.horizontalHeader().setSectionResizeMode(mode)
        heading = self.horizontalHeader().sizeHint().height() + named * self.horizontalScrollBar().sizeHint().height()
        around = heading + 2 * self.frameWidth()
        self.setMinimumHeight(around + ROW_HEIGHT * min(len(path.points), MIN_ROWS))
        self.setMaximumHeight(around + ROW_HEIGHT * len(path.points))

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.minimumHeight())

    def _selected_rows(self) -> frozenset[int]:
        return frozenset(index.row() for index in self.selectionModel().selectedRows())

    def _share_selection(self) -> None:
        if not self._following:
            self._controller.select(path_points=self._selected_rows())

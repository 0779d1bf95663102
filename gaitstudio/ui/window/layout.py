"""Where the parts of the window go, remembered from one run to the next."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from gaitstudio.ui.settings import settings

_FIRST_SIZE = (1600, 940)
_TITLE_BAR_PIXELS = 40  # pixels that the system adds, at most
_SIDE_WIDTH, _OUTLINER_WIDTH = 304, 190
# Of the window's height, for the transport, the editors and the plots together, and the plots' share of that.
_KEYS_SHARES, _SHOT_SHARES, _SHOT_AND_KEYS_SHARES = (0.48, 0.24), (0.29, 1.0), (0.52, 0.3)
_BOTH_EDITORS_SHARES, _SHOT_AND_BOTH_EDITORS_SHARES = (0.62, 0.19), (0.64, 0.26)


def stacked(*widgets: QWidget, stretch: int | None) -> QWidget:
    """One above another, with all spare height going to the one at that index, or else to whichever is shown."""
    whole = QWidget()
    layout = QVBoxLayout(whole)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, int(index == stretch))
    return whole


class Layout:
    """Splitters and no docks: moving a GL view between windows loses its context."""

    def __init__(
        self,
        window: QMainWindow,
        *,
        outliner: QWidget,
        stage: QWidget,
        transport: QWidget,
        editors: QWidget,
        plots: QWidget,
        shot: QWidget,
        side: QWidget,
    ) -> None:
        self._window = window
        self._splitters: dict[str, QSplitter] = {}
        self.optional = {
            "outliner": outliner,
            "side": side,
            "editors": editors,
            "plots": stacked(plots, shot, stretch=None),
        }
        self._plots, self._shot = plots, shot
        self._shares, self._sizes = _KEYS_SHARES, dict[object, dict[str, list[int]]]()
        self._put_away: list[QWidget] = []
        self._heights: list[int] = []
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        top = self._split("top", across, (outliner, 0), (stage, 1))
        curves = self._split("curves", down, (editors, 2), (self.optional["plots"], 1))
        left = self._split("left", down, (top, 3), (stacked(transport, curves, stretch=1), 2))
        whole = self._split("whole", across, (left, 1), (side, 0))
        whole.setObjectName("panels")
        self._top, self._time = top, left.widget(1)
        shot.hide()
        window.setCentralWidget(whole)

    def is_shown(self, part: str) -> bool:
        return not self.optional[part].isHidden()

    def toggle(self, part: str) -> None:
        self.optional[part].setVisible(not self.is_shown(part))
        self._fit_time_area()

    def set_mode(self, in_shot_time: bool, has_keys: bool, both_editors: bool = False) -> None:
        """A shot, a shot with keys over it and a clip each keep their own share of the height, as do both editors."""
        shares = _KEYS_SHARES if not in_shot_time else _SHOT_AND_KEYS_SHARES if has_keys else _SHOT_SHARES
        if has_keys and both_editors:
            shares = _SHOT_AND_BOTH_EDITORS_SHARES if in_shot_time else _BOTH_EDITORS_SHARES
        if shares is not self._shares:
            heights = {name: self._splitters[name] for name in ("left", "curves")}
            if self._window.isVisible() and not self._put_away:
                self._sizes[self._shares] = {name: splitter.sizes() for name, splitter in heights.items()}
            self._shares = shares
            self._plots.setVisible(not in_shot_time)
            self._shot.setVisible(in_shot_time)
            self._share_height()
            for name, sizes in self._sizes.get(shares, {}).items():
                heights[name].setSizes(sizes)

    def toggle_maximised(self) -> None:
        """The viewport, or the editors if the pointer is over them, alone in the window."""
        if self._put_away:
            hidden, self._put_away = self._put_away, []
            for widget in hidden:
                widget.show()
            self._splitters["left"].setSizes(self._heights)
            return
        self._heights = self._splitters["left"].sizes()
        assert self._time is not None
        over_editors = self._time.rect().contains(self._time.mapFromGlobal(QCursor.pos())) or self._time.underMouse()
        others = [self._top] if over_editors else [self.optional["outliner"], self._splitters["curves"]]
        self._put_away = [widget for widget in (*others, self.optional["side"]) if not widget.isHidden()]
        for widget in self._put_away:
            widget.hide()
        if not over_editors:
            self._splitters["left"].setSizes([self._window.height(), 1])

    @property
    def maximised(self) -> bool:
        return bool(self._put_away)

    def _share_height(self) -> None:
        height, (time, plots) = self._window.height(), self._shares
        self._splitters["left"].setSizes([round(height * (1 - time)), round(height * time)])
        self._splitters["curves"].setSizes([round(height * time * (1 - plots)), round(height * time * plots)])

    def reset(self) -> None:
        for widget in (*self._put_away, *self.optional.values()):
            widget.show()
        self._put_away, self._sizes = [], {}
        self._fit_time_area()
        width = self._window.width()
        for name, whole, second in (
            ("whole", width, _SIDE_WIDTH),
            ("top", width - _SIDE_WIDTH, width - _SIDE_WIDTH - _OUTLINER_WIDTH),
        ):
            self._splitters[name].setSizes([round(whole - second), round(second)])
        self._share_height()

    def restore(self) -> None:
        store, window = settings(), self._window
        geometry = store.value("layout/geometry")
        if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
            room = window.screen().availableGeometry()
            window.resize(min(_FIRST_SIZE[0], room.width()), min(_FIRST_SIZE[1], room.height()))
            if room.width() < _FIRST_SIZE[0] or room.height() < _FIRST_SIZE[1] + _TITLE_BAR_PIXELS:
                window.setWindowState(Qt.WindowState.WindowMaximized)
        self.reset()
        for name, splitter in self._splitters.items():
            if isinstance(state := store.value(self._setting(name)), QByteArray):
                splitter.restoreState(state)
        for part in str(store.value("layout/hidden", "")).split():
            if part in self.optional:
                self.toggle(part)

    def save(self) -> None:
        if self._put_away:
            self.toggle_maximised()
        store = settings()
        store.setValue("layout/geometry", self._window.saveGeometry())
        store.setValue("layout/hidden", " ".join(part for part in self.optional if not self.is_shown(part)))
        for name, splitter in self._splitters.items():
            store.setValue(self._setting(name), splitter.saveState())

    def _setting(self, splitter: str) -> str:
        both = self._shares in (_BOTH_EDITORS_SHARES, _SHOT_AND_BOTH_EDITORS_SHARES)
        mode = "_with_both" if both else "" if self._shares is _KEYS_SHARES else "_in_shot"
        return f"layout/{splitter}" + mode * (splitter in ("left", "curves"))

    def _fit_time_area(self) -> None:
        """With neither editors nor plots, the viewport takes all but the transport's height."""
        curves, wanted = self._splitters["curves"], self.is_shown("editors") or self.is_shown("plots")
        if wanted == curves.isHidden():
            curves.setVisible(wanted)
            height = self._window.height()
            below = round(height * self._shares[0]) if wanted else 1
            self._splitters["left"].setSizes([height - below, below])

    def _split(self, name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(orientation)
        splitter.setHandleWidth(3)
        splitter.setChildrenCollapsible(False)
        for index, (widget, stretch) in enumerate(parts):
            splitter.addWidget(widget)
            splitter.setStretchFactor(index, stretch)
        return splitter

"""Where the parts of the window go, remembered from one run to the next."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from gaitstudio.ui.settings import settings

_FIRST_SIZE = (1600, 940)
_TITLE_BAR_PIXELS = 40  # pixels that the system adds, at most
_SIDE_WIDTH, _OUTLINER_WIDTH = 304, 190
_TIME_SHARE = 0.46  # of the window's height, for the transport, the editors and the plots
_PLOTS_SHARE = 0.3  # of that


def stacked(*widgets: QWidget, stretch: int) -> QWidget:
    """One above another, with all spare height going to the one at that index."""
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
        side: QWidget,
    ) -> None:
        self._window = window
        self._splitters: dict[str, QSplitter] = {}
        self.optional = {"outliner": outliner, "side": side, "editors": editors, "plots": plots}
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        top = self._split("top", across, (outliner, 0), (stage, 1))
        curves = self._split("curves", down, (editors, 2), (plots, 1))
        left = self._split("left", down, (top, 3), (stacked(transport, curves, stretch=1), 2))
        whole = self._split("whole", across, (left, 1), (side, 0))
        whole.setObjectName("panels")
        window.setCentralWidget(whole)

    def is_shown(self, part: str) -> bool:
        return not self.optional[part].isHidden()

    def toggle(self, part: str) -> None:
        self.optional[part].setVisible(not self.is_shown(part))
        self._fit_time_area()

    def reset(self) -> None:
        for widget in self.optional.values():
            widget.show()
        self._fit_time_area()
        width, height = self._window.width(), self._window.height()
        for name, whole, second in (
            ("whole", width, _SIDE_WIDTH),
            ("top", width - _SIDE_WIDTH, width - _SIDE_WIDTH - _OUTLINER_WIDTH),
            ("left", height, height * _TIME_SHARE),
            ("curves", height * _TIME_SHARE, height * _TIME_SHARE * _PLOTS_SHARE),
        ):
            self._splitters[name].setSizes([round(whole - second), round(second)])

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
            if isinstance(state := store.value(f"layout/{name}"), QByteArray):
                splitter.restoreState(state)
        for part in str(store.value("layout/hidden", "")).split():
            if part in self.optional:
                self.toggle(part)

    def save(self) -> None:
        store = settings()
        store.setValue("layout/geometry", self._window.saveGeometry())
        store.setValue("layout/hidden", " ".join(part for part in self.optional if not self.is_shown(part)))
        for name, splitter in self._splitters.items():
            store.setValue(f"layout/{name}", splitter.saveState())

    def _fit_time_area(self) -> None:
        """With neither editors nor plots, the viewport takes all but the transport's height."""
        curves, wanted = self._splitters["curves"], self.is_shown("editors") or self.is_shown("plots")
        if wanted == curves.isHidden():
            curves.setVisible(wanted)
            height = self._window.height()
            below = round(height * _TIME_SHARE) if wanted else 1
            self._splitters["left"].setSizes([height - below, below])

    def _split(self, name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(orientation)
        splitter.setHandleWidth(3)
        splitter.setChildrenCollapsible(False)
        for index, (widget, stretch) in enumerate(parts):
            splitter.addWidget(widget)
            splitter.setStretchFactor(index, stretch)
        return splitter

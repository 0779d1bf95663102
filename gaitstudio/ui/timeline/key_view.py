"""What a drag needs of the dope sheet or the graph editor: where its keys are, and how it moves."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from gaitstudio.controller.controller import Gesture
from gaitstudio.controller.keys.units import ValueScale
from gaitstudio.edits.key_selection import Keys
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.ui import theme
from gaitstudio.ui.timeline.time_widget import TimeWidget

Region = Callable[[Floats, Floats], Bools]
"""Which of the points, given as x and y, are inside."""


class KeyDrag:
    gesture: Gesture | None = None  # the drag ends if something else closes it

    def move(self, event: QMouseEvent) -> None:
        pass

    def finish(self) -> None:
        if self.gesture:
            self.gesture.commit()

    def cancel(self) -> None:
        if self.gesture:
            self.gesture.cancel()

    def wheel(self, notches: float) -> bool:
        """Whether the drag takes the wheel, which otherwise zooms."""
        return False

    def press_key(self, event: QKeyEvent) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        pass


class KeyView(TimeWidget):
    has_values = False  # whether up and down means a value, rather than a row
    drag: KeyDrag | None = None

    def keys_at(self, position: QPointF) -> Keys:
        raise NotImplementedError

    def keys_in(self, rect: QRectF) -> Keys:
        raise NotImplementedError

    def keys_where(self, inside: Region) -> Keys:
        raise NotImplementedError

    def channels_at(self, position: QPointF) -> Sequence[str]:
        raise NotImplementedError

    def pan_vertically(self, pixels: float) -> None:
        raise NotImplementedError

    def zoom_vertically(self, factor: float, y: float) -> None:
        pass

    def frame_values(self, keys: Keys | None) -> None:
        """Fit these keys, or all, from top to bottom."""

    def to_curve(self, position: QPointF) -> tuple[float, float]:
        return self.axis.frame(position.x()), position.y()

    def to_widget(self, frame: float, value: float) -> QPointF:
        return QPointF(self.axis.x(frame), value)

    def pivot(self, keys: Keys) -> tuple[float, float]:
        return self.editing.playhead, 0.0

    def value_scales(self) -> Mapping[str, ValueScale] | None:
        return None

    def select_clicked(self, picked: Keys, position: QPointF) -> None:
        self.editing.select(picked)

    def draw_readout(self, painter: QPainter, text: str) -> None:
        box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-8, -3, 8, 3)
        box.moveTopRight(QPointF(self.width() - 6, 4))
        painter.fillRect(box, theme.colour(theme.WINDOW, 0.92))
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

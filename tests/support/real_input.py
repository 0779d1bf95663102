"""Mouse and key events that go through the window, so that Qt picks the receiver as it does for a user."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def _place(widget, point):
    point = widget.rect().center() if point is None else point
    point = point.toPoint() if isinstance(point, QPointF) else point
    return widget.window().windowHandle(), widget.mapTo(widget.window(), point)


def point_at(widget, point=None):
    QTest.mouseMove(*_place(widget, point))


def click(widget, point=None, modifier=NO_MODIFIER, button=LEFT):
    window, place = _place(widget, point)
    QTest.mouseMove(window, place)
    QTest.mouseClick(window, button, modifier, place)


def double_click(widget, point=None):
    window, place = _place(widget, point)
    QTest.mouseMove(window, place)
    QTest.mouseDClick(window, LEFT, NO_MODIFIER, place)


def drag(widget, start, by, release=True, steps=4):
    window, place = _place(widget, start)
    QTest.mouseMove(window, place)
    QTest.mousePress(window, LEFT, NO_MODIFIER, place)
    for step in range(1, steps + 1):
        QTest.mouseMove(window, place + QPoint(by[0] * step // steps, by[1] * step // steps))
    if release:
        QTest.mouseRelease(window, LEFT, NO_MODIFIER, place + QPoint(*by))


def let_go(widget):
    window, place = _place(widget, None)
    QTest.mouseRelease(window, LEFT, NO_MODIFIER, place)


def _keyboard_window(widget):
    """Qt passes keys on to an open popup. Its own window may be deleted between the press and the release."""
    return widget.window().windowHandle()


def press(widget, *keys):
    """Each is spelled like `Ctrl+Z`, and goes to whatever has the focus in the widget's window."""
    for each in keys:
        combination = QKeySequence(each)[0]
        QTest.keyClick(_keyboard_window(widget), combination.key(), combination.keyboardModifiers())


def type_text(widget, text):
    for letter in text:
        QTest.sendKeyEvent(
            QTest.KeyAction.Click, _keyboard_window(widget), Qt.Key(ord(letter.upper())), letter, NO_MODIFIER
        )


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind, place in ((QDragEnterEvent, QPoint(9, 9)), (QDropEvent, QPointF(9, 9))):
        QApplication.sendEvent(widget, kind(place, Qt.DropAction.CopyAction, data, LEFT, NO_MODIFIER))

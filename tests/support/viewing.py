"""Working a viewport by places in the world, and reading its pixels."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from tests.support.real_input import LEFT, NO_MODIFIER


def pixel_of(view, point):
    x, y = view.moment().camera.project(np.asarray(point, dtype=float))
    return QPoint(round(x), round(y))


def stroke(view, places, button=LEFT, modifier=NO_MODIFIER, release=True):
    """Press on the first pixel, and move through the others."""
    window = view.window().windowHandle()
    places = [view.mapTo(view.window(), place) for place in places]
    QTest.mouseMove(window, places[0])
    QTest.mousePress(window, button, modifier, places[0])
    for place in places[1:]:
        QTest.mouseMove(window, place)
    if release:
        QTest.mouseRelease(window, button, modifier, places[-1])


def drag_through(view, *points, release=True):
    stroke(view, [pixel_of(view, point) for point in points], release=release)
    view.controller.wait()


def pixels_of(image):
    """(height, width, 3)."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def picture_of(view):
    return pixels_of(view.canvas.grabFramebuffer())


def differs(before, after):
    """A mask of the pixels that changed by more than smoothing an edge does."""
    return np.abs(after - before).max(axis=-1) > 24


def joint_place(view, joint):
    return view.moment().world[joint, :3, 3]

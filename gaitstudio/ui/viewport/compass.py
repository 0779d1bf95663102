"""The small axes in the corner. A click on one looks along it."""

from collections.abc import Callable

import numpy as np

from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Handle, Overlay
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Sketch, rgba

ARM_PIXELS, MARGIN_PIXELS = 23.0, 40.0


class Compass(Overlay):
    def __init__(self, look_along: Callable[[int], None]) -> None:
        self._look_along = look_along

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        middle, tips = self._layout(moment)
        order = np.argsort(moment.camera.axes[2])
        shades = np.array([rgba(colours.HOVER if moment.hover == ("axis", at) else colours.AXES[at]) for at in order])
        sketch.lines(np.stack([np.tile(middle, (3, 1)), tips[order]], axis=1), shades, 1.8, on_top=True)
        sketch.markers(tips[order], shades, 14)
        for axis in order:
            sketch.label(tips[axis], "XYZ"[axis], colours.LABEL_BOX, (0, 0), boxed=False)

    def pick(self, pointer: Pointer) -> Handle | None:
        if not (hit := pointer.nearest_point(self._layout(pointer.moment)[1])):
            return None
        hint = f"Click: look along {'XYZ'[hit[0]]}"
        return Handle(("axis", hit[0]), hit[1], hint, click=lambda _: self._look_along(hit[0]))

    @staticmethod
    def _layout(moment: Moment) -> tuple[Floats, Floats]:
        camera = moment.camera
        middle = np.array([MARGIN_PIXELS, camera.height - MARGIN_PIXELS])
        return camera.unproject(middle), camera.unproject(middle + camera.axes[:2].T * [ARM_PIXELS, -ARM_PIXELS])

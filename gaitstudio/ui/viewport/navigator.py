"""Where the camera is, and how it follows the character."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaitstudio.maths.arrays import Floats, length
from gaitstudio.ui.viewport import views
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.look_through import LookThrough
from gaitstudio.ui.viewport.moment import Moment, Stage

CATCH_UP_SECONDS = 0.09  # the half-life of the way left to go after a wait
ARRIVED_SHARE = 1e-3  # of the character's size


class Navigator:
    def __init__(self, through: LookThrough) -> None:
        self.camera = Camera()  # the free view, which waits while a camera of the scene is looked through
        self.through = through
        self.following = True
        self.untouched = True  # the user has not moved the camera, so it may be framed again as the view is resized
        self._flat_until_orbit = False
        self._focus: Floats | None = None
        self._owed = np.zeros(3)
        self._time = time.perf_counter()

    @property
    def shown(self) -> Camera:
        return self.through.view(self.camera)

    @property
    def gliding(self) -> bool:
        return bool(self._owed.any())

    def follow(self, stage: Stage, frame: float, frozen: bool) -> None:
        """Keep pace exactly, even through a scrub. While `frozen` the way is saved up, to glide along later."""
        focus, before, now = stage.focus(frame), self._focus, time.perf_counter()
        elapsed, self._time, self._focus = min(now - self._time, 0.1), now, focus
        if not self.following or before is None:
            return
        step = focus - before
        if frozen:
            self._owed, step = self._owed + step, np.zeros(3)
        else:
            arrived = length(self._owed) < ARRIVED_SHARE * stage.figure.size
            paid = self._owed * (1.0 if arrived else 1 - 0.5 ** (elapsed / CATCH_UP_SECONDS))
            self._owed, step = self._owed - paid, step + paid
        if step.any():
            self.camera = replace(self.camera, target=self.camera.target + step)

    def start(self, moment: Moment) -> None:
        camera, following = views.first_view(moment)
        self._cut(camera, moment, following)
        self.untouched, self._flat_until_orbit = True, False

    def switch(self, moment: Moment) -> None:
        """Go to another walk or clip of the same character, keeping the user's view while the character is in it."""
        if self.following or not self._sees(_middle(moment)):
            self._cut(replace(self.camera, target=_middle(moment)), moment, following=True)

    def turn_to(self, moment: Moment) -> None:
        """Go to another actor. The camera stays where it is, unless he is out of sight."""
        self.untouched = False
        if self._sees(middle := _middle(moment)):
            self.stay(moment)
        else:
            self._cut(replace(self.camera, target=middle), moment, self.following)

    def _sees(self, point: Floats) -> bool:
        pixel = self.camera.project(point)
        return bool(((pixel > 0) & (pixel < [self.camera.width, self.camera.height])).all())

    def stay(self, moment: Moment) -> None:
        """Keep the view, for the same motion under another name."""
        self._focus = moment.stage.focus(moment.frame)

    def resize(self, width: int, height: int) -> None:
        if (width, height) != (self.camera.width, self.camera.height):
            self.camera = replace(self.camera, width=max(width, 1), height=max(height, 1))

    def orbit(self, pixels: Floats) -> None:
        flat = self.camera.orthographic and not self._flat_until_orbit
        self._steer(lambda camera: replace(camera.orbited(pixels), orthographic=flat and camera.orthographic))
        self._flat_until_orbit = False

    def pan(self, pixels: Floats) -> None:
        self._steer(lambda camera: camera.panned(pixels))

    def zoom(self, factor: float, towards: Floats | None = None) -> None:
        """Towards a pixel, unless the character is being followed."""

        def zoomed(before: Camera) -> Camera:
            camera = before.zoomed(factor)
            if towards is None or self.following or before.through:
                return camera
            return replace(camera, target=camera.target + before.unproject(towards) - camera.unproject(towards))

        self._steer(zoomed)

    def _steer(self, move: Callable[[Camera], Camera]) -> None:
        if camera := self.through.steer(self.camera, move):
            self._move(camera)

    def look(self, moment: Moment, view: str, yaw: float | None = None) -> None:
        """Look from one of `views.VIEWS`, which go by the way the character faces unless `yaw` is given."""
        self.through.leave()
        camera = views.seen_from(replace(moment, camera=self.camera), view)
        self._move(camera if yaw is None else replace(camera, yaw=yaw))
        self._flat_until_orbit = self.camera.orthographic

    def toggle_orthographic(self) -> None:
        self.through.leave()
        self._move(replace(self.camera, orthographic=not self.camera.orthographic))
        self._flat_until_orbit = False

    def toggle_follow(self, moment: Moment) -> None:
        self.following, self.untouched = not self.following, False
        self._owed = _middle(moment) - self.camera.target if self.following else np.zeros(3)

    def frame_character(self, moment: Moment) -> None:
        self.through.leave()
        self._cut(self.camera.framing(views.character_points(moment), views.CLOSE_FILL), moment, following=True)

    def frame_route(self, moment: Moment) -> None:
        self.through.leave()
        self._cut(self.camera.framing(views.route_points(moment)), moment, following=False)

    def return_to(self, camera: Camera, moment: Moment, following: bool) -> None:
        self._cut(camera, moment, following)
        self._flat_until_orbit = camera.orthographic

    def _cut(self, camera: Camera, moment: Moment, following: bool) -> None:
        self._move(camera)
        self.following, self._focus, self._owed = following, moment.stage.focus(moment.frame), np.zeros(3)

    def _move(self, camera: Camera) -> None:
        self.camera, self.untouched = camera, False


def _middle(moment: Moment) -> Floats:
    return (moment.hull.min(axis=0) + moment.hull.max(axis=0)) / 2

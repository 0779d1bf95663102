"""The selected camera: its lens and gate, where it is, and whom it follows or aims at."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gaitstudio.controller import cameras, items
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.cameras import set_camera
from gaitstudio.model.camera import LENS, MAX_LENS_MM, MIN_LENS_MM, RANGES, SceneCamera
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.ui.widgets.bindings import Getter, Setter
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.widgets.number import DEGREES, METRES, SECONDS, Number

GATES = {16 / 9: "16:9", 1.85: "1.85:1", 2.0: "2:1", 2.39: "2.39:1", 4 / 3: "4:3", 1.0: "Square", 9 / 16: "9:16"}
WAYS = {False: "At a fixed offset", True: "Along his route"}
MILLIMETRES = Number("mm", decimals=1, step=0.25)


class CameraPanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.require(
            lambda: cameras.current_camera(controller) and controller.solved,
            "Pick a camera in the list. Or frame a walk in the viewport, and make a camera from that view.",
            "camera.new",
            "camera.import",
        )
        self.section("Camera")
        self.text("Name", lambda: self._camera.name, self._rename)
        self.number("Lens", *self._channel(lambda: LENS), MILLIMETRES.within(MIN_LENS_MM, MAX_LENS_MM))
        self.choice("Gate", *self._setting("aspect"), self._gates)
        self.number("Aspect", *self._setting("aspect"), Number(decimals=3).within(*RANGES["aspect"]))
        self.number("Sensor width", *self._setting("sensor_width"), MILLIMETRES.within(*RANGES["sensor_width"]))
        self.check("Locked", *self._setting("locked"), tip="Navigating leaves the camera's view, and does not move it.")
        self.buttons("camera.look_through")
        self._add_operator()
        self._add_placement()
        listen(self, self._follow_playhead, controller.frame_changed, controller.playing_changed)

    def _add_operator(self) -> None:
        def actors() -> dict[str | None, str]:
            return {None: "Nobody", **{name: name for name in self.controller.project.actors}}

        self.section("Operator")
        self.choice("Follows", *self._direction("follows"), actors, tip="The camera travels with him.")
        self.choice(
            "Way",
            *self._direction("on_route"),
            WAYS,
            visible=lambda: self._camera.follows,
            tip="Along his route, it goes through the same doors as he does, behind him or ahead.",
        )
        self.check(
            "Avoids walls",
            *self._setting("avoids_walls"),
            visible=lambda: self._camera.follows,
            tip="Where the set would hide him, the camera swings round him and closes in.",
        )
        self.choice(
            "Aims at", *self._direction("aims_at"), actors, tip="The camera pans and tilts to keep him in frame."
        )
        self.number(
            "Smoothing",
            *self._setting("smoothing"),
            SECONDS.within(*RANGES["smoothing"]),
            visible=lambda: self._camera.follows or self._camera.aims_at,
            tip="More is calmer, and lets him drift further in the frame.",
        )

    def _add_placement(self) -> None:
        def place(axis: int) -> str:
            return self._camera.place_channels[axis]

        def turn(axis: int) -> str:
            return self._camera.turn_channels[axis]

        self.section("Placement")
        self.note(self._meaning)
        for axis, label in enumerate("XYZ"):
            self.number(label, *self._channel(partial(place, axis)), METRES)
        for axis, label in ((2, "Pan"), (0, "Tilt"), (1, "Roll")):
            self.number(label, *self._channel(partial(turn, axis)), DEGREES)
        self.buttons("camera.key")
        self.buttons("camera.cut")

    @property
    def _camera(self) -> SceneCamera:
        return cameras.current_camera(self.controller) or self.controller.project.camera("")

    def _meaning(self) -> str:
        camera = self._camera
        place = "X is to the right of his route, and Y ahead of him." if camera.on_route else "X, Y and Z are from him."
        return " ".join([place] * bool(camera.follows) + ["Pan and tilt are from the aim."] * bool(camera.aims_at))

    def _gates(self) -> dict[float, str]:
        return GATES if self._camera.aspect in GATES else {**GATES, self._camera.aspect: "Custom"}

    def _channel(self, name: Callable[[], str]) -> tuple[Getter, Setter]:
        return (
            lambda: float(self._camera.sample([name()], np.array([self.controller.scene_frame]))[0, 0]),
            lambda project, value: cameras.with_values(self.controller, self._camera.name, {name(): value})(project),
        )

    def _setting(self, name: str) -> tuple[Getter, Setter]:
        return (
            lambda: getattr(self._camera, name),
            lambda project, value: set_camera(project, self._camera.name, **{name: value}),
        )

    def _direction(self, name: str) -> tuple[Getter, Setter]:
        def edit(project: Project, value: Any) -> Project:
            return cameras.directed(self.controller, self._camera.name, **{name: value})(project)

        return lambda: getattr(self._camera, name), edit

    def _rename(self, project: Project, name: str) -> Project:
        items.rename(self.controller, Kind.CAMERA, self._camera.name, name)
        return self.controller.project

    def _follow_playhead(self) -> None:
        if self.isVisible() and not self.controller.playing:
            self.refresh()

"""A view through one of the scene's cameras, which navigating then moves, or through the cuts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaitstudio.controller import cameras, items
from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.cameras import add_camera, set_camera
from gaitstudio.maths.arrays import length, unit
from gaitstudio.model.camera import FULL_FRAME_MM, LENS, LOCATION, PAN, ROLL, TILT, SceneCamera
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.moment import Moment

GATE_FILL = 0.92  # of the view, so that a little of what is about to come into the picture shows
CHEST_SHARE, WALL_GAP_SHARE = 0.75, 0.15  # of the actor's height
WIDEST_TAN_HALF_FOV = 0.6  # a lens of about 18 mm


class LookThrough:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._name: str | None = None
        self.cuts = False
        self._run: object = None  # the step in the history that more navigating adds to
        controller.changed.connect(self._follow_selection)
        controller.opened.connect(self.leave)

    @property
    def camera(self) -> SceneCamera | None:
        controller = self._controller
        if controller.solved is None:
            return None
        scene = controller.project.scene
        return scene.camera_at(controller.scene_frame) if self.cuts else scene.cameras.get(self._name or "")

    def view(self, free: Camera) -> Camera:
        """What is shown, in a view of the size of `free`."""
        camera, solved = self.camera, self._controller.solved
        return free.seen_by(camera, solved, self._controller.scene_frame, GATE_FILL) if camera and solved else free

    def enter(self, name: str | None) -> None:
        """None is the cuts."""
        self._name, self.cuts = name, name is None

    def leave(self) -> None:
        self._name, self.cuts = None, False

    def steer(self, free: Camera, move: Callable[[Camera], Camera]) -> Camera | None:
        """Navigate. Returns the free view where that is what moves: from the cuts or a locked camera, it sets off."""
        controller, camera = self._controller, self.camera
        if camera is None or self.cuts or camera.locked:
            start = self.view(free).freed()
            self.leave()
            if camera is not None:
                controller.actions.changed.emit()
            return move(start)
        if camera.keys.curves or controller.session.auto_key:
            controller.pause()  # or it would leave a key on every frame that passes
        view, label = move(self.view(free)), f"Frame {camera.name}"
        frame = cameras.framed(controller, camera.name, view.eye, view.angles)
        again = self._run == (controller.history.last, controller.frame, label)
        if controller.edit(
            label,
            lambda project: set_camera(frame(project), camera.name, distance=view.distance),
            clip=None,
            camera=camera.name,
        ):
            if again:
                controller.merge_last_steps()
            self._run = controller.history.last, controller.frame, label
        return None

    def settle(self) -> None:
        """The drag has ended, and the next is another step to undo."""
        self._run = None

    def _follow_selection(self) -> None:
        if self._name is not None:
            self._name = self._controller.session.camera or self._name


def _past_the_cut(moment: Moment) -> Camera:
    """A camera sees the walls that the view cuts away, so it stands on his side of them, with a wider lens."""
    view, hull = moment.camera, moment.hull
    chest = np.append(hull[:, :2].mean(axis=0), hull[:, 2].min() + CHEST_SHARE * moment.height)
    pixel, away, far = view.project(chest), unit(view.eye - chest), float(length(view.eye - chest))
    in_view = ((pixel >= 0) & (pixel <= [view.width, view.height])).all()
    if not (in_view and (hits := [hit for hit in moment.hits(chest, away, far) if moment.cut.removes(hit)])):
        return view
    near = max(hits[0].distance - WALL_GAP_SHARE * moment.height, hits[0].distance / 2)
    slope = max(min(view.tan_half_fov * far / near, WIDEST_TAN_HALF_FOV), view.tan_half_fov)
    return replace(view, target=chest + (away - view.axes[2]) * near, distance=near, tan_half_fov=slope)


def through_actions(
    controller: Controller,
    through: Callable[[], LookThrough],
    shown: Callable[[], Moment],
    changed: Callable[[], object],
) -> list[Action]:
    def new() -> None:
        view = _past_the_cut(shown())
        project, name = add_camera(controller.project)
        gate = view.gate_size(project.camera(name).aspect, GATE_FILL)[0]
        lens = FULL_FRAME_MM / 2 / (view.tan_half_fov * gate / view.height)
        values = dict(
            zip(
                (*LOCATION, TILT, ROLL, PAN, LENS),
                [*view.eye.tolist(), *view.angles.tolist(), round(lens, 1)],
                strict=True,
            )
        )

        def add(project: Project) -> Project:
            return set_camera(add_camera(project, values=values)[0], name, distance=view.distance)

        if controller.edit("New Camera", add, clip=None, camera=name):
            through().enter(name)
            changed()

    def toggle() -> None:
        if looks_through_one():
            through().leave()
        elif camera := cameras.current_camera(controller) or controller.project.scene.camera_at(controller.scene_frame):
            items.pick(controller, Kind.CAMERA, camera.name)
            through().enter(camera.name)
        changed()

    def toggle_cuts() -> None:
        through().leave() if through().cuts else through().enter(None)
        changed()

    def looks_through_one() -> bool:
        return through().camera is not None and not through().cuts

    def has_cameras() -> bool:
        return bool(controller.project.cameras and controller.solved)

    return [
        Action(
            "camera.new",
            "New Camera from the View",
            new,
            cameras.MENU,
            "new",
            keys=("Ctrl+Alt+0",),
            tip="A camera that sees what the viewport shows now.",
            icon="camera",
            enabled=lambda: controller.walk is not None,
        ),
        Action(
            "camera.look_through",
            "Look Through the Camera",
            toggle,
            cameras.MENU,
            "look",
            Scope.VIEWPORT,
            keys=("Ctrl+0",),
            tip="Navigating then moves the camera, unless it is locked.",
            icon="camera",
            enabled=has_cameras,
            checked=looks_through_one,
        ),
        Action(
            "camera.look_through_cuts",
            "Look Through the Cuts",
            toggle_cuts,
            cameras.MENU,
            "look",
            Scope.VIEWPORT,
            keys=("Alt+0",),
            tip="Play the scene as it is cut. Navigating goes back to the free view.",
            icon="picture",
            enabled=has_cameras,
            checked=lambda: through().cuts,
        ),
    ]

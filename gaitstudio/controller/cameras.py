"""The commands on a scene's cameras and cuts."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from gaitstudio.controller import items
from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.edits import cameras
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.camera import SceneCamera
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.pipeline.performance import Clock, SolvedScene

MENU = "Scene/Camera"
CUT_MENU = f"{MENU}/Cut Here To"
_CUT_TO = "camera.cut_to."


def current_camera(controller: Controller) -> SceneCamera | None:
    """The one that is selected, or else the only one."""
    known = controller.project.cameras
    return next(iter(known.values())) if len(known) == 1 else known.get(controller.session.camera or "")


def key_frame(controller: Controller) -> float:
    return float(round(controller.scene_frame))


def solved_scene(controller: Controller) -> SolvedScene:
    if controller.solved is None:
        raise GaitError("Cameras film walks. Show a walk first.")
    return controller.solved


def scene_clock(controller: Controller) -> Clock:
    """Of what the viewport shows, which may be a lone walk or a clip."""
    solved = controller.current_scene()
    return solved.clock if solved else Clock(controller.current_preview().motion.fps, *controller.frame_range)


def with_values(controller: Controller, name: str, values: Mapping[str, float]) -> Edit:
    return lambda project: cameras.set_values(project, name, values, key_frame(controller), controller.session.auto_key)


def framed(controller: Controller, name: str, location: Floats, angles: Floats) -> Edit:
    frame, key = key_frame(controller), controller.session.auto_key
    return lambda project: cameras.frame_camera(project, solved_scene(controller), name, frame, location, angles, key)


def directed(controller: Controller, name: str, **settings: Any) -> Edit:
    frame = key_frame(controller)
    return lambda project: cameras.direct_camera(project, solved_scene(controller), name, frame, **settings)


def cut_at_playhead(controller: Controller) -> int | None:
    """The index of the cut that began the shot under the playhead."""
    cuts = controller.project.scene.cuts
    return max(sum(cut.frame <= key_frame(controller) for cut in cuts) - 1, 0) if cuts else None


def cut_to(controller: Controller, name: str) -> None:
    frame, first = key_frame(controller), solved_scene(controller).clock.first
    controller.edit(f"Cut to {name}", lambda project: cameras.cut_to(project, name, frame, first))


def camera_actions(controller: Controller) -> list[Action]:
    def name() -> str:
        camera = current_camera(controller)
        return camera.name if camera else ""

    def key() -> None:
        frame, keyed = key_frame(controller), name()
        controller.edit(f"Key {keyed}", lambda project: cameras.key_camera(project, keyed, frame))

    def toggle(setting: str, title: str) -> None:
        actor = None if goes_by_active(setting) else controller.project.active
        controller.edit(title, directed(controller, name(), **{setting: actor}))

    def goes_by_active(setting: str) -> bool:
        return getattr(current_camera(controller), setting, None) == controller.project.active

    def delete_cut(project: Project) -> Project:
        return cameras.delete_cut(project, cut_at_playhead(controller) or 0)

    on_camera = partial(Action, menu=MENU, section="camera", enabled=lambda: bool(name() and controller.solved))
    by_actor = {"follows": ("follow", "Follow the Active Actor"), "aims_at": ("aim", "Aim at the Active Actor")}
    return [
        on_camera(
            "camera.key",
            "Key the Camera",
            key,
            scope=Scope.VIEWPORT,
            keys=("K",),
            tip="Key its place, its turn and its lens on this frame. From then on, every change sets a key.",
            icon="key",
        ),
        *(
            on_camera(f"camera.{word}", title, partial(toggle, each, title), checked=partial(goes_by_active, each))
            for each, (word, title) in by_actor.items()
        ),
        on_camera(
            "camera.delete",
            "Delete Camera",
            lambda: items.delete(controller, Kind.CAMERA, name()),
            scope=Scope.VIEWPORT,
            keys=("X", "Del"),
            enabled=lambda: controller.session.camera is not None,
            icon="remove",
        ),
        on_camera(
            "camera.cut",
            "Cut to the Camera Here",
            lambda: cut_to(controller, name()),
            section="cuts",
            keys=("Alt+C",),
            tip="The selected camera shows from this frame until the next cut.",
        ),
        on_camera(
            "camera.delete_cut",
            "Delete Cut",
            lambda: controller.edit("Delete Cut", delete_cut),
            section="cuts",
            tip="The one that began the shot under the playhead.",
            enabled=lambda: bool(controller.project.scene.cuts),
        ),
    ]


def list_cut_actions(controller: Controller) -> None:
    """Keep one action for each camera, which cuts to it."""
    names = list(controller.project.cameras)
    listed = (
        controller.actions[key].title for at in range(len(names) + 1) if (key := f"{_CUT_TO}{at}") in controller.actions
    )
    if names != list(listed):
        controller.actions.remove(_CUT_TO)
        controller.actions.add(
            *(
                Action(f"{_CUT_TO}{at}", name, partial(cut_to, controller, name), CUT_MENU, "cuts")
                for at, name in enumerate(names)
            )
        )

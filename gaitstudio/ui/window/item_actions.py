"""The Clip and Walk menus' actions that add, rename, duplicate and delete."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from gaitstudio.controller import items
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller, on_clip
from gaitstudio.edits.clips import mirror_clip, set_fps, set_range
from gaitstudio.formats.rates import exact_rate
from gaitstudio.jobs.shots import WalkRequest, start_unpack
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.ui.panels.walk_rows import RATE
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets.buttons import CLOSE, closing_buttons
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import WHOLE_FRAMES
from gaitstudio.ui.window.outliner import Item, Outliner

_MENUS = {Kind.CLIP: "Clip", Kind.WALK: "Walk", Kind.PATH: "Walk/Path"}


def add_item_actions(controller: Controller, outliner: Outliner) -> None:
    def can_walk() -> bool:
        clip = controller.clip
        return clip is not None and not clip.role.supporting and bool(clip.curves)

    controller.actions.add(
        Action(
            "walk.along_path",
            "Walk Along a Path",
            partial(_walk_along_path, controller, outliner),
            menu="Walk",
            section="new",
            keys=("Ctrl+Return",),
            tip="Find the footfalls of the picked clip, and repeat it along a path with its feet planted.",
            icon="walk",
            enabled=can_walk,
        ),
        Action("clip.new", "New Clip", partial(items.add_clip, controller), "Clip", "new", icon="add"),
        Action(
            "edit.rename",
            "Rename",
            lambda: outliner.start_renaming(outliner.current()),
            keys=("F2",),
            tip="Rename what is picked in the outliner.",
            enabled=lambda: outliner.current() is not None,
        ),
    )
    for kind in _MENUS:
        _add_actions_on_shown(controller, outliner, kind)
    controller.actions.add(
        Action(
            "clip.mirror",
            "Mirror Clip",
            partial(_mirror_clip, controller),
            "Clip",
            "clip",
            icon="mirror",
            tip="A new clip with left and right exchanged.",
            enabled=can_walk,
        ),
        Action("path.new", "New Path", partial(items.add_path, controller), "Walk/Path", "new", icon="path"),
        Action(
            "clip.settings",
            "Range and Frame Rate…",
            lambda: ClipSettings(controller, outliner.window()).open(),
            menu="Clip",
            section="clip",
            icon="settings",
            enabled=lambda: controller.session.clip is not None,
        ),
    )


def _add_actions_on_shown(controller: Controller, outliner: Outliner, kind: Kind) -> None:
    def shown() -> Item:
        return kind, items.shown_name(controller, kind) or ""

    for verb, icon, run in (
        ("rename", "rename", lambda: outliner.start_renaming(shown())),
        ("duplicate", "duplicate", lambda: items.duplicate(controller, *shown())),
        ("delete", "remove", lambda: outliner.delete(shown())),
    ):
        title = f"{verb} {kind}".title()
        controller.actions.add(
            Action(f"{kind}.{verb}", title, run, _MENUS[kind], kind, icon=icon, enabled=lambda: bool(shown()[1]))
        )


def _mirror_clip(controller: Controller) -> None:
    controller.cancel_gesture()
    project, name = mirror_clip(controller.project, controller.session.clip or "")
    controller.edit("Mirror Clip", lambda _: project, walk=None, clip=name)


def _walk_along_path(controller: Controller, parent: QWidget) -> None:
    controller.cancel_gesture()
    project, clip = controller.project, controller.session.clip or ""
    request = WalkRequest(clip, *items.last_route(controller))

    def show(made: tuple[Project, str]) -> None:
        with_walk, name = made
        controller.edit("Walk Along a Path", lambda _: with_walk, walk=name, clip=None)
        controller.set_frame(0.0)
        controller.play()

    run_task(
        parent.window(),
        f"Finding the footfalls of {clip}",
        lambda cancel, _: start_unpack(project, request, cancel=cancel),
        show,
        controller.failed.emit,
        abandon=True,
    )


class ClipSettings(QDialog):
    """Each change applies at once and can be undone, as in the side panels."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        name, joints = controller.session.clip or "", len(controller.project.rig.skeleton)

        def clip() -> Clip:
            return controller.project.clip(name)

        def set_start(project: Project, start: float) -> Project:
            return on_clip(name, lambda each: set_range(each, start, each.end, joints))(project)

        def set_end(project: Project, end: float) -> Project:
            return on_clip(name, lambda each: set_range(each, each.start, end, joints))(project)

        def set_rate(project: Project, fps: float) -> Project:
            return on_clip(name, lambda each: set_fps(each, exact_rate(fps)))(project)

        self.setWindowTitle(name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(300)
        self.form = form = SettingsForm(controller)
        form.require(lambda: name in controller.project.clips, "The clip has been deleted.")
        form.number("First frame", lambda: clip().start, set_start, WHOLE_FRAMES)
        form.number("Last frame", lambda: clip().end, set_end, WHOLE_FRAMES)
        form.number("Frame rate", lambda: float(clip().fps), set_rate, RATE, tip="Keys stay on their frames.")
        form.readout("Length", lambda: f"{clip().duration:.2f} s")
        buttons = closing_buttons(self, CLOSE)
        layout = QVBoxLayout(self)
        layout.addWidget(form)
        layout.addWidget(buttons)

"""The Scene menu's commands that ask for something."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.actors import MENU, actor_actions, has_company, other_actors
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.events import Event
from gaitstudio.errors import Cancel
from gaitstudio.jobs.adding_actors import with_actors_from
from gaitstudio.jobs.opening import Opened
from gaitstudio.model.references import Kind
from gaitstudio.ui.scene.scatter_dialog import ScatterDialog
from gaitstudio.ui.tasks import Progress, run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.files import end_gesture, open_filters
from gaitstudio.ui.window.outliner import Outliner


class Casting:
    def __init__(
        self,
        controller: Controller,
        window: QWidget,
        outliner: Outliner,
        show_panel: Callable[[str], QWidget],
        read: Event[[Sequence[str]]],
    ) -> None:
        self._controller, self._window, self._read = controller, window, read

        def focus(label: str) -> None:
            if field := show_panel("Scene").findChild(QWidget, label):
                field.setFocus()

        def active() -> tuple[Kind, str]:
            return Kind.ACTOR, controller.project.active

        def has_body() -> bool:
            return len(controller.project.rig.skeleton) > 0

        on_actor = partial(Action, menu=MENU, section="actor", enabled=partial(has_company, controller))
        controller.actions.add(
            Action(
                "actor.add",
                "Add Actor…",
                self._ask_file,
                MENU,
                "new",
                tip="Bring another character, or the actors of a saved project, into this scene.",
                icon="add",
                enabled=has_body,
            ),
            on_actor("actor.rename", "Rename Actor", lambda: outliner.start_renaming(active()), icon="rename"),
            on_actor("actor.scale", "Scale Actor…", partial(focus, "Scale"), icon="scale", enabled=has_body),
            *actor_actions(controller, self._pick_other),
            on_actor("actor.delete", "Delete Actor", lambda: outliner.delete(active()), icon="remove"),
            Action(
                "actor.scatter",
                "Scatter Along Path…",
                lambda: ScatterDialog(controller, window).open(),
                MENU,
                "new",
                tip="A small crowd of this actor along his path, each with a phase, a speed and a size of his own.",
                icon="actors",
                enabled=lambda: bool(controller.walk and controller.walk.path),
            ),
            Action(
                "scene.clock",
                "Scene Frame Rate and Range…",
                partial(focus, "Frame rate"),
                MENU,
                "clock",
                tip="The scene's own frame rate, first frame and range.",
                icon="settings",
                enabled=lambda: controller.walk is not None,
            ),
        )

    def add(self, paths: Sequence[Path]) -> bool:
        """Add the actors as one undo step."""
        controller = self._controller
        end_gesture(controller)
        project = controller.as_shown

        def read(cancel: Cancel, _: Progress) -> Opened:
            added, warnings, doubted = project, list[str](), None
            for path in paths:
                opened = with_actors_from(added, path, cancel)
                added, warnings = opened.project, [*warnings, *opened.warnings]
                doubted = doubted or (added.active if opened.warnings else None)
            # The buttons beside a warning act on the active actor.
            return Opened(added.as_actor(doubted or added.active), tuple(warnings))

        def show(opened: Opened) -> None:
            controller.edit(f"Add Actor {opened.project.active}", lambda _: opened.project)
            if opened.warnings:
                self._read.emit(opened.warnings)

        return run_task(self._window, f"Reading {paths[0].name}", read, show, controller.failed.emit, abandon=True)

    def _ask_file(self) -> None:
        if path := dialogs.ask_open_path(self._window, "Add Actor", open_filters()):
            self.add([path])

    def _pick_other(self, title: str) -> str | None:
        name, chosen = QInputDialog.getItem(self._window, title, title, other_actors(self._controller), editable=False)
        return name if chosen else None

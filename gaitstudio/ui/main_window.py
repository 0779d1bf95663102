"""The window: it puts the parts together, and leaves the work to them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.locks import add_lock_actions
from gaitstudio.controller.session import EditorView
from gaitstudio.controller.shot import add_shot_actions
from gaitstudio.controller.time_actions import add_time_actions
from gaitstudio.formats.table import PROJECT_SUFFIX, TERRAIN_SUFFIXES, readable_suffixes
from gaitstudio.jobs.adding_clips import clip_suffixes
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.model.walk import Engine
from gaitstudio.ui import take_actions
from gaitstudio.ui.contacts.plots import ContactPlots
from gaitstudio.ui.driver import Driver
from gaitstudio.ui.editors.widget import Editors
from gaitstudio.ui.icons import icon
from gaitstudio.ui.panels import terrain, walk_actions
from gaitstudio.ui.panels.path import name_point_action
from gaitstudio.ui.retarget import actions as retarget_actions
from gaitstudio.ui.shortcuts import Shortcuts
from gaitstudio.ui.shot.view import ShotView
from gaitstudio.ui.stepping import actions as stepping_actions
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import ActionButton, ActionMenu
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.window import camera_files, exchange_actions
from gaitstudio.ui.window.banner import Banner
from gaitstudio.ui.window.crashes import CrashGuard
from gaitstudio.ui.window.files import Files
from gaitstudio.ui.window.importing import Importing
from gaitstudio.ui.window.item_actions import add_item_actions
from gaitstudio.ui.window.keymaps import install_keymaps
from gaitstudio.ui.window.layout import Layout, stacked
from gaitstudio.ui.window.outliner import Outliner
from gaitstudio.ui.window.recovery import Recovery
from gaitstudio.ui.window.samples import sample_actions
from gaitstudio.ui.window.scene_actions import Casting
from gaitstudio.ui.window.side_tabs import SideTabs
from gaitstudio.ui.window.status_line import StatusLine
from gaitstudio.ui.window.transport import Transport
from gaitstudio.ui.window.window_actions import add_window_actions

MENUS = ("File", "Edit", "Key", "Clip", "Walk", "Scene", "View", "Help")
_ENGINE_TABS = {Engine.UNPACK: "Unpack", Engine.STEP: "Step", Engine.PLAY: "Layers"}


class MainWindow(QMainWindow):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self._shown_walk: tuple[str, Engine] | None = None
        self._on_step_curve = False
        self._shown_camera: str | None = None
        self.setWindowIcon(icon("gaitstudio"))
        self.setAcceptDrops(True)
        add_time_actions(controller)
        add_shot_actions(controller)
        add_lock_actions(controller)
        self.files = Files(controller, self)
        controller.actions.add(*sample_actions(self.files))
        self.recovery = Recovery(controller, self)
        controller.actions.add(self.recovery.action())
        self.crash_guard = CrashGuard(controller, self, self.recovery.save_now)
        self.importing = Importing(controller, self, self.files.read)
        self.outliner = Outliner(controller)
        add_item_actions(controller, self.outliner)
        exchange_actions.install(controller, self)
        self.banner = Banner(controller)
        self.axis = TimeAxis(self)
        self.editors = Editors(controller, self.axis)
        self.viewport = Viewport(controller)
        self.plots = ContactPlots(controller, self.axis)
        self.shot = ShotView(controller, self.axis)
        self.transport = Transport(controller)
        self.side_tabs = SideTabs(controller)
        self.status = StatusLine(controller)
        self.setStatusBar(self.status)
        self.parts = Layout(
            self,
            outliner=self.outliner,
            stage=stacked(self.banner, self.viewport, stretch=1),
            transport=self.transport,
            editors=self.editors,
            plots=self.plots,
            shot=self.shot,
            side=self.side_tabs,
        )
        retarget_actions.install(controller, self)
        take_actions.install(controller, self)
        stepping_actions.install(controller, self.viewport, self._open_creature, self._show_graph)
        terrain.install(controller)
        walk_actions.install(controller, self)
        self.casting = Casting(controller, self, self.outliner, self.show_panel, self.files.read)
        camera_files.install(controller, self, self.viewport)
        self.files.opened_on_scene = self._open_or_add
        add_window_actions(controller, self, self.parts, self.show_panel)
        controller.actions.add(name_point_action(controller, self.show_panel))
        install_keymaps(controller, self)
        self._add_menus()
        self._shortcuts, self._driver = Shortcuts(controller, self), Driver(controller, self)
        self.outliner.picked.connect(self._show_panel_for)
        listen(self, self._follow_project, controller.changed)
        listen(self, self._start_afresh, controller.opened)
        listen(self, self._tell_how_it_opened, self.files.read)
        listen(self, lambda text: dialogs.show_error(self, text), controller.failed)
        self.outliner.clip_dropped.connect(self.shot.drop_clip)
        self._follow_project()
        self.parts.restore()
        self.side_tabs.open(self.side_tabs.current or "Unpack")
        self.viewport.setFocus()

    def show_panel(self, title: str) -> QWidget:
        if not self.parts.is_shown("side"):
            self.parts.toggle("side")
        return self.side_tabs.open(title)

    def shut_down(self) -> None:
        """Stop the threads and remove the recovery file, without any question."""
        self.controller.close()
        self.recovery.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_drop_work():
            event.ignore()
            return
        self.parts.save()
        self.shut_down()
        event.accept()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.warn_if_changed_on_disk()
        super().changeEvent(event)

    def warn_if_changed_on_disk(self) -> None:
        if self.files.newly_changed_on_disk():
            text = f"Another program has changed {self.controller.document.path} since it was opened or saved here."
            self.banner.say([text], "file.reload", "file.save_as")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            # Later, or the program that the file came from would wait for our dialogs.
            QTimer.singleShot(0, self, partial(self._take_dropped, paths))

    def _take_dropped(self, paths: list[Path]) -> None:
        path, suffix = paths[0], paths[0].suffix.lower()
        add_clips = partial(retarget_actions.import_clips, self.controller, self, paths)
        uses: dict[str, Callable[[], object]] = {"Open": partial(self.files.open, path)}
        question = ""
        if suffix in TERRAIN_SUFFIXES and suffix not in readable_suffixes():
            uses = {"Use as Terrain": partial(self.importing.bring_in, Kind.TERRAIN, path)}
            if self.controller.walk:
                question = f"Is {path.name} ground to walk on, or a line to walk along?"
                uses["Use as Path"] = partial(self.importing.bring_in, Kind.PATH, path)
        elif suffix == ".csv" and self.controller.walk:
            question = f"Is {path.name} a path for this walk, or curves to open by themselves?"
            uses = {"Use as Path": partial(self.importing.bring_in, Kind.PATH, path), **uses}
        elif retarget_actions.takes_clips(self.controller):
            add_actors = partial(self.casting.add, paths)
            if all(each.suffix.lower() == PROJECT_SUFFIX for each in paths):
                question = f"Open {path.name} by itself, or add its actors to this scene?"
                uses["Add Actor" + "s" * (len(paths) > 1)] = add_actors
            elif any(each.is_dir() for each in paths):
                uses = {"Add Clips": add_clips}
            elif len(paths) > 1:
                question = f"Put the clips of these {len(paths)} files on this character, or add each as an actor?"
                uses = {"Add Clips": add_clips, "Add Actors": add_actors}
            elif suffix in clip_suffixes():
                question = f"Put the clips of {path.name} on this character, add it as an actor, or open it by itself?"
                uses = {"Add Clips": add_clips, "Add Actor": add_actors, **uses}
                if suffix in TERRAIN_SUFFIXES:
                    question += " If it is a set, use it as terrain."
                    uses["Use as Terrain"] = partial(self.importing.bring_in, Kind.TERRAIN, path)
        if answer := dialogs.choose(self, "Open", question, list(uses)) if len(uses) > 1 else next(iter(uses)):
            uses[answer]()

    def _open_or_add(self, path: Path) -> None:
        question = f"Open {path.name} by itself, or add it to this scene as an actor?"
        if answer := dialogs.choose(self, "Open", question, ["Open", "Add Actor"]):
            self.files.open(path) if answer == "Open" else self.casting.add([path])

    def _open_creature(self, project: Project) -> bool:
        return self.files.start_on(lambda: project, "Creature", is_work=True)

    def _show_graph(self) -> None:
        if not self.parts.is_shown("editors"):
            self.parts.toggle("editors")
        self.editors.show_graph(True)

    def _add_menus(self) -> None:
        bar = self.menuBar()
        # macOS's own bar would take the keys that the menus show, whichever editor the pointer is over.
        bar.setNativeMenuBar(False)
        self.menus = {title: ActionMenu(self.controller, title, bar) for title in MENUS}
        for menu in self.menus.values():
            bar.addMenu(menu)
        self._tools = QWidget()
        row = QHBoxLayout(self._tools)
        row.setContentsMargins(0, 1, 4, 1)
        row.setSpacing(3)
        for action_id in ("file.open", "file.save", "edit.undo", "edit.redo", "edit.palette"):
            row.addWidget(ActionButton(self.controller, action_id))
        row.addSpacing(8)
        row.addWidget(ActionButton(self.controller, "walk.bake", text="Bake"))
        row.addWidget(ActionButton(self.controller, "file.export", text="Export…"))
        bar.setCornerWidget(self._tools)

    def _follow_project(self) -> None:
        controller, walk = self.controller, self.controller.walk
        self.setWindowTitle(f"{controller.document.name.replace('[*]', '[*][*]')}[*] \N{EM DASH} Gait Studio")
        self.setWindowModified(controller.dirty)
        self.parts.set_mode(
            controller.in_shot_time, controller.shows_keys, controller.session.editor_view is EditorView.BOTH
        )
        before, self._shown_walk = self._shown_walk, (walk.name, walk.engine) if walk else None
        if walk and self._shown_walk != before:
            if self.banner.property("until_walk"):
                self.banner.hide()
            if self.side_tabs.current in ("", "Unpack", "Step"):
                self.side_tabs.open(_ENGINE_TABS[walk.engine])

        if (camera := controller.session.camera) != self._shown_camera:
            self._shown_camera = camera
            if camera:
                self.side_tabs.open("Camera")
        on_step_curve = controller.clip is not None and controller.clip.role == ClipRole.STEP_CURVE
        if on_step_curve != self._on_step_curve:
            self._on_step_curve = on_step_curve
            self.editors.show_graph(on_step_curve)  # its shape is all that matters, and a dope sheet hides that

    def _start_afresh(self) -> None:
        self.banner.hide()
        if walk := self.controller.walk:
            self.side_tabs.open(_ENGINE_TABS[walk.engine])

    def _show_panel_for(self, kind: str) -> None:
        walk = self.controller.walk
        if kind in (Kind.PATH, Kind.TERRAIN):
            self.side_tabs.open(kind.title())
        elif kind == Kind.WALK and walk and self.side_tabs.current in ("Path", "Terrain"):
            self.side_tabs.open(_ENGINE_TABS[walk.engine])

    def _tell_how_it_opened(self, warnings: Sequence[str]) -> None:
        just_read = self.controller.document.path is None and not self.controller.project.walks
        lines, actions = self.importing.how_it_was_read(warnings, just_read)
        self.banner.say(lines, *actions, with_next_step=just_read)
        self.banner.setProperty("until_walk", True)


def _dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]

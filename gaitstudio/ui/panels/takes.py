"""The Takes list of the Gaits panel, and the commands that add takes and direct them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from gaitstudio.controller import takes as commands
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import takes
from gaitstudio.errors import GaitError
from gaitstudio.jobs.adding_clips import AddedClips, clip_suffixes
from gaitstudio.jobs.takes import import_takes
from gaitstudio.model.takes import TakePart, TakeSet
from gaitstudio.model.walk import Engine
from gaitstudio.ui.panels.walk_rows import NameList, animations
from gaitstudio.ui.retarget.actions import report_added
from gaitstudio.ui.tasks import run_task, run_with_progress
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.window.files import end_gesture, file_filter


def install(controller: Controller, window: QWidget) -> None:
    def ask_files() -> None:
        if paths := dialogs.ask_open_paths(window, "Add Takes", file_filter("Animation", clip_suffixes())):
            add_take_files(controller, window, paths)

    def ask_folder() -> None:
        if path := dialogs.ask_folder(window, "Add a Folder of Takes"):
            add_take_files(controller, window, [path])

    def unpacks() -> bool:
        return controller.walk is not None and controller.walk.engine == Engine.UNPACK

    adding = partial(Action, menu="Walk/Takes", section="new", enabled=unpacks)
    directing = partial(Action, menu="Walk/Takes", section="direct", enabled=partial(commands.has_takes, controller))
    controller.actions.add(
        adding("take.add_files", "Add Takes…", ask_files, tip="Captures of starts, stops and turns, on any skeleton."),
        adding("take.add_folder", "Add a Folder of Takes…", ask_folder, tip="Every animation file in it."),
        directing(
            "take.pin",
            "Pin or Release Take",
            partial(commands.toggle_pin, controller),
            tip="Keep the take at the playhead when the path changes, or let the search choose there again.",
        ),
        directing(
            "take.swap",
            "Swap Take…",
            partial(_offer_swaps, controller, window),
            tip="Pin another take at the playhead. Those that fit best come first.",
        ),
        directing(
            "take.forbid",
            "Forbid Take",
            partial(commands.forbid, controller),
            tip="The take at the playhead never plays in this walk. Of a long capture, only that part.",
        ),
        directing(
            "take.cycles",
            "Play the Cycles Here",
            partial(commands.keep_for_cycles, controller),
            tip="In place of the take at the playhead, and of any other.",
        ),
    )


def add_take_files(controller: Controller, window: QWidget, paths: Sequence[Path]) -> None:
    end_gesture(controller)
    controller.pause()

    def done(added: AddedClips) -> None:
        if added.names:
            controller.edit("Add Takes", lambda _: added.project)
        controller.message.emit(f"Takes added: {len(added.names)}.")
        if added.refused or added.notes:
            report_added(
                window, added, "Add Takes", f"Takes added: {len(added.names)}. Left out: {len(added.refused)}."
            )

    work = partial(import_takes, controller.project, controller.session.walk or "", paths)
    run_task(window, "Adding takes", work, done, controller.failed.emit, abandon=True)


def _offer_swaps(controller: Controller, window: QWidget) -> None:
    if not (found := commands.swaps(controller)):
        raise GaitError("No other take can play here. Add more takes.")
    menu = QMenu(window)
    menu.setObjectName("Swap Take")
    menu.aboutToHide.connect(menu.deleteLater)
    for take in found:
        menu.addAction(literal(commands.take_title(controller, take.part)), partial(commands.swap, controller, take))
    menu.popup(QCursor.pos())


class TakeRows:
    def __init__(self, form: SettingsForm) -> None:
        self._form, self._controller, self.names = form, form.controller, NameList("Takes")
        some = partial(commands.has_takes, form.controller)
        form.section("Takes")
        form.note(
            "Add captures of starts, stops, turns and changes of gait. They play wherever they beat the cycles.",
            visible=lambda: not some(),
        )
        form.add(self.names, show_value=self._list, visible=some)
        form.button_row(
            form.push_button("Files…", partial(form.controller.run, "take.add_files"), "Add takes from files."),
            form.push_button("Folder…", partial(form.controller.run, "take.add_folder"), "Add a folder of takes."),
            form.clip_button("Clip", self._addable, self._add, "Use a clip of this character as a take."),
        )
        form.button_row(
            form.push_button("Remove Take", self._remove, "Take the chosen one out of the list. Its clip stays."),
            form.push_button("Forbid or Allow", self._toggle, "Whether the chosen take may play in this walk."),
            visible=some,
        )
        form.check(
            "Mirror takes",
            lambda: self._takes.mirror,
            lambda project, mirror: takes.set_takes(project, self._walk, mirror=mirror),
            visible=some,
            tip="A turn to the left also serves to the right.",
        )
        form.note("Right-click a take in the Gaits lane to pin, swap or forbid it.", visible=some)

    @property
    def _walk(self) -> str:
        return self._controller.session.walk or ""

    @property
    def _takes(self) -> TakeSet:
        return self._controller.project.walk(self._walk).gaits.takes

    @property
    def _chosen(self) -> str:
        return self._takes.clips[min(max(self.names.currentRow(), 0), len(self._takes.clips) - 1)]

    def _list(self) -> None:
        preview, clips = walk_preview(self._controller), self._controller.project.clips
        plays = Counter(take.part.clip for take in (preview.takes.played if preview and preview.takes else ()))
        states = {name: f"   plays {count}\N{MULTIPLICATION SIGN}" for name, count in plays.items()}
        for part in self._takes.forbidden:
            whole = part.clip in clips and part.last - part.first >= clips[part.clip].end - clips[part.clip].start
            states[part.clip] = "   forbidden" if whole else "   partly forbidden"
        self.names.show_names([name + states.get(name, "") for name in self._takes.clips])

    def _addable(self) -> list[str]:
        project = self._controller.project
        return [name for name in animations(project) if name not in self._takes.clips and not project.clip(name).stride]

    def _add(self, clip: str) -> None:
        work = partial(takes.add_takes, self._controller.project, self._walk, [clip])
        added, refused = run_with_progress(self._form, "Add Take", work)
        if refused:
            raise GaitError(refused[clip])
        self._controller.edit("Add Take", lambda _: added)

    def _remove(self) -> None:
        self._controller.edit("Remove Take", partial(takes.remove_take, walk_name=self._walk, clip=self._chosen))

    def _toggle(self) -> None:
        clip = self._controller.project.clip(self._chosen)
        if any(part.clip == clip.name for part in self._takes.forbidden):
            self._controller.edit("Allow Take", partial(takes.allow_take, walk_name=self._walk, clip=clip.name))
        else:
            whole = TakePart(clip.name, clip.start, clip.end)
            self._controller.edit("Forbid Take", partial(takes.forbid_take, walk_name=self._walk, part=whole))

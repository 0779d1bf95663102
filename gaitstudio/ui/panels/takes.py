"""The Takes list of the Gaits panel."""

from collections import Counter
from functools import partial

from gaitstudio.controller import takes as commands
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import takes
from gaitstudio.errors import GaitError
from gaitstudio.model.takes import TakePart, TakeSet
from gaitstudio.ui.panels.walk_rows import NameList, animations
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets.form import SettingsForm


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

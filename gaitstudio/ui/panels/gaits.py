"""The gait set of the walk that is shown: its idle, its cycles, its takes, and where one is forced."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import add_clip_at, walk_preview
from gaitstudio.edits import gaits, ties
from gaitstudio.edits.gait_proposal import with_proposed_gaits
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.model.gaits import ForcedGait, Gait
from gaitstudio.model.project import Project
from gaitstudio.model.results import PlacedGait
from gaitstudio.model.walk import Engine
from gaitstudio.ui.panels.gait_plot import GaitPlot
from gaitstudio.ui.panels.takes import TakeRows
from gaitstudio.ui.panels.walk_rows import NameList, WalkForm, animations, waypoint_choices
from gaitstudio.ui.shot.bars import gait_title
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets.bindings import in_shown_frames
from gaitstudio.ui.widgets.number import SPEED, WHOLE_FRAMES


class GaitsPanel(WalkForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.plot, self.cycles, self.forced = GaitPlot(controller), NameList("Cycles"), NameList("Forced gaits")
        self.require(
            lambda: controller.walk and controller.walk.engine == Engine.UNPACK,
            "A gait set blends an idle and cycles by speed and direction. Walk a clip along a path to start one.",
            "walk.along_path",
        )
        self._add_set()
        self._add_chosen()
        self.takes = TakeRows(self)
        self._add_forced()
        self.plot.picked.connect(self._pick)
        for names in (self.cycles, self.forced):
            names.picked.connect(self.refresh)

    @property
    def _gait(self) -> Gait:
        listed = gaits.gaits_of(self._walk)
        return listed[min(max(self.cycles.currentRow(), 0), len(listed) - 1)]

    def _placed(self, clip: str) -> PlacedGait | None:
        preview = walk_preview(self.controller)
        return (
            next((gait for gait in preview.mix.gaits if gait.clip == clip), None) if preview and preview.mix else None
        )

    def _add_set(self) -> None:
        self.section()
        self.add(self.plot, visible=lambda: self._walk.has_gait_set)
        self.note(
            "One cycle serves the whole path. Add an idle to stand in, and a run for speed.",
            visible=lambda: not self._walk.has_gait_set,
        )
        self.choice(
            "Idle",
            lambda: self._walk.gaits.idle,
            lambda project, clip: gaits.set_idle(project, self._walk.name, clip),
            lambda: {None: "None"} | {name: name for name in animations(self.controller.project)},
            tip="Plays while the character stands, with its feet held.",
        )
        self.add(self.cycles, show_value=self._list_cycles)
        self.button_row(
            self.clip_button("Add", self._addable, self._add, "Another cycle: a run, a strafe, a walk backwards."),
            self.push_button("Remove", self._remove, "Take the chosen cycle out of the set. Its clip stays."),
            self.push_button("Mirror", self._mirror, "Add the chosen cycle's mirror image, such as the other strafe."),
            self.push_button("Propose", self._propose, "Measure every clip, and add those that suit this walk."),
        )

    def _add_chosen(self) -> None:
        def set_field(field: str, project: Project, value: Any) -> Project:
            return gaits.set_gait(project, self._walk.name, self._gait.clip, **{field: value})

        def takeover() -> float:
            return placed.takeover if (placed := self._placed(self._gait.clip)) else 0.0

        self.section(visible=lambda: len(gaits.gaits_of(self._walk)) > 1)
        self.number(
            "Takes over at",
            lambda: self._gait.takeover,
            partial(set_field, "takeover"),
            SPEED.within(0.01),
            auto=takeover,
            visible=lambda: 0 < takeover() < float("inf"),
            tip="From this speed on, the chosen cycle replaces the slower one. Clear it to have it chosen.",
        )
        self.check(
            "Only where forced",
            lambda: self._gait.forced_only,
            partial(set_field, "forced_only"),
            tip="Speed and direction never choose this cycle.",
        )

    def _add_forced(self) -> None:
        def some() -> bool:
            return bool(self._walk.gaits.forced)

        self.section("Forced gaits")
        self.note("Play a sneak or a formal walk over a stretch, whatever the speed.", visible=lambda: not some())
        self.add(self.forced, show_value=self._list_forced, visible=some)
        for label, field in (("From frame", "start"), ("To frame", "end")):
            frame = in_shown_frames(
                self.controller, partial(self._forced_frame, field), partial(self._move_forced, field)
            )
            self.number(label, *frame, WHOLE_FRAMES, visible=some)
        self.choice(
            "Tied to",
            lambda: ties.tied_point(self.controller.project.path(self._walk.path), self._forced.start),
            self._tie_forced,
            lambda: waypoint_choices(self.controller),
            visible=some,
            tip="Tied to a waypoint, the stretch keeps its place when the path is retimed.",
        )
        self.button_row(
            self.clip_button(
                "Force at Playhead",
                lambda: animations(self.controller.project),
                self._force,
                "For two seconds. Drag its ends in the Gaits lane.",
            ),
            self.push_button("Release", self._release, "Let the speed choose there again."),
        )

    def _list_cycles(self) -> None:
        lines = []
        for gait in gaits.gaits_of(self._walk):
            placed = self._placed(gait.clip)
            lines.append(gait_title(gait.clip) + (f"   {SPEED.show(placed.speed)}" if placed else ""))
        self.cycles.show_names(lines)
        self.plot.chosen = self._gait.clip
        self.plot.update()

    def _pick(self, clip: str) -> None:
        names = [gait.clip for gait in gaits.gaits_of(self._walk)]
        if clip in names:
            self.cycles.setCurrentRow(names.index(clip))
            self.refresh()

    def _addable(self) -> list[str]:
        project = self.controller.project
        used = {name for gait in gaits.gaits_of(self._walk) for name in (gait.clip, project.clip(gait.clip).origin)}
        return [name for name in animations(project) if name not in used]

    def _edit_slowly(self, label: str, change: Callable[[Project, str, Cancel], Project]) -> None:
        project, walk = self.controller.project, self._walk.name
        try:
            changed = run_with_progress(self, label, partial(change, project, walk))
        except GaitError as error:
            self.controller.message.emit(str(error))
            return
        if changed is project:
            self.controller.message.emit("No other clip suits this walk. Add one by hand, or import more clips.")
        self.controller.edit(label, lambda _: changed)

    def _add(self, clip: str) -> None:
        self._edit_slowly("Add Gait", lambda project, walk, _: gaits.add_gait(project, walk, clip)[0])

    def _mirror(self) -> None:
        clip = self._gait.clip
        self._edit_slowly("Mirror Gait", lambda project, walk, _: gaits.add_mirrored_gait(project, walk, clip)[0])

    def _propose(self) -> None:
        self._edit_slowly("Propose Gaits", with_proposed_gaits)

    def _remove(self) -> None:
        self.controller.edit(
            "Remove Gait", lambda project: gaits.remove_gait(project, self._walk.name, self._gait.clip)
        )

    @property
    def _forced_row(self) -> int:
        return min(max(self.forced.currentRow(), 0), len(self._walk.gaits.forced) - 1)

    @property
    def _forced(self) -> ForcedGait:
        return self._walk.gaits.forced[self._forced_row]

    def _list_forced(self) -> None:
        self.forced.show_names([gait_title(each.clip) for each in self._walk.gaits.forced])

    def _forced_frame(self, field: str) -> float:
        time, preview = getattr(self._forced, field), walk_preview(self.controller)
        return preview.path.frame_of(time) if preview and preview.path else time.frame

    def _move_forced(self, field: str, project: Project, frame: float) -> Project:
        preview = walk_preview(self.controller)
        if preview is None or preview.path is None:
            return project
        time = ties.moved(
            getattr(project.walk(self._walk.name).gaits.forced[self._forced_row], field), preview.path, frame
        )
        return gaits.set_forced(project, self._walk.name, self._forced_row, **{field: time})

    def _tie_forced(self, project: Project, point: int | None) -> Project:
        if (path := self.controller.current_preview().path) is None:
            return project
        project, start = ties.tied(project, path, self._forced.start, point)
        project, end = ties.tied(project, path, self._forced.end, point)
        return gaits.set_forced(project, self._walk.name, self._forced_row, start=start, end=end)

    def _force(self, clip: str) -> None:
        add_clip_at(self.controller, None, clip, float(round(self.controller.frame)))

    def _release(self) -> None:
        if self._walk.gaits.forced:
            self.controller.edit(
                "Release Gait", lambda project: gaits.remove_forced(project, self._walk.name, self._forced_row)
            )

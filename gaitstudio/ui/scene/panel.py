"""The active actor among the others, and the scene's clock."""

from dataclasses import replace
from functools import partial
from typing import Any

from gaitstudio.controller import items
from gaitstudio.controller.actors import has_company, led_by, other_actors
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.actors import MAX_GAP_METRES, set_actor
from gaitstudio.edits.scene_clock import set_first_frame, set_scene_range, set_scene_rate
from gaitstudio.formats.rates import exact_rate
from gaitstudio.limits import MAX_ACTOR_SCALE, MIN_ACTOR_SCALE
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.model.walk import Formation, Leader
from gaitstudio.ui.panels.walk_report import FrameList, Line, notice_line
from gaitstudio.ui.panels.walk_rows import RATE
from gaitstudio.ui.widgets.bindings import Getter, Setter
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import METRES, PERCENT, WHOLE_FRAMES

PLACES = {Formation.BEHIND: "Behind him", Formation.LEFT: "On his left", Formation.RIGHT: "On his right"}
MIN_GAP_METRES = 0.01
NO_CLASHES = "Nobody clashes. Where two actors cannot keep out of each other's way, it is listed here."


class ScenePanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.clashes = FrameList(controller, "Clashes", "warning", 4, NO_CLASHES)
        self.section("Actor")
        self.text("Name", lambda: controller.project.active, self._rename)
        self.number("Scale", *self._field("scale"), PERCENT.within(MIN_ACTOR_SCALE, MAX_ACTOR_SCALE))
        self.buttons("actor.add", "actor.duplicate")
        self._add_company()
        self._add_clock()

    def _add_company(self) -> None:
        controller = self.controller
        self.section("Among the others", visible=lambda: has_company(controller))
        self.check(
            "Avoid the others",
            *self._field("avoids"),
            tip="He steps out of their way, and still reaches every mark on time. Off, he keeps to his path.",
        )
        self.readout("Detour", self._detour, tip="How far he leaves his path, at most.")
        self.choice(
            "Goes with",
            lambda: self._leader and self._leader.actor,
            lambda project, name: led_by(controller, name and replace(self._leader or Leader(name), actor=name))(
                project
            ),
            lambda: {None: "Nobody: his own path", **{name: name for name in other_actors(controller)}},
            visible=lambda: controller.walk and controller.walk.path,
        )
        self.choice("Place", *self._leader_field("place"), PLACES, visible=lambda: self._leader)
        self.number(
            "Gap",
            *self._leader_field("gap"),
            METRES.within(MIN_GAP_METRES, MAX_GAP_METRES),
            auto=lambda: None,
            visible=lambda: self._leader,
            tip="Clear it for a gap that suits their sizes.",
        )
        self.buttons("actor.look_at", "actor.scatter")
        self.add(self.clashes, show_value=lambda: self.clashes.show_lines(self._clash_lines()))

    def _add_clock(self) -> None:
        controller = self.controller

        def shown_range() -> tuple[float, float]:
            first, last = map(controller.scene_timebase.shown, controller.frame_range)
            return round(first), round(last)

        def set_end(end: int, project: Project, frame: float | None) -> Project:
            first, last = project.scene.frame_range or shown_range()
            return set_scene_range(project, None if frame is None else (first, frame) if end else (frame, last))

        def stated_end(end: int) -> float | None:
            stated = controller.project.scene.frame_range
            return stated[end] if stated else None

        def shown_end(end: int) -> float:
            return shown_range()[end]

        self.section("Clock", visible=lambda: controller.walk)
        self.number(
            "Frame rate",
            lambda: controller.project.scene.fps and float(controller.project.scene.fps),
            lambda project, fps: set_scene_rate(project, fps and exact_rate(fps)),
            RATE,
            auto=lambda: controller.fps * controller.scene_timebase.ratio,
            tip="Of the timeline and the export, whatever the clips' rates. Nobody's pace changes.",
        )
        self.number(
            "First frame",
            lambda: controller.project.scene.first_frame,
            set_first_frame,
            WHOLE_FRAMES,
            auto=lambda: None if controller.project.scene.frame_range else shown_end(0),
            tip="The number of the frame on which the first walk starts, such as 1001.",
        )
        for end, label in enumerate(("Range from", "Range to")):
            self.number(
                label,
                partial(stated_end, end),
                partial(set_end, end),
                WHOLE_FRAMES,
                auto=partial(shown_end, end),
                tip="The frames that are played and exported. Clear it to take in every walk.",
            )

    @property
    def _leader(self) -> Leader | None:
        return self.controller.walk.leader if self.controller.walk else None

    def _field(self, name: str) -> tuple[Getter, Setter]:
        return (
            lambda: getattr(self.controller.project.actor, name),
            lambda project, value: set_actor(project, project.active, **{name: value}),
        )

    def _leader_field(self, name: str) -> tuple[Getter, Setter]:
        def edit(project: Project, value: Any) -> Project:
            return led_by(self.controller, self._leader and replace(self._leader, **{name: value}))(project)

        return lambda: getattr(self._leader, name), edit

    def _rename(self, project: Project, name: str) -> Project:
        items.rename(self.controller, Kind.ACTOR, project.active, name)
        return self.controller.project

    def _detour(self) -> str:
        his = self.controller.performance
        return f"{his.detour:.2f} m" if his and his.detour else "None"

    def _clash_lines(self) -> list[Line]:
        controller = self.controller
        clashes = controller.solved.clashes if controller.solved else ()
        return [notice_line(controller, controller.scene_timebase.own_notice(clash.notice)) for clash in clashes]

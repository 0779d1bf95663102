"""The Step panel: every setting of the leg step engine."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.driving import is_driving
from gaitstudio.edits.stepping import set_gait, set_leg, set_step
from gaitstudio.engines.stepper.rules import Sizes, sizes_of, usual_gait
from gaitstudio.formats.rates import exact_rate
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.step_settings import GaitPreset, LegSettings
from gaitstudio.pipeline.step import walk_fps
from gaitstudio.ui.panels.walk_report import add_check
from gaitstudio.ui.panels.walk_rows import RATE, WalkForm, add_key_legend, add_root_motion, require_live_walk
from gaitstudio.ui.stepping.chart import FootfallChart
from gaitstudio.ui.stepping.groups import GroupTable
from gaitstudio.ui.stepping.natural_rows import add_natural_rows
from gaitstudio.ui.stepping.shown import stepped_walk
from gaitstudio.ui.widgets.bindings import Getter, Setter, walk_field
from gaitstudio.ui.widgets.number import FRAMES, METRES, SECONDS, Number

CUSTOM = "custom"
_SIZES = (
    ("Stand radius", "stand_radius", METRES, "The red circle. A foot inside it is content."),
    ("Step radius", "step_radius", METRES, "The yellow circle. A foot outside it steps as soon as it may."),
    ("Idle time", "idle_time", SECONDS, "How long a foot waits between the circles before it steps home."),
    ("Step time", "step_time", SECONDS, "How long a foot is in the air."),
    ("Step height", "step_height", METRES, "What 1 on the step curve stands for."),
)
_MANNERS = (
    ("Keep a rhythm", "keep_rhythm", "Groups step together and evenly, and land as far ahead as they lift behind."),
    ("Quicken to keep up", "quicken", "Shorten the step time rather than leave a foot out of reach."),
    ("Look ahead on the path", "look_ahead", "Aim where the body will be. Off, aim by its present speed and turn."),
)


class StepPanel(WalkForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        require_live_walk(self)
        self.require(
            lambda: stepped_walk(controller),
            "Leg stepping needs no animation: give a rig a path, and it decides when and where each leg steps.",
            "walk.step",
            "step.build",
        )
        self.require(
            lambda: controller.project.rig.legs,
            "No legs were found in this rig. Pick its feet in the Rig panel, or build a creature.",
            "step.build",
        )
        self.section()
        add_key_legend(self)
        self.buttons("walk.bake", "walk.revert", "step.drive", primary="walk.bake")
        add_check(self)
        self.add(FootfallChart(controller), visible=self._by_radius)
        add_natural_rows(self)

        self.section("Steps", visible=self._by_radius)
        for label, name, number, tip in _SIZES:
            self.number(label, *self._setting(name), number.within(0), partial(self._size, name), tip=tip)
        self.buttons("step.curve.edit", "step.curve.reset")

        self.section("Gait", visible=self._by_radius)
        self.choice("Gait", self._gait, self._set_gait, self._gaits, tip="Which legs step together.")
        self.groups = GroupTable(controller)
        self.add(self.groups, show_value=self.groups.refresh, tip="Click to put a leg in a group. Groups take turns.")
        for label, name, tip in _MANNERS:
            self.check(label, *self._setting(name), tip=tip)

        self.section("Body", visible=self._by_radius)
        self.check("Height follows the feet", *self._setting("body_height"))
        self.check("Tilt follows the feet", *self._setting("body_tilt"))
        smoothing = partial(self._size, "body_smoothing")
        self.number("Smoothing", *self._setting("body_smoothing"), SECONDS.within(0), smoothing)

        self._add_leg_rows()
        self.section("Source")
        self.choice("Path", self._path, self._set_path, lambda: {name: name for name in controller.project.paths})
        self.choice(
            "Stance", *walk_field(controller, "clip"), self._stances, tip="The pose to stand in, and the facing."
        )
        self.number(
            "On frame",
            *self._setting("stance_frame"),
            FRAMES,
            lambda: None,
            visible=lambda: self._walk.clip,
            tip="Stand as on this frame of the clip. Clear it to use the clip's average pose.",
        )
        self.number(
            "Frame rate",
            lambda: self._walk.step.fps and float(self._walk.step.fps),
            lambda project, fps: set_step(project, self._walk.name, fps=fps and exact_rate(fps)),
            RATE,
            lambda: float(walk_fps(controller.project, self._walk)),
            tip="Of the result. Clear it to use the rate of the stance clip or the keyed path.",
        )
        add_root_motion(self)

    def _add_leg_rows(self) -> None:
        self.section("One leg", collapsed=True, visible=self._by_radius)
        self._leg = self.add(QComboBox(), "Leg", self._list_legs)
        self._leg.activated.connect(self.refresh)
        self.vector("Home offset", *self._leg_setting("home_offset"), Number("m", decimals=2, step=0.005), size=2)
        for label, name in (("Its stand radius", "stand_radius"), ("Its step radius", "step_radius")):
            self.number(label, *self._leg_setting(name), METRES.within(0), partial(self._size, name))

    def refresh(self) -> None:
        self.setEnabled(not is_driving(self.controller))  # another edit would end the drive
        super().refresh()

    def _setting(self, name: str) -> tuple[Getter, Setter]:
        return (
            lambda: getattr(self._walk.step, name),
            lambda project, value: set_step(project, self._walk.name, **{name: value}),
        )

    def _leg_setting(self, name: str) -> tuple[Getter, Setter]:
        return (
            lambda: getattr(self._walk.step.legs.get(self._leg.currentText(), LegSettings()), name),
            lambda project, value: set_leg(project, self._walk.name, self._leg.currentText(), **{name: value}),
        )

    def _size(self, name: str) -> float:
        sizes: Sizes = sizes_of(self.controller.project.rig, self._walk.step)
        return float(getattr(sizes, name))

    def _list_legs(self) -> None:
        names = [leg.name for leg in self.controller.project.rig.legs]
        if names != [self._leg.itemText(index) for index in range(self._leg.count())]:
            self._leg.clear()
            self._leg.addItems(names)

    def _gait(self) -> Any:
        return CUSTOM if self._walk.step.groups is not None else self._walk.step.gait

    def _set_gait(self, project: Project, gait: Any) -> Project:
        return project if gait == CUSTOM else set_gait(project, self._walk.name, gait)

    def _gaits(self) -> dict[Any, str]:
        gaits: dict[Any, str] = {None: f"auto ({usual_gait(len(self.controller.project.rig.legs))})"}
        gaits |= {gait: gait.title() for gait in GaitPreset}
        return gaits | ({CUSTOM: "Custom"} if self._gait() == CUSTOM else {})

    def _by_radius(self) -> bool:
        return self._walk.step.natural is None

    def _path(self) -> str:
        return self._walk.path

    def _set_path(self, project: Project, name: str) -> Project:
        return project.with_walk(replace(self._walk, path=name))

    def _stances(self) -> dict[str | None, str]:
        clips = self.controller.project.clips.values()
        return {None: "Rest pose"} | {clip.name: clip.name for clip in clips if clip.role is ClipRole.ANIMATION}

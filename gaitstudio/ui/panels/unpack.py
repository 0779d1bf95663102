"""The settings and the report of a walk that lays a cycle along a path."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton

from gaitstudio.controller.controller import Controller
from gaitstudio.edits import walks
from gaitstudio.edits.cycles import derived_cycle, use_clip
from gaitstudio.engines.unpack.gait_set.cadence import SPEEDING_SHARE
from gaitstudio.errors import GaitError
from gaitstudio.formats.names import short_name
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine, FootPlacement
from gaitstudio.pipeline.contacts import moving_clips
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.unpack import NATURAL_SHARE, default_controls, placement_of
from gaitstudio.ui.panels import walk_report as report
from gaitstudio.ui.panels.walk_actions import STRIDE_SWITCHES
from gaitstudio.ui.panels.walk_rows import WalkForm, add_key_legend, add_root_motion, require_live_walk
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets.bindings import Getter, Setter
from gaitstudio.ui.widgets.number import DEGREES, FRAMES, METRES, PERCENT, SPEED

MIN_CYCLE_METRES = 0.001  # the cycle is repeated once for each such distance
_CONTROLS_HEIGHT = 104

_Range = tuple[float, float]


class UnpackPanel(WalkForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._compared: tuple[Preview, float] | None = None
        self.plants = report.FrameList(controller, "Plants")
        self.controls = QListWidget()
        self._add_requirements()
        self._add_result()
        self._add_cycle()
        self._add_gait()
        self._add_path_range()
        self._add_controls()
        self._add_slide()

    @property
    def _preview(self) -> Preview | None:
        return report.solved_preview(self.controller)

    def _add_requirements(self) -> None:
        controller = self.controller
        self.require(
            lambda: controller.walk or moving_clips(controller.project) or not controller.project.rig.legs,
            "Give this character clips from any other skeleton, or let it step by itself.",
            "file.import_clips",
            "walk.step",
            "clip.new",
        )
        self.require(
            lambda: controller.walk or controller.clip,
            "Open a character with a walk cycle, or key one in a new clip.",
            "file.open",
            "clip.new",
        )
        require_live_walk(self)
        self.require(
            lambda: controller.walk,
            "Repeat this clip along a path, with its feet planted. It may be on the spot or a travelling capture.",
            "walk.along_path",
            "walk.capture_to_cycle",
            "walk.travel_to_root",
            "walk.travel_to_hips",
        )
        self.require(
            lambda: self._walk.engine == Engine.UNPACK,
            "This walk repeats no cycle. To unpack one, pick a clip in the list.",
        )

    def _add_result(self) -> None:
        controller = self.controller
        self.section()
        self.note("Unpack repeats the cycle along the path. Its keys make the contact curves:")
        add_key_legend(self)
        self.choice("Cycle", lambda: self._walk.clip, self._use_clip, self._cycles, tip="The clip that is repeated.")
        self.choice(
            "Path",
            lambda: self._walk.path,
            lambda project, path: walks.set_path(project, self._walk.name, path),
            lambda: {name: name for name in controller.project.paths},
        )
        add_root_motion(self)
        self.buttons("walk.bake", "walk.revert", primary="walk.bake")
        self.warnings = report.add_check(self)

    def _add_cycle(self) -> None:
        controller = self.controller

        def stride(part: str) -> float | None:
            return getattr(self._preview.stride, part) if self._preview and self._preview.stride else None

        self.section("Cycle", collapsed=True)
        self._range("Start", "End", "cycle_range", self._cycle_range, "The two poses must be the same.")
        self.number(
            "Distance",
            *self._setting("distance"),
            METRES.within(MIN_CYCLE_METRES),
            auto=partial(stride, "distance"),
            tip="How far one cycle travels. Clear it to use the measured distance.",
        )
        self.number(
            "Direction",
            *self._setting("direction"),
            DEGREES,
            auto=partial(stride, "direction"),
            tip="The way that the cycle travels, from +X towards +Y. Clear it to use the measured direction.",
        )
        self.readout("Own speed", self._own_speed, tip="At this speed the cycle keeps its own timing and stride.")
        self.buttons(
            "walk.analyse", "walk.analyse_range", visible=lambda: derived_cycle(controller.project, controller.walk)
        )

    def _add_gait(self) -> None:
        def single() -> bool:
            return not self._walk.has_gait_set

        def on_footprints() -> bool:
            return self._placement() is FootPlacement.FOOTPRINTS

        self.section("Stride")
        self.choice(
            "Place feet",
            self._placement,
            self._setting("placement")[1],
            {FootPlacement.FOOTPRINTS: "On footprints", FootPlacement.AS_KEYED: "As keyed"},
            enabled=lambda: single() and self._walk.unpack.prevent_slip,
            tip="On footprints, stride and cadence adapt to the path. As keyed, every key rides on the root.",
        )
        self.note("An idle or a second gait needs footprints.", visible=lambda: not single())
        self.buttons("walk.one_cycle", visible=lambda: not single())
        self.number(
            "Stride share",
            *self._setting("stride_share"),
            PERCENT.within(0, 1),
            auto=lambda: NATURAL_SHARE if single() else SPEEDING_SHARE,
            enabled=lambda: not self._walk.unpack.sync_speed,
            visible=on_footprints,
            tip="How much of a change of speed goes into longer steps rather than quicker ones.",
        )
        self.note("Of any extra speed, this share makes the steps longer, and the rest quicker.", visible=on_footprints)
        for name, (label, tip) in STRIDE_SWITCHES.items():
            self.check(label, *self._setting(name), tip=tip)

    def _setting(self, name: str) -> tuple[Getter, Setter]:
        def edit(project: Project, value: Any) -> Project:
            return walks.set_unpack(project, self._walk.name, **{name: value})

        return lambda: getattr(self._walk.unpack, name), edit

    @property
    def _cycle(self) -> Clip | None:
        return self.controller.project.clips.get(self._walk.clip or "")

    def _placement(self) -> FootPlacement | None:
        if self._walk.has_gait_set:
            return FootPlacement.FOOTPRINTS
        return placement_of(self._cycle, self._walk.unpack) if self._cycle else None

    def _add_path_range(self) -> None:
        self.section("Part of the path", collapsed=True)
        self._range("From frame", "To frame", "path_range", self._path_range, "Only this part of the path is walked.")
        self.note(
            lambda: f"Footprints moved by hand: {len(self._walk.footprint_edits)}.",
            visible=lambda: self._walk.footprint_edits,
        )
        self.buttons("footprint.reset_all")

    def _add_controls(self) -> None:
        self.section("Controls", collapsed=True)
        self.check(
            "Recognise controls",
            lambda: self._walk.unpack.controls is None,
            lambda project, on: walks.set_unpack(project, self._walk.name, controls=None if on else self._carried()),
            tip="Controls hang directly from the root, and are carried along the path. Other channels are copied.",
        )
        self.controls.setFixedHeight(_CONTROLS_HEIGHT)
        self.controls.setAccessibleName("Controls")
        self.controls.itemChanged.connect(self._tick_control)
        self.add(self.controls, show_value=self._show_controls)

    def _add_slide(self) -> None:
        self.section("Slide per plant", collapsed=True)
        self.readout("Worst slide", lambda: report.slide_summary(self._preview), tip="How far a planted foot moves.")
        self.compare_button = QPushButton("Compare with Locking Off")
        self.compare_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.compare_button.clicked.connect(self._compare)
        self.add(
            self.compare_button,
            enabled=lambda: self._preview and self._walk.unpack.prevent_slip,
            tip="Measure the same walk with Prevent slip off. Turn that off to watch it.",
        )
        self.readout("Locking off", self._comparison, visible=self._comparison)
        self.add(
            self.plants,
            show_value=lambda: self.plants.show_lines(report.plant_lines(self._preview, self.controller.timebase)),
        )

    def _range(self, first: str, last: str, setting: str, automatic: Callable[[], _Range | None], tip: str) -> None:
        def typed(end: int) -> float | None:
            frames = getattr(self._walk.unpack, setting)
            return None if frames is None else frames[end]

        def measured(end: int) -> float | None:
            return frames[end] if (frames := automatic()) else None

        def edit(end: int, project: Project, frame: float | None) -> Project:
            frames, whole = getattr(project.walk(self._walk.name).unpack, setting), automatic()
            # Without the automatic range to fall back on, clearing either end clears both.
            new = None if frame is None and not whole else walks.with_end(frames, whole or (0.0, 0.0), end, frame)
            return walks.set_unpack(project, self._walk.name, **{setting: new})

        for end, label in enumerate((first, last)):
            self.number(label, partial(typed, end), partial(edit, end), FRAMES, auto=partial(measured, end), tip=tip)

    def _cycle_range(self) -> _Range | None:
        if self._walk.unpack.cycle_range is None and self._preview and not self.controller.busy:
            return self._preview.cycle_range
        cycle = self.controller.project.clips.get(self._walk.clip or "")
        return (cycle.start, cycle.end) if cycle else None

    def _path_range(self) -> _Range | None:
        """The path's own range, which is known only while the whole path is walked."""
        controller = self.controller
        if self._preview is None or self._walk.unpack.path_range is not None:
            return None
        return controller.performance.span if controller.performance else controller.frame_range

    def _own_speed(self) -> str:
        speed = report.own_speed(self._walk, self._preview)
        return "\N{EM DASH}" if speed is None else SPEED.show(speed)

    def _cycles(self) -> dict[str, str]:
        kinds, clips = (ClipRole.ANIMATION, ClipRole.CYCLE), self.controller.project.clips
        return {name: short_name(name) for name, clip in clips.items() if clip.role in kinds or name == self._walk.clip}

    def _use_clip(self, project: Project, clip: str) -> Project:
        name = self._walk.name
        return run_with_progress(self, f"Analysing {clip}", lambda _: use_clip(project, name, clip))

    def _carried(self) -> tuple[str, ...]:
        controls, project = self._walk.unpack.controls, self.controller.project
        return (
            tuple(default_controls(project.rig, project.clip(self._walk.clip or ""))) if controls is None else controls
        )

    def _show_controls(self) -> None:
        cycle = self.controller.project.clips.get(self._walk.clip or "")
        carried = self._carried() if cycle else ()
        listed = [self.controls.item(row) for row in range(self.controls.count())]
        self.controls.blockSignals(True)
        if {item.text() for item in listed} != (targets := set(cycle.parts if cycle else ())):
            self.controls.clear()
            listed = [
                QListWidgetItem(name, self.controls) for name in sorted(targets, key=lambda t: (t not in carried, t))
            ]
        for item in listed:
            item.setCheckState(Qt.CheckState.Checked if item.text() in carried else Qt.CheckState.Unchecked)
        self.controls.blockSignals(False)

    def _tick_control(self, item: QListWidgetItem) -> None:
        others = tuple(name for name in self._carried() if name != item.text())
        controls = (*others, item.text()) if item.checkState() == Qt.CheckState.Checked else others
        self.controller.edit(
            "Set Controls", lambda project: walks.set_unpack(project, self._walk.name, controls=controls)
        )

    def _compare(self) -> None:
        try:
            locked, name = self.controller.current_preview(), self._walk.name
            project = self.controller.project.with_walk(report.unlocked(self._walk))
            self._compared = (
                locked,
                run_with_progress(self, "Measuring", partial(preview_walk, project, name)).worst_slide,
            )
        except GaitError as error:
            self.controller.message.emit(str(error))
        self.refresh()

    def _comparison(self) -> str:
        """The slide with locking off; empty once the walk has changed."""
        if self._compared is None or self._compared[0] is not self._preview:
            return ""
        return f"{report.SLIDE.show(self._compared[1])} at worst"

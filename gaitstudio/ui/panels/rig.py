"""What was recognised in the character, and the means to correct each part."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem

from gaitstudio.controller.controller import Controller
from gaitstudio.edits import rigs
from gaitstudio.edits.cycles import with_rig
from gaitstudio.errors import GaitError
from gaitstudio.formats.space import UNITS, unit_label
from gaitstudio.jobs.correcting_units import corrected_units
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.model.source import Source
from gaitstudio.rig.recognition.limbs import MAX_SEGMENTS
from gaitstudio.ui.panels.arms import add_arm_rows
from gaitstudio.ui.panels.meshes import add_mesh_rows
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.bindings import Setter
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import DEGREES, METRES

ROW_HEIGHT = 20
MAX_ROWS = 6  # shown without scrolling
SEGMENTS = {0: "None: a loose foot"} | {count: str(count) for count in range(1, MAX_SEGMENTS + 1)}


class RigPanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.legs = QTreeWidget()
        self._listed: Rig | None = None
        self._leg_name = ""  # of the leg whose rows are shown; a biped's legs may change places
        self.require(
            lambda: len(self._rig.skeleton), "Open a character to see its legs, arms, body and root.", "file.open"
        )
        self._add_legs()
        self._add_leg()
        add_arm_rows(self, "l", "Left")
        add_arm_rows(self, "r", "Right")
        self._add_body()
        add_mesh_rows(self)
        self._add_file()

    @property
    def _rig(self) -> Rig:
        return self.controller.project.rig

    @property
    def _index(self) -> int:
        return next((index for index, leg in enumerate(self._rig.legs) if leg.name == self._leg_name), 0)

    @property
    def _leg(self) -> Leg:
        return self._rig.legs[self._index]

    def _add_legs(self) -> None:
        self.section("Legs")
        self.legs.setAccessibleName("Legs")
        self.legs.setHeaderLabels(["Leg", "Hip", "Foot"])
        self.legs.setRootIsDecorated(False)
        self.legs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.legs.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.legs.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.legs.itemClicked.connect(self._choose_leg)
        self.add(self.legs, show_value=self._show_legs, visible=lambda: self._rig.legs)
        self.note(
            "No legs were found. Pick a foot in the viewport, or below, and add it.", visible=lambda: not self._rig.legs
        )
        self.choice(
            "Add a leg at",
            lambda: None,
            self._correct(rigs.add_leg),
            lambda: self._joints("choose its foot…"),
            tip="The ankle, or the tip of a pointed leg.",
        )
        self._picked_buttons({"Add Leg": rigs.add_leg, "Set Foot": self._on_leg(rigs.set_foot)})
        self._picked_buttons({"Set Body": rigs.set_body, "Set Root": rigs.set_root})
        self.note(self._picked_note)

    def _add_leg(self) -> None:
        def of_leg(edit: Callable[[Rig, int, Any], Rig]) -> Setter:
            return self._correct(self._on_leg(edit))

        self.section("Selected leg", visible=lambda: self._rig.legs)
        self.choice("Foot", lambda: self._leg.foot, of_leg(rigs.set_foot), self._joints)
        self.choice(
            "Segments",
            lambda: len(self._leg.chain),
            of_leg(rigs.set_segments),
            SEGMENTS,
            tip="How many bones above the foot IK may turn.",
        )
        self.choice(
            "Control",
            lambda: self._rig.skeleton.indices.get(self._leg.control),
            of_leg(rigs.set_control),
            partial(self._joints, "Made by the analysis"),
            tip="On a hand-made IK rig, the joint whose typed keys plant this foot.",
        )
        self.choice(
            "IK target",
            lambda: self._leg.target,
            of_leg(rigs.set_target),
            partial(self._joints, "None"),
            visible=lambda: self._leg.control in self._rig.skeleton.indices,
            tip="The joint that the foot follows: the control itself, or one of a foot roll below it.",
        )
        remove = self._push("Remove Leg", lambda rig: rigs.remove_leg(rig, self._index))
        self.add(remove)

    def _add_body(self) -> None:
        self.section("Body")
        self.choice(
            "Body",
            lambda: self._rig.body,
            self._correct(rigs.set_body),
            self._joints,
            tip="The joint that carries the trunk.",
        )
        self.choice(
            "Root",
            lambda: self._rig.root,
            self._correct(rigs.set_root),
            partial(self._joints, "None: a virtual root"),
            tip="The joint above the body that stays on the ground.",
        )
        self.number(
            "Forward",
            lambda: self._rig.forward,
            lambda project, angle: project.with_character(rig=rigs.set_forward(project.rig, angle)),
            DEGREES,
            tip="The way that the rest pose faces: 0° is +X, 90° is +Y and -90° is -Y.",
        )
        self.readout("Leg length", lambda: METRES.show(self._rig.leg_length), tip="Default distances scale with it.")

    def _add_file(self) -> None:
        self.section("File", visible=lambda: self.controller.project.source)
        self.readout("Name", lambda: self._source.file_name)
        self.choice(
            "Unit",
            lambda: self._source.unit,
            lambda project, unit: self._reimport(project, unit, self._source.up),
            lambda: {unit: self._marked(unit_label(unit), unit == self._source.unit) for unit in self._units()},
        )
        self.choice(
            "Up axis",
            lambda: self._source.up,
            lambda project, up: self._reimport(project, self._source.unit, up),
            lambda: {up: self._marked(up.upper(), up == self._source.up) for up in "yz"},
        )
        self.note(
            "This file states no unit or up axis. If the character has the wrong size or lies down, correct them here.",
            visible=lambda: self._source.guessed,
        )

    @property
    def _source(self) -> Source:
        assert self.controller.project.source is not None
        return self.controller.project.source

    def _units(self) -> list[float]:
        named = [unit for unit in UNITS.values() if unit_label(unit) != unit_label(self._source.unit)]
        return sorted([*named, self._source.unit], reverse=True)

    def _marked(self, title: str, current: bool) -> str:
        return f"{title} (guessed)" if current and self._source.guessed else title

    def _reimport(self, project: Project, unit: float, up: str) -> Project:
        question = (
            "The file is read again. Bakes, key edits and corrections to the rig are dropped. "
            "Your walks, paths, terrain and added clips stay."
        )
        has_work = self.controller.history.position or project.walks
        if has_work and not dialogs.confirm(self, "Change Unit or Up Axis", question, "Read Again"):
            return project
        opened = run_with_progress(
            self, f"Reading {self._source.file_name} again", lambda cancel: corrected_units(project, unit, up, cancel)
        )
        if opened.warnings:
            self.controller.message.emit(" ".join(opened.warnings))
        return opened.project

    def _joints(self, none: str = "") -> dict[int | None, str]:
        joints: dict[int | None, str] = dict(enumerate(self._rig.skeleton.names))
        return {None: none, **joints} if none else joints

    def _on_leg(self, edit: Callable[[Rig, int, Any], Rig]) -> Callable[[Rig, Any], Rig]:
        def edit_selected(rig: Rig, value: Any) -> Rig:
            if not rig.legs:
                raise GaitError("There is no leg to change yet. Add one first.")
            return edit(rig, self._index, value)

        return edit_selected

    def _correct(self, edit: Callable[[Rig, Any], Rig]) -> Setter:
        """An edit of the rig as an edit of the project, whose cycles are then analysed again."""

        def correct(project: Project, value: Any) -> Project:
            rig = edit(project.rig, value)
            if rig is project.rig:
                return project
            corrected, left = run_with_progress(
                self, "Analysing with the corrected rig", partial(with_rig, project, rig)
            )
            if left:
                self.controller.message.emit(left[0])
            added = {leg.name for leg in rig.legs} - {leg.name for leg in project.rig.legs}
            self._leg_name = next(iter(added), self._leg_name)
            return corrected

        return correct

    def _push(self, title: str, edit: Callable[[Rig], Rig]) -> QPushButton:
        button, correct = QPushButton(title), self._correct(lambda rig, _: edit(rig))
        button.setObjectName(title)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: self.controller.edit(title, lambda project: correct(project, None)))
        return button

    def _picked_buttons(self, edits: dict[str, Callable[[Rig, Any], Rig]]) -> None:
        def on_picked(edit: Callable[[Rig, Any], Rig], rig: Rig) -> Rig:
            return edit(rig, self._picked())

        buttons = (self._push(title, partial(on_picked, edit)) for title, edit in edits.items())
        self.button_row(
            *buttons, enabled=lambda: self._picked() is not None, tip="Uses the joint that is picked in the viewport."
        )

    def _picked(self) -> int | None:
        joints = {rigs.joint_of(self._rig, target) for target in self.controller.session.selection.targets}
        return joints.pop() if len(joints) == 1 else None

    def _picked_note(self) -> str:
        joint = self._picked()
        return (
            "Pick one joint in the viewport to use these."
            if joint is None
            else f"Picked: {self._rig.skeleton.names[joint]}"
        )

    def _show_legs(self) -> None:
        rig, names = self._rig, self._rig.skeleton.names
        if rig is not self._listed:
            self._listed = rig
            self.legs.clear()
            for leg in rig.legs:
                row = QTreeWidgetItem(self.legs, [leg.name, names[leg.chain[0]] if leg.chain else "", names[leg.foot]])
                for column in range(3):
                    row.setToolTip(
                        column, dialogs.plain_tip(" > ".join(names[joint] for joint in (*leg.chain, leg.foot)))
                    )
            rows = min(len(rig.legs), MAX_ROWS) * max(self.legs.sizeHintForRow(0), ROW_HEIGHT)
            self.legs.setFixedHeight(self.legs.header().sizeHint().height() + rows + 2 * self.legs.frameWidth() + 2)
        if current := self.legs.topLevelItem(self._index):
            self.legs.setCurrentItem(current)

    def _choose_leg(self, row: QTreeWidgetItem) -> None:
        self._leg_name = row.text(0)
        self.refresh()

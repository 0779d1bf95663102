"""The feet of a bake: each on or off, with its joint and the name of its curve."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCheckBox, QCompleter, QGridLayout, QLineEdit, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.contacts import set_feet
from gaitstudio.engines.contacts.feet import foot_settings
from gaitstudio.model.contact_settings import FootSetting
from gaitstudio.model.project import Project, free_name
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.dialogs import plain_label


class FootTable(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.rows: list[tuple[QCheckBox, QLineEdit, QLineEdit, QToolButton]] = []
        self._joints = QStringListModel(self)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        for column, title in ((1, "Joint"), (2, "Curve")):
            self._grid.addWidget(plain_label(title, dim=True), 0, column)
        self.reset = self._button("revert", "Go back to the recognised legs")
        self.reset.clicked.connect(self._reset)
        self.add = self._button("add", "Add a foot: the joint selected in the viewport, if there is one")
        self.add.clicked.connect(self._add)
        self._grid.addWidget(self.reset, 0, 0)
        self._grid.addWidget(self.add, 0, 3)

    @property
    def _feet(self) -> tuple[FootSetting, ...]:
        project = self._controller.project
        return foot_settings(project.rig, self._controller.clip, project.contact_settings)

    @property
    def _names(self) -> list[str]:
        clip = self._controller.clip
        return list(self._controller.project.rig.skeleton.names or (clip.parts if clip else ()))

    def refresh(self) -> None:
        feet = self._feet
        if self._joints.stringList() != self._names:
            self._joints.setStringList(self._names)
        while len(self.rows) < len(feet):
            self._add_row(len(self.rows))
        for index, row in enumerate(self.rows):
            for widget in row:
                widget.setVisible(index < len(feet))
        for (on, joint, curve, _), foot in zip(self.rows, feet, strict=False):
            on.setChecked(foot.enabled)
            for line, text in ((joint, foot.joint), (curve, foot.curve)):
                if not line.isModified() and line.text() != text:
                    line.setText(text)
        self.reset.setEnabled(self._controller.project.contact_settings.feet is not None)

    def _button(self, picture: str, tip: str) -> QToolButton:
        button = tool_button(icon_name=picture, tip=tip)
        button.setAccessibleName(tip)
        button.setFixedSize(20, 20)
        return button

    def _add_row(self, index: int) -> None:
        on, joint, curve, remove = QCheckBox(), QLineEdit(), QLineEdit(), self._button("close", "Remove this foot")
        completer = QCompleter(self._joints, joint)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        joint.setCompleter(completer)
        on.clicked.connect(lambda: self._change(index, enabled=on.isChecked()))
        for line, field in ((joint, "joint"), (curve, "curve")):
            line.setMinimumWidth(60)
            line.setAccessibleName(f"Foot {index + 1} {field}")
            line.editingFinished.connect(partial(self._typed, index, line, field))
        remove.clicked.connect(lambda: self._set("Remove Foot", self._feet[:index] + self._feet[index + 1 :]))
        self.rows.append((on, joint, curve, remove))
        for column, widget in enumerate(self.rows[-1]):
            self._grid.addWidget(widget, index + 1, column)

    def _typed(self, index: int, line: QLineEdit, field: str) -> None:
        line.setModified(False)
        if self.isVisible() and index < len(self._feet) and line.text().strip() != getattr(self._feet[index], field):
            self._change(index, **{field: line.text().strip()})

    def _change(self, index: int, **changes: Any) -> None:
        feet = self._feet
        self._set("Change Foot", (*feet[:index], replace(feet[index], **changes), *feet[index + 1 :]))

    def _set(self, label: str, feet: tuple[FootSetting, ...]) -> None:
        if clip := self._controller.clip:
            self._controller.edit(label, lambda project: set_feet(project, clip, feet))
        self.refresh()

    def _add(self) -> None:
        controller, feet = self._controller, self._feet
        free = [name for name in self._names if name not in {foot.joint for foot in feet}]
        picked = [name for name in free if name in controller.session.selection.targets]
        likely = [name for name in free if any(word in name.lower() for word in ("foot", "toe", "ankle", "hand"))]
        if not free:
            controller.message.emit("Every joint is a foot already.")
            return
        taken = {foot.curve for foot in feet}
        curve = next((name for name in ("contact_l", "contact_r") if name not in taken), free_name("contact", taken))
        self._set("Add Foot", (*feet, FootSetting((picked or likely or free)[0], curve)))

    def _reset(self) -> None:
        def change(project: Project) -> Project:
            return project.with_character(contact_settings=replace(project.contact_settings, feet=None))

        self._controller.edit("Reset Feet", change)

"""The rows of the Terrain panel for the objects that are chosen."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QTimer

from gaitstudio.controller.set_objects import ROLE_LOOKS, Chosen, choose, chosen_objects
from gaitstudio.edits import set_objects
from gaitstudio.edits.blocks import MAX_STEPS, MIN_SIZE_METRES
from gaitstudio.errors import GaitError
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Block, BlockKind, Role
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import Number

_SIDE = Number("m", decimals=2, step=0.01, minimum=MIN_SIZE_METRES)
_STEPS = Number(decimals=0, step=0.1, minimum=1, maximum=MAX_STEPS)


class ObjectSettings:
    """Adds them to the form. `placement` has a label, a field and a kind of number for each row that places one."""

    def __init__(self, form: SettingsForm, placement: Iterable[tuple[str, str, Number]]) -> None:
        self._form, self._controller = form, form.controller
        form.section("Object", visible=lambda: chosen_objects(self._controller))
        form.text("Name", lambda: self._chosen.title, self._rename, visible=self._is_one)
        form.readout("Chosen", lambda: self._chosen.title, visible=lambda: not self._is_one())
        form.choice(
            "Role",
            self._role,
            lambda project, role: set_objects.set_role(project, self._chosen.terrain.name, self._chosen.names, role),
            {role: title for role, (title, _) in ROLE_LOOKS.items()},
        )
        form.note(lambda: ROLE_LOOKS[role][1] if (role := self._role()) else "")
        for axis, label in enumerate(("Width", "Length", "Height")):
            self._add_side(axis, label)
        form.number(
            "Steps",
            lambda: self._block.steps,
            lambda project, steps: self._edit(set_objects.reshape_block, project, steps=round(steps)),
            _STEPS,
            visible=self._is_stairs,
        )
        form.note(self._describe_steps, visible=self._is_stairs)
        for label, (_, part, number) in zip(("Location", "Rotation", "Scaling"), placement, strict=True):
            self._add_placement(label, part, number)
        form.buttons("set.duplicate", "set.hide")
        form.buttons("set.delete", "view.select_none")

    @property
    def _chosen(self) -> Chosen:
        if (chosen := chosen_objects(self._controller)) is None:
            raise GaitError("Click an object first.")
        return chosen

    @property
    def _block(self) -> Block:
        return self._chosen.objects[0].mesh.block or Block(BlockKind.BOX, (1.0, 1.0, 1.0))

    def _is_one(self) -> bool:
        return len(self._controller.session.selection.objects) == 1

    def _is_block(self) -> bool:
        return self._is_one() and self._chosen.objects[0].mesh.block is not None

    def _is_stairs(self) -> bool:
        return self._is_block() and self._block.kind is BlockKind.STAIRS

    def _role(self) -> Role | None:
        roles = {each.role for each in self._chosen.objects}
        return roles.pop() if len(roles) == 1 else None

    def _describe_steps(self) -> str:
        _, tread, riser = (100 * side / self._block.steps for side in self._block.size)
        return f"Treads of {tread:.3g} cm, and risers of {riser:.3g} cm."

    def _edit(self, change: Any, project: Project, **values: object) -> Project:
        return change(project, self._chosen.terrain.name, self._chosen.names[0], **values)

    def _rename(self, project: Project, name: str) -> Project:
        terrain, old = self._chosen.terrain, self._chosen.names[0]
        project = set_objects.rename_object(project, terrain.name, old, name)
        given = project.terrain(terrain.name).objects[terrain.index(old)].name
        QTimer.singleShot(0, self._form, lambda: choose(self._controller, terrain.name, [given]))  # once it has it
        return project

    def _add_side(self, axis: int, label: str) -> None:
        def resize(project: Project, side: float) -> Project:
            size = tuple(side if index == axis else own for index, own in enumerate(self._block.size))
            return self._edit(set_objects.reshape_block, project, size=size)

        self._form.number(label, lambda: self._block.size[axis], resize, _SIDE, visible=self._is_block)

    def _add_placement(self, label: str, part: str, number: Number) -> None:
        self._form.vector(
            label,
            lambda: getattr(self._chosen.objects[0], part),
            lambda project, values: self._edit(set_objects.place_object, project, **{part: values}),
            number,
            visible=self._is_one,
        )

"""The Terrain panel: which ground the shown walk is on, where that is, and the chosen objects of it."""

from collections import Counter
from functools import partial

from gaitstudio.controller import items
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.set_objects import ROLE_LOOKS, chosen_objects, object_actions
from gaitstudio.edits.terrains import BuiltIn, lay_terrain, place_terrain, use_terrain
from gaitstudio.model.references import Kind
from gaitstudio.model.terrain import BlockKind, Role, Terrain
from gaitstudio.ui.panels.set_object import ObjectSettings
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import DEGREES, Number

IMPORT_ACTION = "file.import_terrain"
_PLACE = Number("m", decimals=2, step=0.01)
_SCALE = Number(decimals=3, step=0.005)
_PLACEMENT = ("Move", "location", _PLACE), ("Turn", "rotation", DEGREES), ("Scale", "scale", _SCALE)


def install(controller: Controller) -> None:
    """Add the terrain's actions."""

    def lay(kind: BuiltIn) -> None:
        controller.edit(
            f"Add {kind.title()}", lambda project: lay_terrain(project, controller.session.walk or "", kind)
        )

    def on_terrain() -> bool:
        return controller.walk is not None and controller.walk.terrain is not None

    controller.actions.add(*object_actions(controller))
    for kind in BuiltIn:
        controller.actions.add(
            Action(
                f"terrain.{kind}",
                kind.title(),
                partial(lay, kind),
                menu="Walk/Terrain",
                section="built in",
                tip=f"Lay {'a ramp' if kind is BuiltIn.RAMP else kind} along the path, sized to the character.",
                enabled=lambda: controller.walk is not None,
            )
        )
    controller.actions.add(
        Action(
            "terrain.none",
            "No Terrain",
            lambda: controller.edit("No Terrain", lambda each: use_terrain(each, controller.session.walk or "", None)),
            menu="Walk/Terrain",
            section="remove",
            enabled=on_terrain,
        ),
        Action(
            "terrain.delete",
            "Delete Terrain",
            lambda: items.delete(controller, Kind.TERRAIN, items.shown_name(controller, Kind.TERRAIN) or ""),
            menu="Walk/Terrain",
            section="remove",
            icon="remove",
            enabled=on_terrain,
        ),
    )


class TerrainPanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.require(
            lambda: controller.walk or chosen_objects(controller),
            "A terrain belongs to a walk. Pick one in the outliner, or start one.",
            "walk.along_path",
            "walk.step",
        )
        self.section("Ground", visible=lambda: controller.walk)
        self.choice(
            "Terrain",
            self._chosen,
            lambda project, name: use_terrain(project, controller.session.walk or "", name),
            lambda: {None: "None", **{name: name for name in controller.project.terrains}},
        )
        self.note("Without a terrain, the feet walk at the height of the path.", visible=lambda: not self._chosen())
        self.buttons(*(f"terrain.{kind}" for kind in BuiltIn))
        self.buttons(IMPORT_ACTION)
        self.section("Blocking", visible=lambda: controller.walk)
        self.buttons(*(f"set.add_{kind}" for kind in BlockKind))
        self.note(
            "Click an object, in the viewport or the outliner, to place it or change its role.",
            visible=lambda: self._chosen() and not chosen_objects(controller),
        )
        ObjectSettings(self, _PLACEMENT)

        self.section("Placement", visible=lambda: self._chosen() and not chosen_objects(controller))
        for label, part, number in _PLACEMENT:
            self._add_placement(label, part, number)
        self.number(
            "Size",
            lambda: max(map(abs, self._terrain().scale)),
            lambda project, size: place_terrain(self._terrain().name, scale=self._scaled_to(size))(project),
            _SCALE.within(0.001),
            tip="Scales all three axes together.",
        )
        self.readout("Objects", self._counts)
        self.readout("Triangles", lambda: f"{sum(len(each.mesh.triangles) for each in self._terrain().objects):,}")
        self.buttons("show.roles")
        self.buttons("terrain.delete")

    def _add_placement(self, label: str, part: str, number: Number) -> None:
        self.vector(
            label,
            lambda: getattr(self._terrain(), part),
            lambda project, values: place_terrain(self._terrain().name, **{part: values})(project),
            number,
        )

    def _counts(self) -> str:
        counts = Counter(each.role for each in self._terrain().objects)
        return ", ".join(f"{counts[role]:,} {ROLE_LOOKS[role][0].lower()}" for role in Role if counts[role]) or "none"

    def _scaled_to(self, size: float) -> list[float]:
        scale = self._terrain().scale
        return [axis * size / max(map(abs, scale)) for axis in scale]

    def _chosen(self) -> str | None:
        return self.controller.walk.terrain if self.controller.walk else None

    def _terrain(self) -> Terrain:
        return self.controller.project.terrain(self._chosen() or "")

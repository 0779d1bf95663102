"""What goes over the walk that is shown: its layers, and its follow-through."""

from functools import partial
from typing import Any

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import add_clip_at, chosen_layer, walk_preview, with_layer_on_steps
from gaitstudio.edits import layers, ties
from gaitstudio.edits.layer_times import retime_layer, tie_layer
from gaitstudio.edits.looks import followed
from gaitstudio.engines.layers.overlay import posed_joints
from gaitstudio.model.follow_through import MAX_AMOUNT
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.ui.panels.hold_rows import add_hand_buttons, add_hold_rows
from gaitstudio.ui.panels.insert_rows import add_insert_rows
from gaitstudio.ui.panels.walk_rows import NameList, WalkForm, animations, waypoint_choices
from gaitstudio.ui.widgets.actions import ActionButton
from gaitstudio.ui.widgets.bindings import Getter, Setter, in_shown_frames, walk_field
from gaitstudio.ui.widgets.number import METRES, PERCENT, SECONDS, WHOLE_FRAMES

FOLLOW_THROUGH = {
    "weight": ("Body weight", "It balances over its feet, and leans into turns, changes of speed and climbs."),
    "head_lead": ("Head lead", "The head turns first, then the chest."),
    "spine_bend": ("Spine bend", "A long body curves along the path, with its neck and tail."),
    "loose_parts": ("Loose parts", "Tails, ears and necks lag, and settle."),
    "slope": ("Slope", "On stairs, shoulders and hips each find their own height."),
}


class LayersPanel(WalkForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.names = NameList("Layers")
        self.require(
            lambda: controller.walk,
            "Layers polish a walk or a clip without touching its keys. Pose the character, or add a layer.",
            "layer.add_offsets",
            "layer.add_look",
        )
        self._add_list()
        self._add_layer()
        self.section("Follow-through", visible=lambda: self._walk.engine != Engine.PLAY)
        for name, (label, tip) in FOLLOW_THROUGH.items():
            self.number(
                label, *walk_field(controller, f"follow_through.{name}"), PERCENT.within(0, MAX_AMOUNT), tip=tip
            )
        self.names.picked.connect(lambda: controller.set_session(layer=self._walk.layers[self.names.currentRow()].name))

    @property
    def _layer(self) -> Layer:
        layer = chosen_layer(self.controller)
        assert layer is not None
        return layer

    def _add_list(self) -> None:
        controller = self.controller

        def clips() -> list[str]:
            return animations(controller.project)

        def add(kind: LayerKind, clip: str) -> None:
            add_clip_at(controller, kind, clip, float(round(controller.frame)))

        def list_layers() -> None:
            names = [layer.name for layer in self._walk.layers]
            self.names.show_names(
                [f"{layer.name}   {layer.kind.value}" for layer in self._walk.layers],
                names.index(self._layer.name) if chosen_layer(controller) else -1,
            )

        self.section()
        self.button_row(
            self.push_button(
                "Offsets",
                partial(controller.run, "layer.add_offsets"),
                "A layer of keys that are added to the walk. Posing keys into it.",
            ),
            self.clip_button(
                "Overlay",
                clips,
                partial(add, LayerKind.OVERLAY),
                "A clip on the upper body, from the playhead: carry, aim, wave.",
            ),
            self.clip_button(
                "Insert",
                clips,
                partial(add, LayerKind.INSERT),
                "A clip that the whole body plays once, from the playhead.",
            ),
            self.push_button(
                "Look", partial(controller.run, "layer.add_look"), "Head and chest turn to a point, from the playhead."
            ),
        )
        add_hand_buttons(self)
        self.note(
            "Add a layer here, pose the character and press I, or drag a clip from the list onto the timeline.",
            visible=lambda: not self._walk.layers,
        )
        self.add(self.names, show_value=list_layers, visible=lambda: self._walk.layers)
        tools = ("mute", "solo", "earlier", "later", "edit_keys", "delete")
        self.button_row(
            *(ActionButton(controller, f"layer.{tool}") for tool in tools), visible=lambda: self._walk.layers
        )

    def _add_layer(self) -> None:
        controller = self.controller

        def of_kind(*kinds: LayerKind) -> Getter:
            return lambda: self._layer.kind in kinds

        self.section(visible=lambda: chosen_layer(controller))
        self.text("Name", lambda: self._layer.name, self._rename)
        self.choice(
            "Clip",
            *self._field("clip"),
            lambda: {name: name for name in animations(controller.project)},
            visible=of_kind(LayerKind.OVERLAY, LayerKind.INSERT),
        )
        self.choice(
            "From joint",
            *self._field("joint"),
            self._joints,
            visible=of_kind(LayerKind.OVERLAY),
            tip="The clip poses this joint and all below it.",
        )
        self.check(
            "Keep steady",
            *self._field("in_root_axes"),
            visible=of_kind(LayerKind.OVERLAY),
            tip="That joint does not sway with the hips, as for aiming.",
        )
        add_hold_rows(self, lambda: self._layer)
        self.vector(
            "Point",
            *self._field("target"),
            METRES,
            visible=lambda: self._layer.kind == LayerKind.LOOK_AT and followed(self._layer) is None,
        )
        add_insert_rows(self, controller, self._field)
        self.number("Weight", *self._field("weight"), PERCENT.within(0, 1), visible=lambda: not self._layer.hand)
        self.number(
            "From frame",
            *in_shown_frames(controller, lambda: self._span[0], partial(self._move, 0)),
            WHOLE_FRAMES,
            visible=lambda: not self._layer.hand,
        )
        self.number(
            "To frame",
            *in_shown_frames(controller, lambda: self._span[1], partial(self._move, 1)),
            WHOLE_FRAMES,
            visible=of_kind(LayerKind.OVERLAY, LayerKind.LOOK_AT),
        )
        self.number("Fade in", *self._field("fade_in"), SECONDS.within(0))
        self.number("Fade out", *self._field("fade_out"), SECONDS.within(0))
        self.choice(
            "Tied to",
            lambda: ties.tied_point(controller.project.path(self._walk.path), self._layer.start),
            self._tie,
            lambda: waypoint_choices(controller),
            visible=lambda: (
                self._walk.path in controller.project.paths and not (self._layer.hand and self._layer.hand.prop)
            ),
            tip="Tied to a waypoint, the layer keeps its place when the path is retimed.",
        )

    def _field(self, name: str) -> tuple[Getter, Setter]:
        def edit(project: Project, value: Any) -> Project:
            return layers.set_layer(project, self._walk.name, self._layer.name, **{name: value})

        return lambda: getattr(self._layer, name), edit

    def _rename(self, project: Project, name: str) -> Project:
        controller, renamed = (
            self.controller,
            layers.set_layer(project, self._walk.name, self._layer.name, name=name.strip()),
        )
        controller.edit("Rename Layer", lambda _: renamed, layer=name.strip())
        return controller.project

    def _joints(self) -> dict[str, str]:
        rig = self.controller.project.rig
        free = set(posed_joints(rig, rig.body or 0))
        return {
            name: name for joint, name in enumerate(rig.skeleton.names) if joint in free or name == self._layer.joint
        }

    @property
    def _span(self) -> tuple[float, float]:
        preview = walk_preview(self.controller)
        project = with_layer_on_steps(self.controller, self.controller.project, self._layer)
        return layer_span(project, self._layer, preview.path) if preview and preview.path else (0.0, 0.0)

    def _move(self, end: int, project: Project, frame: float) -> Project:
        preview, layer = (
            walk_preview(self.controller),
            layers.layer_named(project.walk(self._walk.name), self._layer.name),
        )
        if preview is None or preview.path is None or layer is None:
            return project
        project = with_layer_on_steps(self.controller, project, layer)
        first, last = layer_span(project, layer, preview.path)
        span = (first, frame) if end else (frame, last + frame - first)
        return retime_layer(project, self._walk.name, self._layer.name, preview.path, *span)

    def _tie(self, project: Project, point: int | None) -> Project:
        path = self.controller.current_preview().path
        return tie_layer(project, self._walk.name, self._layer.name, path, point) if path else project

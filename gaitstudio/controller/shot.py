"""The commands on a walk in shot time: its layers, its single steps, and going to a cycle and back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.titles import KEY_TYPE_TIPS, KEY_TYPES
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import footprints, gaits, hands, layers, ties
from gaitstudio.edits.layer_times import tie_if_near
from gaitstudio.edits.pose_keys import walk_over
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import UP, level_direction
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import root_at

USUAL_SECONDS = 2.0  # that a new look or forced gait lasts
LOOK_AHEAD_LEGS, LOOK_ASIDE_LEGS, EYE_HEIGHT_LEGS = 3.0, 2.0, 1.7

LayerAdder = Callable[[Project, str], tuple[Project, str]]


def walk_preview(controller: Controller) -> Preview | None:
    """The preview, if it is of the walk that is shown."""
    preview = controller.preview
    return preview if preview and controller.walk and preview.walk == controller.walk.name else None


def chosen_layer(controller: Controller) -> Layer | None:
    return layers.layer_named(controller.walk, controller.session.layer) if controller.walk else None


def clip_at_playhead(controller: Controller) -> str | None:
    """The cycle, the idle or the step curve that shapes the shown walk most on this frame."""
    walk, preview = controller.walk, walk_preview(controller)
    if walk is None:
        return None
    if walk.engine == Engine.STEP:
        return None if walk.step.natural else walk.step.curve
    if preview is None or preview.mix is None:
        return walk.clip
    row = abs(preview.motion.frames - controller.frame).argmin()
    return preview.mix.gaits[int(preview.mix.weights[row].argmax())].clip or walk.clip


def add_layer(controller: Controller, label: str, add: LayerAdder) -> None:
    """To the walk that is shown. A clip that is shown by itself gets a walk that plays it."""
    controller.cancel_gesture()
    project, walk = controller.project, controller.session.walk
    if walk is None:
        project, walk = walk_over(project, project.clip(controller.session.clip or ""))
    project, name = add(project, walk)
    if project.walk(walk).layers[-1].kind != LayerKind.OFFSET:  # which is tied by its first pose
        project = _tied_if_near(controller, project, walk, name)
    clip = controller.session.clip if controller.in_shot_time else None
    controller.edit(label, lambda _: project, walk=walk, clip=clip, layer=name)


def _tied_if_near(controller: Controller, project: Project, walk: str, name: str) -> Project:
    try:
        path = controller.current_preview().path
    except GaitError:  # a walk that cannot be solved has no times for its waypoints
        return project
    return tie_if_near(project, walk, name, path) if path else project


def with_layer_on_steps(controller: Controller, project: Project, layer: Layer) -> Project:
    """The project with the layer's keys of the feet where they act in the preview."""
    preview = walk_preview(controller)
    if preview is None or preview.path is None:
        return project
    return ties.with_steps_followed(project, preview.walk or "", layer, preview.clip, preview.path)


def add_clip_at(controller: Controller, kind: LayerKind | None, clip: str, frame: float) -> None:
    """Add a clip to the walk as an overlay or an insert, or with None as a forced gait."""
    if kind is None:
        times, walk = (
            (ShotTime(frame), ShotTime(frame + round(USUAL_SECONDS * controller.fps))),
            controller.session.walk,
        )
        controller.edit("Force Gait", lambda project: gaits.force_gait(project, walk or "", clip, *times))
    elif kind == LayerKind.INSERT:
        add_layer(controller, "Add Insert", lambda project, walk: layers.add_insert(project, walk, clip, frame))
    else:
        short = controller.project.clip(clip).duration < USUAL_SECONDS / 2
        end = frame + round(USUAL_SECONDS * controller.fps) if short else None
        add_layer(controller, "Add Overlay", lambda project, walk: layers.add_overlay(project, walk, clip, frame, end))


def edit_layer_keys(controller: Controller) -> None:
    """Put the chosen offset layer's keys in the editors, or take them out again."""
    if (layer := chosen_layer(controller)) and layer.kind == LayerKind.OFFSET:
        walk, clip = controller.session.walk or "", None if controller.session.clip == layer.clip else layer.clip
        project, preview = with_layer_on_steps(controller, controller.project, layer), walk_preview(controller)
        project = ties.settled(project, walk, preview.path if preview else None)
        controller.edit("Follow Waypoints", lambda _: project, clip=clip)


def add_shot_actions(controller: Controller) -> None:
    controller.actions.add(*_layer_actions(controller), *_step_actions(controller))
    controller.actions.add(
        Action(
            "shot.cycle",
            "Edit the Cycle, or Back to the Shot",
            lambda: controller.edit_curves_of(clip_at_playhead(controller) if controller.in_shot_time else None),
            "Walk",
            "shot",
            keys=("Ctrl+J",),
            tip="A cycle's keys shape every step. The shot's lanes change single steps.",
            icon="cycle",
            enabled=lambda: (
                controller.walk is not None and (not controller.in_shot_time or bool(clip_at_playhead(controller)))
            ),
        )
    )


def _layer_actions(controller: Controller) -> list[Action]:
    def can_add() -> bool:
        clip = controller.clip
        return controller.walk is not None or (clip is not None and not clip.role.supporting and clip.frame_count > 1)

    def add_offsets(project: Project, walk: str) -> tuple[Project, str]:
        return layers.add_offset_layer(project, walk, controller.current_preview().clip)

    def add_look(project: Project, walk: str) -> tuple[Project, str]:
        frame, rig = float(round(controller.frame)), project.rig
        end = frame + round(USUAL_SECONDS * controller.fps)
        place, heading = root_at(project, walk, controller.current_preview(), (frame + end) / 2)
        ahead, left = (level_direction(rig.forward + heading + turn) for turn in (0.0, 1.57))
        x, y, z = (
            place + rig.leg_length * (LOOK_AHEAD_LEGS * ahead + LOOK_ASIDE_LEGS * left + EYE_HEIGHT_LEGS * UP)
        ).tolist()
        return layers.add_look_at(project, walk, (x, y, z), frame, end)

    def change(label: str, edit: Callable[..., Project], *more: Any, **fields: Any) -> None:
        walk, name = controller.session.walk or "", controller.session.layer or ""
        controller.edit(label, lambda project: edit(project, walk, name, *more, **fields))

    def is_on(field: str) -> bool:
        return bool(getattr(chosen_layer(controller), field, False))

    def toggle(label: str, field: str) -> None:
        change(label, layers.set_layer, **{field: not is_on(field)})

    adding = partial(Action, menu="Walk/Layers", section="new", enabled=can_add)
    on_layer = partial(
        Action,
        menu="Walk/Layers",
        section="layer",
        scope=Scope.SHOT,
        enabled=lambda: chosen_layer(controller) is not None,
    )
    return [
        adding(
            "layer.add_offsets",
            "Add Offset Layer",
            partial(add_layer, controller, "Add Offset Layer", add_offsets),
            icon="key",
            tip="Poses are keyed into it, over the walk.",
        ),
        adding(
            "layer.add_look",
            "Look at a Point",
            partial(add_layer, controller, "Look at a Point", add_look),
            icon="eye",
            tip="From the playhead on. Drag the point in the viewport.",
        ),
        on_layer(
            "layer.edit_keys",
            "Edit Layer's Keys",
            partial(edit_layer_keys, controller),
            icon="graph",
            enabled=lambda: getattr(chosen_layer(controller), "kind", None) == LayerKind.OFFSET,
            checked=lambda: (
                controller.clip is not None and getattr(chosen_layer(controller), "clip", None) == controller.clip.name
            ),
        ),
        on_layer(
            "layer.mute",
            "Mute Layer",
            partial(toggle, "Mute Layer", "muted"),
            keys=("H",),
            icon="mute",
            checked=partial(is_on, "muted"),
        ),
        on_layer(
            "layer.solo",
            "Solo Layer",
            partial(toggle, "Solo Layer", "solo"),
            keys=("Shift+H",),
            icon="solo",
            checked=partial(is_on, "solo"),
        ),
        on_layer("layer.earlier", "Move Layer Up", partial(change, "Move Layer", layers.move_layer, -1), icon="up"),
        on_layer(
            "layer.later", "Move Layer Down", partial(change, "Move Layer", layers.move_layer, 1), icon="expanded"
        ),
        on_layer(
            "layer.delete",
            "Delete Layer",
            partial(change, "Delete Layer", layers.delete_layer),
            keys=("X", "Del"),
            icon="remove",
        ),
    ]


def _step_actions(controller: Controller) -> list[Action]:
    def chosen() -> tuple[Preview, str, float]:
        preview, key = controller.current_preview(), controller.session.selection.step_key
        if key is None or key[0] not in (*preview.feet, *preview.hands.effectors):
            raise GaitError("Click one of a foot's keys in the shot first.")
        return preview, *key

    def retype(kind: KeyType) -> None:
        (preview, foot, frame), walk = chosen(), controller.session.walk or ""
        if foot in preview.hands.effectors:
            edited = hands.retype_key(controller.project, walk, preview, foot[-1], frame, kind)
        else:
            keys = preview.clip.curves[f"{foot}.location.x"].frames
            edited = footprints.retype_step_key(controller.project, walk, preview.footprints, foot, keys, frame, kind)
        if edited is controller.project:
            raise GaitError(f"That key stays as it is: as {KEY_TYPES[kind]} it would change no plant.")
        controller.edit(f"Make Step Key {KEY_TYPES[kind]}", lambda _: edited)

    def reset() -> None:
        (preview, foot, frame), walk = chosen(), controller.session.walk or ""
        own = [
            (max(start - frame, frame - end), at)
            for at, plant in enumerate(preview.footprints)
            if plant.control == foot
            for start, end in [plant.stance or (plant.start, plant.end)]
        ]
        if not own:
            raise GaitError("A hold has nothing to be reset to. Drag its ends, or delete it.")
        selection = replace(controller.session.selection, step_key=None)
        controller.edit(
            "Reset Step",
            lambda project: footprints.reset_footprint(project, walk, preview.footprints, min(own)[1]),
            selection=selection,
        )

    action = partial(
        Action,
        menu="Walk/Footprints",
        section="step",
        scope=Scope.SHOT,
        enabled=lambda: controller.in_shot_time and controller.session.selection.step_key is not None,
    )
    return [
        *(
            action(
                f"step.type.{kind.name.lower()}",
                f"Make Step Key {KEY_TYPES[kind]}",
                partial(retype, kind),
                keys=(str(digit),),
                tip=tip,
                icon=f"key_{kind.name.lower()}",
            )
            for digit, (kind, tip) in enumerate(KEY_TYPE_TIPS.items(), 1)
        ),
        action("step.reset", "Reset This Step", reset, keys=("Alt+G",), icon="revert"),
    ]

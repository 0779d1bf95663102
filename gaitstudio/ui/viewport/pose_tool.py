"""Picking joints and controls, and posing them."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from gaitstudio.controller.controller import Controller, Edit, Gesture
from gaitstudio.controller.hands import HeldHand, held_hand
from gaitstudio.controller.posing import Poser
from gaitstudio.edits.posing import joint_of
from gaitstudio.maths.arrays import Floats, cross, length, unit
from gaitstudio.model.holds import HandPose
from gaitstudio.model.rig import BODY_CONTROL, Leg, Rig
from gaitstudio.rig.arm_ik import arm_ending_at, as_limb, hand_of, jointed_arms
from gaitstudio.rig.controls import has_control
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Drag, Handle, Overlay, Rank, Transformable
from gaitstudio.ui.viewport.pointer import PICK_RADIUS_PIXELS, Pointer
from gaitstudio.ui.viewport.sketch import Rgba, Shape, Sketch, band_points, rgba, segments_of
from gaitstudio.ui.viewport.skin_picking import SkinPicker
from gaitstudio.ui.viewport.state import TARGETS, Tool, ViewState, toggled
from gaitstudio.ui.viewport.transform import TransformDrag

FOOT_RING_LEGS, BODY_RING_LEGS = 0.09, 0.28  # radii, in legs
SKIN_RADIUS_SHARE = 0.045  # of the character's size: a click this near to a bone is on its skin
KNEE_HANDLE_LEGS = 0.3
TARGET_MENU = (
    "pose.key",
    "pose.discard",
    "pose.copy",
    "pose.paste",
    "pose.mirror",
    "pose.clear_location",
    "pose.clear_rotation",
)
HAND_MENU = (*(f"hand.pose.{pose}" for pose in HandPose), *TARGET_MENU)


def target_place(moment: Moment, target: str) -> Floats | None:
    joint = joint_of(moment.rig, target)
    if joint is not None:
        return moment.world[joint, :3, 3]
    loose = moment.stage.loose_controls
    return moment.loose_places[loose.index(target)] if target in loose else None


def _hinge_name(rig: Rig, limb: Leg) -> str:
    return "knee" if limb in rig.legs else "elbow"


class _Pose(Transformable):
    def __init__(self, controller: Controller, poser: Poser, places: list[Floats], axes: Floats) -> None:
        super().__init__(controller, np.mean(places, axis=0))
        self.own_axes = axes
        self._poser, self.name = poser, poser.targets[0] if len(places) == 1 else "pose"

    def begin(self, label: str) -> Gesture:
        return self._poser.begin(label)

    def update(self, gesture: Gesture, change: Change) -> None:
        self._poser.update(change.shift, change.turn)

    def cancel(self, gesture: Gesture) -> None:
        self._poser.cancel()


class _HeldPlace(Transformable):
    """A hand that holds something ignores its keys, so its place is moved instead."""

    def __init__(self, controller: Controller, held: HeldHand, wrist: Floats) -> None:
        super().__init__(controller, wrist)
        self._held, self.name, self.tools = held, "held place", (Tool.MOVE,)

    def edit(self, change: Change) -> Edit:
        return self._held.moved(change.applied(self.pivot, self.pivot) - self.pivot)


class _KneeDrag(Drag):
    """A knee or an elbow turns to the pointer, round the line between the ends of its limb."""

    def __init__(self, poser: Poser, leg: Leg, held: HeldHand | None, pointer: Pointer, handle: Floats) -> None:
        self._held = held
        hip, foot = pointer.moment.world[[leg.chain[0], leg.foot], :3, 3]
        self._poser, self._leg, self._axis, self._start = poser, leg, unit(foot - hip), pointer
        self._handle, self._pole = handle, cross(self._axis, handle - hip)
        self._hip, self.gesture = hip, poser.begin(f"Point the {_hinge_name(pointer.moment.rig, leg).title()}")

    def move(self, pointer: Pointer) -> None:
        camera = self._start.moment.camera
        before, after = (each.on_plane(self._handle, camera.axes[2]) for each in (self._start, pointer))
        if before is not None and after is not None:
            pole = cross(self._axis, self._handle + after - before - self._hip)
            angle = float(np.arctan2(cross(self._pole, pole) @ self._axis, self._pole @ pole))
            if self._held and self.gesture:
                self.gesture.update(self._held.swivelled(angle))
            else:
                self._poser.swivel(self._leg, angle)

    def finish(self) -> None:
        self._poser.commit()

    def cancel(self) -> None:
        self._poser.cancel()


class PoseTool(Overlay):
    """Controls are rings round the joints that they steer. They keep out of the way while the clip plays."""

    def __init__(self, controller: Controller, state: ViewState, poser: Poser) -> None:
        self._controller, self._state, self._poser = controller, state, poser
        self._skin = SkinPicker()

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        chosen = self._controller.session.selection.targets
        for name, ring in self._rings(moment).items():
            lit = colours.SELECTED if name in chosen else colours.HOVER if moment.hover == ("target", name) else None
            sketch.polyline(ring, rgba(lit or colours.CONTROL, 0.85 if lit else 0.2), 2.0 if lit else 1.2, on_top=True)
            sketch.polyline(ring, rgba(lit or colours.CONTROL, 0.8), 1.6)
        for leg, (knee, handle) in self._knees(moment).items():
            colour = colours.HOVER if moment.hover == ("knee", leg.name) else colours.CONTROL
            sketch.polyline([knee, handle], rgba(colour, 0.6), 1.2, on_top=True)
            sketch.markers(handle, colour, 10, Shape.DIAMOND)
        for name in self._poser.targets:
            if (place := target_place(moment, name)) is not None:
                sketch.markers(place, colours.SELECTED, 6)
        match moment.hover:
            case ("target", str(name)) if (place := target_place(moment, name)) is not None:
                sketch.markers(place, colours.HOVER, 6)
                sketch.label(place, name)

    def joint_tints(self, moment: Moment) -> Mapping[int, Rgba]:
        indices = moment.rig.skeleton.indices
        tints = {indices[name]: rgba(colours.SELECTED, 0.7) for name in self._poser.targets if name in indices}
        match moment.hover:
            case ("target", str(name)) if name in indices:
                tints.setdefault(indices[name], rgba(colours.HOVER, 0.45))
        return tints

    def pick(self, pointer: Pointer) -> Handle | None:
        moment = pointer.moment
        for leg, (_, handle) in self._knees(moment).items():
            if hit := pointer.nearest_point(handle):
                return Handle(
                    ("knee", leg.name),
                    hit[1],
                    f"Drag: point the {_hinge_name(moment.rig, leg)}   I: insert keys",
                    partial(_KneeDrag, self._poser, leg, held_hand(self._controller, leg.foot), handle=handle),
                )
        joint = self._joint_at(pointer)
        # Before the rings, since the body's runs across hanging hands.
        if joint and arm_ending_at(moment.rig, moment.rig.skeleton.indices.get(name := joint[1], -1)):
            hint = f"{name}   Click: select   G: move the hand   Ctrl+click: one finger   Right click: its pose"
            return Handle(
                ("target", name), joint[0], hint, None, Rank.BODY, partial(self._choose, name=name), HAND_MENU
            )
        hits = [(pointer.nearest_segment(segments_of(ring), 5), name) for name, ring in self._rings(moment).items()]
        hits += [
            (pointer.nearest_point(moment.loose_places[at]), name)
            for at, name in enumerate(moment.stage.loose_controls)
        ]
        if controls := [(hit[1], name) for hit, name in hits if hit]:
            distance, name = min(controls)
            hint = f"{name}   Drag: move   R: rotate   I: insert keys"
            grab, click = partial(self._grab, name=name), partial(self._choose_alone, name=name)
            return Handle(("target", name), distance, hint, grab, Rank.LINE, click, TARGET_MENU)
        if not joint:
            return None
        distance, name = joint
        hint = f"{name}   Click: select   Shift+click: select more   Drag: orbit"
        return Handle(("target", name), distance, hint, None, Rank.BODY, lambda at: self._choose(at, name), TARGET_MENU)

    def subject(self, moment: Moment) -> Transformable | None:
        if self._state.active != TARGETS or self._poser.refusal:
            return None
        places = [place for name in self._poser.targets if (place := target_place(moment, name)) is not None]
        joint = joint_of(moment.rig, self._poser.targets[0]) if places else None
        if len(places) == 1 and (held := held_hand(self._controller, joint)):
            return _HeldPlace(self._controller, held, places[0])
        axes = np.eye(3) if joint is None else unit(moment.world[joint, :3, :3].T)
        return _Pose(self._controller, self._poser, places, axes) if places else None

    def _rings(self, moment: Moment) -> dict[str, Floats]:
        rig = moment.rig
        if not moment.display.controls or self._controller.playing or self._poser.refusal:
            return {}
        radii = {leg.control: FOOT_RING_LEGS for leg in rig.legs} | (
            {} if rig.body is None else {BODY_CONTROL: BODY_RING_LEGS}
        )
        places = {name: target_place(moment, name) for name in radii}
        return {name: band_points(at, radii[name] * rig.leg_length) for name, at in places.items() if at is not None}

    def _knees(self, moment: Moment) -> dict[Leg, tuple[Floats, Floats]]:
        """The knee or elbow of each limb with something selected on it, and a handle out beyond that."""
        if not (self._poser.targets and self._rings(moment)):
            return {}
        rig, found = moment.rig, {}
        chosen = {joint_of(rig, name) for name in self._poser.targets}
        for leg in (*rig.legs, *map(as_limb, jointed_arms(rig).values())):
            if len(leg.chain) > 1 and not chosen.isdisjoint((*leg.chain, leg.foot)):
                hip, knee, foot = moment.world[[*leg.chain[:2], leg.foot], :3, 3]
                outwards = unit(cross(cross(foot - hip, knee - hip), foot - hip))
                found[leg] = knee, knee + KNEE_HANDLE_LEGS * rig.leg_length * outwards
        return found

    def _joint_at(self, pointer: Pointer) -> tuple[float, str] | None:
        moment, figure = pointer.moment, pointer.moment.stage.figure
        if not len(moment.world):
            return None
        places, reach = moment.world[:, :3, 3], PICK_RADIUS_PIXELS * 0.7
        if moment.shows_mesh and moment.rig.skin is not None and not moment.display.skeleton:
            if not self._controller.playing:  # posing the skin for every move of the mouse would cost frames
                joint = self._skin.joint_at(pointer, moment.rig.skin)
                return None if joint is None else (0.0, self._steering(pointer, joint))
            reach = max(reach, SKIN_RADIUS_SHARE * moment.size / moment.camera.pixel_size(moment.hull[0]))
        # A joint that ends a chain has no bone, so it is picked as a point.
        leaves = np.setdiff1d(figure.ends, figure.owners)
        bones = np.concatenate([figure.bone_segments(moment.world), np.repeat(places[leaves, None], 2, axis=1)])
        owners = np.append(figure.owners, leaves)
        # Drawn in a little, so that at a joint the click goes to the bone whose side it is on.
        bones = bones + (bones[:, ::-1] - bones) * 0.08
        usable = (length(bones[:, 1] - bones[:, 0]) > 0) | np.isin(owners, leaves)
        if not (hit := pointer.nearest_segment(bones[usable], reach)):
            return None
        return hit[1], self._steering(pointer, int(owners[usable][hit[0]]))

    def _steering(self, pointer: Pointer, joint: int) -> str:
        """A foot or body that the clip moves by a control is picked as that control, and a finger as its hand."""
        moment = pointer.moment
        joint = joint if pointer.ctrl else hand_of(moment.rig, joint)
        rig, clip = moment.rig, moment.preview.clip if moment.preview else None
        controls = {leg.foot: leg.control for leg in rig.legs} | ({} if rig.body is None else {rig.body: BODY_CONTROL})
        steered = joint in controls and clip is not None and has_control(rig, clip, controls[joint])
        return controls[joint] if steered else rig.skeleton.names[joint]

    def _choose(self, pointer: Pointer, name: str) -> None:
        self._state.select(targets=toggled(self._controller.session.selection.targets, name, pointer.shift))

    def _choose_alone(self, pointer: Pointer, name: str) -> None:
        if not pointer.shift:  # the press kept the others, in case it was a drag of them all
            self._choose(pointer, name)

    def _grab(self, pointer: Pointer, name: str) -> Drag | None:
        if pointer.shift or name not in self._poser.targets or self._state.active != TARGETS:
            self._choose(pointer, name)
        subject = self.subject(pointer.moment)
        return TransformDrag(subject, Tool.MOVE, pointer) if subject and name in self._poser.targets else None

"""The commands that give the hands something to hold, and that retype the keys of a hold."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.shot import USUAL_SECONDS, walk_preview
from gaitstudio.edits import hand_marks, hands
from gaitstudio.edits.layer_times import tie_if_near
from gaitstudio.edits.layers import layer_named
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import UP, Floats, level_direction
from gaitstudio.model.holds import HandPose, Hold, HoldKind
from gaitstudio.model.layers import Layer
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.pipeline.props import place_of
from gaitstudio.pipeline.run import root_at
from gaitstudio.rig.arm_ik import arm_ending_at, jointed_arms

MENU = "Walk/Hands"
REACH_LEGS = 0.35  # ahead of the hand and above it


def has_hands(controller: Controller) -> bool:
    return controller.walk is not None and bool(jointed_arms(controller.project.rig))


def can_touch_set(controller: Controller) -> bool:
    return has_hands(controller) and bool(controller.walk and controller.walk.terrain)


def carried(controller: Controller) -> Layer | None:
    walk = controller.walk
    return hand_marks.carried_layer(controller.project, walk.name, controller.session.layer) if walk else None


@dataclass(frozen=True)
class HeldHand:
    """A hand in one of its walk's holds, as that is when a drag starts."""

    walk: str
    layer: Layer
    hold: Hold
    side: str
    place: Floats

    def moved(self, shift: Floats) -> Edit:
        def edit(project: Project) -> Project:
            if self.hold.kind != HoldKind.PLACE:
                raise GaitError(f"On this frame the hand is in {self.layer.name}. Shorten or mute that to pose it.")
            return hands.move_place(project, self.walk, self.layer.name, self.place + shift)

        return edit

    def swivelled(self, angle: float) -> Edit:
        elbow = self.hold.elbow + (angle if self.side == "l" else -angle)
        return lambda project: hands.set_hold(project, self.walk, self.layer.name, elbow=elbow)


def held_hand(controller: Controller, joint: int | None) -> HeldHand | None:
    """The hold that has this wrist on the playhead's frame."""
    walk, preview = controller.walk, walk_preview(controller)
    if walk is None or preview is None or joint is None or (arm := arm_ending_at(preview.rig, joint)) is None:
        return None
    for span in preview.hand_spans:
        layer = layer_named(walk, span.layer)
        if span.side == arm.side and span.first <= controller.frame <= span.last and layer and layer.hand:
            place = place_of(layer, controller.project.terrains.get(walk.terrain or ""))
            return HeldHand(walk.name, layer, layer.hand, arm.side, place)
    return None


def pick_up(controller: Controller, prop: str) -> None:
    _add(controller, f"Pick Up {prop}", lambda project, walk: hand_marks.pick_up(project, walk, prop))


def put_down(controller: Controller, point: Floats, on: str) -> None:
    if (layer := carried(controller)) is not None:
        name = layer.name
        _add(
            controller,
            "Put Down",
            lambda project, walk: (hand_marks.put_down(project, walk, name, point, on), name),
            True,
        )


def hold_rail(controller: Controller, point: Floats) -> None:
    _add(controller, "Hold a Rail", lambda project, walk: hand_marks.hold_rail(project, walk, point))


def touch(controller: Controller, point: Floats, on: str | None) -> None:
    frame = float(round(controller.frame))
    _add(controller, "Hand on a Place", lambda project, walk: hand_marks.touch(project, walk, point, on, frame))


def reach(controller: Controller, sides: str) -> None:
    """A point in front of the hand where it is now, which is the right one unless another is given."""
    preview, frame = controller.current_preview(), float(round(controller.frame))
    arms, leg = jointed_arms(preview.rig), preview.rig.leg_length * controller.project.actor.scale
    side, walk = ("".join(side for side in sides if side in arms) or "".join(arms))[-1], controller.session.walk or ""
    wrist = world_positions(preview.rig.skeleton, preview.motion.at(np.array([frame])), arms[side].chain[-1:])[0, 0]
    ahead = level_direction(preview.rig.forward + root_at(controller.project, walk, preview, frame)[1])
    point = wrist + REACH_LEGS * leg * (ahead + UP)
    _add(controller, "Reach", lambda project, walk: hand_marks.touch(project, walk, point, None, frame))


def join_hands(controller: Controller) -> None:
    frame = float(round(controller.frame))
    _add(controller, "Join Hands", lambda project, walk: hand_marks.join_nearest(project, walk, frame))


def hold_pose(controller: Controller, sides: str, pose: HandPose) -> None:
    """For two seconds from the playhead."""
    frame, path = float(round(controller.frame)), controller.current_preview().path
    times = ShotTime(frame), ShotTime(frame + round(USUAL_SECONDS * controller.fps))

    def add(project: Project, walk: str) -> tuple[Project, str]:
        project, name = hands.add_hand_pose(project, walk, sides, pose, *times)
        return tie_if_near(project, walk, name, path) if path else project, name

    _add(controller, f"Hand Pose: {pose.title()}", add)


def _add(
    controller: Controller, label: str, add: Callable[[Project, str], tuple[Project, str]], at_end: bool = False
) -> None:
    """One undo step, after which the playhead shows the hand taking hold, or letting go."""
    controller.cancel_gesture()
    walk = controller.session.walk or ""
    try:
        project, name = add(controller.project, walk)
    except GaitError as error:
        controller.message.emit(str(error))
        return
    controller.edit(label, lambda _: project, layer=name, clip=None)
    with suppress(GaitError):  # the window says why it cannot be solved
        if spans := [span for span in controller.current_preview().hand_spans if span.layer == name]:
            controller.set_frame(max(span.last for span in spans) if at_end else spans[0].first)

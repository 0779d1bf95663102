"""A two-legged character as VRM's humanoid: which joint plays each bone, and how it lies in VRM's T-pose.

Everything here is in world space, turned to face +X, so that the left is +Y.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gaitstudio.engines.retarget.neutral import Neutral, ball_joint, frame_of, neutral_of
from gaitstudio.engines.retarget.upper_body import limb_frames
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, turned, unit
from gaitstudio.model.motion import Motion, rest_matrices
from gaitstudio.model.rig import Arm, Leg, Rig
from gaitstudio.rig.posing import rest_posing
from gaitstudio.rig.soles import measure_soles

AHEAD, LEFT = np.eye(3)[:2]
SIDES = ("left", "right")
TRUNK = ("hips", "spine", "chest", "upperChest")
ARM, LEG = ("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot")
FINGERS = {
    "thumb": ("ThumbMetacarpal", "ThumbProximal", "ThumbDistal"),
    **{
        finger: tuple(finger.title() + bone for bone in ("Proximal", "Intermediate", "Distal"))
        for finger in ("index", "middle", "ring", "little")
    },
}
REQUIRED = ("hips", "spine", "head", *(side + bone for side in SIDES for bone in (*ARM, *LEG)))


def _parents() -> dict[str, str]:
    chains: list[tuple[str, ...]] = [(*TRUNK, "neck", "head", "jaw")]
    for side in SIDES:
        chains += [("hips", *(side + bone for bone in (*LEG, "Toes")))]
        chains += [("upperChest", *(side + bone for bone in ("Shoulder", *ARM)))]
        chains += [tuple(side + bone for bone in ("Hand", *bones)) for bones in FINGERS.values()]
    return {bone: parent for chain in chains for parent, bone in pairwise(chain)}


PARENTS = _parents()  # parents first. The eyes are left out, as an animation may not key them


@dataclass(frozen=True, eq=False)
class Humanoid:
    """A VRM humanoid, by bone. Its T-pose is the reference pose with each bone turned by its alignment."""

    joints: dict[str, int]
    points: Floats  # (joints, 3) in the reference pose, from the floor
    rotations: Floats  # (joints, 4) in the reference pose
    floor: float = 0.0  # under the clip
    alignments: dict[str, Floats] = field(default_factory=dict)

    @property
    def bones(self) -> list[str]:
        return [bone for bone in ("hips", *PARENTS) if bone in self.joints]

    def parent(self, bone: str) -> str | None:
        above = PARENTS.get(bone)
        return above if above is None or above in self.joints else self.parent(above)

    def offset(self, bone: str) -> Floats:
        """The bone's offset from its parent in the T-pose."""
        if (above := self.parent(bone)) is None:
            return self.points[self.joints[bone]] * UP
        own = self.points[self.joints[bone]] - self.points[self.joints[above]]
        return quat.rotate(self.alignments.get(above, quat.IDENTITY), own)

    def t_rotation(self, bone: str) -> Floats:
        """The rotation of the bone's joint in the T-pose."""
        return quat.multiply(self.alignments.get(bone, quat.IDENTITY), self.rotations[self.joints[bone]])


def humanoid_of(rig: Rig, motion: Motion) -> Humanoid:
    """A VRM states its bones and rests in the T-pose. Any other character is recognised, and straightened into it."""
    skeleton = rig.skeleton
    if set(REQUIRED) <= skeleton.human_bones.keys():
        rest = rest_posing(skeleton)
        rotations = np.array([rest.world(joint).rotation[0] for joint in range(len(skeleton))])
        points = turned(rest_matrices(skeleton)[:, :3, 3], -rig.forward)
        return Humanoid(dict(skeleton.human_bones), points, quat.multiply(quat.from_yaw(-rig.forward), rotations))
    if len(rig.legs) != 2:
        raise _no_humanoid(f"it needs 2 legs, and has {len(rig.legs)}")
    neutral = neutral_of(rig, motion)
    joints, alignments = _trunk(neutral), {}
    limbs = [_leg(neutral, leg) for leg in rig.legs] + [_arm(neutral, arm) for arm in neutral.parts.arms]
    sides = [*SIDES, *(SIDES[arm.side == "r"] for arm in neutral.parts.arms)]
    for side, limb in zip(sides, limbs, strict=True):
        for bone, (joint, alignment) in limb.items():
            joints[side + bone], alignments[side + bone] = joint, alignment
    if missing := [bone for bone in REQUIRED if bone not in joints]:
        raise _no_humanoid(f"no joint was found for {', '.join(missing[:4])}")
    # A bare skeleton may rest with its hips at the origin, and yet walk on a floor at 0.
    floor = measure_soles(rig, motion)[2] if rig.skin is None and neutral.floor else neutral.floor
    return Humanoid(joints, neutral.points - neutral.floor * UP, neutral.rotations, floor, alignments)


def _no_humanoid(reason: str) -> GaitError:
    return GaitError(
        f"A .vrma holds a humanoid's motion, and this character is none: {reason}. "
        "Correct its limbs in the Rig panel, retarget the clip onto a humanoid, or write a .glb."
    )


def _trunk(neutral: Neutral) -> dict[str, int]:
    """The trunk's bones, with no upper chest: many avatars lack it, and players drop a missing bone's turn."""
    parts = neutral.parts
    if parts.pelvis is None:
        return {}
    spine = list(parts.spine) or [parts.pelvis]
    spine = spine if len(spine) <= 2 else [spine[len(spine) // 4], spine[-1]]
    found = dict(zip(TRUNK, (parts.pelvis, *spine), strict=False)) | dict(zip(["neck"], parts.neck, strict=False))
    return found | ({} if parts.head is None else {"head": parts.head})


def _leg(neutral: Neutral, leg: Leg) -> dict[str, tuple[int, Floats]]:
    """Straight down, on a foot that stays flat."""
    if len(leg.chain) < 2:
        return {}
    hip, ankle = neutral.points[[leg.chain[0], leg.foot]]
    knee = min(leg.chain[1:], key=lambda joint: length(neutral.points[joint] - (hip + ankle) / 2))
    joints = leg.chain[0], knee, leg.foot
    found = dict(
        zip(LEG, zip(joints, (*_straightened(neutral, joints, -UP, -AHEAD), quat.IDENTITY), strict=True), strict=True)
    )
    return found | ({} if (ball := ball_joint(neutral.rig, leg)) is None else {"Toes": (ball, quat.IDENTITY)})


def _arm(neutral: Neutral, arm: Arm) -> dict[str, tuple[int, Floats]]:
    """Straight out, with the palm down and the thumb half way to the front. Without a hand, its wrist never bends."""
    if arm.forearm is None:
        return {}
    outwards, wrist = LEFT if arm.side == "l" else -LEFT, arm.chain[-1]
    fingers = {name: joints for name, joints in arm.fingers.items() if len(joints) > 1}
    knuckles = [fingers[name][0] for name in FINGERS if name in fingers and name != "thumb"]
    upper, lower = _straightened(neutral, (*arm.chain, *knuckles[len(knuckles) // 2 :])[:3], outwards, AHEAD)
    hand, points = lower, neutral.points[knuckles]
    if arm.hand is not None and len(knuckles) > 1:
        along, across = points.mean(axis=0) - neutral.points[wrist], points[0] - points[-1]
        if length(cross(along, across)) > TINY:
            hand = quat.multiply(frame_of(outwards, AHEAD), quat.inverse(frame_of(along, across)))
    found = {"UpperArm": (arm.upper, upper), "LowerArm": (arm.forearm, lower), "Hand": (wrist, hand)}
    for name, joints in fingers.items():
        alignment, wanted = hand, unit(outwards + AHEAD) if name == "thumb" else outwards
        for bone, joint, after in zip(FINGERS[name], joints, (*joints[1:], None), strict=False):
            aim = quat.between(quat.rotate(alignment, neutral.bone(joint, after)), wanted)
            found[bone] = joint, (alignment := quat.multiply(aim, alignment))
    return found | ({} if arm.clavicle is None else {"Shoulder": (arm.clavicle, quat.IDENTITY)})


def _straightened(neutral: Neutral, joints: tuple[int, ...], along: Floats, folds_towards: Floats) -> list[Floats]:
    straight = frame_of(along, cross(along, folds_towards))
    return [quat.multiply(straight, quat.inverse(own)) for own in limb_frames(neutral, joints, folds_towards)]

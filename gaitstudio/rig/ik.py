"""One solver for legs of any number of segments: change all bends by one parameter, then aim the chain."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, length, level_direction, smoothstep, unit
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.rig.posing import Posing

COMFORTABLE_REACH = 0.975  # of a straight leg. Above it a knee pops; below it a walk crouches
STRAIGHTEST = 0.99  # for a clip that goes beyond comfort. Past it a millimetre at the foot is degrees at the knee
MIN_HINGE_SINE = 0.02  # the sine of a bend too slight to show which way the joint hinges
MIN_BEND_RADIANS = 0.15  # radians of bend that a straight joint is taken to have, so that it can fold at all
MAX_BEND_RADIANS = 2.9  # radians; beyond it the segments pass through each other
FOLDS = 0.1, 0.25, 0.45, 0.7, 1.0, 1.5, 2.0  # tried in turn, until the leg is short enough
MIN_UNSKEW = 0.01  # a foot on its hip gives no direction to measure along
SEARCH_STEPS = 12  # enough for a millionth of the leg
STRETCH_PASSES = 6  # for a leg whose own bones are scaled unevenly, and so change their lengths as they turn


@dataclass(frozen=True, eq=False)
class Limb:
    """A leg as the clip's own channels pose it, in world space. That pose is where the solver starts."""

    hip: Floats  # (frames, 3)
    bones: list[Floats]  # each (frames, 3), from a joint of the chain to the next, the last one to the foot
    hinges: list[Floats]  # unit axes between the bones; turning about one bends the leg further
    bends: list[Floats]  # (frames,) radians about those axes
    unskew: Floats | None = None  # (frames, 3, 3): from the world to where unevenly scaled bones are rigid

    def to(self, position: Floats) -> Floats:
        """The vector from the hip to a world position, in the space of the bones."""
        return position - self.hip if self.unskew is None else transform.mapped(self.unskew, position - self.hip)

    def in_world(self, span: Floats) -> Floats:
        return span if self.unskew is None else transform.mapped(transform.inverted(self.unskew), span)

    def span(self, turns: list[Floats]) -> Floats:
        """The vector from the hip to the foot, with each hinge turned further."""
        span = self.bones[-1]
        for bone, hinge, turn in zip(self.bones[-2::-1], self.hinges[::-1], turns[::-1], strict=True):
            along, across, ahead = self._last_bone if span is self.bones[-1] else _about(hinge, span)
            span = bone + along + across * np.cos(turn)[:, None] + ahead * np.sin(turn)[:, None]
        return span

    @cached_property
    def _last_bone(self) -> tuple[Floats, Floats, Floats]:
        return _about(self.hinges[-1], self.bones[-1])

    def turns(self, fold: Floats) -> list[Floats]:
        """A `fold` of -1 straightens every joint, 0 leaves the leg alone, 1 shuts the first of them, and 2 all."""
        opening, first, rest = np.minimum(fold, 0), np.clip(fold, 0, 1), np.maximum(fold - 1, 0)
        return [opening * bend + first * turn + rest * (room - turn) for bend, turn, room in self._ranges]

    @cached_property
    def _ranges(self) -> list[tuple[Floats, Floats, Floats]]:
        """For each hinge: how far it can straighten, its turn at a fold of 1, and how far it can bend."""
        bent = np.maximum(self.bends, 0)
        rooms, rates = np.maximum(MAX_BEND_RADIANS - bent, 0), bent + MIN_BEND_RADIANS
        return list(zip(bent, rates * (rooms / rates).min(axis=0, initial=np.inf), rooms, strict=True))

    @cached_property
    def full_reach(self) -> Floats:
        return length(self.span([-np.maximum(bend, 0) for bend in self.bends]))

    @property
    def own_reach(self) -> Floats:
        return length(np.sum(self.bones, axis=0))


def _about(hinge: Floats, span: Floats) -> tuple[Floats, Floats, Floats]:
    """The part of a span along a hinge, the part across it, and the latter a quarter turn on."""
    along = hinge * dot(hinge, span)[:, None]
    return along, span - along, cross(hinge, span)


def limb_of(rig: Rig, posing: Posing, leg: Leg, goal: Floats | None = None, elbow: Floats | None = None) -> Limb:
    """Under an uneven scale a leg's reach depends on the direction. It is true towards the `goal`, or else the foot.

    `elbow` is the hinge of an arm that is too straight to show it, in the upper arm's own space.
    """
    joints = [posing.world(joint) for joint in (*leg.chain, leg.foot)]
    bones: list[Floats] = [lower.position - upper.position for upper, lower in itertools.pairwise(joints)]
    unskew = None
    if leg.chain and posing.is_skewed(above := int(rig.skeleton.parents[leg.chain[0]])):
        unskew = quat.to_matrix(posing.world(above).rotation) @ transform.inverted(posing.axes(above))
        towards = unit((joints[-1].position if goal is None else goal) - joints[0].position)
        unskew = unskew / np.maximum(length(transform.mapped(unskew, towards)), MIN_UNSKEW)[:, None, None]
        bones = [transform.mapped(unskew, bone) for bone in bones]
    hinges: list[Floats] = []
    bends: list[Floats] = []
    for index, (upper, lower) in enumerate(itertools.pairwise(bones)):
        rotation, normal = joints[index].rotation, cross(unit(upper), unit(lower))
        local = quat.rotate(quat.inverse(rotation), normal).mean(axis=0)
        if length(local) < MIN_HINGE_SINE:
            local = _forward_hinge(rig, leg.chain[index], index) if elbow is None else elbow
        hinge = quat.rotate(rotation, unit(local))
        hinges.append(hinge)
        bends.append(
            np.arctan2(dot(cross(upper, lower), hinge), dot(upper, lower) - dot(upper, hinge) * dot(lower, hinge))
        )
    return Limb(joints[0].position, bones, hinges, bends, unskew)


def _forward_hinge(rig: Rig, joint: int, index: int) -> Floats:
    """The axis, in the joint's own space, that puts the first knee forward and the next one back."""
    rotation = quat.IDENTITY
    for link in (joint, *rig.skeleton.ancestors(joint)):
        rotation = quat.multiply(rig.skeleton.rest_rotation[link], rotation)
    return quat.rotate(quat.inverse(rotation), cross(level_direction(rig.forward), -UP) * (-1) ** index)


def hip_drop(span: Floats, reach: Floats, up: Floats = UP) -> Floats:
    """How far a hip must sink for a foot that is `span` away to come within `reach`; negative if it could rise."""
    depth = -dot(span, up)
    sideways = length(span + up * depth[:, None])
    return depth - np.sqrt(np.maximum(reach**2 - sideways**2, 0))


def solve_leg(
    rig: Rig,
    posing: Posing,
    leg: Leg,
    position: Floats,
    rotation: Floats,
    strained: Floats | float = 1.0,
    up: Floats = UP,
) -> None:
    """Bring the foot joint to a world position and rotation, or as near as the leg reaches.

    Where `strained` is 0 the leg extends no further than is comfortable, or than the clip itself has it; at 1 it may
    straighten. A leg of one segment cannot bend, so it slides in its socket.
    """
    if len(leg.chain) > 1:
        for _ in range(STRETCH_PASSES if any(map(posing.is_uneven, leg.chain)) else 1):
            _bend_and_aim(rig, posing, leg, position, strained, up)
    elif leg.chain:
        limb = limb_of(rig, posing, leg)
        aim = quat.between(limb.bones[0], limb.to(position))
        span = limb.in_world(quat.rotate(aim, limb.bones[0]))
        posing.place(leg.chain[0], position - span, quat.multiply(aim, posing.world(leg.chain[0]).rotation))
    follows = len(leg.chain) > 1 or (bool(leg.chain) and leg.chain[0] in rig.skeleton.ancestors(leg.foot))
    posing.place(leg.foot, None if follows else position, rotation)


def _bend_and_aim(rig: Rig, posing: Posing, leg: Leg, position: Floats, strained: Floats | float, up: Floats) -> None:
    limb = limb_of(rig, posing, leg, position)
    wanted, full = limb.to(position), limb.full_reach
    relaxed = np.maximum(COMFORTABLE_REACH * full, limb.own_reach)
    turns = turns_for(limb, np.minimum(length(wanted), relaxed + strained * np.maximum(full - relaxed, 0)))
    span = limb.span(turns)
    swing = _hinge_swing(span, wanted, limb.hinges[0])
    swung = span if swing is quat.IDENTITY else quat.rotate(swing, span)
    turn = aim = quat.multiply(_aim(swung, wanted, up, _sprawl(limb, up)), swing)
    rotations = [posing.world(joint).rotation for joint in leg.chain]
    posing.place(leg.chain[0], rotation=quat.multiply(aim, rotations[0]))
    for joint, rotation, hinge, angle in zip(leg.chain[1:], rotations[1:], limb.hinges, turns, strict=True):
        turn = quat.multiply(turn, quat.from_axis_angle(hinge, angle))
        posing.place(joint, rotation=quat.multiply(turn, rotation))
    if leg.chain[-1] not in rig.skeleton.ancestors(leg.foot):
        posing.place(leg.foot, limb.hip + limb.in_world(quat.rotate(aim, span)))


def turns_for(limb: Limb, distance: Floats) -> list[Floats]:
    """The hinge turns that put the foot `distance` from the hip."""
    if len(limb.hinges) == 1:
        (upper, lower), hinge, bend = limb.bones, limb.hinges[0], limb.bends[0]
        fixed = dot(upper, hinge) * dot(lower, hinge)
        swing = np.hypot(dot(upper, lower) - fixed, dot(cross(upper, lower), hinge))
        cosine = ((distance**2 - dot(upper, upper) - dot(lower, lower)) / 2 - fixed) / np.maximum(swing, TINY)
        return [np.where(swing > TINY, np.arccos(np.clip(cosine, np.cos(MAX_BEND_RADIANS), 1)) - bend, 0.0)]

    full = limb.full_reach
    goal = np.sqrt(np.maximum(full - distance, 0))

    def excess(fold: Floats) -> Floats:
        # Near a straight leg the shortening grows with the square of the fold; its root is nearly linear.
        return np.sqrt(np.maximum(full - length(limb.span(limb.turns(fold))), 0)) - goal

    near = np.zeros(len(distance))
    near_excess = excess(near)
    far, far_excess = np.where(near_excess < 0, 0.0, -1.0), np.where(near_excess < 0, near_excess, -goal)
    for fold_so_far in FOLDS:  # a leg that curls one way gets longer again once its foot has passed the hip
        if not (short := (far >= 0) & (far_excess < 0)).any():
            break
        found = excess(np.full(len(near), fold_so_far))
        better = short & (found > far_excess)
        near, near_excess = np.where(better, far, near), np.where(better, far_excess, near_excess)
        far, far_excess = np.where(better, fold_so_far, far), np.where(better, found, far_excess)
    unreachable, limit = near_excess * far_excess > 0, far
    for _ in range(SEARCH_STEPS):  # regula falsi, Illinois variant
        gap = far_excess - near_excess
        fold = np.clip(far - far_excess * (far - near) / np.where(np.abs(gap) < TINY, np.inf, gap), -1, FOLDS[-1])
        found = excess(fold)
        crossed = found * far_excess < 0
        near, near_excess = np.where(crossed, far, near), np.where(crossed, far_excess, near_excess / 2)
        far, far_excess = fold, found
        if np.abs(found[~unreachable]).max(initial=0) < 1e-7 * np.sqrt(full.max()):
            break
    return limb.turns(np.where(unreachable, limit, far))


def _hinge_swing(span: Floats, wanted: Floats, hinge: Floats) -> Floats:
    """A swing in the knee's own plane, for a goal on the far side of the hip. The shortest turn would flip the leg."""
    far = smoothstep(0.3 - dot(unit(span), unit(wanted)))
    if not far.any():
        return quat.IDENTITY
    angle = np.arctan2(dot(cross(span, wanted), hinge), dot(span, wanted) - dot(span, hinge) * dot(wanted, hinge))
    return quat.from_axis_angle(hinge, angle * far)


def _sprawl(limb: Limb, up: Floats) -> float:
    """1 for a leg whose own pose is always out to the side, and 0 for one under the body. A fold skews either."""
    span = unit(np.sum(limb.bones, axis=0))
    return float(smoothstep((length(span - up * dot(span, up)[:, None]).min() - 0.4) / 0.3))


def _aim(span: Floats, wanted: Floats, up: Floats, sprawl: float) -> Floats:
    """A leg under the body swings straight to its goal. A sprawled one first swivels, so that its knee stays on top."""
    if not sprawl:
        return quat.between(span, wanted)
    level, level_wanted = (vector - up * dot(vector, up)[:, None] for vector in (span, wanted))
    angle = np.arctan2(dot(cross(level, level_wanted), up), dot(level, level_wanted))
    # A goal under the hip has no bearing to swivel to, and a swivel to one behind it would flip every joint.
    share = smoothstep(3 * length(level_wanted) / (length(level) + TINY)) * smoothstep(2 - np.abs(angle) / (np.pi / 2))
    swivel = quat.from_axis_angle(up, angle * sprawl * share)
    return quat.multiply(quat.between(quat.rotate(swivel, span), wanted), swivel)

"""What kind of body a character has, and how a turn is shared out along it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

import numpy as np

from gaitstudio.engines.game_set.poses import Loop, Poses
from gaitstudio.engines.game_set.swings import Limits
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, cross, length, level_direction, unit
from gaitstudio.model.clip import Sole
from gaitstudio.model.rig import Rig
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts

SPRAWL_LEGS = 0.45  # feet that stand further to the sides can step any way without meeting
UPRIGHT_COSINE = 0.6  # of the line from the pelvis to the head. Below it a twist would bend the body like a bow
LONG_BACK_LEGS = 0.5
KNEE_SHARE = 0.75  # of a foot's turn away from the hips that its knee follows
MAX_WALKING_FROUDE = 0.6


class Build(Enum):
    UPRIGHT = auto()  # turns its hips to go sideways
    LONG = auto()  # a horse or a raptor: goes the way that it faces, or backs
    SPRAWLED = auto()  # a spider: steps any way without turning


@dataclass(frozen=True, eq=False)
class Figure:
    rig: Rig
    soles: Mapping[str, Sole]
    plain: tuple[str, ...]  # the names of the poses' plain curves
    fps: Fraction
    forward: float
    build: Build
    leg_gap: float = 0.07  # legs that the bones of two legs keep between them: about a shin's thickness
    limits: Limits = Limits()  # noqa: RUF009 (a tuple)

    @property
    def ahead(self) -> Floats:
        return level_direction(self.forward)

    @property
    def left(self) -> Floats:
        return cross(UP, self.ahead)

    @property
    def gravity(self) -> float:
        """In metres a frame squared."""
        return self.rig.gravity / float(self.fps) ** 2

    def frames(self, seconds: float) -> float:
        """How long this body takes for what takes a person that many seconds."""
        return seconds * float(self.fps) * float(np.sqrt(self.rig.felt_leg_length))

    def runs(self, speed: float) -> bool:
        return speed**2 > MAX_WALKING_FROUDE * self.gravity * self.rig.leg_length


def build_of(rig: Rig, idle: Loop, forward: float) -> Build:
    feet, parts = idle.mean.feet[0], body_parts(rig)
    if len(feet) > 2:
        sideways = np.abs((feet - feet.mean(axis=0)) @ cross(UP, level_direction(forward))).mean()
        return Build.SPRAWLED if len(feet) != 4 or sideways > SPRAWL_LEGS * rig.leg_length else Build.LONG
    posing, top = Posing(rig.skeleton, idle.mean.motion(Fraction(1))), parts.head or parts.chest
    if top is None or parts.pelvis is None:
        return Build.UPRIGHT
    back = quat.rotate(
        quat.normalised(idle.mean.body_turn), posing.world(top).position - posing.world(parts.pelvis).position
    )
    long = parts.tail or length(back)[0] > LONG_BACK_LEGS * rig.leg_length
    return Build.LONG if long and unit(back)[0, 2] < UPRIGHT_COSINE else Build.UPRIGHT


def twisted(figure: Figure, poses: Poses, hips: float, chest: float, feet: Floats) -> Poses:
    """Turn the hips and the chest about the vertical, under a head that faces as it did.

    `feet` is (frames, legs): how far each foot is turned from where the poses have it. The knees follow.
    """
    rig, parts = figure.rig, body_parts(figure.rig)
    body_turn = quat.normalised(poses.body_turn)
    posing, up = Posing(rig.skeleton, poses.motion(figure.fps)), quat.rotate(quat.inverse(body_turn), UP)
    neck = [*parts.neck, *([] if parts.head is None else [parts.head])]
    turns: dict[int, Floats | float] = {joint: (chest - hips) / len(parts.spine) for joint in parts.spine}
    turns |= {joint: -(chest if parts.spine else hips) / len(neck) for joint in neck}
    if figure.build is Build.UPRIGHT:
        turns |= {
            leg.chain[0]: KNEE_SHARE * (own - hips) for leg, own in zip(rig.legs, feet.T, strict=True) if leg.chain
        }
    for joint, angle in turns.items():
        if np.any(angle):
            posing.place(
                joint,
                rotation=quat.multiply(
                    quat.from_axis_angle(up, np.broadcast_to(angle, len(up))), posing.world(joint).rotation
                ),
            )
    rotation = quat.continuous(posing.motion().rotation)
    return poses._replace(rotation=rotation, body_turn=quat.multiply(quat.from_yaw(hips), body_turn))

"""The walk, the run and the idle. A phase goes from 0 to 1 between two strikes of the left heel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biped.acting import Foot, Performance, turn
from biped.bones import HEADS, HEEL_Y, SIDES, TOE_Y
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, HandleType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats

Keys = Sequence[tuple[float, float]]  # frame of the foot's own cycle, value
ARMS_DOWN = 9.0  # degrees from the rest pose to arms that hang just clear of the hips
TOE_OUT = 5.0


@dataclass(frozen=True)
class Gait:
    """Angles are in degrees. A wave is its size and the phase of its peak."""

    name: str
    frames: int
    stride: float
    lift_off: int  # the last frame on which the foot touches the ground
    lands_ahead: float  # how far before the hips the flat foot's ankle is at the strike
    track: float  # from the centre line to each foot
    foot_pitch: Keys  # positive with the heel up
    toe_pitch: Keys  # positive once the foot rolls on to its tip
    swing: Sequence[tuple[float, float, float]]  # frame, and the ankle's distance ahead and height
    height: float
    bob: tuple[float, float]
    sway: float
    hip_turn: float
    hip_drop: float
    lean: float
    chest_turn: float
    arm_swing: float
    arm_back: float
    elbow: float
    elbow_swing: float
    arm_peak: float  # the phase at which the left arm is furthest back


WALK = Gait(
    name="Walk",
    frames=32,
    stride=1.36,
    lift_off=19,
    lands_ahead=0.31,
    track=0.072,
    foot_pitch=[(0, -18), (4, 0), (10, 0), (13, 4), (16, 18), (19, 52), (20.5, 62), (24, 28), (27, 0), (30.5, -19)],
    toe_pitch=[(0, -18), (4, 0), (17, 0), (19, 22), (21, 48), (24, 26), (27, -4), (30.5, -22)],
    swing=[(21.5, -0.31, 0.236), (25, 0.0, 0.168), (28, 0.225, 0.125), (30.5, 0.318, 0.119)],
    height=0.946,
    bob=(0.0135, 0.255),
    sway=0.02,
    hip_turn=6.0,
    hip_drop=3.5,
    lean=2.5,
    chest_turn=5.0,
    arm_swing=19.0,
    arm_back=6.0,
    elbow=19.0,
    elbow_swing=12.0,
    arm_peak=0.01,
)
RUN = Gait(
    name="Run",
    frames=22,
    stride=2.35,
    lift_off=7,
    lands_ahead=0.24,
    track=0.055,
    foot_pitch=[(0, -9), (1, 0), (3, 0), (5, 20), (7, 56), (10, 92), (12, 94), (15, 52), (18, 6), (20.5, -13)],
    toe_pitch=[(0, -9), (1, 0), (6, 0), (7, 18), (9, 76), (12, 94), (15, 50), (18, 2), (20.5, -17)],
    swing=[(9, -0.52, 0.35), (12, -0.37, 0.49), (15, -0.04, 0.39), (18, 0.29, 0.225), (20, 0.355, 0.15)],
    height=0.915,
    bob=(0.034, 0.4),
    sway=0.01,
    hip_turn=6.0,
    hip_drop=3.0,
    lean=9.0,
    chest_turn=11.0,
    arm_swing=33.0,
    arm_back=14.0,
    elbow=84.0,
    elbow_swing=14.0,
    arm_peak=-0.1,
)
IDLE_FRAMES = 120


def stride(gait: Gait) -> Performance:
    """One cycle in place: a planted foot goes backwards at exactly the speed of the ground."""
    frames = np.arange(gait.frames + 1.0)

    def wave(peak: float, per_cycle: int = 1) -> Floats:
        return np.cos(2 * np.pi * per_cycle * (frames / gait.frames - peak))

    over_left = gait.lift_off / gait.frames / 2
    height = gait.height + gait.bob[0] * wave(gait.bob[1], 2)
    pelvis = np.stack([gait.sway * wave(over_left), 0.006 * wave(0.3, 2), height], axis=1)
    hip_yaw, hip_roll = -gait.hip_turn * wave(gait.arm_peak), -gait.hip_drop * wave(0.15)
    chest_yaw = gait.chest_turn * wave(gait.arm_peak + 0.02)
    twist, nod = (chest_yaw - hip_yaw) / 3, 0.7 * wave(0.12, 2)
    turns = {
        "pelvis": turn(gait.lean * 0.7, hip_roll, hip_yaw),
        "spine_01": turn(gait.lean * 0.3, -0.55 * hip_roll, twist),
        "spine_02": turn(nod, -0.45 * hip_roll, twist),
        "spine_03": turn(nod / 2 - 1, -0.2 * hip_roll, twist),
        "neck_01": turn(-gait.lean * 0.2 - nod / 2, 0.1 * hip_roll, -0.45 * chest_yaw),
        "head": turn(-gait.lean * 0.4 - 0.7 * wave(0.16, 2), 0.1 * hip_roll, -0.4 * chest_yaw),
    }
    feet = {}
    for (side, sign), delay in zip(SIDES.items(), (0.0, 0.5), strict=True):
        feet[side] = _foot(gait, side, (frames - delay * gait.frames) % gait.frames)
        back = wave(gait.arm_peak + delay)
        # The forearm and the hand trail the upper arm.
        elbow = gait.elbow - gait.elbow_swing * wave(gait.arm_peak + delay + 0.06)
        turns |= _arm(side, gait.arm_back + gait.arm_swing * back, elbow, 6 * wave(gait.arm_peak + delay + 0.14))
        turns[f"clavicle_{side}"] = turn(0, sign * 1.2 * wave(0.1, 2), sign * 3 * back)
    return Performance(gait.name, pelvis, feet, turns)


def idle() -> Performance:
    """Two breaths, while the weight drifts from one foot to the other."""
    phase = np.arange(IDLE_FRAMES + 1) / IDLE_FRAMES * 2 * np.pi
    weight, breath, late_breath = np.sin(phase), np.sin(2 * phase), np.sin(2 * phase - 0.7)
    pelvis = np.stack([0.018 * weight, 0.004 * np.cos(phase) - 0.02, 0.957 + 0.001 * breath], axis=1)
    turns = {
        "pelvis": turn(1, -1.8 * weight, 1.5 * np.cos(phase)),
        "spine_01": turn(0.4 * breath, 1.2 * weight),
        "spine_02": turn(-0.7 * breath, 1.0 * weight),
        "spine_03": turn(-0.9 * breath, 0, -np.cos(phase)),
        "neck_01": turn(0.7 * breath, 0, 2 * np.sin(phase - 0.8)),
        "head": turn(1 + 0.6 * late_breath, -0.6 * weight, 4 * np.sin(phase - 0.8)),
    }
    feet = {}
    for side, sign in SIDES.items():
        splay = turn(yaw=np.full(len(phase), sign * 8.0))
        feet[side] = Foot(np.tile(HEADS[f"foot_{side}"] + (sign * 0.025, 0, 0), (len(phase), 1)), splay, splay)
        turns |= _arm(side, 2 + 1.2 * late_breath, 13 + 1.5 * late_breath, 0 * phase)
        turns[f"clavicle_{side}"] = turn(0, -sign * 1.0 * breath)
    return Performance("Idle", pelvis, feet, turns)


def _arm(side: str, back: Floats, elbow: Floats, wrist: Floats) -> dict[str, Floats]:
    sign = SIDES[side]
    hinge = np.array([np.cos(np.radians(20)), 0, sign * np.sin(np.radians(20))])  # across the arm as it rests
    return {
        f"upperarm_{side}": turn(back, sign * ARMS_DOWN, -sign * 8),
        f"lowerarm_{side}": quat.from_axis_angle(hinge, -np.radians(elbow)),
        f"hand_{side}": quat.from_axis_angle(hinge, np.radians(wrist)),
    }


def _foot(gait: Gait, side: str, frames: Floats) -> Foot:
    def looped(times: Sequence[float] | Floats, values: Sequence[float] | Floats, handles: HandleType) -> Floats:
        closed = make_curve([*times, gait.frames], [*values, values[0]], handle_types=handles, cycle=CycleMode.REPEAT)
        return evaluate(closed, frames)

    sign = SIDES[side]
    pitch, toe_pitch = (
        looped([key[0] for key in keys], [key[1] for key in keys], HandleType.AUTO_CLAMPED)
        for keys in (gait.foot_pitch, gait.toe_pitch)
    )
    toe_pitch = np.where((frames <= gait.lift_off) & (pitch < 0), pitch, toe_pitch)
    planted = _rolled_ankle(pitch, toe_pitch, sign)
    planted += (sign * gait.track, -gait.lands_ahead, 0)
    planted[:, 1] += frames * gait.stride / gait.frames
    # The swing is a spline through the whole stance and a few keys, so that it leaves and lands without a jolt.
    stance_frames, rows = np.unique(frames, return_index=True)
    stance = rows[stance_frames <= gait.lift_off]
    times = [*frames[stance], *(key[0] for key in gait.swing)]
    passing = [
        sign * (gait.track + 0.016 * np.sin(np.pi * (key[0] - gait.lift_off) / (gait.frames - gait.lift_off)))
        for key in gait.swing
    ]
    swing = [(across, -ahead, height) for across, (_, ahead, height) in zip(passing, gait.swing, strict=True)]
    ankle = np.stack(
        [looped(times, axis, HandleType.AUTO) for axis in np.concatenate([planted[stance], swing]).T], axis=1
    )
    return Foot(ankle, turn(pitch, 0, sign * TOE_OUT), turn(toe_pitch, 0, sign * TOE_OUT))


def _rolled_ankle(pitch: Floats, toe_pitch: Floats, sign: float) -> Floats:
    """From the footprint to the ankle, while the foot pivots on its heel, then its ball, then the tip of its toes."""
    ankle, ball = (HEADS[name] * (0, 1, 1) for name in ("foot_l", "ball_l"))
    heel, tip = np.array([0, HEEL_Y, 0]), np.array([0, TOE_Y, 0])
    on_heel = heel + quat.rotate(turn(pitch), ankle - heel)
    on_toes = tip + quat.rotate(turn(toe_pitch), ball - tip) + quat.rotate(turn(pitch), ankle - ball)
    return quat.rotate(turn(yaw=sign * TOE_OUT), np.where(pitch[:, None] < 0, on_heel, on_toes))

"""The trunk, head, arms and tail in a jump, as turns that are added to the walk's own average pose."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.jump.feet import HIND_LAG_SECONDS, Foot
from gaitstudio.engines.jump.setting import Key, Setting, keyed
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, length, unit
from gaitstudio.model.rig import Arm
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.jumping import jump_ability
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.recognition.legs import hip_joints

# Degrees at full effort: on the push, the lift-off, the top, the landing, and when that is absorbed.
# A pair is for the take-off and the landing on both feet, and then on one.
PITCH = (42, 18, 10, 20, 40), (11, 6, 5, 6, 17)
BOTH_ARMS = -62, 118, 96, 50, 52  # forwards
ARM_OVER_PUSHING_FOOT, ARM_OVER_LEADING_FOOT = (5, 56, 66, 40, 8), (-5, -34, -40, -22, 8)
ARMS_OUT = (4, 12, 30, 30, 16), (4, 12, 26, 26, 14)
ELBOWS = (12, 55, 50, 40, 52), (50, 68, 58, 50, 56)
SPINE_SHARE, HEAD_SHARE = 0.4, 0.65  # of the pitch: that the back takes, and that the neck takes back
LAUNCH_SHARE, FOUR_LEGGED_PITCH = 0.62, np.radians([12, 32])  # a long body follows this much of its arc
MAX_END_RISE_LEGS = 0.36  # by which that lifts the end of a body, however long it is
BACK_LEGS = 0.8  # from the hips to the head, of the person whom the pitch is for
TAIL_DEGREES = 14, 4, 22, 36, 16  # upwards: it trails the body's rise and fall
ARM_LAG_SECONDS, STRIDE_SECONDS = 0.05, 0.3


def _through(
    setting: Setting, frames: Floats, take_off: Sequence[float], landing: Sequence[float], ends: float = 0
) -> Floats:
    """Radians through the five moments of a jump. `ends` is the swing of a runner's stride before and after them."""
    jump, (up, down), stride = setting.jump, setting.efforts, setting.frames_in(STRIDE_SECONDS)
    moments = jump.push, jump.lift_off, setting.in_flight(0.5), jump.landing, jump.absorbed + setting.frames_in(0.05)
    top = (take_off[2] + landing[2]) / 2 * (up + down) / 2
    values = take_off[0] * up, take_off[1] * up, top, landing[3] * down, landing[4] * down
    opening: Key = (jump.first, 0.0) if jump.crouch else (jump.push - stride, ends)
    closing: Key = (jump.last, 0.0) if jump.recovery else (jump.absorbed + stride, ends)
    return np.radians(keyed([opening, *zip(moments, values, strict=True), closing], frames))


def _styled(setting: Setting, frames: Floats, table: Sequence[Sequence[float]]) -> Floats:
    return _through(setting, frames, table[not setting.jump.crouch], table[not setting.jump.recovery])


def pitch_of(setting: Setting, frames: Floats) -> Floats:
    """How far the trunk leans forward, in radians."""
    if not setting.on_all_fours:
        return _styled(setting, frames, PITCH) * _lean_share(setting) * setting.range
    jump, level = setting.jump, setting.speed(setting.in_flight(0.5)) * setting.fps
    up, down = (
        np.clip(LAUNCH_SHARE * np.arctan2(speed, level), *FOUR_LEGGED_PITCH) for speed in setting.vertical_speeds
    )
    steepest = MAX_END_RISE_LEGS * setting.size / max(jump_ability(setting.rig).half_stance, TINY)
    up, down = setting.range * np.minimum([up, down], steepest)
    lag = setting.frames_in(HIND_LAG_SECONDS)
    keys = [
        (jump.first if jump.crouch else jump.push - 2.5 * lag, 0.0),
        (jump.push - lag, 0.15 * up),
        (jump.lift_off, -up),
        (jump.landing, down),
        (jump.landing + 1.7 * lag, -0.1 * down),
        (jump.landing + 4 * lag, 0.0),
    ]
    return keyed(keys, frames)


def _lean_share(setting: Setting) -> float:
    """A back that is level already, or long for its legs, leans less."""
    rig, frames = setting.rig, setting.track.frames[:1]
    if (head := body_parts(rig).head) is None:
        return 0.5
    joints = [head, *hip_joints(rig.legs)]
    posing = carried_pose(rig, setting.walk, frames, joints)
    places = np.array([posing.world(joint).position[0] for joint in joints])
    back = places[0] - places[1:].mean(axis=0)
    return float(
        np.clip(unit(back)[2] ** 2 * min(BACK_LEGS * setting.size / max(float(length(back)), TINY), 1), 0.2, 1)
    )


def hips_share(setting: Setting) -> float:
    """Of the pitch, that the whole body takes."""
    return 1.0 if setting.on_all_fours or not body_parts(setting.rig).spine else 1 - SPINE_SHARE


def pose_upper_body(setting: Setting, posing: Posing, frames: Floats, pitch: Floats, feet: Sequence[Foot]) -> list[int]:
    """Returns the joints that it turned."""
    parts, left, turned = body_parts(setting.rig), setting.left(frames), list[int]()
    fixed = {*carried_joints(setting.rig), *(joint for leg in setting.rig.legs for joint in leg.chain)}

    def bend(chain: Sequence[int | None], axis: Floats, angle: Floats) -> None:
        joints = [joint for joint in chain if joint is not None and joint not in fixed]
        for joint in joints:
            turn = quat.from_axis_angle(axis, angle / len(joints))
            posing.place(joint, rotation=quat.multiply(turn, posing.world(joint).rotation))
        turned.extend(joints)

    bend(parts.spine, left, (1 - hips_share(setting)) * pitch)
    bend([*parts.neck, parts.head], left, -HEAD_SHARE * pitch)
    bend(parts.tail[:2], left, -np.minimum(pitch, 0))  # rearing would put it through the floor
    bend(parts.tail, left, _through(setting, frames, TAIL_DEGREES, TAIL_DEGREES))
    for arm in () if setting.on_all_fours else parts.arms:
        side = 1 if arm.side == "l" else -1
        foot = max(feet, key=lambda each: side * each.home[1])
        if arm.forearm is not None and arm.hand is not None:
            late = frames - setting.frames_in(ARM_LAG_SECONDS)
            bend([arm.forearm], *_elbow(posing, arm, left, _styled(setting, late, ELBOWS)))
        bend([arm.upper], cross(left, UP), side * _styled(setting, frames, ARMS_OUT))
        bend([arm.upper], left, -_arm_swing(setting, frames, foot) - pitch / 2)
    return turned


def _arm_swing(setting: Setting, frames: Floats, foot: Foot) -> Floats:
    """In a leap each arm goes against the leg on its side."""
    jump, pushes, lands = setting.jump, foot.before[-1].own, foot.after[0].own
    take_off = BOTH_ARMS if jump.crouch else ARM_OVER_PUSHING_FOOT if pushes else ARM_OVER_LEADING_FOOT
    landing = BOTH_ARMS if jump.recovery else ARM_OVER_LEADING_FOOT if lands else ARM_OVER_PUSHING_FOOT
    return _through(setting, frames, take_off, landing, -20 if (not lands if jump.crouch else pushes) else 20)


def _elbow(posing: Posing, arm: Arm, left: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The hinge, and the bend that it lacks. A nearly straight arm bends forwards."""
    shoulder, elbow, wrist = (posing.world(joint).position for joint in arm.chain)
    upper, lower = unit(elbow - shoulder), unit(wrist - elbow)
    bent = np.arccos(dot(upper, lower).clip(-1, 1))
    return unit(cross(upper, lower) - 0.2 * left), np.maximum(wanted - bent, 0)

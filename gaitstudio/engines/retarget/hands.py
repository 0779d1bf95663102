"""Keeps what the source's hands touch: the floor, a support, or one thing that both hold.

Arms that only point as the source's do would slide, hover or part on a body of another build.
"""

import numpy as np

from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Bools,
    Floats,
    cross,
    dot,
    interpolate_columns,
    length,
    loop_rows,
    runs,
    unit,
)
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.motion import with_ancestors
from gaitstudio.model.rig import Arm
from gaitstudio.rig.arm_ik import arm_length, solve_arm
from gaitstudio.rig.ik import COMFORTABLE_REACH
from gaitstudio.rig.posing import Posing

MAX_STILL_LEGS_PER_SECOND = 0.15
MIN_TOUCH_SECONDS, MIN_SHARED_SECONDS = 0.2, 0.4
JITTER_SECONDS, FADE_SECONDS = 0.05, 0.15
MAX_FLOOR_LEGS = 0.15  # from the floor up to a wrist whose hand is on it
MIN_SWAY_LEGS, MIN_SWAY_RATIO = 0.02, 3.0  # a shoulder that moves this much more than its hand is propped on it
MIN_LEAN_SINE, MIN_PROPPED_LEGS = 0.3, 0.3  # or the trunk leans, with the hand this far out from the hips
MAX_SHARED_ARMS = 1.6  # between two wrists on one thing
MIN_AHEAD_ARMS = 0.35  # of the shoulders, which tells it from hands on the hips
MAX_SHARED_WIDTHS = 0.8  # of the shoulders, between hands that are nearer each other than they hang
MIN_SHARED_SHARE = 0.7  # of a hand's time on a support
MAX_BENT_COSINE = 0.5  # of an elbow that holds something up
MAX_RISE_ARMS = 0.3  # a support that would be further off than this is taken to be built for him
LEG_ARMS = 1.7  # of a person; a figure with stubby legs is measured by its arms
MAX_LEAN_RADIANS, LEANING_PASSES = 0.8, 4


def keep_hand_contacts(transfer: Transfer, posing: Posing, ground_shift: Floats, scale: float, loops: bool) -> None:
    """Changes the arms in `posing`, and the spine where they fall short. `ground_shift` is the character's."""
    chains = {side: (transfer.ours[f"arm_{side}"], transfer.theirs[f"arm_{side}"]) for side in "lr"}
    arms = {
        side: Arm(side, None, ours[0], ours[1], ours[2])
        for side, (ours, theirs) in chains.items()
        if min(len(ours), len(theirs)) > 2
    }
    count = len(ground_shift)
    if not arms or count < 2:
        return
    # A loop is played three times, so that a contact may cross its seam.
    rows, middle = (loop_rows(count, 3), slice(count - 1, 2 * count - 1)) if loops else (np.arange(count), slice(None))
    theirs = {side: np.array([transfer.source_position(joint) for joint in chains[side][1][:3]]) for side in arms}
    ours = {side: posing.world(arm.chain[2]).position for side, arm in arms.items()}
    held = {side: _supported(transfer, theirs[side], ground_shift / scale, rows) for side in arms}
    moves: dict[str, Floats] = {side: np.zeros((len(rows), 3)) for side in arms}
    reach = np.mean([arm_length(posing, arm) for arm in arms.values()])
    by_arms = reach / np.maximum(np.mean([_arm_length(arm) for arm in theirs.values()]), TINY)
    for side in arms:
        for start, stop in runs(held[side]).tolist():  # as still as the source's, under his own shoulder
            wrist, own = theirs[side][2][rows[start:stop]], ours[side][rows[start:stop]]
            height = wrist[:, 2].mean() - transfer.source.floor
            on_floor = height < MAX_FLOOR_LEGS * _size(transfer, theirs[side])
            rise = transfer.target.floor + height * (by_arms if on_floor else scale) - own[:, 2].mean()
            rise *= on_floor or abs(rise) < MAX_RISE_ARMS * reach
            apart = wrist * scale - own
            moves[side][start:stop] = apart - apart.mean(axis=0) + rise * UP
    if len(arms) == 2:
        lacking = ((theirs["l"][2] - theirs["r"][2]) * by_arms - (ours["l"] - ours["r"]))[rows]
        for start, stop in runs(_shared(transfer, theirs, rows)).tolist():
            _bring_together(lacking, slice(start, stop), moves, held)
    goals, weights = {}, {}
    for side in (side for side in arms if held[side].any()):
        at = np.flatnonzero(held[side])
        weights[side] = smooth_cover(held[side] * 1.0, FADE_SECONDS * transfer.fps)[middle]
        move = interpolate_columns(np.arange(len(rows)), at, moves[side][at])[middle] * weights[side][:, None]
        goals[side] = posing.world(arms[side].chain[2]).position + move
    rotations = {side: posing.world(arms[side].chain[2]).rotation for side in goals}
    for side in [*goals] * LEANING_PASSES:
        _lean_towards(transfer, posing, arms[side], goals[side], weights[side])
    for side, goal in goals.items():
        solved, active = posing.copy(), weights[side][:, None] > 0
        solve_arm(transfer.target.rig, solved, arms[side], goal)
        turned = [
            np.where(active, solved.world(joint).rotation, posing.world(joint).rotation)
            for joint in arms[side].chain[:2]
        ]
        turned.append(quat.slerp(posing.world(arms[side].chain[2]).rotation, rotations[side], weights[side]))
        for joint, rotation in zip(arms[side].chain, turned, strict=True):
            posing.place(joint, rotation=rotation)


def _bring_together(lacking: Floats, shared: slice, moves: dict[str, Floats], held: dict[str, Bools]) -> None:
    """A hand that is on a support moves only as a whole, and not at all if it stays there much longer."""
    gap, spans = (lacking - moves["l"] + moves["r"])[shared], dict[str, slice | None]()
    for side, own in held.items():
        start, stop = next(((a, b) for a, b in runs(own).tolist() if a < shared.stop and b > shared.start), (0, 0))
        if MIN_SHARED_SHARE * (stop - start) <= len(gap):
            spans[side] = slice(start, stop) if MIN_SHARED_SHARE * len(gap) <= stop - start else None
    for side, span in spans.items():
        share = (1 if side == "l" else -1) / len(spans)
        moves[side][span or shared] += share * (gap.mean(axis=0) if span else gap)
        held[side][span or shared] = True


def _arm_length(arm: Floats) -> float:
    return float(length(np.diff(arm[:, 0], axis=0)).sum())


def _size(transfer: Transfer, arm: Floats) -> float:
    return max(transfer.source.rig.leg_length, LEG_ARMS * _arm_length(arm))


def _still(transfer: Transfer, points: Floats, rows: np.ndarray, seconds: float, leg: float) -> Bools:
    """Where the points rest for that long, or throughout."""
    steps = np.diff(points, axis=0)[rows[:-1] % (len(points) - 1)]
    speed = length(smoothed(steps, JITTER_SECONDS * transfer.fps)) * transfer.fps
    slow = speed < MAX_STILL_LEGS_PER_SECOND * leg
    still = np.zeros(len(rows), bool)
    for start, stop in runs(slow).tolist():
        still[start : stop + 1] = stop - start >= min(seconds * transfer.fps, len(slow))
    return still


def _supported(transfer: Transfer, arm: Floats, ground_shift: Floats, rows: np.ndarray) -> Bools:
    """Where a hand rests on something. One that only hangs from a still body does not."""
    leg, (shoulder, _, wrist) = _size(transfer, arm), arm - ground_shift
    hips = transfer.source_position(transfer.theirs["pelvis"][0]) - ground_shift
    held, back = (
        _still(transfer, wrist, rows, MIN_TOUCH_SECONDS, leg),
        transfer.theirs["neck"] + transfer.theirs["head"],
    )
    trunk = unit(transfer.source_position(back[0]) - ground_shift - hips) if back else np.zeros_like(hips)
    propped = (length(trunk[:, :2]) > MIN_LEAN_SINE) & (length((wrist - hips)[:, :2]) > MIN_PROPPED_LEGS * leg)
    propped &= dot(unit(arm[1] - arm[0]), unit(arm[2] - arm[1])) > MAX_BENT_COSINE
    low = wrist[:, 2] - transfer.source.floor < MAX_FLOOR_LEGS * leg
    for start, stop in runs(held).tolist():
        own = rows[start:stop]
        own = own[: int(np.append(np.diff(own) < 0, True).argmax()) + 1]  # up to a loop's seam
        sway, slip = (float(length(np.ptp(points[own], axis=0))) for points in (shoulder, wrist))
        sways = sway > max(MIN_SWAY_LEGS * leg, MIN_SWAY_RATIO * slip)
        held[start:stop] = sways or (low | propped)[rows[start:stop]].mean() > 0.5
    return held


def _shared(transfer: Transfer, arms: dict[str, Floats], rows: np.ndarray) -> Bools:
    """Where both hands are on one thing: they keep their places on each other, and do not merely hang."""
    between, shoulders = arms["l"][2] - arms["r"][2], arms["l"][0] - arms["r"][0]
    on_the_right = quat.rotate(quat.inverse(transfer.source_turn(transfer.theirs["arm_r"][2])), between)
    bones = np.diff([*arms.values()], axis=1)
    raised = (dot(unit(bones[:, 0]), unit(bones[:, 1])) < MAX_BENT_COSINE).all(axis=0)
    ahead = dot(bones.sum(axis=1).mean(axis=0), unit(cross(shoulders, UP)))
    raised &= ahead > MIN_AHEAD_ARMS * _arm_length(arms["r"])
    close = dot(between, unit(shoulders)) < MAX_SHARED_WIDTHS * length(shoulders)
    near = (raised | close) & (length(between) < MAX_SHARED_ARMS * _arm_length(arms["r"]))
    held = _still(transfer, on_the_right, rows, MIN_SHARED_SECONDS, _size(transfer, arms["r"]))
    for start, stop in runs(held).tolist():
        held[start:stop] = near[rows[start:stop]].mean() > 0.5
    return held


def _lean_towards(transfer: Transfer, posing: Posing, arm: Arm, goal: Floats, weight: Floats) -> None:
    rig = transfer.target.rig
    above_legs = with_ancestors(rig.skeleton, [(*leg.chain, leg.foot)[0] for leg in rig.legs])
    spine = [j for j in transfer.ours["spine"] if j not in above_legs and j in rig.skeleton.ancestors(arm.upper)]
    shoulder, wrist = (posing.world(joint).position for joint in arm.chain[::2])
    reach = np.maximum(COMFORTABLE_REACH * arm_length(posing, arm), length(wrist - shoulder))
    short = np.maximum(length(goal - shoulder) - reach, 0) * weight
    if spine and short.any():
        base = posing.world(spine[0])
        wanted = shoulder + unit(goal - shoulder) * short[:, None]
        turn = quat.to_rotation_vector(quat.between(shoulder - base.position, wanted - base.position))
        turn = turn * np.minimum(MAX_LEAN_RADIANS / LEANING_PASSES / np.maximum(length(turn), TINY), 1)[:, None]
        posing.place(spine[0], rotation=quat.multiply(quat.from_rotation_vector(turn), base.rotation))

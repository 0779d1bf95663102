"""Finds a figure's pair of arms, and the shoulder, elbow and wrist of each."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, running_total, unit
from gaitstudio.model.rig import Arm
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.branches import Branches
from gaitstudio.rig.recognition.fingers import ANY_FINGER, find_fingers

HAND = frozenset({"hand", "wrist"})
WRIST = HAND | names.FOOT  # a dinosaur's arm is often named as a foreleg
FOREARM = frozenset({"fore", "lower", "low", "elbow", "radius"})
UPPER_ARM = frozenset({"arm", "upper", "up", "humerus", "bicep", "shldr"})
CLAVICLE = frozenset({"clavicle", "collar", "scapula"})
MIN_ARM_LEGS = 0.3  # a shorter pair without an arm's name is ears or breasts
MAX_TWIN_DIFFERENCE = 0.15  # between the bones of a left arm and a right, as a share of their length
MAX_CHILDREN = 12  # the longest under one joint; they are compared in pairs, and hair may have hundreds
MAX_ARM_JOINTS = 10  # from the trunk to the wrist
MAX_WRISTS = 40  # joints that are tried as one; a cape may hang from the shoulder
MAX_BONE_RATIO = 4.0  # between an upper arm and its forearm
MAX_TWIST_OFFSET = 0.01  # of a bone's length: a nameless joint further from its line bends it
MIN_SHOULDER_WIDTH = 0.35  # of the upper arm's length, from the midline. What starts nearer is likely a clavicle
MIN_KNUCKLE_SHARE = 0.75  # of the forearm: a chain that starts nearer the elbow is a sleeve or a twist, and no finger


def find_arms(tree: Branches, pelvis: int, ahead: Floats, leg_length: float, named_only: bool) -> tuple[Arm, ...]:
    """The left arm and the right, or none."""
    figure, best, found = tree.figure, 0.0, None
    for fork in tree.joints:
        if len(tree.children[fork]) < 2 or figure.says(figure.line(fork), HAND | {"head"}):
            continue
        starts = sorted(tree.children[fork], key=lambda child: -tree.reach[child])[:MAX_CHILDREN]
        for pair in combinations(map(tree.longest_line, starts), 2):
            score = _pair_score(tree, *pair, leg_length, named_only) * (0.3 if fork == pelvis else 1.0)
            if score > best:
                best, found = score, pair
    if found is None:
        return ()
    apart = (figure.points[found[0][:3]].mean(axis=0) - figure.points[found[1][:3]].mean(axis=0)) @ cross(UP, ahead)
    said = [figure.says(line, names.LEFT) - figure.says(line, names.RIGHT) for line in found]
    # As with legs, the place decides, unless the pose is none: in many captures every bone lies along one axis.
    stands = figure.points[pelvis, 2] - figure.points[figure.kept, 2].min() > leg_length / 2
    first_is_left = apart > 0 if stands or said[0] == said[1] else said[0] > said[1]
    starts = [line[0] for line in (found if first_is_left else found[::-1])]
    middle = figure.points[starts].mean(axis=0)
    return tuple(arm_from(tree, side, start, middle, ahead) for side, start in zip("lr", starts, strict=True))


def _pair_score(tree: Branches, one: list[int], other: list[int], leg_length: float, named_only: bool) -> float:
    """Above 0 for two lines that may be arms: the higher, the longer, more alike and better named they are."""
    figure, count = tree.figure, min(len(one), len(other), 4)
    a, b = tree.bone[one[:count]], tree.bone[other[:count]]
    difference = np.abs(a - b).sum() / max(a.sum(), TINY) + 0.02 * min(abs(len(one) - len(other)), 3)
    reach = min(tree.reach[one[0]], tree.reach[other[0]]) / leg_length
    if all(figure.says(line, names.ARM) for line in (one, other)):
        return float(10 * (1 + reach) / (1 + 10 * difference))
    is_other_part = figure.says(one + other, (names.NOT_A_LEG - {"wing"}) | names.HEAD)
    if named_only or is_other_part or difference > MAX_TWIN_DIFFERENCE or reach < MIN_ARM_LEGS:
        return 0.0
    has_fingers = any(len(tree.children[joint]) > 1 for joint in one[2:])
    return float(min(reach, 1.0) * (1 + has_fingers) / (1 + 10 * difference))


def arm_from(tree: Branches, side: str, start: int, middle: Floats, ahead: Floats, upper: int | None = None) -> Arm:
    """The arm that hangs from `start`, with its shoulder at `upper` if that is known. `middle` is on the midline."""
    figure = tree.figure
    splits = [split for split in _splits(tree, start, middle) if upper in (None, split[1][split[2]])]
    if not splits:
        return Arm(side, None if upper in (None, start) else start, start if upper is None else upper, None, None)
    _, line, shoulder, elbow = max(splits, key=lambda split: split[0])
    has_hand = line[-1] >= 0 and not _is_finger(tree, line[elbow], line[-1])
    fingers = find_fingers(tree, line[-1] if has_hand else line[elbow], ahead) if line[-1] >= 0 else {}
    clavicles = [joint for joint in line[:shoulder] if figure.says([joint], CLAVICLE | {"shoulder"})] or line[:shoulder]
    return Arm(side, next(iter(clavicles), None), line[shoulder], line[elbow], line[-1] if has_hand else None, fingers)


def _lines(tree: Branches, start: int) -> list[list[int]]:
    """From the start to each joint that may be the wrist. Every branch is tried, as a sleeve may outreach the hand."""
    figure, lines = tree.figure, [[start]]
    for line in lines:
        is_hand = figure.says(line[-1:], HAND) and not figure.says(line[-1:], names.TWIST) and len(line) > 2
        if len(line) < MAX_ARM_JOINTS and len(lines) < MAX_WRISTS and not is_hand:
            below = [joint for joint in tree.children[line[-1]] if not figure.says([joint], names.NOT_A_LIMB)]
            lines += [[*line, joint] for joint in sorted(below, key=lambda joint: -tree.reach[joint])[:MAX_CHILDREN]]
    return lines


def _splits(tree: Branches, start: int, middle: Floats) -> Iterator[tuple[float, list[int], int, int]]:
    """Each way to read the arm: its score, the joints up to the wrist, and the places of shoulder and elbow in them.

    The wrist is -1 where the end of the last bone stands in for it.
    """
    figure, tips, lines = tree.figure, tree.figure.skeleton.tips, _lines(tree, start)
    ways = [(line, figure.points[line]) for line in lines]
    for line in (line for line in lines if not tree.children[line[-1]]):
        tip = np.zeros(3) if tips is None else figure.matrices[line[-1], :3, :3] @ tips[line[-1]]
        if tip.any() or len(line) == 2:
            ways.append(([*line, -1], np.vstack([figure.points[line], figure.points[line[-1]] + tip])))
    measured = [(line, points, running_total(length(np.diff(points, axis=0)))) for line, points in ways if line[2:]]
    reach = max([TINY, *(along[-1] for *_, along in measured)])
    width = float(length(figure.points[start] - middle))
    for line, points, along in measured:
        wrist, is_finger = _wrist_score(tree, line), line[-1] >= 0 and _is_finger(tree, line[-2], line[-1])
        for upper, elbow in combinations(range(len(line) - 1), 2):
            above, below = along[elbow] - along[upper], along[-1] - along[elbow]
            if len(line) > 3 and max(above, below) > MAX_BONE_RATIO * min(above, below):
                continue
            score = wrist + (min(above, below) - abs(above - below) / 2) / min(reach, 2 * (above + below) + TINY)
            score -= 0.3 * min(max(2 - 2 * (width + along[upper]) / max(MIN_SHOULDER_WIDTH * above, TINY), 0), 1)
            score += 0.3 * is_finger * (1 if elbow == len(line) - 2 else -1)  # only a forearm may end in fingers
            score -= 0.1 * max(upper - 1, 0)  # seldom more than a clavicle comes before the shoulder
            score -= _passed_over(tree, line, points, upper, elbow) + _passed_over(tree, line, points, elbow, -1)
            yield float(score + _name_score(tree, line, upper, elbow)), line, upper, elbow


def _passed_over(tree: Branches, line: list[int], points: Floats, first: int, last: int) -> float:
    """The penalty for the joints within one bone. Twist joints lie on it, and usually halve it."""
    figure, label, penalty = tree.figure, tree.figure.skeleton.names, 0.0
    for index in range(first + 1, last % len(line)):
        joint = line[index]
        if figure.says([joint], names.TWIST) or names.continues(label[joint], label[line[index - 1]]):
            continue
        bone, offset = points[last] - points[first], points[index] - points[first]
        before, after = length(np.diff(points[index - 1 : index + 2], axis=0))
        if length(offset - unit(bone) * (offset @ unit(bone))) > MAX_TWIST_OFFSET * length(bone):
            penalty += 0.15
        else:
            penalty += 0.02 if abs(before - after) < 0.02 * before else 0.08
    return penalty


def _name_score(tree: Branches, line: list[int], upper: int, elbow: int) -> float:
    says = tree.figure.says
    score = 0.5 * (says([line[elbow]], FOREARM) and not says(line[upper:elbow], FOREARM))
    score += 0.5 * (says([line[upper]], UPPER_ARM) and not says([line[upper]], FOREARM - {"fore"}))
    return score - says([line[upper]], CLAVICLE) - says([line[upper], line[elbow]], names.TWIST | HAND)


def _wrist_score(tree: Branches, line: list[int]) -> float:
    *above, wrist = line
    if wrist < 0:
        return 0.0
    says = tree.figure.says
    named = says([wrist], WRIST) and not says(above, WRIST)
    return named - says([wrist], names.TWIST) + 0.3 * (tree.forks(wrist) > 1)


def _is_finger(tree: Branches, forearm: int, joint: int) -> bool:
    """Whether it is one of the fingers that grow from a forearm without a hand."""
    figure = tree.figure
    if figure.says([joint], WRIST | ANY_FINGER):
        return not figure.says([joint], WRIST)
    chains = [child for child in tree.children[forearm] if tree.children[child]]
    chains = [child for child in chains if not figure.says([child], names.NOT_A_LIMB | names.TWIST)]
    starts = tree.bone[tree.children[forearm]].max()
    far = [child for child in chains if tree.bone[child] > MIN_KNUCKLE_SHARE * starts]
    return joint in far and len(far) > 2 and all(tree.forks(child) < 2 for child in far)

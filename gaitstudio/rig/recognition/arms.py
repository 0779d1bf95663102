"""Finds a figure's pair of arms, and the shoulder, elbow, wrist and fingers of each."""

from itertools import combinations

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, length, running_total, unit
from gaitstudio.model.rig import FINGERS, Arm
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.branches import Branches

FINGER_WORDS = {"mid": "middle", "pinky": "little", "pinkie": "little"} | {finger: finger for finger in FINGERS}
HAND = frozenset({"hand", "wrist"})
FOREARM = frozenset({"fore", "lower", "low", "elbow", "radius"})
CLAVICLE = frozenset({"clavicle", "collar", "scapula"})
PALM = frozenset({"metacarpal", "carpal", "palm", "in", "base"})
MIN_ARM_LEGS = 0.3  # a shorter pair without an arm's name is ears or breasts
MAX_TWIN_DIFFERENCE = 0.15  # between the bones of a left arm and a right, as a share of their length
MAX_CHILDREN = 12  # the longest under one joint; they are compared in pairs, and hair may have hundreds
MAX_ARM_JOINTS = 10  # from the trunk to the wrist
PHALANGES = 3


def find_arms(tree: Branches, pelvis: int, left: Floats, leg_length: float, named_only: bool) -> tuple[Arm, ...]:
    """The left arm and the right, or none."""
    figure, best, found = tree.figure, 0.0, None
    for fork in tree.joints:
        if figure.says(figure.line(fork), HAND | {"head"}):
            continue
        starts = sorted(tree.children[fork], key=lambda child: -tree.reach[child])[:MAX_CHILDREN]
        for pair in combinations(map(tree.longest_line, starts), 2):
            score = _pair_score(tree, *pair, leg_length, named_only) * (0.3 if fork == pelvis else 1.0)
            if score > best:
                best, found = score, pair
    if found is None:
        return ()
    said = [figure.says(line, names.LEFT) - figure.says(line, names.RIGHT) for line in found]
    offsets = [figure.points[line[:3]].mean(axis=0) @ left for line in found]
    first_is_left = said[0] > said[1] if said[0] != said[1] else offsets[0] > offsets[1]
    lines = found if first_is_left else found[::-1]
    return tuple(_arm(tree, side, line) for side, line in zip("lr", lines, strict=True))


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


def _arm(tree: Branches, side: str, line: list[int]) -> Arm:
    figure, tips = tree.figure, tree.figure.skeleton.tips
    line = line[:MAX_ARM_JOINTS]
    along = running_total(tree.bone[line[1:]])
    end = 0.0 if tips is None else float(length(figure.matrices[line[-1], :3, :3] @ tips[line[-1]]))
    along = np.append(along, along[-1] + end)  # the last bone's end stands in for a missing wrist
    choices = list(combinations(range(len(along)), 3))
    if not choices:
        return Arm(side, None, line[0], None, None, {})
    upper, elbow, wrist = max(choices, key=lambda choice: _split_score(tree, line, along, *choice))
    has_hand = wrist < len(line) and tree.forks(line[elbow]) < 3  # else the fingers grow from the forearm
    fingers = _fingers(tree, line[wrist if has_hand else elbow]) if wrist < len(line) else {}
    clavicles = [joint for joint in line[:upper] if figure.says([joint], CLAVICLE | {"shoulder"})] or line[:upper]
    clavicle = clavicles[0] if clavicles else None
    return Arm(side, clavicle, line[upper], line[elbow], line[wrist] if has_hand else None, fingers)


def _split_score(tree: Branches, line: list[int], along: Floats, upper: int, elbow: int, wrist: int) -> float:
    """How well three places on the line do as shoulder, elbow and wrist: two long bones of about one length."""
    figure, label = tree.figure, tree.figure.skeleton.names
    above, below = along[elbow] - along[upper], along[wrist] - along[elbow]
    score = (min(above, below) - abs(above - below) / 2) / max(along[-1], TINY)
    for index in range(upper + 1, wrist):
        joint = line[index]
        if index == elbow or figure.says([joint], names.TWIST) or names.continues(label[joint], label[line[index - 1]]):
            continue
        before, after = along[index] - along[index - 1], along[index + 1] - along[index]
        score -= 0.02 if abs(before - after) < 0.02 * before else 0.08  # a twist joint usually halves its bone
    score -= figure.says([line[upper]], CLAVICLE) + figure.says([line[upper], line[elbow]], names.TWIST | HAND)
    score -= 0.3 * (tree.bone[line[0]] + along[upper] < 0.1 * above)  # no shoulder is on the spine
    score += 0.5 * (figure.says([line[elbow]], FOREARM) and not figure.says(line[upper:elbow], FOREARM))
    if wrist < len(line):
        score += figure.says([line[wrist]], HAND) and not figure.says(line[:wrist], HAND)
        score += 0.3 * (tree.forks(line[wrist]) > 1 or tree.forks(line[elbow]) > 2)
    return float(score)


def _fingers(tree: Branches, hand: int) -> dict[str, tuple[int, ...]]:
    figure = tree.figure
    starts = list(tree.children[hand])
    for start in starts:  # several fingers may share a palm joint
        if tree.forks(start) > 1:
            starts += tree.children[start]
    lines = [tree.longest_line(start) for start in sorted(starts) if tree.forks(start) <= 1]
    said = [{FINGER_WORDS[w] for joint in line for w in figure.words(joint) if w in FINGER_WORDS} for line in lines]
    if any(said):
        found = {min(words): line for words, line in zip(said, lines, strict=True) if words}
    else:
        lines = sorted(lines, key=lambda line: -len(line))[: len(FINGERS)]
        found = dict(zip(FINGERS, _from_the_thumb(tree, hand, lines), strict=False)) if len(lines) > 1 else {}
    return {name: _phalanges(tree, found[name], name) for name in FINGERS if name in found}


def _from_the_thumb(tree: Branches, hand: int, lines: list[list[int]]) -> list[list[int]]:
    """The thumb is the finger that ends nearest the wrist and furthest to one side. The others follow in a row."""
    points = tree.figure.points
    ends = points[[line[-1] for line in lines]] - points[hand]
    apart = length(unit(ends) - unit(ends.mean(axis=0)))
    thumb = lines[int(np.argmax(apart - length(ends) / max(length(ends).max(), TINY)))]
    knuckles = {line[0]: points[_phalanges(tree, line, "")[0]] for line in lines}
    return sorted(lines, key=lambda line: float(length(knuckles[line[0]] - knuckles[thumb[0]])))


def _phalanges(tree: Branches, line: list[int], finger: str) -> tuple[int, ...]:
    """Without the bone in the palm before them, and the end marker after them."""
    if finger != "thumb" and len(line) > 1:
        in_palm = len(line) > PHALANGES and tree.bone[line[0]] < tree.bone[line[1]]
        line = line[1:] if in_palm or tree.figure.says(line[:1], PALM) else line
    return tuple(line[:PHALANGES])

"""Finds the fingers of a hand, and which is which."""

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, length, unit
from gaitstudio.model.rig import FINGERS
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.branches import Branches

NICKNAMES = {"pointer": "index", "mid": "middle", "pinky": "little", "pinkie": "little"}
FINGER_WORDS = {finger: finger for finger in FINGERS} | NICKNAMES
ANY_FINGER = frozenset({"finger", "fingers", "digit", "mitten", "claw", *FINGER_WORDS}) - {"mid", "middle"}
PALM = frozenset({"metacarpal", "carpal", "palm", "in", "base"})
END = frozenset({"end", "nub", "leaf"})
PHALANGES = 3

Line = list[int]


def find_fingers(tree: Branches, hand: int, ahead: Floats) -> dict[str, tuple[int, ...]]:
    """By their names, and the others by their order from the thumb. `hand` is the forearm if they grow from that."""
    figure = tree.figure
    starts = list(tree.children[hand])
    for start in starts:  # several fingers may share a palm joint
        if tree.forks(start) > 1:
            starts += tree.children[start]
    lines = [tree.longest_line(start) for start in sorted(starts) if tree.forks(start) <= 1]
    lines = [line for line in lines if not figure.says(line[:1], names.NOT_A_LIMB | names.HELPER | names.TWIST)]
    found: dict[str, Line] = {}
    plain = []
    for line in sorted(lines, key=lambda line: -len(line)):
        if said := {FINGER_WORDS[word] for joint in line for word in figure.words(joint) if word in FINGER_WORDS}:
            found.setdefault(min(said), line)
        else:
            plain.append(line)
    if found or any(figure.says(line, ANY_FINGER) for line in plain):
        usual = max(min(map(len, found.values()), default=PHALANGES), 2)  # a chain like the named ones is a finger too
        plain = [line for line in plain if figure.says(line, ANY_FINGER) or len(line) >= usual]
    else:  # a lone chain is the hand's own end, and a single joint beside chains is a socket
        plain = [line for line in plain if len(line) >= min(len(plain[0]), 2)]
        plain = plain if len(plain) > 1 else []
    found |= _in_order(tree, hand, found, plain[: len(FINGERS) - len(found)], ahead)
    return {name: _phalanges(tree, hand, found[name], name) for name in FINGERS if name in found}


def _in_order(tree: Branches, hand: int, named: dict[str, Line], plain: list[Line], ahead: Floats) -> dict[str, Line]:
    """Gives the lines the names that are left. One that stands for all the fingers, as in a mitten, is the middle."""
    if not plain:
        return {}
    points, found = tree.figure.points, {}

    def knuckle(line: Line) -> Floats:
        return points[_phalanges(tree, hand, line, "")[0]] - points[hand]

    if not named and len(plain) > 1:
        knuckles = np.array([knuckle(line) for line in plain])
        ends = points[[line[-1] for line in plain]] - points[hand]
        # The thumb starts and ends nearest the wrist, and furthest to one side, which is usually the front.
        scores = 0.2 * unit(knuckles) @ ahead
        for places in (knuckles, ends):
            scores += length(unit(places) - unit(places.mean(axis=0))) - length(places) / max(
                length(places).max(), TINY
            )
        found["thumb"] = plain[int(scores.argmax())]
        plain = [line for line in plain if line is not found["thumb"]]
    known = named | found
    if first := next((known[name] for name in FINGERS if name in known), None):
        plain = sorted(plain, key=lambda line: float(length(knuckle(line) - knuckle(first))))
    free = [name for name in FINGERS[1:] if name not in known]
    if len(plain) == 1 and "middle" in free:
        free = ["middle"]
    return found | dict(zip(free, plain, strict=False))


def _phalanges(tree: Branches, hand: int, line: Line, finger: str) -> tuple[int, ...]:
    """Without the bone in the palm before them, and the end marker after them."""
    figure = tree.figure
    if finger != "thumb" and len(line) > 1:
        moving = [joint for joint in line if figure.flesh is None or figure.flesh.weighted[joint]]
        bones = [j for j in line if j <= max(moving, default=line[-1]) and not figure.says([j], END)]
        in_palm = len(bones) > PHALANGES and length(figure.points[line[0]] - figure.points[hand]) < tree.bone[line[1]]
        own_words = figure.words(line[0]) - figure.words(line[1])  # not the `Base` that all of a rig's names have
        line = line[1:] if in_palm or own_words & PALM else line
    return tuple(line[:PHALANGES])

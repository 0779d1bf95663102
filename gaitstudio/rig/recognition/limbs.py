"""Finds the limbs that a figure stands on, and the hip and ankle of each."""

from dataclasses import dataclass
from itertools import compress, takewhile

import numpy as np

from gaitstudio.maths.arrays import TINY, Bools, Floats, dot, length, unit
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.figure import Figure

# Ends are compared in pairs, so only the lowest are taken, or a rig with long hair would be slow to open.
USUAL_ENDS = 32
MAX_ENDS = 200  # if they are all near the floor
MAX_SEGMENTS = 4
# Heights are shares of the way from the floor to the limb's highest joint.
MIN_DROP_SHARE = 0.15  # of the largest drop of any limb: less is a finger or an ear
TOE_HEIGHT = 0.35  # branches that part below this are the toes of one foot
JOINT_ON_FLOOR = 0.18  # a paw's last joint may be this high
CARRIED_HEIGHT = 0.35  # an end that comes no lower in a walk is carried
FLESH_ON_FLOOR = 0.07
MAX_LEVEL_SLOPE = 0.6  # from hips to shoulders
MIN_FORELEG_SHARE = 0.65  # of a hind leg's length
ANKLE_HEIGHT = 0.2  # a joint below this is in the foot
HIGH_ANKLE = 0.38  # and so is one up to here if the bone after it runs forwards, as in a short-legged character
MAX_FOOT_SINE = np.sin(np.radians(55))  # a steeper bone is a cannon, not a foot
TWIN_TOLERANCE_SHARE = 0.12  # how much the lengths of a pair of legs may differ
MAX_STUB_LEGS = 0.1  # of the leg
STRAIGHT_COSINE = np.cos(np.radians(1.0))  # a joint that never bends more than this only twists


@dataclass(frozen=True)
class FoundLeg:
    """Joints from the trunk to the tip."""

    joints: tuple[int, ...]
    chain: tuple[int, ...]
    foot: int


def find_limbs(figure: Figure, gait: Floats | None = None, moving: Floats | None = None) -> list[FoundLeg]:
    """`gait` and `moving` are (poses, joints, 3): of a walk, which says what touches the floor, and of any clip."""
    lines = _one_line_per_foot(figure)
    tails = _below_forks(lines)
    named = [figure.says(tail, names.FOOT) for tail in tails]
    wanted = [
        named[index]
        or (
            (figure.says(line[-3:], names.LEG) or any(_are_twins(figure, line, other) for other in lines))
            and _may_be_leg(figure, tails[index], sum(named) > 1)
        )
        for index, line in enumerate(lines)
    ]
    lines, named = list(compress(lines, wanted)), list(compress(named, wanted))
    if not lines:
        return []
    standing = _on_the_floor(figure, lines, gait)
    named = list(np.array(named) & ~_carried(figure, lines, gait))  # a name makes no foot of those
    legs = [line for line, *reasons in zip(lines, standing, named, strict=True) if any(reasons)]
    for leg in list(legs):  # in mid-stride, a leg's twin may be in the air
        twins = [line for line in lines if _are_twins(figure, leg, line)]
        if twins and (twin := max(twins, key=lambda line: _shared(line, leg))) not in legs:
            legs += [] if any(_shared(leg, line) >= _shared(leg, twin) for line in twins if line in legs) else [twin]
    tails = _below_forks(legs)
    if len(tails) == 1:  # no second leg shows where the trunk is
        tails = [tails[0][1:][-4:]] if any(named) and len(tails[0]) > 1 else []
    if any(len(tail) > 1 for tail in tails):
        tails = [tail for tail in tails if len(tail) > 1]
    limbs = [split_limb(figure, tail, tails, moving) for tail in tails]
    return [_like_its_twins(figure, limb, limbs) for limb in limbs]


def _carried(figure: Figure, lines: list[list[int]], gait: Floats | None) -> Bools:
    """The limbs that are held in the air, as a dinosaur's arms are."""
    tails = _below_forks(lines)
    soles = np.array([figure.extent(tail[-3:])[:, 2].min() for tail in tails])
    starts = figure.points[[tail[0] for tail in tails]]
    raised = soles - soles.min() > JOINT_ON_FLOOR * np.maximum(starts[:, 2] - soles.min(), TINY)
    if gait is not None:
        return _lowest_in_gait(lines, gait) > np.where(raised, JOINT_ON_FLOOR, CARRIED_HEIGHT)
    # A quadruped may rear in its rest pose, but then its trunk is steep and its forelegs are about as long.
    lengths, over = np.array([figure.bones(tail).sum() for tail in tails]), starts - starts[soles.argmin()]
    level = np.abs(over[:, 2]) < MAX_LEVEL_SLOPE * length(over[:, :2])
    return raised & (level | (lengths < MIN_FORELEG_SHARE * lengths[soles.argmin()])) & (len(lines) > 2)


def _lowest_in_gait(lines: list[list[int]], gait: Floats) -> Floats:
    """How near each line's end comes to the lowest end, as a share of the line's own height."""
    ends = gait[:, [line[-1] for line in lines], 2]
    floor = ends.min(axis=1, keepdims=True)
    peaks = np.column_stack([gait[:, line, 2].max(axis=1) for line in lines])
    return ((ends - floor) / np.maximum(peaks - floor, TINY)).min(axis=0)


def _like_its_twins(figure: Figure, limb: FoundLeg, limbs: list[FoundLeg]) -> FoundLeg:
    """Twins in different poses may be split differently. All take the split with the highest ankle and lowest hip."""
    own = figure.line(limb.joints[-1])
    twins = [
        other
        for other in limbs
        if (figure.parents[other.joints[0]], len(other.joints)) == (figure.parents[limb.joints[0]], len(limb.joints))
        and (other is limb or _are_twins(figure, own, figure.line(other.joints[-1])))
    ]
    model = min(twins, key=lambda other: (len(other.chain) < 2, other.joints.index(other.foot), len(other.chain)))
    *chain, foot = (limb.joints[model.joints.index(joint)] for joint in (*model.chain, model.foot))
    return FoundLeg(limb.joints, tuple(chain), foot)


def _shared(a: list[int], b: list[int]) -> int:
    """How many joints two lines have in common."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))


def _below_forks(lines: list[list[int]]) -> list[list[int]]:
    """Each line without the joints that it shares with another."""
    return [line[max((_shared(line, other) for other in lines if other is not line), default=0) :] for line in lines]


def _reach(figure: Figure, line: list[int], shared: int) -> float:
    """The length of the line from its last shared joint on."""
    return float(figure.bones(line[max(shared - 1, 0) :]).sum())


def _one_line_per_foot(figure: Figure) -> list[list[int]]:
    """The lines to the ends that hang low, without all but one toe of each foot, and without twist bones."""
    heights = figure.points[:, 2]
    ends = sorted(figure.leaves, key=lambda end: heights[end])[:MAX_ENDS]
    if not ends:
        return []
    low = heights[ends[0]] + ANKLE_HEIGHT * (heights.max() - heights[ends[0]])
    lines = [
        figure.line(end)
        for rank, end in enumerate(ends)
        if rank < USUAL_ENDS or heights[end] < low or figure.says([end, figure.parents[end]], names.FOOT)
    ]
    drops = np.array([heights[line].max() - heights[line[-1]] for line in lines])
    if not drops.any() or not any(drop > 0 and len(line) > 2 for drop, line in zip(drops, lines, strict=True)):
        drops = np.array([heights[line].max() - figure.extent(line[-1:])[:, 2].min() for line in lines])
    hanging = [
        (line, drop)
        for line, drop in zip(lines, drops, strict=True)
        if drop > MIN_DROP_SHARE * drops.max()
        or figure.says(line[-4:], names.FOOT)
        or figure.says(line[-1:], names.LEG)
    ]
    found: list[list[int]] = []
    for line, drop in sorted(hanging, key=lambda item: -figure.bones(item[0]).sum()):
        if not any(_is_offshoot(figure, line, drop, other) for other in found):
            found.append(line)
    return sorted(found)


def _is_offshoot(figure: Figure, line: list[int], drop: float, longer: list[int]) -> bool:
    shared = _shared(line, longer)
    if not shared:
        return False
    if figure.says(line[max(shared - 3, 0) : shared], names.FOOT):
        return True
    reach = _reach(figure, line, shared)
    above = figure.points[line[-1], 2] > figure.points[longer[-1], 2]
    if above and len(longer) > len(line) == shared + 1 and reach < 0.8 * _reach(figure, longer, shared):
        return True
    rise = figure.points[line[shared - 1], 2] - figure.points[line[-1], 2]
    return bool(rise < TOE_HEIGHT * drop and reach < 0.7 * drop)


def _are_twins(figure: Figure, line: list[int], other: list[int]) -> bool:
    """Legs come in like pairs, or in like sets around a body. A tail is alone."""
    own = min(len(line), len(other)) - _shared(line, other)
    if abs(len(line) - len(other)) >= own:
        return False
    count = min(own + (own <= 2), len(line), len(other))  # so short a limb is judged with the bone that leads to it
    a, b = figure.bones(line[-count:]), figure.bones(other[-count:])
    apart = length(figure.points[line[-1]] - figure.points[other[-1]])
    return bool(np.abs(a - b).sum() <= TWIN_TOLERANCE_SHARE * a.sum() and apart > 0.02 * a.sum())


def _may_be_leg(figure: Figure, tail: list[int], feet_are_named: bool) -> bool:
    limb_word = figure.says(tail, names.LEG | names.ARM | names.FRONT)
    if figure.says(tail, names.NOT_A_LEG) and not figure.says(tail, names.LEG):
        return False
    return limb_word or not feet_are_named


def _on_the_floor(figure: Figure, lines: list[list[int]], gait: Floats | None) -> list[bool]:
    heights = figure.points[:, 2]
    lowest = np.array([heights[line[-2:] if len(tail) > 2 else line[-1:]].min() for line, tail in _with_tails(lines)])
    peaks = np.array([heights[line].max() for line in lines])
    soles = np.array([figure.extent(tail[-3:])[:, 2].min() for _, tail in _with_tails(lines)])
    spans = np.maximum(peaks - soles.min(), TINY)
    gaps, flesh_gaps = (lowest - lowest.min()) / spans, (soles - soles.min()) / spans
    if gait is not None:
        ends = gait[:, [line[-1] for line in lines], 2]
        gaps = (ends - ends.min(axis=1, keepdims=True)).min(axis=0) / spans
    standing = gaps < JOINT_ON_FLOOR
    if figure.flesh is not None and gait is None:
        standing = (flesh_gaps < FLESH_ON_FLOOR) | (gaps < FLESH_ON_FLOOR)
    elif figure.flesh is not None:
        standing |= (flesh_gaps < FLESH_ON_FLOOR) & (gaps < HIGH_ANKLE)

    # Limbs that start well above others, over an upright trunk, are arms unless they truly rest on the floor.
    starts = figure.points[[tail[0] for tail in _below_forks(lines)]]
    over = starts[:, None] - starts[standing]
    arms = ((over[..., 2] > 1.2 * length(over[..., :2])) & (over[..., 2] > 0.2 * spans[:, None])).any(axis=1)
    resting = np.minimum(gaps, flesh_gaps if gait is None else np.inf) < FLESH_ON_FLOOR / 3
    return list(standing & (~arms | resting))


def _with_tails(lines: list[list[int]]) -> list[tuple[list[int], list[int]]]:
    return list(zip(lines, _below_forks(lines), strict=True))


def split_limb(figure: Figure, joints: list[int], others: list[list[int]], moving: Floats | None = None) -> FoundLeg:
    ankle = _ankle(figure, joints, biped=len(others) <= 2)
    return FoundLeg(tuple(joints), turning_joints(figure, joints[: ankle + 1], others, moving), joints[ankle])


def _is_upright(points: Floats) -> bool:
    """A leg under the body, as against one that sprawls."""
    drop = points[0, 2] - points[-1, 2]
    return bool(drop > 1.2 * length(points[-1, :2] - points[0, :2]))


def _ankle(figure: Figure, joints: list[int], biped: bool) -> int:
    points = figure.points[joints]
    floor = figure.extent(joints[-3:])[:, 2].min()
    heights = (points[:, 2] - floor) / max(points[:, 2].max() - floor, TINY)
    upright, parent = _is_upright(points), figure.parents[joints[0]]
    if parent >= 0 and points[:, 2].max() - floor < ANKLE_HEIGHT * (figure.points[parent, 2] - floor):
        return 0  # a foot without a leg, as in a skeleton made from markers
    for index, joint in enumerate(joints):
        # A loose foot would not go along with an ankle above it, however flat the bone between them lies.
        if figure.parents[joint] != figure.skeleton.parents[joint] or (biped and figure.says([joint], names.FOOT)):
            return index
    slopes = np.abs(unit(np.diff(points, axis=0))[:, 2])
    for index in range(1, len(joints) - 1):
        highest = heights[index:].max()
        if highest < ANKLE_HEIGHT or (upright and index > 1 and highest < HIGH_ANKLE and slopes[index] < MAX_FOOT_SINE):
            return index
    return len(joints) - 1


def turning_joints(
    figure: Figure, joints: list[int], others: list[list[int]], moving: Floats | None = None
) -> tuple[int, ...]:
    """Of the joints from the trunk to the ankle, the hip and the knees."""
    bones = figure.bones(joints)
    solid = [joint for joint, bone in zip(joints, bones, strict=False) if bone > 0.01 * bones.sum()]
    chain = _without_twists(figure, [*solid, joints[-1]], moving)
    while len(chain) > 3 and _is_stub(figure, chain, [other for other in others if joints[-1] not in other]):
        chain = chain[1:]
    return tuple(chain[:-1])


def _without_twists(figure: Figure, joints: list[int], moving: Floats | None) -> list[int]:
    """Drops joints that only divide a bone. A straight knee looks like one, so one knee always stays."""
    if len(joints) <= 3:
        return joints
    poses = figure.points[None] if moving is None else np.concatenate([figure.points[None], moving])
    directions = unit(np.diff(poses[:, joints], axis=1))
    straight = dot(directions[:, 1:], directions[:, :-1]).min(axis=0) > STRAIGHT_COSINE
    label = figure.skeleton.names
    named = np.array(
        [
            figure.says([joint], names.TWIST) or (is_straight and names.continues(label[joint], label[above]))
            for above, joint, is_straight in zip(joints, joints[1:-1], straight, strict=False)
        ]
    )
    knees = [joint for joint, twist in zip(joints[1:-1], named if named.any() else straight, strict=True) if not twist]
    # What is left may be only the hip under a pelvis stub, so look for a bend along the leg's middle.
    along = np.cumsum(figure.bones(joints))
    middle = np.abs(along[:-1] / along[-1] - 0.55)
    if not any(middle[joints.index(knee) - 1] < 0.3 for knee in knees):
        knees = sorted({*knees, joints[1 + int(middle.argmin())]}, key=joints.index)
    return [joints[0], *knees, joints[-1]]


def _is_stub(figure: Figure, chain: list[int], others: list[list[int]]) -> bool:
    """Whether the first bone is a pelvis or a shoulder: part of the trunk, which leads out to the true hip."""
    points, bones = figure.points[chain], figure.bones(chain)
    upright = _is_upright(points[1:])
    if len(bones) > MAX_SEGMENTS - upright or figure.says(chain[:1], names.STUB):
        return True
    if bones[0] < MAX_STUB_LEGS * bones.sum():
        return True
    if not others:
        return bool(upright and abs(unit(points[1] - points[0])[2]) < MAX_FOOT_SINE)
    twin = min(others, key=lambda other: length(figure.points[other] - points[1]).min())
    widths = length(figure.points[twin][None] - points[:3, None]).min(axis=1)
    if widths[0] < 0.02 * bones.sum():
        return upright or bones[0] < 2 * MAX_STUB_LEGS * bones.sum()
    return bool(upright and widths[0] < 0.65 * widths[1] and widths[1] - widths[0] > 2 * abs(widths[2] - widths[1]))

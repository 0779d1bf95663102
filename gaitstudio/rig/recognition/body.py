"""Finds the parts of a character other than its legs: pelvis, spine, neck, head, arms and tail.

Bone lengths and branching decide, with help from names, so a rest pose that is no pose at all does little harm.
"""

from dataclasses import dataclass

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import UP, Floats, level_direction, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Arm, Rig
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.arms import arm_from, find_arms
from gaitstudio.rig.recognition.branches import Branches
from gaitstudio.rig.recognition.figure import Figure, figure_of, rest_figure, sample_skin
from gaitstudio.rig.recognition.fingers import PHALANGES, find_fingers
from gaitstudio.rig.recognition.stated import stated_arms, stated_chain

HEAD, NECK = frozenset({"head", "skull"}), frozenset({"neck"})
MIN_TAIL_LEGS = 0.25  # the length of a tail that has no name
MIN_CHEST_LEGS = 0.1  # from the chest's joint up to the shoulders


@dataclass(frozen=True)
class BodyParts:
    """Joint indices, each chain from the pelvis outwards. What the character lacks is None or empty."""

    pelvis: int | None = None  # carries the hind legs; `Rig.body` or a joint below it
    spine: tuple[int, ...] = ()  # after the pelvis, up to the chest, which carries the arms or the forelegs
    neck: tuple[int, ...] = ()
    head: int | None = None
    arms: tuple[Arm, ...] = ()  # the left, then the right. Forelegs are legs, not arms
    tail: tuple[int, ...] = ()

    @property
    def chest(self) -> int | None:
        return self.spine[-1] if self.spine else self.pelvis


@cached_on("rig")
def body_parts(rig: Rig) -> BodyParts:
    """The rig's own arms, and the other parts as the rest pose shows them. A rig without a body has none."""
    return body_parts_in_pose(rig, rest_matrices(rig.skeleton), rig.forward)


def body_parts_in_pose(rig: Rig, matrices: Floats, forward: float) -> BodyParts:
    """The same from any pose that faces `forward`: without names, only a real pose tells left from right."""
    if rig.body is None:
        return BodyParts()
    figure = figure_of(rig.skeleton, matrices, sample_skin(rig.skeleton, rig.skin))
    ahead = level_direction(forward)
    hips, pelvis = _hips_and_pelvis(rig, figure, ahead)
    arms = arms_of(rig, figure, forward) if rig.arms is None else rig.arms
    shoulders = [arm.joints[0] for arm in arms] or (hips[-2:] if len(hips) > 2 else [])
    chest = _fork(figure, shoulders, rig.body) if shoulders else pelvis

    trunk = {*figure.line(chest), *figure.line(pelvis)}
    limbs = {next((j for j in figure.line(end) if j not in trunk), end) for end in (*hips, *shoulders)}
    tree = Branches(figure, [*limbs - trunk, *(leg.foot for leg in rig.legs)])
    head = next(iter(stated_chain(rig.skeleton, "hips", "head")[1:]), None)
    if head is None:
        head = _head(tree, chest, trunk, ahead if len(hips) > 2 else unit(ahead + UP))
    to_head = [] if head is None else figure.line(head)[:-1]
    on_the_way = to_head if chest in to_head else figure.line(chest)
    back = [joint for joint in on_the_way if joint not in figure.line(pelvis)]
    # Biped hangs the arms from the neck, so a name overrules the fork.
    after_chest = sum(joint in trunk for joint in back) if arms or chest != pelvis else max(len(back) - 1, 0)
    if arms and chest == pelvis:  # arms that only a constraint held to the chest hang beside the spine
        rises = (figure.points[back] - figure.points[shoulders].mean(axis=0))[:, 2]
        after_chest = int(np.cumprod(rises < -MIN_CHEST_LEGS * rig.leg_length).sum())
    split = next((index for index, joint in enumerate(back) if figure.says([joint], NECK)), after_chest)
    if (neck := rig.skeleton.human_bones.get("neck")) in back:
        split = back.index(neck)
    taken = {*trunk, *to_head, head}
    tail = _tail(tree, [*figure.line(pelvis), *back[:1]], taken, ahead, rig.leg_length)
    return BodyParts(pelvis, tuple(back[:split]), tuple(back[split:]), head, arms, tail)


def arms_of(rig: Rig, figure: Figure, forward: float) -> tuple[Arm, ...]:
    """As the file states them, or else as they are found in a figure that faces `forward`."""
    in_legs = {joint for leg in rig.legs for joint in (*leg.chain, leg.foot)}
    if stated := stated_arms(rig.skeleton):
        return tuple(arm for arm in stated if in_legs.isdisjoint(arm.joints))
    ahead = level_direction(forward)
    hips, pelvis = _hips_and_pelvis(rig, figure, ahead)
    return find_arms(Branches(figure, in_legs), pelvis, ahead, rig.leg_length, named_only=len(hips) > 2)


def make_arm(rig: Rig, side: str, upper: int) -> Arm:
    """The arm whose shoulder is at this joint, with the clavicle above it if that leads nowhere else."""
    tree, above = _rest_tree(rig), int(rig.skeleton.parents[upper])
    has_clavicle = above >= 0 and above != rig.body and tree.forks(above) <= 1 and len(tree.children[above]) < 3
    start = above if has_clavicle else upper
    return arm_from(tree, side, start, tree.figure.points[rig.body or 0], level_direction(rig.forward), upper)


def fingers_of(rig: Rig, hand: int) -> dict[str, tuple[int, ...]]:
    return find_fingers(_rest_tree(rig), hand, level_direction(rig.forward))


def finger_from(rig: Rig, knuckle: int) -> tuple[int, ...]:
    return tuple(_rest_tree(rig).longest_line(knuckle)[:PHALANGES])


def _rest_tree(rig: Rig) -> Branches:
    return Branches(rest_figure(rig), [])


def _hips_and_pelvis(rig: Rig, figure: Figure, ahead: Floats) -> tuple[list[int], int]:
    """The hips go from the back to the front."""
    hips = sorted(((*leg.chain, leg.foot)[0] for leg in rig.legs), key=lambda hip: float(figure.points[hip] @ ahead))
    return hips, _fork(figure, hips[:2], rig.body or 0)


def _fork(figure: Figure, joints: list[int], body: int) -> int:
    """The last joint above all of these, or the body if they part before it."""
    lines = [figure.line(joint)[:-1] for joint in joints]
    shared = [joint for joint in lines[0] if all(joint in line for line in lines)] if lines else []
    return shared[-1] if body in shared else body


def _head(tree: Branches, chest: int, trunk: set[int], outwards: Floats) -> int | None:
    figure = tree.figure
    if named := [joint for joint in tree.joints if joint not in trunk and figure.says([joint], HEAD)]:
        return min(named, key=lambda joint: (chest not in figure.line(joint), len(figure.line(joint))))
    lines = [tree.longest_line(child) for child in tree.children[chest] if child not in trunk]
    lines = [line for line in lines if not figure.says(line[:1], names.NOT_A_LEG)]
    gains = [(figure.points[line[:3]] - figure.points[chest]).mean(axis=0) @ outwards for line in lines]
    if not lines or (max(gains) <= 0 and len(lines) > 1):
        return None
    line = lines[gains.index(max(gains))]
    if figure.flesh is not None:  # a bow on the chest may lead further forwards, but a head has more to it
        vertices = np.bincount(figure.flesh.joints, minlength=len(figure.points))
        outward = [line for line, gain in zip(lines, gains, strict=True) if gain > 0] or lines
        line = max(outward, key=lambda line: vertices[[line[0], *figure.skeleton.descendants(line[0])]].sum())
        return max(line, key=lambda joint: vertices[joint])
    if forks := [joint for joint in line if len(tree.children[joint]) > 1]:  # eyes, jaw, ears or hair
        return forks[0]
    has_tip = figure.skeleton.tips is not None and figure.skeleton.tips[line[-1]].any()
    marks_the_crown = len(line) > 2 and not has_tip and tree.bone[line[-1]] > 1.2 * tree.bone[line[-2]]
    return line[-2] if marks_the_crown else line[-1]


def _tail(tree: Branches, bases: list[int], taken: set[int | None], ahead: Floats, leg: float) -> tuple[int, ...]:
    figure = tree.figure
    lines = [tree.longest_line(child) for base in bases for child in tree.children[base] if child not in taken]
    lines = [line for line in lines if figure.says(line, names.TAIL)] or [
        line
        for line in lines
        if len(line) > 1
        and not figure.says(line, names.NOT_A_LEG | names.LEG | names.FOOT)
        and (figure.points[line[0]] - figure.points[line[-1]]) @ ahead > MIN_TAIL_LEGS * leg / 2
        and tree.reach[line[0]] > MIN_TAIL_LEGS * leg
    ]
    return tuple(max(lines, key=lambda line: tree.reach[line[0]], default=()))

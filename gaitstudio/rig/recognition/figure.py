"""A skeleton as leg recognition sees it: one pose, without helper joints, and with loose feet put on their legs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Bools, Floats, Ints, length
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.rig.recognition import names

SKIN_SAMPLES = 6000  # vertices; more tell nothing new about where a joint's flesh is
MIN_WEIGHT = 0.1  # a joint with less say than this in every vertex moves no flesh of its own
MIN_SKINNED_SHARE = 0.5  # of the bone that leads to an end: where the flesh stops sooner, the end is no tip
COINCIDENT = 0.05  # of the neighbouring bone's length
MAX_ANKLE_GAP_SHARE = 0.35  # of the way from a knee to a loose foot, that its shin may fall short
MIN_SHIN_SINE = 0.7
MAX_SHIN_THIGHS = 2.0  # thighs: a loose foot further from a knee than this belongs to something else
# Of the figure's height: where loose feet are looked for. The second is for a toon whose hips are within the first.
LOOSE_FOOT_HEIGHT_SHARES = 0.25, 0.08


@dataclass(frozen=True, eq=False)
class SkinSample:
    """A sample of the skin's vertices, each in the space of the joint that moves it most."""

    joints: Ints
    points: Floats
    weighted: Bools  # (joints,)
    strays: Bools  # (joints,): ends that stick out of the skin, as those that exporters add often do


def sample_skin(skeleton: Skeleton, skin: Skin | None) -> SkinSample | None:
    if skin is None or not len(skin.vertices):
        return None
    weighted = np.zeros(len(skeleton), bool)
    weighted[skin.slot_joints[skin.slots[skin.weights >= MIN_WEIGHT]]] = True
    rows = np.arange(0, len(skin.vertices), len(skin.vertices) // SKIN_SAMPLES + 1)
    slots = skin.slots[rows, skin.weights[rows].argmax(axis=1)]
    points = transform.apply(skin.inverse_bind[slots], skin.vertices[rows].astype(float))
    joints = skin.slot_joints[slots]
    return SkinSample(joints, points, weighted, _strays(skeleton, joints, points, weighted))


def _strays(skeleton: Skeleton, joints: Ints, points: Floats, weighted: Bools) -> Bools:
    rest, fleshy, strays = rest_matrices(skeleton), set(joints.tolist()), np.zeros(len(skeleton), bool)
    for end in (joint for joint, below in enumerate(skeleton.children) if not below and not weighted[joint]):
        above = skeleton.ancestors(end)
        if (owner := next((joint for joint in above if joint in fleshy), None)) is not None:
            start = rest[above[0], :3, 3]
            bone = rest[end, :3, 3] - start
            flesh = transform.apply(rest[owner], points[joints == owner]) - start
            strays[end] = (flesh @ bone).max() < MIN_SKINNED_SHARE * (bone @ bone)
    return strays


@dataclass(frozen=True, eq=False)
class Figure:
    skeleton: Skeleton
    matrices: Floats  # (joints, 4, 4), in world space
    flesh: SkinSample | None
    parents: tuple[int, ...]  # a loose foot's parent is its shin here
    kept: Bools  # False for controls, targets and the like

    @cached_property
    def points(self) -> Floats:
        return self.matrices[:, :3, 3]

    @cached_property
    def flesh_points(self) -> Floats:
        if self.flesh is None:
            return np.zeros((0, 3))
        return transform.apply(self.matrices[self.flesh.joints], self.flesh.points)

    @cached_property
    def leaves(self) -> list[int]:
        inner = {self.parents[joint] for joint in np.flatnonzero(self.kept)}
        return [joint for joint in np.flatnonzero(self.kept).tolist() if joint not in inner]

    def words(self, joint: int) -> frozenset[str]:
        return names.words(self.skeleton.names[joint])

    def says(self, joints: Sequence[int], vocabulary: frozenset[str]) -> bool:
        return any(self.words(joint) & vocabulary for joint in joints)

    def line(self, joint: int) -> list[int]:
        """From the top of the skeleton down to the joint."""
        found = [joint]
        while self.parents[found[-1]] >= 0:
            found.append(self.parents[found[-1]])
        return found[::-1]

    def toes(self, foot: int) -> tuple[int, ...]:
        """The joints below it that can be part of a sole. A knee's pole often hangs from the foot, and cannot."""
        below = self.skeleton.descendants(foot)
        if self.kept[foot]:
            return tuple(joint for joint in below if self.kept[joint])
        return tuple(joint for joint in below if self.flesh is None or not self.flesh.strays[joint])

    def bones(self, joints: Sequence[int]) -> Floats:
        """The lengths between consecutive joints."""
        return length(np.diff(self.points[list(joints)], axis=0))

    def extent(self, joints: Sequence[int]) -> Floats:
        """(points, 3): the joints, the ends of their bones, and their flesh."""
        rows = list(joints)
        found = [self.points[rows]]
        if self.flesh is not None:
            found.append(self.flesh_points[np.isin(self.flesh.joints, rows)])
        elif self.skeleton.tips is not None:
            found.append(transform.apply(self.matrices[rows], self.skeleton.tips[rows]))
        return np.concatenate(found)


def figure_of(skeleton: Skeleton, matrices: Floats, flesh: SkinSample | None) -> Figure:
    figure = Figure(skeleton, matrices, flesh, tuple(skeleton.parents.tolist()), _kept(skeleton, flesh))
    tries = (_with_loose_feet(figure, share) for share in LOOSE_FOOT_HEIGHT_SHARES)
    return next((joined for joined in tries if joined.parents != figure.parents), figure)


def rest_figure(rig: Rig) -> Figure:
    return figure_of(rig.skeleton, rest_matrices(rig.skeleton), sample_skin(rig.skeleton, rig.skin))


def _kept(skeleton: Skeleton, flesh: SkinSample | None) -> Bools:
    """The joints that make up the body, and everything above them. The skin overrules the names."""
    vocabulary = [names.words(name) for name in skeleton.names]
    parents = skeleton.parents.tolist()
    helper = [bool(found & names.HELPER) for found in vocabulary]
    if any("def" in found and found & names.FOOT for found in vocabulary):
        helper = ["def" not in found for found in vocabulary]
    else:
        for joint, parent in enumerate(parents):
            # What hangs from a foot's control is a control too, but a whole body may hang from a master control.
            if parent >= 0 and helper[parent] and vocabulary[parent] & (names.FOOT | names.LEG | {"heel", "toe"}):
                helper[joint] = True
    kept = ~np.array(helper, bool) if flesh is None else flesh.weighted.copy()
    kept[list(skeleton.human_bones.values())] = True
    for joint in reversed(range(len(parents))):
        if kept[joint] and parents[joint] >= 0:
            kept[parents[joint]] = True
    if flesh is not None:  # the tips that end a weighted bone
        ends = flesh.weighted & ~np.isin(np.arange(len(parents)), skeleton.parents[kept])
        for joint, parent in enumerate(parents):
            if parent >= 0 and ends[parent] and not (helper[joint] or flesh.strays[joint]):
                kept[joint] = ends[joint] = True
    return kept


def _with_loose_feet(figure: Figure, height_share: float) -> Figure:
    """Some rigs hang their feet from the root, so that the feet are their own IK targets."""
    heights, kept, parents = figure.points[:, 2], figure.kept.copy(), list(figure.parents)
    if not kept.any():
        return figure
    low = heights < heights[kept].min() + height_share * np.ptp(heights[kept])
    grounded, all_low = low.copy(), low.copy()  # low with all that is above it; with all that is below it
    for joint, parent in enumerate(parents):
        grounded[joint] &= parent < 0 or grounded[parent]
    for joint in np.flatnonzero(kept)[::-1]:
        if parents[joint] >= 0:
            all_low[parents[joint]] &= all_low[joint]
    limbs = np.flatnonzero(kept & ~grounded)
    if not len(limbs):
        return figure
    leaves = set(figure.leaves)
    # An end that moves no skin is not part of the figure, but it still shows where its shin stops.
    tips = [joint for joint, parent in enumerate(parents) if parent in leaves and not grounded[parent]]
    limbs = np.union1d(limbs, tips).astype(int)
    feet = [
        foot for foot in np.flatnonzero(kept & grounded & all_low) if parents[foot] < 0 or not all_low[parents[foot]]
    ]
    # Where the shin's skin is the foot too, the joint that is named so moves none, but shows where the leg ends.
    bare = [foot for foot in np.flatnonzero(grounded & ~kept).tolist() if _is_bare_foot(figure, foot)]
    for foot in [*map(int, feet), *bare]:
        distances = length(figure.points[limbs] - figure.points[foot])
        end, gap = int(limbs[distances.argmin()]), distances.min()
        shin = parents[end] if end in tips else end
        if shin not in leaves or parents[end] < 0 or figure.says([end], names.FOOT | names.NOT_A_LEG | {"toe", "toes"}):
            continue
        if figure.says([end], names.ARM) and figure.says([foot], names.LEG) and not figure.says([foot], names.FRONT):
            continue  # a toy's hand may hang just over its one-piece leg
        bone, drop = figure.bones([parents[end], end])[0], heights[end] - heights[foot]
        is_foot = figure.says([foot], names.FOOT) or (figure.flesh is not None and gap < COINCIDENT * bone)
        ends_a_shin = gap < MAX_SHIN_THIGHS * bone and drop > MIN_SHIN_SINE * gap
        if foot in bare:
            if figure.skeleton.children[shin] or not ends_a_shin or gap <= MAX_ANKLE_GAP_SHARE * (bone + gap):
                continue
            parents[foot], kept[foot] = shin, True
        elif gap <= MAX_ANKLE_GAP_SHARE * (bone + gap) and (is_foot or _is_paired(figure, foot)):
            parents[foot], kept[end] = parents[end], False
        elif ends_a_shin and _is_paired(figure, foot):
            parents[foot] = shin
        else:
            continue
        leaves.discard(shin)
    return replace(figure, parents=tuple(parents), kept=kept)


def _is_bare_foot(figure: Figure, joint: int) -> bool:
    return figure.flesh is not None and figure.says([joint], names.FOOT) and not figure.says([joint], names.HELPER)


def _is_paired(figure: Figure, joint: int) -> bool:
    """Whether a sibling stands at the same height somewhere else. A mesh's own node at the origin has none."""
    siblings = np.flatnonzero(figure.kept & (figure.skeleton.parents == figure.skeleton.parents[joint]))
    apart = figure.points[siblings] - figure.points[joint]
    parent = figure.skeleton.parents[joint]
    off_centre = parent < 0 or length(figure.points[joint] - figure.points[parent]) > 0
    return bool(off_centre and (np.abs(apart[:, 2]) < 0.3 * length(apart)).any())

"""Finds a character's legs, arms, body, root and facing, from shape, motion and names. See docs/legs.md."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, level_direction, unit
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import rest_matrices, world_matrices
from gaitstudio.model.project import free_name
from gaitstudio.model.rig import Arm, Leg, Rig
from gaitstudio.model.sampling import sample_clip
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.rig.bind_pose import standing_bind_pose
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.body import arms_of
from gaitstudio.rig.recognition.facing import (
    find_forward,
    leg_names,
    snapped_to_axis,
    squared_by_shoulders,
    turn_between,
)
from gaitstudio.rig.recognition.figure import Figure, SkinSample, figure_of, rest_figure, sample_skin
from gaitstudio.rig.recognition.limbs import MAX_SEGMENTS, FoundLeg, find_limbs, turning_joints
from gaitstudio.rig.recognition.stated import stated_legs

POSES = 13  # taken from one clip; a prime, so that they do not keep hitting one phase of a repeated cycle
MAX_ROOT_HEIGHT_SHARE = 0.3  # of the hips' height: an ancestor of the legs that stays below this is a root
MIN_SHIN_SHARE = 0.7  # of the thigh
MIN_TRAVEL_LEGS = 0.5
UPRIGHT_SHARE = 0.6  # the share of their length by which legs fall in a pose that needs no second opinion


@dataclass(frozen=True, eq=False)
class _Sample:
    """A few poses of one clip, and the same half a frame later."""

    clip: Clip
    is_gait: bool
    matrices: Floats
    later: Floats

    @property
    def points(self) -> Floats:
        return self.matrices[..., :3, 3]


def recognise(skeleton: Skeleton, skin: Skin | None = None, clips: Iterable[Clip] | Mapping[str, Clip] = ()) -> Rig:
    """The rig with what could be found. One with no legs is a result, not an error."""
    if not len(skeleton):
        return Rig(skeleton, skin)
    rest, flesh = rest_matrices(skeleton), sample_skin(skeleton, skin)
    sample = _sample(skeleton, clips.values() if isinstance(clips, Mapping) else clips)
    figure, limbs = _best_figure(skeleton, rest, flesh, sample)
    if flesh is not None and all(figure.says(figure.line(limb.foot), names.ARM) for limb in limbs):
        bare, found = _best_figure(skeleton, rest, None, sample)  # the skin may be no more than a prop, or a bust
        if not limbs or any(bare.says([limb.foot], names.FOOT) for limb in found):
            figure, limbs = bare, found
    if not limbs:
        return Rig(skeleton, skin, leg_length=float(np.ptp(rest[:, :3, 3], axis=0).max()) / 2 or 1.0)
    if bound := standing_bind_pose(skeleton, skin, [(*limb.chain, limb.foot) for limb in limbs]):
        figure = figure_of(skeleton, world_matrices(skeleton, bound)[0], flesh)
    body, root = _body_and_root(figure, limbs, sample)
    forward = find_forward(figure, limbs, body, _travel(sample, limbs, body))
    if stated_legs(skeleton):
        left = figure.points[limbs[0].chain[0]] - figure.points[limbs[1].chain[0]]
        forward = snapped_to_axis(float(np.arctan2(-left[0], left[1])))
    order = leg_names(figure.points[[limb.foot for limb in limbs]], forward)
    if len(limbs) == 2 and not limbs[0].chain and figure.says([limbs[order[1][0]].foot], names.LEFT):
        order = [(order[1][0], "l"), (order[0][0], "r")]  # feet without hips may cross, so here the names decide
    legs = [_leg(figure, name, limbs[index].chain, limbs[index].foot) for index, name in order]
    rig = Rig(skeleton, skin, tuple(legs), body, root, forward, _leg_length(figure, legs))
    arms = _sided_like_the_legs(arms_of(rig, figure, forward), legs, sample)
    if figure.matrices is not rest:
        hips = hip_joints(legs)
        forward = snapped_to_axis(forward + turn_between(figure.points[hips], rest[hips, :3, 3]))
    if len(legs) == len(arms) == 2:
        forward = squared_by_shoulders(forward, rest[[arm.upper for arm in arms], :3, 3])
    return replace(rig, forward=forward, arms=arms)


def _sided_like_the_legs(arms: tuple[Arm, ...], legs: Sequence[Leg], sample: _Sample | None) -> tuple[Arm, ...]:
    """In a clip the left shoulder is over the left hip, even if the rest pose is no pose at all."""
    if sample is None or len(arms) != 2 or len(legs) != 2 or not legs[0].chain:
        return arms
    shoulders, hips = (np.diff(sample.points[:, pair], axis=1) for pair in ([a.upper for a in arms], hip_joints(legs)))
    return arms if np.vdot(shoulders, hips) >= 0 else (replace(arms[1], side="l"), replace(arms[0], side="r"))


def make_leg(rig: Rig, foot_joint: int, segments: int | None = None) -> Leg:
    """The leg that ends at this joint, with `segments` bones above it or as many as it seems to have.

    It keeps the names of the rig's leg that it replaces, if it is on the same limb as one.
    """
    skeleton, figure = rig.skeleton, rest_figure(rig)
    line = figure.line(foot_joint)
    related = {foot_joint, *skeleton.descendants(foot_joint)}
    same = next((leg for leg in rig.legs if leg.foot in related or leg.foot in line), None)
    others = [figure.line(leg.foot) for leg in rig.legs if leg is not same]
    if sum(leg.foot in related for leg in rig.legs) > 1 or rig.body in related:
        raise GaitError(f"{skeleton.names[foot_joint]} carries the body. Pick a joint at the end of a leg.")
    trunk = {joint for other in others for joint in other} | set(figure.line(rig.body) if rig.body is not None else [])
    free = [joint for joint in line[1:-1] if joint not in trunk]
    if segments is None:
        chain = turning_joints(figure, [*_up_to_a_fork(figure, free, foot_joint), foot_joint], [])
    elif 0 <= segments <= min(len(free), MAX_SEGMENTS):
        turning = turning_joints(figure, [*free, foot_joint], [])
        joints = turning if segments <= len(turning) else tuple(free)
        chain = joints[len(joints) - segments :]
    else:
        raise GaitError(
            f"A leg that ends at {skeleton.names[foot_joint]} cannot have {segments} segments. "
            f"Choose from 0 to {min(len(free), MAX_SEGMENTS)}, or pick a joint further down."
        )
    if same is not None:
        return replace(same, chain=chain, foot=foot_joint, toes=figure.toes(foot_joint))
    centre = figure.points[line[0] if rig.body is None else rig.body]
    side = "l" if (figure.points[foot_joint] - centre) @ cross(UP, level_direction(rig.forward)) >= 0 else "r"
    return _leg(figure, free_name(side, {leg.name for leg in rig.legs}), chain, foot_joint)


def with_legs(rig: Rig, legs: Iterable[Leg]) -> Rig:
    """The rig with these legs and their length. A body and a root are found if it has none."""
    legs = list(legs)
    if not legs:
        return replace(rig, legs=())
    for what in ("foot", "name", "control", "curve"):
        values = [getattr(leg, what) for leg in legs]
        if repeated := next((leg for leg in legs if values.count(getattr(leg, what)) > 1), None):
            shown = rig.skeleton.names[repeated.foot] if what == "foot" else getattr(repeated, what)
            raise GaitError(f"Two legs have the {what} {shown}. Give each leg its own.")
    figure = rest_figure(rig)
    if len(legs) == 2:
        legs = [legs[index] for index, _ in leg_names(figure.points[[leg.foot for leg in legs]], rig.forward)]
    body, root = rig.body, rig.root
    if body is None:
        limbs = [FoundLeg((*leg.chain, leg.foot), leg.chain, leg.foot) for leg in legs]
        body, root = _body_and_root(figure, limbs, None)
    arms = _arms_beside(rig, legs)
    return replace(rig, legs=tuple(legs), body=body, root=root, leg_length=_leg_length(figure, legs), arms=arms)


def _arms_beside(rig: Rig, legs: Sequence[Leg]) -> tuple[Arm, ...] | None:
    """A limb that became a leg is no arm. Where a leg was removed, arms that are missing are looked for again."""
    in_legs = {joint for leg in legs for joint in (*leg.chain, leg.foot)}
    arms = rig.arms and tuple(arm for arm in rig.arms if in_legs.isdisjoint(arm.joints))
    return None if len(legs) < len(rig.legs) and not arms else arms


def hip_joints(legs: Iterable[Leg]) -> list[int]:
    return [leg.chain[0] if leg.chain else leg.foot for leg in legs]


def _up_to_a_fork(figure: Figure, above: list[int], foot: int) -> list[int]:
    """The joints above the foot, as far as one from which another long branch starts."""
    children = figure.skeleton.children
    for index in reversed(range(len(above))):
        if any(children[child] for child in children[above[index]] if child not in (*above, foot)):
            return above[index + 1 :]
    return above


def _leg(figure: Figure, name: str, chain: tuple[int, ...], foot: int) -> Leg:
    control = free_name(f"foot_ik_{name}", figure.skeleton.indices)
    return Leg(name, chain, foot, figure.toes(foot), control, f"contact_{name}")


def _leg_length(figure: Figure, legs: Sequence[Leg]) -> float:
    lengths = []
    for leg in legs:
        toes = [figure.line(toe) for toe in leg.toes if figure.kept[toe]]
        foot = max((figure.bones(line[line.index(leg.foot) :]).sum() for line in toes if leg.foot in line), default=0)
        bones = figure.bones([*leg.chain, leg.foot]).sum() + foot
        if not leg.chain:  # either a foot with no leg, or a whole leg in one piece
            bones = max(
                figure.bones(figure.line(leg.foot)[-2:]).sum() * bool(foot) + foot,
                np.ptp(figure.extent([leg.foot])[:, 2]),
            )
        elif len(leg.chain) == 1 and not foot:  # the last joint may be a knee, with the shin below it
            below = figure.points[leg.foot, 2] - figure.extent([leg.foot])[:, 2].min()
            bones += below * (below > MIN_SHIN_SHARE * bones)
        lengths.append(bones)
    return float(np.mean(lengths)) or float(np.ptp(figure.points, axis=0).max()) / 2 or 1.0


def _sample(skeleton: Skeleton, clips: Iterable[Clip]) -> _Sample | None:
    """From the clip that is most surely a forward walk, or else from the first that moves."""

    def is_gait(clip: Clip) -> bool:
        found = names.words(clip.name)
        return bool(found & names.GAIT) and not found & names.NOT_FORWARD

    usable = [clip for clip in clips if clip.role is ClipRole.ANIMATION and clip.parts.keys() & skeleton.indices.keys()]
    if not usable:
        return None
    clip = min(usable, key=lambda clip: (not is_gait(clip), "walk" not in clip.name.lower(), clip.end <= clip.start))
    frames = clip.start + (clip.end - clip.start) * (np.arange(POSES) + 0.5) / POSES
    matrices = world_matrices(skeleton, sample_clip(skeleton, clip, np.add.outer(frames, [0, 0.5]).ravel()))
    return _Sample(clip, is_gait(clip) and clip.end > clip.start, matrices[::2], matrices[1::2])


def _best_figure(
    skeleton: Skeleton, rest: Floats, flesh: SkinSample | None, sample: _Sample | None
) -> tuple[Figure, list[FoundLeg]]:
    """The rest pose, unless it is folded or lies down and a pose of the clip stands much better."""
    moving = None if sample is None else sample.points
    gait = moving if sample is not None and sample.is_gait else None
    figure = figure_of(skeleton, rest, flesh)
    if stated := stated_legs(skeleton):
        return figure, stated
    limbs = find_limbs(figure, gait, moving)
    if sample is None or (best := _uprightness(figure, limbs)) > UPRIGHT_SHARE:
        return figure, limbs
    for matrices in sample.matrices[:: POSES // 3]:
        posed = figure_of(skeleton, matrices, flesh)
        found = find_limbs(posed, moving, moving)
        if (score := _uprightness(posed, found) / 2) > best:
            figure, limbs, best = posed, found, score
    return figure, limbs


def _uprightness(figure: Figure, limbs: Sequence[FoundLeg]) -> float:
    """The share of their length by which the limbs fall. Limbs as small as fingers score little."""
    shares, least = [], max(np.ptp(figure.points[figure.kept], axis=0).max() / 4, TINY) if limbs else 0
    for limb in limbs:
        joints = [*limb.chain, limb.foot] if limb.chain else figure.line(limb.foot)[-2:]
        fall = figure.points[joints, 2].max() - figure.extent([limb.foot])[:, 2].min()
        shares.append(fall / max(figure.bones(joints).sum(), fall, least))
    return float(np.mean(shares)) if shares else 0.0


def _body_and_root(figure: Figure, limbs: Sequence[FoundLeg], sample: _Sample | None) -> tuple[int, int | None]:
    skeleton = figure.skeleton
    hips = [(limb.chain or limb.joints)[0] for limb in limbs]
    lines = [figure.line(hip)[:-1] for hip in hips]
    shared = [joint for joint in lines[0] if all(joint in line for line in lines)]
    in_legs = [joint for limb in limbs for joint in limb.joints]

    floor = figure.extent(in_legs)[:, 2].min()
    low = figure.points[:, 2] - floor < MAX_ROOT_HEIGHT_SHARE * (figure.points[hips, 2].mean() - floor)
    if sample is not None:  # a rest pose may have the hips on top of the root, where only the clip lifts them
        heights = sample.points[..., 2] - sample.points[:, in_legs, 2].min(axis=1, keepdims=True)
        heights = np.median(heights, axis=0)
        low |= heights < min(MAX_ROOT_HEIGHT_SHARE * heights[hips].mean(), heights[shared[-1]] / 2 if shared else 0)
    trunk: list[int] = []
    for joint in reversed(shared):
        animated = sample is not None and "location" in sample.clip.parts.get(skeleton.names[joint], ())
        if low[joint] or (trunk and not figure.points[joint].round(6).any() and not animated):
            break
        if trunk and sample is not None and _leaves_behind(figure, sample, trunk[-1], joint, limbs[0]):
            break
        trunk.append(joint)
    if trunk:
        body = trunk[-1]
    else:  # the legs hang from the root, and the trunk beside them
        beside = skeleton.children[shared[-1]] if shared else np.flatnonzero(skeleton.parents < 0).tolist()
        choices = [joint for joint in beside if figure.kept[joint] and joint not in in_legs] or shared[-1:] or hips
        choices = [joint for joint in choices if not figure.says([joint], names.ARM)] or choices
        body = max(choices, key=lambda j: (not low[j], len(figure.extent([j, *skeleton.descendants(j)]))))
    parent = int(skeleton.parents[body])
    return body, parent if parent >= 0 and low[parent] else None


def _leaves_behind(figure: Figure, sample: _Sample, joint: int, parent: int, limb: FoundLeg) -> bool:
    """Whether the joint walks away from its parent, as captured hips do from a control that has no keys."""
    apart = sample.points[:, joint] - sample.points[:, parent]
    return bool(length(np.ptp(apart, axis=0)) > MIN_TRAVEL_LEGS * figure.bones([joint, *limb.joints]).sum())


def _travel(sample: _Sample | None, limbs: Sequence[FoundLeg], body: int) -> Floats | None:
    """The way an in-place forward walk goes: against its lowest feet. None if the clip travels, and so may turn."""
    if sample is None or not sample.is_gait:
        return None
    feet = [limb.joints[-1] for limb in limbs]
    places = sample.points[:, feet]
    if length(np.ptp(sample.points[:, body], axis=0)) > length(sample.points[0, body] - places[0]).mean():
        return None
    moves = (sample.later[..., :3, 3][:, feet] - places)[places[..., 2] <= np.median(places[..., 2], axis=0)]
    return -unit(moves * [1.0, 1.0, 0.0]).mean(axis=0) * 2

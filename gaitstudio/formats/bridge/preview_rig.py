"""A skeleton that stands in for Blender's rig, whose constraints do not travel.

Controls hang from the root and keep their own curves. Deforming bones hang from the torso's control; those that
constraints move get sampled curves. Under each foot's control a helper holds the sampled ankle, for our IK to reach.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.formats.bridge.action import BoneCurves, size_of, target_of, whole_frames
from gaitstudio.formats.bridge.schema import Bone, Sent, Target
from gaitstudio.formats.rates import exact_rate
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, rest_matrices, world_matrices
from gaitstudio.model.project import free_name
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.rig.recognition.legs import recognise

POSE_TOLERANCE = 2e-4  # in metres for each metre of rig, and in radians: a bone this near its own keys is unconstrained
KEYS_SUFFIX = " (keys)"  # the action's channels of a bone whose joint shows its sampled movement


@dataclass(frozen=True, eq=False)
class PreviewRig:
    rig: Rig
    clip: Clip
    controls: tuple[str, ...]
    targets: dict[str, Target]


def rigid(matrices: object, bone: Bone) -> Floats:
    """The bone's matrices without the armature's scale."""
    return np.array(matrices) / [*[size_of(bone)] * 3, 1.0]


def joint_bones(sent: Sent) -> dict[str, str]:
    """The bones that become joints, parents first, each with its parent. The root comes first."""
    bones = {bone.name: bone for bone in sent.bones}
    root = sent.root or free_name("root", bones)
    controls = [bone.name for bone in sent.bones if bone.base]
    deforming = [bone for bone in sent.bones if bone.samples and not bone.base and bone.name != root]
    carriers = Counter(bone.carrier for bone in sent.bones if bone.samples and bone.carrier)
    torso = carriers.most_common(1)[0][0] if carriers else controls[0]
    parents = dict.fromkeys(controls, root)
    for bone in deforming:
        parents[bone.name] = _deforming_ancestor(bones, bone, root) or torso
    ordered = {root: ""}
    while len(ordered) <= len(parents):
        ready = {name: parent for name, parent in parents.items() if name not in ordered and parent in ordered}
        ordered |= ready or {next(name for name in parents if name not in ordered): torso}  # which breaks a loop
    return ordered


def _deforming_ancestor(bones: dict[str, Bone], bone: Bone, root: str) -> str:
    above = bone
    for _ in bones:
        if not above.parent or above.parent == root:
            break
        above = bones[above.parent]
        # Rigify hangs its deforming bones from ORG- bones, each of which has a deforming twin.
        twin = bones.get("DEF-" + above.name.removeprefix("ORG-"), above) if above.name.startswith("ORG-") else above
        if twin.samples and twin is not bone:
            return twin.name
    return ""


def build(sent: Sent, action: dict[str, BoneCurves], skin: Skin | None) -> PreviewRig:
    bones, hung = {bone.name: bone for bone in sent.bones}, joint_bones(sent)
    skeleton, frames = _skeleton(bones, hung), whole_frames(sent)
    orders = {name: bones[name].rotation_mode for name in action if bones[name].rotation_mode in quat.EULER_ORDERS}
    own = {f"{name}.{channel}": curve for name, curves in action.items() for channel, curve in curves.items()}
    clip = Clip(sent.action, own, sent.start, sent.end, exact_rate(sent.fps), rotation_orders=orders)

    keyed = sample_clip(skeleton, clip, frames)
    world = world_matrices(skeleton, keyed)
    deformed = [joint for joint, name in enumerate(hung) if joint and not bones[name].base]
    for joint in deformed:
        bone = bones[skeleton.names[joint]]
        world[:, joint] = rigid(bone.samples, bone)
    local = np.linalg.pinv(world[:, skeleton.parents]) @ world
    expected = transform.compose(keyed.location, keyed.rotation, keyed.scale)
    size = float(length(np.ptp(rest_matrices(skeleton)[:, :3, 3], axis=0))) or 1.0
    error = np.abs((local - expected) / [1, 1, 1, size]).max(axis=(0, 2, 3))
    constrained = [joint for joint in deformed if error[joint] > POSE_TOLERANCE]

    sampled = {skeleton.names[joint] for joint in constrained}
    names = {name: name + KEYS_SUFFIX * (name in sampled) for name in action}
    curves = {f"{names[name]}.{channel}": curve for name, own in action.items() for channel, curve in own.items()}
    curves |= motion_curves(skeleton, _tidy_motion(skeleton, keyed, local, size), constrained)
    clip = replace(clip, curves=curves, rotation_orders={names[name]: order for name, order in orders.items()})
    targets = {name: target_of(bones[name]) for name in hung if name in bones and name not in sampled}
    targets |= {names[name]: target_of(bones[name]) for name in action}

    rig = _with_foot_targets(bones, _recognised(bones, skeleton, skin, clip))
    helpers = [leg for leg in rig.legs if leg.target is not None]
    if helpers:
        skeleton = rig.skeleton
        local = np.tile(np.eye(4), (len(frames), len(skeleton), 1, 1))
        for leg in helpers:
            local[:, leg.target] = np.linalg.pinv(world[:, skeleton.indices[leg.control]]) @ world[:, leg.foot]
        ankles = [leg.target for leg in helpers if leg.target is not None]
        clip = replace(
            clip, curves=curves | motion_curves(skeleton, _tidy_motion(skeleton, keyed, local, size), ankles)
        )
    return PreviewRig(rig, clip, tuple(name for name, bone in bones.items() if bone.base), targets)


def _skeleton(bones: dict[str, Bone], hung: dict[str, str]) -> Skeleton:
    index = {name: joint for joint, name in enumerate(hung)}
    parents = np.array([index.get(parent, -1) for parent in hung.values()])
    rest, tips = np.tile(np.eye(4), (len(hung), 1, 1)), np.zeros((len(hung), 3))
    for name, joint in index.items():
        if bone := bones.get(name):
            rest[joint], tips[joint, 1] = rigid(bone.base or bone.rest, bone), bone.length * size_of(bone)
    local = np.where(parents[:, None, None] < 0, rest, np.linalg.inv(rest[parents]) @ rest)
    location, rotation, _ = transform.decompose(local)
    return Skeleton(tuple(hung), parents, location, rotation, np.ones((len(hung), 3)), tips)


def _tidy_motion(skeleton: Skeleton, like: Motion, local: Floats, size: float) -> Motion:
    """Blender computes in 32 bits. Without its noise, a part that rests gets no curves."""
    location, rotation, scale = transform.decompose(local)
    resting = (np.abs(location - skeleton.rest_location).max(axis=(0, 2)) < 1e-5 * size)[:, None]
    unscaled = (np.abs(scale - 1).max(axis=(0, 2)) < 1e-4)[:, None]
    location, scale = np.where(resting, skeleton.rest_location, location), np.where(unscaled, 1.0, scale)
    return Motion(like.frames, like.fps, location, rotation, scale)


def _recognised(bones: dict[str, Bone], skeleton: Skeleton, skin: Skin | None, clip: Clip) -> Rig:
    """Legs are sought without the controls that nothing hangs from, which would pass for feet."""
    kept = [j for j, name in enumerate(skeleton.names) if not j or bones[name].samples or skeleton.children[j]]
    position = np.full(len(skeleton) + 1, -1)
    position[kept] = np.arange(len(kept))
    assert skeleton.tips is not None
    parts = skeleton.rest_location, skeleton.rest_rotation, skeleton.rest_scale, skeleton.tips
    location, rotation, scale, tips = (part[kept] for part in parts)
    names, parents = tuple(skeleton.names[j] for j in kept), position[skeleton.parents[kept]]
    bare = Skeleton(names, parents, location, rotation, scale, tips)
    found = recognise(bare, skin and replace(skin, slot_joints=position[skin.slot_joints].clip(0)), [clip])
    legs = [
        replace(
            leg, chain=tuple(kept[j] for j in leg.chain), foot=kept[leg.foot], toes=tuple(kept[j] for j in leg.toes)
        )
        for leg in found.legs
    ]
    body = kept[found.body] if found.body else None
    return replace(found, skeleton=skeleton, skin=skin, legs=tuple(legs), body=body, root=0, arms=None)


def _with_foot_targets(bones: dict[str, Bone], rig: Rig) -> Rig:
    """A leg whose foot follows a control of its own is an IK leg."""
    skeleton, rest = rig.skeleton, rest_matrices(rig.skeleton)
    legs: list[Leg] = []
    for leg in rig.legs:
        control = bones[skeleton.names[leg.foot]].carrier
        above = {skeleton.names[joint] for joint in skeleton.ancestors(leg.foot)}
        if control and control not in above and all(control != other.control for other in legs):
            joint = skeleton.indices[control]
            location, rotation, _ = transform.decompose(np.linalg.inv(rest[joint]) @ rest[leg.foot])
            leg = replace(leg, control=control, target=len(skeleton))
            assert skeleton.tips is not None
            skeleton = Skeleton(
                (*skeleton.names, free_name(f"ankle_target_{leg.name}", {*bones, *skeleton.names})),
                np.append(skeleton.parents, joint),
                np.vstack([skeleton.rest_location, location]),
                np.vstack([skeleton.rest_rotation, rotation]),
                np.vstack([skeleton.rest_scale, np.ones(3)]),
                np.vstack([skeleton.tips, np.zeros(3)]),
            )
        legs.append(leg)
    return replace(rig, skeleton=skeleton, legs=tuple(legs))

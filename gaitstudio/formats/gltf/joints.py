"""Which nodes are joints, and how their transforms differ from ours.

Static nodes above the joints, the file's unit and every uniform rest scale are folded away, so that the
skeleton is in metres with a scale of 1. Each joint keeps the axes that it has in the file.
"""

from dataclasses import dataclass

import numpy as np

from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.humanoid import human_nodes
from gaitstudio.formats.gltf.nodes import Nodes, holds_curve
from gaitstudio.formats.gltf.tracks import CURVE, key_times, node_channels, read_tracks
from gaitstudio.formats.names import distinct_names
from gaitstudio.limits import MAX_MAGNITUDE, check_joints
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.skeleton import Skeleton

UNIFORM_SCALE_TOLERANCE = 1e-2  # a scale whose axes differ by less is folded away, but for the difference
SCALE_NOISE = 2e-5  # exporters leave this much on a scale of 1; it moves a fingertip by hundredths of a millimetre
STATIC_TOLERANCE = 1e-5  # a helper node whose keys stray less than this from its rest is static
TIP = "tip"  # the custom property in which our own files keep the end of a bone


@dataclass(frozen=True, eq=False)
class Joints:
    """Our local transform is the node's, with `lead` applied before it and the scale `size` taken out after it."""

    skeleton: Skeleton
    nodes: list[int]
    size: Floats  # (joints,): metres per unit of the node's own space
    lead_location: Floats  # (joints, 3): the static nodes above a top joint; nothing for the others
    lead_rotation: Floats
    lead_size: Floats  # (joints,): metres per unit of the parent's space


def read_joints(asset: Asset, nodes: Nodes, to_world: Floats) -> Joints:
    chosen = _choose(asset, nodes)
    check_joints(len(chosen), asset.name)
    joint_of = {node: joint for joint, node in enumerate(chosen)}
    parents = np.array([joint_of.get(nodes.parents[node], -1) for node in chosen], dtype=int)
    leads = np.tile(np.eye(4), (len(chosen), 1, 1))
    for joint in np.flatnonzero(parents < 0).tolist():
        above = nodes.parents[chosen[joint]]
        leads[joint] = to_world @ nodes.world[above] if above >= 0 else to_world
    lead_location, lead_rotation, lead_scale = transform.decompose(leads)
    lead_size, own = lead_scale.mean(axis=1), _uniform_part(nodes.scale[chosen])
    for joint, parent in enumerate(parents.tolist()):
        if parent >= 0:
            lead_size[joint] = lead_size[parent] * own[parent]
        if not 1 / MAX_MAGNITUDE < lead_size[joint] * own[joint] < MAX_MAGNITUDE:
            own[joint] = 1.0
    size = lead_size * own
    described = [asset.document.nodes[node] for node in chosen]
    tips = np.array([_tip(node.extra(TIP)) for node in described]).reshape(-1, 3) * size[:, None]
    skeleton = Skeleton(
        tuple(distinct_names([node.name or "" for node in described], (f"Node_{node}" for node in chosen))),
        parents,
        lead_location + quat.rotate(lead_rotation, nodes.location[chosen] * lead_size[:, None]),
        quat.multiply(lead_rotation, nodes.rotation[chosen]),
        without_noise(nodes.scale[chosen] / own[:, None]),
        tips if tips.any() else None,
        human_bones={bone: joint_of[node] for bone, node in human_nodes(asset.json).items() if node in joint_of},
    )
    return Joints(skeleton, chosen, size, lead_location, lead_rotation, lead_size)


def to_our_space(joints: Joints, which: list[int], part: str, values: Floats) -> Floats:
    """A part's (frames, which, width) values, from the nodes' terms to the joints'."""
    if part == "translation":
        moved = quat.rotate(joints.lead_rotation[which], values * joints.lead_size[which, None])
        return joints.lead_location[which] + moved
    if part == "rotation":
        return quat.multiply(joints.lead_rotation[which], quat.normalised(values))
    return without_noise(values * (joints.lead_size / joints.size)[which, None])


def without_noise(scale: Floats) -> Floats:
    return np.where(np.abs(scale - 1) < SCALE_NOISE, 1.0, scale)


def _tip(stated: object) -> list[float]:
    values = stated if isinstance(stated, list) and len(stated) == 3 else [np.nan]
    if all(isinstance(value, int | float) and abs(value) <= MAX_MAGNITUDE for value in values):
        return [float(value) for value in values]
    return [0.0, 0.0, 0.0]


def _uniform_part(scale: Floats) -> Floats:
    mean = scale.mean(axis=1)
    return np.where(np.ptp(scale, axis=1) < UNIFORM_SCALE_TOLERANCE * mean, mean, 1.0)


def _choose(asset: Asset, nodes: Nodes) -> list[int]:
    described = asset.document.nodes
    chosen = {joint for skin in asset.document.skins for joint in skin.joints}
    for node in chosen:
        asset.item(described, node, "node")
    if not chosen:
        return [node for node in nodes.order if not holds_curve(described[node])]
    chosen.update(human_nodes(asset.json).values())
    below = set(chosen)
    for node in nodes.order:  # bone ends and sockets are not in the skin, but they belong to the skeleton
        if nodes.parents[node] in below:
            below.add(node)
            if described[node].mesh is None and described[node].camera is None:
                chosen.add(node)
    chosen |= _moving(asset, nodes, chosen)
    above: set[int] = set()
    for node in reversed(nodes.order):
        if node in chosen or node in above:
            above.add(nodes.parents[node])
    for node in nodes.order:
        scale = nodes.scale[node]
        foldable = scale.min() > 1 / MAX_MAGNITUDE and np.ptp(scale) < SCALE_NOISE * scale.max()
        if node in above and (nodes.parents[node] in chosen or not foldable):
            chosen.add(node)
    return [node for node in nodes.order if node in chosen]


def _moving(asset: Asset, nodes: Nodes, joints: set[int]) -> set[int]:
    """The other nodes that some clip really moves. Exporters also key nodes that stay at rest."""
    rests = {"translation": nodes.location, "rotation": nodes.rotation, "scale": nodes.scale}
    moving: set[int] = set()
    for animation in asset.document.animations:
        if all(channel.target.node in joints for channel in animation.channels):
            continue
        for node, part, _, sampler in node_channels(asset, animation):
            described = asset.document.nodes[node]
            idle = not described.children and (described.skin is not None or described.camera is not None)
            if part == CURVE or node in joints or node in moving or idle:
                continue
            tracks = read_tracks(asset, part, key_times(asset, sampler.input), [sampler])
            values, rest = tracks.at(tracks.times)[:, 0], rests[part][node]
            if part == "rotation":
                values = values * np.where(values @ rest < 0, -1, 1)[:, None]
            if np.abs(values - rest).max() > STATIC_TOLERANCE:
                moving.add(node)
    return moving

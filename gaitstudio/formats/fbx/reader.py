"""Reads binary and ASCII FBX.

Our joints keep the file's local axes but lose its scales: units and any uniform rest scale are divided out, and
helper nodes that never move are folded into the top joints. `FbxLayout` remembers both for the writer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.fbx.layout import ROTATION_ORDERS, Y_UP, Z_UP, FbxLayout, Helper, JointLayout
from gaitstudio.formats.fbx.materials import MaterialReader, read_images
from gaitstudio.formats.fbx.meshes import mesh_names, read_skins
from gaitstudio.formats.fbx.nodes import MIN_SCALE, NORMAL, ZERO_SCALE, FbxNodes, invertible, matrix_of
from gaitstudio.formats.fbx.process import ADVICE, load_records
from gaitstudio.formats.fbx.takes import (
    FLOAT32_NOISE,
    Take,
    morph_curves,
    moving_nodes,
    plain_curves,
    read_takes,
    with_parts_joined,
)
from gaitstudio.formats.images import texture_warning
from gaitstudio.formats.names import distinct_names, printable
from gaitstudio.formats.rates import exact_rate
from gaitstudio.formats.sampled_curves import pose_curves
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.limits import MAX_JOINTS
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import TINY, Floats, Ints
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.model.source import Source

POSITION_NOISE_METRES = 1e-6  # metres
EVEN_SCALE = 1e-6  # scales that differ by less differ by the rounding of their 32 bits


def read(path: Path, content: bytes, options: ReadOptions) -> Imported:
    if not content:
        raise GaitError(f"{path.name} is empty. Export it again.")
    records = load_records(path.name, content, options)
    scene, meshes = records[0][1], [record for kind, record in records if kind == "mesh"]
    takes = read_takes(records, path.name, len(scene["nodes"]))
    numbers = [[node["local"] for node in scene["nodes"]], *scene["poses"].values()]
    numbers += [track for take in takes for track in take.tracks.values()]
    numbers += [np.frombuffer(mesh["vertices"]) for mesh in meshes]
    if not all(np.isfinite(values).all() for values in numbers):
        raise GaitError(f"{path.name} has transforms or vertices that are not numbers. {ADVICE}")

    nodes = FbxNodes(scene["nodes"])
    takes = with_parts_joined(takes, nodes)
    bound = {cluster["node"] for mesh in meshes for cluster in mesh["clusters"]}
    moving = moving_nodes(nodes, takes)
    joints = nodes.joints(bound, moving)
    if not 0 < len(joints) <= MAX_JOINTS:
        raise GaitError(
            f"{path.name} has {len(joints):,} joints; Gait Studio needs from 1 to {MAX_JOINTS:,}. "
            "Export it again with one character's skeleton selected."
        )
    space = file_space(scene, options)
    binds = {node: matrix_of(columns) for node, columns in scene["poses"].items()} if bound else {}
    rest = space.to_world @ invertible(nodes.rest_world(joints, binds)[joints])
    sizes = np.cbrt(np.linalg.det(rest))
    joint_of = {node: joint for joint, node in enumerate(joints)}
    parents = np.array([joint_of.get(nodes.parents[node], -1) for node in joints])
    names = distinct_names([nodes.records[node]["name"] for node in joints], (f"joint_{node}" for node in joints))
    unsheared = [joint for joint, node in enumerate(joints) if parents[joint] >= 0 and nodes.mode(node) != NORMAL]
    local_parts = partial(_local_parts, sizes=sizes, parents=parents, unsheared=set(unsheared))
    location, rotation, scale = (part[0] for part in local_parts(list(rest[:, None]), 1))
    skeleton = Skeleton(tuple(names), parents, location, rotation, _snapped(scale, np.ones(3), FLOAT32_NOISE))
    skeleton = replace(skeleton, unsheared=frozenset(names[joint] for joint in unsheared))

    clips = []
    clip_names = distinct_names([take.name for take in takes], (f"Take {number + 1}" for number in range(len(takes))))
    for take, name in zip(takes, clip_names, strict=True):
        options.cancel()
        fps = options.fps or exact_rate(take.fps)
        clip = Clip(name, {}, take.start, take.start + take.length, fps)
        if take.whole:
            if _is_as_keyed(nodes, joints, take, sizes, bool(unsheared)):
                location, rotation, scale = _keyed_parts(nodes, joints, take, space.to_world, sizes, parents)
            else:
                world = [space.to_world @ matrices for matrices in nodes.world(take.tracks, joints)]
                location, rotation, scale = local_parts(world, len(take.frames))
            location = _snapped(location, skeleton.rest_location, POSITION_NOISE_METRES)
            scale = _snapped(scale, skeleton.rest_scale, FLOAT32_NOISE)
            poses = pose_curves(skeleton, Motion(take.samples.frames, fps, location, rotation, scale), take.samples)
            clip = replace(clip, curves=poses | plain_curves(take, nodes, joint_of) | morph_curves(take, meshes, nodes))
        clips.append(clip)

    pictures = [record for kind, record in records if kind == "image"]
    images = read_images(path, sorted(pictures, key=lambda each: len(each["content"])), options.attachments)
    materials = partial(MaterialReader, images, scene["from_blender"])
    skin, static = read_skins(meshes, materials, nodes, joint_of, sizes, space.to_world)
    layout = _layout(space, nodes, joints, names, sizes)
    up = "z" if space.axes[1] // 2 == 2 else "y"
    embedded = {each["name"] for each in pictures if each["content"]}
    beside = {name: image.content for name, image in images.items() if image.content and name not in embedded}
    source = Source(path.name, "fbx", content, space.unit, up, False, beside, layout.details(), static)
    used = {image.name: image.content for each in (skin, static) if each for image in each.images}
    notes = [note for name, image in used.items() if (note := texture_warning(name, image))]
    node_of = dict(zip(mesh_names(meshes, nodes), (mesh["node"] for mesh in meshes), strict=True))
    if props := sorted(name for name in _mesh_names(static) if nodes.with_ancestors([node_of[name]]) & moving):
        notes.append(f"meshes that move without a joint are kept standing still ({_some(props)}). Give each a joint.")
    notes += [
        f"{printable(name)} has a scale of zero, which was raised a little."
        for name in _flattened(nodes, joints, takes)
    ]
    hidden = sorted(node_of.keys() - _mesh_names(skin, static))
    warnings = (*_warnings(path.name, scene["unused"], hidden), *(f"{path.name}: {note}" for note in notes))
    return Imported(skeleton, skin, tuple(clips), source, warnings)


def _flattened(nodes: FbxNodes, joints: list[int], takes: list[Take]) -> list[str]:
    def is_flat(node: int) -> bool:
        rows = np.vstack([nodes.records[node]["local"], *(take.tracks[node] for take in takes if node in take.tracks)])
        return bool((np.abs(rows[:, 7:]) < ZERO_SCALE).any())

    return [nodes.records[node]["name"] for node in sorted(nodes.with_ancestors(joints)) if is_flat(node)][:5]


def file_space(scene: dict[str, Any], options: ReadOptions) -> FbxLayout:
    axes = tuple(scene["axes"])
    if sorted(axis // 2 for axis in axes) != [0, 1, 2]:  # some exporters state the up axis alone
        axes = Z_UP if axes[1] == Z_UP[1] else Y_UP
    if options.up and axes[1] != 2 * "xyz".index(options.up):
        axes = Y_UP if options.up == "y" else Z_UP
    return FbxLayout(axes, options.unit or (scene["unit"] if 0 < scene["unit"] < np.inf else FbxLayout.unit))


def _is_as_keyed(nodes: FbxNodes, joints: list[int], take: Take, sizes: Floats, unsheared: bool) -> bool:
    """Whether each joint's own keys are its local transform, as in most files: nothing mirrors, flattens or shears."""
    scales = {node: take.tracks.get(node, nodes.defaults[node, None])[:, 7:] for node in nodes.with_ancestors(joints)}
    own = np.concatenate([scales.pop(node) for node in joints])
    helpers_are_even = all(np.ptp(scale) < EVEN_SCALE * scale.min() for scale in scales.values())
    plain = np.abs(own - 1).max() < EVEN_SCALE if unsheared else own.min() > MIN_SCALE
    return bool(helpers_are_even and plain and (sizes > 0).all())


def _keyed_parts(
    nodes: FbxNodes, joints: list[int], take: Take, to_world: Floats, sizes: Floats, parents: Ints
) -> tuple[Floats, Floats, Floats]:
    """What `_local_parts` would give for such a take. Only the top joints need matrices."""
    keyed = np.empty((len(joints), 10, len(take.frames)))
    for rows, node in zip(keyed, joints, strict=True):
        rows[:] = take.tracks.get(node, nodes.defaults[node, None]).T
    tracks, above = keyed.transpose(2, 0, 1), sizes[parents, None]
    location, rotation = tracks[..., :3] * above, quat.normalised(tracks[..., [6, 3, 4, 5]])
    scale, tops = tracks[..., 7:] * (above / sizes[:, None]), np.flatnonzero(parents < 0)
    world = [to_world @ matrices for matrices in nodes.world(take.tracks, [joints[top] for top in tops])]
    on_top = _local_parts(world, len(take.frames), sizes[tops], parents[tops], set())
    location[:, tops], rotation[:, tops], scale[:, tops] = on_top
    return location, rotation, scale


def _local_parts(
    world: Sequence[Floats], frames: int, sizes: Floats, parents: Ints, unsheared: set[int]
) -> tuple[Floats, Floats, Floats]:
    """(frames, joints, n) locations, rotations and scales.

    Each is taken against its parent as we will rebuild it, so that shear, which we cannot hold, moves no joint.
    """
    location, rotation, scale = (np.empty((len(world), frames, width)) for width in (3, 4, 3))
    undo: dict[int, Floats] = {}
    rebuilt: dict[int, Floats] = {-1: np.eye(4)}
    passes: dict[int, Floats] = {}
    for joint, parent in enumerate(parents.tolist()):
        if parent not in undo:
            undo[parent] = np.linalg.inv(invertible(rebuilt[parent]))
        local = undo[parent] @ (world[joint] / [*[sizes[joint]] * 3, 1.0])
        passed = passes[parent] if joint in unsheared else np.ones((1, 3))
        shearing = passed[:, None, :] / passed[:, :, None]  # as in `world_matrices`
        local[:, :3, :3] /= shearing
        location[joint], rotation[joint], scale[joint] = parts = transform.decompose(local)
        local = transform.compose(*parts)
        local[:, :3, :3] *= shearing
        rebuilt[joint], passed = rebuilt[parent] @ local, passed * parts[2]
        passes[joint] = np.where(np.abs(passed) < TINY, TINY, passed)
    return location.swapaxes(0, 1), rotation.swapaxes(0, 1), scale.swapaxes(0, 1)


def _snapped(values: Floats, rest: Floats, noise: float) -> Floats:
    """(frames, joints, 3) or (joints, 3), with joints that never stray beyond noise put exactly at rest."""
    strays = np.abs(values - rest).reshape(-1, *values.shape[-2:]).max(axis=(0, 2))
    return np.where(strays[:, None] <= noise, rest, values)


def _layout(space: FbxLayout, nodes: FbxNodes, joints: list[int], names: list[str], sizes: Floats) -> FbxLayout:
    above = sorted(nodes.with_ancestors(joints) - set(joints) - {0})
    helper_of = {node: index for index, node in enumerate(above)}
    helpers = []
    for node in above:
        parent = nodes.parents[node]
        local = np.linalg.solve(invertible(nodes.default_world[parent]), nodes.default_world[node])
        helpers.append(Helper(nodes.records[node]["name"], helper_of.get(parent, -1), local.ravel().tolist()))
    entries = {}
    for node, name, size in zip(joints, names, sizes.tolist(), strict=True):
        record = nodes.records[node]
        order = ROTATION_ORDERS[record["order"] % len(ROTATION_ORDERS)]
        helper = helper_of.get(nodes.parents[node], -1)
        entries[name] = JointLayout(
            record["name"] or name, size, helper, order, record["pre_rotation"], nodes.mode(node)
        )
    return replace(space, helpers=helpers, joints=entries)


def _warnings(file_name: str, unused: dict[str, int], hidden: list[str]) -> tuple[str, ...]:
    left = [f"{kind} ({count})" for kind, count in unused.items() if count]
    left += [f"hidden meshes that no joint moves ({_some(hidden)})"] * bool(hidden)
    advice = " Bake constraints into the joints before exporting." if unused["constraints"] else ""
    return (f"{file_name}: left out {', '.join(left)}.{advice}",) if left else ()


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + ", ..." * (len(names) > 5)


def _mesh_names(*skins: Skin | None) -> set[str]:
    return {part.mesh for skin in skins if skin for part in skin.parts}

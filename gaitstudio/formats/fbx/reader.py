"""Reads binary and ASCII FBX.

Our joints keep the file's local axes but lose its scales: units and any uniform rest scale are divided out, and
helper nodes that never move are folded into the top joints. `FbxLayout` remembers both for the writer.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.formats.fbx.child import Record
from gaitstudio.formats.fbx.layout import ROTATION_ORDERS, Y_UP, Z_UP, FbxLayout, Helper, JointLayout
from gaitstudio.formats.fbx.materials import read_images
from gaitstudio.formats.fbx.meshes import mesh_names, morph_names, read_skin
from gaitstudio.formats.fbx.nodes import FbxNodes, invertible, matrix_of
from gaitstudio.formats.fbx.process import ADVICE, load_records
from gaitstudio.formats.images import missing_text
from gaitstudio.formats.names import distinct_names, printable
from gaitstudio.formats.rates import exact_rate
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.limits import MAX_JOINTS, check_frames
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import morph_channel
from gaitstudio.model.source import Source

FLOAT32_NOISE = 2e-5  # FBX keys are 32-bit: a scale this close to another is the same scale
POSITION_NOISE_METRES = 1e-6  # metres


@dataclass
class _Take:
    name: str
    begin: float  # seconds
    count: int
    fps: float
    whole: bool = True  # False if it was left unsampled because another clip was asked for
    tracks: dict[int, Floats] = field(default_factory=dict)
    properties: list[dict[str, Any]] = field(default_factory=list)
    weights: dict[int, Floats] = field(default_factory=dict)  # by morph target


def read(path: Path, content: bytes, options: ReadOptions) -> Imported:
    if not content:
        raise GaitError(f"{path.name} is empty. Export it again.")
    records = load_records(path.name, content, options)
    scene, meshes = records[0][1], [record for kind, record in records if kind == "mesh"]
    takes = _takes(records, path.name, len(scene["nodes"]))
    numbers = [[node["local"] for node in scene["nodes"]], *scene["poses"].values()]
    numbers += [track for take in takes for track in take.tracks.values()]
    numbers += [np.frombuffer(mesh["vertices"]) for mesh in meshes]
    if not all(np.isfinite(values).all() for values in numbers):
        raise GaitError(f"{path.name} has transforms or vertices that are not numbers. {ADVICE}")

    nodes = FbxNodes(scene["nodes"])
    takes = _with_parts_joined(takes, nodes)
    bound = {cluster["node"] for mesh in meshes for cluster in mesh["clusters"]}
    joints = nodes.joints(bound, _moving(nodes, takes))
    if not 0 < len(joints) <= MAX_JOINTS:
        raise GaitError(
            f"{path.name} has {len(joints):,} joints; Gait Studio needs from 1 to {MAX_JOINTS:,}. "
            "Export it again with one character's skeleton selected."
        )
    space = _space(scene, options)
    binds = {node: matrix_of(columns) for node, columns in scene["poses"].items()} if bound else {}
    rest = space.to_world @ invertible(nodes.rest_world(joints, binds)[joints])
    sizes = np.cbrt(np.linalg.det(rest))
    joint_of = {node: joint for joint, node in enumerate(joints)}
    parents = np.array([joint_of.get(nodes.parents[node], -1) for node in joints])
    names = distinct_names([nodes.records[node]["name"] for node in joints], (f"joint_{node}" for node in joints))
    location, rotation, scale = (part[0] for part in _local_parts(list(rest[:, None]), sizes, parents, 1))
    skeleton = Skeleton(tuple(names), parents, location, rotation, _snapped(scale, np.ones(3), FLOAT32_NOISE))

    clips = []
    clip_names = distinct_names([take.name for take in takes], (f"Take {number + 1}" for number in range(len(takes))))
    for take, name in zip(takes, clip_names, strict=True):
        options.cancel()
        fps = options.fps or exact_rate(take.fps)
        start = round(take.begin * take.fps, 6)
        clip = Clip(name, {}, start, start + take.count - 1, fps)
        if take.whole:
            world = [space.to_world @ matrices for matrices in nodes.world(take.tracks, joints)]
            location, rotation, scale = _local_parts(world, sizes, parents, take.count)
            location = _snapped(location, skeleton.rest_location, POSITION_NOISE_METRES)
            motion = Motion(clip.frames, fps, location, rotation, _snapped(scale, skeleton.rest_scale, FLOAT32_NOISE))
            plain = _plain_curves(take, nodes, joint_of) | _morph_curves(take, clip.frames, meshes, nodes)
            clip = replace(clip, curves=motion_curves(skeleton, motion) | plain)
        clips.append(clip)

    pictures = [record for kind, record in records if kind == "image"]
    images = read_images(path, sorted(pictures, key=lambda each: len(each["content"])), options.attachments)
    skin, loose = read_skin(meshes, images, nodes, joint_of, sizes, space.to_world)
    layout = _layout(space, nodes, joints, names, sizes)
    up = "z" if space.axes[1] // 2 == 2 else "y"
    embedded = {each["name"] for each in pictures if each["content"]}
    beside = {name: image.content for name, image in images.items() if image.content and name not in embedded}
    source = Source(path.name, "fbx", content, space.unit, up, attachments=beside, details=layout.details())
    used = {image for material in skin.materials for image in material.maps.values()} if skin else ()
    notes = [missing_text(name) for at, name in enumerate(images) if at in used and not images[name].content]
    notes += [
        f"{printable(name)} has a scale of zero, which was raised a little."
        for name in _flattened(nodes, joints, takes)
    ]
    warnings = (*_warnings(path.name, scene["unused"], loose), *(f"{path.name}: {note}" for note in notes))
    return Imported(skeleton, skin, tuple(clips), source, warnings)


def _flattened(nodes: FbxNodes, joints: list[int], takes: list[_Take]) -> list[str]:
    def scales(node: int) -> Floats:
        return np.vstack([nodes.records[node]["local"], *(take.tracks[node] for take in takes if node in take.tracks)])[
            :, 7:
        ]

    return [nodes.records[node]["name"] for node in sorted(nodes.with_ancestors(joints)) if not scales(node).all()][:5]


def _morph_curves(take: _Take, frames: Floats, meshes: list[dict[str, Any]], nodes: FbxNodes) -> dict[str, Curve]:
    return {
        morph_channel(name, morph): dense_curve(frames, take.weights[record["id"]])
        for mesh, name in zip(meshes, mesh_names(meshes, nodes), strict=True)
        for record, morph in zip(mesh["morphs"], morph_names(mesh), strict=True)
        if record["id"] in take.weights and np.abs(take.weights[record["id"]] - record["weight"]).max() > FLOAT32_NOISE
    }


def _takes(records: list[Record], file_name: str, nodes: int) -> list[_Take]:
    takes: list[_Take] = []
    for kind, record in records:
        if kind == "take":
            takes.append(_Take(**record))
            check_frames(record["count"], f"{file_name}, take {printable(record['name'])}", nodes)
        elif kind == "track":
            takes[-1].tracks[record["node"]] = np.frombuffer(record["samples"]).reshape(-1, 10)
            takes[-1].whole = record["whole"]
        elif kind == "property":
            takes[-1].properties.append(record)
        elif kind == "weights":
            takes[-1].weights[record["id"]] = np.nan_to_num(np.frombuffer(record["values"])).clip(-100, 100)
    return takes


def _with_parts_joined(takes: list[_Take], nodes: FbxNodes) -> list[_Take]:
    """Blender can write a take `Object|Action` for each object. Where no two move one node, they are one clip."""

    def moved(take: _Take) -> set[int]:
        return {node for node, track in take.tracks.items() if np.ptp(track, axis=0).max() > FLOAT32_NOISE}

    names = {record["name"] for record in nodes.records}
    parts = [take for take in takes if take.name.partition("|")[0] in names and "|" in take.name and moved(take)]
    by_action: dict[str, list[_Take]] = {}
    for take in parts:
        by_action.setdefault(take.name.rpartition("|")[2], []).append(take)
    if len({take.name.partition("|")[0] for take in parts}) == len(parts):
        by_action = {"Scene": parts}
    joined = []
    for action, group in by_action.items():
        counts = Counter(node for take in group for node in moved(take))
        if len(group) > 1 and max(counts.values()) == 1 and all(take.whole for take in group):
            first, fps = min(take.begin for take in group), group[0].fps
            starts = [round((take.begin - first) * fps) for take in group]
            rows = np.arange(max(start + take.count for start, take in zip(starts, group, strict=True)))
            tracks = {
                node: take.tracks[node].take(rows - start, axis=0, mode="clip")
                for start, take in zip(starts, group, strict=True)
                for node in moved(take)
            }
            joined.append(_Take(action, first, len(rows), fps, True, tracks))
    return [*joined, *takes]


def _moving(nodes: FbxNodes, takes: list[_Take]) -> set[int]:
    """The nodes that leave their default transform. Exporters key many that never do."""
    found = set()
    for take in takes:
        for node, track in take.tracks.items():
            default = nodes.defaults[node]
            turned = np.abs(track[:, 3:7] @ default[3:7]).min() < 1 - 1e-10
            others = [0, 1, 2, 7, 8, 9]
            if turned or not np.allclose(track[:, others], default[others], FLOAT32_NOISE, FLOAT32_NOISE):
                found.add(node)
    return found


def _space(scene: dict[str, Any], options: ReadOptions) -> FbxLayout:
    axes = tuple(scene["axes"])
    if sorted(axis // 2 for axis in axes) != [0, 1, 2]:  # some exporters state the up axis alone
        axes = Z_UP if axes[1] == Z_UP[1] else Y_UP
    if options.up and axes[1] != 2 * "xyz".index(options.up):
        axes = Y_UP if options.up == "y" else Z_UP
    return FbxLayout(axes, options.unit or (scene["unit"] if 0 < scene["unit"] < np.inf else FbxLayout.unit))


def _local_parts(world: Sequence[Floats], sizes: Floats, parents: Ints, frames: int) -> tuple[Floats, Floats, Floats]:
    """(frames, joints, n) locations, rotations and scales.

    Each is taken against its parent as we will rebuild it, so that shear, which we cannot hold, moves no joint.
    """
    location, rotation, scale = (np.empty((len(world), frames, width)) for width in (3, 4, 3))
    undo: dict[int, Floats] = {}
    rebuilt: dict[int, Floats] = {-1: np.eye(4)}
    for joint, parent in enumerate(parents.tolist()):
        if parent not in undo:
            undo[parent] = np.linalg.inv(invertible(rebuilt[parent]))
        parts = transform.decompose(undo[parent] @ (world[joint] / [*[sizes[joint]] * 3, 1.0]))
        location[joint], rotation[joint], scale[joint] = parts
        rebuilt[joint] = rebuilt[parent] @ transform.compose(*parts)
    return location.swapaxes(0, 1), rotation.swapaxes(0, 1), scale.swapaxes(0, 1)


def _snapped(values: Floats, rest: Floats, noise: float) -> Floats:
    """(frames, joints, 3) or (joints, 3), with joints that never stray beyond noise put exactly at rest."""
    strays = np.abs(values - rest).reshape(-1, *values.shape[-2:]).max(axis=(0, 2))
    return np.where(strays[:, None] <= noise, rest, values)


def _plain_curves(take: _Take, nodes: FbxNodes, joint_of: dict[int, int]) -> dict[str, Curve]:
    found = []
    for entry in take.properties:
        keys = np.frombuffer(entry["keys"]).reshape(-1, 3)
        keys = keys[np.diff(keys[:, 0], append=np.inf) > 0]
        on_top = nodes.parents[entry["node"]] not in joint_of
        # A constant on some inner joint is a rig's setting that the exporter baked.
        if len(keys) and np.isfinite(keys).all() and (on_top or np.ptp(keys[:, 1]) > 0):
            found.append((nodes.records[entry["node"]]["name"], entry["name"], keys))
    uses = Counter(name for _, name, _ in found)
    wanted = [name if uses[name] == 1 else f"{node}_{name}" for node, name, _ in found]
    curves = {}
    for name, (_, _, keys) in zip(distinct_names(wanted, ["curve"] * len(found)), found, strict=True):
        modes = np.where(keys[:, 2] > 0, Interpolation.LINEAR, Interpolation.CONSTANT).astype(np.uint8)
        curves[name] = replace(dense_curve(np.round(keys[:, 0] * take.fps, 6), keys[:, 1]), interpolation=modes)
    return curves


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
        entries[name] = JointLayout(record["name"] or name, size, helper, order, record["pre_rotation"])
    return replace(space, helpers=helpers, joints=entries)


def _warnings(file_name: str, unused: dict[str, int], loose: list[str]) -> tuple[str, ...]:
    left = [f"{kind} ({count})" for kind, count in unused.items() if count]
    if loose:
        left.append(f"meshes that no joint moves ({printable(', '.join(loose[:5]))}{', ...' * (len(loose) > 5)})")
    advice = " Bake constraints into the joints before exporting." if unused["constraints"] else ""
    return (f"{file_name}: left out {', '.join(left)}.{advice}",) if left else ()

"""The takes that the child process sampled, and their curves that move no joint."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curve
from gaitstudio.formats.fbx.child.wrappers import Record
from gaitstudio.formats.fbx.meshes import mesh_names, morph_names
from gaitstudio.formats.fbx.nodes import FbxNodes
from gaitstudio.formats.names import distinct_names, printable
from gaitstudio.formats.rates import frames_through
from gaitstudio.formats.sampled_curves import track_curves
from gaitstudio.formats.steps import INSTANT_FRAMES, Samples
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats, interpolate_rows
from gaitstudio.model.skin import morph_channel

FLOAT32_NOISE = 2e-5  # FBX keys are 32-bit: a scale this close to another is the same scale


@dataclass
class Take:
    name: str
    start: float  # frames
    length: float
    fps: float
    frames: Floats  # of its samples, from its start: each whole one, its end, and both sides of each step
    whole: bool = True  # False if it was left unsampled because another clip was asked for
    tracks: dict[int, Floats] = field(default_factory=dict)
    properties: list[dict[str, Any]] = field(default_factory=list)
    weights: dict[int, Floats] = field(default_factory=dict)  # by morph target
    lenses: dict[tuple[int, str], Floats] = field(default_factory=dict)  # by a camera's node, and property

    @cached_property
    def samples(self) -> Samples:
        regular = (self.frames % 1 == 0) | (self.frames == self.length)
        return Samples(self.start + self.frames, regular, np.diff(self.frames) < 1.5 * INSTANT_FRAMES)


def read_takes(records: list[Record], file_name: str, nodes: int) -> list[Take]:
    takes: list[Take] = []
    for kind, record in records:
        if kind == "take":
            record["frames"] = np.frombuffer(record["frames"])
            takes.append(Take(**record))
            check_frames(record["length"] + 1, f"{file_name}, take {printable(record['name'])}", nodes)
        elif kind == "track":
            takes[-1].tracks[record["node"]] = np.frombuffer(record["samples"]).reshape(-1, 10)
        elif kind == "property":
            takes[-1].properties.append(record)
        elif kind == "lens":
            takes[-1].lenses[record["node"], record["name"]] = np.frombuffer(record["values"])
        elif kind == "weights":
            takes[-1].weights[record["id"]] = np.nan_to_num(np.frombuffer(record["values"])).clip(-100, 100)
    return takes


def with_parts_joined(takes: list[Take], nodes: FbxNodes) -> list[Take]:
    """Blender can write a take `Object|Action` for each object. Where no two move one node, they are one clip."""

    def moved(take: Take) -> set[int]:
        return {node for node, track in take.tracks.items() if np.ptp(track, axis=0).max() > FLOAT32_NOISE}

    names = {record["name"] for record in nodes.records}
    parts = [take for take in takes if take.name.partition("|")[0] in names and "|" in take.name and moved(take)]
    by_action: dict[str, list[Take]] = {}
    for take in parts:
        by_action.setdefault(take.name.rpartition("|")[2], []).append(take)
    if len({take.name.partition("|")[0] for take in parts}) == len(parts):
        by_action = {"Scene": parts}
    joined = []
    for action, group in by_action.items():
        counts = Counter(node for take in group for node in moved(take))
        if len(group) > 1 and max(counts.values()) == 1 and all(take.whole for take in group):
            start = min(take.start for take in group)
            frames = frames_through(max(take.start + take.length for take in group) - start)
            rows = [np.interp(start + frames, take.samples.frames, np.arange(len(take.frames))) for take in group]
            tracks = {
                node: interpolate_rows(take.tracks[node], own)
                for own, take in zip(rows, group, strict=True)
                for node in moved(take)
            }
            joined.append(Take(action, start, float(frames[-1]), group[0].fps, frames, True, tracks))
    return [*joined, *takes]


def moving_nodes(nodes: FbxNodes, takes: list[Take]) -> set[int]:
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


def plain_curves(take: Take, nodes: FbxNodes, joint_of: dict[int, int]) -> dict[str, Curve]:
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
        modes = np.where(keys[:, 2] > 0, Interpolation.CONSTANT, Interpolation.LINEAR).astype(np.uint8)
        curves[name] = replace(dense_curve(take.start + keys[:, 0], keys[:, 1]), interpolation=modes)
    return curves


def morph_curves(take: Take, meshes: list[dict[str, Any]], nodes: FbxNodes) -> dict[str, Curve]:
    return {
        morph_channel(name, morph): track_curves(take.samples, take.weights[record["id"]][:, None])[0]
        for mesh, name in zip(meshes, mesh_names(meshes, nodes), strict=True)
        for record, morph in zip(mesh["morphs"], morph_names(mesh), strict=True)
        if record["id"] in take.weights and np.abs(take.weights[record["id"]] - record["weight"]).max() > FLOAT32_NOISE
    }

"""Reads what the add-on's Send wrote."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.errors import GaitError
from gaitstudio.formats.bridge import preview_rig, schema
from gaitstudio.formats.bridge.action import read_action
from gaitstudio.formats.bridge.schema import Link, Mesh, Sent, Spline, Track
from gaitstudio.formats.images import to_srgb
from gaitstudio.formats.names import printable
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.limits import check_frames
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import area_normals, unit
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.skin import Skin
from gaitstudio.model.source import Source


@dataclass(frozen=True, eq=False)
class Exchange:
    project: Project  # with the rig, the cycle and the path, if an action was sent as one
    cycle: str
    controls: tuple[str, ...]
    warnings: tuple[str, ...]
    spline: Spline | None  # a curve that was sent as the path


def read(path: Path, content: bytes, options: ReadOptions) -> Imported:
    exchange = read_exchange(path, content)
    project = exchange.project
    return Imported(
        project.rig.skeleton, project.rig.skin, (project.clip(exchange.cycle),), project.source, exchange.warnings
    )


def read_exchange(path: Path, content: bytes) -> Exchange:
    sent = schema.decode_sent(path.name, content)
    check_frames(sent.end - sent.start, path.name, len(sent.bones))
    try:
        return _exchange(path, content, sent)
    except (KeyError, IndexError, ValueError) as error:  # well-formed, but its parts contradict each other
        raise GaitError(
            f"{path.name} is damaged: its bones, keys and meshes do not fit together. {schema.ADVICE}"
        ) from error


def _exchange(path: Path, content: bytes, sent: Sent) -> Exchange:
    action, others, origins = read_action(sent)
    built = preview_rig.build(sent, action, _skin(sent))
    clip = replace(built.clip, name=printable(sent.action), curves={**built.clip.curves, **others})
    link = Link(str(path.absolute()), sent.armature, sent.action, sent.root, sent.object_basis, built.targets, origins)
    details = {schema.LINK_KEY: msgspec.json.encode(link).decode()}
    project = Project.of(built.rig, Source(path.name, "bridge", content, 1.0, "z", details=details)).with_clip(clip)
    if sent.track:
        keyed = _path_clip(sent.track, free_name(printable(sent.track.name), project.clips), clip.fps)
        project = project.with_clip(keyed).with_path(RootPath(keyed.name, clip=keyed.name))
    return Exchange(project, clip.name, built.controls, tuple(map(printable, sent.warnings)), sent.spline)


def _path_clip(track: Track, name: str, fps: Fraction) -> Clip:
    location, rotation, _ = transform.decompose(np.array(track.matrices))
    frames = track.start + np.arange(len(location), dtype=float)
    channels = part_channels(ROOT_CONTROL, "location") + part_channels(ROOT_CONTROL, "rotation")
    curves = dense_curves(frames, np.hstack([location, quat.to_euler_track(rotation)]))
    return Clip(name, dict(zip(channels, curves, strict=True)), frames[0], frames[-1], fps, ClipRole.PATH)


def _skin(sent: Sent) -> Skin | None:
    """One slot for each joint, since Blender binds every mesh in the rest pose."""
    if not sent.meshes:
        return None
    bones = {bone.name: bone for bone in sent.bones}
    joints = {name: joint for joint, name in enumerate(preview_rig.joint_bones(sent))}
    rest = [preview_rig.rigid(bones[name].rest, bones[name]) if name in bones else np.eye(4) for name in joints]
    fallback = next((joint for name, joint in joints.items() if joint and bones[name].samples), 0)
    joint_of = {name: joints.get(name, joints.get(bone.carrier, fallback)) for name, bone in bones.items()}
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in sent.meshes)])
    parts = [_mesh(mesh, joint_of, fallback, int(start)) for mesh, start in zip(sent.meshes, starts, strict=False)]
    vertices, normals, colours, triangles, slots, weights = (
        np.concatenate(column) for column in zip(*parts, strict=True)
    )
    return Skin(vertices, normals, colours, triangles, slots, weights, np.arange(len(joints)), np.linalg.inv(rest))


def _mesh(mesh: Mesh, joint_of: dict[str, int], fallback: int, start: int) -> list[Any]:
    vertices, triangles = np.array(mesh.vertices, np.float32), np.array(mesh.triangles, np.int32)
    if triangles.min() < 0 or {len(mesh.groups), len(mesh.weights), len(mesh.materials)} != {len(vertices)}:
        raise ValueError("ragged mesh")
    corners = vertices[triangles]
    normals = np.zeros(vertices.shape)
    np.add.at(normals, triangles, area_normals(corners)[:, None])
    weights = np.array(mesh.weights, np.float32)
    slots = np.array([joint_of.get(name, fallback) for name in mesh.bones] or [fallback], np.int32)[mesh.groups,]
    loose = weights.sum(axis=1) <= 0
    slots[loose], weights[loose, 0] = fallback, 1.0
    colours = np.clip(np.array(mesh.colours, np.float32), 0, 1)[np.clip(mesh.materials, 0, len(mesh.colours) - 1)]
    weights /= weights.sum(axis=1, keepdims=True)
    return [vertices, unit(normals).astype(np.float32), to_srgb(colours), triangles + start, slots, weights]

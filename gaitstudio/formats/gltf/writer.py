"""Writes GLB and glTF: the user's own file with the clips added, or a new one."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gaitstudio.formats.gltf.animations import AnimationWriter
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.carrier import Carrier
from gaitstudio.formats.gltf.clips import clip_names
from gaitstudio.formats.gltf.container import join_container
from gaitstudio.formats.gltf.from_rig import document_of_rig
from gaitstudio.formats.gltf.from_source import document_of_source
from gaitstudio.formats.godot import keep_names_apart
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.rates import FRAME_TOLERANCE
from gaitstudio.formats.selection import output_frames, output_properties
from gaitstudio.formats.types import ExportSettings
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project


def write_glb(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    builder = _build(project, clips, options)
    return join_container(builder.document, bytes(builder.buffer))


def write_gltf(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    """One file, with its data and textures embedded."""
    builder = _build(project, clips, options)
    encoded = base64.b64encode(builder.buffer).decode()
    builder.document["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{encoded}"
    return json.dumps(builder.document, separators=(",", ":")).encode()


def _build(project: Project, clips: Sequence[Clip], options: ExportSettings) -> Builder:
    source, asset, own = project.source, None, None
    if source is not None and source.format in ("glb", "gltf"):
        asset = Asset(Path(source.file_name), source.content, source.attachments)
    carrier = Carrier.of(project.rig, clips, options, asset, source)
    rig, skeleton = project.rig, written_skeleton(project.rig, clips[0])
    if asset and source:
        own = document_of_source(asset, source, carrier.skeleton(skeleton))
    builder, targets = own or document_of_rig(carrier.skeleton(skeleton), carrier.skin(rig.skin), carrier.joint)
    earlier = {}
    if asset and own:
        earlier = dict(zip(clip_names(asset), enumerate(builder.document.get("animations", [])), strict=True))
    animations = []
    for clip in clips:
        frames = output_frames(clip, options, len(skeleton))
        if options.frame_range is None and clip.end - frames[-1] > FRAME_TOLERANCE:
            frames = np.append(frames, clip.end)  # a loop closes only if its last pose is kept
        writer = AnimationWriter(builder, clip, frames, options)
        writer.add_poses(carrier.motion(written_motion(rig, skeleton, clip, frames)), targets)
        for mesh in rig.skin.meshes if rig.skin and rig.skin.morphs else ():
            writer.add_morphs(builder.mesh_nodes[mesh.name], mesh.morphs)
        for name in output_properties(clip, options, rig.skin):
            writer.add_curve(name)
        if asset and clip.name in earlier:
            writer.keep_others(asset, *earlier.pop(clip.name), targets)
        animations.append(writer.animation)
    animations += [] if options.alone else [animation for _, animation in earlier.values()]
    builder.document["animations"] = animations
    if options.godot:
        keep_names_apart(animations)
    builder.document.setdefault("buffers", [{}])[0]["byteLength"] = len(builder.buffer)
    return builder

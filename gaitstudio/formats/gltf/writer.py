"""Writes GLB and glTF: the user's own file with the clips added, or a new one."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.formats.file_set import carried_in
from gaitstudio.formats.gltf.animations import AnimationWriter
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.carrier import Carrier
from gaitstudio.formats.gltf.clips import clip_names
from gaitstudio.formats.gltf.from_rig import document_of_rig
from gaitstudio.formats.gltf.from_source import document_of_source
from gaitstudio.formats.gltf.godot import keep_names_apart
from gaitstudio.formats.gltf.humanoid import AVATAR, OLD_AVATAR
from gaitstudio.formats.gltf.repack import repack
from gaitstudio.formats.gltf.set_writer import add_set
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.scale_helpers import with_scale_helpers
from gaitstudio.formats.selection import key_frames, output_plain_channels, pose_samples
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.types import ExportSettings
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.holds import hand_curve
from gaitstudio.model.project import Project
from gaitstudio.rig.arm_ik import jointed_arms


def write_glb(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    return build(project, clips, options).glb()


def write_vrm(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    """Write a VRM that came as one: the format needs its author's name and licence, which nobody else may state."""
    builder = build(project, clips, options)
    if not {AVATAR, OLD_AVATAR} & set(builder.document.get("extensions") or ()):
        raise GaitError(
            "This character did not come from a VRM, so it cannot be written as one. "
            "Write a .glb, or a .vrma to play its motion on VRM avatars."
        )
    return builder.glb()


def write_gltf(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    return embedded(build(project, clips, options))


def embedded(builder: Builder) -> bytes:
    """One text file, with its data and textures."""
    encoded = base64.b64encode(builder.buffer).decode()
    builder.close()["uri"] = f"data:application/octet-stream;base64,{encoded}"
    return json.dumps(builder.document, separators=(",", ":")).encode()


def build(project: Project, clips: Sequence[Clip], options: ExportSettings) -> Builder:
    project, clips = with_scale_helpers(project, clips)
    source, asset, own = project.source, None, None
    if source is not None and source.format in ("glb", "gltf"):
        asset = Asset(Path(source.file_name), source.content, source.attachments)
    carrier = Carrier.of(project.rig, clips, options, asset, source)
    rig, skeleton = project.rig, written_skeleton(project.rig, clips[0])
    if asset and source:
        own = document_of_source(asset, source, carrier.skeleton(skeleton))
    static = source.static_meshes if source else None
    builder, targets = own or document_of_rig(carrier.skeleton(skeleton), carrier.skin(rig.skin), static, carrier.joint)
    morphing = [mesh for skin in (rig.skin, static) if skin and skin.morphs for mesh in skin.meshes]
    morph_channels = {morph.channel for mesh in morphing for morph in mesh.morphs}
    earlier = {}
    if asset and own:
        earlier = dict(zip(clip_names(asset), enumerate(builder.document.get("animations", [])), strict=True))
    animations = []
    for clip in clips:
        writer = AnimationWriter(builder, clip, key_frames(clip, options, len(skeleton)), options)
        samples = pose_samples(clip, writer.frames)
        writer.add_poses(samples, carrier.motion(written_motion(rig, skeleton, clip, samples.frames)), targets)
        for mesh in morphing:
            writer.add_morphs(builder.mesh_nodes[mesh.name], mesh.morphs)
        if clip.role == ClipRole.BAKED and options.channels is None:
            for side in sorted(jointed_arms(rig)):  # a game's script finds them, whether or not this walk has a hold
                writer.curve_node(hand_curve(side))
        for name in output_plain_channels(clip, options):
            if name not in morph_channels:
                writer.add_curve(name)
        if asset and clip.name in earlier:
            writer.keep_others(asset, *earlier.pop(clip.name), targets)
        if props := carried_in(project, clip, writer.frames):
            add_set(builder, writer.animation, props, file_to_world(1.0, "y").T)
        animations.append(writer.animation)
    animations += [] if options.alone else [animation for _, animation in earlier.values()]
    builder.document["animations"] = animations
    if options.godot:
        keep_names_apart(animations)
    if asset and own:
        repack(builder, asset)
    return builder

"""Writes a VRM animation: a humanoid in the T-pose with unturned bones, its motion, and its expressions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.formats.gltf.animations import AnimationWriter
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.from_rig import new_document
from gaitstudio.formats.gltf.humanoid import ANIMATION, PRESET_EXPRESSIONS, expression_binds, preset_named
from gaitstudio.formats.gltf.morphs import mesh_names, morph_targets
from gaitstudio.formats.gltf.t_pose import humanoid_of
from gaitstudio.formats.poses import written_motion
from gaitstudio.formats.selection import key_frames, output_properties, pose_samples
from gaitstudio.formats.steps import Samples
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_channel
from gaitstudio.model.skin import morph_channel
from gaitstudio.model.source import Source
from gaitstudio.rig.posing import Posing

TO_FILE = [1, 2, 0]  # from ahead, left and up to VRM's left, up and ahead
TURN_TO_FILE = [0, 2, 3, 1]
MIN_EXPRESSION = 1e-4


def write(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    (clip,), builder = clips, new_document()
    writer = AnimationWriter(builder, clip, key_frames(clip, options, len(project.rig.skeleton)), options)
    stated: Json = {"specVersion": "1.0", "humanoid": {"humanBones": _add_bones(writer, project.rig)}}
    nodes = {name: writer.add_curve(name) for name in output_properties(clip, options, project.rig.skin)}
    for name, samples, weights in _expressions(writer, project):
        name = free_name(name, nodes)
        node = nodes[name] = writer.curve_node(name)
        writer.add_track(node, "translation", samples, np.outer(weights, [1, 0, 0]))
    for name, node in nodes.items():  # a player passes over those that its avatar lacks, such as contacts
        kind = "preset" if name in PRESET_EXPRESSIONS else "custom"
        stated.setdefault("expressions", {}).setdefault(kind, {})[name] = {"node": node}
    builder.document |= {"extensions": builder.extension(ANIMATION, stated), "animations": [writer.animation]}
    return builder.glb()


def _add_bones(writer: AnimationWriter, rig: Rig) -> Json:
    """Add the bones. Only the hips may move, and the others only turn, so a root's travel goes to the hips."""
    builder, samples = writer.builder, pose_samples(writer.clip, writer.frames)
    motion = written_motion(rig, rig.skeleton, writer.clip, samples.frames)
    humanoid, posing = humanoid_of(rig, motion), Posing(rig.skeleton, motion)
    nodes: dict[str, int] = {}
    turns: dict[str, Floats] = {}
    for bone in humanoid.bones:
        writer.options.cancel()
        now = quat.multiply(quat.from_yaw(-rig.forward), posing.world(humanoid.joints[bone]).rotation)
        turns[bone] = turn = quat.multiply(now, quat.inverse(humanoid.t_rotation(bone)))
        node = {"name": bone, "translation": humanoid.offset(bone)[TO_FILE].tolist()}
        if (above := humanoid.parent(bone)) is None:
            nodes[bone] = builder.add_top_node(node)
        else:
            nodes[bone], turn = builder.add("nodes", node), quat.multiply(quat.inverse(turns[above]), turn)
            builder.document["nodes"][nodes[above]].setdefault("children", []).append(nodes[bone])
        writer.add_track(nodes[bone], "rotation", samples, quat.normalised(turn)[:, TURN_TO_FILE])
    hips = turned(world_positions(rig.skeleton, motion, [humanoid.joints["hips"]])[:, 0], -rig.forward)
    writer.add_track(nodes["hips"], "translation", samples, (hips - humanoid.floor * UP)[:, TO_FILE])
    return {bone: {"node": node} for bone, node in nodes.items()}


def _expressions(writer: AnimationWriter, project: Project) -> Iterator[tuple[str, Samples, Floats]]:
    """The weights that give the clip's morph targets. Those of most targets go first: a blink before two winks."""
    clip, binds = writer.clip, _binds(project)
    moved = {channel for own in binds.values() for channel in own} & clip.curves.keys()
    samples = writer.samples(moved)
    left = {channel: sample_channel(clip, channel, samples.frames) for channel in moved}
    for name, own in sorted(binds.items(), key=lambda item: -len(item[1])):
        if own and own.keys() <= moved:
            weights = np.min([left[channel] / full for channel, full in own.items()], axis=0).clip(0, 1)
            left |= {channel: left[channel] - weights * full for channel, full in own.items()}
            if weights.max() > MIN_EXPRESSION:
                yield name, samples, weights


def _binds(project: Project) -> dict[str, dict[str, float]]:
    """Each expression's curves, with their values when it is at 1. A target that none moves is one by its own name."""
    source, skin = project.source, project.rig.skin
    binds = dict(_stated_binds(source)) if source is not None and source.format in ("glb", "gltf") else {}
    stated, bound = set(binds), {channel for own in binds.values() for channel in own}
    for morph in skin.morphs if skin else ():
        if morph.channel not in bound and (name := preset_named(morph.name) or morph.name) not in stated:
            binds.setdefault(name, {})[morph.channel] = 1.0
    return binds


@cached_on("source")
def _stated_binds(source: Source) -> dict[str, dict[str, float]]:
    asset = Asset(Path(source.file_name), source.content, source.attachments)
    meshes = mesh_names(asset)
    return {
        name: {
            morph_channel(meshes[node], targets[target][0]): weight
            for node, target, weight in own
            if node in meshes and 0 <= target < len(targets := morph_targets(asset, node))
        }
        for name, own in expression_binds(asset.json).items()
    }

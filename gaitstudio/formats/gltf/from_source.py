"""The user's own glTF, made ready to take new clips."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf.asset import MESHOPT, Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.joints import Joints, read_joints
from gaitstudio.formats.gltf.morphs import mesh_names
from gaitstudio.formats.gltf.nodes import Nodes, read_nodes
from gaitstudio.formats.gltf.repack import repack
from gaitstudio.formats.gltf.targets import NodeTarget, Similarity, node_transform, scaling
from gaitstudio.formats.gltf.tracks import PART_WIDTHS, key_times
from gaitstudio.formats.images import as_png_or_jpeg, mime_type
from gaitstudio.formats.space import Y_UP_TO_Z_UP, file_to_world, up_rotation
from gaitstudio.maths import quat, transform
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.source import Source


def document_of_source(asset: Asset, source: Source, skeleton: Skeleton) -> tuple[Builder, list[NodeTarget]] | None:
    """The source's document, taking over `asset.json`. None if the skeleton has changed by more than a new root."""
    nodes = read_nodes(asset)
    joints = read_joints(asset, nodes, file_to_world(source.unit, source.up))
    own = joints.skeleton
    added = [joint for joint, name in enumerate(skeleton.names) if name not in own.indices]
    if len(skeleton) != len(own) + len(added) or added not in ([], [0]):
        return None
    ours = [skeleton.indices[name] for name in own.names]
    for theirs, joint in enumerate(ours):
        above = int(own.parents[theirs])
        if skeleton.parents[joint] not in ([ours[above]] if above >= 0 else [-1, *added]):
            return None
    builder = _with_one_buffer(asset)
    builder.mesh_nodes = {name: node for node, name in mesh_names(asset).items()}
    targets = []
    for theirs, (node, joint) in enumerate(zip(joints.nodes, ours, strict=True)):
        targets.append(NodeTarget(node, joint, _lead(joints, theirs).inverse(), scaling(float(joints.size[theirs]))))
        described = builder.document["nodes"][node]
        if described.pop("matrix", None) is not None:  # a node with a matrix may not be animated
            described.update(node_transform(nodes.location[node], nodes.rotation[node], nodes.scale[node]))
    if source.unit != 1 or source.up != "y":
        _correct_space(builder, source)
    return builder, [*(_add_root(builder, asset, nodes, skeleton.names[0], joints.nodes) for _ in added), *targets]


def without_joint_keys(source: Source) -> Source:
    """A glTF source less what no export takes from it that leaves its other clips out. It is far quicker to open."""
    asset = Asset(Path(source.file_name), source.content, source.attachments)
    builder, joints = _with_one_buffer(asset), {joint for skin in asset.document.skins for joint in skin.joints}
    for typed, animation in zip(asset.document.animations, builder.document.get("animations", []), strict=True):
        inputs = {sampler.input for sampler in typed.samplers}
        earliest = sorted(inputs, key=lambda accessor: key_times(asset, accessor)[0])[:1]
        samplers, channels = [{"input": each, "output": each} for each in earliest], []  # which says when it starts
        for channel, described in zip(typed.channels, animation.get("channels", []), strict=True):
            if channel.target.node not in joints or channel.target.path not in PART_WIDTHS:
                channels.append(described | {"sampler": len(samplers)})
                samplers.append(dict(asset.item(animation["samplers"], channel.sampler, "animation sampler")))
        animation.update(channels=channels, samplers=samplers)
    repack(builder, asset)
    return replace(source, content=builder.glb())


def _lead(joints: Joints, joint: int) -> Similarity:
    return Similarity(joints.lead_location[joint], joints.lead_rotation[joint], float(joints.lead_size[joint]))


def _with_one_buffer(asset: Asset) -> Builder:
    """Everything that the file refers to goes inside it."""
    builder = Builder(asset.json)
    document = builder.document
    buffers: list[Json] = [{}]
    places = []
    for described, data in zip(document.get("buffers", []), asset.buffers, strict=True):
        if data is None:
            buffers.append(described)
        places.append((len(buffers) - 1, 0) if data is None else (0, builder.add_bytes(data)))
    document["buffers"] = buffers
    for view, typed in zip(document.get("bufferViews", []), asset.document.buffer_views, strict=True):
        for part in (view, *filter(None, map(typed.extension, MESHOPT))):
            try:
                part["buffer"], start = places[int(part["buffer"])]
                part["byteOffset"] = int(part.get("byteOffset", 0)) + start
            except (LookupError, TypeError, ValueError):
                raise asset.damaged("buffer views", "one lies in a buffer that is not there") from None
    for image in (each for each in document.get("images", []) if each.get("uri")):
        with suppress(GaitError):  # a texture that was missing keeps its name, and may be found beside the result
            content = asset.attachments.fetch_image(image["uri"])
            content = content if mime_type(content) else as_png_or_jpeg(content)
            if kind := mime_type(content):
                del image["uri"]
                image.update(bufferView=builder.add_view(content), mimeType=kind)
    return builder


def _add_root(builder: Builder, asset: Asset, nodes: Nodes, name: str, joints: list[int]) -> NodeTarget:
    """A node above the joints and all that they hang from. At rest it does nothing, so other clips play as they did."""
    document = builder.document
    parents = {child: index for index, node in enumerate(document["nodes"]) for child in node.get("children", [])}
    tops = set(joints)
    while inner := tops & parents.keys():
        tops = tops - inner | {parents[node] for node in inner}
    root = builder.add("nodes", {"name": name, "children": sorted(tops)})
    for scene in document.get("scenes", []):
        scene["nodes"] = list(dict.fromkeys(root if node in tops else node for node in scene.get("nodes", [])))
    for skin, typed in zip(document.get("skins", []), asset.document.skins, strict=True):
        # Engines make bones only of a skin's joints. It goes last, so that the meshes' indices hold.
        if typed.joints and typed.inverse_bind_matrices is not None:
            binds = asset.floats(typed.inverse_bind_matrices, 16)[: len(typed.joints)]
            bind = nodes.world[typed.joints[0]] @ binds[0].reshape(4, 4).T if len(binds) else np.eye(4)
            bind[3] = 0, 0, 0, 1
            skin["inverseBindMatrices"] = builder.add_accessor(np.vstack([binds, bind.T.ravel()]))
        skin.setdefault("joints", []).append(root)
        if "skeleton" in skin:
            skin["skeleton"] = root
    to_file = Similarity(np.zeros(3), quat.inverse(Y_UP_TO_Z_UP))
    return NodeTarget(root, 0, to_file, to_file.inverse())


def _correct_space(builder: Builder, source: Source) -> None:
    """A file that was not really in metres with Y up gets a node on top that makes it so."""
    turn = quat.multiply(quat.inverse(Y_UP_TO_Z_UP), up_rotation(source.up))
    correction = node_transform(*transform.decompose(transform.compose(np.zeros(3), turn, np.full(3, source.unit))))
    document = builder.document
    children = {child for node in document["nodes"] for child in node.get("children", [])}
    tops = [node for node in range(len(document["nodes"])) if node not in children]
    if tops:
        top = builder.add("nodes", {"name": "Metres_Y_up", "children": tops, **correction})
        for scene in document.get("scenes", []):
            scene["nodes"] = [top]

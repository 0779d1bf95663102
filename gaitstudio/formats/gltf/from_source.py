"""The user's own glTF, made ready to take new clips."""

from contextlib import suppress

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf.asset import MESHOPT, Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.joints import Joints, read_joints
from gaitstudio.formats.gltf.nodes import Nodes, read_nodes
from gaitstudio.formats.gltf.targets import NodeTarget, Similarity, node_transform, scaling
from gaitstudio.formats.space import Y_UP_TO_Z_UP, file_to_world, up_rotation
from gaitstudio.maths import quat, transform
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.source import Source

_IMAGE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}


def document_of_source(asset: Asset, source: Source, skeleton: Skeleton) -> tuple[Builder, list[NodeTarget]] | None:
    """None if the skeleton is no longer the file's, or the file's under one new root. Takes over `asset.json`."""
    nodes = read_nodes(asset)
    joints = read_joints(asset, nodes, file_to_world(source.unit, source.up))
    own = joints.skeleton
    added = [joint for joint, name in enumerate(skeleton.names) if name not in own.indices]
    if len(skeleton) != len(own) + len(added) or len(added) > 1 or (skeleton.parents[added] >= 0).any():
        return None
    ours = [skeleton.indices[name] for name in own.names]
    for theirs, joint in enumerate(ours):
        above = int(own.parents[theirs])
        if skeleton.parents[joint] not in ([ours[above]] if above >= 0 else [-1, *added]):
            return None
    builder = _with_one_buffer(asset)
    targets, roots = [], dict[int, NodeTarget]()
    for theirs, (node, joint) in enumerate(zip(joints.nodes, ours, strict=True)):
        before = _lead(joints, theirs).inverse()
        if skeleton.parents[joint] in added:
            if nodes.parents[node] not in roots:
                roots[nodes.parents[node]] = _new_root(builder, skeleton, added[0], _lead(joints, theirs))
            root = roots[nodes.parents[node]]
            _move_under(builder, nodes, node, root.node)
            before = root.after.inverse()
        targets.append(NodeTarget(node, joint, before, scaling(float(joints.size[theirs]))))
        described = builder.document["nodes"][node]
        if described.pop("matrix", None) is not None:  # a node with a matrix may not be animated
            described.update(node_transform(nodes.location[node], nodes.rotation[node], nodes.scale[node]))
    for above, root in roots.items():
        _add_to_skins(builder, asset, nodes, above, root.node)
    if source.unit != 1 or source.up != "y":
        _correct_space(builder, source)
    return builder, [*roots.values(), *targets]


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
    for image in document.get("images", []):
        with suppress(GaitError):  # a texture that was missing keeps its name, and may be found beside the result
            content = asset.attachments.fetch(image["uri"]) if image.get("uri") else b""
            if kind := next((kind for start, kind in _IMAGE_TYPES.items() if content.startswith(start)), None):
                del image["uri"]
                image.update(bufferView=builder.add_view(content), mimeType=kind)
    return builder


def _new_root(builder: Builder, skeleton: Skeleton, joint: int, lead: Similarity) -> NodeTarget:
    """At rest the node does nothing, so the file's other clips play as they did."""
    back = quat.inverse(skeleton.rest_rotation[joint])
    offset = quat.rotate(back, lead.location - skeleton.rest_location[joint])
    after = Similarity(offset, quat.multiply(back, lead.rotation), lead.size)
    return NodeTarget(builder.add("nodes", {"name": skeleton.names[joint]}), joint, lead.inverse(), after)


def _move_under(builder: Builder, nodes: Nodes, node: int, root: int) -> None:
    document, above = builder.document, nodes.parents[node]
    holders = (
        [(document["nodes"][above], "children")] if above >= 0 else [(s, "nodes") for s in document.get("scenes", [])]
    )
    for holder, key in holders:
        if node in holder.get(key, []):
            holder[key] = list(dict.fromkeys(root if child == node else child for child in holder[key]))
    document["nodes"][root].setdefault("children", []).append(node)


def _add_to_skins(builder: Builder, asset: Asset, nodes: Nodes, above: int, root: int) -> None:
    """Engines make bones only of a skin's joints. It goes last, so that the meshes' indices hold."""
    below = set(builder.document["nodes"][root]["children"])
    for node in nodes.order:
        if nodes.parents[node] in below:
            below.add(node)
    for skin, typed in zip(builder.document.get("skins", []), asset.document.skins, strict=True):
        if not typed.joints or not below.issuperset(typed.joints):
            continue
        if typed.inverse_bind_matrices is not None:
            binds = asset.floats(typed.inverse_bind_matrices, 16)[: len(typed.joints)]
            mesh_to_world = nodes.world[typed.joints[0]] @ binds[0].reshape(4, 4).T if len(binds) else np.eye(4)
            bind = np.linalg.pinv(nodes.world[above] if above >= 0 else np.eye(4)) @ mesh_to_world
            bind[3] = 0, 0, 0, 1
            skin["inverseBindMatrices"] = builder.add_accessor(np.vstack([binds, bind.T.ravel()]))
        skin["joints"].append(root)
        if "skeleton" in skin:
            skin["skeleton"] = root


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

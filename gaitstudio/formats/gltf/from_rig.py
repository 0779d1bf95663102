"""A new glTF document for a character that did not come from one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaitstudio import __version__
from gaitstudio.formats.gltf.builder import INDEX_DATA, VERTEX_DATA, Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.joints import TIP
from gaitstudio.formats.gltf.materials import MaterialWriter
from gaitstudio.formats.gltf.targets import NodeTarget, Similarity, node_transform, scaling
from gaitstudio.formats.images import to_linear
from gaitstudio.formats.space import Y_UP_TO_Z_UP, file_to_world
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, length, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import free_name
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin

BIND_TOLERANCE = 1e-5


def document_of_rig(
    skeleton: Skeleton, skin: Skin | None, carrier: int | None = None
) -> tuple[Builder, list[NodeTarget]]:
    """There is a skin even without a mesh, because that is what makes programs take the nodes for a skeleton.

    The `carrier` of the travel, a top joint that rests unturned in our axes, does so in the file's.
    """
    builder = Builder({"asset": {"version": "2.0", "generator": f"Gait Studio {__version__}"}, "scene": 0})
    builder.add("scenes", {"name": "Scene"})
    to_file, unchanged = Similarity(np.zeros(3), quat.inverse(Y_UP_TO_Z_UP)), scaling(1.0)
    targets = []
    for joint, name in enumerate(skeleton.names):
        before = to_file if skeleton.parents[joint] in (-1, carrier) else unchanged
        target = NodeTarget(joint, joint, before, to_file.inverse() if joint == carrier else unchanged)
        rest = target.local(skeleton.rest_location[joint], skeleton.rest_rotation[joint], skeleton.rest_scale[joint])
        node: Json = {"name": name, **node_transform(*rest)}
        if skeleton.children[joint]:
            node["children"] = list(skeleton.children[joint])
        elif skeleton.tips is not None and skeleton.tips[joint].any():
            node["extras"] = {TIP: skeleton.tips[joint].tolist()}
        builder.add("nodes", node)
        targets.append(target)
    tops = np.flatnonzero(skeleton.parents < 0).tolist()
    builder.add_top_node({"name": free_name("Armature", skeleton.indices), "children": tops})
    rest_world = file_to_world(1.0, "y").T @ rest_matrices(skeleton)
    if carrier is not None and skin is not None:
        turned = np.where(skin.slot_joints == carrier)[0]
        binds = skin.inverse_bind.copy()
        binds[turned] = file_to_world(1.0, "y").T @ binds[turned]
        skin = replace(skin, inverse_bind=binds)
    if carrier is not None:
        rest_world[carrier] = rest_world[carrier] @ file_to_world(1.0, "y")
    inverse_bind = np.linalg.pinv(rest_world)
    if skin is not None and len(skin.triangles):
        for name, mesh in _add_meshes(builder, skin, rest_world, inverse_bind):
            node = {"name": free_name(name, skeleton.indices), "mesh": mesh, "skin": 0}
            builder.mesh_nodes[name] = builder.add_top_node(node)
    inverse_bind[:, 3] = 0, 0, 0, 1
    matrices = builder.add_accessor(inverse_bind.swapaxes(1, 2).reshape(-1, 16))
    builder.add("skins", {"joints": list(range(len(skeleton))), "inverseBindMatrices": matrices})
    return builder, targets


def _add_meshes(builder: Builder, skin: Skin, rest_world: Floats, inverse_bind: Floats) -> Iterator[tuple[str, int]]:
    """Also corrects `inverse_bind` where the mesh was bound in another pose than the rest."""
    placing = rest_world[skin.slot_joints] @ skin.inverse_bind
    for_joint = inverse_bind.copy()
    for_joint[skin.slot_joints] = skin.inverse_bind
    if np.allclose(for_joint[skin.slot_joints], skin.inverse_bind, atol=BIND_TOLERANCE):
        matrices = placing[0]
        inverse_bind[skin.slot_joints] = skin.inverse_bind @ np.linalg.pinv(matrices)
    else:  # a glTF skin has one bind for each joint, so the mesh is bound again as it lies at rest
        matrices = skin.blended(placing)
    normals = unit(np.einsum("...ab,...b->...a", matrices[..., :3, :3], skin.normals))
    joints, weights = skin.slot_joints[skin.slots], skin.weights.astype(float)
    for later in range(1, joints.shape[1]):  # a vertex may name each joint only once
        for earlier in range(later):
            repeated = joints[:, later] == joints[:, earlier]
            weights[repeated, earlier] += weights[repeated, later]
            weights[repeated, later] = 0
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    points, normals = transform.apply(matrices, skin.vertices), np.where(length(normals)[:, None] > 0.5, normals, UP)
    columns = {"NORMAL": normals} | ({} if skin.uvs is None else {"TEXCOORD_0": skin.uvs})
    for number, first in enumerate(range(0, joints.shape[1], 4)):
        columns[f"JOINTS_{number}"] = np.where(weights > 0, joints, 0)[:, first : first + 4].astype("<u2")
        columns[f"WEIGHTS_{number}"] = weights[:, first : first + 4]
    materials = MaterialWriter(builder, skin)
    for mesh in skin.meshes:
        rows, linear = mesh.vertices, np.broadcast_to(matrices[..., :3, :3], (len(points), 3, 3))[mesh.vertices]
        attributes = {"POSITION": builder.add_accessor(points[rows], VERTEX_DATA, bounds=True)}
        attributes |= {name: builder.add_accessor(values[rows], VERTEX_DATA) for name, values in columns.items()}
        if painted := any(part.painted for part, _ in mesh.parts):
            attributes["COLOR_0"] = builder.add_accessor(np.clip(to_linear(skin.colours[rows]), 0, 1), VERTEX_DATA)
        moves = (np.einsum("vab,vb->va", linear, skin.morph_offsets(morph)[rows]) for morph in mesh.morphs)
        targets = [{"POSITION": builder.add_accessor(move, VERTEX_DATA, bounds=True)} for move in moves]
        primitives = [
            {
                "attributes": attributes,
                "indices": builder.add_accessor(triangles.astype("<u4").reshape(-1, 1), INDEX_DATA),
                "material": materials.number(part.material, painted),
                **({"targets": targets} if targets else {}),
            }
            for part, triangles in mesh.parts
        ]
        described: Json = {"name": mesh.name, "primitives": primitives}
        if targets:
            described["weights"] = [morph.weight for morph in mesh.morphs]
            described["extras"] = {"targetNames": [morph.name for morph in mesh.morphs]}
        yield mesh.name, builder.add("meshes", described)

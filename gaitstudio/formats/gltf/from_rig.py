"""A new glTF document for a character that did not come from one."""

import numpy as np

from gaitstudio import __version__
from gaitstudio.formats.gltf.builder import INDEX_DATA, VERTEX_DATA, Builder
from gaitstudio.formats.gltf.colours import to_linear
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.joints import TIP
from gaitstudio.formats.gltf.targets import NodeTarget, Similarity, node_transform, scaling
from gaitstudio.formats.space import Y_UP_TO_Z_UP, file_to_world
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, length, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import free_name
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin

BIND_TOLERANCE = 1e-5
SURFACE = {"name": "Skin", "doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.8}}


def document_of_rig(skeleton: Skeleton, skin: Skin | None) -> tuple[Builder, list[NodeTarget]]:
    """There is a skin even without a mesh, because that is what makes programs take the nodes for a skeleton."""
    builder = Builder({"asset": {"version": "2.0", "generator": f"Gait Studio {__version__}"}, "scene": 0})
    builder.add("scenes", {"name": "Scene"})
    to_file, unchanged = Similarity(np.zeros(3), quat.inverse(Y_UP_TO_Z_UP)), scaling(1.0)
    targets = []
    for joint, name in enumerate(skeleton.names):
        target = NodeTarget(joint, joint, to_file if skeleton.parents[joint] < 0 else unchanged, unchanged)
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
    inverse_bind = np.linalg.pinv(rest_world)
    if skin is not None and len(skin.triangles):
        mesh = _add_mesh(builder, skin, rest_world, inverse_bind)
        builder.add_top_node({"name": free_name("Character", skeleton.indices), "mesh": mesh, "skin": 0})
    inverse_bind[:, 3] = 0, 0, 0, 1
    matrices = builder.add_accessor(inverse_bind.swapaxes(1, 2).reshape(-1, 16))
    builder.add("skins", {"joints": list(range(len(skeleton))), "inverseBindMatrices": matrices})
    return builder, targets


def _add_mesh(builder: Builder, skin: Skin, rest_world: Floats, inverse_bind: Floats) -> int:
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
    for later in range(1, 4):  # a vertex may name each joint only once
        for earlier in range(later):
            repeated = joints[:, later] == joints[:, earlier]
            weights[repeated, earlier] += weights[repeated, later]
            weights[repeated, later] = 0
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    attributes = {
        "POSITION": builder.add_accessor(transform.apply(matrices, skin.vertices), VERTEX_DATA, bounds=True),
        "NORMAL": builder.add_accessor(np.where(length(normals)[:, None] > 0.5, normals, UP), VERTEX_DATA),
        "COLOR_0": builder.add_accessor(np.clip(to_linear(skin.colours), 0, 1), VERTEX_DATA),
        "JOINTS_0": builder.add_accessor(np.where(weights > 0, joints, 0).astype("<u2"), VERTEX_DATA),
        "WEIGHTS_0": builder.add_accessor(weights, VERTEX_DATA),
    }
    indices = builder.add_accessor(skin.triangles.astype("<u4").reshape(-1, 1), INDEX_DATA)
    primitive = {"attributes": attributes, "indices": indices, "material": builder.add("materials", SURFACE)}
    return builder.add("meshes", {"name": "Character", "primitives": [primitive]})

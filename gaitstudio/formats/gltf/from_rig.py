"""A new glTF document for a character that did not come from one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaitstudio import __version__
from gaitstudio.formats.gltf.builder import INDEX_DATA, VERTEX_DATA, Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.joints import TIP
from gaitstudio.formats.gltf.material_writer import MaterialWriter
from gaitstudio.formats.gltf.targets import NodeTarget, Similarity, node_transform, scaling
from gaitstudio.formats.images import to_linear
from gaitstudio.formats.space import Y_UP_TO_Z_UP, file_to_world
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, length
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import free_name
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Mesh, Skin

BIND_TOLERANCE = 1e-5


def new_document() -> Builder:
    asset = {"version": "2.0", "generator": f"Gait Studio {__version__}"}
    return Builder({"asset": asset, "scene": 0, "scenes": [{"name": "Scene"}]})


def document_of_rig(
    skeleton: Skeleton, skin: Skin | None, static: Skin | None, carrier: int | None = None
) -> tuple[Builder, list[NodeTarget]]:
    """There is a skin even without a mesh, because that is what makes programs take the nodes for a skeleton.

    The `carrier` of the travel, a top joint that rests unturned in our axes, does so in the file's.
    """
    builder = new_document()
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
        placing = _bind(skin, rest_world, inverse_bind)
        _add_meshes(builder, skin, placing, _weight_columns(skin), skeleton)
    if static is not None:
        _add_meshes(builder, static, file_to_world(1.0, "y").T, {}, skeleton)
    inverse_bind[:, 3] = 0, 0, 0, 1
    matrices = builder.add_accessor(inverse_bind.swapaxes(1, 2).reshape(-1, 16))
    builder.add("skins", {"joints": list(range(len(skeleton))), "inverseBindMatrices": matrices})
    return builder, targets


def _bind(skin: Skin, rest_world: Floats, inverse_bind: Floats) -> Floats:
    """The matrix, or one for each vertex, that puts the skin in the file's bind pose.

    Also corrects `inverse_bind` where the mesh was bound in another pose than the rest.
    """
    placing = rest_world[skin.slot_joints] @ skin.inverse_bind
    for_joint = inverse_bind.copy()
    for_joint[skin.slot_joints] = skin.inverse_bind
    mirrored = np.linalg.det(placing) < 0
    if np.allclose(for_joint[skin.slot_joints], skin.inverse_bind, atol=BIND_TOLERANCE) and all(
        mirrored == mirrored[0]
    ):
        inverse_bind[skin.slot_joints] = skin.inverse_bind @ np.linalg.pinv(placing[0])
        return placing[0]
    return skin.blended(
        placing
    )  # a glTF skin has one bind for each joint, so the mesh is bound again as it lies at rest


def _weight_columns(skin: Skin) -> dict[str, Floats]:
    joints, weights = skin.slot_joints[skin.slots], skin.weights.astype(float)
    for later in range(1, joints.shape[1]):  # a vertex may name each joint only once
        for earlier in range(later):
            repeated = joints[:, later] == joints[:, earlier]
            weights[repeated, earlier] += weights[repeated, later]
            weights[repeated, later] = 0
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    columns = {}
    for number, first in enumerate(range(0, joints.shape[1], 4)):
        columns[f"JOINTS_{number}"] = np.where(weights > 0, joints, 0)[:, first : first + 4].astype("<u2")
        columns[f"WEIGHTS_{number}"] = weights[:, first : first + 4]
    return columns


def _add_meshes(builder: Builder, skin: Skin, placing: Floats, weights: dict[str, Floats], skeleton: Skeleton) -> None:
    """Add a skin's meshes. Without `weights` they stand still."""
    for mesh, described in zip(skin.meshes, described_meshes(builder, skin, placing, weights), strict=True):
        node = {"name": free_name(mesh.name, skeleton.indices), "mesh": builder.add("meshes", described)}
        builder.mesh_nodes[mesh.name] = builder.add_top_node(node | ({"skin": 0} if weights else {}))


def described_meshes(builder: Builder, skin: Skin, placing: Floats, weights: dict[str, Floats]) -> Iterator[Json]:
    """Each of a skin's meshes, once its data and materials have been added."""
    points, normals = transform.apply(placing, skin.vertices), transform.turned_normals(placing, skin.normals)
    columns = {"NORMAL": np.where(length(normals)[:, None] > 0.5, normals, UP), **weights}
    materials = MaterialWriter(builder, skin)
    for mesh in skin.meshes:
        rows, linear = mesh.vertices, np.broadcast_to(placing[..., :3, :3], (len(points), 3, 3))[mesh.vertices]
        attributes = {"POSITION": builder.add_accessor(points[rows], VERTEX_DATA, bounds=True)}
        attributes |= {name: builder.add_accessor(values[rows], VERTEX_DATA) for name, values in columns.items()}
        attributes |= {name: builder.add_accessor(values, VERTEX_DATA) for name, values in _look_columns(skin, mesh)}
        moves = (np.einsum("vab,vb->va", linear, skin.morph_offsets(morph)[rows]) for morph in mesh.morphs)
        targets = [{"POSITION": builder.add_accessor(move, VERTEX_DATA, bounds=True)} for move in moves]
        primitives = [
            {
                "attributes": attributes,
                "indices": builder.add_accessor(triangles.astype("<u4").reshape(-1, 1), INDEX_DATA),
                "material": materials.number(part.material, "COLOR_0" in attributes and skin.paint is None),
                **({"targets": targets} if targets else {}),
            }
            for part, triangles in mesh.parts
        ]
        described: Json = {"name": mesh.name, "primitives": primitives}
        if targets:
            described["weights"] = [morph.weight for morph in mesh.morphs]
            described["extras"] = {"targetNames": [morph.name for morph in mesh.morphs]}
        yield described


def _look_columns(skin: Skin, mesh: Mesh) -> Iterator[tuple[str, Floats]]:
    """The mesh's UV sets, with any that its maps ask for, and its vertex colours."""
    materials = [skin.materials[part.material] for part, _ in mesh.parts]
    mapped = (material.mapping(role).uv_set + 1 for material in materials for role in material.maps)
    for number, uvs in enumerate(skin.uv_sets[: max([*mapped, *(len(part.uv_names) for part, _ in mesh.parts)])]):
        yield f"TEXCOORD_{number}", uvs[mesh.vertices]
    if any(part.painted for part, _ in mesh.parts):
        colours = (skin.colours if skin.paint is None else skin.paint)[mesh.vertices]
        yield "COLOR_0", np.column_stack([to_linear(colours[:, :3]), colours[:, 3:]]).clip(0, 1)

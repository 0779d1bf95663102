"""A glTF's tree of nodes at rest."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.limits import MAX_MAGNITUDE, MAX_NESTING
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats

FROM_XYZW, TO_XYZW = [3, 0, 1, 2], [1, 2, 3, 0]


@dataclass(frozen=True, eq=False)
class Nodes:
    """The file's nodes, in its own units and axes."""

    parents: list[int]
    order: list[int]  # depth first, so parents come before their children
    location: Floats
    rotation: Floats
    scale: Floats
    local: Floats  # (nodes, 4, 4)
    world: Floats
    shown: set[int]  # the nodes of the default scene


def read_nodes(asset: Asset) -> Nodes:
    nodes = asset.document.nodes
    if not nodes:
        raise GaitError(f"{asset.name} has no nodes: nothing was exported. Select the character and export it again.")
    parents, order = _tree(asset)
    numbers = np.array(
        [(*node.translation, *node.rotation, *node.scale, *(node.matrix or (0.0,) * 16)) for node in nodes]
    )
    _check_magnitude(asset, numbers)
    location, rotation, scale = numbers[:, :3], quat.normalised(numbers[:, 3:7][:, FROM_XYZW]), numbers[:, 7:10]
    matrices = numbers[:, 10:].reshape(-1, 4, 4).swapaxes(1, 2)
    # Some exporters write an identity matrix beside the real translation, rotation and scale.
    stated = np.array([node.matrix is not None for node in nodes]) & (matrices != np.eye(4)).any(axis=(1, 2))
    if stated.any():
        location[stated], rotation[stated], scale[stated] = transform.decompose(matrices[stated])
    local = transform.compose(location, rotation, scale)
    world = local.copy()
    with np.errstate(all="ignore"):
        for node in order:
            if parents[node] >= 0:
                world[node] = world[parents[node]] @ local[node]
    _check_magnitude(asset, world.reshape(-1, 16))
    return Nodes(parents, order, location, rotation, scale, local, world, _shown(asset, parents, order))


def holds_curve(node: schema.Node) -> bool:
    """A node that is there only to carry the custom property of its own name."""
    return not node.children and node.mesh is None and isinstance(node.extra(node.name or ""), int | float)


def _check_magnitude(asset: Asset, rows: Floats) -> None:
    sound = (np.abs(rows) <= MAX_MAGNITUDE).all(axis=1)
    if not sound.all():
        raise asset.damaged(f"node {sound.argmin()}", "its transform is absurdly large or not a number")


def _tree(asset: Asset) -> tuple[list[int], list[int]]:
    nodes = asset.document.nodes
    parents = [-1] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.children:
            if asset.item(parents, child, "node") not in (-1, index):
                raise asset.damaged(f"node {child}", "it has two parents, or is its own ancestor")
            parents[child] = index
    order = []
    waiting = [(node, 1) for node in reversed(range(len(nodes))) if parents[node] < 0]
    while waiting:
        index, depth = waiting.pop()
        if depth > MAX_NESTING:
            raise GaitError(
                f"{asset.name}, node {index}: nodes nest more than {MAX_NESTING:,} deep. Flatten the scene."
            )
        order.append(index)
        waiting += [(child, depth + 1) for child in reversed(dict.fromkeys(nodes[index].children))]
    if len(order) < len(nodes):
        raise asset.damaged(f"node {min(set(range(len(nodes))) - set(order))}", "it is its own ancestor")
    return parents, order


def _shown(asset: Asset, parents: list[int], order: list[int]) -> set[int]:
    document = asset.document
    shown = set(asset.item(document.scenes, document.scene, "scene").nodes) if document.scenes else set()
    for node in shown:
        asset.item(parents, node, "node")
    if not shown:
        return set(order)
    for node in order:
        if parents[node] in shown:
            shown.add(node)
    return shown

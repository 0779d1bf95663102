"""The names of a glTF's meshes and morph targets, which its skin and its clips must agree on."""

import numpy as np

from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.names import distinct_names


def mesh_names(asset: Asset) -> dict[int, str]:
    """The meshes' names, by the node that shows each."""
    shown = {index: node for index, node in enumerate(asset.document.nodes) if node.mesh is not None}
    names = distinct_names([node.name or "" for node in shown.values()], (f"Mesh_{index}" for index in shown))
    return dict(zip(shown, names, strict=True))


def morph_targets(asset: Asset, node: int) -> list[tuple[str, float]]:
    """The name and the resting weight of each that the node's mesh has."""
    if (index := asset.document.nodes[node].mesh) is None:
        return []
    mesh = asset.item(asset.document.meshes, index, "mesh")
    count = max((len(part.targets) for part in mesh.primitives), default=0)
    stated = next(filter(None, (part.extra("targetNames") for part in (mesh, *mesh.primitives))), None)
    resting = asset.document.nodes[node].weights or mesh.weights
    stated = [*map(str, stated if isinstance(stated, list) else ()), *[""] * count][:count]
    weights = np.nan_to_num([*resting, *[0.0] * count][:count]).clip(-100, 100).tolist()
    return list(zip(distinct_names(stated, (f"Morph_{number}" for number in range(count))), weights, strict=True))

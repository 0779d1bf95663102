import numpy as np

from gaitstudio.model.terrain import Terrain
from gaitstudio.ui.viewport import terrain_mesh


def slab(height):
    return Terrain.of_mesh(
        "slab", np.array([[0, 0, height], [1, 0, height], [0, 1, height]], float), np.array([[0, 1, 2]])
    )


def test_a_large_terrain_is_made_ready_in_the_background_and_never_mistaken_for_another(monkeypatch, qtbot):
    monkeypatch.setattr(terrain_mesh, "MAX_SYNCHRONOUS_TRIANGLES", 0)
    maker, low, high = terrain_mesh.TerrainMeshCache(), slab(0), slab(2)
    for terrain in (low, high, low):
        qtbot.waitUntil(lambda terrain=terrain: maker.get(terrain, wait=False) is not None)
        assert maker.get(terrain, wait=False).corners[:, :3].tolist() == terrain.vertices.tolist()
    assert maker.get(high, wait=True).corners[0].tolist() == [0, 0, 2, 0, 0, 1]

from dataclasses import replace

import numpy as np

from gaitstudio.model.terrain import Terrain
from gaitstudio.ui.viewport.gl import batches


def slab(height):
    return Terrain.of_mesh(
        "slab", np.array([[0, 0, height], [1, 0, height], [0, 1, height]], float), np.array([[0, 1, 2]])
    )


def test_a_large_terrain_is_made_ready_in_the_background_and_never_mistaken_for_another(monkeypatch, qtbot):
    monkeypatch.setattr(batches, "MAX_SYNCHRONOUS_TRIANGLES", 0)
    maker = batches.Batches()
    for height in (0, 2, 0):
        shown = (slab(height),)
        qtbot.waitUntil(lambda shown=shown: bool(maker.get(shown, wait=False)))
        (drawn,) = maker.get(shown, wait=False)
        assert maker.complete and drawn.batch.corners[:, 2].tolist() == [height] * 3
    assert maker.get((slab(5),), wait=True)[0].batch.corners[0, :6].tolist() == [0, 0, 5, 0, 0, 1]


def test_only_a_mesh_that_has_no_slot_is_prepared():
    maker, (low,), (high,) = batches.Batches(), slab(0).objects, slab(2).objects
    (first,) = maker.get((Terrain("Set", (low, high)),), wait=True)
    moved = replace(high, name="Moved", location=(1.0, 2.0, 3.0))
    (after,) = maker.get((Terrain("Set", (moved,)),), wait=True)
    assert after.batch is first.batch and after.objects.tolist() == [-1, 0]
    old, new = maker.get((Terrain("Set", (moved, replace(high, name="Copy"))),), wait=True)
    assert old.batch is first.batch and new.batch.meshes == (high.mesh,)
    assert sorted([old.objects[1], new.objects[0]]) == [0, 1]

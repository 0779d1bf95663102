"""Runs every check on a finished walk."""

from gaitstudio.check import ground, limbs
from gaitstudio.check.steps import steps, unsupported
from gaitstudio.check.triangles import tree_of
from gaitstudio.check.walk import Finished, Seen
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.path import RootTrack
from gaitstudio.model.terrain import Terrain


def faults_of(walk: Finished, track: RootTrack, terrain: Terrain | None, asked: Floats, climbs: bool) -> list[Seen]:
    """All but slide, which is measured on clips too. `asked` is as for `steps`, and `climbs` as for `on_path`."""
    floor = tree_of(terrain) if terrain is not None and terrain.has_floor else None
    seen = [
        *(ground.collisions(walk, track, terrain) if terrain is not None else ()),
        *(ground.on_path(walk, track, climbs) if floor is None else ground.on_terrain(walk, track, floor)),
        *steps(walk, track, asked),
        *unsupported(walk, asked),
        *limbs.strays(walk, track),
        *limbs.tears(walk),
        *limbs.crosses(walk),
        *limbs.pops(walk),
    ]
    return [each for each in seen if each.sizes.any()]

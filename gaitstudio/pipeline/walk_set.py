"""The set as one walk meets it: a prop is in his way like any obstacle, unless he picks it up."""

from dataclasses import replace

from gaitstudio.caching import cached_on
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Role, Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.rig.ground import Ground, ground_of
from gaitstudio.rig.size import mobility_of


def terrain_for(project: Project, walk: Walk) -> Terrain | None:
    if walk.terrain is None:
        return None
    terrain = project.terrain(walk.terrain)
    carried = {layer.hand.prop for layer in walk.layers if layer.hand}
    lying = frozenset(each.name for each in terrain.objects if each.role == Role.PROP and each.name not in carried)
    return _with_obstacles(terrain, lying) if lying else terrain


def ground_for(project: Project, walk: Walk) -> Ground | None:
    terrain = terrain_for(project, walk)
    return None if terrain is None else ground_of(terrain, mobility_of(project.rig))


@cached_on("terrain", 8)
def _with_obstacles(terrain: Terrain, names: frozenset[str]) -> Terrain:
    objects = (replace(each, role=Role.OBSTACLE) if each.name in names else each for each in terrain.objects)
    return replace(terrain, objects=tuple(objects))

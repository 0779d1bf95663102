"""What goes with an object of the set when it is moved, renamed or deleted: props on it, holds, and their marks."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from gaitstudio.edits.hand_stops import Bulk, bulk_of, with_rail_moved, with_room_to_stand
from gaitstudio.engines.hands.surfaces import tops_at
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.holds import HoldKind
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.path import Waypoint
from gaitstudio.model.project import Project, by_name
from gaitstudio.model.terrain import Role, Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.props import place_of

RESTING_METRES = 0.03  # between a prop's underside and what it stands on


def after_moving(project: Project, before: Terrain) -> Project:
    """The project, whose terrain was `before`, with what stood on a moved object or stopped for it moved too."""
    after = project.terrain(before.name)
    if [each.name for each in before.objects] != [each.name for each in after.objects]:
        return project
    moved = np.flatnonzero((after.object_matrices != before.object_matrices).any(axis=(1, 2))).tolist()
    if not moved:
        return project
    moves = {index: after.object_matrices[index] @ np.linalg.pinv(before.object_matrices[index]) for index in moved}
    objects = list(after.objects)
    for support in moved:  # which grows, since a prop may stand on a prop
        for index in _standing_on(before, support):
            if index not in moves:
                moves[index] = _carried_along(moves[support], _base(before, index))
                own = np.linalg.pinv(after.matrix) @ moves[index] @ before.object_matrices[index]
                location, rotation, scale = transform.decompose(own)
                place, turn, size = (tuple(each.tolist()) for each in (location, quat.to_euler(rotation), scale))
                objects[index] = replace(objects[index], location=place, rotation=turn, scale=size)
                moved.append(index)
    project = (
        project.with_terrain(replace(after, objects=tuple(objects))) if objects != list(after.objects) else project
    )
    return _with_rails_followed(_with_marks_moved(project, before, moves), before, moves)


def _base(terrain: Terrain, index: int) -> Floats:
    low, high = terrain.object_boxes[index]
    return np.append((low + high)[:2] / 2, low[2])


def _standing_on(terrain: Terrain, support: int) -> list[int]:
    props = [index for index, each in enumerate(terrain.objects) if each.role == Role.PROP and index != support]
    if not props:
        return []
    mesh, bases = terrain.objects[support].mesh, np.array([_base(terrain, index) for index in props])
    corners = transform.apply(terrain.object_matrices[support], mesh.vertices)[mesh.triangles]
    corners = corners[:, ::-1] if np.linalg.det(terrain.object_matrices[support]) < 0 else corners
    low, high = terrain.object_boxes[support] + RESTING_METRES * np.array([[-1.0], [1.0]])
    near = np.flatnonzero(((bases >= low) & (bases <= high)).all(axis=1)).tolist()
    return [props[at] for at in near if tops_at(corners, bases[[at]], RESTING_METRES, RESTING_METRES)[1][0] >= 0]


def _carried_along(move: Floats, point: Floats) -> Floats:
    """The move of an upright thing at that point: it goes where the point goes and turns, but keeps its size."""
    turn = quat.from_yaw(quat.yaw(transform.decompose(move)[1]))
    return transform.compose(transform.apply(move, point) - quat.rotate(turn, point), turn)


def _with_marks_moved(project: Project, before: Terrain, moves: dict[int, Floats]) -> Project:
    """A mark belongs to a hold if the hold is tied to it, and he turns there to face what he holds."""
    marks: dict[tuple[str, int], Floats] = {}
    stops: list[tuple[str, str, int, Floats, Bulk | None]] = []
    for actor, walk in ((name, walk) for name, each in project.actors.items() for walk in each.walks.values()):
        lifted = set[str]()
        for layer in walk.layers if walk.terrain == before.name else ():
            if (hold := layer.hand) is None or hold.kind not in (HoldKind.PLACE, HoldKind.PROP):
                continue
            ends = [(layer.object, layer.start if hold.prop is None else layer.end, place_of(layer, before))]
            if hold.prop is not None and hold.prop in before and hold.prop not in lifted:
                lifted.add(hold.prop)
                ends.append((hold.prop, layer.start, _base(before, before.index(hold.prop))))
            for name, time, point in ends:
                if name and name in before and before.index(name) in moves and time and time.waypoint is not None:
                    marks[walk.path, time.waypoint] = move = _carried_along(moves[before.index(name)], point)
                    bulk = bulk_of(project.terrain(before.name), name) if name == hold.prop else None
                    stops.append((actor, walk.name, time.waypoint, transform.apply(move, point), bulk))
    for (name, tag), move in marks.items():
        if (path := project.paths.get(name)) is not None:
            points = tuple(_moved(point, move) if point.tag == tag else point for point in path.points)
            project = project.with_path(replace(path, points=points))
    for actor, walk_name, tag, place, bulk in stops:
        if (own := project.as_actor(actor)).walk(walk_name).path in project.paths:
            project = with_room_to_stand(own, walk_name, tag, place, bulk).as_actor(project.active)
    return project


def _with_rails_followed(project: Project, before: Terrain, moves: dict[int, Floats]) -> Project:
    followed = set[tuple[str, str]]()  # walks may share a path
    for actor, walk in [(name, walk) for name, each in project.actors.items() for walk in each.walks.values()]:
        for layer in walk.layers if walk.terrain == before.name else ():
            if not (layer.hand and layer.hand.rail and layer.object and layer.object in before):
                continue
            if (index := before.index(layer.object)) in moves and (walk.path, layer.object) not in followed:
                followed.add((walk.path, layer.object))
                line = transform.apply(before.object_matrices[index], np.array(layer.hand.rail))
                project = with_rail_moved(project.as_actor(actor), walk.name, line, moves[index]).as_actor(
                    project.active
                )
    return project


def _moved(point: Waypoint, move: Floats) -> Waypoint:
    if point.face is None:
        return point
    (x, y, _), (face_x, face_y, _) = transform.apply(move, np.array([point.position, (*point.face, 0.0)])).tolist()
    return replace(point, position=(x, y, point.position[2]), face=(face_x, face_y))


def after_renaming(project: Project, terrain: str, old: str, new: str) -> Project:
    def renamed(layer: Layer) -> Layer:
        hand = replace(layer.hand, prop=new) if layer.hand and layer.hand.prop == old else layer.hand
        return replace(layer, hand=hand, object=new if layer.object == old else layer.object)

    return _with_layers(project, terrain, renamed)


def before_deleting(project: Project, terrain: str, names: Collection[str]) -> Project:
    """A hold on one of them goes. A look at one stays on its place, and so does what was put down on one."""

    def without(layer: Layer) -> Layer | None:
        if layer.hand and layer.hand.prop in names:
            return None
        if layer.object not in names:
            return layer
        x, y, z = place_of(layer, project.terrain(terrain)).tolist()
        stays = layer.kind == LayerKind.LOOK_AT or (layer.hand and layer.hand.prop)
        return replace(layer, object=None, target=(x, y, z)) if stays else None

    return _with_layers(project, terrain, without)


def _with_layers(project: Project, terrain: str, change: Callable[[Layer], Layer | None]) -> Project:
    def changed(walk: Walk) -> Walk:
        layers = tuple(filter(None, map(change, walk.layers))) if walk.terrain == terrain else walk.layers
        return walk if layers == walk.layers else replace(walk, layers=layers)

    cast = [name for name, actor in project.actors.items() if any(changed(w) is not w for w in actor.walks.values())]
    return project.with_each(cast, lambda own: own.with_walks(by_name(map(changed, own.walks.values()))))

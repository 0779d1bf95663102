"""Moving a layer in time, and tying it to a waypoint."""

from gaitstudio.edits import ties
from gaitstudio.edits.inserts import with_ends_moved
from gaitstudio.edits.layers import layer_named, set_layer
from gaitstudio.errors import GaitError
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.track import SampledPath


def retime_layer(project: Project, walk_name: str, name: str, path: SampledPath, first: float, last: float) -> Project:
    """An offset layer and an insert keep their length, and only move."""
    project, layer = _settled(project, walk_name, name, path)
    span = layer_span(project, layer, path)
    if (first, last) == span:
        return project
    if layer.kind == LayerKind.OFFSET:
        return ties.with_keys_delayed(project, walk_name, layer, first - span[0], path.track)
    end = None if layer.kind == LayerKind.INSERT else ties.moved(layer.end or layer.start, path, last)
    return set_layer(project, walk_name, name, start=ties.moved(layer.start, path, first), end=end)


def resize_insert(
    project: Project, walk_name: str, name: str, path: SampledPath, moves: tuple[float, float], retimes: bool = False
) -> Project:
    """Move an insert's start and end by those frames: by trimming and holding it, or with `retimes` by its speed."""
    project, layer = _settled(project, walk_name, name, path)
    sized, delay = with_ends_moved(layer, project.clip(layer.clip or ""), float(path.track.fps), moves, retimes)
    start = ties.moved(layer.start, path, path.frame_of(layer.start) + delay)
    return set_layer(project, walk_name, name, start=start, trim=sized.trim, speed=sized.speed, hold=sized.hold)


def tie_layer(project: Project, walk_name: str, name: str, path: SampledPath, point: int | None) -> Project:
    """Tie a layer to a waypoint, or with None to its frames. It stays on those frames for now."""
    project, layer = _settled(project, walk_name, name, path)
    project, start = ties.tied(project, path, layer.start, point)
    project, end = ties.tied(project, path, layer.end, point) if layer.end else (project, None)
    return set_layer(project, walk_name, name, start=start, end=end)


def tie_if_near(project: Project, walk_name: str, name: str, path: SampledPath) -> Project:
    """A new layer that plays at a waypoint is meant for that place, so it is tied to it."""
    project, layer = _settled(project, walk_name, name, path)
    point = ties.point_near(path, *layer_span(project, layer, path))
    return project if point is None else tie_layer(project, walk_name, name, path, point)


def _settled(project: Project, walk_name: str, name: str, path: SampledPath) -> tuple[Project, Layer]:
    project = ties.settled(project, walk_name, path)
    if (layer := layer_named(project.walk(walk_name), name)) is None:
        raise GaitError(f"{walk_name} has no layer named {name}.")
    return project, layer

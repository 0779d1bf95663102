"""Where the set's props lie before and after they are carried."""

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.model.holds import HoldKind
from gaitstudio.model.layers import Layer, audible
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.track import SampledPath


def hold_span(layer: Layer, path: SampledPath) -> tuple[float, float]:
    """Its first and last frame within the shot. Without an end it lasts to the shot's."""
    frames = path.track.frames
    first = path.frame_of(layer.start)
    last = frames[-1] if layer.end is None else max(path.frame_of(layer.end), first)
    return float(max(np.round(first - frames[0]), 0) + frames[0]), float(
        min(np.round(last - frames[0]) + frames[0], frames[-1])
    )


def carrying_layers(walk: Walk) -> list[Layer]:
    return [layer for layer in audible(walk.layers) if layer.hand and layer.hand.kind == HoldKind.PROP]


def missing_object(layer: Layer, terrain: Terrain | None) -> str | None:
    named = filter(None, (layer.object, layer.hand.prop if layer.hand else None))
    return next((name for name in named if terrain is None or name not in terrain), None)


def space_of(layer: Layer, terrain: Terrain | None) -> Floats:
    """The matrix from the layer's points to the world."""
    if terrain is None or layer.object is None or layer.object not in terrain:
        return np.eye(4)
    return terrain.object_matrices[terrain.index(layer.object)]


def place_of(layer: Layer, terrain: Terrain | None) -> Floats:
    return transform.apply(space_of(layer, terrain), np.array(layer.target))


def put_matrix(layer: Layer, lying: Floats, terrain: Terrain, path: SampledPath) -> Floats | None:
    """The prop standing on the layer's target, turned as far as its carrier has turned. None if he keeps it."""
    if layer.end is None or layer.hand is None or path.frame_of(layer.end) > path.track.frames[-1]:
        return None
    before, after = np.interp(hold_span(layer, path), path.track.frames, path.track.heading)
    mesh, turn = terrain.object(layer.hand.prop or "").mesh, quat.from_yaw(after - before + layer.hand.turn)
    middle = transform.apply(lying, mesh.box.mean(axis=0))
    base = middle - UP * (middle[2] - transform.apply(lying, mesh.vertices)[:, 2].min(initial=middle[2]))
    return transform.compose(place_of(layer, terrain) - quat.rotate(turn, base), turn) @ lying


def scaled_matrices(matrices: Floats, factor: float) -> Floats:
    """Scaled about the world's origin."""
    return matrices * np.array([factor, factor, factor, 1.0])[:, None]

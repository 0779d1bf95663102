"""Keys a pose where a plain key would pop: into an offset layer, or with a falloff into a cycle's dense curves."""

from collections.abc import Callable

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.build import take_keys, with_values
from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.evaluate import value_at
from gaitstudio.curves.insertion import key_at
from gaitstudio.edits import ties
from gaitstudio.edits.keys import set_keys
from gaitstudio.edits.layers import add_layered_clip, add_offset_layer, layer_named, set_layer
from gaitstudio.edits.posing import Values
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.layers.foot_offsets import step_edges, stretch_at
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, smoothstep, turned
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.holds import held_mask, is_typed

REACH_SECONDS = 0.5  # to each side of a layer's key, where zero keys keep it local
JOINING_REACHES = 3  # poses that are nearer than this many lead into each other, without a return to zero
FALLOFF_SHARE = 0.3  # of a cycle, to each side of a key on its dense curves
MIN_DENSE_FRAMES = 8


def takes_layers(clip: Clip) -> bool:
    """Whether it is mostly samples, so that a pose belongs in a layer over it."""
    moving = [curve.is_dense for curve in clip.curves.values() if len(curve) > 1]
    sampled = clip.frame_count >= MIN_DENSE_FRAMES and 2 * sum(moving) > len(moving)
    return sampled and clip.role in (ClipRole.ANIMATION, ClipRole.BAKED)


def walk_over(project: Project, clip: Clip) -> tuple[Project, str]:
    """The walk whose layers change this clip. An unedited bake's is its own, so that the next bake keeps them."""
    if clip.role == ClipRole.BAKED and clip.pristine and clip.origin in project.walks:
        return project, clip.origin or ""
    return add_layered_clip(project, clip.name)


def keying_layer(
    project: Project, walk_name: str, chosen: str | None, shown: Clip, path: SampledPath, frame: float, only: bool
) -> tuple[Project, Layer]:
    """The chosen offset layer, or else the last one that has an effect, or else a new one.

    A layer's first pose ties it to a waypoint that is near. A pose at another mark must move with that one, so it goes
    into a layer of that mark, unless the chosen layer is the `only` one wanted.
    """
    project, point = ties.settled(project, walk_name, path), ties.point_near(path, frame, frame)
    reach = JOINING_REACHES * REACH_SECONDS * float(shown.fps)

    def suits(layer: Layer) -> bool:
        if point is None or not ties.is_mark(path.source.path.points[point]) or (only and layer.name == chosen):
            return True
        first, last = layer_span(project, layer, path)
        return ties.tied_point(path.source.path, layer.start) == point or first - reach < frame < last + reach

    layers = [each for each in audible(project.walk(walk_name).layers) if each.kind == LayerKind.OFFSET and suits(each)]
    if layers:
        layer = next((layer for layer in layers if layer.name == chosen), layers[-1])
    else:
        project, name = add_offset_layer(project, walk_name, shown)
        project = set_layer(project, walk_name, name, solo=any(each.solo for each in project.walk(walk_name).layers))
        layer = project.walk(walk_name).layers[-1]
    if point is not None and layer.start.waypoint is None and not project.clip(layer.clip or "").curves:
        project, tie = ties.tied(project, path, ShotTime(frame), point)
        project = set_layer(project, walk_name, layer.name, start=tie)
    project = ties.with_steps_followed(project, walk_name, _now(project, walk_name, layer), shown, path)
    return project, _now(project, walk_name, layer)


def _now(project: Project, walk_name: str, layer: Layer) -> Layer:
    return layer_named(project.walk(walk_name), layer.name) or layer


def key_offsets(
    rig: Rig, keys: Clip, weight: float, shown: Clip, values: Values, frame: float, heading_at: Callable[[float], float]
) -> Clip:
    """The layer's `keys`, changed so that the result that is `shown` takes these values on that frame."""
    at, posed, heading = np.array([frame]), set_keys(shown, values, frame), heading_at(frame)
    changed, reach = dict.fromkeys(split_channel(name)[:2] for name in values), round(REACH_SECONDS * float(shown.fps))
    for target in dict.fromkeys(target for target, part in changed if part):
        is_joint, parts = target in rig.skeleton.indices, {part for name, part in changed if name == target}
        edges, wanted = _foot_edges(rig, shown, target), dict[str, float]()
        if "location" in parts:
            shift = (sample_part(posed, target, "location", at) - sample_part(shown, target, "location", at))[0]
            if not is_joint:
                steady = _middle_of_plant(edges, frame) if edges is not None and is_typed(shown, target) else frame
                shift = turned(shift, -heading_at(steady))
            location = sample_part(keys, target, "location", at)[0] + shift / weight
            wanted |= zip(part_channels(target, "location"), location.tolist(), strict=True)
        if parts & {"rotation", "quaternion", "roll"}:
            before, after, own = (
                _attitude(shown, target, at),
                _attitude(posed, target, at),
                sample_rotation(keys, target, at)[0],
            )
            if is_joint:
                own = quat.multiply(own, _scaled(quat.multiply(quat.inverse(before), after), 1 / weight))
            else:
                turn = turned(quat.to_rotation_vector(quat.multiply(after, quat.inverse(before))), -heading)
                own = quat.multiply(quat.from_rotation_vector(turn / weight), own)
            angles = quat.to_euler_near(own, sample_part(keys, target, "rotation", at)[0])
            wanted |= zip(part_channels(target, "rotation"), angles.tolist(), strict=True)
        keys = (
            _keyed_locally(keys, wanted, frame, reach)
            if edges is None
            else _keyed_on_step(keys, wanted, frame, reach, edges)
        )
    return keys


def _foot_edges(rig: Rig, shown: Clip, target: str) -> Floats | None:
    """The frames on which a foot lands and lifts. None for any other target."""
    if is_typed(shown, target):
        return step_edges(shown.frames, held_mask(shown, target, shown.frames))
    controls = [leg.control for leg in rig.legs]
    return step_edges(shown.frames, _planted(rig, shown)[:, controls.index(target)]) if target in controls else None


@cached_on("clip")  # asked at every step of a drag
def _planted(rig: Rig, clip: Clip) -> Bools:
    return analyse(rig, clip, ContactSettings(rate=None)).planted


def _middle_of_plant(edges: Floats, frame: float) -> float:
    """The middle of the plant at that frame; in a swing, the frame itself."""
    index = stretch_at(edges, frame)
    return frame if index % 2 else edges[index] + (edges[index + 1] - edges[index]) // 2


def _keyed_on_step(keys: Clip, values: Values, frame: float, reach: float, edges: Floats) -> Clip:
    """A pose in a swing ends with that swing. One in a plant moves all of it, and ends with the swings round it."""
    index = stretch_at(edges, frame)
    start, end = edges[index : index + 2].tolist()
    for name, value in values.items():
        curve, tilts = keys.curves.get(name), name.endswith((".rotation.x", ".rotation.y"))
        guards, wanted = [start, end], {frame: value}
        if not index % 2 and tilts and start <= frame - reach and frame + reach <= end:  # a tap of a standing foot
            keys = _keyed_locally(keys, {name: value}, frame, reach)
            continue
        if not index % 2:
            guards = edges[[index - 1, index + 2]].tolist()
            within = [] if curve is None else curve.frames[(curve.frames > start) & (curve.frames < end)].tolist()
            wanted |= {} if tilts else dict.fromkeys([start, *within, end], value)
        kept = {guard: 0.0 if curve is None else value_at(curve, guard) for guard in guards}
        for at, number in (kept | wanted).items():
            is_new = name not in keys.curves or key_at(keys.curves[name], at) is None
            kind = KeyType.KEYFRAME if at == frame else KeyType.GENERATED if is_new else None
            keys = set_keys(keys, {name: number}, at, kind)
    return keys


def _attitude(clip: Clip, target: str, at: Floats) -> Floats:
    return quat.multiply(
        sample_rotation(clip, target, at), quat.from_rotation_vector(sample_part(clip, target, "roll", at))
    )[0]


def _scaled(turn: Floats, share: float) -> Floats:
    return quat.from_rotation_vector(quat.to_rotation_vector(turn) * share)


def _keyed_locally(keys: Clip, values: Values, frame: float, reach: float) -> Clip:
    """The zero keys are GENERATED, which tells them from the user's own when a later pose comes near."""
    for name, value in values.items():
        curve, guards = keys.curves.get(name), [frame - reach, frame + reach]
        if curve is not None:
            zero = (curve.types == KeyType.GENERATED) & (curve.values == 0)
            stale = np.zeros(len(curve), dtype=bool)
            for side, way in enumerate((-1, 1)):
                away = way * (curve.frames - frame)
                nearest = away[~zero & (away > 0)].min(initial=np.inf)
                if nearest < JOINING_REACHES * reach or (
                    np.isfinite(nearest) and not (zero & (away > 0) & (away < nearest)).any()
                ):
                    stale |= zero & (away >= 0) & (away < nearest)
                    guards[side] = np.nan
                elif (~zero & (away == 0)).any():  # only its value changes
                    guards[side] = np.nan
                else:
                    stale |= zero & (away >= 0) & (away <= reach)
            keys = keys.with_curves({name: take_keys(curve, ~stale)})
        for guard in filter(np.isfinite, guards):
            keys = set_keys(keys, {name: 0.0}, guard, KeyType.GENERATED)
        keys = set_keys(keys, {name: value}, frame)
    return keys


def key_softly(clip: Clip, values: Values, frame: float) -> Clip:
    """Key values as `set_keys` does, but bend a cycle's dense curve towards the value, round its seam too."""
    keyed, period = set_keys(clip, values, frame), clip.end - clip.start
    if clip.role != ClipRole.CYCLE or not period:
        return keyed
    bent = {}
    for name in values:
        if (curve := clip.curves.get(name)) is not None and curve.is_dense:
            away = np.abs((curve.frames - frame + period / 2) % period - period / 2)
            change = value_at(keyed.curves[name], frame) - value_at(curve, frame)
            bent[name] = with_values(curve, curve.values + change * smoothstep(1 - away / (FALLOFF_SHARE * period)))
    return keyed.with_curves(bent)

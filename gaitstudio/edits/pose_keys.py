"""Keys a pose where a plain key would pop: into an offset layer, or with a falloff into a cycle's dense curves."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import take_keys, with_values
from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.evaluate import value_at
from gaitstudio.edits.keys import set_keys
from gaitstudio.edits.layers import add_layered_clip, add_offset_layer
from gaitstudio.edits.posing import Values
from gaitstudio.edits.ties import settled
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, smoothstep, turned
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_part, sample_rotation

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


def keying_layer(project: Project, walk_name: str, chosen: str | None, shown: Clip) -> tuple[Project, Layer]:
    """The chosen offset layer, or else the last one that has an effect, or else a new one."""
    project = settled(project, walk_name)
    layers = [layer for layer in audible(project.walk(walk_name).layers) if layer.kind == LayerKind.OFFSET]
    if layers:
        return project, next((layer for layer in layers if layer.name == chosen), layers[-1])
    project = add_offset_layer(project, walk_name, shown)[0]
    walk = project.walk(walk_name)
    added = replace(walk.layers[-1], solo=any(layer.solo for layer in walk.layers))
    return project.with_walk(replace(walk, layers=(*walk.layers[:-1], added))), added


def key_offsets(rig: Rig, keys: Clip, weight: float, shown: Clip, values: Values, frame: float, heading: float) -> Clip:
    """The layer's `keys`, changed so that the result that is `shown` takes these values on that frame."""
    at, posed, wanted = np.array([frame]), set_keys(shown, values, frame), dict[str, float]()
    changed = dict.fromkeys(split_channel(name)[:2] for name in values)
    for target in dict.fromkeys(target for target, part in changed if part):
        is_joint, parts = target in rig.skeleton.indices, {part for name, part in changed if name == target}
        if "location" in parts:
            shift = (sample_part(posed, target, "location", at) - sample_part(shown, target, "location", at))[0]
            location = (
                sample_part(keys, target, "location", at)[0] + (shift if is_joint else turned(shift, -heading)) / weight
            )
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
    return _keyed_locally(keys, wanted, frame, round(REACH_SECONDS * float(shown.fps)))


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
    """`set_keys`, but in a cycle a dense curve is bent towards the value, round its seam too."""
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

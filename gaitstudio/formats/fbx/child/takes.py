"""Records of a scene's takes, sampled."""

from array import array
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import ufbx

from gaitstudio.formats.fbx.child.cameras import ZOOM_PROPERTIES
from gaitstudio.formats.fbx.child.layers import has_weighted_override, mixed, reweighted
from gaitstudio.formats.fbx.child.wrappers import Record, file_objects, items, keep, packed
from gaitstudio.limits import MAX_FRAMES, MAX_JOINT_FRAMES

FRAME_TOLERANCE, INSTANT_FRAMES = 0.004, 0.01  # as in `rates` and `steps`, which need numpy
CONSTANT_FLAG = 0x2
BOOKKEEPING = {"lockInfluenceWeights", "filmboxTypeID", "MaxHandle", "IsNull"}  # exporters add these to every joint
HOLDS, JUMPS_AT_ONCE, LINEAR = (int(ufbx.Interpolation[name]) for name in ("CONSTANT_PREV", "CONSTANT_NEXT", "LINEAR"))


def stepless_curves(scene: Any) -> set[int]:
    """The curves that have no constant key. Their flags tell so at once; a look at every key would double the time."""
    found = set()
    for index, record in enumerate(file_objects(scene, "AnimationCurve")):
        flags = keep(record.find("KeyAttrFlags"))
        if flags is not None and not any(each & CONSTANT_FLAG for each in set(keep(ufbx.dom_as_int32_list(flags)))):
            found.add(index)
    return found


def take_records(scene: Any, stack: Any, fps: float, stepless: set[int], wanted: bool) -> Iterator[Record]:
    anim, nodes = keep(stack.anim), items(scene.nodes)
    baked = keep(ufbx.bake_anim(scene, anim, no_resample_rotation=True, maximum_sample_rate=fps, resample_rate=1.0))
    begin, end = stack.time_begin, stack.time_end
    if end <= begin:
        begin, end = baked.key_time_min, max(baked.key_time_max, baked.key_time_min)
    start = _on_frame(begin * fps)
    length = max(_on_frame(end * fps - start), 0.0)
    take = {"name": stack.name, "start": start, "length": length, "fps": fps}
    if length > MAX_FRAMES or length * len(nodes) > MAX_JOINT_FRAMES:  # the parent words the refusal
        yield "take", take | {"frames": b"", "whole": False}
        return
    keyed = _keyed_properties(stack)
    # The ends and the middle of a take that nobody asked for still show which helper nodes move.
    frames = (*range(int(length) + 1), length) if wanted else (0, length / 2, length)
    regular = {float(frame): (start + frame) / fps for frame in frames}
    samples = regular.copy()
    for (element, name), values in keyed.items() if wanted else ():
        if not _is_users(element, name):
            samples |= _around_steps(values, stepless, take)
    order = sorted(samples)
    weighted = has_weighted_override(stack)
    times, evaluate = [samples[frame] for frame in order], ufbx.evaluate_transform
    yield "take", take | {"frames": array("d", order).tobytes(), "whole": wanted}
    for index in (entry.typed_id for entry in items(baked.nodes)):
        node = nodes[index]
        poses = [evaluate(anim, node, time) for time in times]
        poses = reweighted(stack, node, times, poses) if weighted else poses
        yield "track", {"node": index, "samples": packed(map(chain.from_iterable, poses))}
    if not wanted:
        return
    for (element, name), values in keyed.items():
        if _is_users(element, name) and name not in BOOKKEEPING and all(map(_is_one_number, values)):
            keys = _own_keys(stack, element, name, values, take)
            keys = keys or _blended_keys(stack, element, name, regular | _around_steps(values, stepless, take))
            yield "property", {"node": element.typed_id, "name": name, "keys": packed(keys)}
        elif isinstance(element, ufbx.Camera) and name in ZOOM_PROPERTIES:
            lens = array("d", (value for _, value, _ in _blended_keys(stack, element, name, samples)))
            for node in items(element.instances):
                yield "lens", {"node": node.typed_id, "name": name, "values": lens.tobytes()}
    elements = {element.element_id for element, _ in keyed}
    for channel in items(scene.blend_channels):
        if channel.element_id in elements:
            weights = array("d", (ufbx.evaluate_blend_weight(anim, channel, time) for time in times))
            yield "weights", {"id": channel.typed_id, "values": weights.tobytes()}


def _on_frame(frame: float) -> float:
    return float(round(frame)) if abs(frame - round(frame)) <= FRAME_TOLERANCE else frame


def _keyed_properties(stack: Any) -> dict[tuple[Any, str], list[Any]]:
    """The animated value on each layer that has one, by element and property."""
    elements: dict[int, Any] = {}
    found: dict[tuple[Any, str], list[Any]] = {}
    for layer in items(stack.layers):
        for animated in items(layer.anim_props):
            element = elements.setdefault(keep(animated.element).element_id, keep(animated.element))
            found.setdefault((element, animated.prop_name), []).append(keep(animated.anim_value))
    return found


def _is_users(element: Any, name: str) -> bool:
    prop = keep(ufbx.find_prop(keep(element.props), name)) if isinstance(element, ufbx.Node) else None
    return prop is not None and bool(keep(prop.flags) & ufbx.PropFlags.USER_DEFINED)


def _curves(value: Any) -> list[Any]:
    return [keep(curve) for curve in keep(value.curves)]


def _is_one_number(value: Any) -> bool:
    first, *others = _curves(value)
    return first is not None and len(keep(first.keyframes)) > 0 and all(other is None for other in others)


def _keys(curve: Any) -> list[tuple[float, float, int]]:
    return [(key.time, key.value, int(key.interpolation)) for key in items(curve.keyframes)]


def _around_steps(values: list[Any], stepless: set[int], take: dict[str, Any]) -> dict[float, float]:
    """The samples on both sides of each step: their times by their frames in the take.

    The one on the key has the key's own time, because a frame's may fall a hair on the wrong side of it.
    """
    samples, fps = dict[float, float](), take["fps"]
    for curve in (each for value in values for each in _curves(value) if each and each.typed_id not in stepless):
        for (time, value, mode), (next_time, next_value, _) in pairwise(_keys(curve)):
            if mode in (HOLDS, JUMPS_AT_ONCE) and value != next_value:
                time, side = (next_time, -INSTANT_FRAMES) if mode == HOLDS else (time, INSTANT_FRAMES)
                frame = _on_frame(time * fps - take["start"])
                samples |= {frame + side: time + side / fps, frame: time}
    return {frame: time for frame, time in samples.items() if 0 <= frame <= take["length"]}


def _own_keys(stack: Any, node: Any, name: str, values: list[Any], take: dict[str, Any]) -> list[tuple[float, ...]]:
    """Frame, value and whether it holds. None if they are blended, curved or outside the take."""
    if len(values) > 1 or keep(ufbx.find_anim_prop(items(stack.layers)[0], node, name)) is None:
        return []
    keys = [(_on_frame(time * take["fps"] - take["start"]), *rest) for time, *rest in _keys(_curves(values[0])[0])]
    plain = all(mode in (HOLDS, LINEAR) and 0 <= frame <= take["length"] for frame, _, mode in keys)
    return [(frame, value, mode == HOLDS) for frame, value, mode in keys] if plain else []


def _blended_keys(stack: Any, node: Any, name: str, samples: dict[float, float]) -> list[tuple[float, ...]]:
    frames = sorted(samples)
    values = [each[0] for each in mixed(stack, node, name, [samples[frame] for frame in frames])]
    held = [after - frame < 1.5 * INSTANT_FRAMES for frame, after in pairwise([*frames, float("inf")])]
    return list(zip(frames, values, held, strict=True))

"""What ufbx leaves out in mixing a take's layers: Mute, and the weight of an override without passthrough."""

import re
import struct
from collections.abc import Sequence
from math import cos, radians, sin
from typing import Any

import ufbx

from gaitstudio.formats.fbx.child.wrappers import file_objects, items, keep

TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"


def with_muted_layers_empty(scene: Any, content: bytes) -> bytes:
    """ufbx plays a muted layer, and its wrapper cannot choose layers. So their curves are connected to no object."""
    for layer, record in zip(items(scene.anim_layers), file_objects(scene, "AnimationLayer"), strict=False):
        if ufbx.find_bool(keep(layer.props), "Mute", False):
            number = items(record.values)[0].value_int
            if keep(scene.metadata).ascii:
                content = re.sub(rb'("OO"\s*,\s*-?\d+\s*,\s*)%d\b' % number, rb"\g<1>-1", content)
            else:
                link = rb"(?s)(S\x02\0\0\0OOL.{8}L)" + re.escape(struct.pack("<q", number))
                content = re.sub(link, rb"\g<1>" + b"\xff" * 8, content)
    return content


def has_weighted_override(stack: Any) -> bool:
    return any(not each.blended and (each.weight_is_animated or each.weight != 1) for each in items(stack.layers)[1:])


def mixed(stack: Any, node: Any, name: str, times: Sequence[float], as_ufbx: bool = False) -> list[list[float]]:
    """A property's three values at each time. ufbx's `evaluate_prop` is unusable: the wrapper loses the result.

    An override without passthrough blocks the layers under it, and its weight multiplies its own values, as in Maya.
    """
    prop, nothing = keep(ufbx.find_prop(keep(node.props), name)), [float(name == SCALING)] * 3
    values = [nothing if prop is None else list(keep(prop.value_vec4))[:3]] * len(times)
    for number, layer in enumerate(items(stack.layers)):
        if (keyed := keep(ufbx.find_anim_prop(layer, node, name))) is None:
            continue
        fading = keep(ufbx.find_anim_prop(layer, layer, "Weight"))
        for row, time in enumerate(times):
            own = list(keep(keyed.anim_value).evaluate_vec3(time))
            weight = min(max(keep(fading.anim_value).evaluate_real(time) / 100, 0), 1) if fading else layer.weight
            if number and (layer.blended or not as_ufbx):
                under = values[row] if layer.blended else nothing
                origin = nothing if layer.additive else under
                own = [base + weight * (value - zero) for base, value, zero in zip(under, own, origin, strict=True)]
            values[row] = own
    return values


def reweighted(stack: Any, node: Any, times: Sequence[float], transforms: Sequence[Any]) -> list[Any]:
    """ufbx's translation, rotation and scale at those times, with the overrides' weights put in."""
    order, before = (
        ufbx.RotationOrder(int(keep(node.rotation_order))),
        keep(ufbx.find_prop(keep(node.props), "PreRotation")),
    )
    pre, result = _turn([0.0] * 3 if before is None else list(keep(before.value_vec4)), "XYZ"), []
    right, taken = (
        zip(*(mixed(stack, node, name, times, as_ufbx) for name in (TRANSLATION, ROTATION, SCALING)), strict=True)
        for as_ufbx in (False, True)
    )
    for (place, turn, size), new, old in zip(transforms, right, taken, strict=True):
        to, (x, y, z, w) = (_times(pre, _turn(each[1], order.name)) for each in (new, old))
        place = [value + one - other for value, one, other in zip(place, new[0], old[0], strict=True)]
        size = [value * one / other if other else one for value, one, other in zip(size, new[2], old[2], strict=True)]
        result.append((place, _times(_times(to, [-x, -y, -z, w]), list(turn)), size))
    return result


def _turn(degrees: Sequence[float], order: str) -> list[float]:
    """A quaternion with w last. The wrapper's own functions accept no arguments, and this process has no numpy."""
    turn = [0.0, 0.0, 0.0, 1.0]
    for axis in map("XYZ".index, order if len(order) == 3 else "XYZ"):
        half = radians(degrees[axis]) / 2
        turn = _times([*(sin(half) * (each == axis) for each in range(3)), cos(half)], turn)
    return turn


def _times(one: Sequence[float], other: Sequence[float]) -> list[float]:
    (x, y, z, w), (a, b, c, d) = one, other
    return [
        w * a + x * d + y * c - z * b,
        w * b + y * d + z * a - x * c,
        w * c + z * d + x * b - y * a,
        w * d - x * a - y * b - z * c,
    ]

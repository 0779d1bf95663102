"""A baked walk keeps the movement of what is carried in it, as channels on a target such as `prop:Box`."""

from collections.abc import Mapping

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import sample_part, sample_rotation

PROP_PREFIX = "prop:"


def prop_curves(frames: Floats, props: Mapping[str, Floats]) -> dict[str, Curve]:
    curves: dict[str, Curve] = {}
    for name, matrices in props.items():
        location, rotation, scale = transform.decompose(matrices)
        for part, values in (("location", location), ("quaternion", quat.continuous(rotation)), ("scale", scale[:1])):
            names = part_channels(PROP_PREFIX + name, part)
            curves.update(zip(names, dense_curves(frames[: len(values)], values), strict=True))
    return curves


def props_in(clip: Clip, frames: Floats) -> dict[str, Floats]:
    """(frames, 4, 4) for each prop that a baked clip moves."""
    return {
        target.removeprefix(PROP_PREFIX): transform.compose(
            sample_part(clip, target, "location", frames),
            sample_rotation(clip, target, frames),
            sample_part(clip, target, "scale", frames),
        )
        for target in clip.parts
        if target.startswith(PROP_PREFIX)
    }

"""A rig with foot controls of its own is given to the engines as if it had none, and gets their results on them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.engines.cycles.keying import keyed_motion
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, eased_between, length, runs
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.project import free_name
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves, sample_part
from gaitstudio.pipeline.contacts import contact_curves
from gaitstudio.rig.foot_keys import plant_types
from gaitstudio.rig.holds import held_mask, held_spans, is_typed, within_spans
from gaitstudio.rig.locking import lock_offsets
from gaitstudio.rig.pose import solve_clip, solved_pose
from gaitstudio.rig.soles import sole_of
from gaitstudio.rig.travel import without_root_track


def has_own_controls(rig: Rig) -> bool:
    return any(leg.control in rig.skeleton.indices for leg in rig.legs)


@cached_on("rig")
def without_own_controls(rig: Rig) -> Rig:
    names = (free_name(f"foot_ik_{leg.name}", rig.skeleton.indices) for leg in rig.legs)
    legs = (replace(leg, control=name, target=None) for leg, name in zip(rig.legs, names, strict=True))
    return replace(rig, legs=tuple(legs))


def on_joints(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """The clip as `without_own_controls` plays it, with its contacts as curves."""
    plain = {name: clip.curves[name] for name in clip.plain_channels} | contact_curves(rig, clip, settings)
    curves = motion_curves(rig.skeleton, solve_clip(rig, clip)) | plain
    return Clip(clip.name, curves, clip.start, clip.end, clip.fps, ClipRole.ANIMATION, loops=clip.loops)


def on_own_controls(rig: Rig, clip: Clip, still: bool = False) -> Clip:
    """A clip of `without_own_controls`, with each control carrying its foot, and typed where that is held.

    With `still` a held control stays in one place, as on a walk.
    """
    plain, skeleton = without_own_controls(rig), rig.skeleton
    posing = solved_pose(plain, without_root_track(clip))
    for leg, stand_in in zip(rig.legs, plain.legs, strict=True):
        joint, foot = skeleton.index(leg.control), posing.world(leg.foot)
        control, target = posing.world(joint), foot if leg.target is None else posing.world(leg.target)
        turn = quat.multiply(foot.rotation, quat.inverse(target.rotation))
        place: Floats = foot.position + quat.rotate(turn, control.position - target.position)
        if still and (held := held_mask(clip, stand_in.control, clip.frames)).any():
            place = _steady(place, held)
        posing.place(joint, place, quat.multiply(turn, control.rotation))
    curves = motion_curves(skeleton, posing.motion())
    for leg, stand_in in zip(rig.legs, plain.legs, strict=True):
        plants = held_spans(clip, stand_in.control)
        for name in filter(curves.__contains__, part_channels(leg.control, "location")):
            types = plant_types(curves[name].frames, plants) if len(plants) else curves[name].types
            curves[name] = replace(curves[name], types=np.asarray(types, curves[name].types.dtype))
    kept = (*clip.plain_channels, *part_channels(ROOT_CONTROL, "location"), *part_channels(ROOT_CONTROL, "rotation"))
    curves |= {name: clip.curves[name] for name in kept if name in clip.curves}
    return replace(clip, curves=curves, soles={}, rotation_orders={})


def _steady(values: Floats, held: Bools) -> Floats:
    return values + lock_offsets(values, held, lambda rows: np.median(values[rows], axis=0))


def with_flat_plants(rig: Rig, clip: Clip, spans: Sequence[tuple[float, float]]) -> Clip:
    """No foot rolls while it is held within the spans. A control at the ankle would have to move for that."""
    curves, frames = dict[str, Curve](), clip.frames
    inside = within_spans(np.reshape(spans, (-1, 2)), frames)
    for leg in rig.legs:
        held, roll = held_mask(clip, leg.control, frames), sample_part(clip, leg.control, "roll", frames)
        flat = roll.copy()
        for start, stop in runs(held).tolist():
            if inside[start:stop].any():
                flat[start:stop] = roll[start + length(roll[start:stop]).argmin()]
        if held.any():
            keys = dense_curves(frames, roll + eased_between((flat - roll)[held], held))
            curves.update(zip(part_channels(leg.control, "roll"), keys, strict=True))
    return clip.with_curves(curves)


def is_on_own_controls(rig: Rig, clip: Clip) -> bool:
    return bool(rig.legs) and all(
        leg.control in rig.skeleton.indices and is_typed(clip, leg.control) for leg in rig.legs
    )


@cached_on("clip", 8)
def played_on_joints(rig: Rig, clip: Clip) -> Clip:
    """`on_joints`, for a clip that is played once."""
    return on_joints(rig, clip, ContactSettings(rate=None, loop=False))


@cached_on("clip", 8)
def on_our_controls(rig: Rig, clip: Clip) -> Clip:
    """The reverse of `on_own_controls`."""
    plain = without_own_controls(rig)
    soles = {leg.control: sole_of(plain, clip, leg) for leg in plain.legs}
    planted = np.column_stack([held_mask(clip, leg.control, clip.frames) for leg in rig.legs])
    curves = keyed_motion(plain, solve_clip(rig, clip), soles, planted, dense=True)
    curves |= {name: clip.curves[name] for name in clip.plain_channels}
    return replace(clip, curves=curves, soles=soles, rotation_orders={})


def control_names(one: Rig, other: Rig) -> dict[str, str]:
    """By each foot control of the one rig, that of the other."""
    return {leg.control: twin.control for leg, twin in zip(one.legs, other.legs, strict=True)}


def walk_on(keyed: KeyedWalk, clip: Clip, names: dict[str, str]) -> KeyedWalk:
    """The walk as that clip, whose controls have those names."""
    effectors = {names.get(name, name): each for name, each in keyed.contacts.effectors.items()}
    return replace(keyed, clip=clip, contacts=replace(keyed.contacts, effectors=effectors))

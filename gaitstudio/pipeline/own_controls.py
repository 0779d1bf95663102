"""A rig with foot controls of its own is given to the engines as if it had none, and gets their results on them."""

from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.project import free_name
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.contacts import contact_curves
from gaitstudio.rig.foot_keys import plant_types
from gaitstudio.rig.holds import held_spans
from gaitstudio.rig.pose import solve_clip, solved_pose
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


def on_own_controls(rig: Rig, clip: Clip) -> Clip:
    """A clip of `without_own_controls`, with each control carrying its foot, and typed where that is held."""
    plain, skeleton = without_own_controls(rig), rig.skeleton
    posing = solved_pose(plain, without_root_track(clip))
    for leg in rig.legs:
        joint, foot = skeleton.index(leg.control), posing.world(leg.foot)
        control, target = posing.world(joint), foot if leg.target is None else posing.world(leg.target)
        turn = quat.multiply(foot.rotation, quat.inverse(target.rotation))
        place = foot.position + quat.rotate(turn, control.position - target.position)
        posing.place(joint, place, quat.multiply(turn, control.rotation))
    curves = motion_curves(skeleton, posing.motion())
    for leg, stand_in in zip(rig.legs, plain.legs, strict=True):
        plants = held_spans(clip, stand_in.control)
        for name in filter(curves.__contains__, part_channels(leg.control, "location")):
            types = plant_types(curves[name].frames, plants) if len(plants) else curves[name].types
            curves[name] = replace(curves[name], types=np.asarray(types, curves[name].types.dtype))
    kept = (*clip.plain_channels, *part_channels(ROOT_CONTROL, "location"), *part_channels(ROOT_CONTROL, "rotation"))
    return replace(clip, curves=curves | {name: clip.curves[name] for name in kept}, soles={})

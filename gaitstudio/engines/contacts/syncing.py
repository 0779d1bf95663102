"""Makes a clip's key types, contact curves and overrides say the same."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import join_keys, with_values
from gaitstudio.curves.curve import Curve, dense_curve
from gaitstudio.curves.handles import place_all
from gaitstudio.curves.insertion import keys_along, near_any
from gaitstudio.engines.contacts.analysis import analyse, on_own_frames, says_down
from gaitstudio.engines.contacts.feet import Foot, resolve_feet
from gaitstudio.engines.contacts.overrides import overruled, paint_samples, with_overrides
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import held_mask, is_typed
from gaitstudio.rig.retyping import with_plants


def feet_of(rig: Rig, clip: Clip, settings: ContactSettings) -> tuple[Foot, ...]:
    """The clip's feet; none if it cannot have contacts."""
    try:
        return () if clip.role.supporting or clip.end <= clip.start else resolve_feet(rig, clip, settings)
    except GaitError:
        return ()


def curve_samples(clip: Clip, *curves: Curve) -> Floats:
    """The frames on which contact curves are compared and changed: their keys within the clip, and its own frames."""
    frames = clip.frames
    for curve in curves:
        keys = curve.frames[(curve.frames >= clip.start) & (curve.frames <= clip.end)]
        frames = np.union1d(frames, keys[~near_any(keys, frames)])
    return frames


def with_contact(clip: Clip, name: str, frames: Floats, planted: Bools) -> Clip:
    """The clip with that curve changed on the frames where it disagrees. Its other keys stay as they are."""
    curve = clip.curves[name]
    wrong = says_down(curve, frames) != planted
    if not wrong.any():
        return clip
    beside = wrong | np.r_[False, wrong[:-1]] | np.r_[wrong[1:], False]
    if len(new := frames[beside & ~near_any(frames, curve.frames)]):
        curve = join_keys(curve, keys_along(curve, new))
    values = curve.values.copy()
    values[near_any(curve.frames, frames[wrong])] = planted[wrong]
    curve = place_all([with_values(curve, values)])[0]
    if (says_down(curve, frames) != planted).any():  # a new key has bent a long eased segment
        curve = dense_curve(frames, planted.astype(float))
    return replace(clip.with_curves({name: curve}), pristine=clip.pristine)


def with_curves_from_types(clip: Clip, feet: tuple[Foot, ...]) -> Clip:
    for foot in feet:
        if foot.curve in clip.curves:
            frames = curve_samples(clip, clip.curves[foot.curve])
            clip = with_contact(clip, foot.curve, frames, held_mask(clip, foot.control, frames))
    return clip


def with_types_first(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """Let key types overrule the contact curves of a clip from a file, whose keys may have been retyped elsewhere."""
    feet = feet_of(rig, clip, settings) if clip.plain_channels else ()
    return with_curves_from_types(clip, feet) if any(is_typed(clip, foot.control) for foot in feet) else clip


def with_overrides_applied(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """The clip with its overrides written into its key types and its contact curves.

    They are kept only where detection would otherwise undo them.
    """
    feet = feet_of(rig, clip, settings) if clip.contacts.overrides else ()
    typed = any(is_typed(clip, foot.control) for foot in feet)
    loops = typed and analyse(rig, clip, replace(settings, method=None)).loops
    for foot in feet:
        if not (overrides := clip.contacts.overrides.get(foot.name)):
            continue
        if typed and "location" in clip.parts.get(foot.control, ()):
            planted = overruled(held_mask(clip, foot.control, clip.frames), clip.frames, overrides)
            clip = with_curves_from_types(with_plants(clip, foot.control, planted, loops), (foot,))
            clip = with_overrides(clip, foot.name, ())
        elif (curve := clip.curves.get(foot.curve)) is not None:
            frames = curve_samples(clip, curve)
            clip = with_contact(clip, foot.curve, frames, overruled(says_down(curve, frames), frames, overrides))
            clip = clip if foot.curve in clip.contacts.replaced else with_overrides(clip, foot.name, ())
    return clip


def with_curve_as_overrides(clip: Clip, foot: Foot) -> Clip:
    """The clip with all that the foot's curve says recorded as overrides, under those that it has."""
    curve = clip.curves[foot.curve]
    frames = curve_samples(clip, curve)
    planted = overruled(says_down(curve, frames), frames, clip.contacts.overrides.get(foot.name, ()))
    return paint_samples(clip, foot.name, frames, planted, np.ones(len(frames), dtype=bool))


def with_edits_recorded(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """The clip with an override wherever a baked curve differs from detection, so that the next bake keeps it."""
    found = on_own_frames(rig, clip, settings)
    for foot, detected in zip(found.feet, found.found.T, strict=True):
        if foot.curve in clip.contacts.replaced and (curve := clip.curves.get(foot.curve)) is not None:
            said = says_down(curve, found.frames)
            expected = overruled(detected, found.frames, clip.contacts.overrides.get(foot.name, ()))
            clip = paint_samples(clip, foot.name, found.frames, said, said != expected)
    return clip

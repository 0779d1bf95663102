"""Overruling contacts, listing feet, and turning contacts into key types."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME, Curve, KeyType
from gaitstudio.curves.insertion import insert_keeping_shape, key_at
from gaitstudio.edits.key_selection import check_unlocked, with_edited
from gaitstudio.engines.contacts.analysis import Analysis, analyse
from gaitstudio.engines.contacts.bake import revert
from gaitstudio.engines.contacts.feet import check_curve_names, legs_of, resolve_feet
from gaitstudio.engines.contacts.masks import spans_of
from gaitstudio.engines.cycles.keying import with_controls
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings, FootSetting, Override
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import within_spans


def paint_contact(clip: Clip, foot: str, start: float, stop: float, planted: bool | None) -> Clip:
    """Overrule the method from `start` up to `stop`. None gives those frames back to it."""
    if not start < stop:
        return clip
    old = clip.contacts.overrides.get(foot, ())
    new = _erased(old, start, stop) if planted is None else _painted(old, Override(start, stop, planted))
    return clip if new == old else _with_overrides(clip, {**clip.contacts.overrides, foot: new})


def _erased(overrides: tuple[Override, ...], start: float, stop: float) -> tuple[Override, ...]:
    """What is left outside that stretch."""
    before = [replace(each, stop=min(each.stop, start)) for each in overrides if each.start < start]
    return (*before, *(replace(each, start=max(each.start, stop)) for each in overrides if each.stop > stop))


def _painted(overrides: tuple[Override, ...], new: Override) -> tuple[Override, ...]:
    """The new one over the others, joined with those of its kind that it touches."""
    joined: list[Override] = []
    for each in sorted((*_erased(overrides, new.start, new.stop), new), key=lambda each: each.start):
        if joined and joined[-1].planted == each.planted and joined[-1].stop >= each.start - 1e-9:
            joined[-1] = replace(joined[-1], stop=each.stop)
        else:
            joined.append(each)
    return tuple(joined)


def clear_overrides(clip: Clip) -> Clip:
    return _with_overrides(clip, {}) if clip.contacts.overrides else clip


def _with_overrides(clip: Clip, overrides: Mapping[str, tuple[Override, ...]]) -> Clip:
    kept = {foot: spans for foot, spans in overrides.items() if spans}
    return replace(clip, contacts=replace(clip.contacts, overrides=kept), pristine=False)


def revert_contacts(project: Project, names: Iterable[str]) -> Project:
    for name in names:
        if (reverted := revert(project.clip(name))) is not project.clips[name]:
            project = project.with_clip(reverted)
    return project


def set_feet(project: Project, clip: Clip, feet: tuple[FootSetting, ...]) -> Project:
    """The feet must be the rig's joints, or controls of this clip."""
    check_curve_names(feet)
    settings = replace(project.contact_settings, feet=feet)
    if any(foot.enabled for foot in feet):
        resolve_feet(project.rig, clip, settings)
    return replace(project, contact_settings=settings)


def contacts_to_key_types(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """Each contact, overrides included, becomes an EXTREME key and JITTER keys, which define the contacts from then on.

    A clip without foot controls is put onto them. One that has them keeps its curves' shapes.
    """
    analysis = analyse(rig, clip, replace(settings, rate=None))
    if _has_controls(analysis):
        return clear_overrides(_retyped(analysis))
    legs = legs_of(analysis.feet)
    if walks_on_the_spot(analysis):
        raise GaitError(
            f"{clip.name} walks on the spot, so a held foot would tear away from it. "
            "Use Walk Along a Path, which makes a cycle with typed keys from it."
        )
    planted = np.zeros((len(analysis.frames), len(rig.legs)), bool)
    planted[:, [rig.legs.index(leg) for leg in legs]] = analysis.still
    return clear_overrides(with_controls(rig, clip, planted))


def walks_on_the_spot(analysis: Analysis) -> bool:
    """Whether the feet are plain joints over a moving ground, so that they cannot be held where they are."""
    on_legs = all(foot.leg for foot in analysis.feet)
    return on_legs and not _has_controls(analysis) and bool(analysis.detection.ground_velocity.any())


def _has_controls(analysis: Analysis) -> bool:
    rig, parts = analysis.sampling.rig, analysis.clip.parts
    return all("location" in parts.get(foot.control, ()) and _is_control(rig, foot.control) for foot in analysis.feet)


def _is_control(rig: Rig, target: str) -> bool:
    """On a hand-made IK rig a joint is the control. A foot joint that merely has location keys is none."""
    return target not in rig.skeleton.indices or not rig.legs or any(leg.control == target for leg in rig.legs)


def _retyped(analysis: Analysis) -> Clip:
    clip, edited = analysis.clip, {}
    for foot, mask in zip(analysis.feet, analysis.still.T, strict=True):
        mask = mask.copy()
        if analysis.loops and np.isclose(analysis.frames[-1], clip.end):
            mask[[0, -1]] = mask[0] | mask[-1]
        carried = bool(analysis.loops and mask[0] and mask[-2:].all())
        for name in (*part_channels(foot.control, "location"), *part_channels(foot.control, "rotation")):
            curve = clip.curves.get(name)
            is_free = ".rotation." in name and curve and not np.isin(curve.types, _HOLDING).any()
            if curve is not None and not is_free:
                edited[name] = _typed(curve, spans_of(mask, analysis.frames), carried)
    check_unlocked(clip, edited)
    return with_edited(clip, edited)


_HOLDING = (KeyType.EXTREME, KeyType.JITTER)


def _typed(curve: Curve, spans: Floats, carried: bool) -> Curve:
    """`carried` says that the first span goes on from the last, across a loop's seam."""
    for frame in spans.ravel().tolist():
        if key_at(curve, frame) is None:
            curve = insert_keeping_shape(curve, frame)
    inside = within_spans(spans + np.array([-SAME_FRAME, SAME_FRAME]), curve.frames)
    types = np.where(inside, KeyType.JITTER, np.where(np.isin(curve.types, _HOLDING), KeyType.KEYFRAME, curve.types))
    types[np.searchsorted(curve.frames, spans[int(carried) :, 0] - SAME_FRAME)] = KeyType.EXTREME
    return replace(curve, types=types.astype(np.uint8))

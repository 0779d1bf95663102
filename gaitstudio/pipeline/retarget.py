"""Puts a clip on another character: its contacts are found, its pose is carried over, and feet and hands are locked."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.contacts.analysis import on_own_frames
from gaitstudio.engines.cycles.keying import cycle_curves, with_controls
from gaitstudio.engines.foot_lock.lock import MAX_SLIDE_LEGS, move_feet, plan_of, slide_on, sole_offsets
from gaitstudio.engines.retarget import by_name
from gaitstudio.engines.retarget.chains import chain_joints, chain_title, complete_map, leg_chain, with_mapped_legs
from gaitstudio.engines.retarget.engine import pose_like
from gaitstudio.engines.retarget.followers import move_helpers
from gaitstudio.engines.retarget.glides import glides
from gaitstudio.engines.retarget.hands import keep_hand_contacts
from gaitstudio.engines.retarget.neutral import Neutral, neutral_of
from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths.arrays import Bools, Floats, length, runs, turned
from gaitstudio.model.clip import Clip, ClipRole, Stride
from gaitstudio.model.contact_plan import ContactPlan
from gaitstudio.model.contact_settings import ClipContacts, ContactSettings, FootSetting, Method
from gaitstudio.model.motion import Motion
from gaitstudio.model.project import Project
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.footing import pivot_moves
from gaitstudio.rig.holds import typed_feet, within_spans
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.soles import sole_points

AUTOMATIC, USUAL_CONTACTS = RetargetMap(), ContactSettings()
MIN_CLIMBING_SHARE = 0.1  # of the frames, on which some feet are down and others are not
# Of a walk in place, and of a run. Under less, the feet only sink into a level floor as they take the weight.
MIN_CLIMB_GRADES = 0.15, 0.4
MAX_SAMPLED_FRAMES = 400  # of a clip, to find a neutral pose in


class UnmatchedError(GaitError):
    """The result would move no legs. A corrected map may cure it."""


@dataclass(frozen=True, eq=False)
class SourceContacts:
    """What the contact plots show for the source."""

    curves: list[str]  # a name for each leg
    planted: Bools  # (frames, legs)
    ground_shift: Floats  # (frames, 3): how far the ground has moved under a clip in place
    loops: bool
    starts_with_a_cut: bool
    said: Bools  # (frames, legs): where they are the animator's own word


@dataclass(frozen=True, eq=False)
class Retargeted:
    clip: Clip
    map: RetargetMap | None = None  # complete; None where the joints were matched by name
    planted: Bools | None = None  # (frames, legs): where the feet were locked
    slide: float = 0.0  # metres, in the worst plant
    scale: float = 1.0  # of the source's travel


def recognised_map(source: Rig, clip: Clip, project: Project, given: RetargetMap = AUTOMATIC) -> RetargetMap:
    """Every chain: as given, or else as recognised."""
    return complete_map(_neutral(source, clip), _neutral(project.rig, own_clip(project)), given)


def retarget_clip(
    source: Rig,
    clip: Clip,
    project: Project,
    given: RetargetMap = AUTOMATIC,
    cancel: Cancel = never_cancel,
    settings: ContactSettings = USUAL_CONTACTS,
) -> Retargeted:
    """The clip on the project's character, frame for frame. A clip of the same skeleton is taken as it is.

    `settings` are those of the source's own project.
    """
    rig = project.rig
    if not source.legs and not rig.legs:
        return Retargeted(_by_name(source, clip, rig))
    theirs, ours = _neutral(source, clip), _neutral(rig, own_clip(project))
    full = complete_map(theirs, ours, given)
    if full == complete_map(theirs, ours, AUTOMATIC):
        if by_name.is_identical(source, rig):
            return Retargeted(replace(clip, origin=None, origin_range=None, pristine=False))
        if by_name.has_same_build(source, rig) and not typed_feet(source, clip):
            return Retargeted(_by_name(source, clip, rig))
    their_chains, our_chains = chain_joints(source, full.source, "source"), chain_joints(rig, full.target, "character")
    _require_legs(source, rig, full)
    mapped_source, mapped = with_mapped_legs(source, their_chains, rig), with_mapped_legs(rig, our_chains, rig)
    theirs = theirs if mapped_source is source else _neutral(mapped_source, clip)
    ours = ours if mapped is rig else _neutral(mapped, own_clip(project))

    contacts = source_contacts(mapped_source, clip, settings, cancel)
    motion = solve_clip(source, clip)
    if contacts.starts_with_a_cut:  # a capture's first frame is often a T-pose, and no part of its motion
        motion = replace(motion.take(np.maximum(np.arange(len(motion)), 1)), frames=motion.frames)
    transfer = Transfer(theirs, ours, their_chains, our_chains, motion)
    offsets, scale = pose_like(transfer, contacts.planted, contacts.ground_shift[:, 2], full.arm_spacing, cancel)
    shift = turned(contacts.ground_shift, transfer.yaw) * scale
    firm, loose = (_without_glides(transfer, contacts, each) for each in (True, False))
    for planted in (firm, loose):  # a slide is held only if the legs then reach
        plan = plan_of(transfer.target.rig.legs, planted, motion.frames, shift, contacts.loops)
        motion, slide = _planted(transfer, [each.copy() for each in offsets], plan, motion.frames, scale, cancel)
        if slide <= MAX_SLIDE_LEGS * rig.leg_length or np.array_equal(firm, loose):
            break
    contacts = replace(contacts, planted=planted, ground_shift=shift)
    result = _as_clip(clip, mapped_source, transfer, motion, contacts, scale)
    return Retargeted(result, full, contacts.planted, slide, scale)


def own_clip(project: Project) -> Clip | None:
    """The first animation, which shows how a character stands whose rest pose does not."""
    return next((clip for clip in project.clips.values() if clip.role is ClipRole.ANIMATION and clip.parts), None)


def source_contacts(
    rig: Rig, clip: Clip, settings: ContactSettings = USUAL_CONTACTS, cancel: Cancel = never_cancel
) -> SourceContacts:
    """Each leg's contacts on each of the clip's frames, as the contact plots show them."""
    legs, count = list(rig.legs), clip.frame_count
    if count < 2:
        never, curves = np.zeros((count, len(legs)), bool), [leg.curve for leg in legs]
        return SourceContacts(curves, never, np.zeros((count, 3)), False, False, never)
    listed = {foot.joint: foot.curve for foot in settings.feet or ()}
    feet = tuple(FootSetting(name := rig.skeleton.names[leg.foot], listed.get(name, leg.curve)) for leg in legs)
    method = None if settings.method == Method.KEYS else settings.method
    found = on_own_frames(rig, clip, replace(settings, feet=feet, method=method)).prepare(cancel)
    shift, down = found.detection.ground_shift, found.still.sum(axis=1)
    together = np.mean((down > 0) & (down < len(legs))) < MIN_CLIMBING_SHARE  # feet that rise together climb nothing
    grade = MIN_CLIMB_GRADES[int(np.mean(down == 0) > MIN_CLIMBING_SHARE)]
    if together or (found.loops and abs(shift[-1, 2]) < grade * length(shift[-1, :2])):
        shift = shift * [1, 1, 0]
    curves, cut = [foot.curve for foot in feet], found.sampling.starts_with_a_cut
    return SourceContacts(curves, found.still, shift, found.loops, cut, found.said)


def _without_glides(transfer: Transfer, contacts: SourceContacts, firm: bool) -> Bools:
    """The plants, less the frames on which the source skates or shuffles. Holding those would twist the legs."""
    source, kept = transfer.source, contacts.planted.copy()
    for leg, held in zip(source.rig.legs, kept.T, strict=True):
        if held.any():
            sole = source.soles[leg.control]
            moves = pivot_moves(sole_points(transfer.moving, sole) - contacts.ground_shift[:, None], sole.joints)
            held &= ~glides(moves, held, source.rig.leg_length, transfer.fps, contacts.loops, firm)
    return kept | (contacts.planted & contacts.said)


def _neutral(rig: Rig, clip: Clip | None) -> Neutral:
    if clip is None:
        return neutral_of(rig, None)
    return neutral_of(rig, solve_clip(rig, clip, clip.frames[:: clip.frame_count // MAX_SAMPLED_FRAMES + 1]))


def _by_name(source: Rig, clip: Clip, rig: Rig) -> Clip:
    ours, theirs = rig.skeleton.names, source.skeleton.names
    matches = by_name.match_joints(ours, theirs)
    if len(matches) < min(2, len(ours), len(theirs)):
        raise GaitError(
            f"Neither skeleton has legs, and the source's joints ({', '.join(theirs[:4])}...) are not named like the "
            f"character's ({', '.join(ours[:4])}...). Add the legs in the Rig panel, or give the joints the same names."
        )
    return by_name.copy_by_name(clip, source, rig, matches)


def _require_legs(source: Rig, rig: Rig, full: RetargetMap) -> None:
    needed = ["pelvis", *map(leg_chain, rig.legs)]
    missing = [chain_title(chain) for chain in needed if not (full.source[chain] and full.target[chain])]
    if len(source.legs) != len(rig.legs) and (missing or not rig.legs):
        counts = f"The source has {len(source.legs) or 'no'} legs and the character has {len(rig.legs) or 'none'}"
        raise UnmatchedError(f"{counts}. Choose a clip with as many, or name the legs in the map or the Rig panel.")
    if missing:
        raise UnmatchedError(f"Nothing is matched to the {' or the '.join(missing)}. Give its joints in the map.")


def _planted(
    transfer: Transfer, offsets: list[Floats], plan: ContactPlan, frames: Floats, scale: float, cancel: Cancel
) -> tuple[Motion, float]:
    """The pose with the feet moved by their offsets and locked, and the worst slide that is left."""
    rig, posing, ground = transfer.target.rig, transfer.posing.copy(), plan.surface_shift[:, None]
    masks = [within_spans(plan.effectors[leg.control].spans, frames) for leg in rig.legs]
    soles = [transfer.target.soles[leg.control] for leg in rig.legs]
    for offset, sole, held in zip(offsets, soles, masks, strict=True):
        if len(held) > 1:
            moves = pivot_moves(sole_points(posing, sole) + offset[:, None] - ground, sole.joints)
            offset += sole_offsets(moves, held, transfer.fps, plan.fade_seconds, plan.loops)
    move_feet(rig, posing, list(rig.legs), offsets, transfer.fps, plan.loops, cancel)
    keep_hand_contacts(transfer, posing, plan.surface_shift, scale, plan.loops)
    move_helpers(transfer, posing)
    motion = posing.motion()
    slides = [
        slide_on(rig, leg, motion, sole, runs(held), plan.surface_shift).max(initial=0)
        for leg, sole, held in zip(rig.legs, soles, masks, strict=True)
    ]
    return motion, float(max(slides))


def _as_clip(
    clip: Clip, source: Rig, transfer: Transfer, motion: Motion, contacts: SourceContacts, scale: float
) -> Clip:
    """With the source's markers, plain curves and corrections; on typed controls if the source's feet are."""
    rig, soles = transfer.target.rig, transfer.target.soles
    pairs = list(zip(source.legs, rig.legs, strict=True))
    curve_names = {theirs: ours.curve for theirs, ours in zip(contacts.curves, rig.legs, strict=True)}
    plain = {curve_names.get(name, name): clip.curves[name] for name in clip.plain_channels}
    feet = {source.skeleton.names[theirs.foot]: rig.skeleton.names[ours.foot] for theirs, ours in pairs}
    overrides = {feet[foot]: spans for foot, spans in clip.contacts.overrides.items() if foot in feet}
    memory = ClipContacts({}, clip.contacts.marker_names, overrides)
    result = Clip(clip.name, plain, clip.start, clip.end, clip.fps, markers=clip.markers, soles=soles, contacts=memory)
    typed = typed_feet(source, clip) and not any(leg.control in rig.skeleton.indices for leg in rig.legs)
    if typed and clip.stride is not None and transfer.target.floor == 0:
        step = contacts.ground_shift[-1] / (len(motion) - 1)
        stride = Stride(clip.stride.distance * scale, clip.stride.direction + transfer.yaw)
        curves = cycle_curves(rig, motion, soles, contacts.planted, step)
        return replace(result, curves=curves | plain, role=clip.role, stride=stride)
    result = replace(result, curves=motion_curves(rig.skeleton, motion) | plain)
    return with_controls(rig, result, contacts.planted) if typed and not contacts.ground_shift.any() else result

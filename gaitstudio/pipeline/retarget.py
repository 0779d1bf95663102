"""Puts a clip on another character: its contacts are found, its pose is carried over, and the feet are locked."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.cycles.keying import cycle_curves, with_controls
from gaitstudio.engines.foot_lock.lock import BLEND_SECONDS, Locks, lock_offsets, with_feet_moved
from gaitstudio.engines.retarget import by_name
from gaitstudio.engines.retarget.chains import chain_joints, chain_title, complete_map, leg_chain, with_mapped_legs
from gaitstudio.engines.retarget.engine import pose_like
from gaitstudio.engines.retarget.followers import move_helpers
from gaitstudio.engines.retarget.neutral import Neutral, neutral_of
from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths.arrays import Bools, Floats, runs, turned
from gaitstudio.model.clip import Clip, ClipRole, Stride
from gaitstudio.model.contact_settings import ClipContacts, ContactSettings
from gaitstudio.model.motion import Motion
from gaitstudio.model.project import Project
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.footing import pivot_moves
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.slide import slide_per_plant
from gaitstudio.rig.soles import sole_points

AUTOMATIC = RetargetMap()
MAX_SAMPLED_FRAMES = 400  # of a clip, to find a neutral pose in


class UnmatchedError(GaitError):
    """The result would move no legs. A corrected map may cure it."""


@dataclass(frozen=True, eq=False)
class Retargeted:
    clip: Clip
    map: RetargetMap | None = None  # complete; None where the joints were matched by name
    planted: Bools | None = None  # (frames, legs): where the feet were locked
    slide: float = 0.0  # metres, in the worst plant
    scale: float = 1.0  # of the source's travel
    yaw: float = 0.0  # by which the source's world was turned


def recognised_map(source: Rig, clip: Clip, project: Project, given: RetargetMap = AUTOMATIC) -> RetargetMap:
    """Every chain: as given, or else as recognised."""
    return complete_map(_neutral(source, clip), _neutral(project.rig, own_clip(project)), given)


def retarget_clip(
    source: Rig, clip: Clip, project: Project, given: RetargetMap = AUTOMATIC, cancel: Cancel = never_cancel
) -> Retargeted:
    """The clip on the project's character, frame for frame. A clip of the same skeleton is taken as it is."""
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

    contacts = source_contacts(mapped_source, clip, cancel)
    motion = solve_clip(source, clip)
    if contacts.starts_with_a_cut:  # a capture's first frame is often a T-pose, and no part of its motion
        motion = replace(motion.take(np.maximum(np.arange(len(motion)), 1)), frames=motion.frames)
    transfer = Transfer(theirs, ours, their_chains, our_chains, motion)
    offsets, scale = pose_like(transfer, contacts.planted, contacts.ground_shift[:, 2], full.arm_spacing, cancel)
    contacts = replace(contacts, ground_shift=turned(contacts.ground_shift, transfer.yaw) * scale)
    motion, slide = _planted(transfer, offsets, contacts, cancel)
    result = _as_clip(clip, mapped_source, transfer, motion, contacts, scale)
    return Retargeted(result, full, contacts.planted, slide, scale, transfer.yaw)


def own_clip(project: Project) -> Clip | None:
    """The first animation, which shows how a character stands whose rest pose does not."""
    return next((clip for clip in project.clips.values() if clip.role is ClipRole.ANIMATION and clip.parts), None)


def source_contacts(rig: Rig, clip: Clip, cancel: Cancel = never_cancel) -> Locks:
    """On each of the clip's frames, by its key types or else by its motion, with the user's corrections."""
    legs, count = list(rig.legs), clip.frame_count
    curves = [leg.curve for leg in legs]
    if count < 2:
        return Locks(legs, curves, np.zeros((count, len(legs)), bool), np.zeros((count, 3)), False, False, {})
    found = analyse(rig, clip, ContactSettings(rate=None)).prepare(cancel)
    return Locks(
        legs, curves, found.still, found.detection.ground_shift, found.loops, found.sampling.starts_with_a_cut, {}
    )


def _neutral(rig: Rig, clip: Clip | None) -> Neutral:
    frames = (
        None if clip is None or rig.skin is not None else clip.frames[:: clip.frame_count // MAX_SAMPLED_FRAMES + 1]
    )
    return neutral_of(rig, None if clip is None or frames is None else solve_clip(rig, clip, frames))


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


def _planted(transfer: Transfer, offsets: list[Floats], contacts: Locks, cancel: Cancel) -> tuple[Motion, float]:
    """The pose with the feet moved by their offsets and locked, and the worst slide that is left."""
    rig, posed, ground = transfer.target.rig, transfer.posing.motion(), contacts.ground_shift[:, None]
    soles = [transfer.target.soles[leg.control] for leg in rig.legs]
    for offset, sole, held in zip(offsets, soles, contacts.planted.T, strict=True):
        if len(held) > 1:
            moves = pivot_moves(sole_points(transfer.posing, sole) + offset[:, None] - ground, sole.joints)
            offset += lock_offsets(moves, held, float(posed.fps), BLEND_SECONDS, contacts.loops)
    posing = Posing(rig.skeleton, with_feet_moved(rig, posed, list(rig.legs), offsets, contacts.loops, cancel))
    move_helpers(transfer, posing)
    slides = [
        slide_per_plant(sole_points(posing, sole) - ground, sole.joints, runs(held)).max(initial=0)
        for sole, held in zip(soles, contacts.planted.T, strict=True)
    ]
    return posing.motion(), float(max(slides))


def _as_clip(clip: Clip, source: Rig, transfer: Transfer, motion: Motion, contacts: Locks, scale: float) -> Clip:
    """With the source's markers, plain curves and corrections; on typed controls if the source's feet are."""
    rig, soles = transfer.target.rig, transfer.target.soles
    pairs = list(zip(source.legs, rig.legs, strict=True))
    curve_names = {theirs.curve: ours.curve for theirs, ours in pairs}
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

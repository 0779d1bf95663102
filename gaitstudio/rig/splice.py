"""Splices segments into a keyed walk: the body fades from one to the other, and each foot crosses by itself."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, runs, smoothstep, turned
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.columns import Columns, rotation_channels
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL, Leg, Rig
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.model.segment import Segment
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.controls import controlled_legs, flattest_row, has_control
from gaitstudio.rig.foot_keys import typed_curves
from gaitstudio.rig.footing import flat_foot
from gaitstudio.rig.footprints import SoleOutline, matched_edits, place_on_ground, sole_outline
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import held_mask, spans_of
from gaitstudio.rig.locking import lock_offsets
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.seams import PLACE, PRINT, TURN, FootTrack, Seam, crossed, moved_plant
from gaitstudio.rig.soles import foot_joints, sole_of

STEP_SECONDS = 0.3
REACH_STEPS = 1.5  # how long before a fade, and after it, a foot may cross
ON_FLOOR_LEGS = 0.1  # a plant this near to its clip's floor was meant to be on it


def can_splice(rig: Rig, clip: Clip) -> bool:
    """Whether the walk is on Gait Studio's own foot and body controls, as segments are."""
    return bool(rig.legs) and len(controlled_legs(rig, clip)) == len(rig.legs) and has_control(rig, clip, BODY_CONTROL)


def splice(
    rig: Rig,
    keyed: KeyedWalk,
    segments: Sequence[Segment],
    ground: Ground | None = None,
    edits: Sequence[FootprintEdit] = (),
) -> KeyedWalk:
    """The walk with each segment over it, in order. Of the `edits`, those of the segments' footprints are applied."""
    clip = keyed.clip
    segments = [within for segment in segments if (within := _within(segment, clip)) is not None]
    if not segments:
        return keyed
    weights = [_weights(segment) for segment in segments]
    curves, effectors = _body_curves(rig, clip, segments, weights), dict(keyed.contacts.effectors)
    for leg in rig.legs:
        foot = _Foot(rig, clip, leg, segments, ground)
        for segment, following in zip(segments, [*segments[1:], None], strict=True):
            foot.splice(segment, _hands_over(segment, following))
        effectors[leg.control] = foot.planned(effectors.get(leg.control), edits)
        curves |= foot.curves()
    captured = np.zeros(clip.frame_count) if keyed.captured is None else keyed.captured.copy()
    for segment, weight in zip(segments, weights, strict=True):
        rows = _rows(segment, clip)
        captured[rows] += weight * (1 - captured[rows])

    clip = clip.with_curves(curves)
    return replace(keyed, clip=clip, contacts=replace(keyed.contacts, effectors=effectors), captured=captured)


def splice_joints(clip: Clip, segments: Sequence[Segment], targets: Sequence[str]) -> Clip:
    """The clip with the segments over those joints alone."""
    segments = [within for segment in segments if (within := _within(segment, clip)) is not None]
    return clip.with_curves(_faded_curves(clip, segments, targets))


@cached_on("clip", 8)
def outline_of(rig: Rig, clip: Clip, leg: Leg) -> SoleOutline:
    flat = clip.frames[[flattest_row(clip, leg.control, clip.frames)]]
    points = flat_foot(carried_pose(rig, clip, flat, foot_joints(leg)), leg, sole_of(rig, clip, leg)).points[0]
    return sole_outline(points, rig.forward, rig.leg_length)


def _within(segment: Segment, clip: Clip) -> Segment | None:
    """The part that lies in the shot. It does not fade where the shot cuts it off."""
    before, after = (round(max(frames, 0)) for frames in (clip.start - segment.first, segment.last - clip.end))
    rows = slice(before, max(len(segment.times) - after, 0))
    if len(segment.times[rows]) < 2:
        return None
    room = min((len(segment.times) - 1) / max(segment.fade_in + segment.fade_out, 1e-9), 1)
    fade_in, fade_out = room * segment.fade_in * (not before), room * segment.fade_out * (not after)
    arrays = {name: getattr(segment, name)[rows] for name in ("times", "shifts", "turns")}
    return replace(segment, first=segment.first + before, fade_in=fade_in, fade_out=fade_out, **arrays)


def _hands_over(segment: Segment, following: Segment | None) -> bool:
    """Whether it ends under the next one without a fade, so that the walk never shows between them."""
    return following is not None and not segment.fade_out and following.first < segment.last <= following.last


def _rows(segment: Segment, clip: Clip) -> slice:
    first = round(segment.first - clip.start)
    return slice(first, first + len(segment.times))


def _weights(segment: Segment) -> Floats:
    rows = np.arange(len(segment.times))
    rise, fall = (
        smoothstep(inside / fade) if fade else np.ones(len(rows))
        for inside, fade in ((rows, segment.fade_in), (rows[::-1], segment.fade_out))
    )
    return segment.weight * np.minimum(rise, fall)


def _pose(clip: Clip, control: str, frames: Floats) -> Floats:
    return np.hstack([sample_part(clip, control, "location", frames), sample_rotation(clip, control, frames)])


def _warped(segment: Segment, control: str) -> Floats:
    """(rows, 7): a control's place and turn in the world."""
    own = _pose(segment.source, control, segment.times)
    turn = quat.continuous(quat.multiply(quat.from_yaw(segment.turns), own[:, TURN]))
    return np.hstack([segment.shifts + turned(own[:, PLACE], segment.turns), turn])


def _columns(clip: Clip, segments: Sequence[Segment], targets: Sequence[str], control: str) -> Columns:
    """The channels of those targets, but for the control's place and turn."""
    sources = dict.fromkeys(segment.source for segment in segments)
    parts = Columns.of([clip, *sources], targets).parts
    return Columns(tuple(part for part in parts if part not in ((control, "location"), (control, "quaternion"))), clip)


def _foot_targets(rig: Rig, leg: Leg) -> list[str]:
    return [leg.control, *(rig.skeleton.names[joint] for joint in leg.toes)]


def _faded_curves(clip: Clip, segments: Sequence[Segment], targets: Sequence[str]) -> dict[str, Curve]:
    columns = _columns(clip, segments, targets, BODY_CONTROL)
    values = columns.sample(clip, clip.frames)
    for segment in segments:
        rows = _rows(segment, clip)
        values[rows] += _weights(segment)[:, None] * (columns.sample(segment.source, segment.times) - values[rows])
    return columns.curves(clip.frames, values)


def _body_curves(rig: Rig, clip: Clip, segments: Sequence[Segment], weights: list[Floats]) -> dict[str, Curve]:
    others = {ROOT_CONTROL, *(target for leg in rig.legs for target in _foot_targets(rig, leg))}
    targets = dict.fromkeys(name for each in (clip, *(segment.source for segment in segments)) for name in each.parts)
    frames = clip.frames
    body = _pose(clip, BODY_CONTROL, frames)
    for segment, weight in zip(segments, weights, strict=True):
        rows, own = _rows(segment, clip), _warped(segment, BODY_CONTROL)
        body[rows, PLACE] += weight[:, None] * (own[:, PLACE] - body[rows, PLACE])
        body[rows, TURN] = quat.slerp(body[rows, TURN], own[:, TURN], weight)
    names, angles = rotation_channels(clip, BODY_CONTROL, body[:, TURN])
    keys = dense_curves(frames, np.hstack([body[:, PLACE], angles]))
    return _faded_curves(clip, segments, [name for name in targets if name not in others]) | dict(
        zip(part_channels(BODY_CONTROL, "location") + names, keys, strict=True)
    )


def _part(track: FootTrack, rows: slice) -> FootTrack:
    values = track.values[rows].copy()
    values[:, TURN] = quat.continuous(values[:, TURN])
    return FootTrack(values, track.held[rows], track.spliced[rows])


class _Foot:
    """One foot through the whole shot, as segment after segment goes over it."""

    def __init__(self, rig: Rig, clip: Clip, leg: Leg, segments: Sequence[Segment], ground: Ground | None) -> None:
        self.rig, self.clip, self.leg, self.ground, frames = rig, clip, leg, ground, clip.frames
        self.columns = _columns(clip, segments, _foot_targets(rig, leg), leg.control)
        values = np.hstack([_pose(clip, leg.control, frames), self.columns.sample(clip, frames)])
        self.track = FootTrack(values, held_mask(clip, leg.control, frames), np.zeros(len(frames), dtype=bool))
        self.under = self.track  # what a chain of segments lies on, and gives the foot back to
        self.handed_until: int | None = None  # the last row of a segment that hands over to the next

    def splice(self, segment: Segment, hands_over: bool) -> None:
        rig, count, rows = self.rig, self.clip.frame_count, _rows(segment, self.clip)
        usual = STEP_SECONDS * np.sqrt(rig.felt_leg_length) * float(self.clip.fps)
        step, reach = min(usual, len(segment.times) / 4), round(REACH_STEPS * usual)
        window = slice(max(rows.start - 3 * reach, 0), min(rows.stop + 3 * reach, count))
        if self.handed_until is None:
            self.under = deepcopy(self.track) if hands_over else self.track
        walk, under = (_part(track, window) for track in (self.track, self.under))
        first, last, end = rows.start - window.start, rows.stop - 1 - window.start, len(walk.held) - 1
        track = self._of_segment(segment, walk, np.arange(end + 1).clip(first, last), first)
        index = rig.legs.index(self.leg)
        late, entered = bool((index + index // 2) % 2), -1  # on four legs, diagonal feet step together
        if rows.start or segment.fade_in:
            fade = max(segment.fade_in, 2 * step)
            latest = min(round(first + fade) + reach, last - round(step), (self.handed_until or count) - window.start)
            seam = Seam(first, first + fade, max(first - reach, 0), latest, step, late, rig.leg_length)
            track, entered = crossed(walk, track, seam, keep_old=True)
        if not hands_over and (rows.stop < count or segment.fade_out):
            fade = max(segment.fade_out, 2 * step)
            earliest = max(round(last - fade) - reach, entered, first)
            seam = Seam(last - fade, last, earliest, min(last + reach, end), step, late, rig.leg_length)
            pinned = entered if entered >= 0 and track.held[first : entered + 1].all() else -1
            track, _ = crossed(track, under, seam, False, pinned)
        self.track.values[window], self.track.held[window], self.track.spliced[window] = track
        self.handed_until = rows.stop - 1 if hands_over else None

    def _of_segment(self, segment: Segment, walk: FootTrack, rows: Ints, first: int) -> FootTrack:
        """The segment's foot on the rows of `walk`, with each plant in one place on the ground."""
        source, control = segment.source, self.leg.control
        values = np.hstack([_warped(segment, control), self.columns.sample(source, segment.times)])
        held = held_mask(source, control, segment.times)
        if held.any():
            middles = (runs(held).sum(axis=1) - 1) // 2
            prints = dict(
                zip(runs(held)[:, 0].tolist(), self._prints(segment, values[middles, PRINT], middles), strict=True)
            )
            values[:, PRINT] += lock_offsets(values[:, PRINT], held, lambda plant: prints[plant.start])
        values, held = values[rows - first], held[rows - first]
        if segment.weight < 1:
            values[:, TURN] *= np.sign(values[first, TURN] @ walk.values[first, TURN]) or 1.0
            values, held = walk.values + segment.weight * (values - walk.values), held & walk.held
        return FootTrack(values, held, np.ones(len(held), dtype=bool))

    def _prints(self, segment: Segment, poses: Floats, rows: Ints) -> Floats:
        if segment.grounded:
            return poses
        places, turns, floor = poses[:, PLACE].copy(), poses[:, TURN], segment.shifts[rows, 2]
        on_floor = np.abs(places[:, 2] - floor) < ON_FLOOR_LEGS * self.rig.leg_length
        places[on_floor, 2] = floor[on_floor]
        if self.ground is not None:
            outline = outline_of(self.rig, segment.source, self.leg)
            placed, tilts = place_on_ground(self.ground, places, quat.yaw(turns), outline, self.rig.leg_length)
            places = np.where(on_floor[:, None], placed, places)
            turns = np.where(on_floor[:, None], quat.multiply(tilts, turns), turns)
        return np.hstack([places, turns])

    def planned(self, before: Contacts | None, edits: Sequence[FootprintEdit]) -> Contacts:
        """The plants, once the user's edits have moved those that are the segments' own."""
        plants, spans = runs(self.track.held), spans_of(self.track.held, self.clip.frames)
        anchors, own = self.track.values[plants[:, 0], PLACE], self.track.spliced[plants[:, 0]]
        own &= self.track.spliced[plants[:, 1] - 1]
        if before is not None and len(before.anchors):
            anchors = np.where(own[:, None], anchors, before.anchors_of(spans))
        for plant, edit in matched_edits(edits, self.leg.control, anchors, self.rig.leg_length).items():
            if own[plant]:
                self.track.values[:, TURN] = quat.continuous(self.track.values[:, TURN])
                turn = self.track.values[plants[plant, 0], TURN]
                offset = np.r_[edit.offset, quat.multiply(turn, quat.from_yaw(edit.turn)) - turn]
                self.track = moved_plant(self.track, plants[plant, 0], offset)
        poses = self.track.values[plants[:, 0]]
        turns = quat.normalised(poses[:, TURN])
        headings = quat.unwrapped(quat.yaw(turns))
        tilts = quat.to_rotation_vector(quat.multiply(turns, quat.from_yaw(-headings)))
        return Contacts(spans, poses[:, PLACE], headings, tilts, anchors)

    def curves(self) -> dict[str, Curve]:
        clip, control, frames, (values, held, _) = self.clip, self.leg.control, self.clip.frames, self.track
        names, angles = rotation_channels(clip, control, quat.continuous(quat.normalised(values[:, TURN])))
        names, pose = part_channels(control, "location") + names, np.hstack([values[:, PLACE], angles])
        typed = typed_curves(names, frames, pose, spans_of(held, frames), self.rig.leg_length, float(clip.fps))
        return typed | self.columns.curves(frames, values[:, PRINT.stop :])

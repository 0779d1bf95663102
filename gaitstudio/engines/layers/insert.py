"""Plays a clip once with the whole body, where the character is, stepping into its stance and out again if need be."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.engines.layers.placed import Envelope, Shot, with_parts
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, Ints, length, runs, turned
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.columns import Columns, rotation_channels
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.foot_keys import typed_curves
from gaitstudio.rig.holds import held_mask, spans_of
from gaitstudio.rig.locking import lock_offsets

SAME_PLACE_LEGS, SAME_TURN_RADIANS = 0.15, np.radians(35)  # a foot this near to the clip's stance stays where it is
STEP_SECONDS, STEP_HEIGHT_LEGS = 0.3, 0.05


@dataclass(frozen=True)
class Insert:
    """A clip played once. `source` is on the walk's controls and soles, at the origin, facing the rig's own way."""

    source: Clip
    travel: tuple[float, ...]  # that it covers, in place of which it takes the path's
    envelope: Envelope

    def over(self, clip: Clip, shot: Shot) -> Clip:
        source, frames, weight = self.source, shot.frames, self.envelope.at(shot.frames)
        if not weight.any():
            return clip
        times = np.clip(
            source.start + (frames - self.envelope.first) * float(source.fps / clip.fps), source.start, source.end
        )
        rows, feet = np.flatnonzero(weight), [leg.control for leg in shot.rig.legs]
        placed = {(name, part) for name in (*feet, BODY_CONTROL) for part in ("location", "quaternion")}
        columns = Columns.of(
            [clip, source], dict.fromkeys(name for name in (*clip.parts, *source.parts) if name != ROOT_CONTROL)
        )
        columns = Columns(tuple(part for part in columns.parts if part not in placed), clip)
        values = columns.sample(clip, frames)
        values[rows] += weight[rows, None] * (columns.sample(source, times[rows]) - values[rows])

        location, rotation = self._in_world(BODY_CONTROL, times, shot)
        own = sample_part(clip, BODY_CONTROL, "location", frames), sample_rotation(clip, BODY_CONTROL, frames)
        body = {
            (BODY_CONTROL, "location"): own[0] + weight[:, None] * (location - own[0]),
            (BODY_CONTROL, "quaternion"): quat.slerp(own[1], rotation, weight),
        }
        curves: dict[str, Curve] = columns.curves(frames, values)
        for index, control in enumerate(feet):
            curves |= self._foot(clip, shot, control, times, (index + index // 2) % 2)
        return with_parts(clip.with_curves(curves), frames, body)

    def _foot(self, clip: Clip, shot: Shot, control: str, times: Floats, turn: int) -> dict[str, Curve]:
        """Feet whose `turn` is 1 step after the others."""
        frames, size, fps, envelope = shot.frames, shot.rig.leg_length, float(clip.fps), self.envelope
        theirs = sample_part(clip, control, "location", frames), sample_rotation(clip, control, frames)
        location, rotation = self._in_world(control, times, shot)
        if shot.ground is not None:
            location[:, 2] += np.nan_to_num(shot.ground.heights(location) - shot.track.position[:, 2])
        step = min(STEP_SECONDS * fps, (envelope.last - envelope.first) / 4)
        own = Envelope(envelope.first + turn * step, envelope.last - (1 - turn) * step, step, step, 1.0)
        share, weight = own.at(frames), own.at(frames) * envelope.weight
        place = theirs[0] + weight[:, None] * (location - theirs[0])
        turned_by = weight[:, None] * quat.to_rotation_vector(quat.multiply(rotation, quat.inverse(theirs[1])))
        walk_held, clip_held = held_mask(clip, control, frames), held_mask(self.source, control, times)
        held = np.where(share == 0, walk_held, np.where(share == 1, clip_held, walk_held & clip_held))
        for start, stop in runs((share > 0) & (share < 1)).tolist():
            gaps = length(location - theirs[0])[start:stop] / (SAME_PLACE_LEGS * size)
            twists = length(turned_by[start:stop]) / SAME_TURN_RADIANS
            if envelope.weight * gaps.max() > 1 or twists.max() > 1:
                arch = np.sin(np.linspace(0, np.pi, stop - start + 2)[1:-1])
                place[start:stop, 2] += STEP_HEIGHT_LEGS * size * arch * held[start:stop].mean()
                held[start:stop] = False
        _part_different_plants(held, share, theirs[0], max(round(step), 2), place, STEP_HEIGHT_LEGS * size)
        pose = np.hstack([place, quat.continuous(quat.multiply(quat.from_rotation_vector(turned_by), theirs[1]))])
        pose = _locked(pose, held, share == 0)
        names, angles = rotation_channels(clip, control, quat.normalised(pose[:, 3:]))
        spans = spans_of(held, frames)
        return typed_curves(
            part_channels(control, "location") + names, frames, np.hstack([pose[:, :3], angles]), spans, size, fps
        )

    def _in_world(self, control: str, times: Floats, shot: Shot) -> tuple[Floats, Floats]:
        source = self.source
        gone = np.outer((times - source.start) / max(source.end - source.start, 1), self.travel)
        location = shot.track.position + turned(sample_part(source, control, "location", times) - gone, shot.heading)
        return location, quat.multiply(quat.from_yaw(shot.heading), sample_rotation(source, control, times))


def _part_different_plants(held: Bools, share: Floats, theirs: Floats, step: int, place: Floats, height: float) -> None:
    """A foot that the clip holds throughout must still step, if the walk has it somewhere else afterwards."""
    inside: Ints = np.flatnonzero(share)
    if not len(inside) or inside[0] == 0 or inside[-1] + 1 == len(held):
        return
    before, after = inside[0] - 1, inside[-1] + 1
    if held[before : after + 1].all() and length(theirs[before] - theirs[after]) > 1e-6:
        rows = inside[-step:]
        held[rows] = False
        place[rows, 2] += height * np.sin(np.linspace(0, np.pi, len(rows) + 2)[1:-1])


def _locked(pose: Floats, held: Bools, untouched: Bools) -> Floats:
    """Each plant in one place: the walk's own if it reaches outside the insert, else that of its middle."""

    def place_of(rows: slice) -> Floats:
        outside = np.flatnonzero(untouched[rows])
        return pose[rows][outside[0] if len(outside) else (rows.stop - rows.start) // 2]

    return pose + lock_offsets(pose, held, place_of)

"""Keys a jump as a segment. The feet and the pose come first, and the hips then go where the mass needs them."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.engines.jump.feet import Foot, feet_of
from gaitstudio.engines.jump.poses import hips_share, pitch_of, pose_upper_body
from gaitstudio.engines.jump.setting import Setting
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Bools, Floats, interpolate_rows, smoothstep, turned
from gaitstudio.maths.signals import smooth_cover
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.columns import Columns
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL
from gaitstudio.model.sampling import motion_curves, sample_part, sample_rotation
from gaitstudio.model.segment import Segment
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.fit import held_drops
from gaitstudio.rig.foot_keys import typed_curves
from gaitstudio.rig.holds import spans_of
from gaitstudio.rig.jumping import jump_ability
from gaitstudio.rig.mass import centre_of_mass, mass_shares
from gaitstudio.rig.overreach import beyond_reach
from gaitstudio.rig.pose import carried_pose, leg_joints, solve_legs
from gaitstudio.rig.posing import Posing

AVERAGE_SECONDS = 0.8  # of the walk on each side, whose mean pose the jump starts from and ends in
RUNNING_FADE_SECONDS, RISING_SECONDS = 0.25, 0.34  # into a running take-off, and out of a running landing
DEPTH_LEGS, FOUR_LEGGED_DEPTH_LEGS, RUNNING_DEPTH_LEGS = (0.1, 0.36), (0.05, 0.17), (0.04, 0.15)
SLACK_LEGS = 0.015  # that a leg keeps at the lift-off and the landing, so that no knee locks
MAX_RISE_LEGS = 0.16  # of the centre of mass on those frames, above where it stands
TUCKED_SHARE = 0.4  # of a ledge's height, by which he lands on it with bent legs
RANGES = 1.0, 0.6, 0.3  # of the crouch and the lean, tried in turn until every held foot is reached
MAX_STRETCH_LEGS = 0.05  # that the hips may sink for a foot; it else leaves sooner, or lands later
MAX_MISS_LEGS = 0.001
ROUNDS = 3  # of placing the feet, the hips and the ends of the flight, each of which moves the others
HIP_GAIN = 1.15  # the hips go further than the centre of mass, since the feet stay behind


def jump_segments(settings: Sequence[Setting]) -> list[Segment]:
    """A walk's jumps, in order. One that the next follows at once lasts until that has faded in."""
    segments: list[Segment] = []
    for setting in reversed(settings):
        follows = segments and setting.jump.recovery and segments[0].first <= setting.jump.last + 1
        segments.insert(0, _segment(setting, segments[0].first + segments[0].fade_in + 1 if follows else None))
    return segments


def _segment(setting: Setting, until: float | None) -> Segment:
    """The jump, in the world, with a step of the walk at each end so that its feet join on exactly."""
    jump, feet, fade = setting.jump, feet_of(setting), setting.frames_in(RUNNING_FADE_SECONDS)
    opens = jump.first if jump.crouch else min(jump.push - fade, *(foot.plants[0].last - 1 for foot in feet))
    closes = jump.last if jump.recovery else max(jump.absorbed + fade, *(foot.plants[-1].first + 1 for foot in feet))
    frames, tries = np.arange(floor(opens), ceil(until or closes) + 1.0), []
    for share in RANGES[-1:] if setting.has_stiff_legs else RANGES:
        own = replace(setting, range=share)
        feet = feet if share == 1 else feet_of(own)
        clip, folded, stretched = _Keyer(own, feet, frames).keyed()
        if stretched.any():
            feet = [foot.freed(frames[rows]) for foot, rows in zip(feet, stretched.T, strict=True)]
            clip, folded, _ = _Keyer(own, feet, frames).keyed()
        tries.append((clip, folded))
        if folded < MAX_MISS_LEGS * setting.size:
            break
    fade_in = 0.7 * jump.crouch if jump.crouch else jump.push - frames[0]
    fade_out = 0.0 if until else 0.6 * jump.recovery if jump.recovery else frames[-1] - jump.absorbed - 1
    still, source = np.zeros((len(frames), 3)), min(tries, key=lambda each: each[1])[0]
    return Segment(source, frames[0], frames, still, still[:, 0], fade_in, fade_out, grounded=True)


class _Keyer:
    def __init__(self, setting: Setting, feet: list[Foot], frames: Floats) -> None:
        self.setting, self.feet, self.frames, self.rig = setting, feet, frames, setting.rig
        self.root, self.heading, self.left = setting.root(frames), setting.heading(frames), setting.left(frames)
        self.pitch = pitch_of(setting, frames)
        self.across = smoothstep((frames - setting.jump.lift_off) / (setting.jump.landing - setting.jump.lift_off))

    def keyed(self) -> tuple[Clip, float, Bools]:
        """The clip, the metres by which a leg cannot fold onto its foot, and the (frames, legs) that cannot reach."""
        setting, rig, frames = self.setting, self.rig, self.frames
        clip, hips, turns = self._average()
        standing, upright = _with_body(clip, frames, hips, turns), hips
        resting = self._mass(standing.with_curves(self._homes()))
        tilt = quat.from_axis_angle(self.left, hips_share(setting) * self.pitch)
        turns = quat.multiply(tilt, turns)
        posing = carried_pose(rig, _with_body(clip, frames, hips, turns), frames)
        turned_joints = pose_upper_body(setting, posing, frames, self.pitch, self.feet)
        clip = clip.with_curves(_rotations(posing, turned_joints))
        for foot in self.feet:
            clip = clip.with_curves(self._roll(clip, foot))
        tilt = tilt if setting.on_all_fours else np.tile(quat.IDENTITY, (len(frames), 1))
        pivot = UP * (resting - self.root)[:, 2].mean()
        ends: Floats = np.zeros(2)
        sag: Floats = np.zeros(len(frames))
        for again in range(ROUNDS):
            rise = self._rise(ends) - sag
            goal, carrier = resting + np.outer(rise, UP), self.root + np.outer(rise, UP)
            places = [foot.places(frames, carrier, tilt, pivot) for foot in self.feet]
            clip = clip.with_curves(self._steps(places))
            hips = upright + np.outer(rise, UP) if setting.has_stiff_legs or not again else hips
            for _ in range(0 if setting.has_stiff_legs else 1 + (again == ROUNDS - 1)):  # those would be torn off
                hips = hips + HIP_GAIN * (goal - self._mass(_with_body(clip, frames, hips, turns)))
            clip = _with_body(clip, frames, hips, turns)
            if again < ROUNDS - 1:
                ends, sag = self._within_reach(clip, ends, sag, again == ROUNDS - 2)
        posing = carried_pose(rig, clip, frames, leg_joints(rig))
        drops, beyond = held_drops(rig, clip, posing, frames), beyond_reach(rig, clip, posing)
        folded = float((solve_legs(rig, clip, posing, frames, {}) * (drops < 0) * ~beyond).max())
        return clip, folded, beyond | (drops > MAX_STRETCH_LEGS * setting.size)

    def _average(self) -> tuple[Clip, Floats, Floats]:
        """The walk's mean pose before the jump turning into that after it, and its hips' places and turns."""
        setting, frames, walk = self.setting, self.frames, self.setting.walk
        controls = {ROOT_CONTROL, BODY_CONTROL, *(leg.control for leg in self.rig.legs)}
        columns = Columns.of([walk], [name for name in walk.parts if name not in controls])
        span, means = np.arange(round(setting.frames_in(AVERAGE_SECONDS))), []
        for stands, edge, way in ((setting.jump.crouch, frames[0], -1), (setting.jump.recovery, frames[-1], 1)):
            at = np.clip([edge - way * stands / 3] if stands else edge + way * span, walk.start, walk.end)
            heading = setting.heading(at)
            place = turned(control_location(walk, BODY_CONTROL, at) - setting.root(at), -heading)
            turn = quat.mean(quat.multiply(quat.from_yaw(-heading), sample_rotation(walk, BODY_CONTROL, at)))
            means.append((np.r_[place.mean(axis=0), columns.sample(walk, at).mean(axis=0)], turn))
        values = interpolate_rows(np.array([mean for mean, _ in means]), self.across)
        turns = quat.slerp(*(np.tile(turn, (len(frames), 1)) for _, turn in means), self.across)  # type: ignore[call-arg]
        clip = replace(walk, curves=columns.curves(frames, values[:, 3:]), start=frames[0], end=frames[-1])
        return clip, self.root + turned(values[:, :3], self.heading), quat.multiply(quat.from_yaw(self.heading), turns)

    def _homes(self) -> dict[str, Curve]:
        curves: dict[str, Curve] = {}
        for foot in self.feet:
            names = part_channels(foot.leg.control, "location") + part_channels(foot.leg.control, "quaternion")
            values = np.hstack([self.root + turned(foot.home, self.heading), foot.turns(self.frames)])
            curves.update(zip(names, dense_curves(self.frames, values), strict=True))
        return curves

    def _steps(self, places: list[Floats]) -> dict[str, Curve]:
        curves, frames = dict[str, Curve](), self.frames
        for foot, own in zip(self.feet, places, strict=True):
            names = part_channels(foot.leg.control, "location") + part_channels(foot.leg.control, "quaternion")
            values, spans = np.hstack([own, foot.turns(frames)]), spans_of(foot.held(frames), frames)
            curves |= typed_curves(names, frames, values, spans, self.rig.leg_length, self.setting.fps)
        return curves

    def _roll(self, clip: Clip, foot: Foot) -> dict[str, Curve]:
        """The foot's roll, and toes that stay flat on the ground while its heel is up."""
        frames, walk, leg, skeleton = self.frames, self.setting.walk, foot.leg, self.rig.skeleton
        pitch, walking = foot.pitch(frames), foot.walking(frames)[:, None]
        axis = quat.rotate(quat.inverse(foot.turns(frames)), self.left)
        roll = axis * pitch[:, None] + walking * sample_part(walk, leg.control, "roll", frames)
        curves = dict(zip(part_channels(leg.control, "roll"), dense_curves(frames, roll), strict=True))
        sole = walk.soles.get(leg.control)
        for toe in (joint for joint in leg.toes if skeleton.parents[joint] == leg.foot and sole is not None):
            assert sole is not None
            name, own_axes = skeleton.names[toe], quat.multiply(sole.flat_rotation, skeleton.rest_rotation[toe])
            down = smooth_cover(foot.held(frames) * 1.0, 1) * (not self.setting.on_all_fours)
            bend = quat.from_axis_angle(quat.rotate(quat.inverse(own_axes), axis), -pitch * down)
            turns = quat.multiply(bend, sample_rotation(clip, name, frames))
            turns = quat.continuous(quat.slerp(turns, sample_rotation(walk, name, frames), walking[:, 0]))
            curves.update(zip(part_channels(name, "quaternion"), dense_curves(frames, turns), strict=True))
        return curves

    def _mass(self, clip: Clip) -> Floats:
        posing = carried_pose(self.rig, clip, self.frames, [*mass_shares(self.rig), *leg_joints(self.rig)])
        solve_legs(self.rig, clip, posing, self.frames, {})
        return centre_of_mass(self.rig, lambda joint: posing.world(joint).position)

    def _rise(self, ends: Floats) -> Floats:
        """The centre of mass above where it would stand, given that at the lift-off and the landing."""
        setting, jump, size = self.setting, self.setting.jump, self.setting.size
        gravity, flight = self.rig.gravity / setting.fps**2, jump.landing - jump.lift_off
        climb = float(np.diff(setting.root(np.array([jump.lift_off, jump.landing]))[:, 2])[0]) / flight
        speeds = (ends[1] - ends[0]) / flight + gravity * flight / 2 * np.array([1, -1])
        depths = []
        for stands, end, speed, frames in zip(
            (jump.crouch, jump.recovery),
            ends,
            np.abs(speeds + climb),
            (jump.lift_off - jump.push, jump.absorbed - jump.landing),
            strict=True,
        ):
            limits = FOUR_LEGGED_DEPTH_LEGS if setting.on_all_fours else DEPTH_LEGS if stands else RUNNING_DEPTH_LEGS
            depths.append(
                float(
                    np.clip(speed * frames / (1.7 if stands else 2) - end, *np.multiply(limits, size * setting.range))
                )
            )
        # A hard landing is over sooner, or the curve would dip below its lowest key.
        stopped = min(jump.absorbed, jump.landing + 2.6 * (depths[1] + ends[1]) / max(-speeds[1] - climb, 1e-9))
        rising = setting.frames_in(RISING_SECONDS)
        keys = [
            (jump.first if jump.crouch else jump.push - rising, 0.0, 0.0, 0.0),
            (jump.push, -depths[0], 0.0, 0.0),
            (jump.lift_off, ends[0], speeds[0] + climb, speeds[0]),
            (jump.landing, ends[1], speeds[1], speeds[1] + climb),
            (max(stopped, jump.landing + 1), -depths[1], 0.0, 0.0),
            (jump.last if jump.recovery else jump.absorbed + rising, 0.0, 0.0, 0.0),
        ]
        return _hermite(np.array(keys), self.frames)

    def _within_reach(self, clip: Clip, ends: Floats, sag: Floats, final: bool) -> tuple[Floats, Floats]:
        """Heights at the flight's ends that all but straighten the legs, and how far to sink for the other plants."""
        setting, jump, frames, size = self.setting, self.setting.jump, self.frames, self.setting.size
        needs = (
            held_drops(self.rig, clip, carried_pose(self.rig, clip, frames, leg_joints(self.rig)), frames).max(axis=1)
            + SLACK_LEGS * size
        )
        rows = (np.array([jump.lift_off, setting.touchdown]) - frames[0]).astype(int)
        fallen = np.array([0.0, max(setting.touchdown - jump.landing, 0) * setting.vertical_speeds[1] / setting.fps])
        highest = MAX_RISE_LEGS * size + jump_ability(self.rig).half_stance * np.sin(np.abs(self.pitch[rows]))
        highest[1] -= TUCKED_SHARE * max(jump.end[2] - jump.start[2], 0.0)
        ends = np.clip(
            ends - np.maximum(needs[rows], -size) - fallen / 2, -0.2 * size, np.maximum(highest, -0.2 * size)
        )
        if final:
            grounded = (frames < jump.lift_off - 1) | (frames > setting.touchdown + 1)
            away = smoothstep(np.maximum(jump.lift_off - frames, frames - jump.landing) / setting.frames_in(0.1))
            sag = smooth_cover(np.clip(needs, 0, 0.2 * size) * grounded, setting.frames_in(0.1)) * away
        return ends, sag


def _hermite(keys: Floats, frames: Floats) -> Floats:
    """A cubic through rows of (frame, value, slope arriving, slope leaving), which is exact for a parabola."""
    times, values, arriving, leaving = keys.T
    piece = (np.searchsorted(times, frames, "right") - 1).clip(0, len(times) - 2)
    span = np.diff(times)[piece]
    t = ((frames - times[piece]) / span).clip(0, 1)
    bulge = span * t * (1 - t) * ((1 - t) * leaving[piece] - t * arriving[piece + 1])
    return values[piece] + smoothstep(t) * np.diff(values)[piece] + bulge


def _with_body(clip: Clip, frames: Floats, places: Floats, turns: Floats) -> Clip:
    names = part_channels(BODY_CONTROL, "location") + part_channels(BODY_CONTROL, "quaternion")
    keys = dense_curves(frames, np.hstack([places, quat.continuous(turns)]))
    return clip.with_curves(dict(zip(names, keys, strict=True)))


def _rotations(posing: Posing, joints: list[int]) -> dict[str, Curve]:
    curves = motion_curves(posing.skeleton, posing.motion(), sorted(set(joints))) if joints else {}
    return {name: curve for name, curve in curves.items() if ".quaternion." in name}

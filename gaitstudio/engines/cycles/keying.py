"""Puts a baked animation onto foot and body controls with sparse, typed keys."""

import itertools
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Curve, CycleMode, Interpolation, KeyType, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import place_all
from gaitstudio.engines.cycles.loops import repeated
from gaitstudio.engines.cycles.stances import reachable_place
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    Bools,
    Floats,
    Ints,
    eased_between,
    length,
    loop_rows,
    runs,
    turned,
)
from gaitstudio.maths.signals import smoothed, worst_between
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import BODY_CONTROL, Leg, Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.controls import body_rest
from gaitstudio.rig.foot_keys import plant_types
from gaitstudio.rig.footing import rolled_foot
from gaitstudio.rig.ik import Limb, limb_of
from gaitstudio.rig.locking import lock_offsets
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.softening import SPARE_ACCELERATION_LEGS, TOLERATED_SHARE
from gaitstudio.rig.soles import measure_soles
from gaitstudio.rig.travel import leave_root_behind

KEY_SECONDS = 0.1  # between keys: close enough to keep a swing's shape, far enough apart to edit
KEY_TOLERANCE = 0.02  # legs, or radians, by which a curve may miss the source before it gets another key
# A swinging sole's height has a corner where it tips from toe to heel. Keys that round it off put a jolt in the ankle.
FOOT_HEIGHT_TOLERANCE_LEGS = 0.008
LANDING_SECONDS = 1 / 30
FLICK_PASSES = 4
MIN_SWING_LEGS = 0.03  # legs that every swing of a cycle clears
MIN_STEP_LEGS = 0.08  # a foot that stays low and moves less far has only slid


def require_free_legs(rig: Rig) -> None:
    """Refuse a rig that cannot be given foot controls."""
    if not rig.legs:
        raise GaitError("No legs were found on this rig. Add them in the Rig panel by picking each foot joint.")
    if own := [leg.control for leg in rig.legs if leg.control in rig.skeleton.indices]:
        raise GaitError(
            f"This rig moves its feet with its own controls, such as {own[0]}. "
            "Key those on the spot, type their keys EXTREME and JITTER, and unpack that clip."
        )


def with_controls(rig: Rig, clip: Clip, planted: Bools) -> Clip:
    """A clip that travels, or stands, with its feet locked wherever the (frames, legs) mask says."""
    require_free_legs(rig)
    motion = solve_clip(rig, clip)
    soles = measure_soles(rig, motion)[0]
    curves = keyed_motion(rig, motion, soles, planted)
    plain = {name: clip.curves[name] for name in clip.plain_channels}
    return replace(clip, curves=curves | plain, soles=soles, rotation_orders={}, muted=frozenset(), pristine=False)


def keyed_motion(
    rig: Rig, motion: Motion, soles: dict[str, Sole], planted: Bools, dense: bool = False
) -> dict[str, Curve]:
    """`dense` keys every frame, which is exact and quick, for a clip that nobody will edit."""
    return _Keyer(rig, motion, np.zeros(3), None, dense=dense).curves(soles, planted)


def cycle_curves(
    rig: Rig, loop: Motion, soles: dict[str, Sole], planted: Bools, ground_move: Floats, splayed: bool = False
) -> dict[str, Curve]:
    """Key a closed loop on the spot, over a floor at height 0 that moves by `ground_move` each frame.

    `splayed` is for soles that were measured on another clip: the way that each foot points here goes on its control.
    """
    period = len(loop) - 1
    # The middle one of three repeats has whole plants and swings on both sides of its seam.
    planted = planted[loop_rows(len(loop), 3)]
    return _Keyer(rig, repeated(loop, 3), ground_move, period, splayed).curves(soles, planted)


@dataclass(frozen=True)
class _Keyer:
    rig: Rig
    motion: Motion
    ground_move: Floats
    period: int | None
    splayed: bool = False
    dense: bool = False

    @property
    def kept(self) -> Ints:
        """The rows of the motion that the curves cover."""
        return np.arange(len(self.motion)) if self.period is None else np.arange(self.period, 2 * self.period + 1)

    @property
    def frames(self) -> Floats:
        return self.motion.frames[: len(self.kept)]

    @property
    def cycle(self) -> CycleMode:
        return CycleMode.NONE if self.period is None else CycleMode.REPEAT

    def curves(self, soles: dict[str, Sole], planted: Bools) -> dict[str, Curve]:
        rig, posing = self.rig, Posing(self.rig.skeleton, self.motion)
        curves: dict[str, Curve] = {}
        for leg, held in zip(rig.legs, planted.T, strict=True):
            curves |= self._foot(posing, leg, soles[leg.control], held)
        curves |= self._body(posing)
        for leg in rig.legs:  # the control turns the foot now
            posing.place(leg.foot, rotation=self._rest_rotation(posing, leg.foot))
        rest = replace(posing.motion().take(self.kept), frames=self.frames)
        return curves | {name: self._looped(curve) for name, curve in motion_curves(rig.skeleton, rest).items()}

    def _rest_rotation(self, posing: Posing, joint: int) -> Floats:
        skeleton = self.rig.skeleton
        return quat.multiply(posing.world(int(skeleton.parents[joint])).rotation, skeleton.rest_rotation[joint])

    def _looped(self, curve: Curve) -> Curve:
        return curve if self.period is None else replace(curve, cycle_before=self.cycle, cycle_after=self.cycle)

    def _body(self, posing: Posing) -> dict[str, Curve]:
        """Takes the body's movement off the joints and onto its control."""
        pivot, rest = body_rest(self.rig)
        body = posing.world(self.rig.body or 0)
        turn = quat.multiply(body.rotation, quat.inverse(rest))
        undo = quat.inverse(turn)
        leave_root_behind(self.rig, posing, pivot - quat.rotate(undo, body.position), undo)
        values = np.hstack([body.position[self.kept], quat.to_euler_track(turn[self.kept])])
        return self._keyed(BODY_CONTROL, values, self._spread([0, len(values) - 1]), np.zeros((0, 2)))

    def _foot(self, posing: Posing, leg: Leg, sole: Sole, held: Bools) -> dict[str, Curve]:
        foot, stances = posing.world(leg.foot), runs(held)
        turn = quat.multiply(foot.rotation, quat.inverse(sole.flat_rotation))
        yaw: Floats = np.zeros(len(held))
        if self.period is None and held.any():
            known = quat.unwrapped(quat.yaw(turn[held]))
            middles = np.cumsum(np.diff(stances)[:, 0]) - (np.diff(stances)[:, 0] + 1) // 2
            yaw = eased_between(np.repeat(known[middles], np.diff(stances)[:, 0])[:, None], held)[:, 0]
        elif self.splayed and held.any():
            yaw = yaw + quat.yaw(turn[held][length(turn[held, 1:3]).argmin()])
        roll = quat.to_rotation_vector(quat.multiply(quat.from_yaw(-yaw), turn))
        roll = roll if self.period is None else self._without_flicks(posing, leg, sole, roll, held)

        def footprint(standing: Bools) -> Floats:
            return foot.position - turned(rolled_foot(posing, leg, sole, roll, standing).ankle, yaw)

        standing = self._standing(location := footprint(held), held)
        limb = limb_of(self.rig, posing, leg) if self.period is not None and len(leg.chain) > 1 else None
        location = self._locked(location if standing is held else footprint(standing), standing, limb)

        edges = np.concatenate([stances[:, 0], stances[:, 1] - 1]) - self.kept[0]
        knots = sorted({0, len(self.kept) - 1, *edges[(edges > 0) & (edges < len(self.kept))].tolist()})
        values = np.column_stack([location, 0 * yaw, 0 * yaw, yaw])[self.kept]
        plants = (stances - [0, 1]).astype(float) - self.kept[0]
        curves = self._keyed(leg.control, values, self._spread(knots), plants)
        rolls = map(self._looped, dense_curves(self.frames, roll[self.kept]))
        return curves | dict(zip(part_channels(leg.control, "roll"), rolls, strict=True))

    def _without_flicks(self, posing: Posing, leg: Leg, sole: Sole, roll: Floats, held: Bools) -> Floats:
        """Ease the roll of a foot that flicks over a sliding tip. With the tip held, it would whip the ankle."""
        own, inside = length(np.diff(posing.world(leg.foot).position, 2, axis=0)).max(), held[:-2] & held[2:]
        most = TOLERATED_SHARE * own + SPARE_ACCELERATION_LEGS * self.rig.leg_length / float(self.motion.fps) ** 2
        for _ in range(FLICK_PASSES):
            jolts = length(np.diff(rolled_foot(posing, leg, sole, roll, held).ankle, 2, axis=0))
            if not (whipped := inside & (jolts > most)).any():
                break
            roll = roll + np.minimum(2 * smoothed(np.pad(whipped * 1.0, 1), 1), 1)[:, None] * (smoothed(roll, 1) - roll)
        return roll

    def _standing(self, location: Floats, held: Bools) -> Bools:
        """`held`, with the breaks in which the foot takes no step. Freed there, it stays on its footprint."""
        on_ground, standing = location - np.arange(len(held))[:, None] * self.ground_move, held
        for start, stop in runs(~held).tolist():
            if start > 0 and stop < len(held):
                span = np.ptp(on_ground[start - 1 : stop + 1], axis=0) / self.rig.leg_length
                if length(span[:2]) < MIN_STEP_LEGS and span[2] < MIN_SWING_LEGS / 2:
                    standing = standing.copy()
                    standing[start:stop] = True
        return standing

    def _locked(self, location: Floats, held: Bools, limb: Limb | None) -> Floats:
        """Each stance goes exactly with the ground, and the swings take up the difference."""
        if not held.any():
            return location
        on_ground = location - np.arange(len(held))[:, None] * self.ground_move

        def place_of(rows: slice) -> Floats:
            if limb is not None:
                return reachable_place(on_ground, rows, limb, self.ground_move, self.rig.leg_length)
            return on_ground[rows].mean(axis=0) * [1, 1, self.period is None]  # a cycle's floor is at 0

        location = location + lock_offsets(on_ground, held, place_of)
        if self.period is not None:
            on_ground = location - np.arange(len(held))[:, None] * self.ground_move
            for start, stop in runs(~held):
                if stop < len(held):  # a foot keyed by eye often lands at speed, which its lock would stop dead
                    left = np.arange(stop - start, 0.0, -1)
                    braking = left * np.exp(-left / (LANDING_SECONDS * float(self.motion.fps)))
                    location[start:stop, :2] += np.outer(braking, on_ground[stop] - on_ground[stop - 1])[:, :2]
                arch = np.sin(np.linspace(0, np.pi, stop - start + 2)[1:-1]) ** 2
                location[start:stop, 2] = np.maximum(
                    location[start:stop, 2], MIN_SWING_LEGS * self.rig.leg_length * arch
                )
        return location

    def _spread(self, knots: list[int]) -> Ints:
        """The knots, with keys spread evenly between them."""
        spacing = max(KEY_SECONDS * float(self.motion.fps), 1.0)
        parts = [np.linspace(a, b, max(round((b - a) / spacing), 1) + 1) for a, b in itertools.pairwise(knots)]
        return np.unique(np.round(np.concatenate([knots, *parts])).astype(int))

    def _keyed(self, control: str, values: Floats, keys: Ints, plants: Floats) -> dict[str, Curve]:
        """Location and rotation curves through (frames, 6) values, with more keys where they would miss.

        `plants` is (plants, 2): the first and last row of each.
        """
        names = part_channels(control, "location") + part_channels(control, "rotation")
        if self.dense:
            kinds = plant_types(np.arange(len(values), dtype=float), plants).astype(np.uint8)
            return {
                name: replace(curve, types=kinds)
                for name, curve in zip(names, dense_curves(self.frames, values), strict=True)
            }
        tolerance = KEY_TOLERANCE * np.repeat([self.rig.leg_length, 1.0], 3)
        if len(plants):
            tolerance[2] = FOOT_HEIGHT_TOLERANCE_LEGS * self.rig.leg_length
        while True:
            types = plant_types(keys * 1.0, plants)
            holding = np.append(types[1:] == KeyType.JITTER, False)
            modes = np.where(holding, Interpolation.LINEAR, Interpolation.BEZIER)
            keyed = partial(make_curve, self.frames[keys], types=types, interpolation=modes, cycle=self.cycle)
            curves = place_all([keyed(column, place=False) for column in values[keys].T])
            errors = np.abs(np.array([evaluate(curve, self.frames) for curve in curves]).T - values) / tolerance
            more = np.setdiff1d(worst_between(errors.max(axis=1), keys), keys)
            if not len(more):
                return dict(zip(names, curves, strict=True))
            keys = np.union1d(keys, more)

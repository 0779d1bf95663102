"""Two legs take stairs a tread a step, or several if they are in a hurry."""

from typing import NamedTuple

import numpy as np

from gaitstudio.engines.unpack.gait_set.cadence import Cadence, restepped
from gaitstudio.engines.unpack.gait_set.trajectory import GaitTrajectory
from gaitstudio.maths.arrays import Floats, distance_along, dot, unit
from gaitstudio.maths.signals import smoothed
from gaitstudio.rig.climbing import flights_along
from gaitstudio.rig.footprints import ROLL_MARGIN_LEGS
from gaitstudio.rig.ground import Ground

MAX_STEP_SHARE = 1.15  # of the cycles' own step. A deeper tread takes more than one
MAX_HURRY = 1.6  # times the cycles' own cadence, beyond which treads are skipped
MAX_STEP_RISE_LEGS = 0.55  # no tread is skipped if the step would then be higher
MAX_ACROSS = 0.85  # the sine of the angle to the cycles' own way. Going sideways, the feet share each tread
MAX_OVERHANG_TREADS = 0.25  # by which a sole is aimed off the middle. Any more, and a late step takes the next tread
EASING_SECONDS = 0.25


class Stairs(NamedTuple):
    """In rows of the trajectory."""

    steps: tuple[Floats, ...]  # for each flight, when each foot in turn is to be in mid-stance
    way: Floats  # on each row: 1 on stairs that go up, -1 on those that go down, and else 0


def on_stairs(
    trajectory: GaitTrajectory, cadence: Cadence, ground: Ground | None, leg_length: float, sole_length: float
) -> tuple[Cadence, Stairs]:
    """The cadence that fits the treads, and when they are to be stood on."""
    position, way, steps = trajectory.route.position, np.zeros(len(cadence.rate)), []
    if ground is None or cadence.duty.shape[1] != 2:
        return cadence, Stairs((), way)
    covered, rows = distance_along(position * [1, 1, 0]), np.arange(len(way))
    speed, rate = np.gradient(covered), cadence.brisk_rate.copy()
    for treads, rises in flights_along(ground, position, leg_length):
        ends = np.searchsorted(covered, treads[[0, -1]]).clip(0, len(way) - 1)
        on, tread = slice(ends[0], ends[1] + 1), float(np.diff(treads).mean())
        middle, moving = int(np.interp(treads.mean(), covered, rows)), speed[on] @ speed[on] / speed[on].sum()
        longest = MAX_STEP_SHARE * cadence.own_stride[middle] / 2
        if tread > longest or cadence.across[middle] > MAX_ACROSS:
            continue
        riser = np.ptp(position[on, 2]) / (len(treads) - 1)
        needed = np.ceil(moving * cadence.own_frames[middle] / (2 * tread * MAX_HURRY))
        each = max(int(min(needed, longest / tread, MAX_STEP_RISE_LEGS * leg_length / (riser + 1e-9))), 1)
        lead = dot(cadence.homes[middle].mean(axis=0), unit(trajectory.velocity[middle]))
        # A long sole lies with one end at the riser, and the other out over the tread below.
        overhang = np.clip((sole_length - tread) / 2 + ROLL_MARGIN_LEGS * leg_length, 0, MAX_OVERHANG_TREADS * tread)
        lead += overhang if rises else -overhang
        steps.append(np.interp(treads[::each] - lead, covered, rows))
        rate[on] = moving / (2 * each * tread)
        way[slice(*np.searchsorted(covered, treads[[0, -1]] + [-tread / 2, tread / 2]))] = 1 if rises else -1
    if not steps:
        return cadence, Stairs((), way)
    radius = EASING_SECONDS * trajectory.fps
    rate = cadence.brisk_rate + smoothed(rate - cadence.brisk_rate, radius)
    return restepped(cadence, rate), Stairs(tuple(steps), way)

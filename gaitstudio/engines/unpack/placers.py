"""Where a control is in the world, given a frame of the result and a phase of the cycle."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.engines.unpack.inputs import Control, WalkCycle
from gaitstudio.engines.unpack.pacing import Pacing, RootRoute
from gaitstudio.engines.unpack.plants import Replanted
from gaitstudio.engines.unpack.stances import footprint_phases, in_stance, lowest_heights, on_ground, stance_phases
from gaitstudio.engines.unpack.timing import TimeWarp
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Bools, Floats, Ints, cross, interpolate_rows, length, smoothstep

MIN_LIFT_SHARE = 0.45  # of the cycle's own, for the shortest steps
FULL_STEP_SHARE = 0.7  # the share of the cycle's stride from which a foot lifts and rolls in full
TIMELY_HEIGHT_SHARE = 0.75  # of a swing's change of level goes by time, and the rest by the ground that it has covered


@dataclass(frozen=True, eq=False)
class RootRelativePlacer:
    """Places a control as keyed: the root's movement and turning are added to the control's own."""

    cycle: WalkCycle
    control: Control
    pacing: Pacing
    route: RootRoute
    plants: Replanted | None = None  # if the terrain or the user moves a foot's plants

    @property
    def home(self) -> Floats:
        return self.cycle.homes[self.control.name]

    def location(self, frames: Floats, phases: Floats) -> Floats:
        pacing, own = self.pacing, self.cycle.location(self.control, phases) - self.home
        if self.control.foot:
            ahead = self.cycle.heading
            own -= np.outer((1 - pacing.sample(pacing.stride, frames)) * (own @ ahead), ahead)
        else:
            own *= pacing.sample(pacing.amplitude, frames)[:, None]
        world = self.route.at(frames).carry(self.home + own)
        if self.plants is None:
            return world
        plant, share = self.plants.placed.locate(frames)
        return world + self.plants.shift(plant + smoothstep(share))

    def rotation(self, frames: Floats, phases: Floats) -> Floats:
        own, amplitude = self.cycle.rotation(self.control, phases), self.pacing.sample(self.pacing.amplitude, frames)
        if not self.control.foot and amplitude.min() < 1 - 1e-9:
            own = quat.slerp(quat.mean(self.cycle.rotation(self.control, self.cycle.even_phases)), own, amplitude)
        world = quat.multiply(self.route.at(frames).rotation, own)
        if self.plants is None:
            return world
        plant, share = self.plants.placed.locate(frames)
        return self.plants.turn(world, plant + smoothstep(share))


@dataclass(frozen=True, eq=False)
class Footfalls:
    """Each plant in the cycle's own terms, for a foot that goes from footprint to footprint."""

    middles: Floats  # the frame of mid-stance, at which the root's pose gives the footprint
    homes: Floats  # (plants, 3): the footprint in the root's space at that moment
    edges: Floats  # (plants, 2, 3): where the cycle, on a straight line at its own speed, has the foot land and lift
    steady: Bools  # (plants - 1,): the swing after it plays one way and covers ground


def footfalls(cycle: WalkCycle, control: Control, pacing: Pacing, timing: TimeWarp) -> Footfalls:
    foot_length = 2 * control.foot.sole.half_length if control.foot else 0.0
    phases = pacing.phase_at(timing.exact.reshape(-1, 2))
    middles = pacing.frames_at(pacing.sample(pacing.distance, timing.frames.reshape(-1, 2)).mean(axis=1))
    edges = on_ground(cycle, control, phases.ravel()).reshape(-1, 2, 3)
    held = edges[np.arange(len(edges)), phases.argmin(axis=1)]  # what the EXTREME key remembers
    homes = held - np.outer(phases.mean(axis=1), cycle.heading * cycle.metres_per_phase)
    homes[:, 2] = lowest_heights(cycle, control, phases)
    # Feet that point different ways need a wider stance, or their heels meet.
    turn = np.minimum(np.abs(np.gradient(pacing.sample(pacing.route.heading, middles))), np.pi / 2)
    side = cross(UP, cycle.heading)
    homes += np.outer(np.sign(homes @ side) * foot_length * np.sin(turn / 4) / 2, side)
    covered = np.abs((edges[1:, 0] - edges[:-1, 1]) @ cycle.heading)
    return Footfalls(middles, homes, edges, covered > 0.05 * cycle.stride.distance)


@dataclass(frozen=True, eq=False)
class FootprintPlacer:
    """A footprint is the root's pose at mid-stance, and a swing follows the path from one to the next."""

    cycle: WalkCycle
    control: Control
    pacing: Pacing
    route: RootRoute
    plants: Replanted
    skipped: Bools
    falls: Footfalls

    @cached_property
    def sizes(self) -> Floats:
        """For each swing, from 0 if it is skipped to 1 for a full step."""
        taken = length(np.diff(self.plants.planned.positions, axis=0))
        own = np.maximum(length(np.diff(self.falls.edges[:, 0], axis=0)), self.cycle.stride.distance / 4)
        return np.minimum(taken / own / FULL_STEP_SHARE, 1) * ~self.skipped[1:]

    def weight(self, frames: Floats) -> Floats:
        """How much of the cycle's roll the foot shows."""
        times = self.plants.placed.spans.ravel()[1:-1]
        sizes = np.repeat(self.sizes, 2)
        # A foot that is about to stand comes flat within its last stance, and stays so until its next step.
        return np.interp(frames, times, sizes)

    def freed(self, frames: Floats, phases: Floats) -> Bools:
        """Where the cycle's keys free the foot between two holds on one footprint. A standing foot stays held."""
        cycle, control = self.cycle, self.control
        stances, footprints = stance_phases(cycle, control), footprint_phases(cycle, control)
        if len(stances) == len(footprints):
            return np.zeros(len(frames), dtype=bool)
        return in_stance(cycle, footprints, phases) & ~in_stance(cycle, stances, phases) & (self.weight(frames) > 0.5)

    def _swing(self, frames: Floats, phases: Floats) -> tuple[Ints, Floats, Floats]:
        """The plant before, the share of the way to the next, and the foot's departure from that way."""
        plant, elapsed = self.plants.placed.locate(frames)
        falls, ahead = self.falls, self.cycle.heading
        here, lift, land = on_ground(self.cycle, self.control, phases), falls.edges[plant, 1], falls.edges[plant + 1, 0]
        span = (land - lift) @ ahead
        own = np.clip((here - lift) @ ahead / np.where(np.abs(span) < TINY, 1.0, span), 0, 1)
        swinging, steady = (elapsed > 0) & (elapsed < 1), falls.steady[plant]
        share = np.where(swinging & steady, own, smoothstep(elapsed))
        departure = here - lift - (land - lift) * share[:, None]
        departure -= np.outer((departure @ ahead) * ~steady, ahead)
        size = self.sizes[plant]
        departure *= size[:, None]
        departure[:, 2] = (here[:, 2] - interpolate_rows(falls.homes[:, 2], plant + share)) * (
            MIN_LIFT_SHARE + (1 - MIN_LIFT_SHARE) * size
        )
        departure *= swinging[:, None]
        freed = self.freed(frames, phases) & ~swinging
        departure[freed, 2] = np.maximum(here[:, 2] - falls.homes[plant + (elapsed > 0), 2], 0)[freed]
        return plant, share, departure

    def _root(self, plant: Ints, share: Floats) -> Floats:
        """The frame on which the root is as far between the two plants as the foot is."""
        distances = self.pacing.sample(self.pacing.distance, self.falls.middles)
        return self.pacing.frames_at(interpolate_rows(distances, plant + share))

    def location(self, frames: Floats, phases: Floats) -> Floats:
        plant, share, departure = self._swing(frames, phases)
        root = self.route.at(self._root(plant, share))
        # A foot that whips forward must not take all of a flight's rise or fall in the same instant.
        timely = self.route.at(self._root(plant, self.plants.placed.locate(frames)[1])).position[:, 2]
        root = root.at_height(root.position[:, 2] + TIMELY_HEIGHT_SHARE * (timely - root.position[:, 2]))
        return root.carry(interpolate_rows(self.falls.homes, plant + share) + departure) + self.plants.shift(
            plant + share
        )

    def rotation(self, frames: Floats, phases: Floats, free: Bools) -> Floats:
        """Where its keys leave it `free`, a planted foot turns with the root."""
        plant, elapsed = self.plants.placed.locate(frames)
        share = smoothstep(elapsed)
        root = np.where(free, frames, self._root(plant, share))
        world = quat.multiply(self.route.at(root).rotation, self.cycle.rotation(self.control, phases))
        return self.plants.turn(world, plant + share)

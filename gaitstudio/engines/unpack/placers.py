"""Where a control is in the world, given a frame of the result and a phase of the cycle."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.unpack.inputs import Control, WalkCycle
from gaitstudio.engines.unpack.pacing import Pacing, RootRoute
from gaitstudio.engines.unpack.plants import Replanted
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, smoothstep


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
        elif pacing.amplitude is not None:
            own *= pacing.sample(pacing.amplitude, frames)[:, None]
        world = self.route.at(frames).carry(self.home + own)
        if self.plants is None:
            return world
        plant, share = self.plants.placed.locate(frames)
        return world + self.plants.shift(plant + smoothstep(share))

    def rotation(self, frames: Floats, phases: Floats) -> Floats:
        own, pacing = self.cycle.rotation(self.control, phases), self.pacing
        if pacing.amplitude is not None and (amplitude := pacing.sample(pacing.amplitude, frames)).min() < 1 - 1e-9:
            own = quat.slerp(quat.mean(self.cycle.rotation(self.control, self.cycle.even_phases)), own, amplitude)
        world = quat.multiply(self.route.at(frames).rotation, own)
        if self.plants is None:
            return world
        plant, share = self.plants.placed.locate(frames)
        return self.plants.turn(world, plant + smoothstep(share))

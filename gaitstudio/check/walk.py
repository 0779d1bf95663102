"""What the check is given, and what it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.check.feet import foot_shape
from gaitstudio.check.slide import Plants
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Bools, Floats, Ints, owners_and_ranks
from gaitstudio.model.clip import Sole
from gaitstudio.model.motion import Motion, rest_matrices, with_ancestors, world_matrices
from gaitstudio.model.rig import Leg, Rig


class Fault(Enum):
    """Causes come before their symptoms."""

    OFF_TERRAIN = auto()
    IN_THE_AIR = auto()
    OFF_THE_FLOOR = auto()
    BURIED = auto()
    CLIFF = auto()
    NEVER_STEPS = auto()
    STRAYS = auto()
    OUT_OF_REACH = auto()
    HOVERS = auto()
    SINKS = auto()
    SCUTTLES = auto()
    DOUBLE_STEPS = auto()
    MISSES_A_PLANT = auto()
    FLOATS = auto()
    UNSUPPORTED = auto()
    TEARS = auto()
    SLIDES = auto()
    STUBS = auto()
    CROSSES = auto()
    POPS = auto()
    BRUSHES = auto()


class Seen(NamedTuple):
    """A fault of one leg, or of the whole character."""

    fault: Fault
    sizes: Floats  # (frames,): how large it is, in its own unit; 0 where it is absent or too small to see
    control: str | None = None  # of the foot
    thing: str = ""  # the object of the set that it concerns


@dataclass(frozen=True, eq=False)
class Finished:
    """A solved motion, and what is claimed for its feet."""

    rig: Rig
    motion: Motion
    plants: Mapping[Leg, Plants]
    soles: Mapping[str, Sole] = field(default_factory=dict)  # by control, as measured on the source clip

    @property
    def fps(self) -> float:
        return float(self.motion.fps)

    @cached_property
    def trunk(self) -> list[int]:
        """The body joint, and the joint on it that rests highest."""
        if self.rig.body is None:
            return []
        joints = [self.rig.body, *self.rig.skeleton.descendants(self.rig.body)]
        return [self.rig.body, joints[int(rest_matrices(self.rig.skeleton)[joints, 2, 3].argmax())]]

    @cached_property
    def _world(self) -> dict[int, Floats]:
        joints = {joint for leg in self.plants for joint in (*leg.chain, leg.foot, *leg.toes)}
        joints |= {joint for leg in self.plants for joint in foot_shape(self.rig, leg).joints.tolist()}
        needed = with_ancestors(self.rig.skeleton, joints | {*self.trunk})
        return dict(zip(needed, world_matrices(self.rig.skeleton, self.motion, needed).swapaxes(0, 1), strict=True))

    def matrices(self, joint: int) -> Floats:
        """(frames, 4, 4), for a joint of a leg or of the trunk."""
        return self._world[joint]

    def place(self, joint: int) -> Floats:
        return self._world[joint][:, :3, 3]

    def foot_points(self, leg: Leg, rows: Ints) -> Floats:
        """(rows, points, 3): the outline of the foot's skin, or else its joints."""
        shape = foot_shape(self.rig, leg)
        points = np.empty((len(rows), len(shape.joints), 3))
        for joint in set(shape.joints.tolist()):
            world, mine = self._world[joint][rows], shape.joints == joint
            points[:, mine] = transform.placed(world[:, :3, 3], world[:, :3, :3], shape.points[mine])
        return points

    def held(self, leg: Leg) -> Bools:
        return self.over(self.plants[leg].rows, 1.0) > 0

    def over(self, spans: Ints, sizes: Floats | float) -> Floats:
        """(frames,): each size through its (start, stop) span of rows, and 0 elsewhere."""
        span, rank = owners_and_ranks(spans[:, 1] - spans[:, 0])
        spread = np.zeros(len(self.motion))
        spread[spans[span, 0] + rank] = np.broadcast_to(sizes, len(spans))[span]
        return spread


def above(sizes: Floats, limit: Floats | float) -> Floats:
    return np.where(sizes > limit, sizes, 0.0)

"""The gaits that suit a number of legs. Speeds are Froude numbers: speed² / (gravity * hip height)."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.maths.arrays import Floats


@dataclass(frozen=True)
class Gait:
    name: str
    froude: float
    takeover: float | None  # the Froude number from which it is used
    duty: float  # the share of a stride that a foot is down
    lift: float  # of a swing, in hip heights
    bob: float  # of the body to each side of its mean, in hip heights
    landings: tuple[float, ...] = ()  # in strides: left and right hind, left and right fore
    wave: float = 0.5  # on more legs: the strides from one leg's landing to that of the next on its side

    @property
    def runs(self) -> bool:
        return self.duty < 0.5

    @property
    def gallops(self) -> bool:
        return len(self.landings) == 4 and self.landings[1] < 0.3


TWO_LEGS = (Gait("Walk", 0.2, None, 0.62, 0.035, 0.016, (0, 0.5)), Gait("Run", 1.3, 0.5, 0.34, 0.27, 0.04, (0, 0.5)))
FOUR_LEGS = (
    Gait("Walk", 0.13, None, 0.66, 0.08, 0.008, (0, 0.5, 0.22, 0.72)),
    Gait("Trot", 0.9, 0.4, 0.4, 0.16, 0.022, (0, 0.5, 0.5, 0)),
    Gait("Gallop", 3.6, 2.2, 0.24, 0.24, 0.045, (0, 0.13, 0.33, 0.47)),
)
MORE_LEGS = (
    Gait("Creep", 0.035, None, 0.76, 0.12, 0.006, wave=0.3),
    Gait("Walk", 0.1, 0.055, 0.57, 0.16, 0.012),
    Gait("Run", 0.6, 0.3, 0.45, 0.2, 0.02),
)


def gaits_for(legs: int) -> tuple[Gait, ...]:
    return {2: TWO_LEGS, 4: FOUR_LEGS}.get(legs, MORE_LEGS)


def landings_of(gait: Gait, homes: Floats) -> Floats:
    """For feet at (legs, 2) places ahead and to the left, when in the stride each lands."""
    count, landings = len(homes), np.zeros(len(homes))
    if count % 2:  # legs all round a body, which step in every other turn
        order = np.argsort(np.arctan2(*(homes - homes.mean(axis=0)).T[::-1]))
        landings[order] = np.arange(count) * (count // 2) / count
        return landings % 1
    for side, legs in enumerate(np.argsort(-homes[:, 1]).reshape(2, -1)):
        from_the_back = legs[np.argsort(homes[legs, 0])]
        landings[from_the_back] = gait.landings[side::2] or side / 2 + gait.wave * np.arange(len(legs))
    return landings % 1

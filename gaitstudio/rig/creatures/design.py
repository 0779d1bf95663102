"""What the creature builder is asked for."""

from dataclasses import dataclass
from enum import StrEnum

from gaitstudio.errors import GaitError

LIMITS = {
    "legs": (2, 12),
    "segments": (2, 4),
    "leg_length": (0.005, 500.0),
    "sprawl": (0.0, 1.0),
    "thickness": (0.3, 2.5),
}


class Trunk(StrEnum):
    INSECT = "insect"
    BEAST = "beast"
    BUILDING = "building"


@dataclass(frozen=True)
class Design:
    legs: int = 6  # an even number stands in two rows, and an odd one in a ring
    segments: int = 3
    leg_length: float = 0.6  # metres
    sprawl: float = 1.0  # 0 puts the feet under the hips, and 1 out to the sides with the knees high
    thickness: float = 1.0
    trunk: Trunk = Trunk.INSECT

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            if not least <= getattr(self, name) <= most:
                label = name.replace("_", " ").capitalize()
                raise GaitError(f"{label} is {getattr(self, name):g}. Choose from {least:g} to {most:g}.")

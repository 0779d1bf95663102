"""Which joints of another skeleton move which of the character's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MIN_ARM_SPACING_DEG, MAX_ARM_SPACING_DEG = -30, 60


@dataclass(frozen=True)
class RetargetMap:
    """Joint names by chain, such as `spine`, `arm_l` or `leg_r`, from the body outwards.

    A chain that is absent is recognised. One that is empty on either side stays at rest.
    """

    source: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    target: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    arm_spacing: float = 0.0  # radians by which a hanging arm is held further from the body

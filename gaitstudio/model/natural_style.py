"""How a character with no animation carries itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NaturalStyle:
    """The first five are shares of what is usual for its build. The others go from 0 for none to 1."""

    stride: float = 1.0
    bounce: float = 1.0
    sway: float = 1.0
    arm_swing: float = 1.0
    stance_width: float = 1.0
    crouch: float = 0.0
    weight: float = 0.0
    limp: float = 0.0


STYLE_LIMITS = {"stride": (0.5, 1.3), "stance_width": (0.5, 2.0)}
STYLE_LIMITS |= dict.fromkeys(("bounce", "sway", "arm_swing"), (0.0, 2.5))
STYLE_LIMITS |= dict.fromkeys(("crouch", "weight", "limp"), (0.0, 1.0))
STYLES = {
    "plain": NaturalStyle(),
    "heavy": NaturalStyle(stride=0.9, sway=1.8, arm_swing=0.8, stance_width=1.4, crouch=0.1, weight=1.0),
    "sneak": NaturalStyle(stride=0.85, bounce=0.4, arm_swing=0.4, stance_width=1.2, crouch=0.8),
    "march": NaturalStyle(stride=1.1, bounce=1.3, sway=0.4, arm_swing=2.3),
    "tired": NaturalStyle(stride=0.7, bounce=0.6, sway=1.5, arm_swing=0.3, crouch=0.25, weight=0.5),
    "injured": NaturalStyle(stride=0.75, arm_swing=0.6, limp=0.8),
}

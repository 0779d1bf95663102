"""How a character's size bears on its timing."""

from gaitstudio.maths.arrays import GRAVITY

# Metres: four times a dinosaur's, and a tenth of a shrew's. Beyond them the file has the wrong unit.
MAX_LIFELIKE_LEG, MIN_LIFELIKE_LEG = 16.0, 0.002


def felt_leg_length(leg_length: float) -> float:
    """The size that sets the tempo. A character of impossible size moves like a person, not in slow motion."""
    return leg_length if MIN_LIFELIKE_LEG <= leg_length <= MAX_LIFELIKE_LEG else 1.0


def gravity_for(leg_length: float) -> float:
    """Gravity, scaled along with a character of impossible size."""
    return GRAVITY * leg_length / felt_leg_length(leg_length) if leg_length else GRAVITY

"""What the leg step engine is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StepSettings:
    """None means a default that is scaled to the rig."""

    stand_radius: float | None = None
    step_radius: float | None = None

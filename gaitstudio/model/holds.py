"""What a hand holds. A hold is a layer of a walk, which gives it its frames, its fades and its place."""

from dataclasses import dataclass
from enum import StrEnum

Point = tuple[float, float, float]
SIDE_NAMES = {"l": "left", "r": "right"}


class HandPose(StrEnum):
    RELAXED = "relaxed"
    FLAT = "flat"
    GRIP = "grip"
    FIST = "fist"
    POINT = "point"


class HoldKind(StrEnum):
    PLACE = "place"  # the layer's target
    RAIL = "rail"  # the hand slides along it, on those of the layer's frames on which he is beside it
    PROP = "prop"  # picked up where it lies, and put down on the layer's target if the layer has an end
    HAND = "hand"  # of the layer's actor, who holds on in return
    NOTHING = "nothing"  # only the fingers are posed


@dataclass(frozen=True)
class Hold:
    """Its points and directions are in the space of the layer's object if it has one, and else in the world."""

    kind: HoldKind = HoldKind.PLACE
    sides: str = "r"  # "l" or "r"; or "lr", for a prop or a pose
    pose: HandPose | None = None  # None leaves the fingers as they are
    elbow: float = 0.0  # its turn outwards, about the line from the shoulder to the wrist
    normal: Point | None = None  # of the surface that the palm lies on. None puts the wrist joint itself on the place
    rail: tuple[Point, ...] = ()  # along its top
    prop: str | None = None  # an object of the walk's set
    turn: float = 0.0  # of a prop as it is put down, beyond what its carrier has turned
    other_side: str = "l"  # the other actor's hand


def hand_control(side: str) -> str:
    """The hand's name in a `ContactPlan`."""
    return f"hand_ik_{side}"


def hand_curve(side: str) -> str:
    return f"contact_hand_{side}"

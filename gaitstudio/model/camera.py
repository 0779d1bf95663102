"""The scene's cameras, and the cuts between them. Their frames are the scene's.

A camera at rest looks along +Y with Z up. Its rotation is a roll about Y, then a tilt about X, then a pan about Z.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import sample_channel

ROTATION_ORDER = "YXZ"
LOCATION = tuple(part_channels("camera", "location"))
OFFSET = tuple(part_channels("follow", "location"))  # in place of the location, from the actor who is followed
TILT, ROLL, PAN = part_channels("camera", "rotation")
AIM_TILT, _, AIM_PAN = part_channels("aim", "rotation")  # in place of tilt and pan, from the actor who is aimed at
LENS = "lens"  # millimetres

DEFAULT_LENS_MM, FULL_FRAME_MM, WIDESCREEN = 35.0, 36.0, 16 / 9
NEAR_METRES, FAR_METRES = 0.05, 1000.0
MIN_LENS_MM, MAX_LENS_MM = 1.0, 5000.0
RANGES = {"aspect": (0.25, 4.0), "sensor_width": (1.0, 200.0), "smoothing": (0.0, 10.0), "distance": (1e-3, 1e6)}


@dataclass(frozen=True, eq=False)
class SceneCamera:
    name: str
    keys: Clip  # under the camera's own name
    values: Mapping[str, float] = field(default_factory=dict)  # by channel, for as long as it has no keys
    aspect: float = WIDESCREEN  # the gate's width over its height
    sensor_width: float = FULL_FRAME_MM  # the gate's, in millimetres
    follows: str | None = None
    on_route: bool = False  # the offset is then to the right of his route, ahead along it, and up
    avoids_walls: bool = True  # while it follows
    aims_at: str | None = None
    smoothing: float = 1.0  # seconds to each side, over which an actor's moves are evened out
    distance: float = 5.0  # to the point that navigating turns about
    locked: bool = False  # against navigating and dragging

    @property
    def place_channels(self) -> tuple[str, ...]:
        return OFFSET if self.follows else LOCATION

    @property
    def turn_channels(self) -> tuple[str, ...]:
        return (AIM_TILT, ROLL, AIM_PAN) if self.aims_at else (TILT, ROLL, PAN)

    @property
    def channels(self) -> tuple[str, ...]:
        """Those that act now."""
        return *self.place_channels, *self.turn_channels, LENS

    def is_keyed(self, channel: str) -> bool:
        return channel in self.keys.curves and channel not in self.keys.muted

    def sample(self, channels: Sequence[str], frames: Floats) -> Floats:
        """(frames, channels)."""
        columns = [
            sample_channel(self.keys, name, frames)
            if self.is_keyed(name)
            else np.full(len(frames), self.values.get(name, DEFAULT_LENS_MM if name == LENS else 0.0))
            for name in channels
        ]
        return np.column_stack(columns)


@dataclass(frozen=True)
class Cut:
    frame: float  # the first that this camera shows
    camera: str


class CameraTrack(NamedTuple):
    """A camera in the world on some frames."""

    frames: Floats
    location: Floats  # (frames, 3)
    angles: Floats  # (frames, 3): tilt, roll and pan
    lens: Floats
    distance: Floats  # to the point that it looks at

    @property
    def rotation(self) -> Floats:
        return quat.from_euler(self.angles, ROTATION_ORDER)

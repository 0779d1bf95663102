"""A layer at its frames, and what every kind needs in order to work on a walk."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, smoothstep
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.columns import rotation_channels
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Rig
from gaitstudio.rig.ground import Ground


@dataclass(frozen=True)
class Shot:
    """What stays the same under every layer."""

    rig: Rig
    track: RootTrack
    facing: float  # how far the walk at heading 0 is turned from the way that the rig faces, as a capture is
    ground: Ground | None = None

    @property
    def frames(self) -> Floats:
        return self.track.frames

    @property
    def heading(self) -> Floats:
        """The turn that brings a clip which faces the rig's own way onto the path."""
        return self.track.heading + self.facing


@dataclass(frozen=True)
class Envelope:
    """A layer's weight over the frames of the shot."""

    first: float
    last: float
    fade_in: float
    fade_out: float
    weight: float

    def at(self, frames: Floats) -> Floats:
        room = min((self.last - self.first) / max(self.fade_in + self.fade_out, 1e-9), 1)
        rise, fall = (
            smoothstep(inside / (fade * room)) if fade * room else (inside >= 0) * 1.0
            for inside, fade in ((frames - self.first, self.fade_in), (self.last - frames, self.fade_out))
        )
        return self.weight * np.minimum(rise, fall)


def with_parts(clip: Clip, frames: Floats, parts: Mapping[tuple[str, str], Floats]) -> Clip:
    """The clip with dense curves for each (target, part). A "quaternion" takes the form of the target's rotation."""
    changes: dict[str, Curve | None] = {}
    for (target, part), values in parts.items():
        names = part_channels(target, part) if part else [target]
        if part == "quaternion":
            names, values = rotation_channels(clip, target, quat.normalised(values))
        changes.update(zip(names, dense_curves(frames, values), strict=True))
    return clip.with_curves(changes) if changes else clip

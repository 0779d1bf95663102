"""What touches a surface, when and where. Every planner returns it beside its clip, and the foot lock obeys it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, read_only

FADE_SECONDS = 0.3
_NO_VECTORS = read_only(np.zeros((0, 3)))


@dataclass(frozen=True, eq=False)
class Contacts:
    """One effector's contacts, in order, with a swing between each and the next.

    The poses are on the surface. They are empty where only the times are known, as in a captured clip.
    """

    spans: Floats  # (contacts, 2): the first and last frame. A walk's may run on past its ends
    positions: Floats = field(default_factory=lambda: _NO_VECTORS)
    headings: Floats = field(default_factory=lambda: _NO_VECTORS[:, 0])
    tilts: Floats = field(default_factory=lambda: _NO_VECTORS)  # axis times angle, applied after the heading
    anchors: Floats = field(default_factory=lambda: _NO_VECTORS)  # the positions by which the user's edits know them

    @property
    def swings(self) -> Floats:
        """(contacts - 1, 2): each lift-off and landing."""
        return self.spans.ravel()[1:-1].reshape(-1, 2)

    @property
    def rotations(self) -> Floats:
        return quat.multiply(quat.from_rotation_vector(self.tilts), quat.from_yaw(self.headings))

    def locate(self, frames: Floats) -> tuple[Ints, Floats]:
        """For each frame the latest contact that has another after it, and how much of the swing between is over."""
        contact = np.clip(np.searchsorted(self.spans[:, 0], frames, side="right") - 1, 0, len(self.spans) - 2)
        lift, land = self.spans[contact, 1], self.spans[contact + 1, 0]
        return contact, np.clip((frames - lift) / np.maximum(land - lift, 1e-9), 0, 1)

    def progress(self, frames: Floats) -> Floats:
        """For each frame the row of its contact, which rises evenly through a swing."""
        return np.interp(frames, self.spans.ravel(), np.arange(self.spans.size) // 2)

    def anchors_of(self, spans: Floats) -> Floats:
        """The anchor of the contact that is nearest in time to each of the (spans, 2)."""
        return self.anchors[self.progress(spans.mean(axis=1)).round().astype(int)]


@dataclass(frozen=True, eq=False)
class ContactPlan:
    effectors: Mapping[str, Contacts] = field(default_factory=dict)  # by control
    # (frames, 3): how far the surface has moved, as the ground does under a clip in place. One row for all frames
    surface_shift: Floats = field(default_factory=lambda: np.zeros((1, 3)))
    loops: bool = False  # the last frame is the first again, so a contact may cross the seam
    fade_seconds: float = FADE_SECONDS  # over which a lock's correction fades in before a contact and out after it

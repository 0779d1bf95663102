"""The joints of a character and their rest pose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parents come before their children, and names are unique.

    Rest transforms are relative to the parent. Those of the top joints lead into our world: metres, Z up.
    """

    names: tuple[str, ...]
    parents: Ints  # -1 for a top joint
    rest_location: Floats  # (joints, 3)
    rest_rotation: Floats  # (joints, 4)
    rest_scale: Floats  # (joints, 3)
    tips: Floats | None = None  # (joints, 3): where a bone ends in its own space, if the file says; else zero
    # Joints whose part the file states, by VRM 1.0's names: `hips`, `leftUpperArm`, `leftThumbMetacarpal`...
    human_bones: Mapping[str, int] = field(default_factory=dict)
    # Joints whose scale multiplies their parent's axis by axis, so that a stretched parent does not shear them.
    unsheared: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                found[parent].append(joint)
        return tuple(map(tuple, found))

    def under_root(self, name: str) -> "Skeleton":
        """The skeleton with a new first joint, at the origin and above all others."""
        return Skeleton(
            (name, *self.names),
            np.append(-1, self.parents + 1),
            np.vstack([np.zeros(3), self.rest_location]),
            np.vstack([[1.0, 0.0, 0.0, 0.0], self.rest_rotation]),
            np.vstack([np.ones(3), self.rest_scale]),
            None if self.tips is None else np.vstack([np.zeros(3), self.tips]),
            {bone: joint + 1 for bone, joint in self.human_bones.items()},
            self.unsheared,
        )

    def index(self, name: str) -> int:
        """The joint of that name. For an unknown one, the error lists the nearest names."""
        if name in self.indices:
            return self.indices[name]
        from difflib import get_close_matches

        lowered = {known.lower(): known for known in self.names}
        nearest = ", ".join(lowered[match] for match in get_close_matches(name.lower(), lowered, 4, 0.0))
        raise GaitError(f"There is no joint named {name}. " + (f"The nearest names are {nearest}." if nearest else ""))

    def ancestors(self, joint: int) -> list[int]:
        """The joints from this one's parent up to the top."""
        found = []
        while (joint := int(self.parents[joint])) >= 0:
            found.append(joint)
        return found

    def descendants(self, joint: int) -> list[int]:
        """Everything below the joint, parents first."""
        found = list(self.children[joint])
        for child in found:
            found.extend(self.children[child])
        return found


NO_SKELETON = Skeleton((), np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 4)), np.zeros((0, 3)))

"""A figure as a tree of bone lengths, which no pose changes."""

from collections.abc import Iterable

import numpy as np

from gaitstudio.maths.arrays import length
from gaitstudio.rig.recognition.figure import Figure


class Branches:
    """The figure's joints, less those in `left_out` and all below them."""

    def __init__(self, figure: Figure, left_out: Iterable[int]) -> None:
        self.figure = figure
        parents, used = figure.parents, figure.kept.copy()
        used[list(left_out)] = False
        self.children: list[list[int]] = [[] for _ in parents]
        self.joints = [joint for joint in range(len(parents)) if used[figure.line(joint)].all()]
        self.bone = length(figure.points - figure.points[list(parents)]) * (np.array(parents) >= 0)
        self.reach = self.bone.copy()  # from the joint's parent to the furthest end below it
        for joint in sorted(self.joints, key=lambda joint: -len(figure.line(joint))):
            if (parent := parents[joint]) >= 0:
                self.children[parent].append(joint)
                self.reach[parent] = max(self.reach[parent], self.bone[parent] + self.reach[joint])

    def longest_line(self, joint: int) -> list[int]:
        """From the joint to the furthest end below it."""
        line = [joint]
        while below := self.children[line[-1]]:
            line.append(max(below, key=lambda child: self.reach[child]))
        return line

    def forks(self, joint: int) -> int:
        """How many chains of two joints or more start under the joint. Twist joints and sockets are single."""
        return sum(bool(self.children[child]) for child in self.children[joint])

"""All the takes of a walk, and their mirror images, as one table of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.takes.carriage import Carriage
from gaitstudio.engines.takes.features import Features, features_of
from gaitstudio.engines.takes.survey import Survey
from gaitstudio.maths.arrays import Bools, Floats, Ints, runs
from gaitstudio.model.clip import Clip
from gaitstudio.model.takes import TakePart

GAP_ROWS = 4  # unusable ones before each take, so that no step of the search leads from one into the next


class Entry(NamedTuple):
    clip: Clip
    mirrored: bool
    frames: Floats  # the arrays have a row for each of the survey's
    position: Floats
    heading: Floats
    features: Features
    usable: Bools


def entry_of(carriage: Carriage, clip: Clip, take: Survey, usable: Bools, mirrored: bool) -> Entry:
    take = carriage.mirrored_survey(take) if mirrored else take
    position, heading = carriage.root_of(take)
    features = features_of(carriage.rig, take, position, heading, carriage.direction)
    return Entry(clip, mirrored, take.frames, position, heading, features, usable)


@dataclass(frozen=True, eq=False)
class Library:
    carriage: Carriage
    entries: tuple[Entry, ...]
    starts: Ints  # the row on which each entry begins
    features: Features
    usable: Bools
    mirrored: Bools

    @classmethod
    def of(cls, carriage: Carriage, entries: Sequence[Entry]) -> "Library":
        def joined(parts: list[np.ndarray]) -> np.ndarray:
            gap = np.zeros((GAP_ROWS, *parts[0].shape[1:]), parts[0].dtype)
            return np.concatenate([piece for part in parts for piece in (gap, part)])

        counts = np.array([len(entry.frames) for entry in entries])
        routes, poses = ([getattr(entry.features, name) for entry in entries] for name in ("routes", "poses"))
        usable = joined([entry.usable for entry in entries])
        mirrored = joined([np.full(len(entry.frames), entry.mirrored) for entry in entries])
        starts = np.cumsum(counts + GAP_ROWS) - counts
        return cls(carriage, tuple(entries), starts, Features(joined(routes), joined(poses)), usable, mirrored)

    @cached_property
    def sizes(self) -> Floats:
        return (np.abs(self.features.routes) ** 2).sum(axis=1)

    def locate(self, row: float) -> tuple[Entry, int]:
        """The entry that holds a row, and the row on which it begins."""
        index = int(np.searchsorted(self.starts, row, side="right")) - 1
        return self.entries[index], int(self.starts[index])

    def part_of(self, first: int, last: int) -> TakePart:
        entry, start = self.locate(first)
        begin, end = entry.frames[[first - start, last - start]].round(3).tolist()
        return TakePart(entry.clip.name, begin, end, entry.mirrored)

    def rows_of(self, part: TakePart, mirrored: bool) -> tuple[int, int] | None:
        """The first and the last. None if that take, or its mirror image, is not in the library."""
        for entry, start in zip(self.entries, self.starts.tolist(), strict=True):
            if (entry.clip.name, entry.mirrored) == (part.clip, mirrored):
                first, last = np.interp([part.first, part.last], entry.frames, np.arange(len(entry.frames)))
                return start + round(first), start + round(last)
        return None

    def allowed(self, forbidden: Sequence[TakePart]) -> Bools:
        allowed = self.usable.copy()
        for part in forbidden:
            for mirrored in (False, True):
                if rows := self.rows_of(part, mirrored):
                    allowed[rows[0] : rows[1] + 1] = False
        return allowed


def room_in(mask: Bools) -> tuple[Ints, Ints]:
    """For each row, how many rows of its run lie before it and after it. -1 outside the runs."""
    spans, rows = runs(mask), np.flatnonzero(mask)
    before, after = np.full((2, len(mask)), -1)
    edges = np.repeat(spans, spans[:, 1] - spans[:, 0], axis=0)
    before[rows], after[rows] = rows - edges[:, 0], edges[:, 1] - 1 - rows
    return before, after

"""Matches the user's footprint edits to the plants that an engine has made."""

from collections.abc import Iterable

import numpy as np

from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.walk import FootprintEdit

NEAR = 0.7  # legs: about half a stride, so an edit finds a plant as long as the path still passes by


def edits_at(edits: Iterable[FootprintEdit], control: str, anchors: Floats, leg_length: float) -> tuple[Floats, Floats]:
    """The offset and the turn for each of one foot's (plants, 3) footprints. An edit with no plant near it rests."""
    offsets, turns, nearest = np.zeros_like(anchors), np.zeros(len(anchors)), np.full(len(anchors), NEAR * leg_length)
    for edit in edits:
        if edit.control == control and len(anchors):
            gaps = length(anchors - edit.anchor)
            plant = int(gaps.argmin())
            if gaps[plant] <= nearest[plant]:
                offsets[plant], turns[plant], nearest[plant] = edit.offset, edit.turn, gaps[plant]
    return offsets, turns

"""Where a foot is put down: the outline of its sole, the terrain under it, and the user's edits."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, length, read_only, turned
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.ground_settle import settle

MIN_HALF_SOLE_LEGS = 0.02  # even a pointed foot needs a patch of ground
SOLE_ASPECT = 0.35  # width over length, at least
ROLL_MARGIN_LEGS = 0.06  # around a sole that rolls, for its heel and toe to pass a stair
SPARE_SHARE = 0.75  # of that is given up on a short tread, so that the ball of the foot stays on it
MAX_SHIFT_LEGS = 0.25  # that a footprint may move to find a tread
BEARING_SHARE = 0.6  # of such a sole lies on the ground; its ends may press into a bump rather than leave a gap
MAX_PRESS_LEGS, MAX_CREST_LEGS = 0.015, 0.07  # how deep its middle may go, and for ends how far off the ground
MAX_EDIT_LEGS = 0.7  # about half a stride, so an edit finds its plant as long as the path still passes by
STOREY_SHARE = 0.5  # height only chooses among plants that lie above each other, so an edit outlasts new terrain


class SoleOutline(NamedTuple):
    """A rectangle around a sole, relative to a foot control that is not turned."""

    centre: Floats = read_only(np.zeros(3))
    yaw: float = 0.0  # of its long axis, from +X
    half_length: float = 0.0
    half_width: float = 0.0


def sole_outline(points: Floats, forward: float, leg_length: float) -> SoleOutline:
    """The outline of a flat sole's (points, 3). One that is too short to have an axis points `forward`."""
    points = points * [1, 1, 0]
    spans = (points[:, None] - points).reshape(-1, 3)
    axis = spans[length(spans).argmax()]
    yaw = float(np.arctan2(axis[1], axis[0])) if length(axis) > 2 * MIN_HALF_SOLE_LEGS * leg_length else forward
    local = turned(points, -yaw)
    half_length, half_width, _ = np.ptp(local, axis=0) / 2
    centre = turned((local.min(axis=0) + local.max(axis=0)) / 2, yaw)
    return SoleOutline(centre, yaw, half_length, max(half_width, SOLE_ASPECT * half_length))


def place_on_ground(
    ground: Ground, positions: Floats, headings: Floats, sole: SoleOutline, leg_length: float, rolls: bool = True
) -> tuple[Floats, Floats]:
    """Put (plants, 3) footprints on the terrain, clear of edges. Returns positions, and tilts to follow the yaw."""
    centres, yaws, halves = turned(sole.centre, headings), headings + sole.yaw, np.array(sole[2:])
    margin, share = (ROLL_MARGIN_LEGS * leg_length, BEARING_SHARE) if rolls else (0.0, 1.0)
    long, wide = np.maximum(halves + margin, MIN_HALF_SOLE_LEGS * leg_length)
    clear, _ = settle(ground, positions + centres, yaws, long, wide, MAX_SHIFT_LEGS * leg_length, SPARE_SHARE * margin)
    long, wide = np.maximum(share * halves, MIN_HALF_SOLE_LEGS * leg_length)
    placed, tilts = settle(ground, clear, yaws, long, wide, 0.0)
    # The foot rolls along its middle, so that is what must touch.
    along = np.outer(np.r_[-1, np.linspace(-BEARING_SHARE, BEARING_SHARE, 5), 1], [sole.half_length, 0, 0])
    line = placed[:, None] + quat.rotate(tilts[:, None], turned(along, yaws[:, None]))
    over = np.nan_to_num(line[..., 2] - ground.heights(line))
    # On a crest it is pressed in for its heel and tip to touch as well. Past an edge no pressing would do that.
    ends = over[:, [0, -1]] * (over[:, [0, -1]] < MAX_CREST_LEGS * leg_length)
    pressed = np.minimum(ends.max(axis=1), over[:, 1:-1].min(axis=1) + MAX_PRESS_LEGS * leg_length)
    gaps = np.clip(np.maximum(over[:, [1, -2]].min(axis=1), pressed), 0, margin / 2)
    return placed - np.outer(gaps, UP) - quat.rotate(tilts, centres), tilts


def matched_edits(
    edits: Iterable[FootprintEdit], control: str, anchors: Floats, leg_length: float
) -> dict[int, FootprintEdit]:
    """The nearest edit, by row of one foot's (plants, 3) footprints. An edit near no plant is left out."""
    matched, nearest = {}, np.full(len(anchors), MAX_EDIT_LEGS * leg_length)
    for edit in edits:
        if edit.control == control and len(anchors):
            gaps = length((anchors - edit.anchor) * [1, 1, 0])
            heights = np.abs(anchors[:, 2] - edit.anchor[2])
            plant = int(np.where(gaps <= MAX_EDIT_LEGS * leg_length, gaps + STOREY_SHARE * heights, np.inf).argmin())
            if gaps[plant] <= nearest[plant]:
                matched[plant], nearest[plant] = edit, gaps[plant]
    return matched


def edits_at(edits: Iterable[FootprintEdit], control: str, anchors: Floats, leg_length: float) -> tuple[Floats, Floats]:
    """The offset and the turn for each of those footprints."""
    offsets, turns = np.zeros_like(anchors), np.zeros(len(anchors))
    for plant, edit in matched_edits(edits, control, anchors, leg_length).items():
        offsets[plant], turns[plant] = edit.offset, edit.turn
    return offsets, turns

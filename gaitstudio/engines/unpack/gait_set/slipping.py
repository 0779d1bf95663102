"""What a planted foot does when nothing holds it: it rides on the root, and goes back as fast as that goes on."""

import numpy as np

from gaitstudio.engines.unpack.pacing import RootRoute
from gaitstudio.maths.arrays import Floats, interpolate_columns, turned
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.rig.holds import within_spans


def slip_of(route: RootRoute, plants: Contacts, middles: Floats, frames: Floats) -> tuple[Floats, Floats]:
    """For each of the frames, the foot's level offset and its turn from where it would be held.

    Both are nothing on the frames in `middles`, one for each plant, and on a straight path. A swing passes from one
    plant's to the next's.
    """
    down = route.frames[within_spans(plants.spans, route.frames)]
    plant = np.searchsorted(plants.spans[:, 0], down, side="right").clip(1) - 1
    now, middle, held = route.at(down), route.at(middles[plant]), plants.positions[plant]
    moves = turned(np.diff(route.position, axis=0), -(route.heading[1:] + route.heading[:-1]) / 2)
    covered = np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])  # in the root's own axes
    since = interpolate_columns(down, route.frames, covered) - interpolate_columns(middle.frames, route.frames, covered)
    riding = now.position + turned(turned(held - middle.position, -middle.heading) - since, now.heading)
    offsets = interpolate_columns(frames, down, (riding - held) * [1, 1, 0])
    return offsets, np.interp(frames, down, now.heading - middle.heading)

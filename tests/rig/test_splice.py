import numpy as np
import pytest

from gaitstudio.model.segment import Segment
from gaitstudio.pipeline.run import key_walk
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.holds import held_mask, held_spans
from gaitstudio.rig.splice import splice
from tests.support.shots import WALK, straight


def own_walk(project, first, count, delay):
    """The walk, and a stretch of itself from `delay` frames later, warped back onto the path."""
    _, path, keyed = key_walk(project, project.walk(WALK))
    rows, place, heading = np.arange(first, first + count), path.track.position, path.track.heading
    own = place[rows + delay], heading[rows + delay]
    return keyed, Segment.along(keyed.clip, first, rows + float(delay), *own, place[rows], heading[rows], 8, 8)


@pytest.mark.parametrize("delay", [0, 4, 9, 16, 23])
def test_feet_cross_a_seam_at_any_phase_without_sliding_or_jumping(delay):
    project = straight(1.3)
    keyed, segment = own_walk(project, 70, 80, delay)
    spliced, frames = splice(project.rig, keyed, [segment]), keyed.clip.frames
    for leg in project.rig.legs:
        before, after = (control_location(each.clip, leg.control, frames) for each in (keyed, spliced))
        moves, held = np.linalg.norm(np.diff(after, axis=0), axis=1), held_mask(spliced.clip, leg.control, frames)
        assert moves[held[1:] & held[:-1]].max() < 1e-6
        assert moves.max() < 2 * np.linalg.norm(np.diff(before, axis=0), axis=1).max()
        assert after[np.r_[:40, 180:250]] == pytest.approx(before[np.r_[:40, 180:250]], abs=0.006)
        assert spliced.contacts.effectors[leg.control].spans == pytest.approx(held_spans(spliced.clip, leg.control))
        own = held_mask(keyed.clip, leg.control, frames[98:122] + delay)
        assert (held[98:122] == own).all()
    assert spliced.captured[[60, 110, 160]] == pytest.approx([0, 1, 0])


def test_a_segment_that_the_shot_cuts_off_does_not_fade_there():
    project = straight(1.3)
    keyed, segment = own_walk(project, 0, 60, 9)
    cut = Segment(segment.source, -10, segment.times, segment.shifts, segment.turns, 8, 8)
    assert splice(project.rig, keyed, [cut]).captured[[0, 30, 49]] == pytest.approx([1, 1, 0])

import numpy as np
import pytest

from gaitstudio.engines.cycles.stances import find_stances
from gaitstudio.model.clip import Sole

FRAMES, STANCE, SPEED, FOOT = 30, 10, 0.05, 0.3


def foot(flat_frames, offset):
    """A pad and a tip. The tip is on the floor for the whole stance, and the pad rises after `flat_frames`."""
    frame = (np.arange(FRAMES + 1) + offset) % FRAMES
    tip_x = np.interp(frame, [0, STANCE, FRAMES], [0, -SPEED * STANCE, 0])
    tip_z = np.interp(frame, [0, STANCE, STANCE + 2, FRAMES - 2, FRAMES], [0, 0, 0.2, 0.2, 0])
    pitch = np.interp(frame, [0, flat_frames, STANCE, FRAMES - 2], [0, 0, 0.1 * (STANCE - flat_frames), 0])
    tip = np.column_stack([tip_x, 0 * tip_x, tip_z])
    return np.stack([tip + FOOT * np.column_stack([-np.cos(pitch), 0 * pitch, np.sin(pitch)]), tip], axis=1)


@pytest.mark.parametrize(("flat_frames", "locked"), [(1, 7), (8, 9)])
def test_a_lock_ends_on_tiptoe_but_keeps_half_of_the_stance(flat_frames, locked):
    sole = Sole(np.array([1.0, 0, 0, 0]), np.array([0, 0]), np.array([[0, 0, 0], [FOOT, 0, 0]]))
    stances, ground = find_stances([foot(flat_frames, 0), foot(flat_frames, FRAMES // 2)], [sole, sole], 1.0)
    assert stances[:-1].sum(axis=0).tolist() == [locked, locked]
    assert ground == pytest.approx([-SPEED, 0, 0], abs=1e-3)

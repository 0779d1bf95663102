"""Prevent slip, Sync speed and Ignore vertical in a walk with a gait set."""

import numpy as np
import pytest

from gaitstudio.edits.walks import set_path, set_unpack
from gaitstudio.jobs.importing import import_path
from tests.support.shots import WALK, places, shot, solved, steps_a_minute, straight

OWN_STEPS_A_MINUTE = 2 * 60 * 30 / 32  # the sample's walk lasts 32 frames


def usual_slide(preview):
    """How far the left ball moves in a frame of a plant. The median leaves out its roll over heel and toe."""
    held = preview.planted[1:, 0] & preview.planted[:-1, 0]
    return np.median(np.linalg.norm(np.diff(places(preview, "ball_l")[:, 0, :2], axis=0), axis=1)[held])


def test_without_prevent_slip_the_feet_ride_round_a_bend_and_still_hold_on_a_straight():
    bend = shot((0, 0), (0, -1.5), (1, -2.5), (2, -1.5), (2, 0))
    assert usual_slide(solved(bend)) < 0.001
    loose = solved(set_unpack(bend, WALK, prevent_slip=False))
    assert usual_slide(loose) > 0.002 and loose.worst_slide > 0.02
    line = straight(1.2, 5)
    assert places(solved(set_unpack(line, WALK, prevent_slip=False)), "ball_l") == pytest.approx(
        places(solved(line), "ball_l"), abs=0.01
    )


@pytest.mark.parametrize("speed", [0.7, 1.6])
def test_sync_speed_keeps_the_cycles_own_cadence_with_the_feet_held(speed):
    synced = solved(set_unpack(straight(speed, 8), WALK, sync_speed=True))
    assert steps_a_minute(synced) == pytest.approx(OWN_STEPS_A_MINUTE, rel=0.02) and usual_slide(synced) < 0.001
    assert steps_a_minute(solved(straight(speed, 8))) != pytest.approx(OWN_STEPS_A_MINUTE, rel=0.05)


@pytest.mark.parametrize("pitch", [0, -90])
def test_a_sheer_climb_is_stepped_only_where_the_vertical_counts(tmp_path, pitch):
    (file := tmp_path / "wall.csv").write_text(f"time,x,y,z,heading,pitch\n0,0,0,0,0,{pitch}\n4,0,0,5,0,{pitch}\n")
    project, path = import_path(straight(1), file, up="z")
    project = set_path(project, WALK, path)
    assert solved(project).planted.all()
    climbing = solved(set_unpack(project, WALK, ignore_vertical=False))
    assert steps_a_minute(climbing) == pytest.approx(OWN_STEPS_A_MINUTE, rel=0.1)
    assert places(climbing, "ball_l")[-1, 0, 2] == pytest.approx(5, abs=0.7)

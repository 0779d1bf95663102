"""A lone cycle on footprints steps as a gait set does, and keeps its own phase and keys."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Interpolation
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import sample_rotation
from gaitstudio.model.walk import FootPlacement
from tests.support.walking import E, J, K, along, hand_keyed_cycle, stop_and_go, walked

SPEED = 1.275  # the sample's Walk covers 1.36 m in 32 frames
PROJECT, WALK = add_unpack_walk(open_biped(), "Walk")
FRAMES = np.arange(0, 21, 4)


def by_hand(curves, turn_rate=0.0):
    """The hand-keyed cycle with more curves, on footprints at its own 1.5 m/s for five repeats."""
    project, name = add_unpack_walk(Project().with_clip(hand_keyed_cycle().with_curves(curves)), "Cycle")
    return walked(project, name, along(np.full(100, 1.5), turn_rate, 0.0), placement=FootPlacement.FOOTPRINTS)


def twist_while_planted(preview):
    """Of the left foot on frames 40 to 52, in radians."""
    turns = sample_rotation(preview.clip, "foot_l", np.arange(40.0, 53))
    return np.ptp(2 * np.arctan2(turns[:, 3], turns[:, 0]))


@pytest.mark.parametrize("placement", FootPlacement)
@pytest.mark.parametrize(("phase", "first"), [(0.0, 0), (0.25, 24)])
@pytest.mark.parametrize("route", [along(np.full(100, SPEED), 0.3), along(stop_and_go(SPEED))], ids=["bend", "stop"])
def test_the_walk_starts_at_its_phase(route, phase, first, placement):
    project = PROJECT.with_walk(replace(PROJECT.walk(WALK), phase=phase))
    preview = walked(project, WALK, route, placement=placement)
    assert preview.cycle_frames[0] == pytest.approx(first)
    assert preview.planted[0, 0] == (first < 19)  # the left foot is down on frames 0 to 19


def test_the_body_has_the_cycles_keys_and_few_more():
    name, preview = "body_control.location.z", walked(PROJECT, WALK, along(np.full(224, SPEED)))
    own = PROJECT.clip("Walk_cycle").curves[name].frames[:-1]
    repeated = (own + 32 * np.arange(7)[:, None]).ravel()
    assert np.isin(repeated, preview.clip.curves[name].frames).all()
    assert len(preview.clip.curves[name]) <= len(repeated) + 3


def test_a_stepped_channel_stays_stepped():
    blink = make_curve([0, 8, 12, 20], [0, 1, 0, 0], interpolation=Interpolation.CONSTANT)
    frames = np.arange(100) + 0.5
    found = evaluate(by_hand({"blink": blink}).clip.curves["blink"], frames)
    assert np.array_equal(found, (frames % 20 > 8) & (frames % 20 < 12))


def test_a_roll_that_was_keyed_by_hand_stays_sparse():
    roll = make_curve(FRAMES, [-0.2, 0, 0, 0.4, 0.1, -0.2])
    found = by_hand({"foot_l.roll.y": roll}).clip.curves["foot_l.roll.y"]
    assert len(found) < 60
    assert evaluate(found, 40.0 + FRAMES) == pytest.approx(roll.values, abs=0.03)


def test_the_types_of_a_foots_rotation_hold_it_or_let_it_twist():
    values = [0, 0.1, 0.2, 0.3, 0.1, 0]
    held = by_hand({"foot_l.rotation.z": make_curve(FRAMES, values, types=[E, J, J, J, K, E])}, 0.5)
    free = by_hand({"foot_l.rotation.z": make_curve(FRAMES, [0, 0, 0, 0, 0.1, 0])}, 0.5)
    assert twist_while_planted(held) < 1e-6
    assert twist_while_planted(free) == pytest.approx(0.5 * 12 / 30, abs=0.02)


def test_a_cycle_with_a_foot_that_never_lifts_still_walks():
    still = {f"foot_r.location.{axis}": make_curve(FRAMES, np.zeros(6), types=[E, J, J, J, J, J]) for axis in "xz"}
    assert sum(plant.control == "foot_l" for plant in by_hand(still).footprints) > 2


def test_a_slow_path_that_ends_under_way_is_not_taken_to_stop():
    short, long = (walked(PROJECT, WALK, along(np.full(frames, 0.2))) for frames in (150, 250))
    assert np.array_equal(short.planted, long.planted[:151])

"""Each transition of the base rule, on a biped whose legs are in two groups, at 120 frames a second."""

from itertools import groupby

import numpy as np
import pytest

from gaitstudio.model.step_settings import LegState
from gaitstudio.pipeline.run import key_walk
from tests.support.stepping import creature, prints_of, stepped_project

STANDING, STRETCHED, OUT, STEPPING = LegState
BASE = {
    "stand_radius": 0.1,
    "step_radius": 0.3,
    "idle_time": 2.0,
    "step_time": 0.25,
    "keep_rhythm": False,
    "quicken": False,
}
RIG = creature(legs=2, sprawl=0.0)
TICK = 1.01 / 120


def walked(times, ahead, **settings):
    """For each leg: its states in order, the second at which each begins, and how far ahead each plant is."""
    project = stepped_project(RIG, times, ahead, fps=120, **(BASE | settings))
    _, _, keyed = key_walk(project, project.walk("walk"))
    results = []
    for states, leg in zip(keyed.stepping.states.T, RIG.legs, strict=True):
        places = prints_of(keyed.clip, leg)[1]
        starts = np.flatnonzero(np.diff(states, prepend=-1)) / 120
        results.append(([state for state, _ in groupby(states)], starts, places[0, 1] - places[:, 1]))
    return results


def test_a_foot_inside_the_stand_radius_never_steps():
    assert [states for states, _, _ in walked([0, 1, 9], [0, 0.09, 0.09])] == [[STANDING], [STANDING]]


def test_a_stretched_leg_stands_again_when_the_body_comes_back():
    states, starts, _ = walked([0, 1, 2, 9], [0, 0.2, 0, 0])[0]
    assert states == [STANDING, STRETCHED, STANDING]
    assert starts == pytest.approx([0, 0.5, 1.5], abs=TICK)


def test_a_stretched_leg_steps_home_after_the_idle_time_and_stands_after_the_step_time():
    (states, starts, places), (_, other_starts, _) = walked([0, 1, 9], [0, 0.2, 0.2])
    assert states == [STANDING, STRETCHED, STEPPING, STANDING]
    assert starts == pytest.approx([0, 0.5, 2.5, 2.75], abs=2 * TICK)
    assert places == pytest.approx([0, 0.2])
    assert other_starts[2] == pytest.approx(starts[3], abs=TICK)  # it waited for its turn


def test_the_idle_clock_starts_again_each_time():
    states, starts, _ = walked([0, 1, 2, 3, 9], [0, 0.2, 0, 0.2, 0.2])[0]
    assert states == [STANDING, STRETCHED, STANDING, STRETCHED, STEPPING, STANDING]
    assert starts[4] == pytest.approx(4.5, abs=2 * TICK)


def test_an_out_of_bounds_leg_waits_for_its_turn_and_steps_ahead_of_home():
    (_, first_starts, first_places), (states, starts, places) = walked([0, 3], [0, 1.5])
    assert states[:4] == [STANDING, STRETCHED, OUT, STEPPING]
    assert starts[:4] == pytest.approx([0, 0.2, 0.6, 0.85], abs=2 * TICK)
    assert first_starts[2] == pytest.approx(0.6, abs=2 * TICK)
    # Home at the lift, plus speed times step time, plus the stand radius.
    assert [first_places[1], places[1]] == pytest.approx([0.3 + 0.125 + 0.1, 0.425 + 0.125 + 0.1], abs=0.006)


def test_an_out_of_bounds_leg_is_only_stretched_once_the_body_comes_back():
    states, _, places = walked([0, 0.7, 0.8, 1.8], [0, 0.35, 0.2, 0.2])[1]
    assert states == [STANDING, STRETCHED, OUT, STRETCHED]
    assert len(places) == 1


def test_a_step_aims_where_the_body_will_be():
    stopping = [0, 0.65, 3], [0, 0.325, 0.325]
    assert walked(*stopping)[0][2][1] == pytest.approx(0.325)
    assert walked(*stopping, look_ahead=False)[0][2][1] == pytest.approx(0.525, abs=0.006)

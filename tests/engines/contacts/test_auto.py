from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.auto import detect
from gaitstudio.jobs.opening import open_file
from gaitstudio.maths.arrays import runs
from gaitstudio.model.contact_settings import ContactSettings
from tests.support.gaits import f1, standing, stride

RUN = {"speed": 3.5, "period": 0.72, "duty": 0.33, "lift": 0.25}
SPRINT = {"speed": 8.0, "period": 0.5, "duty": 0.22, "lift": 0.4, "fps": 60}
STAIRS = {"speed": 0.45, "period": 1.3, "duty": 0.63}
GAITS = {
    "walk": {},
    "walk at 240 fps": {"fps": 240},
    "backwards": {"speed": -0.9},
    "slow motion": {"speed": 0.2, "period": 6.0, "fps": 24},
    "run": RUN,
    "run at 120 fps": RUN | {"fps": 120},
    "sprint": SPRINT,
    "upstairs": STAIRS | {"rise": 0.35},
    "downstairs": STAIRS | {"rise": -0.35},
    "running uphill": RUN | {"rise": 0.4},
    "four legs": {"offsets": (0, 0.5, 0.25, 0.75), "duty": 0.7},
    "trot upstairs": STAIRS | {"offsets": (0, 0.5, 0.5, 0), "rise": 0.3},
    "eight legs": {"offsets": (0, 0.5, 0.5, 0) * 2, "duty": 0.5},
}


def found(gait, leg=1.0, **options):
    return detect(gait.feet, gait.fps, leg, body=gait.body, **options)


def assert_agrees(planted, gait):
    assert f1(planted, gait.planted) > 0.9  # a frame more than a sprinter's stance costs 0.07
    for mine, true in zip(planted.T, gait.planted.T, strict=True):
        inner = [span for span in runs(true) if span[0] > 0 and span[1] < len(true)]
        assert all(len(runs(mine[start:stop])) == 1 for start, stop in inner)
        assert all(true[start:stop].any() for start, stop in runs(mine) if start > 0 and stop < len(true))


@pytest.mark.parametrize("name", GAITS)
@pytest.mark.parametrize("treadmill", [False, True])
def test_every_stance_is_found_once(name, treadmill):
    gait = stride(**GAITS[name])
    gait = (gait.on_the_spot() if treadmill else gait).noisy(0.001)
    assert_agrees(found(gait).planted, gait)


@pytest.mark.parametrize("size", [0.01, 80])
def test_the_size_of_the_rig_changes_nothing(size):
    gait = stride().on_the_spot()
    assert np.array_equal(found(gait.scaled(size), size).planted, found(gait).planted)


def test_the_ground_moves_under_a_clip_in_place_only():
    gait = stride(**RUN)
    assert not found(gait).ground_velocity.any()
    assert found(gait.on_the_spot()).ground_velocity == pytest.approx([-3.5, 0, 0], abs=0.03)


def test_a_treadmill_may_speed_up():
    gait = stride(cycles=30, fps=240)
    rows = np.round(np.cumsum(np.linspace(5, 11, 980))).astype(int)
    gait = gait.on_the_spot()
    gait = replace(gait, feet=[f[rows] for f in gait.feet], body=gait.body[rows], planted=gait.planted[rows], fps=30)
    assert_agrees(found(gait).planted, gait)


def test_hand_keyed_feet_may_disagree_on_the_speed():
    gait = stride(roll=0).on_the_spot()
    gait = replace(gait, feet=[gait.feet[0] * [0.5, 1, 1], gait.feet[1] * [1.5, 1, 1]])
    assert_agrees(found(gait).planted, gait)


def test_a_cycle_keyed_as_sine_waves_plants_while_the_foot_is_on_the_floor():
    angles = np.linspace(0, 2 * np.pi, 33)[:, None] + [0.1, np.pi + 0.1]
    feet = [np.stack([0.3 * np.cos(a), 0 * a, 0.15 * np.maximum(-np.sin(a), 0)], axis=1)[:, None] for a in angles.T]
    assert f1(detect(feet, 30, 1.0, loop=True).planted, np.sin(angles) > 0) > 0.88


@pytest.mark.parametrize("repeats_first", [True, False])
def test_a_loop_gives_the_same_contacts_wherever_its_seam_is(repeats_first):
    gait = stride(speed=6, period=0.8, duty=0.13, cycles=1, lift=0.3).on_the_spot()
    results = []
    for shift in range(24):
        rows = (np.arange(24 + repeats_first) + shift) % 24
        planted = detect([foot[rows] for foot in gait.feet], 30, 1.0, loop=True, body=gait.body[rows]).planted
        results.append(np.roll(planted[:24], shift, axis=0))
    assert results[0][gait.planted[:24]].all()
    assert (results[0].sum(axis=0) <= gait.planted[:24].sum(axis=0) + 2).all()
    assert all(np.array_equal(result, results[0]) for result in results)


@pytest.mark.parametrize(
    "times, lifts",
    [([1, 1.5, 3.5, 4], [0, 0.3, 0.3, 0]), ([1, 1.3, 3, 3.3], [0, 0.1, 0.1, 0]), ([1, 1.5], [0, 0.3]), ([0], [0.3])],
    ids=["raised and lowered", "raised a little", "raised to the end", "raised throughout"],
)
def test_a_foot_held_in_the_air_is_not_planted(times, lifts):
    lift = np.interp(np.arange(150) / 30, times, lifts)
    left, right = found(standing(lift)).planted.T
    assert not left[lift > 0.06].any()
    assert left[lift == 0].all()
    assert right.all()


def test_the_top_of_a_jump_is_no_contact():
    time = np.arange(240) / 120 - 1
    lift = np.maximum(0.4 - 4.9 * time**2, 0)
    planted = found(standing(lift, lift, fps=120)).planted
    assert not planted[lift > 0.06].any()
    assert planted[lift == 0].all()


def test_a_foot_resting_on_a_kerb_is_planted():
    assert found(standing(np.full(60, 0.12))).planted.all()


def test_the_heel_lifts_before_the_toe():
    detection = found(stride())
    heel, toe = runs(detection.heel[:, 0])[1], runs(detection.toe[:, 0])[1]
    assert heel[0] == toe[0]
    assert 2 <= toe[1] - heel[1] <= 8


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_frames_of_standing_are_planted(count):
    assert found(standing(np.zeros(count)), loop=True).planted.tolist() == [[True, True]] * count


def test_a_body_that_crouches_over_standing_feet_leaves_them_planted():
    gait = standing(np.zeros(30))
    crouching = replace(gait, body=gait.body - np.linspace(0, 0.3, 30)[:, None] * [0, 0, 1])
    assert found(crouching, loop=True).planted.all()


def test_one_foot_that_slides_on_the_floor_is_no_treadmill_and_stays_planted():
    gait = standing(np.zeros(40))
    sliding = gait.feet[0] + np.linspace(0, 0.8, 40)[:, None, None] * [1, 0, 0]
    detection = found(replace(gait, feet=[sliding, gait.feet[1]]))
    assert not detection.ground_velocity.any()
    assert detection.planted.all()


@pytest.mark.parametrize(
    ("file", "name"), [("m2m_human_base.glb", "Sprint_Loop"), ("m2m_spider.glb", "Walk"), ("m2m_horse.glb", "Run")]
)
def test_the_ground_under_a_keyed_cycle_moves_alike_at_any_rate(shared_data, file, name):
    project = open_file(shared_data / "gltf" / file).project
    settings = [ContactSettings(rate=rate) for rate in (24, 60)]
    found = [analyse(project.rig, project.clip(name), each).detection.ground_velocity[1] for each in settings]
    assert found[1] > 0.5 and found[0] == pytest.approx(found[1], rel=0.1)


def test_feet_that_drag_through_the_floor_are_down_while_they_go_back():
    """On the spot, at a slow pace that rises and falls. The fore feet swing lower than they stand."""
    phases = np.arange(73)[:, None] / 72 * 2 * np.pi + np.pi * np.array([0, 1, 0.5, 1.5])
    forward, swinging = 0.25 * np.cos(phases), np.sin(phases) < 0
    heights = np.where(swinging, [-0.045, -0.045, 0.06, 0.06] * np.sin(phases) ** 2, 0.0)
    feet = [
        np.column_stack([forward[:, foot], np.full(73, 0.2 * foot), heights[:, foot]])[:, None] for foot in range(4)
    ]
    found = detect(feet, 24, 1.0, loop=True, body=np.tile([0.0, 0.1, 0.9], (73, 1)))
    assert found.ground_velocity[0] < -0.2
    assert (found.planted != ~swinging).mean() < 0.12

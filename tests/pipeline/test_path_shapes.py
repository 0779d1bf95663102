"""The curve through waypoints, and the speed round its bends, for any spacing and any size of character."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gaitstudio.edits import paths
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.track import PathDefaults, PathSource, sample_path
from gaitstudio.pipeline.waypoints import curve_at

HAIRPIN = (0, 0), (0, -10), (1, -11), (2, -10), (2, 0)
TURN_BACK = (0, 0), (0, -12), (0, 0)


def point(x, y, z=0.0, **more):
    return Waypoint((x, y, z), **more)


def path_of(points, **settings):
    return RootPath("P", tuple(each if isinstance(each, Waypoint) else point(*each) for each in points), **settings)


def walked(path, speed=1.4, leg_length=0.9, fps=30, **defaults):
    source = PathSource(path, None, 1, leg_length)
    return sample_path(source, PathDefaults(Fraction(fps), speed, 0.0, **defaults), None)


def speeds(track):
    return np.linalg.norm(np.diff(track.position, axis=0), axis=1) * float(track.fps)


def accelerations(track):
    """Over 0.2 s, along the way and across it."""
    at = track.position[:, :2] @ [1, 1j]
    change = (at[12:] - 2 * at[6:-6] + at[:-12]) * 25 * np.exp(-1j * np.angle(at[12:] - at[:-12]))
    return change.real, change.imag


def random_path(seed, smallest=-3.0):
    random = np.random.default_rng(seed)
    count = random.integers(3, 8)
    steps = random.normal(size=(count, 3)) * [1, 1, 0.2] * 10 ** random.uniform(smallest, 1.2, (count, 1))
    steps[:, 2] *= random.random(count) < 0.5
    flags = random.random((count, 2)) < 0.2
    rows = zip(np.cumsum(steps, axis=0).tolist(), flags.tolist(), strict=True)
    points = [point(*at, corner=corner, straight=straight) for at, (corner, straight) in rows]
    return path_of(points, closed=seed % 3 == 0)


def pieces_of(path):
    count = len(path.points) - (not path.closed)
    return [curve_at(path, piece + np.linspace(0, 1, 101)) for piece in range(count)]


@pytest.mark.parametrize("seed", range(60))
def test_no_piece_passes_its_ends_or_strays_far_from_its_chord(seed):
    path = random_path(seed)
    pieces = pieces_of(path)
    sizes = np.array([np.linalg.norm(piece[-1, :2] - piece[0, :2]) for piece in pieces])
    for index, piece in enumerate(pieces):
        assert piece[0] == pytest.approx(path.points[index].position)
        flat = (piece[:, :2] - piece[0, :2]) @ [1, 1j]
        flat *= np.exp(-1j * np.angle(flat[-1]))
        assert np.diff(flat.real).min() > -1e-9
        assert np.abs(np.diff(piece[:, 2])).sum() == pytest.approx(abs(piece[-1, 2] - piece[0, 2]), abs=1e-9)
        room = min(sizes[index], max(sizes[index - 1], sizes[(index + 1) % len(sizes)])) / 5
        assert np.abs(flat.imag).max() <= (0 if path.points[index].straight else room) + 1e-9


@pytest.mark.parametrize("seed", range(20))
def test_a_reversed_path_is_the_same_curve(seed):
    path = random_path(seed)
    places = np.linspace(0, len(path.points) - 1, 200)
    assert curve_at(paths.reverse(path), places)[::-1] == pytest.approx(curve_at(path, places), abs=1e-9)


def test_a_curve_leaves_a_straight_stretch_without_a_kink_and_a_corner_keeps_its_angle():
    def angle_at(path, place):
        before, after = np.diff(curve_at(path, place + np.array([-1e-5, 0, 1e-5]))[:, :2] @ [1, 1j])
        return np.degrees(np.angle(after / before))

    assert angle_at(path_of([point(0, 0, straight=True), (9, 0), (11, 2), (9, 4)]), 1) == pytest.approx(0, abs=0.01)
    assert angle_at(path_of([(0, 0), point(4, 0, corner=True), (4, 3)]), 1) == pytest.approx(90)
    assert angle_at(path_of([(0, 0), (4, 0), (4, 3)]), 1) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("seed", range(30))
def test_a_walker_or_runner_never_accelerates_or_spins_beyond_a_person(seed):
    path, speed = random_path(seed, smallest=-0.3), (1.4, 4.0, 6.0)[seed % 4 % 3]
    sampled = walked(path, speed)
    assert np.hypot(*accelerations(sampled.track)).max() < (3.6 if speed < 2 else 7)
    assert np.degrees(np.abs(np.diff(sampled.track.heading)).max() * 30) < 360
    assert speeds(sampled.track).max() < 1.05 * speed
    found = [np.interp(sampled.point_frames, sampled.track.frames, axis) for axis in sampled.track.position.T]
    assert np.transpose(found) == pytest.approx(paths.positions_of(path), abs=0.02)


@pytest.mark.parametrize(("pace", "radius", "sideways"), [(1.4, 1.0, 1.3), (5.0, 3.0, 4.0), (1.4, 4.0, 1.4**2 / 4)])
def test_a_circle_is_taken_at_the_speed_that_its_radius_allows(pace, radius, sideways):
    turns = np.arange(24) * np.pi / 12
    track = walked(path_of(zip(radius * np.cos(turns), radius * np.sin(turns), strict=True), closed=True), pace).track
    assert speeds(track) == pytest.approx(np.sqrt(sideways * radius), rel=0.04)


def test_a_runner_slows_once_for_a_hairpin_and_keeps_his_pace_on_the_straights():
    speed = speeds(walked(path_of(HAIRPIN), 4.0).track)
    assert speed[[0, 30, -30, -1]] == pytest.approx(4, rel=0.01) and speed.min() < 2
    assert np.abs(np.diff(speed)).sum() < 2.1 * np.ptp(speed)


def test_a_short_spurt_that_a_waypoint_asks_for_is_kept():
    path = path_of([(0, 0), point(5, 0, corner=True), (8, 3), point(10, 5, speed=3.4), (12, 7), (15, 10)])
    assert speeds(walked(path).track).max() == pytest.approx(3.4, abs=0.1)


def test_a_waypoints_own_speed_is_kept_in_a_bend_unless_nobody_could():
    bend = walked(path_of([(0, 0), point(6, 0, speed=2.0), (6, 6)]))
    assert speeds(bend.track)[round(bend.point_frames[1])] == pytest.approx(2, rel=0.02)
    back = walked(path_of([point(*each, speed=4.0) for each in TURN_BACK])).track
    assert np.hypot(*accelerations(back)).max() < 5


@pytest.mark.parametrize("points", [HAIRPIN, TURN_BACK, [(0, 0), point(0, -6, corner=True), (6, -6)]])
@pytest.mark.parametrize("seconds", [3.0, 9.0, 40.0])
def test_a_fixed_arrival_is_kept_and_the_straights_make_up_for_the_bend(points, seconds):
    sampled = walked(paths.set_arrival(path_of(points), len(points) - 1, seconds))
    assert (len(sampled.track) - 1, sampled.point_frames[-1]) == pytest.approx((30 * seconds, 30 * seconds))
    if seconds == 9:
        assert np.hypot(*accelerations(sampled.track)).max() < 4.5


def test_a_loop_ends_as_it_starts_also_just_after_a_bend():
    track = walked(path_of([(0, 0), (8, 0), (9, 1), (8, 2), (0, 2), (-0.5, 1)], closed=True), 4.0).track
    assert speeds(track)[0] == pytest.approx(speeds(track)[-1], abs=0.15) and speeds(track)[0] < 3
    assert track.heading[-1] - track.heading[0] == pytest.approx(2 * np.pi, abs=0.1)


def test_stated_headings_do_not_unwind_where_a_loop_closes():
    corners = zip([(1, 0), (0, 1), (-1, 0), (0, -1)], np.arange(4) * np.pi / 2, strict=True)
    track = walked(path_of([point(*at, heading=turn) for at, turn in corners], closed=True)).track
    assert np.diff(track.heading).min() >= 0 and track.heading[-1] == pytest.approx(2 * np.pi)


def test_a_point_given_twice_leaves_the_curve_smooth():
    once, twice = (walked(path_of([(0, 0), *[(4, 0)] * times, (6, 3)])).track for times in (1, 2))
    assert twice.position == pytest.approx(once.position, abs=1e-6)


@pytest.mark.parametrize("end", [(0, -9.99), (0, -9.95), (0.03, -10)])
def test_a_stray_last_point_does_not_spin_the_character(end):
    assert np.ptp(walked(path_of([(0, 0), (0, -10), end])).track.heading) < np.radians(50)


def test_the_jitter_of_a_traced_line_is_no_bend():
    noise = np.random.default_rng(1).normal(0, 0.001, 400)
    assert speeds(walked(path_of(zip(np.arange(400) * 0.02, noise, strict=True))).track).min() > 1.25


@pytest.mark.parametrize(("size", "slower", "stride"), [(9, 3, np.inf), (9, 1, 1.0)], ids=["heavy", "quick"])
def test_a_giant_walks_a_giants_path_as_a_person_walks_a_persons(size, slower, stride):
    path = path_of([*HAIRPIN, point(2, 3, corner=True), point(6, 3, pause=0.01, face=(6.0, 9.0)), (0, 3)])
    person = walked(path, 3.0, 1.0, 60, max_braking=3.5).track
    points = [
        replace(each, position=tuple(size * np.array(each.position)), face=each.face and (6.0 * size, 9.0 * size))
        for each in path.points
    ]
    giant = walked(path_of(points), 3.0 * size / slower, size, 60 // slower, max_braking=3.5, stride_seconds=stride)
    assert giant.point_frames == pytest.approx(walked(path, 3.0, 1.0, 60, max_braking=3.5).point_frames, abs=1.5)
    assert giant.track.position[:300] / size == pytest.approx(person.position[:300], abs=0.05)

from fractions import Fraction

import numpy as np
import pytest

from gaitstudio.errors import GaitError
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.pipeline.track import root_track


def track_of(*points, **settings):
    points = tuple(point if isinstance(point, Waypoint) else Waypoint((*point, 0)) for point in points)
    return root_track(Project().with_paths({"P": RootPath("P", points, **settings)}), "P", Fraction(30), 1.5, 0.0, None)


def speeds(track):
    return np.linalg.norm(np.diff(track.position, axis=0), axis=1) * 30


def test_the_root_passes_through_every_waypoint_at_an_even_speed():
    points = [(0, 0), (9, 3), (12, 15), (27, 15)]
    track, frames = track_of(*points)
    assert np.allclose(speeds(track), 1.5, rtol=0.01)
    found = [[np.interp(frame, track.frames, axis) for axis in track.position.T[:2]] for frame in frames]
    assert np.allclose(found, points, atol=2e-3)


def test_the_heading_follows_a_closed_path_through_a_whole_turn():
    track, _ = track_of(*[(3 * np.sin(a), 3 - 3 * np.cos(a)) for a in np.arange(8) * np.pi / 4], closed=True)
    assert np.allclose(track.position[0], track.position[-1])
    assert np.abs(track.heading - np.linspace(0, 2 * np.pi, len(track))).max() < 0.1


def test_the_root_brakes_into_a_pause_and_stands_for_its_length():
    track, frames = track_of((0, 0), Waypoint((4, 0, 0), pause=2.0), (8, 0))
    standing = np.flatnonzero(speeds(track) < 1e-9)
    assert len(standing) == pytest.approx(60, abs=1)
    assert standing[0] == pytest.approx(frames[1], abs=1)
    assert np.abs(np.diff(speeds(track))).max() < 0.2


def test_a_waypoints_own_speed_and_heading_are_reached_there():
    track, frames = track_of((0, 0), Waypoint((5, 0, 0), speed=3.0, heading=1.0), (10, 0))
    there = round(frames[1])
    assert (speeds(track)[there], track.heading[there]) == pytest.approx((3, 1), rel=0.02)
    assert track.heading[[0, -1]] == pytest.approx([0, 0], abs=1e-6)


def test_two_headings_in_one_place_turn_on_the_spot():
    track, _ = track_of(Waypoint((1, 1, 0), heading=0.0), Waypoint((1, 1, 0), heading=np.pi))
    assert (len(track), track.heading[-1]) == pytest.approx((61, np.pi))
    assert not speeds(track).any()


@pytest.mark.parametrize(
    ("points", "settings", "words"),
    [
        ([(0, 0)], {}, "at least two points"),
        ([(0, 0), (0, 0)], {}, "less than a frame"),
        ([(0, 0), (1, 0)], {"speed": 0.0}, "more than 0"),
        ([(0, 0), (1e9, 0)], {}, "more than the limit"),
    ],
)
def test_a_path_that_cannot_be_walked_is_refused(points, settings, words):
    with pytest.raises(GaitError, match=words):
        track_of(*points, **settings)


def test_fixed_arrivals_are_kept_and_the_speed_eases_between_them():
    points = (0, 0), Waypoint((4, 0, 0), arrival=4.0), Waypoint((16, 0, 0), arrival=7.0), (22.1, 0)
    track, frames = track_of(*points)
    assert frames[1:3] == pytest.approx([120, 210])
    assert track.position[[120, 210], 0] == pytest.approx([4, 16], abs=1e-6)
    assert speeds(track)[[30, 165, -1]] == pytest.approx([0.85, 4.4, 1.5], rel=0.15)
    assert np.abs(np.diff(speeds(track))).max() * 30 < 7  # metres per second squared; a step would be 100


def test_a_fixed_arrival_leaves_pauses_their_length_and_still_brakes():
    track, frames = track_of(Waypoint((0, 0, 0), pause=1.0), Waypoint((9, 0, 0), arrival=4.0, pause=2.0))
    assert (frames[1], len(track)) == pytest.approx((120, 181))
    assert np.flatnonzero(speeds(track) > 1e-9)[[0, -1]].tolist() == [30, 119]
    assert np.abs(np.diff(speeds(track))).max() < 0.25


def test_an_arrival_that_the_pauses_leave_no_time_for_is_refused():
    with pytest.raises(GaitError, match=r"Point 2 .* after 2 s.* take 3 s"):
        track_of(Waypoint((0, 0, 0), pause=3.0), Waypoint((9, 0, 0), arrival=2.0))


def test_a_mark_that_faces_a_place_stops_turns_waits_and_turns_to_go_on():
    track, frames = track_of((0, 0), Waypoint((4, 0, 0), pause=1.0, face=(4, 5)), (4, -4))
    moving = speeds(track) > 1e-9
    arrives, leaves = np.flatnonzero(np.diff(moving)) + 1
    assert arrives == pytest.approx(frames[1], abs=1)
    assert np.isclose(track.heading, np.pi / 2).sum() == pytest.approx(31, abs=1)
    assert np.abs(np.diff(track.heading)).max() * 30 < np.radians(140)
    for row in (arrives - 10, leaves + 10):  # it goes where it looks, without crabbing
        ahead = np.cos(track.heading[row]), np.sin(track.heading[row]), 0
        assert (track.position[row + 1] - track.position[row]) @ ahead * 30 == pytest.approx(speeds(track)[row], 1e-3)


def test_the_first_mark_starts_facing_its_place_and_the_last_ends_so():
    track, _ = track_of(Waypoint((0, 0, 0), face=(0, -1)), Waypoint((4, 0, 0), face=(3, 1)))
    assert track.heading[[0, -1]] == pytest.approx([-np.pi / 2, 3 * np.pi / 4])
    assert np.abs(track.heading[1:][speeds(track) > 0.1]).max() < 1e-3


def test_a_second_point_in_the_same_place_turns_from_the_way_that_it_came():
    track, _ = track_of((0, 0), Waypoint((3, 0, 0), pause=0.5), Waypoint((3, 0, 0), pause=1.0, heading=np.pi / 2))
    assert np.abs(track.heading[1:][speeds(track) > 0]).max() < 1e-6
    assert track.heading[-1] == pytest.approx(np.pi / 2)
    assert np.abs(np.diff(track.heading)).max() * 30 < np.radians(140)


def test_a_fixed_arrival_in_the_same_place_times_the_turn():
    track, _ = track_of(Waypoint((0, 0, 0), heading=0.0), Waypoint((0, 0, 0), heading=np.pi, arrival=1.0))
    assert (len(track), track.heading[15]) == pytest.approx((31, np.pi / 2))

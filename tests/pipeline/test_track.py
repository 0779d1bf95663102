from fractions import Fraction

import numpy as np
import pytest

from gaitstudio.errors import GaitError
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.pipeline.track import root_track


def track_of(*points, **settings):
    points = tuple(point if isinstance(point, Waypoint) else Waypoint((*point, 0)) for point in points)
    return root_track(Project(paths={"P": RootPath("P", points, **settings)}), "P", Fraction(30), 1.5, 0.0, None)


def speeds(track):
    return np.linalg.norm(np.diff(track.position, axis=0), axis=1) * 30


def test_the_root_passes_through_every_waypoint_at_an_even_speed():
    points = [(0, 0), (3, 1), (4, 5), (9, 5)]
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

import itertools

import numpy as np
import pytest

from gaitstudio.engines.crowd.avoidance import avoid
from gaitstudio.engines.crowd.movers import TICK_RATE, Mover
from gaitstudio.engines.crowd.neighbours import near_pairs

RADIUS, TICKS = 0.3, 9 * TICK_RATE + 1


def line(start, end, pinned=False, z=0.0, room=None):
    return Mover(np.linspace([*start, z], [*end, z], TICKS), np.full(TICKS, pinned), RADIUS, 1.7, room)


def ring(count):
    return [line((z.real, z.imag), (-z.real, -z.imag)) for z in 5 * np.exp(2j * np.pi * np.arange(count) / count)]


def nearest(movers, offsets):
    places = np.array([mover.position[:, :2] for mover in movers]) + offsets
    return min(np.linalg.norm(a - b, axis=1).min() for a, b in itertools.combinations(places, 2))


@pytest.mark.parametrize("count", [2, 3, 12])
def test_a_ring_crosses_smoothly_and_ends_on_its_marks(count):
    offsets, left = avoid(movers := ring(count))
    assert nearest(movers, offsets) > 1.9 * RADIUS and not left
    assert not offsets[:, [0, -1]].any()
    assert np.linalg.norm(np.diff(offsets, 2, axis=1), axis=2).max() * TICK_RATE**2 < 1.8


def test_a_head_on_tie_keeps_right_but_a_clear_miss_keeps_its_side():
    northward, southward = avoid([line((0, -5), (0, 5)), line((0, 5), (0, -5))])[0][:, TICKS // 2]
    assert northward == pytest.approx([RADIUS, 0], abs=0.02) and southward == pytest.approx([-RADIUS, 0], abs=0.02)
    northward, _ = avoid([line((-0.3, -5), (-0.3, 5)), line((0, 5), (0, -5))])[0][:, TICKS // 2]
    assert northward == pytest.approx([-0.15, 0], abs=0.02)


def test_the_other_goes_all_the_way_round_one_who_is_pinned():
    offsets, left = avoid(movers := [line((0, -5), (0, 5), pinned=True), line((0, 5), (0, -5))])
    assert not offsets[0].any() and nearest(movers, offsets) > 1.9 * RADIUS and not left


def test_two_who_are_pinned_are_reported_on_the_tick_of_their_meeting():
    offsets, [overlap] = avoid([line((0, -5), (0, 5), True), line((0, 5), (0, -5), True)])
    assert not offsets.any() and (overlap.movers, overlap.worst) == ((0, 1), TICKS // 2) and overlap.gap < 1e-9


def test_one_on_a_bridge_does_not_meet_one_below():
    assert not avoid([line((0, -5), (0, 5)), line((0, 5), (0, -5), z=3.0)])[0].any()


def test_a_detour_takes_the_side_that_has_room():
    def room(points, moves):
        return np.where(moves[:, 0] > 0, 0.04, 1.0)

    offsets, left = avoid(movers := [line((0, -5), (0, 5), room=room), line((0, 0), (0, 0))])
    assert offsets[0, :, 0].max() < 0.01 and nearest(movers, offsets) > 1.9 * RADIUS and not left


def test_a_group_is_moved_the_same_to_the_last_bit_whoever_else_is_there():
    others = [line((50, 0), (50, 9)), line((50, 9), (50.1, 0))]
    assert np.array_equal(avoid(ring(5))[0], avoid([*others, *ring(5)])[0][2:])


def test_neighbours_are_those_that_trying_every_pair_finds():
    random = np.random.default_rng(1)
    places, reaches = random.uniform(-6, 6, (30, 70, 2)), random.uniform(0.1, 1.0, 30)
    near = np.linalg.norm(places[:, None] - places, axis=3) < (reaches[:, None] + reaches)[..., None]
    assert np.array_equal(near_pairs(places, reaches).T, [row for row in np.argwhere(near) if row[0] < row[1]])


def test_one_who_waits_in_the_open_keeps_all_his_room():
    mover = Mover(np.linspace((0, 0, 0), (4, 0, 0), 9), np.zeros(9, bool), 0.3, 1.8)
    assert np.isposinf(mover.delayed(np.full(9, 1.5)).sides[1]).all()

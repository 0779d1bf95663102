"""The sample biped, whose Walk covers 1.36 m in 32 frames, measured on the solved skeleton."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import with_rows
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import FootprintEdit, RootMotion
from gaitstudio.rig.pose import solve_clip
from tests.support.soles import sole_track
from tests.support.walking import J, K, along, stop_and_go, walked

SPEED = 1.275
BIPED = open_biped()
PROJECT, WALK = add_unpack_walk(BIPED, "Walk")
RIG = PROJECT.rig
ROUTES = {
    "straight": along(np.full(200, SPEED)),
    "slow": along(np.full(200, 0.3 * SPEED)),
    "double": along(np.full(200, 2 * SPEED)),
    "tight circle": along(np.full(200, SPEED), 1.5),
    "on the spot": along(np.zeros(200), 1.0),
    "backwards": along(np.full(200, -SPEED)),
    "there and back": along(SPEED * np.cos(np.linspace(0, np.pi, 200))),
    "stop and go": along(stop_and_go(SPEED)),
}


def joints(preview):
    return world_positions(RIG.skeleton, preview.motion)


def soles(preview):
    return [sole_track(RIG.skeleton, preview.motion, preview.clip.soles[leg.control]) for leg in RIG.legs]


def with_walk(**changes):
    return PROJECT.with_walk(replace(PROJECT.walk(WALK), **changes))


def on_profile(corners):
    """Ground that has these (distance along -Y, height) corners."""
    vertices = np.array([(x, -distance, height) for distance, height in corners for x in (-3, 3)], dtype=float)
    triangles = np.array(
        [row for i in range(0, len(vertices) - 2, 2) for row in ((i, i + 2, i + 1), (i + 1, i + 2, i + 3))]
    )
    return with_walk(terrain="Ground").with_terrain(Terrain.of_mesh("Ground", vertices, triangles))


@pytest.mark.parametrize("route", ROUTES)
def test_planted_feet_are_still_on_the_floor_and_the_legs_do_not_cross(route):
    preview = walked(PROJECT, WALK, ROUTES[route])
    assert not preview.notices
    assert len(preview.footprints) >= 8
    for sole, held in zip(soles(preview), preview.planted.T, strict=True):
        stillest = np.linalg.norm(np.diff(sole, axis=0), axis=2).min(axis=1)
        assert np.percentile(stillest[held[1:] & held[:-1]], 80) < 1e-5
        assert np.abs(sole[held, :, 2].min(axis=1)).max() < 0.003
    assert preview.worst_slide < 1e-5
    left, right = (joints(preview)[:, leg.foot] for leg in RIG.legs)
    heading = ROUTES[route][:, 3]
    assert np.linalg.norm(left - right, axis=1).min() > 0.1
    assert np.median((left - right)[:, 0] * np.cos(heading) + (left - right)[:, 1] * np.sin(heading)) > 0.1


def test_at_its_own_speed_the_walk_is_still_the_animators_cycle():
    found = joints(walked(PROJECT, WALK, ROUTES["straight"]))[32:65] - ROUTES["straight"][32:65, None, :3]
    original = world_positions(RIG.skeleton, solve_clip(RIG, BIPED.clip("Walk")))
    assert np.linalg.norm(found - original, axis=2)[:, RIG.body :].max() < 0.04


@pytest.mark.parametrize(("share", "cadence"), [(0.0, 2), (0.25, 2**0.75), (1.0, 1)])
def test_a_speed_up_is_shared_between_cadence_and_stride(share, cadence):
    assert np.allclose(
        np.diff(walked(PROJECT, WALK, ROUTES["double"], stride_share=share).cycle_frames), cadence, rtol=1e-3
    )


def test_a_stop_ends_standing_still_on_both_feet_side_by_side():
    preview = walked(PROJECT, WALK, ROUTES["stop and go"])
    standing = joints(preview)[120:165]
    assert preview.planted[120:165].all()
    assert np.ptp(standing, axis=0).max() < 0.005
    assert abs(standing[0, RIG.legs[0].foot, 1] - standing[0, RIG.legs[1].foot, 1]) < 0.1


def test_the_result_has_the_cycles_density_of_keys():
    name, preview = "foot_ik_l.location.y", walked(PROJECT, WALK, ROUTES["straight"])
    per_cycle = len(PROJECT.clip("Walk_cycle").curves[name]) - 1
    assert per_cycle < 16
    assert len(preview.clip.curves[name]) <= per_cycle * 200 / 32 + 3


@pytest.mark.parametrize("kind", [J, K])
def test_retyping_a_key_changes_the_plant(kind):
    cycle = PROJECT.clip("Walk_cycle")
    types = cycle.curves["foot_ik_l.location.y"].types
    last_held = int(np.flatnonzero(types == K)[0]) - 1
    row = np.array([last_held + 1 if kind == J else last_held])
    edited = {
        name: with_rows(c, row, types=kind) for name, c in cycle.curves.items() if name.startswith("foot_ik_l.loc")
    }
    before, after = (
        walked(p, WALK, ROUTES["straight"]) for p in (PROJECT, PROJECT.with_clip(cycle.with_curves(edited)))
    )
    assert np.sign(after.planted[:, 0].sum() - before.planted[:, 0].sum()) == (1 if kind == J else -1)
    assert np.array_equal(after.planted[:, 1], before.planted[:, 1])
    assert after.worst_slide < 1e-5


def test_on_stairs_each_foot_lands_on_a_tread_and_none_passes_through_a_step():
    corners = [
        (-3, 0),
        *[(2 + 0.45 * step + 1e-4 * top, 0.13 * (step + top)) for step in range(6) for top in (0, 1)],
        (12, 0.78),
    ]
    preview = walked(on_profile(corners), WALK, along(np.full(250, 0.8)))
    steps = np.array([footprint.position[2] for footprint in preview.footprints]) / 0.13
    assert np.allclose(steps, np.round(steps), atol=0.02)
    assert steps.max() == pytest.approx(6, abs=0.02)
    for sole in soles(preview):
        assert (sole[..., 2] - np.interp(-sole[..., 1], *np.array(corners).T)).min() > -0.01
    assert preview.worst_slide < 1e-5


def test_on_a_ramp_the_feet_tilt_with_it():
    preview = walked(on_profile([(-3, -0.6), (12, 2.4)]), WALK, ROUTES["straight"])
    for sole, held in zip(soles(preview), preview.planted.T, strict=True):
        above = sole[held, :, 2] + 0.2 * sole[held, :, 1]
        assert np.abs(above.min(axis=1)).max() < 0.003
        assert above.max(axis=1).min() < 0.01


def test_a_path_that_leaves_the_terrain_says_where():
    notice = walked(on_profile([(-3, 0), (4.25, 0)]), WALK, ROUTES["straight"]).notices[0]
    assert "leaves the terrain" in notice.text
    assert notice.frame == pytest.approx(100, abs=5)  # where the first foot lands beyond the edge


def test_a_moved_footprint_moves_alone_and_survives_a_change_of_speed():
    before = walked(PROJECT, WALK, ROUTES["straight"])
    chosen = before.footprints[3]
    edited = with_walk(footprint_edits=(FootprintEdit(chosen.control, chosen.anchor, (0.15, 0, 0), 0.3),))
    after = walked(edited, WALK, ROUTES["straight"])
    moves = np.array(
        [np.subtract(b.position, a.position) for a, b in zip(before.footprints, after.footprints, strict=True)]
    )
    assert np.allclose(moves, np.outer(np.arange(len(moves)) == 3, [0.15, 0, 0]))
    assert after.footprints[3].anchor == pytest.approx(chosen.anchor)
    assert after.footprints[3].rotation[3] == pytest.approx(np.sin(0.15))
    assert (joints(after) - joints(before))[:, RIG.body, 0].max() > 0.02
    faster = walked(edited, WALK, along(np.full(200, 1.1 * SPEED)))
    assert sum(footprint.position[0] > chosen.position[0] + 0.1 for footprint in faster.footprints) == 1


def test_a_foot_out_of_reach_is_marked_and_warned_of():
    chosen = walked(PROJECT, WALK, ROUTES["straight"]).footprints[3]
    edited = with_walk(footprint_edits=(FootprintEdit(chosen.control, chosen.anchor, (2.5, 0, 0)),))
    preview = walked(edited, WALK, ROUTES["straight"])
    assert preview.out_of_reach[int(chosen.start) + 1, 0]
    assert any("cannot reach" in notice.text for notice in preview.notices)


def test_root_motion_moves_the_root_joint_and_nothing_else():
    route = ROUTES["tight circle"]
    still, carried = (
        joints(walked(with_walk(root_motion=kind), WALK, route)) for kind in (RootMotion.NONE, RootMotion.ROOT)
    )
    assert np.allclose(still[:, RIG.root], 0)
    assert np.allclose(carried[:, RIG.root], route[:, :3])
    assert np.allclose(carried[:, RIG.body :], still[:, RIG.body :])


def test_a_run_keeps_each_foot_down_for_two_frames_at_any_speed():
    preview = walked(*add_unpack_walk(BIPED, "Run"), along(np.full(150, 9.0)))
    assert min(footprint.end - footprint.start for footprint in preview.footprints if 0 < footprint.start < 145) >= 1

"""A locked stretch keeps its steps, whatever changes before or after it."""

from functools import cache

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.edits import paths
from gaitstudio.edits.footprints import nudge_footprint
from gaitstudio.edits.locks import lock_stretch, unlock
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.terrain import Role
from gaitstudio.model.walk import Unpacking
from gaitstudio.pipeline.locked_path import locks_on
from gaitstudio.pipeline.scene import solve_scene
from tests.support.sets import END, TOP, box, floor, in_set, stairs, wall_with_door
from tests.support.shots import WALK, places, shot, solved

POINTS = (0, 6), (0, 2), (0, -2), (1, -6), (0, -10), (0, -14)
MOVEMENTS = {
    "gait set": {"follow_through": FULL_FOLLOW_THROUGH},
    "one cycle": {"movement": Unpacking()},
    "natural": {"movement": StepSettings(natural=NaturalStyle()), "clip": None},
    "radius": {"movement": StepSettings(natural=None), "clip": None},
}
CHANGES = {
    "a point before": lambda path: paths.set_points(path, [1], position=(1.3, 2.4, 0.0)),
    "a point after": lambda path: paths.set_points(path, [4], position=(3.0, -9.0, 0.0)),
    "a pause before": lambda path: paths.set_points(path, [1], pause=1.13),
    "a new first point": lambda path: paths.insert_point(path, 0, (0.4, 7.7, 0)),
    "the speed": lambda path: paths.set_speed(path, 1.0),
    "the last arrival": lambda path: paths.set_arrival(path, 5, 19.0),
}


@cache
def locked(movement="gait set"):
    project = shot(*POINTS, **MOVEMENTS[movement])
    preview = solved(project)
    return lock_stretch(project, preview, *preview.point_frames[[2, 3]]), preview


def changed(project, change):
    return paths.on_path(project.walk(WALK).path, change)(project)


def steps(preview, first, last):
    """Those that are half over between the frames: when, counted from the first, and where."""
    own = [each for each in preview.footprints if first <= (each.start + each.end) / 2 <= last]
    return np.array(
        sorted([each.start - first, each.end - first, *each.position, *np.abs(each.rotation)] for each in own)
    )


@pytest.mark.parametrize(
    ("movement", "change"),
    [*(("gait set", each) for each in CHANGES), *((each, "a point before") for each in [*MOVEMENTS][1:])],
)
def test_the_steps_stay(movement, change):
    project, before = locked(movement)
    span, after = locks_on(solved(project).path)[0].span, solved(changed(project, CHANGES[change]))
    now = locks_on(after.path)[0].span
    assert len(steps(before, *span)) > 3 and steps(after, *now) == pytest.approx(steps(before, *span), abs=1e-6)
    head, then = (
        places(each, "head")[int(first) : int(last)] for each, (first, last) in ((after, now), (before, span))
    )
    assert head == pytest.approx(then, abs=0.005)
    assert not after.notices and after.worst_slide < 1e-3
    assert np.abs(np.diff(after.track.position, 2, axis=0)).max() * 30**2 < 4


def test_without_the_lock_they_move():
    project, before = locked()
    after = solved(changed(unlock(project, WALK), CHANGES["a point before"]))
    first, second = (steps(each, *each.point_frames[[2, 3]])[0, 2:5] for each in (before, after))
    assert np.linalg.norm(first - second) > 0.05


def test_fixed_arrivals_are_kept_inside_and_after():
    project = changed(locked()[0], lambda path: paths.set_arrival(paths.set_arrival(path, 3, 11.0), 5, 18.0))
    preview = solved(project)
    assert preview.point_frames[[3, 5]] == pytest.approx([330, 540], abs=0.6) and locks_on(preview.path)


def test_passing_the_other_side_of_a_pillar_leaves_the_locked_stairs_alone():
    pillar = box("Pillar", (-4.3, -3.7), (-0.2, 0.4), (0, 3), Role.OBSTACLE)
    project = in_set(shot((-7, 0), (END + 2.5, 0)), floor(), pillar, *stairs("open"))
    project = changed(project, lambda path: paths.set_points(path, [1], position=(END + 2.5, 0.0, TOP)))
    before = solved(project)
    first, last = np.searchsorted(before.track.position[:, 0], [-0.5, END + 0.5])
    project = changed(
        lock_stretch(project, before, first, last), lambda path: paths.insert_point(path, 1, (-4, 1.6, 0))
    )
    after = solved(project)
    assert len(project.path(project.walk(WALK).path).points) == 5 and after.track.position[:, 1].max() > 1.5
    assert steps(after, *locks_on(after.path)[0].span) == pytest.approx(steps(before, first, last), abs=1e-6)


def test_what_stands_beside_a_locked_stretch_does_not_change_the_way_on_from_it():
    table = box("Table", (-5.5, -4.5), (-1.5, 0.8), (0, 0.8), Role.OBSTACLE)
    project = in_set(shot((-7, -1), (4, -2)), floor(), table, *wall_with_door())
    before = solved(project)
    project = lock_stretch(project, before, 0, np.searchsorted(before.track.position[:, 0], -3))
    with_table, without = (
        solved(each).track.position for each in (project, in_set(project, floor(), *wall_with_door()))
    )
    assert without == pytest.approx(with_table, abs=1e-6)
    assert np.linalg.norm(without[:, None] - before.track.position, axis=2).min(axis=1).max() < 0.1


def test_locks_that_touch_become_one_and_keep_their_steps():
    project, before = locked()
    preview = solved(project := changed(project, CHANGES["a pause before"]))
    after = solved(lock_stretch(project, preview, *preview.point_frames[[3, 4]]))
    (lock,) = locks_on(after.path)
    span = np.round(before.point_frames[[2, 3]])
    assert steps(after, *(span - span[0] + lock.span[0])) == pytest.approx(steps(before, *span), abs=1e-6)


def test_a_change_inside_is_reported_or_refused():
    project, before = locked()
    assert "Unlock All" in solved(changed(project, lambda path: paths.set_points(path, [3], pause=1.0))).notices[0].text
    inside = next(at for at, each in enumerate(before.footprints) if -5 < each.position[1] < -3)
    with pytest.raises(GaitError, match="locked stretch"):
        nudge_footprint(project, WALK, before.footprints, inside, shift=(0.1, 0, 0))


def test_a_lock_is_saved(tmp_path):
    project, before = locked()
    save_project(changed(project, CHANGES["a point before"]), tmp_path / "shot.gait")
    after = solved(open_file(tmp_path / "shot.gait").project)
    assert steps(after, *locks_on(after.path)[0].span) == pytest.approx(
        steps(before, *np.round(before.point_frames[[2, 3]]))
    )


def test_a_script_locks_a_scaled_actor_between_any_frames():
    project = shot((0, 6), (0, -8))
    project = gs.direct(project, project.active, scale=1.2)
    before = solve_scene(project).performances[project.active].preview
    project = gs.set_waypoint(gs.lock(project, 100, 180), 1, position=(2, 7))
    after = solve_scene(project).performances[project.active].preview
    assert after.track.position[0] == pytest.approx([2, 7, 0]) and not gs.unlock(project).walk(WALK).locks
    assert steps(after, *locks_on(after.path)[0].span) == pytest.approx(steps(before, 100, 180), abs=1e-6)
    with pytest.raises(GaitError, match="no waypoint 9"):
        gs.set_waypoint(project, 9, pause=1)

import re
import tracemalloc
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio import limits
from gaitstudio.engines.crowd.neighbours import near_pairs
from gaitstudio.errors import GaitError
from gaitstudio.jobs.playblast import Playblast, PlayblastSettings
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.project import Project
from gaitstudio.pipeline.performance import Clock
from gaitstudio.pipeline.scene import solve_scene
from tests.support.company import alone, among, crossing
from tests.support.sample_files import Gltf, put
from tests.support.set_files import obj_of


def test_a_clip_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "installed_memory", lambda: 8 * 10**9)
    limits.check_frames(1_000_000, "Stroll", 19)
    with pytest.raises(GaitError, match=r"Stroll: 1,000,000 frames of 65 joints need about 26 GB .* has 8 GB"):
        limits.check_frames(1_000_000, "Stroll", 65)


def test_where_the_memory_is_unknown_the_fixed_limit_holds(monkeypatch):
    monkeypatch.setattr(limits, "installed_memory", lambda: None)
    limits.check_frames(1_000_000, "Stroll", 65)
    with pytest.raises(GaitError, match="limit of 100,000"):
        limits.check_frames(1_000_000, "Stroll", 1000)


@pytest.mark.parametrize(
    ("settings", "named"),
    [({"natural": {"stride": 0.1}}, "stride is 0.1. Give it from 0.5 to 1.3"), ({"step_height": 1e300}, "step height")],
)
def test_a_number_that_no_engine_can_use_is_named(settings, named):
    with pytest.raises(GaitError, match=named):
        gs.step(open_biped(), [(0, 0), (0, -2)], **settings)


def refusal(work, megabytes=30):
    """The message, which must come before much memory is taken."""
    tracemalloc.start()
    try:
        with pytest.raises(GaitError) as caught:
            work()
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()
    return str(caught.value)


def test_one_actor_too_many_is_refused():
    project = alone()
    assert "1,001 actors" in refusal(lambda: gs.scatter(project, "Ann", limits.MAX_ACTORS))


@pytest.mark.parametrize("scale", [0.0099, 100.1])
def test_an_actor_who_is_too_small_or_too_large_is_refused(scale):
    project = alone()
    assert "Give 0.01 to 100" in refusal(lambda: gs.direct(project, "Ann", scale=scale))


def test_a_scene_may_last_two_hours_and_no_longer():
    solve_scene(alone().with_scene(frame_range=(0.0, 216_000.0)))
    assert "lasts 2.0 hours" in refusal(lambda: solve_scene(alone().with_scene(frame_range=(0.0, 216_001.0))))
    assert "up to 1,000" in refusal(lambda: solve_scene(alone().with_scene(fps=Fraction(1001))))


def test_actors_who_fit_in_memory_only_one_at_a_time_are_refused(monkeypatch):
    project = crossing()
    monkeypatch.setattr(limits, "installed_memory", lambda: 300 * 23 * limits.JOINT_FRAME_BYTES)
    solve_scene(alone())
    assert re.match(r"The scene: \d+ frames of 46 joints need", refusal(lambda: solve_scene(project)))


def test_a_thousand_actors_on_one_spot_are_refused_but_not_in_ranks():
    ranks, reaches = np.indices((40, 25)).reshape(2, -1, 1).transpose(1, 2, 0).repeat(64, axis=1), np.full(1000, 0.6)
    assert near_pairs(ranks * 1.0, reaches).shape == (3, 64 * (39 * 25 + 40 * 24))
    assert "in one place" in refusal(lambda: near_pairs(ranks * 0.0, reaches))


def test_one_object_too_many_is_refused(tmp_path):
    faces = "".join(f"o {number}\nf 1 2 3\n" for number in range(limits.MAX_OBJECTS + 1))
    file = put(tmp_path, "town.obj", f"v 0 0 0\nv 0 0 1\nv 1 0 0\n{faces}")
    assert "town.obj: 50,001 objects" in refusal(lambda: gs.add_set(Project(), file), megabytes=60)


def test_a_set_whose_copies_would_not_fit_in_memory_is_refused(tmp_path, monkeypatch):
    project = among()
    monkeypatch.setattr(limits, "installed_memory", lambda: 30 * limits.SET_TRIANGLE_BYTES)
    project = gs.duplicate_object(project, "Set", "Floor")[0]
    assert "Set: 36 triangles need" in refusal(lambda: gs.duplicate_object(project, "Set", "Floor"))
    file = put(tmp_path, "a.obj", obj_of(project.terrain("Set").objects * 2))
    assert "a.obj: 48 triangles need" in refusal(lambda: gs.add_set(project, file))


def test_a_set_may_be_ten_kilometres_wide_and_no_wider(tmp_path):
    def field(half):
        return put(tmp_path, "field.obj", obj_of([floor], half / 9))

    walk = among(((-3, -0.2, 0), (3, 0.2, 3)))
    floor, wall = walk.terrain("Set").objects
    (wide,) = gs.add_set(Project(), field(4999))[0].terrain("field").objects
    walk = walk.with_terrain(replace(walk.terrain("Set"), objects=(replace(floor, scale=(555, 555, 1)), wall)))
    assert np.ptp(wide.mesh.box[:, 0]) == pytest.approx(9998)
    assert np.abs(solve_scene(walk).performances["Ann"].preview.track.position[:, 0]).max() > 3
    assert "limit of 10,000" in refusal(lambda: gs.add_set(Project(), field(5001)))


def test_cameras_that_share_their_keys_count_together(tmp_path, monkeypatch):
    file, project = Gltf(), alone()
    times, places = file.add([[0], [20]], bounds=True), file.add(np.eye(3)[:2])
    file.json["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
    file.json["nodes"] += [{"camera": 0, "name": name} for name in "AB"]
    file.json["scenes"][0]["nodes"] += [5, 6]
    file.animate("Dolly", *((node, "translation", times, places) for node in (5, 6)))
    monkeypatch.setattr(limits, "MAX_FRAMES", 1000)
    with pytest.raises(GaitError, match="up to the camera B: 1,201 frames"):
        gs.import_cameras(project, put(tmp_path, "a.glb", file.glb()))


def test_a_tall_playblast_is_refused_with_a_width_that_is_not(tmp_path):
    def plan(width):
        return Playblast.of(tmp_path / "a.png", PlayblastSettings(width=width), Clock(Fraction(30), 0, 9), 0.25)

    assert "give a width of up to 2,046" in refusal(lambda: plan(2050))
    assert plan(2046).size == (2046, 8184)

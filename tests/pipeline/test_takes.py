from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.controller import takes as commands
from gaitstudio.controller.controller import Controller
from gaitstudio.edits import gaits, items, layers, paths, takes
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import project_bytes
from gaitstudio.jobs.takes import import_takes
from gaitstudio.model.references import Kind
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.pipeline import takes as stage
from gaitstudio.pipeline.run import preview_walk
from tests.support.shots import WALK, places, shot, solved, straight
from tests.support.takes import ERRAND, PAUSE, captured, errand, nodding, take, with_takes


@cache
def played():
    return solved(errand())


def corner_of(preview):
    return round(preview.point_frames[1])


def names(preview):
    return [each.part.clip for each in preview.takes.played]


def moved_corner(project, y):
    path = project.path(project.walk(WALK).path)
    for point in (1, 2):
        path = paths.set_points(path, [point], position=(path.points[point].position[0], y, 0.0))
    return project.with_path(path)


@pytest.fixture
def controller():
    controller = Controller(errand())
    controller.wait()
    controller.set_frame(corner_of(controller.preview))
    yield controller
    controller.close()


def test_takes_play_the_start_the_turn_and_the_stop_and_the_cycle_walks_between():
    preview = played()
    down, (_, corner, mark) = nodding(preview), preview.point_frames.round().astype(int)
    assert down[[55, corner, mark - 10]].all()
    assert not down[(55 + corner) // 2] and not down[(corner + mark) // 2]
    assert [
        (each.part.clip, each.part.mirrored) for each in preview.takes.played if each.start < corner < each.end
    ] == [("Left", True)]
    assert not preview.notices


def test_a_steady_walk_is_still_the_cycle():
    own, result = solved(straight(1.3)), solved(with_takes(straight(1.3)))
    assert np.array_equal(own.motion.rotation, result.motion.rotation)


def test_a_straight_take_does_not_take_over_a_bend():
    bend = shot(*((4 * np.cos(angle), 4 * np.sin(angle)) for angle in np.linspace(0, 4, 9)))
    assert not nodding(solved(with_takes(bend, captured("Straight", solved(straight(1.28)))))).any()


def test_feet_hold_and_one_is_always_down_through_every_seam():
    preview = played()
    balls = places(preview, "ball_l", "ball_r")
    assert preview.planted.any(axis=1).all()
    assert preview.worst_slide < 1e-4
    jolts = np.linalg.norm(np.diff(balls, 2, axis=0), axis=2).max(axis=1)
    seams = [round(frame) for each in preview.takes.played for frame in (each.start, each.end)]
    assert max(jolts[frame - 8 : frame + 8].max() for frame in seams) < 0.08  # the cycle's own landings reach 0.06
    jolts = np.linalg.norm(np.diff(places(preview, "pelvis")[:, 0], 2, axis=0), axis=1)
    assert max(jolts[frame - 8 : frame + 8].max() for frame in seams) < 0.01


def test_a_mark_is_hit_on_its_frame():
    preview = solved(with_takes(shot((0, 0, PAUSE), (0, -5, {"arrival": 6.0, "pause": 2.0, "face": (9, -5)}))))
    pelvis, hips = places(preview, "pelvis")[:, 0, :2], places(preview, "thigh_l", "thigh_r")[-1]
    assert nodding(preview)[170]
    assert np.linalg.norm(pelvis[180] - [0, -5]) < 0.06 and np.linalg.norm(pelvis[-1] - [0, -5]) < 0.04
    assert (hips[0] - hips[1]) / np.linalg.norm(hips[0] - hips[1]) == pytest.approx([0, 1, 0], abs=0.15)


def test_without_mirroring_a_left_turn_does_not_serve_to_the_right():
    preview = solved(takes.set_takes(errand(), WALK, mirror=False))
    assert not any(each.part.mirrored for each in preview.takes.played)


def test_one_long_capture_serves_as_well():
    session = captured("Session", solved(shot((0, 0, PAUSE), (0, -7, {"corner": True}), (7, -7, PAUSE), (7, 2, PAUSE))))
    project = with_takes(shot(*ERRAND), session)
    preview = solved(project)
    assert nodding(preview)[[55, corner_of(preview)]].all()
    turn = preview.takes.at(corner_of(preview)).part
    after = solved(takes.forbid_take(project, WALK, turn))
    assert nodding(after)[55]
    assert not any(turn.first < (each.part.first + each.part.last) / 2 < turn.last for each in after.takes.played)


def test_forced_gaits_inserts_and_stairs_keep_their_frames():
    corner = corner_of(played())
    forced = gaits.force_gait(errand(), WALK, "Walk", ShotTime(corner - 20.0), ShotTime(corner + 20.0))
    assert not nodding(solved(forced))[corner - 20 : corner + 20].any()
    bowing = solved(layers.add_insert(errand(), WALK, "Bow", 0.0)[0])
    assert bowing.takes.played[0].start > errand().clip("Bow").end
    stairs = solved(lay_terrain(with_takes(shot((0, 0, PAUSE), (0, -3, PAUSE), (0, -9))), WALK, BuiltIn.STAIRS))
    climbing = np.abs(np.gradient(stairs.track.position[:, 2])) > 0.01
    assert climbing.any() and not nodding(stairs)[climbing].any()


def test_a_footprint_of_a_take_can_be_moved_and_the_take_stays():
    before = played()
    plant = next(each for each in before.footprints if each.start > corner_of(before) - 10)
    edit = FootprintEdit(plant.control, plant.anchor, (0.08, 0.0, 0.0))
    after = solved(errand().with_walk(replace(errand().walk(WALK), footprint_edits=(edit,))))
    moved = next(each for each in after.footprints if (each.control, each.start) == (plant.control, plant.start))
    assert after.takes.played == before.takes.played
    assert np.subtract(moved.position, plant.position) == pytest.approx([0.08, 0, 0], abs=1e-6)


def test_a_forbidden_take_stays_out_until_undone(controller):
    commands.forbid(controller)
    assert "Left" not in names(controller.current_preview())
    controller.undo()
    assert "Left" in names(controller.current_preview())


def test_pinning_changes_nothing_and_releasing_takes_the_pin_away(controller):
    before = controller.preview.takes.played
    commands.toggle_pin(controller)
    assert [each.part for each in controller.current_preview().takes.played] == [each.part for each in before]
    commands.toggle_pin(controller)
    assert not controller.walk.gaits.takes.pinned


def test_a_swapped_take_follows_its_waypoint_and_is_saved(controller, tmp_path):
    other = next(each for each in commands.swaps(controller) if each.part.clip != "Left")
    commands.swap(controller, other)
    controller.edit("Move", lambda project: moved_corner(project, -16.0))
    (file := tmp_path / "shot.gait").write_bytes(project_bytes(controller.project))
    preview = solved(gs.load(file))
    assert corner_of(preview) > corner_of(played()) + 60
    middle = (other.start + other.end) / 2 - corner_of(played())
    assert preview.takes.at(corner_of(preview) + middle).part.clip == other.part.clip


def test_a_stretch_can_be_kept_for_the_cycles(controller):
    commands.keep_for_cycles(controller)
    assert not nodding(controller.current_preview())[round(controller.frame)]


def test_a_pin_that_no_longer_fits_is_a_finding():
    turn, path = played().takes.at(corner_of(played())), played().path
    project = takes.pin_take(errand(), WALK, path, 0.0, turn.end - turn.start, turn.part)
    assert any("pinned take Left does not fit" in notice.text for notice in solved(project).notices)


def test_a_drag_shows_the_cycles_and_the_release_brings_the_takes(controller, monkeypatch):
    gesture = controller.begin("Move")
    with monkeypatch.context() as patch:
        patch.setattr(stage.Search, "runs", None)
        gesture.update(lambda project: moved_corner(project, -13.0))
        controller.wait()
    assert not nodding(controller.preview).any()
    gesture.commit()
    assert nodding(controller.current_preview())[55]


def test_a_drag_that_needs_no_search_keeps_the_takes(controller):
    gesture = controller.begin("Look")
    gesture.update(lambda project: layers.add_look_at(project, WALK, (2.0, -2.0, 1.5), 150.0, 170.0)[0])
    controller.wait()
    assert nodding(controller.preview)[55]


def test_renaming_and_deleting_a_clip_reach_its_take_and_its_pin():
    turn = played().takes.at(corner_of(played()))
    project = takes.pin_take(errand(), WALK, played().path, turn.start, turn.end, turn.part)
    renamed = items.rename(project, Kind.CLIP, "Left", "Turn")
    assert renamed.walk(WALK).gaits.takes.pinned[0].part.clip == "Turn" and "Turn" in names(solved(renamed))
    left = items.delete(renamed, Kind.CLIP, "Turn").walk(WALK).gaits.takes
    assert left.clips == ("Start", "Stop") and not left.pinned


def test_what_cannot_be_used_is_named_and_the_rest_serve(tmp_path):
    for clip in (take("Start"), errand().clip("Walk"), replace(take("Stop"), end=10.0)):
        gs.export(errand(), clip, tmp_path / f"{clip.name}.bvh")
    (tmp_path / "broken.bvh").write_text("HIERARCHY")
    added = import_takes(shot(*ERRAND), WALK, [tmp_path])
    assert added.names == ("Start",) and set(added.project.clips) - set(shot(*ERRAND).clips) == {"Start"}
    assert [text.split(".bvh")[0].rpartition("/")[2] for text in added.refused] == ["Stop", "Walk", "broken"]
    assert "shorter than" in added.refused[0] and "neither travels nor turns" in added.refused[1]
    assert nodding(solved(added.project))[55]
    assert set(import_takes(added.project, WALK, [tmp_path]).project.clips) == set(added.project.clips)


def test_a_script_is_told_of_a_missing_folder_and_of_a_library_that_is_of_no_use(tmp_path):
    with pytest.raises(GaitError, match="no file or folder"):
        gs.unpack(errand(), "Walk", takes=tmp_path / "gone")
    with pytest.raises(GaitError, match=r"None of the takes can be used. The take Idle neither"):
        gs.unpack(errand(), "Walk", takes=["Idle"])
    project, _ = gs.unpack(errand(), "Walk", [(0, 0), (0, -3)], takes=["Left"], mirror_takes=False)
    assert [*project.walks.values()][-1].gaits.takes == replace(
        errand().walk(WALK).gaits.takes, clips=("Left",), mirror=False
    )


@pytest.mark.parametrize(("early", "late"), [(20, 20), (60, -60)])
def test_a_pinned_take_neither_jumps_back_nor_skips(early, late):
    turn = played().takes.at(corner_of(played()))
    project = takes.pin_take(errand(), WALK, played().path, turn.start - early, turn.end + late, turn.part)
    assert len([each for each in solved(project).takes.played if each.pin == 0]) == 1


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_a_persons_takes_are_quickened_for_a_small_character(shared_data):
    files = [shared_data / f"captures/Male1_{name}.bvh" for name in ("B9_WalkToTurnLeft90", "B2_WalkToStand")]
    path = [{"position": (0, 0)} | PAUSE, (0, -2.4), (1.2, -3.7), {"position": (3.7, -3.7)} | PAUSE]
    project, _ = gs.unpack(gs.load(shared_data / "gltf/CesiumMan.glb"), path=path, takes=files, unit="cm")
    longest = max(preview_walk(project, *project.walks).takes.played, key=lambda each: each.end - each.start)
    seconds = (longest.part.last - longest.part.first) / 30, (longest.end - longest.start) / project.clip("Path_wu").fps
    assert 1.15 < seconds[0] / seconds[1] < 1.5


def test_she_is_told_when_no_take_is_near_the_paths_speed():
    fast = {"speed": 5.0}
    sprint = shot((0, 0, fast), (0, -9, fast), (6, -14, fast), (15, -14, fast))
    assert stage.NONE_FITS in [notice.text for notice in solved(with_takes(sprint)).notices]
    assert not solved(with_takes(straight(1.3))).notices

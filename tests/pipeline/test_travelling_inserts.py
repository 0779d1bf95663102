from itertools import pairwise

import numpy as np
import pytest

from gaitstudio.cli.main import main
from gaitstudio.edits import layers, paths
from gaitstudio.edits.layer_times import resize_insert, tie_layer
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.model.motion import world_positions
from gaitstudio.model.sampling import sample_clip
from gaitstudio.pipeline.layers import layer_span
from tests.support.jumping import first_landing, flight, leap, with_leap
from tests.support.shots import WALK, places, shot, solved


def own_hips(project):
    skeleton = project.rig.skeleton
    return world_positions(skeleton, sample_clip(skeleton, leap()), [skeleton.index("pelvis")])[:, 0]


def span(project):
    return layer_span(project, project.walk(WALK).layers[0], solved(project).path)


@pytest.mark.parametrize(("start", "speed"), [(70, 0.9), (78, 1.4), (86, 1.4), (70, 3.0)])
def test_it_sets_the_pace_joins_in_stride_and_leaves_him_on_his_mark(start, speed):
    project = with_leap((0, 0, {"pause": 0.5, "speed": speed}), (0, -14, {"pause": 1.0, "speed": speed}), start=start)
    preview, own = solved(project), own_hips(project)
    hips, feet = places(preview, "pelvis")[:, 0], places(preview, "foot_l", "foot_r")
    played = hips[start + 10 : start + len(own) - 10]
    assert played - played[0] == pytest.approx(own[10:-10] - own[10], abs=0.04)
    assert hips[-1, :2] == pytest.approx([0, -14], abs=0.1) and preview.worst_slide < 1e-3 and not preview.notices
    sides = [plant.control for plant in sorted(preview.footprints, key=lambda plant: plant.start)][2:-2]
    assert all(one != other for one, other in pairwise(sides))
    assert np.linalg.norm(np.diff(feet, axis=0), axis=2).max() * 30 < 3 + 2 * speed


def test_a_capture_sets_the_pace_of_a_rig_whose_head_rests_turned_away(shared_data):
    import gaitstudio
    from gaitstudio.pipeline.run import preview_walk

    leap_name = "Male1_B18_Walk2Leap2Walk"
    with pytest.warns(gaitstudio.GaitWarning):
        project = gaitstudio.load(
            shared_data / "gltf/RobotExpressive.glb", add=[shared_data / f"captures/{leap_name}.bvh"]
        )
        project, _ = gaitstudio.unpack(project, "Walking", [(0, 0), (0, -30)], inserts=[(leap_name, 40)])
    preview = preview_walk(project, next(iter(project.walks)))
    assert preview.facing == 0 and preview.worst_slide < 0.005
    assert not [each.text for each in preview.notices if "during the insert" in each.text]


def test_it_is_squeezed_rather_than_carry_him_past_his_mark():
    preview = solved(with_leap((0, 0), (0, -6, {"pause": 1.0})))
    assert places(preview, "pelvis")[:, 0, 1].min() > -6.1
    assert any("before he must stop" in notice.text for notice in preview.notices)


def test_a_later_arrival_keeps_its_frame():
    preview = solved(with_leap((0, 0), (0, -12, {"arrival": 10.0, "pause": 1.0})))
    assert preview.point_frames[1] == pytest.approx(300, abs=0.6)


@pytest.mark.parametrize("shift", [(0, -0.4), (0.7, 0.2), (0, -2.5)])
def test_it_lands_on_the_given_place_whatever_the_speed(shift):
    place = np.add(first_landing(solved(with_leap())).position, [*shift, 0])
    project = with_leap(landing=place.tolist())
    slower = paths.on_path(project.walk(WALK).path, lambda path: paths.set_speed(path, 0.9))(project)
    for preview in (solved(project), solved(slower)):
        assert first_landing(preview).position == pytest.approx(place, abs=0.04)
        assert preview.track.position[-1] == pytest.approx([0, -12, 0], abs=1e-3) and preview.worst_slide < 1e-3


def test_tied_to_a_waypoint_it_keeps_its_place_when_the_path_is_retimed():
    project = with_leap((0, 0), (0, -4), (0, -14), start=85)
    project = tie_layer(project, WALK, "Leap", solved(project).path, 1)
    slower = paths.on_path(project.walk(WALK).path, lambda path: paths.set_speed(path, 0.8))(project)
    before, after = (first_landing(solved(each)) for each in (project, slower))
    assert after.start > before.start + 30 and after.position == pytest.approx(before.position, abs=0.15)


def test_trim_speed_and_hold_set_its_length():
    assert span(with_leap(trim=(10, 50), speed=2.0, hold=0.5)) == (70, 70 + 20 + 15)
    slow, usual = (flight(solved(with_leap(speed=speed))) for speed in (0.5, 1.0))
    assert slow.stop - slow.start == pytest.approx(2 * (usual.stop - usual.start), abs=2)


def test_a_held_insert_keeps_its_last_pose():
    project = layers.add_insert(shot((0, 0, {"pause": 6.0}), (0, -2)), WALK, "Bow", 20, trim=(0, 22), hold=2.0)[0]
    head = places(solved(project), "head")[:, 0]
    assert head[42, 2] < head[0, 2] - 0.1 and np.ptp(head[42:92], axis=0).max() < 1e-3


def test_its_ends_trim_it_hold_it_or_retime_it():
    project, end = with_leap(), leap().end

    def resized(project, *moves, retimes=False):
        edited = resize_insert(project, WALK, "Leap", solved(project).path, moves, retimes)
        (layer,) = edited.walk(WALK).layers
        return edited, (layer.start.frame, layer.trim, layer.speed, layer.hold)

    assert resized(project, 6, 0)[1] == (76, (6, end), 1, 0)
    assert resized(project, -6, 0)[1] == (70, None, 1, 0)
    held, fields = resized(project, 0, 15)
    assert fields == (70, None, 1, 0.5) and resized(held, 0, -20)[1] == (70, (0, end - 5), 1, 0)
    assert resized(project, 0, end, retimes=True)[1] == (70, None, 0.5, 0)


@pytest.mark.parametrize("fields", [{"speed": 0}, {"hold": -1}, {"trim": (30, 20)}, {"trim": (0, 900)}, {"tempo": 2}])
def test_a_setting_that_cannot_be_played_is_refused(fields):
    with pytest.raises(GaitError, match=r"insert"):
        with_leap(**fields)


def test_the_command_line_says_how_the_insert_before_is_played(tmp_path):
    save_project(shot((0, 0), (0, -12)).with_clip(leap()), tmp_path / "in.gait")
    (tmp_path / "path.csv").write_text("x,y\n0,0\n0,-12\n")
    call = f"unpack {tmp_path}/in.gait --clip Walk --path {tmp_path}/path.csv -o {tmp_path}/out.gait"
    assert (
        main(f"{call} --insert Leap 60 --insert-trim 4 50 --insert-speed 1.5 --insert Bow 200 --insert-hold 1".split())
        == 0
    )
    first, second = list(load_project(tmp_path / "out.gait").walks.values())[-1].layers
    assert (first.trim, first.speed, first.hold, second.speed, second.hold) == ((4, 50), 1.5, 0, 1, 1)

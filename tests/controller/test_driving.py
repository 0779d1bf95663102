import numpy as np
import pytest

from gaitstudio.controller import items
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.driving import Drive, Steering
from gaitstudio.edits.cameras import add_camera
from gaitstudio.edits.terrains import BuiltIn, place_terrain
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import creature_project
from gaitstudio.model.references import Kind, items_of
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.creatures.design import Design

KEYS = [Steering(1), Steering(1, turn=1), Steering(1, hurry=True), Steering(), Steering(left=1), Steering(-1, turn=-1)]


@pytest.fixture
def controller():
    controller = Controller(creature_project(Design(), BuiltIn.BUMPS))
    yield controller
    controller.close()


def hold(drive, steering, seconds):
    drive.steer(steering)
    for _ in range(round(seconds * 50)):
        drive.advance(0.02)


def landed(preview, frame):
    return [
        (each.control, each.start, *np.round(each.position, 9)) for each in preview.footprints if each.start <= frame
    ]


def test_a_saved_drive_replays_the_steps_that_were_seen(controller, tmp_path):
    drive, seen = Drive(controller), []
    for steering in KEYS:
        hold(drive, steering, 0.74)
        seen.append((controller.frame, landed(controller.current_preview(), controller.frame)))
    drive.finish()
    save_project(controller.project, tmp_path / "drive.gait")
    replay = preview_walk(open_file(tmp_path / "drive.gait").project, "Drive")
    assert len(seen[-1][1]) > 30
    for frame, footprints in seen:
        assert landed(replay, frame) == footprints
    assert replay.planted[-1].all()
    assert not replay.out_of_reach.any()


def test_forward_is_the_way_it_faces_and_a_left_turn_is_anticlockwise(controller):
    drive = Drive(controller)
    hold(drive, Steering(1), 2)
    hold(drive, Steering(turn=1), 1)
    drive.finish()
    track = controller.current_preview().track
    x, y, _ = track.position[50] - track.position[0]
    assert np.arctan2(y, x) == pytest.approx(track.heading[0] - np.pi / 2)
    assert track.heading[-1] - track.heading[0] > 0.5


def test_a_drive_is_one_undo_step(controller):
    before, drive = controller.project, Drive(controller)
    for steering in KEYS[:3]:
        hold(drive, steering, 0.2)
    drive.finish()
    controller.undo()
    assert (controller.project, controller.session.walk) == (before, "Steps")


@pytest.mark.parametrize(("steering", "end"), [(Steering(1), Drive.cancel), (Steering(), Drive.finish)])
def test_a_cancelled_or_motionless_drive_leaves_nothing(controller, steering, end):
    before, drive = controller.project, Drive(controller)
    hold(drive, steering, 0.3)
    end(drive)
    assert (controller.project, controller.history.can_undo, drive.running) == (before, False, False)


def test_a_drive_that_another_edit_cuts_short_is_kept(controller):
    drive = Drive(controller)
    hold(drive, Steering(1), 0.5)
    controller.edit("Move terrain", place_terrain("Bumps", location=(0, 0, 1)))
    drive.finish()
    assert "Drive" in controller.project.walks
    assert controller.project.terrain("Bumps").location == (0, 0, 1)


@pytest.mark.parametrize("kind", Kind)
def test_picking_anything_during_a_drive_shows_something_that_exists(controller, kind):
    controller.edit("Camera", lambda project: add_camera(project)[0])
    for place in (0, -1):
        hold(Drive(controller), Steering(1), 0.2)
        items.pick(controller, kind, list(items_of(controller.project, kind))[place])
        assert controller.gesture is None and controller.session.walk in controller.project.walks

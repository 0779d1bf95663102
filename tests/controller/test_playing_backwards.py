import pytest

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.time_actions import add_time_actions
from tests.support.small_projects import curves_project


@pytest.mark.parametrize(
    ("first", "loop", "frame", "playing"), [(20, True, 5, True), (10, True, 25, True), (10, False, 0, False)]
)
def test_half_a_second_backwards_goes_fifteen_frames_down(first, loop, frame, playing):
    controller, now = Controller(curves_project()), [0.0]
    controller.playback.clock = lambda: now[0]
    controller.set_session(loop=loop)
    controller.set_frame(first)
    add_time_actions(controller)
    controller.run("time.play_backwards")
    now[0] += 0.5
    controller.tick()
    assert (controller.frame, controller.playing) == (pytest.approx(frame), playing)
    controller.close()

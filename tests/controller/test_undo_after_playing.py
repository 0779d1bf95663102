import gc

from gaitstudio.controller.controller import Controller
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Interpolation
from gaitstudio.curves.evaluate import value_at
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project


def ramp(mode):
    return {"height": make_curve(range(0, 4000, 4), range(0, 8000, 8), interpolation=mode)}


def test_what_a_curve_has_cached_does_not_get_into_the_history():
    controller = Controller(Project.of(clips={"Clip": Clip("Clip", ramp(Interpolation.LINEAR), 0, 4)}))
    assert value_at(controller.clip.curves["height"], 1) == 2
    for mode in (Interpolation.CONSTANT, Interpolation.QUAD):
        controller.edit_clip("Interpolation", lambda clip, mode=mode: clip.with_curves(ramp(mode)))
        value_at(controller.clip.curves["height"], 1)
        controller.wait()
    gc.collect()
    controller.undo()
    assert value_at(controller.clip.curves["height"], 1) == 0
    controller.undo()
    assert value_at(controller.clip.curves["height"], 1) == 2
    controller.close()

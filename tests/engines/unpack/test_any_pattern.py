"""Whatever pattern of types a cycle's foot has, both engines hold it on those frames, still and on the ground."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.channels import part_channels
from gaitstudio.model.gaits import GaitSet
from gaitstudio.pipeline.contacts import typed_cycle
from gaitstudio.pipeline.unpack import cycle_of
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.retyping import with_plants
from tests.support.shots import WALK, places, solved, straight

FOOT = "foot_ik_l"
# The sample's left foot is down on frames 0 to 19 of 32.
PATTERNS = {
    "freed in mid-plant": "#######....#########............",
    "freed twice": "####...####...######............",
    "lifted early": "############....................",
    "landed early": "####################.........###",
    "held into the swing": "#######################.........",
    "a tap in mid-swing": "###################.....###.....",
    "freed across the seam": "..##################.......###..",
}


def walked(retype, alone):
    """The cycle's own held frames, and the middle three strides of a walk at its speed: held, and the ankle's place."""
    project = straight(1.0)
    walk = project.walk(WALK)
    cycle = retype(project.clip(walk.clip))
    speed = cycle_of(project.rig, cycle, walk.unpack)[0].metres_per_phase * float(cycle.fps)
    project = straight(speed, **({"gaits": GaitSet()} if alone else {})).with_clip(replace(cycle, pristine=False))
    preview = solved(project)
    rows = slice(len(preview.planted) // 2 - 48, len(preview.planted) // 2 + 48)
    assert max(plant.slide for plant in preview.footprints) < 1e-3
    return held_mask(cycle, FOOT, cycle.frames)[:-1], preview.planted[rows, 0], places(preview, "foot_l")[rows, 0]


def assert_held_alike(marked, held):
    """To within a frame at each edge, with as many plants."""
    marked = np.tile(marked, 3)
    marked = min((np.roll(marked, shift) for shift in range(32)), key=lambda each: (each != held).sum())
    sure = (marked == np.roll(marked, 1)) & (marked == np.roll(marked, -1))
    assert np.array_equal(held[sure], marked[sure])
    assert abs(np.count_nonzero(np.diff(held)) - np.count_nonzero(np.diff(marked))) <= 1


@pytest.mark.parametrize("alone", [True, False], ids=["one cycle", "gait set"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_foot_is_held_where_its_cycle_is(pattern, alone):
    wanted = np.array([mark == "#" for mark in PATTERNS[pattern] + PATTERNS[pattern][0]])
    marked, held, ankle = walked(lambda cycle: with_plants(cycle, FOOT, wanted, loops=True), alone)
    assert np.array_equal(marked, wanted[:-1])
    assert_held_alike(marked, held)
    assert ankle[held, 2].min() < 0.09 and np.median(ankle[held, 2]) < 0.11  # it is 8 cm up when the foot is flat


@pytest.mark.parametrize("alone", [True, False], ids=["one cycle", "gait set"])
def test_a_second_extreme_within_a_plant_erases_nothing(alone):
    def retype(cycle):
        curves = {}
        for name in part_channels(FOOT, "location") + part_channels(FOOT, "rotation"):
            types = cycle.curves[name].types.copy()
            types[np.abs(cycle.curves[name].frames - 9).argmin()] = KeyType.EXTREME
            curves[name] = replace(cycle.curves[name], types=types)
        return cycle.with_curves(curves)

    marked, held, ankle = walked(retype, alone)
    assert_held_alike(marked, held)
    assert ankle == pytest.approx(walked(lambda cycle: cycle, alone)[2], abs=0.005)  # it moves as it did


def test_a_foot_that_is_painted_free_in_mid_plant_makes_no_hop():
    project = open_biped()
    painted = paint_contact(project.clip("Walk"), "foot_l", 6.5, 11.5, False)
    cycle = typed_cycle(project.rig, painted, project.contact_settings)
    assert not held_mask(cycle, FOOT, np.arange(7.0, 12)).any()
    assert evaluate(cycle.curves[f"{FOOT}.location.z"], np.arange(20.0)) == pytest.approx(0, abs=1e-6)

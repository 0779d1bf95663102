from dataclasses import replace

import pytest

from gaitstudio.engines.stepper.rules import group_numbers, rules_for
from gaitstudio.errors import GaitError
from gaitstudio.model.step_settings import GaitPreset, LegSettings, StepSettings
from tests.support.stepping import creature


def groups_of(legs, gait):
    numbers = group_numbers(creature(legs), StepSettings(gait=gait))
    return [" ".join(sorted(name for name in numbers if numbers[name] == n)) for n in sorted(set(numbers.values()))]


@pytest.mark.parametrize(
    ("legs", "gait", "groups"),
    [
        (2, None, ["l", "r"]),
        (4, None, ["back_r front_l", "back_l front_r"]),
        (4, GaitPreset.PACE, ["back_l front_l", "back_r front_r"]),
        (4, GaitPreset.WAVE, ["back_l", "front_l", "back_r", "front_r"]),
        (6, None, ["l1 l3 r2", "l2 r1 r3"]),
        (6, GaitPreset.TETRAPOD, ["l1 r2", "l3 r1", "l2 r3"]),
        (8, None, ["l1 l3 r2 r4", "l2 l4 r1 r3"]),
    ],
)
def test_gaits_group_the_legs_as_animals_do(legs, gait, groups):
    assert groups_of(legs, gait) == groups


@pytest.mark.parametrize("gait", GaitPreset)
def test_no_gait_lifts_more_than_half_of_any_number_of_legs(gait):
    for legs in range(2, 13):
        assert max(len(group.split()) for group in groups_of(legs, gait)) <= (legs + 1) // 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stand_radius": 0.3, "step_radius": 0.2}, r"Step radius \(0.2 m\) is under the stand radius \(0.3 m\)"),
        ({"legs": {"r2": LegSettings(stand_radius=0.9)}}, "Step radius of leg r2"),
        ({"stand_radius": float("nan")}, "radius is nan"),
        ({"step_time": 0.0}, "Step time is 0 s"),
        ({"idle_time": 0.0}, "Idle time is 0 s"),
        ({"step_height": -1.0}, "Step height"),
        ({"groups": {"l1": 1, "r1": 2}}, "leg l2 is in no group"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(GaitError, match=message):
        rules_for(creature(), StepSettings(**settings))


def test_a_rig_without_legs_is_named():
    with pytest.raises(GaitError, match="Legs: none were found"):
        rules_for(replace(creature(), legs=()), StepSettings())

"""Key types in the shot's foot lanes follow the base rule: EXTREME plants, JITTER holds, any other type frees."""

from functools import cache

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import footprints, layers
from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.model.gaits import GaitSet
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.pipeline.run import preview_clip
from gaitstudio.rig.footprints import matched_edits
from tests.support.shots import WALK, places, solved, straight

FOOT, E, J, K = "foot_ik_l", KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME
ENGINES = {
    "gait set": {},
    "unpack": {"gaits": GaitSet()},
    "step": {"movement": StepSettings()},
    "natural": {"movement": StepSettings(natural=NaturalStyle())},
}


@cache
def walk(engine="gait set"):
    project = straight(1.0, 5.0, **ENGINES[engine])
    return project, solved(project)


def curve(preview):
    return preview.clip.curves[f"{FOOT}.location.x"]


def parts(preview):
    return [(plant.start, plant.end) for plant in preview.footprints if plant.control == FOOT]


def keys_of_third_plant(preview):
    start, end = parts(preview)[2]
    return [frame for frame in curve(preview).frames.tolist() if start - 1 < frame < end + 1]


def retyped(project, frame, kind):
    now = solved(project)
    return footprints.retype_step_key(project, WALK, now.footprints, FOOT, curve(now).frames, frame, kind)


def dragged(project, part, end, frame):
    now = solved(project)
    index = [at for at, plant in enumerate(now.footprints) if plant.control == FOOT][part]
    return footprints.move_plant_edge(project, WALK, now.footprints, index, end, frame)


def by_the_base_rule(frames, types):
    plants, holding = [], False
    for frame, kind in zip(frames, types, strict=True):
        if kind == E:
            plants.append([frame, frame])
        holding = kind == E or (holding and kind == J)
        if holding:
            plants[-1][1] = frame
    return plants


@pytest.mark.parametrize("engine", ENGINES)
def test_any_pattern_of_types_within_a_step_gives_the_contacts_of_the_base_rule(engine):
    project, before = walk(engine)
    frames, types = curve(before).frames, curve(before).types.copy()
    random = np.random.default_rng(4)
    for _ in range(7):
        frame, kind = random.choice(keys_of_third_plant(before)[1:]), (E, J, K)[random.integers(3)]
        project, types[frames == frame] = retyped(project, frame, kind), kind
        now = solved(project)
        assert np.array_equal(curve(now).frames, frames) and np.array_equal(curve(now).types, types)
        held = [any(a <= at <= b for a, b in by_the_base_rule(frames, types)) for at in now.motion.frames]
        assert now.planted[:, now.feet.index(FOOT)].tolist() == held and now.worst_slide < 1e-3


@pytest.mark.parametrize("ground", [None, BuiltIn.BUMPS])
def test_a_second_extreme_loses_nothing_and_a_jitter_joins_the_plants_again(ground):
    project = lay_terrain(walk()[0], WALK, ground) if ground else walk()[0]
    before = solved(project)
    keys, old = keys_of_third_plant(before), parts(before)
    split = retyped(project, keys[2], E)
    assert parts(solved(split)) == [*old[:2], (keys[0], keys[1]), (keys[2], keys[-1]), *old[3:]]
    assert places(solved(split), "foot_l") == pytest.approx(places(before, "foot_l"), abs=1e-6)
    assert retyped(split, keys[2], J).walks == project.walks


def test_a_split_is_baked_as_it_is_shown():
    project = retyped(walk()[0], keys_of_third_plant(walk()[1])[2], E)
    live = solved(project)
    baked = preview_clip(*bake_walk(project, live))
    assert parts(baked) == parts(live) and places(baked, "foot_l") == pytest.approx(places(live, "foot_l"), abs=1e-4)


def test_a_split_stays_in_its_step_at_another_speed():
    project, before = walk()
    split = retyped(project, keys_of_third_plant(before)[2], E)
    slower = straight(0.9, 5.0)
    whole, now = parts(solved(slower)), parts(solved(slower.with_walks(split.walks)))
    assert now[:2] + now[4:] == whole[:2] + whole[3:] and (now[2][0], now[3][1]) == whole[2]


def test_the_edges_within_a_step_can_be_dragged():
    project, before = walk()
    keys = keys_of_third_plant(before)
    split = retyped(project, keys[2], E)
    assert parts(solved(dragged(split, 3, 0, keys[2] + 2)))[2:4] == [(keys[0], keys[1]), (keys[2] + 2, keys[-1])]
    assert parts(solved(dragged(split, 2, 1, keys[1] - 3)))[2:4] == [(keys[0], keys[1] - 3), (keys[2], keys[-1])]
    assert dragged(split, 2, 1, keys[-1]).walks == project.walks
    freed = retyped(project, keys[2], K)
    assert parts(solved(dragged(freed, 2, 1, keys[-1] + 2)))[2] == (keys[0], keys[-1] + 2)


def test_moving_the_second_part_moves_the_footprint_and_keeps_the_split():
    project, before = walk()
    split = retyped(project, keys_of_third_plant(before)[2], E)
    plants = solved(split).footprints
    index = [at for at, plant in enumerate(plants) if plant.control == FOOT][3]
    moved = solved(footprints.nudge_footprint(split, WALK, plants, index, (0.1, 0, 0)))
    assert parts(moved) == parts(solved(split))
    assert moved.footprints[index].position[0] == pytest.approx(plants[index].position[0] + 0.1)


@pytest.mark.parametrize(("key", "kind", "onto"), [(-1, E, -1), (0, J, -1), (0, K, 1)])
def test_a_type_on_or_before_a_landing_moves_the_landing(key, kind, onto):
    project, before = walk()
    frames = curve(before).frames.tolist()
    row = frames.index(parts(before)[2][0])
    assert parts(solved(retyped(project, frames[row + key], kind)))[2][0] == frames[row + onto]


def test_types_work_on_the_keys_that_a_layer_has_given_the_foot():
    project, name = layers.add_offset_layer(walk()[0], WALK, walk()[1].clip)
    lift = make_curve(np.linspace(parts(walk()[1])[0][1], parts(walk()[1])[1][0], 3), [0, 0.05, 0])
    project = project.with_clip(project.clip(name).with_curves({f"{FOOT}.location.z": lift}))
    keys = keys_of_third_plant(solved(project))
    split = retyped(project, keys[2], E)
    free = next(frame for frame in curve(solved(split)).frames if keys[1] < frame < keys[2] - 1)
    longer = retyped(split, free, J)
    assert parts(solved(longer))[2:4] == [(keys[0], free), (keys[2], keys[-1])]
    assert retyped(longer, keys[2], J).walks == project.walks


def test_a_retyped_key_stays_on_its_frame_when_its_landing_moves():
    project, before = walk()
    (start, _), middle = parts(before)[2], keys_of_third_plant(before)[2]
    after = solved(dragged(retyped(project, middle, E), 2, 0, start - 3))
    assert parts(after)[2][0] == start - 3 and middle in curve(after).frames[curve(after).types == E]


def test_an_edit_keeps_to_its_plant_when_the_ground_rises_and_to_its_own_storey():
    edit = FootprintEdit(FOOT, (0.0, 1.0, 0.0), lift_off=-5)
    assert matched_edits([edit], FOOT, np.array([[0, 0, 1.8], [0, 1.1, 2.0]]), 1.0) == {1: edit}
    assert matched_edits([edit], FOOT, np.array([[0, 1.3, 0.0], [0, 1.0, 3.0]]), 1.0) == {0: edit}


def test_a_walk_that_is_left_with_no_foot_down_is_a_finding():
    project, before = walk()
    found = solved(retyped(project, keys_of_third_plant(before)[1], K)).notices
    assert len(found) == 1 and found[0].text.startswith("No foot is down for 0.")

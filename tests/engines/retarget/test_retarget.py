from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import DESIGNS, biped_file, creature_project, open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.pipeline.retarget import UnmatchedError, retarget_clip
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.recognition.legs import recognise
from tests.rig.test_body_parts import STYLES, styled
from tests.support.figures import skeleton_of
from tests.support.rebuilt import rebuilt, travelling

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


def onto(project, source, /, **given):
    result = retarget_clip(source.rig, source.clip("Take"), project, RetargetMap(**given))
    return result, world_positions(project.rig.skeleton, solve_clip(project.rig, result.clip))


def directions(places, start, end):
    bones = places[:, end] - places[:, start]
    return bones / np.linalg.norm(bones, axis=1, keepdims=True)


@pytest.mark.parametrize(
    "change",
    [{}, {"seed": 1}, {"size": 2.5}, {"raise_arms": 0.9}, {"seed": 2, "size": 0.3, "raise_arms": 0.5}],
    ids=["renamed", "reoriented", "rescaled", "reposed", "all"],
)
def test_another_build_of_the_same_character_gives_the_same_motion(change):
    rig, motion = travelling()
    result, places = onto(open_biped(), rebuilt(**change))
    gaps = np.linalg.norm(places - world_positions(rig.skeleton, motion), axis=2)[:, 1:]
    assert gaps.mean() < 0.015 and gaps.max() < 0.07 and result.slide < 1e-4


@pytest.mark.parametrize("style", STYLES)
def test_limbs_point_as_the_sources_do_on_the_usual_skeletons(style):
    (rig, motion), project = travelling(), Project.of(recognise(skeleton_of(styled(style), scale=1.2)))
    result, places = onto(project, rebuilt(seed=3))
    theirs, ours = world_positions(rig.skeleton, motion), project.rig.skeleton.index
    for chain, names in (("arm_l", ("upperarm_l", "lowerarm_l", "hand_l")), ("leg_r", ("thigh_r", "calf_r", "foot_r"))):
        for bone in (0, 1):
            wanted = directions(theirs, *map(rig.skeleton.index, names[bone : bone + 2]))
            found = directions(places, *map(ours, result.map.target[chain][bone : bone + 2]))
            assert np.degrees(np.arccos((wanted * found).sum(axis=1).clip(-1, 1))).mean() < 8
    assert result.slide < 1e-4 and result.planted.any(axis=0).all()


def test_arm_spacing_holds_the_hands_further_out():
    hands = [open_biped().rig.skeleton.index(f"hand_{side}") for side in "lr"]
    near, far = (np.ptp(onto(open_biped(), rebuilt(), arm_spacing=each)[1][0, hands, 0]) for each in (0.0, 0.3))
    assert far - near == pytest.approx(2 * 0.5 * np.sin(0.3), abs=0.08)


def test_a_run_keeps_its_flight_and_the_root_its_travel():
    source, root = rebuilt(size=2.0), 0
    rig, motion = travelling()
    flying = ~onto(open_biped(), source)[0].planted.any(axis=1)
    feet = [rig.skeleton.index(f"foot_{side}") for side in "lr"]
    places, wanted = onto(open_biped(), source)[1], world_positions(rig.skeleton, motion)
    assert flying.sum() > 2 and places[flying][:, feet, 2] == pytest.approx(wanted[flying][:, feet, 2], abs=0.04)
    assert places[-1, root] == pytest.approx(wanted[-1, root], abs=0.05)


def test_key_types_and_curves_carry_over_and_the_clip_can_be_walked():
    source, walk = add_unpack_walk(open_biped(), "Walk")
    cycle = source.clip(source.walk(walk).clip).with_curves({"breath": make_curve([0.0, 32.0], [0.0, 1.0])})
    project = Project.of(recognise(skeleton_of(styled("mixamo"), scale=1.5)))
    clip = retarget_clip(source.rig, cycle, project).clip
    foot = clip.curves[f"{project.rig.legs[0].control}.location.y"]
    assert {KeyType.EXTREME, KeyType.JITTER} <= set(foot.types.tolist()) and "breath" in clip.curves
    assert clip.stride.distance == pytest.approx(1.5 * 1.36, rel=0.12)
    assert preview_walk(*add_unpack_walk(project.with_clip(clip), clip.name)).worst_slide < 1e-4


def stepping(design):
    project = creature_project(design)
    project, name = bake_walk(project, preview_walk(project, "Steps"))
    return project.with_clip(replace(project.clip(name), name="Take"))


def test_four_legs_go_onto_four_legs_and_not_onto_two():
    source = stepping(DESIGNS["Quadruped"])
    result, _ = onto(creature_project(replace(DESIGNS["Quadruped"], leg_length=1.4, sprawl=0.3, segments=2)), source)
    assert result.slide < 1e-3 and result.planted.shape[1] == 4 and 1.5 < result.scale < 2.2
    with pytest.raises(UnmatchedError, match="has 4 legs and the character has 2"):
        onto(open_biped(), source)


def test_a_map_that_leaves_out_a_leg_is_no_success():
    with pytest.raises(UnmatchedError, match="left leg"):
        onto(open_biped(), rebuilt(), source={"leg_l": ()})


def test_the_command_saves_a_map_that_can_be_corrected_and_reused(tmp_path):
    source = rebuilt(seed=1)
    gs.export(source, "Take", tmp_path / "take.glb")
    words = ["retarget", str(tmp_path / "take.glb"), "--onto", str(biped_file()), "-o", str(tmp_path / "out.glb")]
    assert main([*words, "--save-map", str(tmp_path / "map.json"), "--contacts", str(tmp_path / "feet.csv")]) == 0
    assert "contact_l" in (tmp_path / "feet.csv").read_text() and "upperarm_l" in (tmp_path / "map.json").read_text()
    (tmp_path / "map.json").write_text('{"chains": {"arm_l": {"source": []}}}')
    assert main([*words, "--map", str(tmp_path / "map.json")]) == 0
    result = gs.load(tmp_path / "out.glb")
    turns = solve_clip(result.rig, next(iter(result.clips.values()))).rotation
    left, right = (np.ptp(turns[:, result.rig.skeleton.index(f"lowerarm_{side}")], axis=0).max() for side in "lr")
    assert left < 1e-4 and right > 0.1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not a retargeting map"),
        ('{"chains": {"wing": {"source": []}}}', "chain named wing"),
        ('{"chains": {"head": {"target": ["skull"]}}}', "skull"),
        ('{"chains": {"spine": {"target": ["hand_l", "head"]}}}', "is no chain"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, text, words):
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(GaitError, match=words):
        gs.retarget(open_biped(), rebuilt(), map=tmp_path / "map.json")


def test_a_source_without_a_skeleton_is_refused():
    clip = replace(rebuilt().clip("Take"), curves={"lift": make_curve([0.0, 9.0], [0.0, 1.0])})
    with pytest.raises(GaitError, match="no skeleton"):
        gs.retarget(open_biped(), Project().with_clip(clip))

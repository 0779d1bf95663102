from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.terrains import BuiltIn, lay_terrain, use_terrain
from gaitstudio.edits.walks import add_unpack_walk, set_unpack
from gaitstudio.engines.cycles.extract import measure_gait
from gaitstudio.errors import GaitError
from gaitstudio.jobs.importing import import_terrain
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import SAMPLES, creature_project, first_launch, open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.verdict import rig_findings
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.recognition.legs import with_legs
from tests.support.shots import WALK, edited, one_cycle, places, scaled, shot, solved


def finding(project, words):
    return next(notice for notice in solved(project).notices if words in notice.text)


@pytest.mark.parametrize("make", [lambda: first_launch()[0], one_cycle, *SAMPLES.values()])
def test_a_good_walk_raises_nothing(make):
    project = make()
    assert preview_walk(project, next(iter(project.walks))).verdict == "no faults found"


def test_a_body_off_its_path_is_found():
    swerve = {"body_control.location.x": make_curve([0.0, 12.0, 16.0, 20.0, 32.0], [0, 0, 1.0, 0, 0])}
    assert "strays" in finding(edited(one_cycle(), lambda clip: clip.with_curves(swerve)), "from the path").text


def test_an_implausible_size_and_a_missing_leg_are_found():
    rig = creature_project(Design(legs=8)).rig
    assert not list(rig_findings(rig)) and not list(rig_findings(creature_project(Design(legs=5)).rig))
    assert "unit" in next(rig_findings(replace(rig, leg_length=90.0))).text
    assert "3 legs on the left and 4" in next(rig_findings(with_legs(rig, rig.legs[1:]))).text


def test_the_distance_follows_edited_keys():
    project = edited(one_cycle(), scaled(["foot_ik_l.location.y", "foot_ik_r.location.y"], value_scale=0.5))
    assert solved(project).stride.distance == pytest.approx(0.68, rel=0.03)
    assert not solved(set_unpack(project, WALK, distance=0.68)).notices


@pytest.mark.parametrize("make", [one_cycle, lambda: shot((0, 0), (0, -9))])
def test_the_range_follows_keys_that_were_scaled_in_time(make):
    result = solved(edited(make(), scaled([], frame_scale=0.75)))
    assert result.cycle_range == (0, 24) and result.stride.distance == pytest.approx(1.36, rel=0.03)
    assert not result.notices and set(np.diff([plant.start for plant in result.footprints[1:5]])) <= {23, 24, 25}


def test_a_capture_of_a_circuit_gives_one_stride():
    angles = np.linspace(0, 2 * np.pi, 13)
    project = one_cycle(*zip(2.2 * np.cos(angles), 2.2 * np.sin(angles), strict=True))
    motion = solved(project).motion
    lap = Clip("Lap", motion_curves(project.rig.skeleton, motion), 0.0, len(motion) - 1.0)
    gait = measure_gait(project.rig, lap)
    assert not gait.in_place and gait.distance == pytest.approx(1.36, rel=0.1)
    assert not preview_walk(*add_unpack_walk(Project.of(project.rig).with_clip(lap), "Lap")).notices


def test_a_stance_can_be_one_frame_of_a_clip():
    def hands_apart(frame):
        walk = preview_walk(*add_step_walk(open_biped(), None, "Walk", StepSettings(stance_frame=frame)))
        return np.linalg.norm(np.diff(places(walk, "hand_l", "hand_r")[0], axis=0))

    assert hands_apart(0.0) > hands_apart(None) + 0.1
    with pytest.raises(GaitError, match="no frame 99"):
        hands_apart(99.0)


@pytest.mark.parametrize("ground", [None, BuiltIn.STAIRS])
@pytest.mark.parametrize(
    ("file", "clip"),
    [("kaykit_knight", "Walking_A"), ("m2m_spider", "Walk"), ("quaternius_walker", None), ("kenney_character", "walk")],
)
def test_the_good_walks_of_real_characters_raise_nothing(shared_data, file, clip, ground):
    project = open_file(shared_data / "gltf" / f"{file}.glb").project
    project, walk = add_unpack_walk(project, clip) if clip else add_step_walk(project, None, None, StepSettings())
    assert not preview_walk(lay_terrain(project, walk, ground) if ground else project, walk).notices


def test_wading_through_real_stairs_is_blamed_on_the_path(shared_data, monkeypatch):
    project, stairs = import_terrain(
        one_cycle((0, -2.6), (0, 2)), shared_data / "sets" / "quaternius_stairs_village.glb"
    )
    monkeypatch.setattr("gaitstudio.pipeline.walk_set.ground_of", lambda *_: None)  # a solver that overlooks them
    (notice,) = solved(use_terrain(project, WALK, stairs)).notices
    assert "body passes through" in notice.text

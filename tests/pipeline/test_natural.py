"""Natural stepping, measured on the joints of our own rigs."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.stepping import add_step_walk, make_cycles
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.jobs.samples import creature_project, open_biped
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH
from gaitstudio.model.motion import world_matrices
from gaitstudio.model.natural_style import STYLES, NaturalStyle
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.recognition.body import body_parts


def character(legs):
    return open_biped() if legs == 2 else creature_project(Design(legs=legs))


def walked(project, speed=None, natural=True):
    """The middle of a straight walk along +X: every joint's place, and the contacts."""
    project, clip = gs.step(project, [(0, 0), (8 * (speed or 1.2), 0)], speed=speed, natural=natural)
    places = world_matrices(project.rig.skeleton, solve_clip(project.rig, clip))[..., :3, 3]
    down = np.column_stack([evaluate(curve, clip.frames) for name, curve in clip.curves.items() if "contact" in name])
    middle = slice(len(places) // 4, -len(places) // 4)
    return places[middle], down[middle] > 0.5


def natural_walk(project, style=None):
    return add_step_walk(project, None, None, StepSettings(natural=style or NaturalStyle()))


@pytest.mark.parametrize("legs", [2, 3, 4, 6, 8])
def test_planted_feet_hold(legs):
    project, walk = natural_walk(character(legs))
    assert preview_walk(project, walk).worst_slide < 1e-3


def test_a_biped_walks_slowly_and_runs_fast():
    (_, walking), (_, running) = walked(open_biped(), 1.2), walked(open_biped(), 3.6)
    assert walking.any(axis=1).all() and walking.all(axis=1).any()
    assert (~running.any(axis=1)).mean() > 0.15 and not running.all(axis=1).any()


def test_arms_hang_and_swing_against_their_legs():
    rig, (places, _) = open_biped().rig, walked(open_biped(), 1.2)
    for arm in body_parts(rig).arms:
        bone = places[:, arm.chain[1]] - places[:, arm.upper]
        leg = min(rig.legs, key=lambda leg: abs(places[0, leg.chain[0], 1] - places[0, arm.upper, 1]))
        thigh = places[:, leg.chain[1]] - places[:, leg.chain[0]]
        assert (-bone[:, 2] > 0.8 * np.linalg.norm(bone, axis=1)).all()
        assert np.corrcoef(bone[:, 0], thigh[:, 0])[0, 1] < -0.6


def test_a_crouch_lowers_the_hips_and_a_limp_spares_one_foot():
    hip = open_biped().rig.legs[0].chain[0]
    (plain, _), (low, _) = walked(open_biped(), 1.0), walked(open_biped(), 1.0, {"crouch": 1.0})
    assert low[:, hip, 2].mean() < plain[:, hip, 2].mean() - 0.1
    project, names = make_cycles(*natural_walk(open_biped(), NaturalStyle(limp=1.0)))
    walk = project.clip(names[0])
    left, right = (evaluate(walk.curves[f"contact_{side}"], walk.frames[:-1]).mean() for side in "lr")
    assert left < 0.9 * right


@pytest.mark.parametrize("style", STYLES)
def test_each_style_holds_its_feet_and_is_saved(style, tmp_path):
    project, walk = natural_walk(open_biped(), STYLES[style])
    gs.save(project, tmp_path / "shot.gait")
    assert gs.load(tmp_path / "shot.gait").walk(walk).step.natural == STYLES[style]
    assert preview_walk(project, walk).worst_slide < 1e-3


def test_made_cycles_are_typed_loops_that_unpack():
    project, names = make_cycles(*natural_walk(character(4).with_walks({})))
    assert names == ["Walk", "Trot", "Gallop", "Idle"]
    walk = project.clip("Walk")
    assert sum("contact" in name for name in walk.curves) == 4
    assert any((curve.types == KeyType.EXTREME).any() for curve in walk.curves.values())
    assert gs.unpack(project, "Walk", [(0, 0), (3, 0)])[1].end > walk.end


@pytest.mark.parametrize(("natural", "cause"), [("jaunty", "no style jaunty"), ({"stride": 9}, "stride is 9")])
def test_a_bad_style_is_named(natural, cause):
    with pytest.raises(gs.GaitError, match=cause):
        walked(open_biped(), natural=natural)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("legs", [2, 4, 6])
def test_it_stands_sets_off_stops_and_turns_with_its_feet_held(legs):
    points = [{"position": (0, 0), "pause": 1.0}, {"position": (0, -4), "pause": 2.0, "heading": 90}]
    project, _ = gs.step(character(legs).with_walks({}), points, natural=True)
    preview = preview_walk(project, next(iter(project.walks)))
    assert preview.worst_slide < 1e-3 and len(preview.footprints) > 3 * legs


def test_short_forelegs_reach_their_treads(shared_data):
    project, name = natural_walk(gs.load(shared_data / "gltf" / "quaternius_triceratops.glb"))
    project = project.with_walk(replace(project.walk(name), follow_through=FULL_FOLLOW_THROUGH))
    project = lay_terrain(project, name, BuiltIn.STAIRS)
    stairs, tread = project.terrain(project.walk(name).terrain), project.rig.leg_length / 2
    for share in np.arange(6) / 6:
        shifted = replace(stairs, location=tuple(np.add(stairs.location, (0, -share * tread, 0)).tolist()))
        assert preview_walk(project.with_terrain(shifted), name).worst_slide < 1e-3, share

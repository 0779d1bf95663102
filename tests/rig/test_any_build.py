"""Changes to a rig or a clip that must not matter to its legs, its stride or its walk."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.engines.cycles.extract import measure_gait
from gaitstudio.jobs.samples import DESIGNS, creature_project, open_biped
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, rest_matrices, rest_motion, world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.legs import recognise


def variant(rig, motion, seed, gap=None, named=True, twists=False, ends=False, size=1.0, yaw=0.0):
    """The same motion on a skeleton with its joints in another order and with other axes.

    With a `gap`, each foot hangs from the root, that share of a shin away from a bone that ends the shin.
    """
    old, chance = rig.skeleton, np.random.default_rng(seed)
    # A name, the parent's name, and the old joint that it rides on, at an offset in that joint's space.
    rows = {
        name: [old.names[above] if above >= 0 else None, at, np.zeros(3)]
        for at, (name, above) in enumerate(zip(old.names, old.parents, strict=True))
    }
    for leg in rig.legs:
        foot, shin = old.names[leg.foot], old.names[leg.chain[-1]]
        if gap is not None:
            rows[f"{shin}_end"] = [shin, leg.chain[-1], old.rest_location[leg.foot] * (1 - gap)]
            rows[foot][0] = old.names[0]
        if twists:
            thigh, knee = (old.names[joint] for joint in leg.chain[:2])
            rows[f"{thigh}_twist"] = [thigh, leg.chain[0], old.rest_location[leg.chain[1]] / 2]
            rows[knee][0] = f"{thigh}_twist"
    for joint, name in enumerate(old.names) if ends else ():
        if not old.children[joint]:
            rows[f"{name}_end"] = [name, joint, old.rest_location[joint] / 10]
    order = []
    while len(order) < len(rows):
        order.append(
            str(chance.choice([name for name, row in rows.items() if name not in order and row[0] in (None, *order)]))
        )
    count, axes = len(order), quat.from_rotation_vector(chance.normal(size=(len(order), 3)))
    parents = np.array([-1 if rows[name][0] is None else order.index(rows[name][0]) for name in order])
    names = tuple(order) if named else tuple(f"node{index}" for index in range(count))
    blank = Skeleton(names, parents, np.zeros((count, 3)), np.tile(quat.IDENTITY, (count, 1)), np.ones((count, 3)))

    def copied(source):
        still, posed = rest_motion(blank).take(np.zeros(len(source), int)), Posing(old, source)
        posing, turn = Posing(blank, replace(still, frames=source.frames, fps=source.fps)), quat.from_yaw(yaw)
        for joint, name in enumerate(order):
            placed = posed.world(rows[name][1])
            place = size * quat.rotate(turn, placed.position + quat.rotate(placed.rotation, rows[name][2]))
            posing.place(joint, place, quat.multiply(turn, quat.multiply(placed.rotation, axes[joint])))
        return posing.motion()

    rest = copied(rest_motion(old))
    skeleton = replace(blank, rest_location=rest.location[0], rest_rotation=rest.rotation[0])
    clip = Clip("Walk", motion_curves(skeleton, copied(motion)), 0.0, len(motion) - 1.0, motion.fps)
    return Project.of(recognise(skeleton, None, [clip])).with_clip(clip)


def biped_loop(fps=30, phase=0.0):
    project, count = open_biped(), round(32 * fps / 30)
    motion = solve_clip(project.rig, project.clip("Walk"), (np.linspace(0, 32, count + 1) + 32 * phase) % 32)
    return project.rig, Motion(np.arange(count + 1.0), Fraction(fps), motion.location, motion.rotation, motion.scale)


def shin_gaps(project, motion):
    """(frames, legs): from the end of each shin to its foot, in legs."""
    rig = project.rig
    ends = [next(child for child in rig.skeleton.children[leg.chain[-1]]) for leg in rig.legs]
    apart = world_positions(rig.skeleton, motion, ends) - world_positions(
        rig.skeleton, motion, [leg.foot for leg in rig.legs]
    )
    return np.linalg.norm(apart, axis=2) / rig.leg_length


@pytest.mark.parametrize("seed", range(16))
def test_the_biped_walks_the_same_however_it_is_built(seed):
    chance = np.random.default_rng(seed)
    gap, size, fps = (
        chance.choice([None, 0.0, 0.1, 0.3]),
        chance.choice([0.3, 1.0, 4.0]),
        int(chance.choice([24, 30, 60])),
    )
    named, twists, ends = chance.random(3) < 0.5
    rig, motion = biped_loop(fps, chance.random())
    project = variant(rig, motion, seed, gap, named, twists, ends, size, chance.integers(4) * np.pi / 2)
    assert [len(leg.chain) for leg in project.rig.legs] == [2, 2]
    assert measure_gait(project.rig, project.clip("Walk")).distance == pytest.approx(1.36 * size, rel=0.04)
    walk = preview_walk(*add_unpack_walk(project, "Walk"))
    assert not walk.notices and walk.worst_slide < 1e-3 * size
    if gap is not None:
        own = shin_gaps(project, solve_clip(project.rig, project.clip("Walk")))
        assert np.abs(shin_gaps(project, walk.motion) - own.mean()).max() < 0.003


@pytest.mark.parametrize("gap", [0.0, 0.05, 0.2, 0.3])
@pytest.mark.parametrize("design", [DESIGNS["Quadruped"], Design(legs=8)], ids=["four", "eight"])
def test_loose_feet_join_their_legs_and_stay_on_them(design, gap):
    built = creature_project(design)
    built, name = bake_walk(built, preview_walk(built, "Steps"))
    project = variant(built.rig, solve_clip(built.rig, built.clip(name), np.arange(60.0)), 1, gap)
    assert [len(leg.chain) for leg in project.rig.legs] == [len(leg.chain) for leg in built.rig.legs]
    walk = preview_walk(*add_step_walk(project))
    assert not walk.notices and np.ptp(shin_gaps(project, walk.motion), axis=0).max() < 0.003


def test_the_error_of_baked_ik_does_not_shake_a_shin():
    rig, motion = biped_loop()
    location, feet = motion.location.copy(), [leg.foot for leg in rig.legs]
    location[1:-1, feet] += np.random.default_rng(0).uniform(-0.002, 0.002, (len(motion) - 2, 2, 3))
    project = variant(rig, replace(motion, location=location), 1, gap=0.0)
    walk = preview_walk(*add_unpack_walk(project, next(iter(project.clips))))
    assert np.ptp(shin_gaps(project, walk.motion), axis=0).max() < 1e-6


def test_twins_that_rest_in_different_poses_are_split_alike():
    rig = creature_project(DESIGNS["Quadruped"]).rig
    posing, leg = Posing(rig.skeleton, rest_motion(rig.skeleton)), rig.legs[0]
    tipped = quat.multiply(quat.from_rotation_vector(np.array([-1.1, 0, 0])), posing.world(leg.chain[-1]).rotation)
    posing.place(leg.chain[-1], rotation=tipped)
    found = recognise(replace(rig.skeleton, rest_rotation=posing.motion().rotation[0]))
    assert len(found.legs) == 4 and len(found.legs[0].chain) == len(found.legs[1].chain)


def test_a_limb_named_foot_that_the_walk_carries_is_no_leg():
    project = open_biped()
    names = tuple(name.replace("hand", "front_foot") for name in project.rig.skeleton.names)
    curves = {name.replace("hand", "front_foot"): curve for name, curve in project.clip("Walk").curves.items()}
    rig = recognise(replace(project.rig.skeleton, names=names), None, [replace(project.clip("Walk"), curves=curves)])
    assert [rest_matrices(rig.skeleton)[leg.foot, 2, 3] < 0.2 for leg in rig.legs] == [True, True]

"""The mirror image of a motion, for a rig whose rest pose does not say how its sides correspond."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, reflected, unit
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, world_positions
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.flipping import flipped_curves, twin_joints
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing

MAX_MISSHAPEN_LEGS = 0.08  # a captured person's own two sides differ by less
TRIAL_POSES = 7
TWIST_WEIGHT = 1e-3  # of the motion's say in a joint's axes, against its bones'. It decides only what they leave open


def flips_wrongly(rig: Rig, clip: Clip) -> bool:
    """Whether swapping the sides' curves gives no mirror image, and `mirrored_motion` does. That needs two hips."""
    if rig.body is None or not clip.parts or [bool(leg.chain) for leg in rig.legs] != [True, True]:
        return False
    skeleton, some = rig.skeleton, solve_clip(rig, clip, np.unique(np.linspace(clip.start, clip.end, TRIAL_POSES)))
    flipped = Clip("", flipped_curves(rig, Clip(""), motion_curves(skeleton, some), {}))
    ends = [joint for leg in rig.legs for joint in (*leg.chain, leg.foot)]
    wanted = world_positions(skeleton, some)[:, twin_joints(rig)]

    def misshapen(motion: Motion) -> float:
        ours, theirs = (
            length(at[:, :, None] - at[:, None, ends]) for at in (world_positions(skeleton, motion), wanted)
        )
        return float(np.abs(ours - theirs).max()) / rig.leg_length

    error = misshapen(sample_clip(skeleton, flipped, some.frames))
    return error > MAX_MISSHAPEN_LEGS and error > 2 * misshapen(mirrored_motion(rig, some))


def mirrored_motion(rig: Rig, motion: Motion) -> Motion:
    """Reflected in the upright plane between the hips on the first frame."""
    given, twins = Posing(rig.skeleton, motion), twin_joints(rig)
    left, right = (given.world(leg.chain[0]).position for leg in rig.legs)
    across, middle, posing = unit((left - right) * [1, 1, 0]), (left[0] + right[0]) / 2, given.copy()
    loose = (leg.foot for leg in rig.legs if leg.chain[-1] not in rig.skeleton.ancestors(leg.foot))
    moving, own_planes = {*carried_joints(rig), rig.body, rig.root, *loose}, reflected(np.eye(3), across[:, None])
    for joint, twin in enumerate(twins):
        theirs, place = given.axes(twin), given.world(twin).position
        usual = (given.axes(joint).swapaxes(1, 2) @ own_planes @ theirs).mean(axis=0)
        turn = quat.from_matrix(own_planes[0] @ theirs @ _twin_axes(rig, joint, twins, usual).T)
        position = middle + reflected(place - middle, across[0]) if joint in moving else None
        posing.place(joint, position, turn)
    return posing.motion()


def _twin_axes(rig: Rig, joint: int, twins: list[int], usual: Floats) -> Floats:
    """The reflection from the twin's axes to the joint's that lays the twin's bones on the joint's own."""
    skeleton, fit = rig.skeleton, TWIST_WEIGHT * usual
    for child in skeleton.children[joint]:
        if skeleton.parents[twins[child]] == twins[joint]:
            fit = fit + np.outer(*unit(skeleton.rest_location[[child, twins[child]]]))
    left, _, right = np.linalg.svd(fit)
    return left * [1, 1, -np.linalg.det(left @ right)] @ right

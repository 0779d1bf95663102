"""The mirror image of a motion, for a rig whose rest pose does not say how its sides correspond."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, level_direction, reflected, unit
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, world_positions
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.flipping import flipped_curves, twin_joints
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing

MAX_MISSHAPEN_LEGS = 0.08  # a captured person's own two sides differ by less
MAX_SWAY_RADIANS, MAX_SWAY_LEGS = np.radians(20), 0.15  # of the hips, in a clip that was posed to the front
TRIAL_POSES = 7
TWIST_WEIGHT = 1e-3  # of the motion's say in a joint's axes, against its bones'. It decides only what they leave open


def flips_wrongly(rig: Rig, clip: Clip) -> bool:
    """Whether swapping the sides' curves gives no mirror image, and `mirrored_motion` does. That needs two hips."""
    if rig.body is None or not clip.parts or not _hips(rig):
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
    """Reflected in the rig's own middle if it starts there, and else in the upright plane between its hips."""
    given, twins = Posing(rig.skeleton, motion), twin_joints(rig)
    left, right = (given.world(hip).position for hip in _hips(rig))
    across, middle = unit((left - right) * [1, 1, 0]), (left[0] + right[0]) / 2
    own_planes, side = reflected(np.eye(3), across[:, None]), level_direction(rig.forward + np.pi / 2)
    usual = ((given.axes(at).swapaxes(1, 2) @ own_planes @ given.axes(twin)).mean(0) for at, twin in enumerate(twins))
    axes = np.array([_twin_axes(rig, joint, twins, each) for joint, each in enumerate(usual)])
    centred = abs(across[0] @ side) > np.cos(MAX_SWAY_RADIANS) and abs(middle @ side) < MAX_SWAY_LEGS * rig.leg_length
    return reflected_motion(rig, motion, twins, axes, *((side, np.zeros(3)) if centred else (across[0], middle)))


def reflected_motion(
    rig: Rig, motion: Motion, twins: Sequence[int], axes: Floats, normal: Floats, on: Floats
) -> Motion:
    """Each joint takes the image of its twin in the plane `on` a point. `axes` is (joints, 3, 3), as `_twin_axes`."""
    given, skeleton, mirror = Posing(rig.skeleton, motion), rig.skeleton, reflected(np.eye(3), normal)
    posing = given.copy()
    loose = (leg.foot for leg in rig.legs if not leg.chain or leg.chain[-1] not in skeleton.ancestors(leg.foot))
    moving = {*carried_joints(rig), rig.body, rig.root, *loose}
    for joint, twin in enumerate(twins):
        theirs = given.world(twin)
        turn = quat.from_matrix(mirror @ quat.to_matrix(theirs.rotation) @ axes[joint].T)
        posing.place(joint, on + reflected(theirs.position - on, normal) if joint in moving else None, turn)
    return posing.motion()


def _hips(rig: Rig) -> tuple[int, ...]:
    """The first pair that there is."""
    twins = twin_joints(rig)
    return next(((hip, twins[hip]) for leg in rig.legs for hip in leg.chain[:1] if twins[hip] != hip), ())


def _twin_axes(rig: Rig, joint: int, twins: list[int], usual: Floats) -> Floats:
    """The reflection from the twin's axes to the joint's that lays the twin's bones on the joint's own."""
    skeleton, fit = rig.skeleton, TWIST_WEIGHT * usual
    for child in skeleton.children[joint]:
        if skeleton.parents[twins[child]] == twins[joint]:
            fit = fit + np.outer(*unit(skeleton.rest_location[[child, twins[child]]]))
    left, _, right = np.linalg.svd(fit)
    return left * [1, 1, -np.linalg.det(left @ right)] @ right

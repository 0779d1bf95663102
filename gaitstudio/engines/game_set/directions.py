"""A cycle turned to travel another way, in phase with the forward one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.engines.game_set.figure import Build, Figure, twisted
from gaitstudio.engines.game_set.keys import fitted_loop
from gaitstudio.engines.game_set.poses import Loop
from gaitstudio.engines.game_set.swings import spread_of
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import turned, unit
from gaitstudio.rig.recognition.body import body_parts

# Of the angle by which the travel is turned: sideways, that is hips at 59 degrees under a chest at 14.
HIPS_SHARE, FEET_SHARE, CHEST_SHARE = 0.65, 0.85, 0.15
STIFF_HIPS_SHARE = 0.35  # without a spine the chest goes with the hips
SIDEWAYS_STRIDE, BACKWARD_STRIDE = 0.8, 0.7  # of the forward stride, which people shorten by about this much
CREATURE_STRIDE = 0.55  # its legs are jointed for going ahead
SHORTER_STRIDES, MAX_SINK_LEGS = (1.0, 0.86, 0.73), 0.07  # tried in turn, until the hips need not sink that far
MAX_WIDER_LEGS = 0.08  # nor the feet come that much further apart than in the cycle
AS_AUTHORED_RADIANS = np.radians(22.5)
WIDER_LEGS = 0.03  # for each foot, sideways: turned hips bring the thighs closer to each other's way
MAX_OWN_TURN_RADIANS = np.radians(50)  # her own cycle serves the directions that are this near to its own


def source_for(figure: Figure, direction: float, forward: Loop, own: Sequence[Loop]) -> Loop:
    """The cycle that has to be turned least: the forward one, or one of her `own` that go other ways."""
    turns = np.abs(quat.wrapped(np.array([loop.direction for loop in (forward, *own)]) - direction))
    return (forward, *own)[int(turns.argmin())] if turns.min() < MAX_OWN_TURN_RADIANS else forward


def loop_towards(
    figure: Figure, direction: float, source: Loop, forward: Loop, most: float = 1.0
) -> tuple[float, Loop]:
    """`source` travelling that way with its feet in reach, as long as `forward`, from the first foot's landing.

    Before it comes the share of the usual stride that the legs allowed, which is at `most` that.
    """
    turn, stride = float(quat.wrapped(np.array(direction - source.direction))), 1.0
    if source is forward:
        bearing = abs(float(quat.wrapped(np.array(direction - figure.forward))))
        strides = (
            [1, SIDEWAYS_STRIDE, BACKWARD_STRIDE] if figure.build is Build.UPRIGHT else [1, *[CREATURE_STRIDE] * 2]
        )
        stride = float(np.interp(bearing, [0, np.pi / 2, np.pi], strides))
    if abs(turn) > 0.6 * np.pi and figure.build is not Build.SPRAWLED:
        # People back as they walk, played in reverse: the toes land first, and the heel leaves last.
        source, turn = source.reversed(), turn - np.sign(turn) * np.pi
    source = source.retimed(forward.period, source.first_landing, max(round(forward.strides / source.strides), 1))
    if abs(turn) < AS_AUTHORED_RADIANS and stride == most == 1:  # its legs pass each other as she has them
        return 1.0, fitted_loop(replace(figure, leg_gap=0.0), _turned(figure, source, turn))
    size = figure.rig.leg_length
    for shorter in (each for each in SHORTER_STRIDES if each <= most):
        loop = _turned(figure, _shortened(source, stride * shorter), turn)
        fitted = fitted_loop(figure, loop)
        sink = (loop.poses.body - fitted.poses.body)[:, 2].max()
        wider = spread_of(fitted.poses.feet) - spread_of(source.poses.feet)
        if sink < MAX_SINK_LEGS * size and (wider < MAX_WIDER_LEGS * size or len(figure.rig.legs) > 2):
            break
    return shorter, fitted


def _shortened(loop: Loop, stride: float) -> Loop:
    """Arms, hips and feet swing less in a shorter stride."""
    way, mean = unit(loop.velocity), loop.mean
    along = (loop.poses.feet - mean.feet) @ way
    feet = (loop.poses.feet + (stride - 1) * along[..., None] * way) * [1, 1, stride]
    poses = mean.mixed(loop.poses, stride)._replace(feet=feet, rolls=loop.poses.rolls * stride, plain=loop.poses.plain)
    return Loop(poses, loop.held, loop.velocity * stride)


def _turned(figure: Figure, loop: Loop, turn: float) -> Loop:
    poses, homes, velocity = loop.poses, loop.mean.feet, turned(loop.velocity, turn)
    if figure.build is Build.SPRAWLED:
        return Loop(poses._replace(feet=homes + turned(poses.feet - homes, turn)), loop.held, velocity)
    hips = turn * (HIPS_SHARE if body_parts(figure.rig).spine else STIFF_HIPS_SHARE)
    centre = loop.mean.body * [1, 1, 0]
    # Each foot stays under its own hip, and goes to and fro along the new way.
    sides = ((homes - homes.mean(axis=1)) @ figure.left)[..., None] * figure.left
    wider = unit(sides) * WIDER_LEGS * figure.rig.leg_length * abs(np.sin(turn))
    poses = poses._replace(
        body=centre + turned(poses.body - centre, turn),
        feet=centre + turned(sides, hips) + turned(poses.feet - sides + wider - centre, turn),
        yaws=poses.yaws + FEET_SHARE * turn,
    )
    feet = np.full(poses.yaws.shape, FEET_SHARE * turn)
    return Loop(twisted(figure, poses, hips, CHEST_SHARE * turn, feet), loop.held, velocity)

"""One stride of a gait on the spot, or a stand: the feet's tracks, and the body as high as they let it be."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.natural.gaits import Gait, landings_of
from gaitstudio.engines.natural.proportions import BodyProportions
from gaitstudio.engines.natural.trunk import Trunk
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Bools, Floats, length, loop_rows, smoothstep
from gaitstudio.model.motion import Motion
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.rig import Leg
from gaitstudio.rig.balance import balancing_shift, toppling_frames
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.footing import rolled_foot
from gaitstudio.rig.ik import hip_drop, solve_leg
from gaitstudio.rig.posing import Posing

STRIDE_FACTOR, STRIDE_POWER = 2.4, 0.3  # Alexander's law, in hip heights, with the factor that our captures give
MAX_STANCE, MAX_SPRAWLED_STANCE = 0.95, 0.45  # of a leg's reach, that its foot covers on the ground
FLAT_STRIDE = 0.75  # feet that do not roll would need a crouch to reach a whole stride
MIN_FRAMES, IDLE_SECONDS = 10, 5.0
STRAIGHT_REACH, BENT_REACH = 0.997, 0.96
CROUCH_HEIGHTS = 0.22
MIN_SOLE_LEGS = 0.06  # a shorter sole is a point, which does not roll
# Degrees of toe down at shares of the stance (0 to 1) and of the swing (1 to 2).
WALK_ROLL = (0, 0.2, 0.55, 0.8, 1, 1.2, 1.65, 1.9, 2), (-24, 0, 0, 16, 48, 50, 6, -20, -24)
RUN_ROLL = (0, 0.2, 0.45, 0.75, 1, 1.25, 1.6, 1.85, 2), (-10, 0, 0, 24, 58, 85, 40, -6, -10)
PAW_ROLL = (0, 0.65, 1, 1.35, 1.8, 2), (0, 0, 22, 55, 0, 0)
MAX_TOE_DEGREES = 50.0


class GeneratedCycle(NamedTuple):
    loop: Motion  # its last frame repeats the first
    held: Bools  # (frames, legs)
    stride: float


def make_cycle(
    body: BodyProportions, gait: Gait | None, style: NaturalStyle, fps: Fraction, rolls: bool = True
) -> GeneratedCycle:
    """Generate one looping gait cycle, or without a gait an idle."""
    rig = body.rig
    if not rolls:
        style = replace(style, stride=FLAT_STRIDE * style.stride)
    stride, seconds = (0.0, IDLE_SECONDS) if gait is None else _stride(body, gait, style)
    count = max(2 * round(seconds * fps / 2), MIN_FRAMES)
    phase = np.arange(count + 1) / count
    still = replace(body.stance.take(np.zeros(count + 1, int)), frames=np.arange(count + 1.0), fps=fps)
    posing, homes = Posing(rig.skeleton, still), _homes(body, gait, style)
    trunk = Trunk(body, posing, gait, style, phase)
    trunk.pose()
    steps = _steps(body, gait, style, count)
    held = steps <= 1
    _carry(body, posing, _sway(body, gait, style, phase, homes, held, fps))

    feet = []
    for index, leg in enumerate(rig.legs):
        roll = _roll(body, posing, leg, gait if rolls else None, steps[:, index], style)
        rolled = rolled_foot(posing, leg, body.soles[leg.control], roll, held[:, index], gait is not None)
        ankle = homes[index] + rolled.ankle
        if gait is not None:
            ankle = ankle + _track(body, gait, steps[:, index], held[:-1, index].sum() - 1, stride, count)
            ankle = ankle + _best_lead(body, posing, index, ankle, held[:, index]) * body.ahead
        feet.append((ankle, rolled.rotation))
    room = np.min([_room(body, posing, at, ankle)[held[:, at]].min() for at, (ankle, _) in enumerate(feet)])
    highest = 0.03 * body.size if body.walks_like_a_person else 0.0
    _carry(body, posing, UP * (min(room, highest) - CROUCH_HEIGHTS * style.crouch * body.hips[:, 2].mean()))
    for leg, (ankle, rotation) in zip(rig.legs, feet, strict=True):
        solve_leg(rig, posing, leg, ankle, rotation)
    trunk.swing_arms()
    return GeneratedCycle(posing.motion(), held, stride)


def _stride(body: BodyProportions, gait: Gait, style: NaturalStyle) -> tuple[float, float]:
    """Its length, and its time at the gait's own speed."""
    reach = min(float(body.reaches.min()), 1.2 * body.size)
    longest = (MAX_SPRAWLED_STANCE if body.sprawls else MAX_STANCE) * reach / gait.duty
    usual = STRIDE_FACTOR * gait.froude**STRIDE_POWER * body.size
    stride = style.stride * (usual if body.walks_like_a_person else min(usual, longest))
    return stride, stride / float(np.sqrt(gait.froude * body.rig.gravity * body.hip_height))


def _homes(body: BodyProportions, gait: Gait | None, style: NaturalStyle) -> Floats:
    """People walk with their feet nearer together than they stand, and run with them nearer still."""
    middle = body.hips.mean(axis=0)
    own = wanted = (body.homes - middle) @ body.left
    if body.walks_like_a_person:
        wanted = (body.hips - middle) @ body.left * (1.15 if gait is None else 0.75 if gait.runs else 0.9)
    width = style.stance_width ** (0.3 if body.sprawls else 1.0)
    return body.homes + np.outer(width * wanted - own, body.left)


def _steps(body: BodyProportions, gait: Gait | None, style: NaturalStyle, count: int) -> Floats:
    """(frames, legs): from 0 to 1 through a stance, and on to 2 through the swing. Both start on whole frames."""
    if gait is None:
        return np.full((count + 1, len(body.homes)), 0.4)
    landings = landings_of(gait, body.homes @ np.array([body.ahead, body.left]).T)
    duties, sore = np.full(len(landings), gait.duty + 0.04 * style.weight), landings.argmin()
    duties[sore] *= 1 - 0.16 * style.limp  # it is hurried off the ground, so the other side lands early
    landings = np.where(landings > 0, landings - 0.09 * style.limp, 0)
    frames = (np.arange(count + 1)[:, None] - np.round(landings * count)) % count
    down = np.maximum(np.round(duties * count - 0.75), 2)
    return np.where(frames <= down, frames / down, 1 + (frames - down) / (count - down))


def _track(body: BodyProportions, gait: Gait, steps: Floats, down: int, stride: float, count: int) -> Floats:
    """The footprint goes back with the ground, and swings on to the next."""
    swing, duty = np.maximum(steps - 1, 0), down / count
    elapsed = np.minimum(steps, 1) * duty + swing * (1 - duty)
    # A runner's foot keeps some speed as it leaves and lands. From a dead stop it would trail out of reach.
    carried = smoothstep(swing) + (0.55 if gait.runs else 0.1) * (swing - smoothstep(swing))
    arch = np.sin(np.pi * swing ** (0.75 if body.walks_like_a_person else 0.9)) ** (1.6 if gait.runs else 1.0)
    return np.outer(stride * (duty / 2 - elapsed + carried), body.ahead) + np.outer(gait.lift * body.size * arch, UP)


def _roll(
    body: BodyProportions, posing: Posing, leg: Leg, gait: Gait | None, steps: Floats, style: NaturalStyle
) -> Floats:
    """Axis times angle. The toes bend, to stay on the ground as the heel rises."""
    rig, sole = body.rig, body.soles[leg.control]
    if gait is None or not leg.chain or length(np.ptp(sole.points, axis=0)) < MIN_SOLE_LEGS * rig.leg_length:
        return np.zeros((len(steps), 3))
    keys = PAW_ROLL if not body.walks_like_a_person else RUN_ROLL if gait.runs else WALK_ROLL
    pitch = np.interp(steps, *keys) * min(style.stride, 1) * (1 - style.crouch / 3) * (not body.sprawls)
    bend = np.clip(pitch, 0, MAX_TOE_DEGREES) * np.interp(steps, (1.35, 1.65), (1, 0)) * body.walks_like_a_person
    first_toes = (toe for toe in leg.toes if rig.skeleton.parents[toe] == leg.foot)
    for toe in (toe for toe in first_toes if rig.skeleton.children[toe] or toe in sole.joints):
        lifted = quat.from_axis_angle(body.left, -np.radians(bend))
        posing.place(toe, rotation=quat.multiply(lifted, posing.world(toe).rotation))
    return np.outer(np.radians(pitch), body.left)


def _sway(
    body: BodyProportions,
    gait: Gait | None,
    style: NaturalStyle,
    phase: Floats,
    homes: Floats,
    held: Bools,
    fps: Fraction,
) -> Floats:
    """The body balances over the feet that bear it. A walker is highest over a foot, and a runner in the air."""
    turn = 2 * np.pi * phase
    if gait is None:
        return np.outer(0.015 * body.size * style.sway * np.cos(turn - 1.1), body.left)
    # Only the sideways balance is wanted: each foot is given a sole that reaches the whole way ahead and behind.
    rows = loop_rows(len(phase), 5)
    soles = np.outer((homes - homes.mean(axis=0)) @ body.left, body.left)[:, None] + np.outer(
        [-1, 1], body.size * body.ahead
    )
    toppling = toppling_frames(body.hip_height, body.rig.gravity, float(fps))
    towards = balancing_shift(np.zeros((len(rows), 3)), soles[None], held[rows], toppling)[2 * (len(phase) - 1) :]
    if gait.gallops:
        bob = np.cos(turn - 2 * np.pi * 0.85)
    else:
        bob = np.cos(2 * (turn - np.pi * gait.duty)) * (-1 if gait.runs else 1)
    dip = 1.5 * style.limp * np.maximum(np.cos(turn - np.pi * gait.duty), 0)
    rise = gait.bob * body.size * (style.bounce * (1 + style.weight / 2) * bob - dip)
    return style.sway * (1 + style.weight / 2) * towards[: len(phase)] + np.outer(rise, UP)


def _room(body: BodyProportions, posing: Posing, index: int, ankle: Floats) -> Floats:
    """How far the hip could rise with the ankle there."""
    leg = body.rig.legs[index]
    if not np.isfinite(reach := body.reaches[index]):
        return np.zeros(len(ankle))
    own = float(length(body.hips[index] - body.place(leg.foot)))
    reach = STRAIGHT_REACH * reach if body.walks_like_a_person else max(BENT_REACH * reach, own)
    return -hip_drop(ankle - posing.world(leg.chain[0]).position, np.full(len(ankle), reach))


def _best_lead(body: BodyProportions, posing: Posing, index: int, ankle: Floats, held: Bools) -> float:
    """How far ahead the stance should lie for the leg to reach both of its ends equally well."""
    leads = np.linspace(-0.25, 0.25, 21) * body.size * (not body.sprawls)
    scores = [_room(body, posing, index, ankle + lead * body.ahead)[held].min() - 0.05 * abs(lead) for lead in leads]
    return float(leads[np.argmax(scores)])


def _carry(body: BodyProportions, posing: Posing, shift: Floats) -> None:
    for joint in carried_joints(body.rig):
        posing.place(joint, posing.world(joint).position + shift)

"""Walks a gait set of one cycle. Its feet step as any set's do, and all its other keys are laid down as they are."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import curves_through
from gaitstudio.curves.curve import Curve
from gaitstudio.curves.handles import place_handles
from gaitstudio.curves.hermite import refined_keys, sample_slopes
from gaitstudio.curves.typed import apply_holds
from gaitstudio.engines.unpack.engine import with_other_keys
from gaitstudio.engines.unpack.gait_set.blend import Blend
from gaitstudio.engines.unpack.gait_set.cadence import Adaptation
from gaitstudio.engines.unpack.gait_set.engine import PreparedSet, prepare, step_feet
from gaitstudio.engines.unpack.gait_set.members import takes_steps
from gaitstudio.engines.unpack.gait_set.mixing import Rule
from gaitstudio.engines.unpack.inputs import UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.errors import Cancel
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import running_total, runs
from gaitstudio.model.channels import part_channels
from gaitstudio.model.columns import TURNS
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.rig.holds import closes

# A cycle by itself is there to be seen as it was made, so it is never exaggerated and keeps its timing in a bend.
FAITHFUL = Adaptation(
    max_amplitude=1.0,
    max_stance_stretch=1.05,
    max_turn_radians=np.radians(75),
    hard_cadence=0.0,
    short_stride=0.65,
)
KEY_TOLERANCE_SHARE = 0.02  # of a channel's range: a curve that misses by more gets another key


def set_of_one(cycle: WalkCycle, hip_height: float, gravity: float) -> PreparedSet | None:
    """Prepare the cycle as a gait set. None if a foot takes no step, so that it can only be walked as keyed."""
    feet = [control for control in cycle.controls if control.foot]
    if not feet or not all(takes_steps(cycle, foot) for foot in feet):
        return None
    curves, twisting = dict(cycle.clip.curves), set()
    for foot in feet:
        names = (name for part in TURNS for name in part_channels(foot.name, part))
        turns = {name: curves[name] for name in names if len(curves.get(name, ())) > 1}
        curves |= {name: _held(curve) for name, curve in turns.items() if curve.has_holds}
        if turns and not any(curve.has_holds for curve in turns.values()):
            twisting.add(foot.name)
    cycle = replace(cycle, clip=replace(cycle.clip, curves=curves))
    gaits = prepare([cycle], [Rule()], None, cycle.stride.direction, hip_height, gravity)
    return replace(gaits, adaptation=FAITHFUL._replace(twisting=frozenset(twisting)))


def _held(curve: Curve) -> Curve:
    """Give each JITTER key the value that it holds, also across the seam."""
    rows = np.arange(len(curve))
    if closes(curve):
        rows = np.concatenate([rows[:-1], rows])
    return place_handles(replace(curve, values=apply_holds(curve.values[rows], curve.types[rows])[-len(curve) :]))


def run(inputs: UnpackInputs, gaits: PreparedSet, settings: UnpackSettings, cancel: Cancel) -> KeyedWalk:
    """The walk starts where `inputs.cycle` does, unless it starts from a stand."""
    feet = step_feet(inputs, gaits, (), settings, inputs.phase, cancel)
    own = inputs.cycle.clip.curves
    curves = {
        name: _sparse(curve) if curve.is_dense and len(curve) > 2 and name in own and not own[name].is_dense else curve
        for name, curve in feet.curves.items()
    }
    keyed = with_other_keys(inputs, _pacing(inputs.cycle, feet.blend), feet.trunk, curves, {}, settings, cancel)
    return replace(keyed, contacts=feet.plan, pace=feet.blend.pace)


def _pacing(cycle: WalkCycle, blend: Blend) -> Pacing:
    """One phase for the cycle, out of its two members: played forwards, and played backwards."""
    trajectory, ways = blend.trajectory, np.array([1, -1])
    per_stride = 2 * np.pi / blend.members[0].trunk.span
    angles = ways * per_stride * (blend.rhythm.phase[:, None] + [member.offset for member in blend.members])
    # As points on a circle, two phases blend as the swings of the limbs would, and opposite ones cancel.
    mixed = (blend.weights * np.exp(1j * angles)).sum(axis=1)
    expected = (blend.weights @ ways * blend.cadence.rate * per_stride)[:-1]
    angle = np.angle(mixed[0]) + running_total(expected + quat.wrapped(np.diff(np.angle(mixed)) - expected))
    amplitude = blend.amplitude * (1 - blend.shares[:, -1]) * np.abs(mixed)
    frames, standing = trajectory.route.frames, blend.rhythm.stepping == 0
    if not standing.all():  # each bout counts afresh, and the stand before it has time for the jump
        angle = np.interp(frames, frames[~standing], angle[~standing])
    repeats = angle / (2 * np.pi)
    opening = repeats[trajectory.shown.start]
    phase = (repeats - opening + round(opening, 9) % 1) * cycle.period
    pauses = frames[np.r_[0, (runs(standing) - [0, 1]).ravel(), -1]]
    cadence = (blend.cadence.rate * blend.cadence.own_frames)[trajectory.shown][:-1]
    return Pacing(trajectory.route, frames[trajectory.shown], phase, cadence, np.ones(len(phase)), pauses, amplitude)


def _sparse(curve: Curve) -> Curve:
    """Fit few keys to a leg's channel that was keyed by hand, and has been sampled in its foot's own time."""
    values = curve.values[:, None]
    slopes = sample_slopes(values, np.zeros((len(values) - 1, 1), dtype=bool))
    tolerance = KEY_TOLERANCE_SHARE * np.ptp(values) + 1e-9
    keys = refined_keys(
        np.array([0, len(values) - 1]), values, slopes, lambda fit: np.abs(fit - values)[:, 0] / tolerance
    )
    return curves_through([""], curve.frames[keys], values[keys], slopes[keys])[""]

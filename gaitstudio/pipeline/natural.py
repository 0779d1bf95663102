"""Natural stepping: cycles are made up for the rig, and walked as a gait set."""

from dataclasses import asdict, dataclass, replace
from fractions import Fraction

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import KeyType
from gaitstudio.engines.cycles.keying import cycle_curves
from gaitstudio.engines.natural.cycle import GeneratedCycle, make_cycle
from gaitstudio.engines.natural.gaits import gaits_for
from gaitstudio.engines.natural.proportions import BodyProportions
from gaitstudio.engines.unpack.gait_set.engine import PreparedSet, prepare
from gaitstudio.engines.unpack.gait_set.mixing import Rule
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.maths import quat
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole, Stride
from gaitstudio.model.natural_style import STYLE_LIMITS, NaturalStyle
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.walk import UnpackSettings, Walk
from gaitstudio.pipeline.gait_set import GaitSetEngine
from gaitstudio.pipeline.own_controls import has_own_controls, without_own_controls
from gaitstudio.pipeline.step import SUFFIX, stance_of, walk_fps
from gaitstudio.pipeline.track import PathDefaults, SampledPath
from gaitstudio.pipeline.unpack import cycle_of
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing, rest_posing


@dataclass(frozen=True)
class NaturalEngine:
    gait_set: GaitSetEngine
    speed: float

    @classmethod
    def of(cls, project: Project, walk: Walk) -> "NaturalEngine":
        body, clips = _generated_for(project, walk)
        gaits = _prepared(project.rig, body, clips)
        usual = gaits.members[next(at for at, clip in enumerate(clips) if clip.name == "Walk")].speed
        return cls(
            GaitSetEngine(gaits, (), UnpackSettings(), walk.footprint_edits, None, (0, clips[0].end), walk.phase), usual
        )

    def path_defaults(self) -> PathDefaults:
        return self.gait_set.path_defaults()._replace(speed=self.speed)

    def key_walk(self, path: SampledPath, ground: Ground | None, cancel: Cancel) -> KeyedWalk:
        keyed = self.gait_set.key_walk(path, ground, cancel)
        return replace(keyed, clip=replace(keyed.clip, name=path.source.path.name + SUFFIX))


def natural_cycles(project: Project, walk: Walk) -> tuple[Clip, ...]:
    """Typed loops on the spot: one for each gait, from the slowest, and then the idle."""
    return _generated_for(project, walk)[1]


def natural_build(project: Project, walk: Walk) -> BodyProportions:
    return _proportions(project.rig, None if walk.clip is None else project.clip(walk.clip), walk.step.stance_frame)


def _generated_for(project: Project, walk: Walk) -> tuple[BodyProportions, tuple[Clip, ...]]:
    style = walk.step.natural or NaturalStyle()
    for name, value in asdict(style).items():
        least, most = STYLE_LIMITS[name]
        if not least <= value <= most:
            raise GaitError(f"The {name.replace('_', ' ')} is {value:g}. Give it from {least:g} to {most:g}.")
    if len(project.rig.legs) < 2:
        raise GaitError("Natural stepping needs two legs or more. Add them in the Rig panel.")
    body = natural_build(project, walk)
    return body, _cycles(project.rig, body, style, walk_fps(project, walk))


@cached_on("rig", 32)
def _proportions(rig: Rig, clip: Clip | None, frame: float | None) -> BodyProportions:
    rig = without_own_controls(rig) if has_own_controls(rig) else rig
    stance, geometry = stance_of(rig, clip, frame)
    return BodyProportions(rig, solve_clip(rig, stance, np.zeros(1)), dict(stance.soles), geometry.forward)


@cached_on("rig", 32)
def _cycles(rig: Rig, body: BodyProportions, style: NaturalStyle, fps: Fraction) -> tuple[Clip, ...]:
    clips, own = [], has_own_controls(rig)
    for gait in (*gaits_for(len(rig.legs)), None):
        cycle = make_cycle(body, gait, style, fps, rolls=not own)
        period, stride = len(cycle.loop) - 1, Stride(cycle.stride, body.forward)
        clip = Clip(gait.name if gait else "Idle", {}, 0.0, float(period), fps, ClipRole.CYCLE, stride=stride)
        if own:
            clips.append(_on_own_controls(rig, body, cycle, clip))
        else:
            curves = cycle_curves(rig, cycle.loop, body.soles, cycle.held, -cycle.stride / period * body.ahead)
            clips.append(replace(clip, curves=curves, soles=body.soles))
    return tuple(clips)


def _on_own_controls(rig: Rig, body: BodyProportions, cycle: GeneratedCycle, clip: Clip) -> Clip:
    """Each control moves as its foot does, and its keys say when that is held."""
    posing, types = Posing(rig.skeleton, cycle.loop), {}
    for leg, held in zip(rig.legs, cycle.held.T, strict=True):
        now, stood = posing.world(leg.foot), body.standing.world(leg.foot)
        rest, turn = (
            rest_posing(rig.skeleton),
            quat.multiply(now.rotation, quat.inverse(stood.rotation)),
        )
        control = rest.world(joint := rig.skeleton.index(leg.control))
        place = now.position + quat.rotate(turn, control.position - rest.world(leg.foot).position)
        posing.place(joint, place, quat.multiply(turn, control.rotation))
        lands = (
            held & ~np.append(held[-2], held[:-1]) if not held.all() else np.arange(len(held)) % (len(held) - 1) == 0
        )
        types[leg.control] = np.where(lands, KeyType.EXTREME, np.where(held, KeyType.JITTER, KeyType.KEYFRAME))
    curves = motion_curves(rig.skeleton, posing.motion())
    for name, curve in curves.items():
        if (kinds := types.get(split_channel(name).target)) is not None and len(curve) == len(kinds):
            curves[name] = replace(curve, types=kinds.astype(curve.types.dtype))
    return replace(clip, curves=curves)


@cached_on("rig", 32)
def _prepared(rig: Rig, body: BodyProportions, clips: tuple[Clip, ...]) -> PreparedSet:
    *cycles, idle = (cycle_of(rig, replace(clip, pristine=True), UnpackSettings())[0] for clip in clips)
    froudes = (gait.takeover for gait in gaits_for(len(rig.legs)))
    rules = tuple(Rule(each and float(np.sqrt(each * rig.gravity * body.hip_height)), False) for each in froudes)
    return replace(prepare(cycles, rules, idle, body.forward, body.hip_height, rig.gravity), takes_cycles=False)

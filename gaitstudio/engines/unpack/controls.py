"""Lays the keys of the controls along the path."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import is_automatic
from gaitstudio.engines.unpack.inputs import Control, UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.keys import KeyStyle, PhaseAt, style_of, styled_curve, with_neighbours
from gaitstudio.engines.unpack.pacing import Pacing, RootRoute
from gaitstudio.engines.unpack.placers import RootRelativePlacer
from gaitstudio.engines.unpack.plants import Replanted, replanted
from gaitstudio.engines.unpack.stances import in_stance, stance_phases
from gaitstudio.engines.unpack.timing import (
    NO_WARP,
    TimeWarp,
    crossings,
    distinct_frames,
    key_phases,
    key_timing,
)
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.signals import worst_between
from gaitstudio.model.channels import part_channels
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.model.sampling import sample_part
from gaitstudio.model.walk import UnpackSettings

KEY_TOLERANCE_LEGS = 0.006  # or radians: a control that strays further between keys gets another
MAX_REFINEMENTS = 8  # each halves the gaps that need it


@dataclass(frozen=True, eq=False)
class PlacedFoot:
    """The curves run on past both ends of the path, and their automatic handles are not yet placed."""

    curves: dict[str, Curve]
    timing: TimeWarp = NO_WARP
    plants: Replanted | None = None


@dataclass(frozen=True, eq=False)
class _Part:
    """The location or the rotation of a control. Its channels share their keys, because turning mixes them."""

    cycle: WalkCycle
    control: Control
    part: str

    @property
    def names(self) -> list[str]:
        return part_channels(self.control.name, self.part)

    @property
    def sources(self) -> list[Curve | None]:
        """The curve whose key types each channel obeys. One without keys of its own borrows a sister's."""
        clip, name = self.cycle.clip, self.control.name
        sisters = [*self.names, *part_channels(name, "location"), *part_channels(name, "quaternion")]
        keyed = [clip.curves[each] for each in [*sisters, *part_channels(name, "rotation")] if each in clip.curves]
        spare = next((curve for curve in keyed if len(curve) > 1), None)
        return [clip.curves[each] if len(clip.curves.get(each, ())) > 1 else spare for each in self.names]

    @property
    def phases(self) -> Floats:
        return key_phases(self.cycle, filter(None, self.sources))

    def styles(self, frames: Floats, phase_at: PhaseAt) -> list[KeyStyle]:
        styles: list[KeyStyle] = []
        sources = self.sources
        for index, source in enumerate(sources):
            twin = index and _keyed_alike(source, sources[index - 1])
            styles.append(styles[-1] if twin else style_of(self.cycle, source, frames, phase_at))
        return styles

    def channels(self, world: Floats, frames: Floats, phases: Floats, route: RootRoute) -> Floats:
        """World locations or rotations as this part's channels. Any rows after the first `frames` lie beside those."""
        undo = quat.inverse(self.control.rest_rotation)
        if self.part == "location":
            return (world - self.control.rest_location) @ quat.to_matrix(undo).T
        count, clip, name = len(frames), self.cycle.clip, self.control.name
        turn = quat.multiply(undo, world).reshape(-1, count, 4)
        start = int(np.abs(phases[:count]).argmin())
        own = sample_part(clip, name, self.part, self.cycle.frames_of(phases[[start]]))[0]
        if self.part == "quaternion":
            keys = quat.continuous(turn[0])
            keys *= -1 if keys[start] @ own < 0 else 1
            return (turn * np.where((turn * keys).sum(axis=2, keepdims=True) < 0, -1, 1)).reshape(-1, 4)
        # Of all the angles that give a rotation, take those that continue the cycle's own, turned by the heading.
        order = clip.rotation_orders.get(name, "XYZ")
        own += quat.rotate(undo, np.array([0.0, 0.0, route.at(frames[[start]]).heading[0]]))
        keys = quat.to_euler_track(turn[0], order, start, own)
        return np.concatenate([keys, *(quat.to_euler_near(beside, keys, order) for beside in turn[1:])])


def _keyed_alike(a: Curve | None, b: Curve | None) -> bool:
    if a is None or b is None or a.handle_types is None or b.handle_types is None:
        return a is b
    columns = ("frames", "types", "interpolation", "easing", "handle_types")
    return bool(is_automatic(a.handle_types).all()) and all(
        np.array_equal(getattr(a, c), getattr(b, c)) for c in columns
    )


def _parts(cycle: WalkCycle, control: Control) -> list[_Part]:
    turning = "quaternion" if "quaternion" in cycle.clip.parts.get(control.name, ()) else "rotation"
    return [_Part(cycle, control, "location"), _Part(cycle, control, turning)]


def place_on_root(placer: RootRelativePlacer, settings: UnpackSettings) -> dict[str, Curve]:
    """A control's curves, with the root's movement and turning added to each key."""
    curves: dict[str, Curve] = {}
    for part in _parts(placer.cycle, placer.control):
        timing = key_timing(placer.cycle, placer.pacing, part.phases, settings.whole_frames)
        # Beside footprints, a key that moves to a whole frame takes the value that belongs there.
        warp = timing if placer.pacing.amplitude is None else NO_WARP
        curves |= zip(part.names, _carried_curves(placer, part, timing, warp, settings.prevent_slip), strict=True)
    return curves


def _carried_curves(
    placer: RootRelativePlacer, part: _Part, timing: TimeWarp, warp: TimeWarp, hold: bool
) -> list[Curve]:
    pacing, keyed = placer.pacing, [curve for curve in part.sources if curve]
    place = placer.location if part.part == "location" else placer.rotation

    def values(frames: Floats, at: Floats) -> Floats:
        phases = pacing.phase_at(warp.exact_at(at))
        return part.channels(place(at, phases), frames, phases, placer.route)

    if keyed and all(curve.is_dense for curve in keyed):
        return dense_curves(pacing.frames, values(pacing.frames, pacing.frames))
    holds = [hold and source is not None and source.has_holds for source in part.sources]

    def curves_on(frames: Floats) -> list[Curve]:
        styles = part.styles(frames, lambda at: pacing.phase_at(timing.exact_at(at)))
        columns = values(frames, with_neighbours(frames)).T
        return [
            styled_curve(frames, column, style, held, follow=not held)
            for column, style, held in zip(columns, styles, holds, strict=True)
        ]

    frames, curves = timing.frames, curves_on(timing.frames)
    stepped = any((curve.interpolation == Interpolation.CONSTANT).any() for curve in keyed)
    if any(holds) or stepped or placer.control.foot:
        return curves
    # Keys as sparse as the cycle's may cut the corners of the path, or drift through a pause.
    tolerance = KEY_TOLERANCE_LEGS * (placer.cycle.leg_length if part.part == "location" else 1.0)
    wanted = values(pacing.frames, pacing.frames)
    for _ in range(MAX_REFINEMENTS):
        found = np.array([evaluate(curve, pacing.frames) for curve in curves]).T
        misses = np.abs(quat.wrapped(found - wanted) if part.part == "rotation" else found - wanted).max(axis=1)
        more = pacing.frames[worst_between(misses / tolerance, np.searchsorted(pacing.frames, frames))]
        if len(denser := distinct_frames(np.concatenate([frames, more]))) == len(frames):
            break
        frames, curves = denser, curves_on(denser)
    return curves


def place_foot(inputs: UnpackInputs, placer: RootRelativePlacer, settings: UnpackSettings) -> PlacedFoot:
    """A foot control's curves and plants. The placer's route is at the height of the ground under this foot."""
    cycle, control, pacing = placer.cycle, placer.control, placer.pacing
    exact = _plant_frames(cycle, pacing, stance_phases(cycle, control))
    if len(exact) < 2:
        return PlacedFoot(place_on_root(placer, settings))
    timing = key_timing(cycle, pacing, _parts(cycle, control)[0].phases, settings.whole_frames)
    spans = timing.shown_at(exact)
    roots, places = placer.route.at(spans[:, 0]), placer.location(spans[:, 0], pacing.phase_at(exact[:, 0]))
    plants = replanted(Contacts(spans, places, roots.heading), roots, inputs, control)
    return PlacedFoot(place_on_root(replace(placer, plants=plants), settings), timing, plants)


def _plant_frames(cycle: WalkCycle, pacing: Pacing, stances: Floats) -> Floats:
    """(plants, 2): the exact frames on which each plant starts and ends."""
    if not len(stances) or not len(edges := crossings(cycle, pacing, np.unique(stances.ravel() % cycle.period))):
        return np.zeros((0, 2))
    joined = in_stance(cycle, stances, pacing.phase_at((edges[1:] + edges[:-1]) / 2))
    return np.stack([edges[np.insert(~joined, 0, True)], edges[np.append(~joined, True)]], axis=1)

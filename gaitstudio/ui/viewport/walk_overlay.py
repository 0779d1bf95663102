"""What a walk leaves on the ground, drawn alike in the window and in an export: its path and its footprints."""

from collections.abc import Mapping

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, cross, length, unit
from gaitstudio.model.path import RootTrack
from gaitstudio.rig.soles import foot_joints
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.footprint_shapes import footprint_shapes
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Overlay
from gaitstudio.ui.viewport.sketch import Rgba, Shape, Sketch, fans_of, rgba, segments_of

MAX_SEGMENTS = 500
MAX_FOOTPRINTS = 160  # those nearest in time; more would cost frames and show nothing new
MAX_ARROWS = 40
MAX_NAMES = 12


@cached_on("track")
def line_rows(track: RootTrack) -> Ints:
    """The rows of the track that its line is drawn through."""
    return np.unique(np.linspace(0, len(track) - 1, MAX_SEGMENTS + 1).round().astype(int))


@cached_on("track")
def route_segments(track: RootTrack) -> Floats:
    return segments_of(track.position[line_rows(track)])


@cached_on("track")
def _arrows(track: RootTrack, size: float) -> Floats:
    """(arrows, 3, 3): chevrons that show which way the path runs."""
    steps = np.diff(track.position, axis=0)
    travelled = np.cumsum(length(steps))
    if not len(steps) or travelled[-1] < size / 2:
        return np.zeros((0, 3, 3))
    gap = max(size, travelled[-1] / MAX_ARROWS)
    rows = np.searchsorted(travelled, np.arange(gap / 2, travelled[-1], gap))
    ahead, tips = unit(steps[rows]) * 0.04 * size, track.position[rows]
    aside = cross(quat.rotate(track.rotation[rows], np.array([0.0, 0.0, 0.7])), ahead)
    return np.stack([tips - ahead + aside, tips, tips - ahead - aside], axis=1)


def shown_footprints(moment: Moment) -> Ints:
    """Indices into the preview's footprints."""
    if moment.preview is None or not moment.display.footprints:
        return np.zeros(0, int)
    return np.argsort(np.abs(footprint_shapes(moment.preview).spans.mean(axis=1) - moment.frame))[:MAX_FOOTPRINTS]


class WalkOverlay(Overlay):
    def draw(self, sketch: Sketch, moment: Moment) -> None:
        preview = moment.preview
        if preview is None:
            return
        if len(shown := shown_footprints(moment)):
            prints = footprint_shapes(preview)
            outlines, shades, (starts, ends) = prints.outlines[shown], prints.colours[shown], prints.spans[shown].T
            down = (starts <= moment.frame) & (moment.frame <= ends)
            sides = outlines.shape[1] - 1
            fill, edge = shades.copy(), shades.copy()
            fill[:, 3] = np.where(down, 0.85, np.where(ends < moment.frame, 0.45, 0.2))
            edge[:, 3] = np.where(starts <= moment.frame, 0.95, 0.6)
            sketch.triangles(fans_of(outlines), np.repeat(fill, sides, axis=0))
            sketch.lines(segments_of(outlines), np.repeat(edge, sides, axis=0), 1.0)
            middles = outlines[down].mean(axis=1, keepdims=True)
            sketch.polyline(middles + (outlines[down] - middles) * 1.3, rgba(colours.PLANTED, 0.8), 1.5)
        if preview.track is not None and moment.display.path:
            line = route_segments(preview.track)
            sketch.lines(line, rgba(colours.PATH, 0.9), 2.0)
            if moment.stage.terrain is not None:  # faintly, where a stair or a hill hides it
                sketch.lines(line, rgba(colours.PATH, 0.3), 1.2, on_top=True)
            sketch.polyline(_arrows(preview.track, moment.size), rgba(colours.PATH, 0.9), 2.0)
        if controls := moment.stage.loose_controls:
            held = self._planted(moment)
            shades = np.array([rgba(colours.PLANTED if name in held else colours.CONTROL) for name in controls])
            sketch.markers(moment.loose_places, shades, 13, Shape.DIAMOND)
            for name, place in zip(controls[:MAX_NAMES], moment.loose_places, strict=False):
                sketch.label(place, name)

    def joint_tints(self, moment: Moment) -> Mapping[int, Rgba]:
        held = self._planted(moment) if moment.display.footprints else []
        legs = [leg for leg in moment.rig.legs if leg.control in held and leg.chain]
        return {joint: rgba(colours.PLANTED, 0.45) for leg in legs for joint in foot_joints(leg)}

    @staticmethod
    def _planted(moment: Moment) -> list[str]:
        preview = moment.preview
        if preview is None or preview.planted is None:
            return []
        return [control for control, down in zip(preview.feet, preview.planted[moment.index], strict=False) if down]

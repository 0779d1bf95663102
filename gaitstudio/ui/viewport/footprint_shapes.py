"""The outline and the colour of every footprint of a preview."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, level_direction, turned
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.posing import rest_posing
from gaitstudio.rig.soles import sole_of, sole_points
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.sketch import rgba

SLIDE_THRESHOLDS_LEGS = (0.001, 0.005, 0.02)  # of the leg's length: still, doubtful, sliding
MIN_FOOT_LEGS = 0.1  # in legs. Anything shorter leaves a round print
PAW_RADIUS_LEGS = 0.045
MAX_WIDENING_FOOT_LEGS = 0.36  # a foot that is longer than this, in legs, gets no wider

# A left shoe of length 1 that points along +X: from the heel, round by the arch and the toe.
_SHOE = np.array(
    [
        *[(-0.50, 0.00), (-0.48, -0.08), (-0.42, -0.125), (-0.30, -0.13), (-0.12, -0.095), (0.02, -0.12)],
        *[(0.16, -0.18), (0.32, -0.18), (0.44, -0.135), (0.50, -0.05), (0.47, 0.05), (0.36, 0.145)],
        *[(0.18, 0.19), (-0.08, 0.155), (-0.32, 0.135), (-0.44, 0.11), (-0.50, 0.00)],
    ]
)
_ROUND = np.linspace(-np.pi, np.pi, len(_SHOE))


@dataclass(frozen=True, eq=False)
class FootprintShapes:
    """A row for each footprint."""

    outlines: Floats  # (prints, points, 3), closed
    colours: Floats  # (prints, 4)
    spans: Floats  # (prints, 2): the first and last frame


@cached_on("preview")
def footprint_shapes(preview: Preview) -> FootprintShapes:
    footprints = preview.footprints
    shapes = {control: control_outline(preview, control) for control in {each.control for each in footprints}}
    flat = np.array([shapes[each.control] for each in footprints]).reshape(-1, len(_SHOE), 3)
    turns = quat.to_matrix(np.array([each.rotation for each in footprints]).reshape(-1, 4))
    outlines = np.array([each.position for each in footprints]).reshape(-1, 1, 3) + flat @ turns.swapaxes(1, 2)
    slides = np.array([each.slide for each in footprints]) / preview.rig.leg_length
    shades = np.stack(
        [np.interp(slides, SLIDE_THRESHOLDS_LEGS, part) for part in np.array([*map(rgba, colours.SLIDE)]).T], -1
    )
    return FootprintShapes(outlines, shades, np.array([(each.start, each.end) for each in footprints]).reshape(-1, 2))


def control_outline(preview: Preview, control: str) -> Floats:
    """(points, 3) around a foot control that is not turned."""
    rig = preview.rig
    leg = rig.leg_of_control(control)
    if leg is None:
        ahead = preview.stride.direction if preview.stride else rig.forward
        return turned(np.column_stack([_SHOE, np.zeros(len(_SHOE))]), ahead) * 0.26 * rig.leg_length
    return _outline(rig, leg, preview.clip.soles.get(control) or _resting_sole(rig, leg))


@cached_on("rig", 64)
def _resting_sole(rig: Rig, leg: Leg) -> Sole:
    return sole_of(rig, Clip(""), leg)


@cached_on("rig", 64)
def _outline(rig: Rig, leg: Leg, sole: Sole) -> Floats:
    posing = rest_posing(rig.skeleton)
    foot = posing.world(leg.foot)
    flatten = quat.multiply(sole.flat_rotation, quat.inverse(foot.rotation[0]))
    points = quat.rotate(flatten, sole_points(posing, sole)[0] - foot.position[0]) * [1, 1, 0]
    toe = points[length(points).argmax()]
    heel = points[length(points - toe).argmax()]
    middle, size = (toe + heel) / 2 - points.mean(axis=0), float(length(toe - heel)) * 1.15
    if size < MIN_FOOT_LEGS * rig.leg_length:
        return middle + turned(np.array([PAW_RADIUS_LEGS * rig.leg_length, 0.0, 0.0]), _ROUND)
    centre = posing.world(rig.body).position[0] if rig.body is not None else np.zeros(3)
    is_left = (foot.position[0] - centre) @ level_direction(rig.forward + np.pi / 2) > 0
    width = min(max(size, 0.2 * rig.leg_length), MAX_WIDENING_FOOT_LEGS * rig.leg_length) * (1 if is_left else -1)
    shoe = np.column_stack([_SHOE * [size, width], np.zeros(len(_SHOE))])
    return middle + turned(shoe, np.arctan2(*(toe - heel)[1::-1]))

"""The standard places to look from."""

from dataclasses import replace
from itertools import product
from math import pi, radians

import numpy as np

from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.travel import own_facing
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.moment import Moment

# The eye's turn from straight ahead of the character, and its pitch.
VIEWS = {
    "three-quarter": (radians(50), radians(16)),
    "front": (0.0, 0.0),
    "back": (pi, 0.0),
    "side": (-pi / 2, 0.0),
    "other-side": (pi / 2, 0.0),
    "top": (0.0, pi / 2),
}
OVERVIEW_PITCH = radians(21)  # high enough to drag things on the ground
OVERVIEW_YAWS_DEGREES = (65, 52, 40)  # degrees from straight ahead
MIN_CHARACTER_SHARE = 0.28  # of the view's height, for a square of the character's area. A smaller one is followed
CLOSE_FILL = 0.8
FOLLOWED_FILL = 0.56  # leaves room for the nearest stretch of the path


def facing(moment: Moment) -> float:
    """The way the character faces, from +X."""
    rig, preview = moment.rig, moment.preview
    if preview is not None and preview.track is not None:
        return rig.forward + float(preview.track.heading[moment.index])
    if preview is None or rig.body is None:
        return rig.forward
    return rig.forward + own_facing(
        rig, Posing(rig.skeleton, preview.motion.take(slice(moment.index, moment.index + 1)))
    )


def seen_from(moment: Moment, view: str) -> Camera:
    turn, pitch = VIEWS[view]
    yaw = -pi / 2 if view == "top" else facing(moment) + turn
    return replace(moment.camera, yaw=yaw, pitch=pitch, orthographic=view != "three-quarter")


def character_points(moment: Moment) -> Floats:
    """The character, with room for its stride."""
    hull = moment.hull
    middle = (hull.min(axis=0) + hull.max(axis=0)) / 2
    room = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]) * 0.25 * moment.size
    return np.vstack([hull, np.append(middle[:2], hull[:, 2].min()) + room])


def _reach_points(moment: Moment) -> Floats:
    """All that a following camera must take in as the clip plays."""
    stage, frames = moment.stage, moment.preview.motion.frames if moment.preview else [moment.frame]
    some = np.unique(np.linspace(frames[0], frames[-1], 7))
    hulls = [character_points(replace(moment, frame=frame)) - stage.focus(frame) for frame in some]
    return np.vstack([np.vstack(hulls) + stage.focus(moment.frame), moment.hull])


def route_points(moment: Moment) -> Floats:
    """Everywhere that the actors go, from their feet to their heads."""
    return np.vstack([_own_route_points(each) for each in (moment, *moment.others)])


def _own_route_points(moment: Moment) -> Floats:
    route, hull = moment.stage.route, character_points(moment)
    some = route[:: max(1, len(route) // 200)]
    low, high = hull.min(axis=0), hull.max(axis=0)
    here = route[min(moment.index, len(route) - 1)]
    ends = [hull - here + route[row] for row in (0, -1)]
    return np.vstack([hull, *ends, some + UP * (low[2] - here[2]), some + UP * (high[2] - here[2])])


def first_view(moment: Moment) -> tuple[Camera, bool]:
    """A camera for something newly shown, and whether it should follow the character."""
    camera = seen_from(moment, "three-quarter")
    if moment.preview is None and not moment.stage.visible and (box := moment.stage.terrain_box) is not None:
        return camera.framing(np.array(list(product(*box.T)))), False  # he has no place in it until he is solved
    if moment.preview is None or moment.preview.track is None:
        return camera.framing(_reach_points(moment), CLOSE_FILL), True
    # Look across the path from ahead, so that it runs from left to right, at the angle that shows the character best.
    route, points = moment.stage.route, route_points(moment)
    along = route[np.linalg.norm(route - route[0], axis=1).argmax()] - route[0]
    ahead = float(np.arctan2(along[1], along[0])) if along[:2].any() else facing(moment)
    cameras = [replace(camera, yaw=ahead - radians(turn), pitch=OVERVIEW_PITCH) for turn in OVERVIEW_YAWS_DEGREES]
    overview = min((each.framing(points, CLOSE_FILL) for each in cameras), key=lambda each: each.pixel_size(route[0]))
    seen = np.ptp(overview.project(moment.hull), axis=0) * overview.pixel_size(route[moment.index])
    if moment.others or np.sqrt(seen.prod()) / overview.pixel_size(route[0]) >= MIN_CHARACTER_SHARE * camera.height:
        return overview, False
    return cameras[1].framing(character_points(moment), FOLLOWED_FILL), True

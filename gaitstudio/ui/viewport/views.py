"""The standard places to look from."""

from dataclasses import replace
from math import pi, radians

import numpy as np

from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.travel import own_facing
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.scene import Scene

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


def facing(scene: Scene) -> float:
    """The way the character faces, from +X."""
    rig, preview = scene.rig, scene.preview
    if preview is not None and preview.track is not None:
        return rig.forward + float(preview.track.heading[scene.index])
    if preview is None or rig.body is None:
        return rig.forward
    return rig.forward + own_facing(rig, Posing(rig.skeleton, preview.motion.take(slice(scene.index, scene.index + 1))))


def seen_from(scene: Scene, view: str) -> Camera:
    turn, pitch = VIEWS[view]
    yaw = -pi / 2 if view == "top" else facing(scene) + turn
    return replace(scene.camera, yaw=yaw, pitch=pitch, orthographic=view != "three-quarter")


def character_points(scene: Scene) -> Floats:
    """The character, with room for its stride."""
    hull = scene.hull
    middle = (hull.min(axis=0) + hull.max(axis=0)) / 2
    room = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]) * 0.25 * scene.size
    return np.vstack([hull, np.append(middle[:2], hull[:, 2].min()) + room])


def _reach_points(scene: Scene) -> Floats:
    """All that a following camera must take in as the clip plays."""
    stage, frames = scene.stage, scene.preview.motion.frames if scene.preview else [scene.frame]
    some = np.unique(np.linspace(frames[0], frames[-1], 7))
    hulls = [character_points(replace(scene, frame=frame)) - stage.focus(frame) for frame in some]
    return np.vstack([np.vstack(hulls) + stage.focus(scene.frame), scene.hull])


def route_points(scene: Scene) -> Floats:
    """Everywhere that the character goes, from its feet to its head."""
    route, hull = scene.stage.route, character_points(scene)
    some = route[:: max(1, len(route) // 200)]
    low, high = hull.min(axis=0), hull.max(axis=0)
    here = route[min(scene.index, len(route) - 1)]
    ends = [hull - here + route[row] for row in (0, -1)]
    return np.vstack([hull, *ends, some + UP * (low[2] - here[2]), some + UP * (high[2] - here[2])])


def first_view(scene: Scene) -> tuple[Camera, bool]:
    """A camera for something newly shown, and whether it should follow the character."""
    camera = seen_from(scene, "three-quarter")
    if scene.preview is None or scene.preview.track is None:
        return camera.framing(_reach_points(scene), CLOSE_FILL), True
    # Look across the path from ahead, so that it runs from left to right, at the angle that shows the character best.
    route, points = scene.stage.route, route_points(scene)
    along = route[np.linalg.norm(route - route[0], axis=1).argmax()] - route[0]
    ahead = float(np.arctan2(along[1], along[0])) if along[:2].any() else facing(scene)
    cameras = [replace(camera, yaw=ahead - radians(turn), pitch=OVERVIEW_PITCH) for turn in OVERVIEW_YAWS_DEGREES]
    overview = min((each.framing(points, CLOSE_FILL) for each in cameras), key=lambda each: each.pixel_size(route[0]))
    seen = np.ptp(overview.project(scene.hull), axis=0) * overview.pixel_size(route[scene.index])
    if np.sqrt(seen.prod()) / overview.pixel_size(route[0]) >= MIN_CHARACTER_SHARE * camera.height:
        return overview, False
    return cameras[1].framing(character_points(scene), FOLLOWED_FILL), True

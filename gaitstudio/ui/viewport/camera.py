"""An orbiting camera, and the way between the world and the screen."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import cos, pi, radians, sin, tan

import numpy as np

from gaitstudio.maths.arrays import Floats, unit
from gaitstudio.model.camera import FAR_METRES, NEAR_METRES, SceneCamera
from gaitstudio.pipeline.cameras import camera_track
from gaitstudio.pipeline.performance import SolvedScene

TAN_HALF_FOV = tan(radians(30) / 2)  # a long lens, which keeps a character's proportions
NEAR, FAR = 0.02, 200.0  # in distances from the target, so that any size of rig has the same depth precision
MAX_NEAR_GAIN = 10.0  # by which a camera of the scene may see nearer, at that much less depth precision
MIN_DISTANCE_METRES, MAX_DISTANCE_METRES = 1e-3, 1e6
ORBIT_PER_PIXEL = radians(0.4)


@dataclass(frozen=True, eq=False)
class Camera:
    """Screen positions are in the widget's own pixels, from the top left."""

    target: Floats = field(default_factory=lambda: np.array([0.0, 0.0, 0.9]))
    distance: float = 7.0
    yaw: float = radians(-55)  # where the eye is as seen from the target, from +X
    pitch: float = radians(18)
    orthographic: bool = False
    width: int = 960
    height: int = 540
    roll: float = 0.0
    tan_half_fov: float = TAN_HALF_FOV  # from the middle of the view to its top
    through: str = ""  # the scene's camera that this is the view of

    @cached_property
    def axes(self) -> Floats:
        """Rows: the screen's right, its up, and the way back to the eye."""
        cy, sy, cp, sp = cos(self.yaw), sin(self.yaw), cos(self.pitch), sin(self.pitch)
        level = np.array([[-sy, cy, 0.0], [-sp * cy, -sp * sy, cp], [cp * cy, cp * sy, sp]])
        cr, sr = cos(self.roll), sin(self.roll)
        return np.array([[cr, -sr, 0.0], [sr, cr, 0.0], [0.0, 0.0, 1.0]]) @ level

    @property
    def angles(self) -> Floats:
        """Tilt, roll and pan, as a scene's camera has them."""
        return np.array([-self.pitch, self.roll, self.yaw + pi / 2])

    def gate_size(self, aspect: float, fill: float = 1.0) -> tuple[float, float]:
        """In pixels: the largest gate of that shape within `fill` of the view."""
        height = min(self.height, self.width / aspect) * fill
        return height * aspect, height

    def seen_by(self, camera: SceneCamera, solved: SolvedScene, frame: float, fill: float = 1.0) -> "Camera":
        """A view of this size through one of the scene's cameras."""
        track = camera_track(solved, camera, np.array([frame]))
        (tilt, roll, pan), distance = track.angles[0].tolist(), float(track.distance[0])
        slope = camera.sensor_width / 2 / float(track.lens[0]) * self.height / self.gate_size(camera.aspect, fill)[0]
        view = Camera(
            np.zeros(3), distance, pan - pi / 2, -tilt, False, self.width, self.height, roll, slope, camera.name
        )
        return replace(view, target=track.location[0] - view.eye)

    def freed(self) -> "Camera":
        """From the same place, level and with the viewport's own lens."""
        return replace(self, roll=0.0, tan_half_fov=TAN_HALF_FOV, through="")

    @cached_property
    def eye(self) -> Floats:
        return self.target + self.axes[2] * self.distance

    @property
    def near(self) -> float:
        """A camera of the scene may stand close to a wall, however far off its target is."""
        usual = NEAR * self.distance
        return min(usual, max(NEAR_METRES, usual / MAX_NEAR_GAIN)) if self.through else usual

    @cached_property
    def matrix(self) -> Floats:
        """The matrix from the world to OpenGL's clip space."""
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = self.axes, -self.axes @ self.eye
        near, far = self.near, max(FAR * self.distance, FAR_METRES if self.through else 0.0)
        lens = np.diag([self.height / self.width / self.tan_half_fov, 1 / self.tan_half_fov, 0.0, 0.0])
        if self.orthographic:
            lens[2, 2], lens[3, 3] = -self.distance / far, self.distance
        else:
            lens[2, 2], lens[2, 3], lens[3, 2] = (far + near) / (near - far), 2 * far * near / (near - far), -1.0
        return lens @ view

    def project(self, points: Floats) -> Floats:
        """(..., 2) pixels. NaN for what is behind the eye."""
        clip = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        depth = np.where(clip[..., 3:] > self.near, clip[..., 3:], np.nan)
        return (clip[..., :2] / depth * [0.5, -0.5] + 0.5) * [self.width, self.height]

    def unproject(self, pixels: Floats) -> Floats:
        """The points at the target's depth that are seen at (..., 2) pixels."""
        offsets = (pixels - np.array([self.width, self.height]) / 2) * [1, -1] * self.pixel_size(self.target)
        return self.target + offsets @ self.axes[:2]

    def ray(self, pixel: Floats) -> tuple[Floats, Floats]:
        """The origin and unit direction of the line of sight through a pixel."""
        seen = self.unproject(pixel)
        if self.orthographic:
            return seen + self.axes[2] * self.distance, -self.axes[2]
        return self.eye, unit(seen - self.eye)

    def pixel_size(self, point: Floats) -> float:
        """How many metres one pixel spans at that point."""
        depth = self.distance if self.orthographic else float((self.eye - point) @ self.axes[2])
        return max(depth, self.near) * 2 * self.tan_half_fov / self.height

    def orbited(self, pixels: Floats) -> "Camera":
        pitch = min(max(self.pitch + pixels[1] * ORBIT_PER_PIXEL, -pi / 2), pi / 2)
        return replace(self, yaw=self.yaw - pixels[0] * ORBIT_PER_PIXEL, pitch=pitch)

    def panned(self, pixels: Floats) -> "Camera":
        """Moved so that the world goes with the pointer."""
        shift = (self.axes[1] * pixels[1] - self.axes[0] * pixels[0]) * self.pixel_size(self.target)
        return replace(self, target=self.target + shift)

    def zoomed(self, factor: float) -> "Camera":
        return replace(self, distance=min(max(self.distance * factor, MIN_DISTANCE_METRES), MAX_DISTANCE_METRES))

    def framing(self, points: Floats, fill: float = 0.85) -> "Camera":
        """The camera on the same side, as close as it can be with all points within `fill` of the view."""
        local = self.axes @ points.T
        slopes = np.array([self.width / self.height, 1.0]) * self.tan_half_fov * fill
        nearness = 0.0 if self.orthographic else local[2] * slopes[:, None]
        # Each pair of opposite sides of the view touches the points; the eye is where the wider pair meets.
        high, low = (local[:2] + nearness).max(axis=1), (local[:2] - nearness).min(axis=1)
        depth = (local[2].max() + local[2].min()) / 2
        distance = float(((high - low) / 2 / slopes).max()) - (0.0 if self.orthographic else depth)
        target = np.append((high + low) / 2, depth) @ self.axes
        return replace(self, target=target, distance=min(max(distance, MIN_DISTANCE_METRES), MAX_DISTANCE_METRES))

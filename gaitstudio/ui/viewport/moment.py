"""What is on view at one moment. Overlays and the renderer read it; none of them changes it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.controller.posing import PendingPose
from gaitstudio.controller.timebase import OWN_FRAMES, Timebase
from gaitstudio.limits import MAX_ACTORS
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, interpolate_rows
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, rest_matrices, world_matrices, world_positions
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_part
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.terrain import SOLID_ROLES, Terrain
from gaitstudio.model.view import Display
from gaitstudio.pipeline.performance import SolvedScene
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.ground import Ground, ground_of
from gaitstudio.rig.size import body_size
from gaitstudio.ui.viewport.bone_shapes import BoneShapes, bone_shapes
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.cutaway import Cut, cut_for
from gaitstudio.ui.viewport.set_picking import Hit, set_hits

FLOOR_TOLERANCE_SHARE = 0.06  # of the character's size: feet that come this near to z = 0 are meant to stand on it
FOCUS_SMOOTHING_SECONDS = 0.5  # seconds either side, so that a following camera ignores each step's sway and each stair
CELLS_PER_CHARACTER = 3.0
NO_RIG = Rig()
_POSE_PARTS = "location", "rotation", "scale"


def grid_cell(size: float) -> float:
    """A round length in metres that suits a character of this size."""
    wanted = size / CELLS_PER_CHARACTER
    steps = 10 ** np.floor(np.log10(wanted)) * np.array([1.0, 2.0, 5.0, 10.0])
    return float(steps[np.abs(np.log(steps / wanted)).argmin()])


@cached_on("solved", size=MAX_ACTORS)
def _own_frame(solved: SolvedScene, frame: float, actor: str) -> float:
    """Kept, since many overlays ask for it."""
    return float(solved.own_frame(actor, frame))


@cached_on("solved")
def _poses(solved: SolvedScene, frame: float) -> dict[Preview, Floats]:
    """Every actor's (joints, 4, 4) on a frame of the scene. Those with one skeleton cost little more than one."""
    casts: dict[Skeleton, list[tuple[Preview, float]]] = {}
    for name, his in solved.performances.items():
        if len(frames := his.preview.motion.frames):
            row = float(np.interp(_own_frame(solved, frame, name), frames, np.arange(len(frames))))
            casts.setdefault(his.preview.rig.skeleton, []).append((his.preview, row))
    poses: dict[Preview, Floats] = {}
    for skeleton, cast in casts.items():
        # One motion, of the two frames that each of them is between.
        pairs = [(each.motion, [int(row), min(int(row) + 1, len(each.motion) - 1)]) for each, row in cast]
        parts = (np.concatenate([getattr(motion, part)[rows] for motion, rows in pairs]) for part in _POSE_PARTS)
        between = Motion(np.arange(2.0 * len(cast)), solved.clock.fps, *parts)
        now = between.at(between.frames[::2] + [row % 1 for _, row in cast])
        poses.update(zip((each for each, _ in cast), world_matrices(skeleton, now), strict=True))
    return poses


@dataclass(frozen=True, eq=False)
class Stage:
    """A preview on its ground: all that stays the same from frame to frame."""

    preview: Preview | None = None
    terrain: Terrain | None = None
    idle_rig: Rig = NO_RIG  # shown at rest while there is no preview
    hidden: frozenset[str] = frozenset()  # meshes
    actor: str = ""  # his name, in a scene of several
    scale: float = 1.0
    visible: bool = True
    solved: SolvedScene | None = None
    timebase: Timebase = OWN_FRAMES  # of the playhead, which counts the active actor's frames

    def own_frame(self, frame: float) -> float:
        """The frame of his preview that is shown with the playhead there."""
        return _own_frame(self.solved, self.timebase.shown(frame), self.actor) if self.solved else frame

    @cached_property
    def figure(self) -> BoneShapes:
        return bone_shapes(self.preview.rig if self.preview else self.idle_rig)

    def pose(self, frame: float) -> Floats:
        """(joints, 4, 4) in the world."""
        skeleton = self.figure.rig.skeleton
        if self.preview is None or not len(self.preview.motion):
            return rest_matrices(skeleton)
        return world_matrices(skeleton, self.preview.motion.at(np.array([self.own_frame(frame)])))[0]

    def prop_matrix(self, name: str, frame: float) -> Floats:
        """Of a prop that he carries, which in a scene may be passed from one actor to another."""
        if self.solved is not None:
            return interpolate_rows(self.solved.props[name], self.timebase.shown(frame) - self.solved.clock.first)
        return interpolate_rows(self.preview.props[name], self.row_at(frame)) if self.preview else np.eye(4)

    @cached_property
    def loose_controls(self) -> list[str]:
        """On a rig without joints, the targets that have a place."""
        if self.preview is None or len(self.preview.rig.skeleton):
            return []
        return [target for target, parts in self.preview.clip.parts.items() if "location" in parts]

    def loose_positions(self, frames: Floats, clip: Clip | None = None) -> Floats:
        """(frames, loose controls, 3), in the preview's clip by default."""
        if self.preview is None or not self.loose_controls:
            return np.zeros((len(frames), 0, 3))
        clip = clip or self.preview.clip
        return np.stack([sample_part(clip, target, "location", frames) for target in self.loose_controls], axis=1)

    @cached_property
    def terrain_box(self) -> Floats | None:
        """(2, 3): the least and the greatest corner of a box that holds the terrain's solid objects."""
        if self.terrain is None:
            return None
        boxes = self.terrain.object_boxes[[each.role in SOLID_ROLES for each in self.terrain.objects]]
        return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]) if len(boxes) else None

    @cached_property
    def floor(self) -> float:
        """The height of the grid."""
        preview = self.preview
        if self.terrain_box is not None:
            return float(self.terrain_box[0, 2])
        if preview is None or not len(preview.rig.skeleton):
            return 0.0
        if preview.track is not None:
            feet = [footprint.position[2] for footprint in preview.footprints]
            return float(min(feet) if feet else preview.track.position[:, 2].min())
        some = preview.motion.at(np.linspace(preview.motion.frames[0], preview.motion.frames[-1], 6))
        lowest = min(self.figure.hull(world)[:, 2].min() for world in world_matrices(preview.rig.skeleton, some))
        return 0.0 if abs(lowest) < FLOOR_TOLERANCE_SHARE * self.figure.size else float(lowest)

    @cached_property
    def route(self) -> Floats:
        """(frames, 3): where the character is."""
        preview = self.preview
        if preview is None:
            return np.zeros((1, 3))
        if preview.track is not None:
            return preview.track.position
        if len(preview.rig.skeleton):
            return world_positions(preview.rig.skeleton, preview.motion, [preview.rig.body or 0])[:, 0]
        places = self.loose_positions(preview.motion.frames)
        return places.mean(axis=1) if places.size else np.zeros((1, 3))

    def focus(self, frame: float) -> Floats:
        """The point that a following camera keeps still on the screen."""
        return interpolate_rows(self._smooth_route, self.row_at(frame))

    def row_at(self, frame: float) -> float:
        """The fractional index of a frame in the preview's arrays."""
        if self.preview is None:
            return 0.0
        frames = self.preview.motion.frames
        return float(np.interp(self.own_frame(frame), frames, self._rows))

    @cached_property
    def _rows(self) -> Floats:
        return np.arange(len(self.preview.motion) if self.preview else 0, dtype=float)

    @cached_property
    def _smooth_route(self) -> Floats:
        route = self.route
        if self.preview is None or (self.preview.track is None and np.ptp(route, axis=0).max() < self.figure.size / 2):
            return route.mean(axis=0, keepdims=True)  # it stays in place, and so does the camera
        return smoothed_trend(route, FOCUS_SMOOTHING_SECONDS * float(self.preview.motion.fps))


@dataclass(frozen=True, eq=False)
class Moment:
    stage: Stage  # the active actor's
    frame: float
    camera: Camera
    display: Display = field(default_factory=Display)
    hover: Hashable = None  # the id of the handle that is under the pointer, or being dragged
    pending: PendingPose | None = None  # shown in place of the preview's pose
    other_stages: tuple[Stage, ...] = ()

    @cached_property
    def others(self) -> list["Moment"]:
        """The same moment for each of the other actors."""
        return [replace(self, stage=stage, pending=None, other_stages=()) for stage in self.other_stages]

    @property
    def on_set(self) -> "Moment":
        """The actor under whom the grid lies: the active one, unless only another has a terrain."""
        return next((each for each in (self, *self.others) if each.stage.terrain is not None), self)

    @property
    def preview(self) -> Preview | None:
        return self.stage.preview

    @property
    def rig(self) -> Rig:
        return self.stage.figure.rig

    @property
    def size(self) -> float:
        """Of the character, in metres."""
        return self.stage.figure.size * self.stage.scale

    @property
    def floor(self) -> float:
        return self.stage.floor

    @cached_property
    def terrains(self) -> tuple[Terrain, ...]:
        """Every actor's, each once."""
        return tuple(dict.fromkeys(stage.terrain for stage in (self.stage, *self.other_stages) if stage.terrain))

    def object_matrices(self, terrain: Terrain) -> Floats:
        """(objects, 4, 4): where its objects are now, with the props that actors have moved."""
        return self._moved.get(terrain, terrain.object_matrices)

    @cached_property
    def _moved(self) -> dict[Terrain, Floats]:
        moved: dict[Terrain, Floats] = {}
        for stage in (*self.other_stages, self.stage):
            if stage.preview is None or not stage.preview.props or (terrain := stage.terrain) is None:
                continue
            matrices = moved.setdefault(terrain, terrain.object_matrices.copy())
            for name in filter(terrain.__contains__, stage.preview.props):
                matrices[terrain.index(name)] = stage.prop_matrix(name, self.frame)
        return moved

    def hits(self, origin: Floats, direction: Floats, reach: float) -> list[Hit]:
        """Where a ray crosses the sets, cut away or not, the nearest first."""
        found = (set_hits(each, self.object_matrices(each), origin, direction, reach) for each in self.terrains)
        return sorted((hit for own in found for hit in own), key=lambda hit: hit.distance)

    @cached_property
    def cut(self) -> Cut:
        """What is left out of the sets. A scene's camera sees all of them."""
        display, stage = self.display, self.stage
        if self.camera.through or not self.terrains:
            return Cut()
        if not (display.cutaway and display.terrain and stage.visible) or display.see_through:
            return Cut() if display.storey is None else Cut(display.storey)
        feet = np.append(self.hull[:, :2].mean(axis=0), self.hull[:, 2].min())
        if stage.preview is not None and stage.preview.track is not None:  # which does not bob
            feet = interpolate_rows(stage.route, stage.row_at(self.frame))
        return cut_for(display.storey, feet, self.height, self.camera, self.hits)

    @property
    def height(self) -> float:
        """Of the character as he stands, in metres."""
        return body_size(self.rig).height * self.stage.scale

    @property
    def ground(self) -> Ground | None:
        if self.stage.terrain is None:
            return None
        return ground_of(self.stage.terrain)

    @cached_property
    def index(self) -> int:
        """The nearest row of the preview's arrays."""
        return round(self.stage.row_at(self.frame))

    @cached_property
    def world(self) -> Floats:
        """(joints, 4, 4)."""
        if self.pending is not None:
            resized = np.array([self.stage.scale] * 3 + [1.0])[:, None]  # he is posed at his character's size
            return resized * world_matrices(self.rig.skeleton, self.pending.motion)[0]
        stage = self.stage
        poses = _poses(stage.solved, stage.timebase.shown(self.frame)) if stage.solved else {}
        return poses[stage.preview] if stage.preview in poses else stage.pose(self.frame)

    @cached_property
    def loose_places(self) -> Floats:
        """(loose controls, 3)."""
        return self.stage.loose_positions(np.array([self.frame]), self.pending.shown if self.pending else None)[0]

    @cached_property
    def hull(self) -> Floats:
        """Points that bound the character. There is at least one."""
        if len(self.world):
            return self.stage.figure.hull(self.world)
        places = self.loose_places
        middle = places.mean(axis=0) if len(places) else np.zeros(3)
        return np.vstack([places, middle + np.array([[-1, -1, 0], [1, 1, 1]]) * self.size / 4])

    @cached_property
    def footing(self) -> tuple[Floats, Floats]:
        """A point of the plane that the character stands on, and its normal."""
        track = self.preview.track if self.preview else None
        if track is None or self.stage.terrain is not None:
            return np.array([0.0, 0.0, self.floor]), UP
        rotation = quat.multiply(quat.from_yaw(track.heading[self.index]), track.tilt[self.index])
        lift = self.floor - track.position[:, 2].min()
        return interpolate_rows(track.position, self.stage.row_at(self.frame)) + UP * lift, quat.rotate(rotation, UP)

    @property
    def shows_mesh(self) -> bool:
        return self.display.mesh and self.rig.skin is not None and len(self.rig.skin.triangles) > 0

    def draped(self, points: Floats) -> Floats:
        """The points, put on the terrain where there is one."""
        ground = self.ground
        if ground is None:
            return points
        heights = ground.heights(points)
        return np.concatenate([points[..., :2], np.where(np.isnan(heights), points[..., 2], heights)[..., None]], -1)

"""The scene's cameras in the viewport: their shapes to pick and drag, and the gate of the one looked through."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.controller import cameras, items
from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.camera import ROTATION_ORDER, CameraTrack, SceneCamera
from gaitstudio.model.references import Kind
from gaitstudio.pipeline.cameras import camera_track
from gaitstudio.pipeline.performance import SolvedScene
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.look_through import GATE_FILL
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Handle, Overlay, Rank, Transformable
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Sketch, rgba, segments_of
from gaitstudio.ui.viewport.state import CAMERA, ViewState

SIZE_PIXELS = 44.0
TRAIL_POINTS = 120
MENU = ("camera.look_through", "camera.key", "camera.follow", "camera.aim", "camera.cut", "camera.delete")
_CORNERS = np.array([[-1.0, -1.0], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_TOP_MARK = np.array([[-0.4, 1.1], [0, 1.6], [0.4, 1.1], [-0.4, 1.1]])  # says which way is up


class _Selected(Transformable):
    name = "camera"

    def __init__(self, controller: Controller, camera: str, track: CameraTrack) -> None:
        super().__init__(controller, track.location[0])
        self._camera, self._track = camera, track
        self.own_axes = quat.to_matrix(track.rotation[0]).T

    def edit(self, change: Change) -> Edit:
        angles = self._track.angles[0]
        if change.turn is not None:
            angles = quat.to_euler_near(quat.multiply(change.turn, self._track.rotation[0]), angles, ROTATION_ORDER)
        return cameras.framed(self.controller, self._camera, change.applied(self.pivot, self.pivot), angles)


class CameraTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state
        self._selected = controller.session.camera
        self._trail: tuple[object, Floats] = None, np.zeros((0, 3))
        controller.changed.connect(self._follow_selection)

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        controller, view = self._controller, moment.camera
        if seen_by := controller.project.cameras.get(view.through):
            _draw_gate(sketch, view, seen_by)
        for camera, track in self._shown(moment):
            selected = camera.name == controller.session.camera
            hovered = moment.hover == (CAMERA, camera.name)
            colour = colours.HOVER if hovered else colours.SELECTED if selected else colours.TEXT
            shape = _shape(camera, track, view)
            sketch.lines(shape, rgba(colour, 0.9), 1.4, on_top=True)
            sketch.label(track.location[0], camera.name, colour, (0, -18))
            if camera is controller.project.scene.camera_at(controller.scene_frame):
                sketch.triangles(shape[-3:, 0], rgba(colour, 0.9), on_top=True)
            if selected and (camera.follows or camera.keys.curves):
                sketch.polyline(self._trail_of(camera), rgba(colour, 0.5), 1.2)

    def pick(self, pointer: Pointer) -> Handle | None:
        shown = self._shown(pointer.moment)
        hits = [(pointer.nearest_segment(_shape(*each, pointer.moment.camera)), each[0].name) for each in shown]
        if not (found := [(hit[1], name) for hit, name in hits if hit]):
            return None
        distance, name = min(found)
        hint = f"{name}   Click: select it   Right click: look through it, follow, aim or cut"
        return Handle((CAMERA, name), distance, hint, None, Rank.LINE, lambda _: self._select(name), MENU)

    def subject(self, moment: Moment) -> Transformable | None:
        for camera, track in self._shown(moment) if self._state.active == CAMERA else ():
            if camera.name == self._controller.session.camera and not camera.locked:
                return _Selected(self._controller, camera.name, track)
        return None

    def _shown(self, moment: Moment) -> list[tuple[SceneCamera, CameraTrack]]:
        """No camera is in another's picture."""
        controller = self._controller
        if controller.solved is None or moment.camera.through:
            return []
        solved, frame = controller.solved, controller.scene_frame
        return [(each, _track_at(solved, each, frame)) for each in controller.project.cameras.values()]

    def _trail_of(self, camera: SceneCamera) -> Floats:
        if (solved := self._controller.solved) and self._trail[0] != (camera, solved):
            frames = np.linspace(solved.clock.first, solved.clock.last, TRAIL_POINTS)
            self._trail = (camera, solved), camera_track(solved, camera, frames).location
        return self._trail[1]

    def _select(self, name: str) -> None:
        items.pick(self._controller, Kind.CAMERA, name)
        self._state.select(CAMERA)

    def _follow_selection(self) -> None:
        before, self._selected = self._selected, self._controller.session.camera
        if self._selected not in (None, before):
            self._state.select(CAMERA)


@cached_on("solved", size=16)
def _track_at(solved: SolvedScene, camera: SceneCamera, frame: float) -> CameraTrack:
    """Kept, since every repaint and every move of the pointer asks for it."""
    return camera_track(solved, camera, np.array([frame]))


def _shape(camera: SceneCamera, track: CameraTrack, view: Camera) -> Floats:
    """(segments, 2, 3): a pyramid as wide as its lens sees, and last the three sides of the mark on top."""
    half = np.array([1, 1 / camera.aspect]) * camera.sensor_width / 2 / track.lens[0]
    size = SIZE_PIXELS * view.pixel_size(track.location[0]) / np.hypot(1, half[0])
    outline = np.insert(np.vstack([_CORNERS, _TOP_MARK]) * half, 1, 1.0, axis=1) * size
    points = track.location[0] + quat.rotate(track.rotation[0], outline)
    gate, mark = points[: len(_CORNERS)], points[len(_CORNERS) :]
    edges = np.stack([np.tile(track.location, (4, 1)), gate[:4]], axis=1)
    return np.concatenate([edges, segments_of(gate), segments_of(mark)])


def _draw_gate(sketch: Sketch, view: Camera, camera: SceneCamera) -> None:
    middle, half = np.array([view.width, view.height]) / 2, np.array(view.gate_size(camera.aspect, GATE_FILL)) / 2
    inner, outer = (view.unproject(middle + _CORNERS * reach) for reach in (half, middle + 1))
    mask = [(inner[:-1], outer[:-1], outer[1:]), (inner[:-1], outer[1:], inner[1:])]
    sketch.triangles(np.concatenate([np.stack(corners, axis=1) for corners in mask]), rgba("#000000", 0.7), on_top=True)
    sketch.polyline(inner, rgba(colours.TEXT, 0.35), 1.0, on_top=True)
    lens = camera.sensor_width / 2 / (view.tan_half_fov * half[0] / middle[1])
    text = f"{camera.name}   {lens:.0f} mm" + "   locked" * camera.locked
    sketch.label(view.unproject(middle + half * [0, 1]), text, offset=(0, -4))

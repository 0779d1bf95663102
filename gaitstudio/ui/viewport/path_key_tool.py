"""The handles of a path that is keyed: one for each frame on which the root's location has a key."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.controller.controller import Controller, Edit, on_clip
from gaitstudio.edits.keys import set_keys
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import sample_part
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Drag, Handle, Overlay, Transformable
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, rgba
from gaitstudio.ui.viewport.state import Tool, ViewState
from gaitstudio.ui.viewport.transform import TransformDrag

MAX_KEYS = 80  # a denser path is a recording: moving one key would only put a spike in it
_CHANNELS = part_channels(ROOT_CONTROL, "location")


@cached_on("clip")
def _keys(clip: Clip) -> tuple[Floats, Floats]:
    """The frames of a path's keys, and where the root is on each."""
    frames = np.unique(np.concatenate([[], *(clip.curves[name].frames for name in _CHANNELS if name in clip.curves)]))
    frames = frames if len(frames) <= MAX_KEYS else frames[:0]
    return frames, sample_part(clip, ROOT_CONTROL, "location", frames).reshape(-1, 3)


class _Key(Transformable):
    name, tools, grounded = "path key", (Tool.MOVE,), True

    def __init__(self, controller: Controller, moment: Moment, clip: Clip, index: int) -> None:
        self._clip, (self._frame, self._place) = clip, (column[index] for column in _keys(clip))
        super().__init__(controller, moment.draped(self._place))
        self.lifts = moment.stage.terrain is None

    def edit(self, change: Change) -> Edit:
        place = change.applied(self._place, self.pivot)
        values = {name: float(place[axis]) for axis, name in enumerate(_CHANNELS) if place[axis] != self._place[axis]}
        return on_clip(self._clip.name, lambda clip: set_keys(clip, values, float(self._frame)) if values else clip)


class PathKeyTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if clip := self._clip(moment):
            places = _keys(clip)[1]
            marked = {moment.hover: colours.HOVER, self._state.active: colours.SELECTED}
            shades = [rgba(marked.get(("path key", index), colours.HANDLE)) for index in range(len(places))]
            sketch.markers(moment.draped(places), np.reshape(shades, (-1, 4)), 11, Shape.DIAMOND)

    def pick(self, pointer: Pointer) -> Handle | None:
        clip = self._clip(pointer.moment)
        hit = pointer.nearest_point(pointer.moment.draped(_keys(clip)[1])) if clip else None
        if clip is None or hit is None:
            return None

        def grab(at: Pointer) -> Drag:
            self._state.select(("path key", hit[0]))
            return TransformDrag(_Key(self._controller, at.moment, clip, hit[0]), Tool.MOVE, at)

        return Handle(("path key", hit[0]), hit[1], f"Drag: move the key on frame {_keys(clip)[0][hit[0]]:g}", grab)

    def subject(self, moment: Moment) -> Transformable | None:
        match self._state.active, self._clip(moment):
            case ("path key", int(index)), Clip() as clip if index < len(_keys(clip)[0]):
                return _Key(self._controller, moment, clip, index)
        return None

    def _clip(self, moment: Moment) -> Clip | None:
        project, walk = self._controller.project, self._controller.walk
        path = project.paths.get(walk.path) if walk and moment.display.path else None
        clip = project.clips.get(path.clip or "") if path else None
        return clip if clip and len(_keys(clip)[0]) else None

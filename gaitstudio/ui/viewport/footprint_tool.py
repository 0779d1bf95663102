"""Dragging and turning single footprints, and reading their slide."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.timebase import Timebase
from gaitstudio.edits import footprints
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.results import Footprint
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.footprints import edits_at
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.footprint_shapes import footprint_shapes
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Drag, Handle, Overlay, Rank, Transformable
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, rgba
from gaitstudio.ui.viewport.state import Tool, ViewState
from gaitstudio.ui.viewport.transform import TransformDrag
from gaitstudio.ui.viewport.walk_overlay import shown_footprints

SAME_PLANT_LEGS = 0.1  # a selected footprint is lost when the path moves it farther than this
EASY_TARGET_PIXELS = 14  # a footprint this long on the screen wins over the path that runs across it


@cached_on("preview")
def _edited(preview: Preview, edits: tuple[FootprintEdit, ...]) -> list[int]:
    """The footprints that the user has changed."""
    found: list[int] = []
    for control in {edit.control for edit in edits}:
        rows = np.flatnonzero([plant.control == control for plant in preview.footprints])
        anchors = np.array([preview.footprints[row].anchor for row in rows]).reshape(-1, 3)
        offsets, turns = edits_at(edits, control, anchors, preview.rig.leg_length)
        found += rows[offsets.any(axis=1) | (turns != 0)].tolist()
    return found


def _surrounds(outline: Floats) -> bool:
    """Whether an outline in pixels is an easy target that goes round the origin."""
    bearings = np.arctan2(outline[:, 1], outline[:, 0])
    winding = quat.wrapped(np.roll(bearings, 1) - bearings).sum()
    return bool(abs(winding) > np.pi and length(np.ptp(outline, axis=0)) >= EASY_TARGET_PIXELS)


def describe(plant: Footprint, timebase: Timebase) -> str:
    start, end = timebase.shown(plant.start), timebase.shown(plant.end)
    return f"{plant.control}   frames {start:.0f} to {end:.0f}   slide {plant.slide * 1000:.2f} mm"


class _Plant(Transformable):
    name, grounded, lifts = "footprint", True, False

    def __init__(self, controller: Controller, preview: Preview, index: int) -> None:
        super().__init__(controller, np.array(preview.footprints[index].position))
        self._which = preview.walk or "", preview.footprints, index

    def edit(self, change: Change) -> Edit:
        shift = 0.0 if change.shift is None else change.shift
        turn = 0.0 if change.turn is None else float(quat.yaw(change.turn))
        return lambda project: footprints.nudge_footprint(project, *self._which, shift, turn)


class FootprintTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state

    @property
    def selected(self) -> int | None:
        """An index into the preview's footprints. They are made anew after each edit, so it is found by its anchor."""
        match self._state.active, self._controller.preview:
            case ("footprint", walk, Footprint() as then), Preview() as preview if walk == preview.walk:
                rows = [row for row, plant in enumerate(preview.footprints) if plant.control == then.control]
                gaps = length(np.array([preview.footprints[row].anchor for row in rows]).reshape(-1, 3) - then.anchor)
                if rows and gaps.min() < SAME_PLANT_LEGS * preview.rig.leg_length:
                    return rows[int(gaps.argmin())]
        return None

    @property
    def can_reset(self) -> bool:
        preview, walk = self._controller.preview, self._controller.walk
        return preview is not None and walk is not None and self.selected in _edited(preview, walk.footprint_edits)

    def reset(self) -> None:
        preview, index = self._controller.preview, self.selected
        if preview is not None and index is not None:
            which = preview.walk or "", preview.footprints, index
            self._controller.edit("Reset footprint", lambda project: footprints.reset_footprint(project, *which))

    def reset_all(self) -> None:
        name = self._controller.session.walk or ""
        self._controller.edit("Reset footprints", lambda project: footprints.reset_footprints(project, name))

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        preview, walk = moment.preview, self._controller.walk
        if preview is None or not moment.display.footprints:
            return
        outlines = footprint_shapes(preview).outlines
        for index in _edited(preview, walk.footprint_edits) if walk else ():
            plant = preview.footprints[index]
            sketch.polyline([plant.anchor, plant.position], rgba(colours.SELECTED, 0.7), 1.0)
            sketch.markers(plant.position, colours.SELECTED, 5, Shape.DIAMOND)
        if (selected := self.selected) is not None:
            sketch.polyline(outlines[selected], colours.SELECTED, 2.0, on_top=True)
        match moment.hover:
            case ("footprint", int(index)) if index < len(outlines) and self._controller.gesture is None:
                sketch.polyline(outlines[index], colours.HOVER, 1.6, on_top=True)
                plant = preview.footprints[index]
                sketch.label(plant.position, describe(plant, self._controller.timebase), offset=(0, 30))

    def pick(self, pointer: Pointer) -> Handle | None:
        preview, shown = pointer.moment.preview, shown_footprints(pointer.moment)
        if preview is None or not len(shown):
            return None
        outlines = footprint_shapes(preview).outlines[shown]
        middles = outlines.mean(axis=1)
        spokes = np.stack(np.broadcast_arrays(middles[:, None], outlines), axis=2).reshape(-1, 2, 3)
        if not (hit := pointer.nearest_segment(spokes, 4)):
            return None
        row = hit[0] // outlines.shape[1]
        index, plant = int(shown[row]), preview.footprints[shown[row]]
        if preview.walk is None:
            return Handle(("footprint", index), hit[1], describe(plant, self._controller.timebase), rank=Rank.SURFACE)

        def choose(_: Pointer) -> None:
            self._state.select(("footprint", preview.walk, plant))

        def grab(at: Pointer) -> Drag:
            choose(at)
            return TransformDrag(_Plant(self._controller, preview, index), Tool.MOVE, at)

        # Footprints lie close beside the path, so a small one takes nearness to its middle to win over it.
        around = pointer.moment.camera.project(outlines[row]) - pointer.pixel
        distance = 0.0 if _surrounds(around) else hit[1] + 0.3 * float(length(around.mean(axis=0)))
        hint = f"{describe(plant, self._controller.timebase)}   Drag: move it   R: turn it   Right click: reset"
        return Handle(
            ("footprint", index), distance, hint, grab, Rank.LINE, choose, ("footprint.reset", "footprint.reset_all")
        )

    def subject(self, moment: Moment) -> Transformable | None:
        index, preview = self.selected, self._controller.preview
        shown = preview is not None and moment.display.footprints
        return _Plant(self._controller, preview, index) if preview and shown and index is not None else None

"""One foot in the shot: its contact curve, with its typed keys on top. Edits here change single steps."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.keys.titles import ORPHAN_TIP
from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.typed import orphan_jitters
from gaitstudio.edits.footprints import move_plant_edge
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.contact_settings import Edges
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.footprints import matched_edits
from gaitstudio.rig.holds import closes
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import DragEdit, draw_keys
from gaitstudio.ui.shot.limb_lane import MIN_KEY_PIXELS, LimbLane
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.dope_sheet import ORPHAN_OFFSET
from gaitstudio.ui.timeline.glyphs import ORPHAN_CELL, SELECTED_CELLS

HINT = "Drag a landing or a lift-off: that one step   Click a key, then 1, 2, 3: retype it   Alt+G: reset the step"
MENU = ("step.type.keyframe", "step.type.extreme", "step.type.jitter", None, "step.reset", "footprint.reset_all")


class FootLane(LimbLane):
    key_menu = MENU
    min_height, max_height = 12, 56

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis)
        self.hint = HINT
        self._planted: Bools | None = None
        self._shown, self._usual_gap = "", 0.0
        self._orphans: Floats = np.zeros(0)

    def set_foot(self, walk: Walk, preview: Preview, index: int) -> None:
        self._walk, self._preview, self._foot = walk, preview, preview.feet[index]
        # Of all the feet, so that their lanes look alike; and of the closer keys, which are those of the swings.
        curves = filter(None, (preview.clip.curves.get(f"{foot}.location.x") for foot in preview.feet))
        gaps = np.sort(np.concatenate([[np.inf], *(np.diff(curve.frames) for curve in curves)]))
        self._usual_gap = float(gaps[len(gaps) // 4])
        own_keys = preview.clip.curves.get(f"{self._foot}.location.x")
        self._orphans = own_keys.frames[orphan_jitters(own_keys, closes(own_keys))] if own_keys else np.zeros(0)
        self.redraw_for(own_keys, self._usual_gap, self.controller.session.selection.step_key)
        if preview.planted is self._planted and self._foot == self._shown:
            return
        self._planted, self._shown = preview.planted, self._foot
        legs = [leg.control for leg in preview.rig.legs]
        self.title = preview.contact_names[index]
        self.swatch = theme.leg_colour(legs.index(self._foot) if self._foot in legs else index)
        self._plants = [at for at, plant in enumerate(preview.footprints) if plant.control == self._foot]
        own = [preview.footprints[at] for at in self._plants]
        spans = np.array([(plant.start, plant.end) for plant in own]).reshape(-1, 2)
        anchors = np.array([plant.anchor for plant in own]).reshape(-1, 3)
        rows = list(matched_edits(walk.footprint_edits, self._foot, anchors, preview.rig.leg_length))
        edited = np.array([own[row].stance or spans[row] for row in rows]).reshape(-1, 2)
        assert preview.planted is not None
        self.set_contacts(preview.motion.frames, preview.planted[:, index], Edges.LINEAR, edited)
        self.spans = spans

    def draw_keys(self, painter: QPainter) -> None:
        curve, chosen = (
            self._preview.clip.curves.get(f"{self._foot}.location.x"),
            self.controller.session.selection.step_key,
        )
        if curve is None or self.height() < 10:
            return
        edges = np.isin(curve.frames, self.spans) | (curve.types == KeyType.EXTREME)
        roomy = self._usual_gap * self.axis.pixels_per_frame >= MIN_KEY_PIXELS
        for shown in (edges | roomy, edges, edges & (curve.types == KeyType.EXTREME)):
            if (
                shown.sum() < 2
                or np.median(np.diff(curve.frames[shown])) * self.axis.pixels_per_frame >= MIN_KEY_PIXELS
            ):
                break
        else:
            shown = np.zeros(len(curve), dtype=bool)
        selected = (
            (curve.frames == chosen[1]) if chosen and chosen[0] == self._foot else np.zeros(len(curve), dtype=bool)
        )
        cells = curve.types + SELECTED_CELLS * selected
        draw_keys(self, painter, curve.frames[shown | selected], cells[shown | selected])
        draw_keys(self, painter, self._orphans, np.full(len(self._orphans), ORPHAN_CELL), ORPHAN_OFFSET)

    def tip_at(self, frame: float) -> str:
        return ORPHAN_TIP if len(self._orphans) and self._key_near(self._orphans, frame) is not None else ""

    def can_drag(self, span: int, end: int) -> bool:
        frames = self._preview.motion.frames
        return self._walk.engine != Engine.PLAY and frames[0] < self.spans[span, end] < frames[-1]

    def start_edge_drag(self, span: int, end: int) -> tuple[str, DragEdit]:
        walk, plants, index = self._walk.name, self._preview.footprints, self._plants[span]

        def edit(at: QPointF) -> Edit:
            return lambda project: move_plant_edge(project, walk, plants, index, end, round(at.x()))

        return "Move Lift-off" if end else "Move Landing", edit

    def _choose(self, frame: float) -> float | None:
        curve, key = self._preview.clip.curves.get(f"{self._foot}.location.x"), None
        if curve is not None and self._walk.engine != Engine.PLAY:
            key = self._key_near(curve.frames, frame)
        self.controller.select(step_key=None if key is None else (self._foot, key))
        return key

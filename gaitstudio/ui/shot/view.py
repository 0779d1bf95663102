"""The lanes of the walk that is shown, under one for each actor of a scene."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from gaitstudio.controller.actions import Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import add_clip_at, walk_preview
from gaitstudio.edits.locks import can_lock
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import length
from gaitstudio.model.layers import LayerKind
from gaitstudio.model.path import RootTrack
from gaitstudio.model.walk import Engine
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import Lane
from gaitstudio.ui.lanes.view import LaneView
from gaitstudio.ui.shot.actor_lane import ActorLane
from gaitstudio.ui.shot.cut_lane import CutLane
from gaitstudio.ui.shot.foot_lane import FootLane
from gaitstudio.ui.shot.gait_lane import GaitLane
from gaitstudio.ui.shot.hand_lane import HandLane
from gaitstudio.ui.shot.layer_lane import LayerLane
from gaitstudio.ui.shot.lock_lane import LockLane
from gaitstudio.ui.shot.waypoint_lane import WaypointLane
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.widgets.listening import listen

MAX_RESERVED_HEIGHT = 260  # pixels; more lanes than fit into it shrink
MIN_ACTOR_LANES = 4  # more show where there is room
FOOT_ROOM = 24  # pixels for each foot beyond the least, which a crowd's lanes leave free
CLIP_USES: dict[LayerKind | None, str] = {
    LayerKind.OVERLAY: "Overlay {} on the Upper Body",
    LayerKind.INSERT: "Insert {} for the Whole Body",
    None: "Force {} as the Gait",
}


class SpeedLane(Lane):
    min_height, max_height = 30, 110

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "Speed, m/s")
        self._curve = self.add_curve(theme.PLAYHEAD, fillLevel=0, fillBrush=theme.colour(theme.PLAYHEAD, 0.18))
        self._track: RootTrack | None = None

    def set_track(self, track: RootTrack) -> None:
        if track is not self._track:
            self._track = track
            self._speeds = length(np.gradient(track.position[:, :2], axis=0)) * float(track.fps)
            self._curve.setData(track.frames, self._speeds)
            top = max(float(self._speeds.max()), 0.1)
            self.setYRange(-0.06 * top, 1.15 * top)
            self.note = f"\N{LESS-THAN OR EQUAL TO} {top:.1f}"

    def tip_at(self, frame: float) -> str:
        return f"{np.interp(frame, self._track.frames, self._speeds):.2f} m/s" if self._track else ""


class ShotView(LaneView):
    menu = "Walk/Layers"

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis)
        self.waypoints, self.gaits, self.speed = (
            kind(controller, axis) for kind in (WaypointLane, GaitLane, SpeedLane)
        )
        self.locks = LockLane(controller, axis)
        self.cuts = CutLane(controller, axis)
        self.actors: list[ActorLane] = []
        self._first_actor, self._active = 0, ""
        self.layers: list[LayerLane] = []
        self.feet: list[FootLane] = []
        self.hands: dict[str, HandLane] = {}
        self._drawn_from: tuple[object, ...] = ()
        self.setProperty("scope", [Scope.SHOT.value, Scope.EDITORS.value])
        self.setAccessibleName("Shot")
        listen(self, self.refresh, controller.changed, controller.preview_changed)

    def sizeHint(self) -> QSize:
        return QSize(600, 170)

    def refresh(self) -> None:
        controller, walk, preview = self.controller, self.controller.walk, walk_preview(self.controller)
        if not self.isVisible():
            return
        self.cuts.refresh()
        # Beside a camera's keys the axis counts the scene's frames, which need not be the walk's.
        if walk is None or preview is None or controller.session.camera:
            actors = self._scene_lanes(0)
            self.show_lanes(actors, controller.editor_range if actors else (0, 0))
            return
        barred = [layer for layer in walk.layers if not any(span.layer == layer.name for span in preview.hand_spans)]
        sides = sorted({span.side for span in preview.hand_spans})
        self.hands |= {side: HandLane(controller, self.axis, side) for side in sides if side not in self.hands}
        self.layers += [LayerLane(controller, self.axis) for _ in barred[len(self.layers) :]]
        self.feet += [FootLane(controller, self.axis) for _ in preview.feet[len(self.feet) :]]
        layers, feet = self.layers[: len(barred)], self.feet[: len(preview.feet)]
        top = [self.waypoints] * (preview.track is not None and walk.leader is None) + [self.gaits] * (
            walk.engine == Engine.UNPACK or bool(preview.mix)
        )
        top += [self.locks] * (can_lock(preview, walk) and controller.clip is None)
        hands = [self.hands[side] for side in sides]
        session = controller.session
        chosen = session.layer, session.selection.path_points, session.selection.step_key
        # Most edits change none of this until they are solved, and those of other actors not even then.
        drawn_from = walk, preview, controller.project.clips, controller.timebase, chosen, top
        if drawn_from != self._drawn_from:
            self._drawn_from = drawn_from
            for lane in (*top, *layers, *hands):
                lane.set_walk(walk, preview)
            for lane, layer in zip(layers, barred, strict=True):
                lane.set_layer(layer)
            for index, foot in enumerate(feet):
                foot.set_foot(walk, preview, index)
        lanes: list[Lane] = [*top, *layers, *hands, *feet]
        if preview.track is not None and controller.clip is None:  # beside keys in the editors there is no room
            self.speed.set_track(preview.track)
            lanes.append(self.speed)
        own_height = min(max(sum(lane.min_height for lane in lanes), 40), MAX_RESERVED_HEIGHT)
        self.show_lanes([*self._scene_lanes(own_height, FOOT_ROOM * len(feet)), *lanes], controller.frame_range)

    def _scene_lanes(self, own_height: int, foot_room: int = 0) -> list[Lane]:
        """The cuts and the actors, in the height that the walk's own lanes can spare."""
        controller = self.controller
        if controller.clip is not None and not controller.session.camera:
            self.setMinimumHeight(own_height)
            return []
        cuts = [self.cuts] * bool(controller.project.cameras and controller.solved)
        taken = own_height + self.cuts.min_height * len(cuts)
        taken += min(foot_room, MAX_RESERVED_HEIGHT - own_height) * (len(controller.project.actors) > MIN_ACTOR_LANES)
        actors = self._actor_lanes(max((self.height() - taken) // ActorLane.min_height, MIN_ACTOR_LANES))
        self.setMinimumHeight(taken + ActorLane.min_height * min(len(actors), MIN_ACTOR_LANES))
        return [*cuts, *actors]

    def _actor_lanes(self, most: int) -> list[Lane]:
        """The actors' lanes: none for a lone one, and of a crowd a few, which scroll to show who becomes active."""
        project = self.controller.project
        names = list(project.actors) if len(project.actors) > 1 else []
        if names and project.active != self._active:
            self._active, row = project.active, names.index(project.active)
            self._first_actor = min(max(self._first_actor, row + 1 - most), row)
        self._first_actor = max(min(self._first_actor, len(names) - most), 0)
        names = names[self._first_actor :][:most]
        self.actors += [ActorLane(self.controller, self.axis) for _ in names[len(self.actors) :]]
        for lane, name in zip(self.actors, names, strict=False):
            lane.set_actor(name)
        return [*self.actors[: len(names)]]

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.isVisible() and len(self.controller.project.actors) > MIN_ACTOR_LANES:
            self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        listed = sum(isinstance(lane, ActorLane) for lane in self.lanes)
        if event.position().x() < self.axis.gutter and 0 < listed < len(self.controller.project.actors):
            self._first_actor -= int(np.sign(event.angleDelta().y()))
            self.refresh()
        else:
            super().wheelEvent(event)

    def drop_clip(self, clip: str, screen: QPoint) -> QMenu | None:
        """Offers the uses of a clip that was dragged here from the list."""
        at, walk = self.mapFromGlobal(screen), self.controller.walk
        if walk is None or not self.isVisible() or not self.rect().contains(at):
            return None
        frame = float(round(np.clip(self.axis.frame(float(at.x() - self.axis.gutter)), *self.controller.frame_range)))
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for kind, title in CLIP_USES.items():
            if kind is not None or walk.engine == Engine.UNPACK:
                menu.addAction(literal(title.format(clip)), partial(self._use, kind, clip, frame))
        menu.popup(screen)
        return menu

    def _use(self, kind: LayerKind | None, clip: str, frame: float) -> None:
        try:
            add_clip_at(self.controller, kind, clip, frame)
        except GaitError as error:
            self.controller.message.emit(str(error))

"""The handles of the shown walk's path."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from math import degrees

import numpy as np

from gaitstudio.controller.controller import Controller, Edit, Gesture
from gaitstudio.edits import paths
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, level_direction
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.locked_path import locks_on
from gaitstudio.pipeline.locks import PlacedLock
from gaitstudio.pipeline.routing import waypoint_title
from gaitstudio.pipeline.waypoints import curve_at, visited
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Drag, Handle, Overlay, Rank, Transformable
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, rgba, segments_of
from gaitstudio.ui.viewport.state import POINTS, Tool, ViewState, toggled
from gaitstudio.ui.viewport.transform import TransformDrag
from gaitstudio.ui.viewport.walk_overlay import line_rows

LINE_SAMPLES = 1200  # for the whole path, and at most 48 between two points
MAX_LABELS = 30
CORNER_SCALE = 1.3  # so that a diamond looks as large as a disc
POINT_MENU = (
    "path.add_point",
    "path.delete_points",
    "path.name_point",
    "path.corner",
    "path.straight",
    "path.jump",
    "path.lock",
    "path.toggle_pause",
    "path.face",
    "path.free_arrival",
    "path.clear_point",
    "path.close",
)
INVITATION = "Drag the path, or one of its points, to walk somewhere else"
POINT_HINT = "Drag: move the point   Shift+click: select more   X: delete   Right click: corner, pause and more"
LOCKED = "This stretch is locked   Right click: unlock it"
LOCKED_COLOUR = "#b59cff"
PAUSE_SECONDS = 1.0


@lru_cache(maxsize=2)
def _line(path: RootPath) -> tuple[Floats, int]:
    """Points along the curve, and how many segments lie between two waypoints."""
    pieces = len(visited(path)) - 1
    each = min(max(LINE_SAMPLES // pieces, 1), 48)
    return curve_at(path, np.linspace(0, pieces, pieces * each + 1)), each


def _route(moment: Moment, path: RootPath, is_solved: bool) -> tuple[Floats, Ints]:
    """The line that a drag can catch, and each segment's piece of the path. On a terrain it is his route."""
    preview = moment.preview
    track, reached = (preview.track, preview.point_frames) if preview and is_solved else (None, None)
    if moment.stage.terrain is not None and track and reached is not None and len(reached) == len(path.points):
        rows = line_rows(track)
        middles = (track.frames[rows[1:]] + track.frames[rows[:-1]]) / 2
        return track.position[rows], (np.searchsorted(reached, middles) - 1).clip(0, len(visited(path)) - 2)
    line, each = _line(path)
    return moment.draped(line), np.arange(len(line) - 1) // each


def _caption(point: Waypoint, frame: float | None) -> str:
    parts = [
        point.name,
        "" if frame is None else f"{'on frame ' * (point.arrival is not None)}{frame:.0f}",
        "" if point.speed is None else f"{point.speed:.3g} m/s",
        f"wait {point.pause:.3g} s" if point.pause else "",
        "" if point.heading is None else f"{degrees(point.heading):.0f}°",
    ]
    return "   ".join(filter(None, parts))


class _Points(Transformable):
    """Turning one point sets its heading; several go round their middle. `added` is a point that the drag inserts."""

    grounded = True

    def __init__(self, controller: Controller, moment: Moment, path: RootPath, chosen: list[int], added: bool = False):
        self._places = moment.draped(paths.positions_of(path)[chosen])
        super().__init__(controller, self._places.mean(axis=0))
        self._moment, self._path, self._chosen = moment, path, chosen
        self.name = "new path point" if added else "path point" if len(chosen) == 1 else "path points"
        self.tools = tuple(Tool) if len(chosen) > 1 else (Tool.MOVE, Tool.ROTATE)

    def edit(self, change: Change) -> Edit:
        path, chosen = self._path, self._chosen
        if change.turn is not None and len(chosen) == 1:
            heading = self._heading(chosen[0]) + float(quat.yaw(change.turn))
            return paths.on_path(path.name, lambda _: paths.set_points(path, chosen, heading=heading))
        places = self._moment.draped(change.applied(self._places, self.pivot))
        return paths.on_path(path.name, lambda _: paths.place_points(path, chosen, places))

    def update(self, gesture: Gesture, change: Change) -> None:
        selection, chosen = self.controller.session.selection, frozenset(self._chosen)
        if gesture.update(self.edit(change)) and selection.path_points != chosen:
            self.controller.select(path_points=chosen)

    def _heading(self, index: int) -> float:
        stated, preview = self._path.points[index].heading, self._moment.preview
        if stated is not None or preview is None or preview.track is None or preview.point_frames is None:
            return stated or 0.0
        frame = preview.point_frames[min(index, len(preview.point_frames) - 1)]
        return float(np.interp(frame, preview.track.frames, preview.track.heading))


class PathTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state
        self._touched = False  # until then, a label invites the first drag

    @property
    def path(self) -> RootPath | None:
        """The shown walk's, if it is drawn through points and he is not led by another."""
        walk = self._controller.walk
        path = self._controller.project.paths.get(walk.path) if walk and not walk.leader else None
        return path if path and path.clip is None and path.points else None

    @property
    def _detours(self) -> bool:
        his = self._controller.performance
        return his is not None and his.detour > 0

    @property
    def chosen(self) -> list[int]:
        count = len(self.path.points) if self.path else 0
        return sorted(index for index in self._controller.session.selection.path_points if index < count)

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        path = self._shown(moment)
        if path is None:
            return
        # The blue line is the route that he takes, which among others may leave the curve.
        if len(path.points) > 1 and (self._controller.preview_error or moment.preview is None or self._detours):
            sketch.polyline(moment.draped(_line(path)[0]), rgba(colours.HANDLE, 0.6), 1.2, on_top=True)
        self._draw_locks(sketch, moment)
        places, chosen = moment.draped(paths.positions_of(path)), self.chosen
        shades, sizes = np.tile(rgba(colours.HANDLE), (len(places), 1)), np.full(len(places), 12.0)
        shades[chosen] = rgba(colours.SELECTED)
        if error := self._controller.preview_error:
            refused = [index for index in range(len(places)) if f"{waypoint_title(path, index)} " in error]
            shades[refused] = rgba(colours.REFUSED)
            sketch.markers(places[refused], colours.REFUSED, 30, Shape.RING)
        match moment.hover:
            case ("point", int(index)) if index < len(places):
                shades[index], sizes[index] = rgba(colours.SELECTED if index in chosen else colours.HOVER), 15.0
            case ("line", int(segment)) if len(places) > 1 and segment < len(line := self._route(moment, path)[0]) - 1:
                sketch.markers(line[segment : segment + 2].mean(axis=0), colours.HOVER, 11, Shape.RING)
        waits = np.array([point.pause > 0 for point in path.points])
        corners = np.array([point.corner for point in path.points]) & ~waits
        plain = ~waits & ~corners
        sketch.markers(places[plain], shades[plain], sizes[plain])
        sketch.markers(places[corners], shades[corners], CORNER_SCALE * sizes[corners], Shape.DIAMOND)
        sketch.markers(places[waits], shades[waits], sizes[waits], Shape.SQUARE)
        reached = moment.preview.point_frames if moment.preview else None
        reached = None if reached is None else self._controller.scene_timebase.shown(reached)
        frames = reached.tolist() if reached is not None and len(reached) == len(places) else [None] * len(places)
        captions = [_caption(point, frame) for point, frame in zip(path.points, frames, strict=True)]
        if self._controller.preview_error:  # it may name one by its number
            captions = [f"Waypoint {number}" for number in range(1, len(places) + 1)]
        captioned = [each for each in zip(places, path.points, captions, strict=True) if each[2]]
        for place, point, caption in captioned[:MAX_LABELS]:
            sketch.label(place, caption, offset=(0, 22))
            if point.heading is not None:
                ahead, aside = (level_direction(moment.rig.forward + point.heading + turn) for turn in (0, np.pi / 2))
                arrow = np.array([0 * ahead, ahead, 0.8 * ahead + 0.12 * aside, ahead, 0.8 * ahead - 0.12 * aside])
                sketch.polyline(place + arrow * 0.3 * moment.size, colours.HANDLE, 1.6)
        self._touched |= self._state.active is not None or self._controller.gesture is not None
        if not self._touched and not self._controller.preview_error:
            foot_of_view = moment.camera.unproject(np.array([moment.camera.width / 2, moment.camera.height - 20]))
            sketch.label(foot_of_view, INVITATION, colours.HOVER, (0, 0))

    def pick(self, pointer: Pointer) -> Handle | None:
        path = self._shown(pointer.moment)
        if path is None:
            return None
        if hit := pointer.nearest_point(pointer.moment.draped(paths.positions_of(path)), 13):
            index = hit[0]
            return Handle(
                ("point", index),
                hit[1],
                LOCKED if any(index in each.points for each in self._locks(path)) else POINT_HINT,
                lambda at: self._grab(at, index),
                click=lambda at: None if at.shift else self._state.select(points=[index]),
                menu=POINT_MENU,
            )
        if len(path.points) < 2:
            return None
        line, pieces = self._route(pointer.moment, path)
        segments = segments_of(line)
        if hit := pointer.nearest_segment(segments):
            index, place = int(pieces[hit[0]]) + 1, segments[hit[0]].mean(axis=0)
            if any(index in each.points[1:] for each in self._locks(path)):
                return Handle("locked", hit[1], LOCKED, None, Rank.LINE, menu=("path.unlock_all",))
            longer = paths.insert_point(path, index, place)
            return Handle(
                ("line", hit[0]),
                hit[1],
                "Drag: bend the path at a new point   Ctrl+click: insert a point",
                lambda at: TransformDrag(_Points(self._controller, at.moment, longer, [index], True), Tool.MOVE, at),
                Rank.LINE,
                lambda at: self._add(index, place) if at.ctrl else None,
                ("path.draw", "path.reverse", "path.close"),
            )
        if pointer.ctrl and (end := pointer.on_ground(path.points[-1].position[2])) is not None:
            hint = "Click: go on to here"
            return Handle("onward", 0, hint, None, Rank.LINE, lambda _: self._add(len(path.points), end))
        return None

    def subject(self, moment: Moment) -> Transformable | None:
        path = self._shown(moment)
        if path is None or self._state.active != POINTS or not self.chosen:
            return None
        if any(index in each.points for each in self._locks(path) for index in self.chosen):
            return None
        return _Points(self._controller, moment, path, self.chosen)

    def change(self, label: str, change: Callable[[RootPath], RootPath], select: list[int] | None = None) -> None:
        if path := self.path:
            selection = self._controller.session.selection
            selection = selection if select is None else replace(selection, path_points=frozenset(select))
            self._controller.edit(label, paths.on_path(path.name, change), selection=selection)

    def add_point(self) -> None:
        if path := self.path:
            index = self.chosen[-1] if self.chosen else len(path.points) - 1
            self.change("Add path point", lambda path: paths.extend(path, index), [index + 1])

    def delete_points(self) -> None:
        chosen = self.chosen
        self.change("Delete path points", lambda path: paths.delete_points(path, chosen), [])

    @property
    def on_corners(self) -> bool:
        path, chosen = self.path, self.chosen
        return path is not None and bool(chosen) and all(path.points[index].corner for index in chosen)

    def toggle_corners(self) -> None:
        corner = not self.on_corners
        self.change("Set corner", lambda path: paths.set_points(path, self.chosen, corner=corner))

    @property
    def on_straights(self) -> bool:
        path = self.path
        if path is None or not self.chosen:
            return False
        return all(path.points[index].straight for index in paths.stretches_at(path, self.chosen))

    def toggle_straights(self) -> None:
        straight = not self.on_straights
        self.change(
            "Set straight stretch",
            lambda path: paths.set_points(path, paths.stretches_at(path, self.chosen), straight=straight),
        )

    @property
    def pauses(self) -> bool:
        path = self.path
        return path is not None and any(path.points[index].pause for index in self.chosen)

    def toggle_pause(self) -> None:
        pause = 0.0 if self.pauses else PAUSE_SECONDS
        self.change("Set pause", lambda path: paths.set_points(path, self.chosen, pause=pause))

    @property
    def faces(self) -> bool:
        path = self.path
        return path is not None and any(path.points[index].face for index in self.chosen)

    def toggle_face(self) -> None:
        self.change(
            "Stop and Face",
            lambda path: paths.with_facing(path, self.chosen, not self.faces, self._controller.project.rig.leg_length),
        )

    def free_arrivals(self) -> None:
        self.change("Free Arrival Frame", lambda path: paths.set_points(path, self.chosen, arrival=None))

    def clear_points(self) -> None:
        plain = {"pause": 0.0, "speed": None, "heading": None, "arrival": None, "face": None}
        self.change("Clear path points", lambda path: paths.set_points(path, self.chosen, **plain))

    def _route(self, moment: Moment, path: RootPath) -> tuple[Floats, Ints]:
        return _route(moment, path, not self._controller.preview_error)

    def _locks(self, path: RootPath) -> Sequence[PlacedLock]:
        """As they were last solved, if the path has as many points as it had then."""
        solved = self._controller.preview.path if self._controller.preview else None
        return locks_on(solved) if solved and len(solved.source.path.points) == len(path.points) else ()

    def _draw_locks(self, sketch: Sketch, moment: Moment) -> None:
        if moment.preview and (track := moment.preview.track):
            for each in locks_on(moment.preview.path):
                line = track.position[(track.frames >= each.span[0]) & (track.frames <= each.span[1])]
                if len(line) > 1:
                    sketch.polyline(line[:: len(line) // LINE_SAMPLES + 1], rgba(LOCKED_COLOUR, 0.8), 5.0, on_top=True)
                    sketch.label(line[len(line) // 2], "Locked", LOCKED_COLOUR)

    def _shown(self, moment: Moment) -> RootPath | None:
        # While the terrain is dragged, draping the handles would index its triangles again on every frame.
        moving_terrain = self._controller.gesture and self._controller.gesture.before.project.terrains is not (
            self._controller.project.terrains
        )
        return self.path if moment.display.path and not moving_terrain else None

    def _grab(self, pointer: Pointer, index: int) -> Drag | None:
        chosen = self._controller.session.selection.path_points
        if pointer.shift or index not in chosen or self._state.active != POINTS:
            self._state.select(points=toggled(chosen, index, pointer.shift))
        subject = self.subject(pointer.moment)
        return TransformDrag(subject, Tool.MOVE, pointer) if subject and index in self.chosen else None

    def _add(self, index: int, place: Floats) -> None:
        self.change("Add path point", lambda path: paths.insert_point(path, index, place), [index])

"""The arrows, rings and knobs on what is selected."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import Floats, cross, unit
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Handle, Overlay, Rank, Transformable
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, circle_points, segments_of
from gaitstudio.ui.viewport.state import Tool, ViewState
from gaitstudio.ui.viewport.transform import TransformDrag

RADIUS_PIXELS = 62.0
MAX_VIEW_COSINE = 0.97  # an arrow that points at the eye more than this cannot be dragged


class _Part(NamedTuple):
    tool: Tool
    axis: int | None  # None is free: the middle, or the ring that faces the eye
    segments: Floats

    @property
    def id(self) -> tuple[str, Tool, int | None]:
        return "gizmo", self.tool, self.axis


class Gizmo(Overlay):
    def __init__(self, state: ViewState, subject_in: Callable[[Moment], Transformable | None]) -> None:
        self._state, self._subject_in = state, subject_in

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        subject = self._subject_in(moment)
        for part in self._parts(subject, moment) if subject else ():
            hovered, (start, end) = moment.hover == part.id, part.segments[-1]
            colour = colours.HOVER if hovered else colours.HANDLE if part.axis is None else colours.AXES[part.axis]
            if part.axis is None and part.tool != Tool.ROTATE:
                sketch.markers(end, colour, 17, Shape.RING)
                continue
            sketch.lines(part.segments, colour, 1.2 if part.axis is None else 3.0 if hovered else 2.2, on_top=True)
            if part.tool == Tool.SCALE:
                sketch.markers(end, colour, 10, Shape.SQUARE)
            elif part.tool == Tool.MOVE:
                pixel, along = moment.camera.pixel_size(end), unit(end - start)
                aside, base = unit(cross(along, moment.camera.axes[2])) * 4.5 * pixel, end - along * 11 * pixel
                head = np.array([end + along * 3 * pixel, base + aside, base - aside])
                sketch.triangles(head, colour, on_top=True)
                sketch.polyline(head[[0, 1, 2, 0]], colour, 1.0, on_top=True)

    def pick(self, pointer: Pointer) -> Handle | None:
        subject = self._subject_in(pointer.moment)
        if subject is None:
            return None
        parts = self._parts(subject, pointer.moment)
        hits = [(hit[1], part) for part in parts if (hit := pointer.nearest_segment(part.segments, 9))]
        if not hits:
            return None
        distance, part = min(hits, key=lambda hit: hit[0])
        along = "" if part.axis is None else f" {'about' if part.tool == Tool.ROTATE else 'along'} {'XYZ'[part.axis]}"
        return Handle(
            part.id,
            distance,
            f"Drag: {part.tool.lower()} the {subject.name}{along}   Shift: fine   Ctrl: snap",
            lambda at: TransformDrag(subject, part.tool, at, part.axis),
            Rank.GIZMO,
        )

    def _parts(self, subject: Transformable, moment: Moment) -> Iterator[_Part]:
        pivot, back = subject.pivot, moment.camera.axes[2]
        radius = RADIUS_PIXELS * moment.camera.pixel_size(pivot)
        tool = self._state.tool if self._state.tool in subject.tools else Tool.MOVE
        if subject.grounded and tool != Tool.SCALE:
            # It is dragged by itself, so all that it needs is a ring to turn it by.
            if Tool.ROTATE in subject.tools:
                yield _Part(Tool.ROTATE, 2, segments_of(circle_points(pivot, radius * 0.7)))
        elif tool == Tool.ROTATE:
            for axis, normal in enumerate(np.eye(3)):
                ring = segments_of(circle_points(pivot, radius * 0.85, normal))
                yield _Part(tool, axis, ring[(ring.mean(axis=1) - pivot) @ back > -0.15 * radius])
            yield _Part(tool, None, segments_of(circle_points(pivot, radius, back)))
        else:
            for axis, along in enumerate(subject.own_axes if tool == Tool.SCALE else np.eye(3)):
                if abs(along @ back) < MAX_VIEW_COSINE:
                    yield _Part(tool, axis, pivot + np.outer([0.22, 1.0], along)[None] * radius)
            yield _Part(tool, None, np.array([[pivot, pivot]]))

"""Draws each leg's home and circles, colours the legs by state, and lets homes and radii be dragged."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.driving import is_driving
from gaitstudio.edits.stepping import set_leg, set_step
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, interpolate_rows, length
from gaitstudio.model.step_settings import LegSettings, LegState, Stepping
from gaitstudio.ui.stepping.shown import STAND_COLOUR, STATE_COLOURS, STEP_COLOUR, shown_stepping, state_title
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Drag, EditDrag, Handle, Overlay, Rank
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Rgba, Shape, Sketch, circle_points, rgba, segments_of

RADII = ("stand_radius", "step_radius")
LIFT_SHARE = 0.004  # of the character's size, so that the ground does not hide the lines
MIN_RADIUS_LEGS = 0.005
TINTS = {LegState.STANDING: 0.0, LegState.STRETCHED: 0.4, LegState.OUT_OF_BOUNDS: 0.7, LegState.STEPPING: 0.6}


class StepCircles(Overlay):
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.shown = True

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if (stepping := self._stepping(moment)) is None:
            return
        homes = _on_ground(moment, _homes(moment, stepping))
        for field, colour, rings in zip(RADII, (STAND_COLOUR, STEP_COLOUR), _rings(moment, stepping), strict=True):
            sketch.polyline(rings, rgba(colour, 0.9 if field == RADII[0] else 0.6), 1.4)
            for leg, ring in enumerate(rings):
                if moment.hover == (field, leg):
                    sketch.polyline(ring, colour, 3.0, on_top=True)
        for leg, (home, state) in enumerate(zip(homes, stepping.states[moment.index], strict=True)):
            hovered = moment.hover == ("home", leg)
            sketch.markers(
                home, "#ffffff" if hovered else STATE_COLOURS[state], 13.0 if hovered else 9.0, Shape.DIAMOND
            )
            if hovered:
                sketch.label(
                    home, f"{moment.rig.legs[leg].name}: group {stepping.groups[leg] + 1}, {state_title(state).lower()}"
                )

    def joint_tints(self, moment: Moment) -> Mapping[int, Rgba]:
        if (stepping := self._stepping(moment)) is None:
            return {}
        return {
            joint: rgba(STATE_COLOURS[state], TINTS[state])
            for leg, state in zip(moment.rig.legs, stepping.states[moment.index], strict=True)
            for joint in (*leg.chain, leg.foot, *leg.toes)
            if TINTS[state]
        }

    def pick(self, pointer: Pointer) -> Handle | None:
        moment = pointer.moment
        if (stepping := self._stepping(moment)) is None or is_driving(self._controller):
            return None
        if hit := pointer.nearest_point(_on_ground(moment, _homes(moment, stepping))):
            hint = f"Drag: move the home of leg {moment.rig.legs[hit[0]].name}"
            return Handle(("home", hit[0]), hit[1], hint, partial(self._drag_home, stepping, hit[0]))
        rings = _rings(moment, stepping)
        if hit := pointer.nearest_segment(segments_of(rings)):
            kind, leg = divmod(hit[0] // (rings.shape[2] - 1), rings.shape[1])
            hint = f"Drag: {RADII[kind].replace('_', ' ')} of every leg    Shift+drag: of this leg alone"
            return Handle((RADII[kind], leg), hit[1], hint, partial(self._drag_radius, stepping, kind, leg), Rank.LINE)
        return None

    def _stepping(self, moment: Moment) -> Stepping | None:
        return shown_stepping(self._controller) if self.shown and moment.preview is self._controller.preview else None

    def _grab(self, stepping: Stepping, leg: int, press: Pointer) -> tuple[Floats, Floats, Floats | None]:
        """The home, the root's rotation, and where the press was in the plane of both. They stay for the drag."""
        self._controller.pause()
        home, rotation = _on_ground(press.moment, _homes(press.moment, stepping)[leg]), _rotation(press.moment)
        return home, rotation, press.on_plane(home, quat.rotate(rotation, UP))

    def _drag_home(self, stepping: Stepping, leg: int, press: Pointer) -> Drag | None:
        walk, name = self._controller.walk, press.moment.rig.legs[leg].name
        home, rotation, start = self._grab(stepping, leg, press)
        if walk is None or start is None:
            return None
        before = walk.step.legs.get(name, LegSettings()).home_offset

        def edit_at(pointer: Pointer) -> Edit | None:
            if (place := pointer.on_plane(home, quat.rotate(rotation, UP))) is None:
                return None
            offset = quat.rotate(quat.inverse(rotation), place - start)[:2] + before
            return lambda project: set_leg(project, walk.name, name, home_offset=tuple(offset.tolist()))

        return EditDrag(self._controller, "Move home", edit_at)

    def _drag_radius(self, stepping: Stepping, kind: int, leg: int, press: Pointer) -> Drag | None:
        walk, rig, field = self._controller.walk, press.moment.rig, RADII[kind]
        home, rotation, start = self._grab(stepping, leg, press)
        if walk is None or start is None:
            return None
        name, before = rig.legs[leg].name, (stepping.stand_radii, stepping.step_radii)[kind][leg]
        alone = press.shift or getattr(walk.step.legs.get(name, LegSettings()), field) is not None

        def edit_at(pointer: Pointer) -> Edit | None:
            if (place := pointer.on_plane(home, quat.rotate(rotation, UP))) is None:
                return None
            radius = float(max(before + length(place - home) - length(start - home), MIN_RADIUS_LEGS * rig.leg_length))
            if alone:
                return lambda project: set_leg(project, walk.name, name, **{field: radius})
            return lambda project: set_step(project, walk.name, **{field: radius})

        return EditDrag(self._controller, f"Set {field.replace('_', ' ')}", edit_at)


def _homes(moment: Moment, stepping: Stepping) -> Floats:
    return interpolate_rows(stepping.homes, moment.stage.row_at(moment.frame))


def _rotation(moment: Moment) -> Floats:
    """The root's, which a terrain does not tilt."""
    assert moment.preview is not None and moment.preview.track is not None
    track = moment.preview.track
    turn = quat.from_yaw(track.heading[moment.index])
    return turn if moment.ground is not None else quat.multiply(turn, track.tilt[moment.index])


def _on_ground(moment: Moment, points: Floats) -> Floats:
    return moment.draped(points) + quat.rotate(_rotation(moment), UP) * LIFT_SHARE * moment.size


def _rings(moment: Moment, stepping: Stepping) -> Floats:
    """(2, legs, points, 3): the stand circles, then the step circles."""
    circle = quat.rotate(_rotation(moment), circle_points(np.zeros(3), 1.0))
    radii = np.array([stepping.stand_radii, stepping.step_radii])
    return _on_ground(moment, _homes(moment, stepping)[:, None] + radii[..., None, None] * circle)

"""Choosing with one click what a hand holds, and showing the rails that are held."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gaitstudio.controller import hands
from gaitstudio.controller.actions import Action
from gaitstudio.controller.actors import has_company
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.posing import Poser
from gaitstudio.controller.shot import chosen_layer
from gaitstudio.edits.hand_marks import with_marks
from gaitstudio.edits.hands import set_hold
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.holds import HandPose
from gaitstudio.pipeline.props import space_of
from gaitstudio.rig.arm_ik import fingered_sides
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.mouse import Mouse
from gaitstudio.ui.viewport.overlay import Drag, Overlay
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, rgba


class _Spot(NamedTuple):
    point: Floats
    object: str


class _Choosing(Drag):
    """Follows the pointer over the active actor's set, until a click on it."""

    def __init__(self, ask: str, use: Callable[[_Spot], object], through: str | None = None) -> None:
        self._ask, self._use, self._through = ask, use, through
        self._spot: _Spot | None = None
        self._chosen: _Spot | None = None
        self.hint = f"{ask}   Alt+drag: orbit   Esc: cancel"

    def move(self, pointer: Pointer) -> None:
        terrain = pointer.moment.stage.terrain
        own = (hit for hit in pointer.set_hits if hit.terrain is terrain and hit.object.name != self._through)
        self._spot = next((_Spot(hit.point, hit.object.name) for hit in own), None)

    def click(self, pointer: Pointer) -> bool:
        self.move(pointer)
        self._chosen = self._spot
        return self._chosen is not None

    def finish(self) -> None:
        if self._chosen is not None:
            self._use(self._chosen)

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if self._spot is not None:
            sketch.markers(self._spot.point, colours.HOVER, 19, Shape.RING)
            sketch.label(self._spot.point, f"{self._ask}: {self._spot.object}", colours.HOVER)


class RailOverlay(Overlay):
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        walk, chosen = self._controller.walk, self._controller.session.layer
        for layer in walk.layers if walk and moment.display.controls else ():
            if layer.hand and layer.hand.rail and not layer.muted:
                line = transform.apply(space_of(layer, moment.stage.terrain), np.array(layer.hand.rail))
                sketch.polyline(line, rgba(colours.SELECTED if layer.name == chosen else colours.CONTROL, 0.9), 2.0)


def hand_actions(controller: Controller, mouse: Mouse, poser: Poser) -> list[Action]:
    def choose(ask: str, use: Callable[[_Spot], object], through: str | None = None) -> None:
        controller.pause()
        mouse.start_modal(lambda _: _Choosing(ask, use, through))

    def put_down() -> None:
        layer = hands.carried(controller)
        prop = layer.hand.prop if layer and layer.hand else None
        choose(f"Click where {prop} goes", lambda spot: hands.put_down(controller, *spot), prop)

    def action(name: str, title: str, run: Callable[[], object], tip: str, **more: Any) -> Action:
        more.setdefault("enabled", partial(hands.can_touch_set, controller))
        return Action(f"hand.{name}", title, run, hands.MENU, "holds", tip=tip, **more)

    return [
        action(
            "pick_up",
            "Pick Up",
            partial(choose, "Click what to pick up", lambda spot: hands.pick_up(controller, spot.object)),
            "Click an object of the set. He stops for it, and carries it on.",
        ),
        action(
            "put_down",
            "Put Down",
            put_down,
            "Click a place. He stops there, and sets down what he carries.",
            enabled=lambda: hands.can_touch_set(controller) and hands.carried(controller) is not None,
        ),
        action(
            "rail",
            "Hold Rail",
            partial(choose, "Click the rail", lambda spot: hands.hold_rail(controller, spot.point)),
            "Click a rail. His hand slides along it while he is beside it.",
        ),
        action(
            "place",
            "Hand On",
            partial(choose, "Click where the hand goes", lambda spot: hands.touch(controller, *spot)),
            "Click a place on the set. He lays his hand there, from the playhead if he stands near it then.",
        ),
        action(
            "reach",
            "Reach",
            lambda: hands.reach(controller, _selected_sides(poser)),
            "From the playhead a hand holds a point in the air. Drag the point in the viewport.",
            enabled=partial(hands.has_hands, controller),
        ),
        action(
            "join",
            "Join Hands",
            partial(hands.join_hands, controller),
            "From the playhead he holds or shakes the hand of the nearest actor.",
            enabled=lambda: hands.has_hands(controller) and has_company(controller),
        ),
        action(
            "marks",
            "Stop for Holds Again",
            lambda: controller.edit("Stop for Holds", lambda own: with_marks(own, controller.session.walk or "")),
            "Gives him a waypoint for each hold that has lost its own.",
        ),
        *(_pose_action(controller, poser, pose) for pose in HandPose),
    ]


def _selected_sides(poser: Poser) -> str:
    rig = poser.rig
    chosen = {rig.skeleton.indices.get(name) for name in poser.targets}
    return "".join(arm.side for arm in body_parts(rig).arms if not chosen.isdisjoint(arm.joints))


def _pose_action(controller: Controller, poser: Poser, pose: HandPose) -> Action:
    def fingered() -> str:
        return fingered_sides(controller.project.rig)

    def run() -> None:
        selected, layer, walk = _selected_sides(poser), chosen_layer(controller), controller.session.walk or ""
        if not (controller.walk and controller.in_shot_time):
            poser.shape_hands(selected or fingered(), pose)
        elif layer and layer.hand and not selected:
            controller.edit("Set Hand Pose", lambda project: set_hold(project, walk, layer.name, pose=pose))
        else:
            hands.hold_pose(controller, selected or fingered(), pose)

    return Action(
        f"hand.pose.{pose}",
        f"Hand Pose: {pose.title()}",
        run,
        hands.MENU,
        "poses",
        tip="For the selected hand, or both. On a walk it is a layer from the playhead; on a clip it is keyed.",
        enabled=lambda: bool(fingered()) and not poser.refusal,
    )

"""The other actors of a scene: their names and routes, and the click that makes one active."""

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Handle, Overlay, Rank
from gaitstudio.ui.viewport.pointer import PICK_RADIUS_PIXELS, Pointer
from gaitstudio.ui.viewport.sketch import Sketch, rgba
from gaitstudio.ui.viewport.walk_overlay import route_segments

MAX_NAMED = 6  # in a larger crowd only the active actor and the one under the pointer are named
LIMB_RADIUS_SHARE = 0.06  # of the character's size
NEAR_SIZES = 1.5  # from his root, which no part of him passes. Actors further from the pointer are not posed
ACTOR_MENU = ("actor.look_at", "actor.follow", "actor.walk_beside", "actor.avoid", "actor.duplicate", "actor.hide")


class ActorTool(Overlay):
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if not moment.others:
            return
        if moment.stage.visible:
            sketch.label(_top(moment), moment.stage.actor, colours.SELECTED, (0, -16))
        routes = []
        for other in moment.others:
            hovered = moment.hover == ("actor", other.stage.actor)
            if hovered or len(moment.others) < MAX_NAMED:
                sketch.label(_top(other), other.stage.actor, colours.HOVER if hovered else colours.TEXT, (0, -16))
            if moment.display.path and other.preview and (track := other.preview.track):
                routes.append(route_segments(track))
                if hovered:
                    sketch.lines(routes.pop(), rgba(colours.HOVER, 0.9), 1.4)
        if routes:
            sketch.lines(np.concatenate(routes), rgba(colours.PATH, 0.35), 1.4)

    def pick(self, pointer: Pointer) -> Handle | None:
        """The actor in front under the pointer, unless that is the active one."""
        moment = pointer.moment
        if not moment.others:
            return None
        hit = [each for each in (moment, *moment.others) if each.stage.visible and _is_under(pointer, each)]
        front = max(hit, key=lambda each: each.hull.mean(axis=0) @ moment.camera.axes[2], default=moment)
        if front is moment:
            return None
        name = front.stage.actor
        hint = f"{name}   Click: make him the active actor   Drag: orbit"
        # Nearer than any joint of the active actor, who is behind him.
        return Handle(
            ("actor", name), -1.0, hint, None, Rank.BODY, lambda _: self._controller.activate(name), ACTOR_MENU
        )


def _top(moment: Moment) -> Floats:
    middle = moment.hull.mean(axis=0)
    return middle + UP * (moment.hull[:, 2].max() - middle[2])


def _is_under(pointer: Pointer, actor: Moment) -> bool:
    """Whether the pointer is on his bones or a sample of his skin. Posing every mesh on each move would be slow."""
    place = actor.stage.route[actor.index]
    size_pixels = actor.size / actor.camera.pixel_size(place)
    if pointer.nearest_point(place, NEAR_SIZES * size_pixels + PICK_RADIUS_PIXELS) is None:
        return False
    reach = max(LIMB_RADIUS_SHARE * size_pixels, PICK_RADIUS_PIXELS / 2)
    bones = actor.stage.figure.bone_segments(actor.world)
    parts = np.concatenate([bones, np.repeat(actor.hull[:, None], 2, axis=1)])
    return pointer.nearest_segment(parts, reach) is not None

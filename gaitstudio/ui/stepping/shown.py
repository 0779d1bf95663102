"""The stepped walk that is on view, and the colours of its legs' states."""

from gaitstudio.controller.controller import Controller
from gaitstudio.model.step_settings import LegState, Stepping
from gaitstudio.model.walk import Engine, Walk

STAND_COLOUR, STEP_COLOUR = "#ef5350", "#f5d04a"  # the circles
# A leg takes the colour of the circle that its foot has left.
STATE_COLOURS = {
    LegState.STANDING: "#6f8296",
    LegState.STRETCHED: "#c9706a",
    LegState.OUT_OF_BOUNDS: STEP_COLOUR,
    LegState.STEPPING: "#58d68d",
}


def state_title(state: int) -> str:
    return LegState(state).name.replace("_", " ").capitalize()


def stepped_walk(controller: Controller) -> Walk | None:
    walk = controller.walk
    return walk if walk and walk.engine == Engine.STEP else None


def shown_stepping(controller: Controller) -> Stepping | None:
    walk, preview = stepped_walk(controller), controller.preview
    return preview.stepping if walk and preview and preview.walk == walk.name else None

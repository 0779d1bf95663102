"""What the Unpack and Step panels have in common."""

from gaitstudio.model.walk import RootMotion
from gaitstudio.ui.panels.walk_actions import baked_walk
from gaitstudio.ui.widgets.bindings import walk_field
from gaitstudio.ui.widgets.form import SettingsForm

_ROOT_MOTIONS = {RootMotion.NONE: "Root stays still", RootMotion.ROOT: "Root travels", RootMotion.HIPS: "Hips travel"}


def require_live_walk(form: SettingsForm) -> None:
    """After Bake, the panel offers what comes next in place of the walk's settings."""
    controller = form.controller
    form.require(
        lambda: controller.walk or baked_walk(controller) is None,
        "This clip is a snapshot of a walk. Edit its keys, export it, or revert to the live walk.",
        "file.export",
        "walk.revert",
        "walk.travel_to_root",
        "walk.travel_to_hips",
    )


def add_root_motion(form: SettingsForm) -> None:
    form.choice(
        "Root motion",
        *walk_field(form.controller, "root_motion"),
        _ROOT_MOTIONS,
        tip="What carries the travel in a baked or exported clip. Game engines want the root to.",
    )

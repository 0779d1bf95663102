"""Puts the leg stepper into the window: its actions, and its overlays in the viewport."""

from collections.abc import Callable

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.items import last_route
from gaitstudio.edits.stepping import make_cycles, reset_step_curve
from gaitstudio.jobs.shots import WalkRequest, start_stepping
from gaitstudio.model.project import Project
from gaitstudio.ui.stepping.builder_dialog import BuilderDialog
from gaitstudio.ui.stepping.circles import StepCircles
from gaitstudio.ui.stepping.keyboard import HINT, KeyboardDrive
from gaitstudio.ui.stepping.shown import stepped_walk
from gaitstudio.ui.viewport.view import Viewport

MENU = "Walk/Leg Step"


def install(
    controller: Controller,
    viewport: Viewport,
    open_project: Callable[[Project], bool],
    show_graph: Callable[[], object] = lambda: None,
) -> None:
    """`open_project` replaces the document, if the user lets it go. `show_graph` raises the graph editor."""
    circles, keyboard = StepCircles(controller), KeyboardDrive(controller, viewport)
    viewport.add_overlay(circles)
    viewport.add_overlay(keyboard)

    def is_stepped() -> bool:
        return stepped_walk(controller) is not None

    def toggle_circles() -> None:
        circles.shown = not circles.shown
        viewport.update()
        controller.actions.changed.emit()

    def edit_curve() -> None:
        if (walk := stepped_walk(controller)) and walk.step.curve not in controller.project.clips:
            _reset_curve(controller)
        if (walk := stepped_walk(controller)) and walk.step.curve:
            controller.edit_curves_of(walk.step.curve)
            show_graph()

    def build() -> None:
        controller.pause()
        dialog = BuilderDialog(open_project, viewport.window())
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    controller.actions.add(
        Action(
            "walk.step",
            "Step Along a Path",
            lambda: _start_stepping(controller),
            menu="Walk",
            section="new",
            tip="Move the rig along a path and let its legs find their own steps. No animation is needed.",
            icon="step",
            enabled=lambda: len(controller.project.rig.skeleton) > 0,
        ),
        Action(
            "step.make_cycles",
            "Make Cycles",
            lambda: _make_cycles(controller),
            menu=MENU,
            tip="Add each natural gait and the idle as a loop, with typed keys and contact curves.",
            icon="add",
            enabled=lambda: bool((walk := stepped_walk(controller)) and walk.step.natural),
        ),
        Action("step.build", "Build a Creature…", build, "Walk", "new", tip="A body with 2 to 12 legs.", icon="add"),
        Action(
            "step.drive",
            "Drive",
            keyboard.toggle,
            menu=MENU,
            keys=("Ctrl+R",),
            tip=f"Steer the creature with the keyboard, and record that as a path.\n{HINT}",
            icon="record",
            enabled=is_stepped,
            checked=lambda: keyboard.running,
        ),
        Action(
            "step.curve.edit",
            "Edit Step Curve",
            edit_curve,
            menu=MENU,
            tip="Shape the foot's height through a step in the graph editor.",
            icon="graph",
            enabled=is_stepped,
        ),
        Action(
            "step.curve.reset",
            "Reset Curve",
            lambda: _reset_curve(controller),
            menu=MENU,
            tip="Make the step curve a parabola again.",
            icon="revert",
            enabled=is_stepped,
        ),
        Action(
            "step.circles",
            "Step Circles",
            toggle_circles,
            menu=MENU,
            section="view",
            tip="Show each leg's home and circles, and colour the legs by their state.",
            icon="circles",
            enabled=is_stepped,
            checked=lambda: circles.shown,
        ),
    )
    viewport.add_tool_button("step.circles")


def _reset_curve(controller: Controller) -> None:
    controller.edit("Reset Step Curve", lambda project: reset_step_curve(project, controller.session.walk or ""))


def _start_stepping(controller: Controller) -> None:
    controller.cancel_gesture()
    project, name = start_stepping(controller.project, WalkRequest(None, *last_route(controller)))
    controller.edit("Step Along a Path", lambda _: project, walk=name, clip=None)
    controller.set_frame(0.0)
    controller.play()


def _make_cycles(controller: Controller) -> None:
    project, names = make_cycles(controller.project, controller.session.walk or "")
    controller.edit("Make Cycles", lambda _: project, walk=None, clip=names[0])
    controller.message.emit(f"Added {', '.join(names)}.")

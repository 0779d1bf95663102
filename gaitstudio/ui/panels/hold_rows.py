"""The rows of the Layers panel that add holds and change the chosen one, and that say what a look follows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gaitstudio.controller import hands as commands
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import hands, looks
from gaitstudio.model.holds import SIDE_NAMES, HandPose, HoldKind
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project
from gaitstudio.pipeline.props import hold_span, place_of
from gaitstudio.rig.arm_ik import jointed_arms
from gaitstudio.ui.widgets.bindings import Getter, Setter, in_shown_frames
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import DEGREES, METRES, WHOLE_FRAMES

SIDES = {side: name.title() for side, name in SIDE_NAMES.items()}
POSES = {pose: pose.title() if pose else "As they are" for pose in (None, *HandPose)}


def add_hand_buttons(form: SettingsForm) -> None:
    controller = form.controller
    form.buttons("hand.pick_up", "hand.put_down", "hand.rail", visible=partial(commands.can_touch_set, controller))
    form.buttons("hand.place", "hand.reach", "hand.join", visible=partial(commands.has_hands, controller))


def add_hold_rows(form: SettingsForm, layer: Callable[[], Layer]) -> None:
    controller = form.controller

    def walk() -> str:
        return controller.session.walk or ""

    def of_kind(*kinds: HoldKind) -> Getter:
        return lambda: (hold := layer().hand) is not None and hold.kind in kinds

    def field(name: str) -> tuple[Getter, Setter]:
        def edit(project: Project, value: Any) -> Project:
            return hands.set_hold(project, walk(), layer().name, **{name: value})

        return lambda: getattr(layer().hand, name), edit

    def sides() -> dict[str, str]:
        own = {
            side: SIDES[side]
            for side in sorted({*jointed_arms(controller.project.rig), *getattr(layer().hand, "sides", "")})
        }
        return own | ({"lr": "Both"} if len(own) == 2 and of_kind(HoldKind.PROP, HoldKind.NOTHING)() else {})

    def place() -> tuple[float, ...]:
        own = controller.walk
        return tuple(place_of(layer(), controller.project.terrains.get((own and own.terrain) or "")).tolist())

    def frame(end: int) -> float:
        preview = walk_preview(controller)
        return hold_span(layer(), preview.path)[end] if preview and preview.path else 0.0

    def move(end: int, project: Project, to: float) -> Project:
        path, ends = controller.current_preview().path, (None, to) if end else (to, None)
        return hands.retime_hold(project, walk(), layer().name, path, *ends) if path else project

    def is_put() -> bool:
        return of_kind(HoldKind.PROP)() and layer().end is not None

    any_hold = of_kind(*HoldKind)
    form.choice(
        "Looks at",
        lambda: looks.followed(layer()),
        lambda project, what: looks.follow(project, walk(), layer().name, what),
        lambda: {None: "A point", **{each: each.name for each in looks.in_sight(controller.project, walk())}},
        visible=lambda: layer().kind == LayerKind.LOOK_AT and looks.in_sight(controller.project, walk()),
    )
    form.choice("Hand", *field("sides"), sides, visible=any_hold)
    form.choice("His hand", *field("other_side"), SIDES, visible=of_kind(HoldKind.HAND))
    form.choice("Fingers", *field("pose"), POSES, visible=any_hold)
    form.number(
        "Elbow",
        *field("elbow"),
        DEGREES.within(-3.14, 3.14),
        visible=lambda: any_hold() and not of_kind(HoldKind.NOTHING)(),
        tip="Turns the elbow outwards, about the line from the shoulder to the wrist.",
    )
    form.vector(
        "Place",
        place,
        lambda project, point: hands.move_place(project, walk(), layer().name, point),
        METRES,
        visible=lambda: of_kind(HoldKind.PLACE)() or is_put(),
    )
    form.number("Turn", *field("turn"), DEGREES, visible=is_put, tip="Of the prop, as it is put down.")
    for end, label in enumerate(("Takes hold", "Lets go")):
        form.number(
            label,
            *in_shown_frames(controller, partial(frame, end), partial(move, end)),
            WHOLE_FRAMES,
            visible=(lambda: any_hold() and (is_put() or not of_kind(HoldKind.PROP)())) if end else any_hold,
        )

"""The Rig panel's rows for correcting an arm."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from gaitstudio.edits import arms
from gaitstudio.model.project import Project
from gaitstudio.model.rig import FINGERS, Arm, Rig
from gaitstudio.ui.widgets.form import SettingsForm

Part = Callable[[Arm], int | None]
Edit = Callable[[Rig, str, int | None], Rig]


def add_arm_rows(form: SettingsForm, side: str, title: str) -> None:
    def arm() -> Arm | None:
        return arms.arm_of(form.controller.project.rig, side)

    def row(label: str, part: Part, edit: Edit, choices: Callable[[Rig, Arm], list[int]] | None, tip: str) -> None:
        """Add a row. Without `choices` any joint will do, and the row is there even if the arm is not."""

        def joints() -> dict[int | None, str]:
            rig, own = form.controller.project.rig, arm()
            listed = choices(rig, own) if choices and own else range(len(rig.skeleton))
            return {None: "None", **{joint: rig.skeleton.names[joint] for joint in listed}}

        def correct(project: Project, joint: int | None) -> Project:
            return project.with_character(rig=edit(project.rig, side, joint))

        def shown() -> bool:
            own = arm()
            return choices is None or bool(own and choices(form.controller.project.rig, own))

        form.choice(f"{title} {label}", lambda: (own := arm()) and part(own), correct, joints, tip=tip, visible=shown)

    def below(part: Part) -> Callable[[Rig, Arm], list[int]]:
        return lambda rig, own: [] if (joint := part(own)) is None else list(rig.skeleton.descendants(joint))

    def above(rig: Rig, own: Arm) -> list[int]:
        return list(rig.skeleton.ancestors(own.upper))

    upper, forearm, hand = attrgetter("upper"), attrgetter("forearm"), attrgetter("hand")
    form.section(f"{title} arm", collapsed=True)
    row("shoulder", upper, arms.set_shoulder, None, "Where the upper arm starts. The rest of the arm is found from it.")
    row("clavicle", attrgetter("clavicle"), arms.set_clavicle, above, "The joint that shrugs.")
    row("elbow", forearm, arms.set_elbow, below(upper), "Where the forearm starts.")
    row("wrist", hand, arms.set_wrist, below(forearm), "Where the hand starts. The fingers are found from it.")
    for finger in FINGERS:
        edit = partial(arms.set_finger, finger=finger)
        row(
            finger,
            partial(_knuckle, finger),
            edit,
            below(lambda own: own.hand or own.forearm),
            "The finger's first joint.",
        )


def _knuckle(finger: str, arm: Arm) -> int | None:
    return next(iter(arm.fingers.get(finger, ())), None)

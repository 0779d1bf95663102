"""The rows of the Layers panel that only an insert has."""

from collections.abc import Callable
from functools import partial

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import chosen_layer, walk_preview
from gaitstudio.edits.inserts import MAX_SPEED, MIN_SPEED
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project
from gaitstudio.pipeline.inserts import trimmed_range
from gaitstudio.ui.widgets.bindings import Getter, Setter
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import METRES, PERCENT, SECONDS, WHOLE_FRAMES


def add_insert_rows(form: SettingsForm, controller: Controller, field: Callable[[str], tuple[Getter, Setter]]) -> None:
    """`field` reads and sets a field of the chosen layer."""

    def layer() -> Layer:
        chosen = chosen_layer(controller)
        assert chosen is not None
        return chosen

    def is_insert() -> bool:
        return layer().kind == LayerKind.INSERT and layer().clip in controller.project.clips

    def trim() -> tuple[float, float]:
        return trimmed_range(controller.project.clip(layer().clip or ""), layer().trim)

    def set_trim(end: int, project: Project, frame: float) -> Project:
        return field("trim")[1](project, (trim()[0], frame) if end else (frame, trim()[1]))

    def landing() -> tuple[float, ...] | None:
        preview = walk_preview(controller)
        paced = preview.path.pacing.insert(layer().name) if preview and preview.path else None
        return layer().landing or (
            tuple(controller.project.actor.scale * at for at in paced.landing) if paced and paced.landing else None
        )

    def set_landing(project: Project, place: tuple[float, ...]) -> Project:
        return field("landing")[1](project, (*place[:2], (landing() or (0.0,))[-1]))

    def free_landing() -> None:
        controller.edit("Free Landing", lambda project: field("landing")[1](project, None))

    for end, label in enumerate(("Clip from", "Clip to")):
        get, tip = partial(lambda at: trim()[at], end), "The frames of the clip that are played."
        form.number(label, get, partial(set_trim, end), WHOLE_FRAMES, visible=is_insert, tip=tip)
    form.number("Speed", *field("speed"), PERCENT.within(MIN_SPEED, MAX_SPEED), visible=is_insert)
    form.number("Hold", *field("hold"), SECONDS.within(0), visible=is_insert, tip="How long its last pose is kept.")
    form.vector(
        "Landing",
        lambda: (landing() or (0.0, 0.0))[:2],
        set_landing,
        METRES,
        size=2,
        visible=lambda: is_insert() and landing(),
        tip="Where its foot comes down. The clip is warped to reach a place that you give, or drag in the viewport.",
    )
    form.button_row(
        form.push_button("Free Landing", free_landing, "Let it land wherever the clip takes it."),
        visible=lambda: is_insert() and layer().landing,
    )

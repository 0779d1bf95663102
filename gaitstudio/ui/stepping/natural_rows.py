"""The Step panel's rows for natural stepping."""

from dataclasses import replace
from functools import partial

from gaitstudio.model.natural_style import STYLE_LIMITS, STYLES, NaturalStyle
from gaitstudio.model.project import Project
from gaitstudio.ui.stepping.shown import stepped_walk
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import PERCENT

CUSTOM = "custom"
_SLIDERS = {
    "stride": "Longer, slower steps, or shorter, quicker ones.",
    "bounce": "How far the body rises and falls.",
    "sway": "How far the hips and the tail swing from side to side.",
    "arm_swing": "How far the arms swing.",
    "stance_width": "How far apart the feet are.",
    "crouch": "Bends the knees and leans forward.",
    "weight": "Longer plants, and a body that sinks into them.",
    "limp": "Spares the left hind leg.",
}


def add_natural_rows(form: SettingsForm) -> None:
    def style() -> NaturalStyle | None:
        walk = stepped_walk(form.controller)
        return walk.step.natural if walk else None

    def use(project: Project, natural: NaturalStyle | None) -> Project:
        walk = project.walk(form.controller.session.walk or "")
        return project.with_walk(walk.with_step(natural=natural))

    def preset() -> str:
        return next((name for name, each in STYLES.items() if each == style()), CUSTOM)

    def slide(name: str, project: Project, value: float) -> Project:
        return use(project, replace(style() or NaturalStyle(), **{name: value}))

    form.choice(
        "Steps",
        lambda: style() is not None,
        lambda project, natural: use(project, NaturalStyle() if natural else None),
        {True: "Natural", False: "By radius"},
        tip="Natural moves the whole body, in gaits that suit the speed. By radius, a stretched leg steps.",
    )
    form.section("Style", visible=style)
    form.choice(
        "Preset",
        preset,
        lambda project, name: use(project, STYLES.get(name, style())),
        lambda: {name: name.capitalize() for name in dict.fromkeys((*STYLES, preset()))},
    )
    for name, tip in _SLIDERS.items():
        value = partial(lambda name: getattr(style(), name, 0.0), name)
        form.number(
            name.replace("_", " ").capitalize(),
            value,
            partial(slide, name),
            PERCENT.within(*STYLE_LIMITS[name]),
            tip=tip,
        )
    form.buttons("step.make_cycles")

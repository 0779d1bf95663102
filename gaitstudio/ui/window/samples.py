"""File > Samples. What builds them is imported only when one is asked for."""

from functools import partial

from gaitstudio.controller.actions import Action
from gaitstudio.model.project import Project
from gaitstudio.ui.window.files import Files

BIPED = "Biped"
TITLES = (BIPED, "Hexapod", "Quadruped", "Walking building")


def sample_project(title: str) -> Project:
    if title == BIPED:
        from gaitstudio.jobs.samples import first_launch

        return first_launch()[0]
    from gaitstudio.jobs.samples import SAMPLES

    return SAMPLES[title]()


def sample_actions(files: Files) -> list[Action]:
    return [
        Action(
            f"file.sample.{title.lower().replace(' ', '_')}",
            title,
            partial(files.start_on, partial(sample_project, title), title),
            menu="File/Samples",
            section="samples",
        )
        for title in TITLES
    ]

"""File > Samples."""

from functools import partial

from gaitstudio.controller.actions import Action
from gaitstudio.jobs.samples import SAMPLES, first_launch
from gaitstudio.model.project import Project
from gaitstudio.ui.window.files import Files

BIPED = "Biped"


def sample_project(title: str) -> Project:
    return first_launch()[0] if title == BIPED else SAMPLES[title]()


def sample_actions(files: Files) -> list[Action]:
    return [
        Action(
            f"file.sample.{title.lower().replace(' ', '_')}",
            title,
            partial(files.start_on, partial(sample_project, title), title),
            menu="File/Samples",
            section="samples",
        )
        for title in (BIPED, *SAMPLES)
    ]

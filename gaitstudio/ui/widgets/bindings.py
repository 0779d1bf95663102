"""A getter and an edit for one field of the project, as a form's rows take them."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any

from gaitstudio.controller.controller import Controller
from gaitstudio.model.project import Project

Getter = Callable[[], Any]
Setter = Callable[[Project, Any], Project]


def contact_setting(controller: Controller, name: str) -> tuple[Getter, Setter]:
    """One of the active character's contact settings."""

    def edit(project: Project, value: Any) -> Project:
        return project.with_character(contact_settings=_with_field(project.contact_settings, name, value))

    return lambda: getattr(controller.project.contact_settings, name), edit


def walk_field(controller: Controller, path: str) -> tuple[Getter, Setter]:
    """A field of the walk that is shown."""

    def edit(project: Project, value: Any) -> Project:
        return project.with_walk(_with_field(project.walk(controller.session.walk or ""), path, value))

    return lambda: attrgetter(path)(controller.walk), edit


def in_shown_frames(controller: Controller, get: Getter, edit: Setter) -> tuple[Getter, Setter]:
    """A frame of the walk, read and typed as the time axis numbers it."""
    return lambda: controller.timebase.shown(get()), lambda project, frame: edit(
        project, controller.timebase.own(frame)
    )


def _with_field(item: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    return replace(item, **{name: _with_field(getattr(item, name), rest, value) if rest else value})

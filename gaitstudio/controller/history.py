"""Undo and redo."""

from dataclasses import dataclass

from gaitstudio.controller.session import Session
from gaitstudio.model.project import Project


@dataclass(frozen=True, eq=False)
class State:
    project: Project
    session: Session


@dataclass(frozen=True, eq=False)
class Command:
    label: str
    before: State
    after: State


class History:
    """The first `position` commands are done; the others can be redone."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.position = 0

    @property
    def can_undo(self) -> bool:
        return self.position > 0

    @property
    def can_redo(self) -> bool:
        return self.position < len(self.commands)

    def push(self, command: Command) -> None:
        self.commands[self.position :] = [command]
        self.position += 1

    def undo(self) -> State:
        self.position -= 1
        return self.commands[self.position].before

    def redo(self) -> State:
        self.position += 1
        return self.commands[self.position - 1].after

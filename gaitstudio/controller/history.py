"""Undo and redo."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.controller.session import Session
from gaitstudio.model.project import Project

MAX_STEPS = 2000
MAX_BYTES = 1024**3  # of curves that only the history holds; beyond either limit the oldest steps go


@dataclass(frozen=True, eq=False)
class State:
    project: Project
    session: Session


@dataclass(frozen=True, eq=False)
class Command:
    label: str
    before: State
    after: State

    @cached_property
    def replaced_bytes(self) -> int:
        """The size of the keys that this command replaced in clips that are still there."""
        sizes = {}
        for name, old in self.before.project.clips.items():
            new = self.after.project.clips.get(name, old)
            for channel, curve in old.curves.items() if new.curves is not old.curves else ():
                successor = new.curves.get(channel)
                for column, array in vars(curve).items() if successor is not curve else ():
                    if isinstance(array, np.ndarray) and getattr(successor, column, None) is not array:
                        sizes[id(array)] = array.nbytes
        return sum(sizes.values())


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
        held = sum(each.replaced_bytes for each in self.commands)
        while len(self.commands) > 1 and (len(self.commands) > MAX_STEPS or held > MAX_BYTES):
            held -= self.commands.pop(0).replaced_bytes
        self.position = len(self.commands)

    def undo(self) -> State:
        return self.go_to(self.position - 1)

    def redo(self) -> State:
        return self.go_to(self.position + 1)

    def go_to(self, position: int) -> State:
        """Undo or redo until that many commands are done. It must be another number than now."""
        back, self.position = position < self.position, position
        return self.commands[position].before if back else self.commands[position - 1].after

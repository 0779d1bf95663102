"""Undo and redo."""

from dataclasses import dataclass

from gaitstudio.caching import forget
from gaitstudio.controller.deltas import Delta
from gaitstudio.controller.session import Session
from gaitstudio.model.project import Project

MAX_STEPS = 2000
MAX_BYTES = 1024**3  # of keys; beyond either limit the oldest steps go


@dataclass(frozen=True, eq=False)
class State:
    project: Project
    session: Session


class Command:
    """One step. It keeps each side as its difference from the other."""

    def __init__(self, label: str, before: State, after: State) -> None:
        self.label = label
        self._back, self._forward = Delta(before.project, after.project), Delta(after.project, before.project)
        self._before, self._after = before.session, after.session
        self.size = self._back.size + self._forward.size
        _leave(before.project, after)

    def undo(self, project: Project) -> State:
        self._forward.remember(project)
        return _leave(project, State(self._back.apply(project), self._before))

    def redo(self, project: Project) -> State:
        self._back.remember(project)
        return _leave(project, State(self._forward.apply(project), self._after))


def _leave(old: Project, state: State) -> State:
    """Go on to `state`. The history keeps the rigs and terrains that it lacks, but not what was prepared for them."""
    were, are = (
        {*each.terrains.values(), *(c.rig for c in each.scene.characters.values())} for each in (old, state.project)
    )
    for owner in were - are:
        forget(owner)
    return state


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

    @property
    def last(self) -> Command | None:
        """The one that undoing would take back."""
        return self.commands[self.position - 1] if self.position else None

    def merge_last(self, state: State) -> None:
        """Make one command of the last two, which led to this state."""
        label = self.commands[self.position - 1].label
        self.push(Command(label, self.go_to(self.position - 2, state), state))

    def push(self, command: Command) -> None:
        self.commands[self.position :] = [command]
        held = sum(each.size for each in self.commands)
        while len(self.commands) > 1 and (len(self.commands) > MAX_STEPS or held > MAX_BYTES):
            held -= self.commands.pop(0).size
        self.position = len(self.commands)

    def go_to(self, position: int, state: State) -> State:
        """Undo or redo from the present state until that many commands are done."""
        for command in reversed(self.commands[position : self.position]):
            state = command.undo(state.project)
        for command in self.commands[self.position : position]:
            state = command.redo(state.project)
        self.position = position
        return state

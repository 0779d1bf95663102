"""The one registry that yields menus, shortcuts, the palette and the manual's table of keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from gaitstudio.controller.events import Event


class Scope(StrEnum):
    """Where an action's keys work: over a widget whose Qt property `scope` lists this value."""

    WINDOW = "window"
    EDITORS = "editors"  # the dope sheet and the graph editor alike
    DOPE_SHEET = "dope_sheet"
    GRAPH = "graph"
    VIEWPORT = "viewport"


def _always() -> bool:
    return True


@dataclass(frozen=True)
class Action:
    id: str  # "key.type.extreme"
    title: str
    run: Callable[[], object]
    menu: str = ""  # "Key/Type"; empty keeps it to the palette and its keys
    section: str = ""  # a line separates the sections of a menu
    scope: Scope = Scope.WINDOW
    keys: tuple[str, ...] = ()  # Blender style, in Qt's portable spelling
    maya_keys: tuple[str, ...] | None = None  # None if they are the same
    tip: str = ""
    icon: str = ""
    enabled: Callable[[], bool] = _always
    checked: Callable[[], bool] | None = None


class Actions:
    def __init__(self) -> None:
        self._actions: dict[str, Action] = {}
        self.added: Event[[Action]] = Event()

    def add(self, *actions: Action) -> None:
        for action in actions:
            if action.id in self._actions:
                raise ValueError(f"two actions have the id {action.id}")
            self._actions[action.id] = action
            self.added.emit(action)

    def __getitem__(self, action_id: str) -> Action:
        return self._actions[action_id]

    def __contains__(self, action_id: str) -> bool:
        return action_id in self._actions

    def __iter__(self) -> Iterator[Action]:
        return iter(self._actions.values())

    def run(self, action_id: str) -> bool:
        """Run the action if it is enabled, and say whether it was."""
        action = self[action_id]
        if not action.enabled():
            return False
        action.run()
        return True

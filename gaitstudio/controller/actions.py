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
    SHOT = "shot"  # the lanes of a walk
    VIEWPORT = "viewport"


# Sections that come early or late in their menu. The others keep the order in which they were added.
_SECTION_RANKS = {"new": -3, "open": -3, "samples": -2, "bake": -2, "about": 2, "quit": 2}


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
    only_looks: bool = False  # it changes the view alone, so its key works while a path is drawn

    @property
    def full_title(self) -> str:
        """The title, after the menus that lead to it."""
        return " > ".join([*filter(None, self.menu.split("/")), self.title])

    def default_keys(self, keymap: str) -> tuple[str, ...]:
        return self.maya_keys if keymap == "maya" and self.maya_keys is not None else self.keys


class Actions:
    def __init__(self) -> None:
        self._actions: dict[str, Action] = {}
        self.custom_keys: dict[tuple[str, str], tuple[str, ...]] = {}  # the user's, by keymap and action id
        self.added: Event[[Action]] = Event()
        self.changed: Event[[]] = Event()  # what is registered, enabled or checked, or the keys

    def add(self, *actions: Action) -> None:
        for action in actions:
            if action.id in self._actions:
                raise ValueError(f"two actions have the id {action.id}")
            self._actions[action.id] = action
            self.added.emit(action)
        self.changed.emit()

    def remove(self, prefix: str) -> None:
        """Drop every action whose id starts so, such as the list of recent files."""
        self._actions = {name: action for name, action in self._actions.items() if not name.startswith(prefix)}

    def keys_of(self, action: Action, keymap: str) -> tuple[str, ...]:
        return self.custom_keys.get((keymap, action.id), action.default_keys(keymap))

    def menu_entries(self, path: str) -> list[str | None]:
        """A menu's action ids and the paths of its submenus, with None between sections."""
        sections: dict[str, list[str]] = {}
        submenus: set[str] = set()
        for action in self:
            if action.menu == path:
                sections.setdefault(action.section, []).append(action.id)
            elif action.menu.startswith(f"{path}/"):
                submenu = "/".join(action.menu.split("/")[: path.count("/") + 2])
                if submenu not in submenus:
                    submenus.add(submenu)
                    sections.setdefault(action.section, []).append(submenu)
        listed: list[str | None] = []
        follows_submenus = False
        for section in sorted(sections, key=lambda name: _SECTION_RANKS.get(name, 0)):
            only_submenus = submenus.issuperset(sections[section])
            listed += [] if only_submenus and follows_submenus else [None]
            listed += sections[section]
            follows_submenus = only_submenus
        return listed[1:]

    def __getitem__(self, action_id: str) -> Action:
        return self._actions[action_id]

    def __contains__(self, action_id: str) -> bool:
        return action_id in self._actions

    def __iter__(self) -> Iterator[Action]:
        return iter(list(self._actions.values()))

    def run(self, action_id: str) -> bool:
        """Run the action if it is enabled, and say whether it was."""
        action = self[action_id]
        if not action.enabled():
            return False
        action.run()
        return True

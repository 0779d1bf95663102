"""Writes docs/keys.md from the window's registry of actions. Run it after changing an action's title or keys."""

import os
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from PySide6.QtWidgets import QApplication

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.main_window import MainWindow
from gaitstudio.ui.window.keymaps import KEYMAPS, SCOPE_TITLES

PAGE = Path(__file__).resolve().parent / "keys.md"
INTRODUCTION = """\
# Keys

<!-- Written by docs/make_keys_page.py. Change the actions, not this page. -->

A key goes to the editor under the pointer, else to the one with the focus, and then to the window.
These are the Blender keymap's keys, with the Maya keymap's where they differ.
The Edit menu chooses the keymap, and Edit > Shortcuts changes any key.
F3 finds every command, also those without a key. On macOS, read Cmd for Ctrl. `Num+` is the number pad.
"""


def keys_page(actions: Iterable[Action]) -> str:
    bound = sorted((action for action in actions if any(map(action.default_keys, KEYMAPS))), key=_menu_order)
    lines = [INTRODUCTION]
    for scope, title in SCOPE_TITLES.items():
        menus = groupby((action for action in bound if action.scope == scope), key=lambda action: action.menu)
        rows = [f"- **{menu.rpartition('/')[2] or 'Other'}:** {'; '.join(map(_entry, group))}" for menu, group in menus]
        if rows:
            lines += [f"## {title}", "", *rows, ""]
    return "\n".join(lines)


def _menu_order(action: Action) -> str:
    return action.menu or "~"  # those in no menu come last


def _entry(action: Action) -> str:
    blender, maya = (" or ".join(f"`{keys}`" for keys in action.default_keys(keymap)) for keymap in KEYMAPS)
    difference = "" if maya == blender else f"(Maya: {maya or 'none'})"
    return " ".join(filter(None, (action.title, blender, difference)))


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    window = MainWindow(Controller())
    PAGE.write_text(keys_page(window.controller.actions), encoding="utf-8", newline="\n")
    window.shut_down()
    app.quit()


if __name__ == "__main__":
    main()

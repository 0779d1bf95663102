"""Writes docs/keys.md from the window's registry of actions. Run it after changing an action's title or keys."""

import os
from collections.abc import Iterable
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
The Edit menu chooses the Blender or the Maya keymap, and Edit > Shortcuts changes any key.
F3 finds every command, also those without a key. On macOS, read Cmd for Ctrl. `Num+` is the number pad.
"""


def keys_page(actions: Iterable[Action]) -> str:
    bound = [action for action in actions if any(map(action.default_keys, KEYMAPS))]
    lines = [INTRODUCTION]
    for scope, title in SCOPE_TITLES.items():
        rows = [_row(action) for action in sorted(bound, key=lambda each: each.menu or "~") if action.scope == scope]
        if rows:
            lines += [f"## {title}", "", "| Command | Blender | Maya |", "|---|---|---|", *rows, ""]
    return "\n".join(lines)


def _row(action: Action) -> str:
    cells = (", ".join(f"`{keys}`" for keys in action.default_keys(keymap)) for keymap in KEYMAPS)
    return f"| {action.full_title} | {' | '.join(cells)} |"


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    window = MainWindow(Controller())
    PAGE.write_text(keys_page(window.controller.actions), encoding="utf-8", newline="\n")
    window.shut_down()
    app.quit()


if __name__ == "__main__":
    main()

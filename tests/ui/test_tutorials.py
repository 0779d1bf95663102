import re
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


@pytest.mark.parametrize("engine", ["shot", "contacts", "leg-step"])
def test_a_tutorial_names_real_commands_tabs_and_files(engine, window_for):
    text = " ".join((DOCS / f"tutorial-{engine}.md").read_text(encoding="utf-8").split())
    window = window_for()
    commands = set(re.findall(r"\*\*(\w+ > [^*]+)\*\*", text))
    assert commands and commands <= {action.full_title for action in window.controller.actions}
    assert set(re.findall(r"\*\*(\w+)\*\* tab", text)) <= set(window.side_tabs.buttons)
    assert not [link for link in re.findall(r"\]\(([^)#]+)", text) if not (DOCS / link).is_file()]

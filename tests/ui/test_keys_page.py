import runpy
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "docs" / "make_keys_page.py"


def test_the_manuals_table_of_keys_is_current(window_for):
    script = runpy.run_path(str(SCRIPT))
    wanted = script["keys_page"](window_for().controller.actions)
    assert script["PAGE"].read_text(encoding="utf-8") == wanted, f"run python docs/{SCRIPT.name}"

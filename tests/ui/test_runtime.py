import subprocess
import sys

FAULTY_PAINTING = """
from gaitstudio.ui.runtime import guard_overrides
guard_overrides()
from PySide6.QtWidgets import QApplication
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.window.walk_strip import WalkStrip
app = QApplication(["test", "-platform", "offscreen"])
WalkStrip._draw = lambda *_: [][1]
try:
    WalkStrip(Controller()).grab()
except IndexError:
    print("caught")
"""


def test_an_error_from_c_in_an_event_handler_is_an_exception_and_no_crash():
    result = subprocess.run([sys.executable, "-c", FAULTY_PAINTING], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "caught\n")

import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QDialog

from gaitstudio import __version__
from gaitstudio.app import main
from gaitstudio.jobs.samples import biped_file
from gaitstudio.ui import launch

REPORT_QT = """
import sys
from gaitstudio.app import main
try:
    main()
finally:
    print("Qt" if "PySide6" in sys.modules else "no Qt")
"""


@pytest.mark.parametrize(
    ("arguments", "printed"), [(["--version"], __version__), (["--help"], "unpack"), (["info", biped_file()], "Walk")]
)
def test_a_command_runs_without_qt(arguments, printed):
    output = subprocess.run([sys.executable, "-c", REPORT_QT, *arguments], capture_output=True, text=True, check=True)
    assert printed in output.stdout and output.stdout.endswith("no Qt\n")


@pytest.mark.parametrize(("arguments", "file"), [([], None), (["my walk.glb"], "my walk.glb")])
def test_no_argument_or_a_file_opens_the_window(monkeypatch, arguments, file):
    opened = []
    monkeypatch.setattr(launch, "run_window", opened.append)
    main(arguments)
    assert opened == [file]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_without_a_display_it_says_so_in_place_of_aborting(monkeypatch, capsys):
    for name in {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        monkeypatch.delenv(name)
    assert main([]) == 2 and "no display" in capsys.readouterr().err


def test_a_command_works_in_a_windows_program_that_has_no_console(tmp_path):
    script = "import sys; from gaitstudio.app import main; sys.stdout = sys.stderr = None; sys.exit(main())"
    call = [sys.executable, "-c", script, "contacts", biped_file(), "-o", "-", "-o", tmp_path / "feet.csv"]
    assert subprocess.call(call) == 0 and (tmp_path / "feet.csv").read_text().startswith("frame,time,")


def test_a_file_from_the_finder_waits_for_the_open_dialog(window_for, qtbot):
    window = window_for()
    dialog = QDialog(window)
    dialog.open()
    launch.open_when_free(window, biped_file())
    assert not window.controller.project.clips
    dialog.reject()
    qtbot.waitUntil(lambda: "Walk" in window.controller.project.clips, timeout=20_000)


FROM_FINDER = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from gaitstudio.ui import launch
def report():
    window = QApplication.instance().window
    if window.property("first_file") is None and window.controller.project.clips:
        print(window.controller.document.name, flush=True)
        os._exit(0)
def finish():
    QApplication.postEvent(QApplication.instance(), QFileOpenEvent(sys.argv[1]))
    timer = QTimer(QApplication.instance(), interval=50, timeout=report)
    timer.start()
launch.finish_startup = finish
launch.run_window(None)
"""


def test_a_file_from_finder_takes_the_place_of_the_sample(tmp_path):
    (hero := tmp_path / "hero.glb").write_bytes(biped_file().read_bytes())
    plain = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    assert subprocess.check_output([sys.executable, "-c", FROM_FINDER, hero], env=plain, timeout=300).strip() == b"hero"


def test_an_ascii_locale_changes_no_name(tmp_path):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    call = ["contacts", biped_file(), "--foot", "foot_l=\u63a5\u5730", "--layout", "unreal-curve"]
    call += ["--foot", "foot_r=right", "-o", tmp_path / "feet.csv"]
    subprocess.run([sys.executable, "-m", "gaitstudio", *call], env=ascii_only, check=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["feet_right.csv", "feet_\u63a5\u5730.csv"]

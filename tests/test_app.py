import os
import subprocess
import sys

import pytest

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

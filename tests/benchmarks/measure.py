"""What every benchmark shares."""

import os
import subprocess
import sys
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

NO_BLENDER = "Blender not found: run `python tests/interop/install_tools.py`"
NO_DISPLAY = "not measured: no display, and no Xvfb"
_INSTALLED_BLENDER = Path(__file__).resolve().parents[2] / ".interop" / "blender"
_COMMAND = """
import sys
from gaitstudio.app import main
if main(sys.argv[1:]) == 0:  # getrusage would report the parent's peak
    print("peak", open("/proc/self/status").read().split("VmHWM:")[1].split()[0] if sys.platform == "linux" else 0)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: str


@dataclass(frozen=True)
class Row:
    work: str
    result: str
    target: str = ""


def best_of(work, repeats=5):
    """The shortest wall time, in seconds, of several calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(work):
    """The most bytes that the call has allocated at once."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def tenfold(work, small, large, repeats=3):
    """The row that compares two calls, of which the second has ten times as much to do."""
    seconds = best_of(large, repeats) / best_of(small, 3 * repeats)
    memory = peak_memory(large) / peak_memory(small)
    return Row(work, f"{seconds:.1f} times the time, {memory:.1f} the memory", "at most 12")


def printed(word, python, script, *arguments):
    """The number that the script prints after the word."""
    output = subprocess.run([python, "-c", script, *map(str, arguments)], capture_output=True, text=True).stdout
    return next((float(line.split()[1]) for line in output.splitlines() if line.startswith(f"{word} ")), None)


def command(*words):
    """Run one of our commands in a process of its own."""
    start, kilobytes = time.perf_counter(), printed("peak", sys.executable, _COMMAND, *words)
    assert kilobytes is not None, f"{words} failed"
    return Run(time.perf_counter() - start, f"{kilobytes / 1024:.0f} MB" if kilobytes else "memory not measured")


def blender_python():
    """The Python that has bpy, if there is one."""
    installed = _INSTALLED_BLENDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    python = Path(os.environ.get("GAITSTUDIO_BLENDER_PYTHON") or installed)
    return python if python.is_file() else None


def has_display():
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))

"""The entry point: a command if the first argument names one, else the window."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

_FBX_CHILD = "--fbx-child"  # how a frozen build starts the process that reads FBX


def main(argv: Sequence[str] | None = None) -> int:
    _replace_missing_streams()
    if getattr(sys, "frozen", False):
        from multiprocessing import freeze_support

        freeze_support()
    elif argv is None:
        _restart_in_utf8()
    # Our matrices are 4 by 4. A pool of threads for them only slows the start and takes the window's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if argv is None:  # the process is ours alone
        atexit.register(gc.freeze)  # or Python would search all that was imported for garbage, just before it ends
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == [_FBX_CHILD]:
        from gaitstudio.formats.fbx.child import main as read_fbx

        read_fbx(arguments[1:])
    if arguments and not _is_one_file(arguments):
        from gaitstudio.cli.main import main as run_command

        gc.set_threshold(20_000)  # a file of many clips is a million objects, and no garbage
        return run_command(arguments)
    from gaitstudio.ui.runtime import window_runtime

    with window_runtime():
        from gaitstudio.ui.launch import run_window

        return run_window(arguments[0] if arguments else None)


def _restart_in_utf8() -> None:
    """Restart in UTF-8 mode: in an ASCII or Latin-1 locale, other scripts work in no argument or file name."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        os.environ["PYTHONUTF8"] = "1"  # for the processes that this one starts
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _replace_missing_streams() -> None:
    """A Windows program without a console has none, and a command or a worker would fail at its first flush."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115 (for the process's life)


def _is_one_file(arguments: list[str]) -> bool:
    """Every file that opens has a suffix and no command has, so a mistyped command still gets the usage."""
    return len(arguments) == 1 and "." in arguments[0] and not arguments[0].startswith("-")

"""One line in a terminal that shows that long work is going on."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 0.5  # work that ends sooner shows no progress
REDRAW_SECONDS = 0.1


class _Line(threading.Thread):
    """A thread, so that it also appears during a step that reports nothing, such as reading a file."""

    def __init__(self, title: str) -> None:
        super().__init__(name="progress", daemon=True)
        self._title = "".join(letter if letter.isprintable() else "?" for letter in title)
        self._share: float | None = None
        self._text = ""
        self.ended = threading.Event()

    def report(self, share: float | None = None, text: str = "") -> None:
        self._share, self._text = share, text

    def run(self) -> None:
        started, drawn = time.monotonic(), 0
        while not self.ended.wait(REDRAW_SECONDS if drawn else QUIET_SECONDS):
            state = f"{time.monotonic() - started:.0f} s" if self._share is None else f"{self._share:.0%}"
            line = f"{self._title}: {state} {self._text}"[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{drawn}}\r", end="", file=sys.stderr, flush=True)
            drawn = max(drawn, len(line))
        if drawn:
            print(f"\r{'':{drawn}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def progress(title: str) -> Iterator[Callable[..., None]]:
    """Gives `report(share=None, text="")`, which also serves as a `Cancel`. Ctrl+C stops the work.

    Without a share the line shows the time taken. It is wiped at the end, and a log gets none of it.
    """
    line = _Line(title)
    if not sys.stderr.isatty():
        yield line.report
        return
    line.start()
    try:
        yield line.report
    finally:
        line.ended.set()
        line.join()

"""A background worker with one running request and one waiting: for previews, contacts and terrain meshes."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from gaitstudio.controller.events import Event
from gaitstudio.errors import Cancel, Cancelled

MAX_PAUSE_SECONDS = 0.03  # a longer repaint is in GL, which leaves the interpreter to the worker
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Outcome(Generic[_Result]):
    generation: int
    result: _Result | None = None
    error: Exception | None = None

    def value(self) -> _Result | None:
        """The result, or else its error, raised on the caller's thread."""
        if self.error:
            raise self.error
        return self.result


class Recompute(Generic[_Result]):
    """Requests and outcomes belong to the caller's thread. The worker's thread lives only while there is work."""

    def __init__(self) -> None:
        self.generation = 0  # of the newest request
        self.wake: Callable[[], None] = lambda: None  # called on the worker's thread when there is an outcome to take
        self.requested: Event[[]] = Event()  # before the worker can start on a request
        self._lock = threading.Lock()
        self._may_run = threading.Event()
        self._may_run.set()
        self._waiting: tuple[int, Callable[[Cancel], _Result]] | None = None
        self._outcome: Outcome[_Result] | None = None
        self._oldest_wanted = 0
        self._working = False
        self._thread: threading.Thread | None = None

    def request(self, work: Callable[[Cancel], _Result], interrupt: bool) -> None:
        """Replace the waiting request. Without `interrupt` the running one may finish, or a drag would show nothing."""
        self.requested.emit()
        with self._lock:
            self.generation += 1
            self._waiting = self.generation, work
            if interrupt:
                self._oldest_wanted = self.generation
            if self._working:
                return
            self._working = True
        if self._thread:
            self._thread.join()  # for its final instructions
        self._thread = threading.Thread(target=self._run, name="recompute", daemon=True)
        self._thread.start()

    def drop(self) -> None:
        """Want none of what has been requested."""
        with self._lock:
            self.generation += 1
            self._waiting, self._oldest_wanted = None, self.generation

    def take(self) -> Outcome[_Result] | None:
        """The newest outcome that is still wanted, once."""
        with self._lock:
            outcome, self._outcome = self._outcome, None
        return outcome if outcome and outcome.generation >= self._oldest_wanted else None

    def pause(self) -> None:
        """Hold the work at its next check for a cancel, briefly, so that the caller has the interpreter to itself."""
        self._may_run.clear()

    def resume(self) -> None:
        self._may_run.set()

    def wait(self, seconds: float | None = None) -> None:
        self.resume()
        if self._thread:
            self._thread.join(seconds)

    def _run(self) -> None:
        while True:
            with self._lock:
                request, self._waiting = self._waiting, None
                if request is None:
                    self._working = False
                    return
            if outcome := self._attempt(*request):
                with self._lock:
                    self._outcome = outcome
                self.wake()

    def _attempt(self, generation: int, work: Callable[[Cancel], _Result]) -> Outcome[_Result] | None:
        def cancel() -> None:
            if not self._may_run.is_set() and not self._may_run.wait(MAX_PAUSE_SECONDS):
                self.resume()
            if generation < self._oldest_wanted:
                raise Cancelled

        try:
            cancel()
            return Outcome(generation, work(cancel))
        except Cancelled:
            return None
        except Exception as error:  # the caller's thread decides what it means
            return Outcome(generation, error=error)

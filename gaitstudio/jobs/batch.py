"""Contacts for many files at once, on every core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import replace
from multiprocessing import get_context, parent_process
from pathlib import Path

from gaitstudio.engines.contacts.analysis import check_settings
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.table import readable_formats
from gaitstudio.jobs.batch_file import BatchOptions, BatchResult, RenderedResults, make_contacts
from gaitstudio.jobs.batch_folder import BatchFolder
from gaitstudio.jobs.ledger import Ledger

POLL_SECONDS = 0.05
FILES_PER_WORKER = 3  # files in hand for each worker: enough to keep it busy, few enough to bound the memory
MAX_WORKERS = 61  # Windows can wait for no more
WORKER_DIED = "the program that read it stopped, perhaps for lack of memory. Try it alone."


def animation_suffixes() -> set[str]:
    return {suffix for entry in readable_formats() if entry.poses for suffix in entry.suffixes}


def files_in(paths: Iterable[Path], skip: Path | None = None) -> list[Path]:
    """Files as they are given, and the animation files at any depth of each folder, each once.

    `skip` is the output folder. If it is itself one of the paths, only an earlier run's results in it are left out.
    """
    found: dict[str, Path] = {}
    suffixes, skipped = animation_suffixes(), skip and os.path.realpath(skip)
    for path in paths:
        if not os.path.isdir(path):
            found.setdefault(os.path.realpath(path), path)
        for folder, below, names in os.walk(path):
            below[:] = sorted(n for n in below if n[0] != "." and os.path.realpath(Path(folder, n)) != skipped)
            results = Ledger(Path(folder)) if os.path.realpath(folder) == skipped else None
            for file in (Path(folder, name) for name in sorted(names) if name[0] != "."):
                if file.suffix.lower() in suffixes and not (results and results.unchanged(file.name)):
                    found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, MAX_WORKERS)


def run_batch(
    files: Sequence[Path],
    folder: Path,
    options: BatchOptions,
    workers: int | None = None,
    cancel: Cancel = never_cancel,
    report: Callable[[int, list[BatchResult]], object] | None = None,
) -> list[BatchResult]:
    """Writes each file's results into the folder, and returns the outcomes with the doubtful ones first.

    `report` is told how many files are done, and the last one's outcomes. No output replaces another clip's,
    an input, or a file of the user's.
    """
    check_settings(options.settings)
    if not files:
        kinds = ", ".join(sorted(animation_suffixes()))
        raise GaitError(f"There are no animation files there. Choose files, or a folder, of these kinds: {kinds}.")
    target, outcomes = BatchFolder(folder, [*files, *options.added]), []
    # Results are taken in the order given, so that the same call always gives the same names.
    with closing(_rendered_in_order(files, options, min(workers or usable_cores(), len(files)), cancel)) as results:
        for done, made in enumerate(results, start=1):
            written = [_write(outcome, contents, target) for outcome, contents in made]
            outcomes += written
            if report:
                report(done, written)
    return sorted(outcomes, key=lambda outcome: outcome.rank)


def _write(outcome: BatchResult, contents: dict[str, bytes], folder: BatchFolder) -> BatchResult:
    try:
        written, notes = folder.write(outcome.file, contents)
    except GaitError as error:
        return replace(outcome, error=f"{outcome.file.name}: {error}")
    return replace(outcome, written=tuple(written), notes=(*outcome.notes, *notes))


def _rendered_in_order(
    files: Sequence[Path], options: BatchOptions, workers: int, cancel: Cancel
) -> Generator[RenderedResults, None, None]:
    waiting = deque(files)
    while workers == 1 and waiting:
        cancel()
        yield make_contacts(waiting.popleft(), options, cancel)
    while waiting:
        try:
            yield from _pooled(waiting, options, workers, cancel)
        except BrokenProcessPool:
            # Any file in hand may have killed the worker. The first gets a process of its own, to see whether it did.
            file = waiting.popleft()
            try:
                yield from _pooled(deque([file]), options, 1, cancel)
            except BrokenProcessPool:
                yield [(BatchResult(file, error=f"{file.name}: {WORKER_DIED}"), {})]


def _pooled(
    waiting: deque[Path], options: BatchOptions, workers: int, cancel: Cancel
) -> Generator[RenderedResults, None, None]:
    """A file leaves `waiting` when its result is in."""
    # Spawned on every system: a fork of a process with a window and threads may deadlock.
    pool = ProcessPoolExecutor(min(workers, MAX_WORKERS), get_context("spawn"), _end_with_parent)
    running: deque[Future[RenderedResults]] = deque()
    try:
        while waiting:
            while len(running) < min(FILES_PER_WORKER * workers, len(waiting)):
                running.append(pool.submit(make_contacts, waiting[len(running)], options))
            cancel()
            if wait([running[0]], POLL_SECONDS).done:
                made = running.popleft().result()
                waiting.popleft()
                yield made
    finally:
        # After a cancel the workers end by themselves, with the file in hand. They write nothing.
        pool.shutdown(wait=not waiting, cancel_futures=True)


def _end_with_parent() -> None:
    """The workers of a killed program would wait for ever, and on Windows keep its folder locked."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

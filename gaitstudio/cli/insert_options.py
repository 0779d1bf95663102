"""`--insert`, and the options that say how the insert before them is played."""

import argparse
from collections.abc import Callable
from typing import Any

from gaitstudio.cli import options
from gaitstudio.jobs.shots import InsertRequest

_SETTINGS: dict[str, tuple[tuple[str, ...], str]] = {
    "trim": (("FIRST", "LAST"), "the frames of its clip that the --insert before plays"),
    "speed": (("FACTOR",), "how many times as fast it plays them"),
    "hold": (("SECONDS",), "for which it keeps its last pose"),
    "landing": (("X", "Y", "Z"), "the place that it is warped to land on"),
}


class _OfLastInsert(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, found: argparse.Namespace, values: Any, option_string: str | None = None
    ) -> None:
        if not found.insert:
            parser.error(f"{option_string} must come after the --insert that it is for")
        *earlier, last = found.insert
        found.insert = [*earlier, [*last, (self.const, tuple(values) if len(values) > 1 else values[0])]]


def add_options(add: Callable[..., object]) -> None:
    """`add` adds an option that may be repeated."""
    add("--insert", nargs=2, metavar=("CLIP", "START"), help="the whole body plays the clip once; it may travel")
    for name, (metavar, text) in _SETTINGS.items():
        shape = {"nargs": len(metavar), "metavar": metavar, "type": options.number}
        add(f"--insert-{name}", action=_OfLastInsert, const=name, default=argparse.SUPPRESS, help=text, **shape)


def requests(arguments: argparse.Namespace) -> list[InsertRequest]:
    return [
        (clip, options.wrong_call(options.number, "--insert", start), dict(settings))
        for clip, start, *settings in arguments.insert
    ]

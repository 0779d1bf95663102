"""The options and the output that the commands share."""

import argparse
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaitstudio.cli.progress import progress
from gaitstudio.errors import GaitError, WrongCall
from gaitstudio.formats.rates import MAX_FPS, MIN_FPS, exact_rate
from gaitstudio.formats.safe_write import check_file_name
from gaitstudio.formats.space import MAX_UNIT_METRES, MIN_UNIT_METRES, UNITS
from gaitstudio.formats.table import CSV_LAYOUTS, PROJECT_SUFFIX, STANDARD_OUTPUT
from gaitstudio.formats.types import ReadOptions, names_file
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.project import Project

if TYPE_CHECKING:
    from gaitstudio.model.results import Notice

OUTPUT_OPTIONS = {"output": "-o", "out": "-o"} | {
    name: f"--{name.replace('_', '-')}" for name in ("contacts", "events", "report", "save_map", "save_preset")
}
INPUT_OPTIONS = ("file", "files", "add", "takes", "sources", "onto", "path", "terrain")
SHOW_COLOURS = (PROJECT_SUFFIX, ".fbx")  # the outputs that need a source's textures turned into vertex colours


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = float("nan")
    if not isfinite(value):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number")
    return value


def positive_number(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} must be above 0")
    return value


def number_within(least: float, most: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not least <= (value := number(text)) <= most:
            wanted = f"from {least:g} to {most:g}" if isfinite(most) else f"{least:g} or more"
            raise argparse.ArgumentTypeError(f"{text} is not {wanted}")
        return value

    return read


share = number_within(0, 1)


def wrong_call(read: Callable[[str], float], option: str, text: str) -> float:
    """Reads one value of an option that takes several kinds, which argparse cannot."""
    try:
        return read(text)
    except argparse.ArgumentTypeError as error:
        raise WrongCall(f"argument {option}: {error}") from None


def frames_given(option: str, first: str, last: str) -> tuple[float, float]:
    start, end = (wrong_call(number, option, text) for text in (first, last))
    if not start < end:
        raise WrongCall(f"argument {option}: the end, {last}, must come after the start, {first}")
    return start, end


def frame_range(text: str) -> tuple[float, float]:
    first, colon, last = text.partition(":")
    if not colon or number(last) < number(first):
        raise argparse.ArgumentTypeError(f"{text!r} is not START:END in frames, such as 1:25")
    return number(first), number(last)


def frame_rate(text: str) -> Fraction:
    """29.97 and 30000/1001 are the same rate."""
    top, _, bottom = text.partition("/")
    if not MIN_FPS <= (rate := positive_number(top) / positive_number(bottom or "1")) <= MAX_FPS:
        raise argparse.ArgumentTypeError(f"{text} is not a rate from {float(MIN_FPS):g} to {MAX_FPS} a second")
    return exact_rate(rate, 5e-5)


def unit_size(text: str) -> float:
    if text.lower() in UNITS:
        return UNITS[text.lower()]
    try:
        if MIN_UNIT_METRES <= (size := float(text)) <= MAX_UNIT_METRES:
            return size
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(UNITS)}, or the metres in one unit")


def up_axis(text: str) -> str:
    if text.lower() not in ("y", "z"):
        raise argparse.ArgumentTypeError(f"{text!r} is not y or z")
    return text.lower()


class _ForAnInput(argparse.Action):
    """VALUE is stored under `dest`, and each INPUT=VALUE in a dict under `dest` and an s. `const` reads a value."""

    def __call__(self, _: argparse.ArgumentParser, arguments: argparse.Namespace, text: Any, *__: Any) -> None:
        name, _equals, value = text.rpartition("=")
        try:
            read = self.const(value)
        except argparse.ArgumentTypeError as error:
            raise argparse.ArgumentError(self, str(error)) from None
        if name:
            setattr(arguments, f"{self.dest}s", {**getattr(arguments, f"{self.dest}s"), name: read})
        else:
            setattr(arguments, self.dest, read)


def add_set_options(group: "argparse._ActionsContainer", whose: str) -> None:
    kinds = "a set in glTF, FBX or OBJ, or the word stairs, ramp or bumps"
    group.add_argument("--terrain", type=Path, metavar="MESH", help=f"{kinds}; {whose} is dropped onto it")
    roles = "walkable, obstacle, prop or seen, in place of the guess; OBJECT may hold * (may be repeated)"
    group.add_argument("--role", nargs=2, action="append", default=[], metavar=("OBJECT", "ROLE"), help=roles)


def add_space_options(group: argparse._ActionsContainer) -> None:
    add = partial(group.add_argument, action=_ForAnInput)
    add(
        "--unit",
        const=unit_size,
        metavar="[INPUT=]m|cm|mm|in|NUMBER",
        help="metres per unit of FILE, or of the input that is named; may be repeated (default: stated or guessed)",
    )
    add("--up", const=up_axis, metavar="[INPUT=]y|z", help="the up axis, in the same way")
    group.set_defaults(units={}, ups={})


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--clip",
        metavar="NAME",
        help="by name, or by index from 0 (default: the first with motion, or what a project shows; "
        "for unpack, the plainest walk)",
    )
    add_space_options(group)
    group.add_argument("--fps", type=frame_rate, metavar="N", help="the frame rate to work at (default: the file's)")
    group.add_argument(
        "--add",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also take this file's clips, retargeted if its skeleton differs; may be repeated",
    )


def add_output_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("writing")
    group.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        required=True,
        metavar="OUT",
        help="the format follows the suffix; may be repeated; - prints CSV",
    )
    group.add_argument("--layout", choices=CSV_LAYOUTS, default="samples", help="of a CSV (default: samples)")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    outputs = getattr(arguments, "output", None) or []
    textures = getattr(arguments, "format", None) == "fbx" or any(out.suffix.lower() in SHOW_COLOURS for out in outputs)
    return ReadOptions(
        arguments.unit, arguments.up, arguments.fps, textures=textures, units=arguments.units, ups=arguments.ups
    )


def open_input(arguments: argparse.Namespace, path: Path | str) -> Project:
    return open_clip(arguments, path, needs_clip=False)[0]


def open_clip(arguments: argparse.Namespace, path: Path | str, needs_clip: bool = True) -> tuple[Project, str | None]:
    """The project, and the clip that was asked for or that it was saved showing. Prints what the reader warns of."""
    clip = arguments.clip
    with progress(f"Opening {Path(path).name}"):
        if arguments.add:
            from gaitstudio.jobs.adding_clips import open_with_clips  # late: retargeting is slow to import

            opened = open_with_clips(Path(path), arguments.add, read_options(arguments))
        else:
            opened = open_file(path, read_options(arguments))
        if needs_clip and clip is None and Path(path).suffix.lower() == PROJECT_SUFFIX:
            from gaitstudio.jobs.saved_work import with_shown_clip  # late: the engines are slow to import

            opened, clip = with_shown_clip(opened)
    for warning in opened.warnings:
        warn(warning)
    return opened.project, clip


def check_inputs(arguments: argparse.Namespace) -> None:
    """A unit or an axis for a file that is not read would be dropped."""
    inputs = [path for option in INPUT_OPTIONS for path in _paths(arguments, option)]
    for option in ("unit", "up"):
        for name in getattr(arguments, f"{option}s", ()):
            if not any(names_file(name, file) for path in inputs for file in chain([path], path.rglob("*"))):
                known = ", ".join(path.name for path in inputs)
                raise WrongCall(f"argument --{option}: {name} is not one of the inputs, which are {known}")


def check_outputs(arguments: argparse.Namespace) -> None:
    """Two options that name one file would lose one's result."""
    owners: dict[str, str] = {}
    for name, flag in OUTPUT_OPTIONS.items():
        for path in _paths(arguments, name):
            check_file_name(path)
            if (owner := owners.setdefault(os.path.normcase(os.path.realpath(path)), flag)) != flag:
                raise GaitError(f"{path} is given to both {owner} and {flag}. Give each its own file.")


def _paths(arguments: argparse.Namespace, name: str) -> list[Path]:
    given = getattr(arguments, name, None)
    return [Path(each) for each in (given if isinstance(given, list) else [given]) if isinstance(each, (str, Path))]


def write_output(arguments: argparse.Namespace, files: Mapping[Path, bytes], sources: Sequence[Path] = ()) -> None:
    """Writes all of the files or none, and prints the one named `-`."""
    from gaitstudio.jobs.outputs import write_outputs  # late: `info` writes nothing

    inputs = [*sources, *_paths(arguments, "files"), *_paths(arguments, "add")]  # a batch reads them in its workers
    with progress("Writing"):
        notes = write_outputs({path: content for path, content in files.items() if path != STANDARD_OUTPUT}, inputs)
    for note in notes:
        warn(note)
    if STANDARD_OUTPUT in files:
        sys.stdout.flush()
        sys.stdout.buffer.write(files[STANDARD_OUTPUT])
        sys.stdout.buffer.flush()


def warn_of(notice: "Notice") -> None:
    warn(notice.text if notice.frame is None else f"frame {notice.frame:g}: {notice.text}")


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)

"""Reads the arguments that a script gives to the functions of `api`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from gaitstudio.edits import paths
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.formats.rates import MAX_FPS, MIN_FPS, exact_rate
from gaitstudio.formats.space import MAX_UNIT_METRES, MIN_UNIT_METRES, UNITS
from gaitstudio.formats.types import ReadOptions, names_file
from gaitstudio.model.clip import Clip
from gaitstudio.model.natural_style import STYLES, NaturalStyle
from gaitstudio.model.path import Waypoint
from gaitstudio.model.project import Project

File = Path | str
ClipChoice = Clip | str | int | None
Route = File | Sequence[Sequence[float] | Mapping[str, Any]] | None
Unit = float | str
Amounts = float | Mapping[str, float] | None
NEEDS_POINTS = "A path needs at least two points, each (x, y) or (x, y, z)."

_Settings = TypeVar("_Settings")
_Word = TypeVar("_Word", bound=StrEnum)


def choice_of(kind: type[_Word], word: Any) -> _Word:
    try:
        return kind(word)
    except ValueError:
        raise GaitError(f"{word!r} is not one of {', '.join(member.value for member in kind)}.") from None


def chosen_clip(
    project: Project, clip: ClipChoice, choose: Callable[[Project, str | int | None], Clip] = choose_clip
) -> tuple[Project, Clip]:
    if isinstance(clip, Clip):
        return project.with_clip(clip), clip
    return project, choose(project, clip)


def read_options(
    unit: Unit | Mapping[File, Unit] | None, up: str | Mapping[File, str] | None, *inputs: object
) -> ReadOptions:
    def size(given: Unit) -> float:
        if (
            not MIN_UNIT_METRES
            <= (metres := UNITS.get(given, 0.0) if isinstance(given, str) else given)
            <= MAX_UNIT_METRES
        ):
            raise GaitError(f"`unit` is one of {', '.join(UNITS)} or a number of metres, not {given!r}.")
        return metres

    def axis(given: str) -> str:
        if given not in ("y", "z"):
            raise GaitError(f"`up` is y or z, not {given!r}.")
        return given

    def split(given: Any, read: Callable[[Any], Any]) -> tuple[Any, dict[str, Any]]:
        if not isinstance(given, Mapping):
            return None if given is None else read(given), {}
        for name in given:
            if not any(isinstance(each, Path | str) and names_file(str(name), Path(each)) for each in inputs):
                raise GaitError(f"A unit or an up axis is given for {name}, which this call does not read.")
        return None, {str(name): read(value) for name, value in given.items()}

    (metres, units), (upwards, ups) = split(unit, size), split(up, axis)
    return ReadOptions(metres, upwards, units=units, ups=ups)


def natural_style(natural: bool | str | Mapping[str, float] | None) -> NaturalStyle | None:
    if isinstance(natural, Mapping):
        return with_settings(NaturalStyle(), dict(natural))
    if isinstance(natural, str) and natural not in STYLES:
        raise GaitError(f"There is no style {natural}. Choose one of {', '.join(STYLES)}.")
    return STYLES[natural if isinstance(natural, str) else "plain"] if natural else None


def waypoint_of(point: Sequence[float] | Mapping[str, Any]) -> Waypoint:
    given: dict[str, Any] = dict(point) if isinstance(point, Mapping) else {"position": point}
    if len(place := given.pop("position", ())) not in (2, 3):
        raise GaitError(NEEDS_POINTS)
    x, y, z = (*map(float, place), 0.0)[:3]
    return paths.checked_point(with_settings(Waypoint((x, y, z)), given))


def with_settings(settings: _Settings, changes: dict[str, Any]) -> _Settings:
    record: Any = settings
    known = [entry.name for entry in fields(record)]
    if unknown := changes.keys() - known:
        raise TypeError(f"There is no setting {min(unknown)}. The settings are {', '.join(known)}.")
    return replace(
        record, **{name: tuple(value) if isinstance(value, list) else value for name, value in changes.items()}
    )


def frame_rate(rate: float | None) -> Fraction | None:
    if rate is not None and not MIN_FPS <= rate <= MAX_FPS:
        raise GaitError(f"{rate} is not a rate from {float(MIN_FPS):g} to {MAX_FPS} a second.")
    return None if rate is None else exact_rate(float(rate), 5e-5)

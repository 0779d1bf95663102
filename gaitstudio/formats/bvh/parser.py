"""The text of a BVH file as joints and a table of numbers, still in the file's own units."""

import re
from dataclasses import dataclass, field

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.bvh.numbers import read_numbers
from gaitstudio.formats.text import quoted
from gaitstudio.limits import MAX_MAGNITUDE, MAX_NESTING, check_frames, check_joints
from gaitstudio.maths.arrays import Floats

CHANNELS = {
    axis + kind: (kind, index) for kind in ("position", "rotation", "scale") for index, axis in enumerate("xyz")
}
EXPORT_AGAIN = "Export it again."
CUT_SHORT = "The file looks cut short; export it again."
_WORD = re.compile(r"(?:\s|(?:#|//)[^\n]*)*+([{}]|[^\s{}]*)")
_NAME = re.compile(r"[^\n]*?(?=\{\s*(?:\n|OFFSET\b)|\n|$)", re.IGNORECASE)
_TIMING = re.compile(r"\s*+Frames\s*+:?\s*+(\S++)\s++Frame\s*+Time\s*+:?\s*+(\S++)", re.IGNORECASE)


@dataclass
class Joint:
    name: str
    parent: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    tip: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: list[tuple[str, int, int]] = field(default_factory=list)  # kind, axis and column, in the file's order


@dataclass(frozen=True, eq=False)
class BvhFile:
    joints: list[Joint]
    values: Floats  # (frames, channels)
    frame_time: float
    frame_time_text: str
    warnings: list[str]


class _Tokens:
    def __init__(self, text: str, file_name: str) -> None:
        self.text, self.file_name, self.position = text, file_name, 0

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.position) + 1

    def error(self, problem: str, advice: str = EXPORT_AGAIN) -> GaitError:
        return GaitError(f"{self.file_name}, line {self.line}: {problem}. {advice}")

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def word(self) -> str:
        if not (found := self.take(_WORD)) or not found[1]:
            raise self.error("the file ends before its MOTION section", CUT_SHORT)
        return found[1]

    def expect(self, wanted: str) -> None:
        if (word := self.word()).upper() != wanted.upper():
            raise self.error(f"expected {wanted}, found {quoted(word)}")

    def number(self, word: str | None = None) -> float:
        word = word or self.word()
        if (value := _number(word)) is None:
            raise self.error(f"{quoted(word)} is not a usable number")
        return value


def parse(text: str, file_name: str) -> BvhFile:
    tokens = _Tokens(text, file_name)
    if tokens.word().upper() != "HIERARCHY":
        raise tokens.error(
            "a BVH file starts with HIERARCHY, and this one does not", "Export it again as BVH, in UTF-8."
        )
    joints, columns = _hierarchy(tokens)
    if (timing := tokens.take(_TIMING)) is None:
        raise tokens.error("MOTION is not followed by `Frames:` and `Frame Time:`", CUT_SHORT)
    declared, frame_time = tokens.number(timing[1]), tokens.number(timing[2])
    if declared < 0 or declared % 1 or frame_time < 0:
        raise tokens.error(f"{declared:g} frames of {frame_time:g} s are impossible")
    check_frames(declared, f"{file_name}, line {tokens.line - 1}", len(joints))
    values = _motion(tokens, int(declared), columns, len(joints))
    warnings = []
    if len(values) > declared:
        warnings.append(f"{file_name} declares {declared:,.0f} frames and holds {len(values):,}. All were read.")
    return BvhFile(joints, values, frame_time, timing[2], warnings)


def _hierarchy(tokens: _Tokens) -> tuple[list[Joint], int]:
    joints: list[Joint] = []
    open_joints: list[int] = []
    columns = 0
    while (keyword := (word := tokens.word()).upper()) != "MOTION":
        if keyword == ("JOINT" if open_joints else "ROOT"):
            name = tokens.take(_NAME)
            tokens.expect("{")
            joints.append(Joint(name[0].strip() if name else "", open_joints[-1] if open_joints else -1))
            open_joints.append(len(joints) - 1)
            check_joints(len(joints), tokens.file_name)
            if len(open_joints) > MAX_NESTING:
                raise tokens.error(f"joints nest more than {MAX_NESTING:,} deep")
        elif not open_joints:
            raise tokens.error(
                f"expected ROOT or MOTION, found {quoted(word)}", "Check the braces, or export it again."
            )
        elif keyword == "}":
            open_joints.pop()
        elif keyword == "OFFSET":
            joints[open_joints[-1]].offset = tokens.number(), tokens.number(), tokens.number()
        elif keyword == "CHANNELS":
            columns = _channels(tokens, joints[open_joints[-1]], columns)
        elif keyword in ("END", "ENDSITE"):
            tokens.take(_NAME)
            tokens.expect("{")
            tokens.expect("OFFSET")
            joints[open_joints[-1]].tip = tokens.number(), tokens.number(), tokens.number()
            tokens.expect("}")
        else:
            raise tokens.error(f"{quoted(word)} has no place in a joint", "Check the braces, or export it again.")
    if open_joints:
        raise tokens.error(f"the joint {quoted(joints[open_joints[-1]].name)} lacks its closing brace")
    if not joints:
        raise tokens.error("there is no ROOT joint")
    return joints, columns


def _channels(tokens: _Tokens, joint: Joint, column: int) -> int:
    count = tokens.number()
    if count not in range(len(CHANNELS) + 1) or joint.channels:
        raise tokens.error(f"the joint {quoted(joint.name)} cannot have these {count:g} channels")
    for offset in range(int(count)):
        if (word := tokens.word()).lower() not in CHANNELS:
            raise tokens.error(f"{quoted(word)} is not a channel such as Xposition or Zrotation")
        joint.channels.append((*CHANNELS[word.lower()], column + offset))
    return column + int(count)


def _motion(tokens: _Tokens, declared: int, columns: int, joints: int) -> Floats:
    body = tokens.text[tokens.position :]
    if not columns:
        return np.zeros((declared, 0))
    if "," in body:  # decimal commas, or commas between the values
        body = body.replace(",", " " if "." in body else ".")
    lines = body.split("\n")
    rows = [line for line in lines if line and not line.isspace()]
    values: Floats
    try:
        values = read_numbers(rows) if rows else np.zeros((0, columns))
    except ValueError:
        values = np.zeros((0, 0))
    if values.shape[1] != columns or not (np.abs(values) <= MAX_MAGNITUDE).all():
        values = _motion_by_line(tokens, lines, declared, columns)
    if len(values) < declared:
        place = f"{tokens.file_name}, line {tokens.line + len(lines) - 1}"
        raise GaitError(f"{place}: it ends after {len(values):,} of its {declared:,} frames. {CUT_SHORT}")
    check_frames(len(values), tokens.file_name, joints)
    return values


def _motion_by_line(tokens: _Tokens, lines: list[str], declared: int, columns: int) -> Floats:
    """The slow way, which finds the place of a fault and allows a frame to be spread over several lines."""
    rows = [
        (number, cells) for number, line in enumerate(lines, tokens.line) if (cells := line.partition("#")[0].split())
    ]
    spread = sum(len(cells) for _, cells in rows) == declared * columns and len(rows) != declared
    values: list[float] = []
    for frame, (number, cells) in enumerate(rows):
        place = f"{tokens.file_name}, line {number}"
        for cell in cells:
            if (value := _number(cell)) is None:
                raise GaitError(
                    f"{place}: {quoted(cell)} is not a usable number. Correct it, or export the file again."
                )
            values.append(value)
        if len(cells) != columns and not spread:
            advice = CUT_SHORT if frame == len(rows) - 1 and len(cells) < columns else EXPORT_AGAIN
            raise GaitError(f"{place}: frame {frame} has {len(cells)} values, the skeleton needs {columns}. {advice}")
    return np.array(values).reshape(-1, columns)


def _number(word: str) -> float | None:
    try:
        value = float(word.replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) <= MAX_MAGNITUDE else None

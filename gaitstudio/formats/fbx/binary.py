"""The container of binary FBX 7.4: a tree of named elements with typed values."""

import io
import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

VERSION = 7400
MAGIC = b"Kaydara FBX Binary  \x00\x1a\x00"
# Autodesk's reader checks the file id and the footer id against the creation time. These three belong together.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
END_OF_LIST = bytes(13)
ALWAYS_A_LIST = ("AnimationStack", "AnimationLayer")  # Autodesk's reader drops these if they end without one
MIN_DEFLATE_BYTES = 128  # bytes; smaller arrays grow when deflated
ARRAY_CODES = {np.dtype("<f4"): b"f", np.dtype("<f8"): b"d", np.dtype("<i4"): b"i", np.dtype("<i8"): b"l"}
_HEAD, _END, _ARRAY = struct.Struct("<IIIB"), struct.Struct("<I"), struct.Struct("<cIII")
_INT, _LONG, _DOUBLE, _SIZED = (struct.Struct(f"<c{code}") for code in "iqdI")


class Long(int):
    """A 64-bit integer: an id or a time. A plain int is written in 32 bits."""


@dataclass(slots=True)
class Element:
    name: str
    values: tuple[Any, ...] = ()
    children: list["Element | Copy"] = field(default_factory=list)

    def add(self, name: str, *values: Any) -> "Element":
        self.children.append(child := Element(name, values))
        return child

    def fields(self, **values: Any) -> "Element":
        """Add one child with one value for each keyword, and return this element."""
        self.children += [Element(name, (value,)) for name, value in values.items()]
        return self

    def properties(self, *rows: tuple[Any, ...]) -> "Element":
        """Add a property table, whose rows are: name, type, label, flags, values. Returns the table."""
        table = self.add("Properties70")
        table.children += [Element("P", row) for row in rows]
        return table


class Slot(NamedTuple):
    """A value in which the copies of a template differ."""

    number: int  # among a copy's values
    like: Long | float | np.ndarray  # an array is of float32, and a copy gives its bytes


class Template:
    """Elements that are encoded once for many copies. Curves are most of a file's elements, and are much alike."""

    def __init__(self, elements: Sequence["Element | Copy"]) -> None:
        encoder = _Encoder()
        encoder.write(elements)
        content, self._ends = encoder.out.getvalue(), [end for _, end in encoder.ends]
        gaps = [(start, "I", index) for index, (start, _) in enumerate(encoder.ends)]
        for stop, (number, like) in encoder.slots:
            code = f"{like.nbytes}s" if isinstance(like, np.ndarray) else "q" if isinstance(like, Long) else "d"
            gaps.append((stop - struct.calcsize(code), code, len(self._ends) + number))
        layout, order, done, self._between = "<", [], 0, list[bytes]()
        for start, code, index in sorted(gaps):
            self._between.append(content[done:start])
            layout += f"{start - done}s{code}"
            order += [len(self._between) - 1, len(gaps) + 1 + index]
            done = start + struct.calcsize(f"<{code}")
        self._between.append(content[done:])
        self._layout, self._in_order = struct.Struct(f"{layout}{len(content) - done}s"), itemgetter(*order, len(gaps))

    def filled(self, start: int, values: tuple[Any, ...]) -> bytes:
        """A copy for that place in the file, from whose beginning each element counts its end."""
        return self._layout.pack(*self._in_order((*self._between, *[start + end for end in self._ends], *values)))


class Copy(NamedTuple):
    template: Template
    values: tuple[Any, ...]


def encode(document: Element) -> bytes:
    encoder = _Encoder()
    out = encoder.out
    out.write(MAGIC + struct.pack("<I", VERSION))
    encoder.write(document.children)
    out.write(END_OF_LIST + FOOTER_ID + bytes(4))
    out.write(bytes(16 - out.tell() % 16) + struct.pack("<I", VERSION) + bytes(120) + FOOTER_MAGIC)
    return out.getvalue()


class _Encoder:
    def __init__(self) -> None:
        self.out = io.BytesIO()
        self.ends: list[tuple[int, int]] = []  # where each element starts and ends
        self.slots: list[tuple[int, Slot]] = []  # with where each ends

    def write(self, elements: Sequence[Element | Copy]) -> None:
        out = self.out
        for element in elements:
            start = out.tell()
            if isinstance(element, Copy):
                out.write(element.template.filled(start, element.values))
                continue
            name, values = element.name.encode(), b""
            first = start + _HEAD.size + len(name)
            for value in element.values:
                values += _encoded(value)
                if type(value) is Slot:
                    self.slots.append((first + len(values), value))
            out.write(_HEAD.pack(first + len(values), len(element.values), len(values), len(name)) + name + values)
            if element.children or not element.values or element.name in ALWAYS_A_LIST:
                self.write(element.children)
                out.write(END_OF_LIST)
                _END.pack_into(out.getbuffer(), start, out.tell())
            self.ends.append((start, out.tell()))


def _encoded(value: Any) -> bytes:
    return _ENCODERS[type(value)](value)


def _sized(code: bytes, content: bytes) -> bytes:
    return _SIZED.pack(code, len(content)) + content


def _array(values: np.ndarray) -> bytes:
    code, raw = ARRAY_CODES[values.dtype], values.tobytes()
    packed = len(raw) >= MIN_DEFLATE_BYTES and code != b"f"  # keys' values take long to shrink by a tenth
    raw = zlib.compress(raw, 1) if packed else raw
    return _ARRAY.pack(code, values.size, packed, len(raw)) + raw


_ENCODERS: dict[type, Callable[[Any], bytes]] = {
    str: lru_cache(1000)(lambda text: _sized(b"S", text.encode(errors="backslashreplace"))),
    bytes: partial(_sized, b"R"),
    bool: lambda value: b"CT" if value else b"CF",
    int: partial(_INT.pack, b"I"),
    Long: partial(_LONG.pack, b"L"),
    float: partial(_DOUBLE.pack, b"D"),
    np.ndarray: _array,
    Slot: lambda slot: _encoded(slot.like),
}

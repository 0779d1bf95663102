"""The container of binary FBX 7.4: a tree of named elements with typed values."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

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
    children: list["Element"] = field(default_factory=list)

    def add(self, name: str, *values: Any) -> "Element":
        self.children.append(Element(name, values))
        return self.children[-1]

    def fields(self, **values: Any) -> "Element":
        """Add one child with one value for each keyword, and return this element."""
        self.children += [Element(name, (value,)) for name, value in values.items()]
        return self

    def properties(self, *rows: tuple[Any, ...]) -> "Element":
        """Add a property table, whose rows are: name, type, label, flags, values. Returns the table."""
        table = self.add("Properties70")
        table.children += [Element("P", row) for row in rows]
        return table


def encode(document: Element) -> bytes:
    out = bytearray(MAGIC + struct.pack("<I", VERSION))
    _write(out, document.children, _encoders())
    out += END_OF_LIST + FOOTER_ID + bytes(4)
    out += bytes(16 - len(out) % 16)
    return bytes(out + struct.pack("<I", VERSION) + bytes(120) + FOOTER_MAGIC)


def _write(out: bytearray, elements: list[Element], encoders: dict[type, Callable[[Any], bytes]]) -> None:
    for element in elements:
        start, name = len(out), element.name.encode()
        values = b"".join([encoders[type(value)](value) for value in element.values])
        out += _HEAD.pack(start + _HEAD.size + len(name) + len(values), len(element.values), len(values), len(name))
        out += name
        out += values
        if element.children or not element.values or element.name in ALWAYS_A_LIST:
            _write(out, element.children, encoders)
            out += END_OF_LIST
            _END.pack_into(out, start, len(out))


def _encoders() -> dict[type, Callable[[Any], bytes]]:
    """One document's encoders, by type. Most of its strings repeat, and its curves share their arrays of times."""
    arrays: dict[int, bytes] = {}

    def array(values: np.ndarray) -> bytes:
        if id(values) not in arrays:
            arrays[id(values)] = _array(values)
        return arrays[id(values)]

    return {
        str: cache(lambda text: _sized(b"S", text.encode(errors="backslashreplace"))),
        bytes: lambda value: _sized(b"R", value),
        bool: lambda value: b"CT" if value else b"CF",
        int: partial(_INT.pack, b"I"),
        Long: partial(_LONG.pack, b"L"),
        float: partial(_DOUBLE.pack, b"D"),
        np.ndarray: array,
    }


def _sized(code: bytes, content: bytes) -> bytes:
    return _SIZED.pack(code, len(content)) + content


def _array(values: np.ndarray) -> bytes:
    code, raw = ARRAY_CODES[values.dtype], values.tobytes()
    packed = len(raw) >= MIN_DEFLATE_BYTES and code != b"f"  # keys' values take long to shrink by a tenth
    raw = zlib.compress(raw, 1) if packed else raw
    return _ARRAY.pack(code, values.size, packed, len(raw)) + raw

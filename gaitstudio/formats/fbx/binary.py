"""The container of binary FBX 7.4: a tree of named elements with typed values."""

import struct
import zlib
from dataclasses import dataclass, field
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
ARRAY_CODES = {"float32": b"f", "float64": b"d", "int32": b"i", "int64": b"l"}


class Long(int):
    """A 64-bit integer: an id or a time. A plain int is written in 32 bits."""


@dataclass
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
    for element in document.children:
        _write(out, element)
    out += END_OF_LIST + FOOTER_ID + bytes(4)
    out += bytes(16 - len(out) % 16)
    return bytes(out + struct.pack("<I", VERSION) + bytes(120) + FOOTER_MAGIC)


def _write(out: bytearray, element: Element) -> None:
    start, name = len(out), element.name.encode()
    values = b"".join(map(_value, element.values))
    out += struct.pack("<IIIB", 0, len(element.values), len(values), len(name)) + name + values
    for child in element.children:
        _write(out, child)
    if element.children or not element.values or element.name in ALWAYS_A_LIST:
        out += END_OF_LIST
    struct.pack_into("<I", out, start, len(out))


def _value(value: Any) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return b"S" + struct.pack("<I", len(text)) + text
    if isinstance(value, bool):
        return b"CT" if value else b"CF"
    if isinstance(value, int):
        return b"L" + struct.pack("<q", value) if isinstance(value, Long) else b"I" + struct.pack("<i", value)
    if isinstance(value, float):
        return b"D" + struct.pack("<d", value)
    if isinstance(value, bytes):
        return b"R" + struct.pack("<I", len(value)) + value
    raw = np.ascontiguousarray(value, value.dtype.newbyteorder("<")).tobytes()
    packed = len(raw) >= MIN_DEFLATE_BYTES
    raw = zlib.compress(raw, 1) if packed else raw
    return ARRAY_CODES[value.dtype.name] + struct.pack("<III", value.size, packed, len(raw)) + raw

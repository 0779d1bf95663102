"""Between the model and JSON, led by the model's type hints, so that a new field is saved with no work here."""

import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

ALIGNMENT = 8
ARRAY_TYPES = frozenset({"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"})
_ARRAY_KINDS = {np.floating: "f", np.integer: "iu", np.bool_: "b"}


class DecodeError(Exception):
    """A value is not what its place calls for. `place` grows as the error rises."""

    def __init__(self, problem: str) -> None:
        self.problem, self.place = problem, ""


class UnknownField(DecodeError):
    """The model has no such field."""


@dataclass
class Store:
    """The arrays and files that the JSON refers to by number. Equal arrays are stored once."""

    arrays: list[NDArray[Any]] = field(default_factory=list)
    files: list[bytes] = field(default_factory=list)
    converted: list[NDArray[Any]] = field(default_factory=list)  # kept alive, so that no id is used twice
    _by_identity: dict[int, int] = field(default_factory=dict)
    _by_content: dict[tuple[Any, ...], int] = field(default_factory=dict)

    def add_array(self, array: NDArray[Any]) -> int:
        if id(array) not in self._by_identity:
            portable = array.astype(array.dtype.newbyteorder("<"), copy=False)
            if portable.dtype.str not in ARRAY_TYPES:
                raise TypeError(f"an array of {array.dtype} cannot be saved")
            key = portable.dtype.str, portable.shape, portable.tobytes()
            self._by_identity[id(array)] = self._by_content.setdefault(key, len(self.arrays))
            if len(self._by_content) > len(self.arrays):
                self.arrays.append(portable)
        return self._by_identity[id(array)]

    def add_file(self, content: bytes) -> int:
        if content not in self.files:
            self.files.append(content)
        return self.files.index(content)

    def packed_arrays(self) -> tuple[list[list[Any]], bytes]:
        """Each array's type and shape, and their bytes end to end, padded to the alignment."""
        chunks = (content + bytes(-len(content) % ALIGNMENT) for _, _, content in self._by_content)
        return [[kind, *shape] for kind, shape, _ in self._by_content], b"".join(chunks)


def unpacked_arrays(table: Any, content: bytes) -> list[NDArray[Any]]:
    arrays: list[NDArray[Any]] = []
    position = 0
    for entry in _expect(table, list):
        kind, *shape = _expect(entry, list) or [None]
        if not isinstance(kind, str) or kind not in ARRAY_TYPES or any(type(n) is not int or n < 0 for n in shape):
            raise DecodeError(f"array {len(arrays)} has no usable type and shape")
        try:
            arrays.append(np.ndarray(shape, kind, content, position))
        except (TypeError, ValueError, OverflowError):
            raise DecodeError(f"array {len(arrays)} reaches past the end of the data") from None
        position += arrays[-1].nbytes + -arrays[-1].nbytes % ALIGNMENT
    return arrays


class Codec(NamedTuple):
    encode: Callable[[Any, Store], Any]
    decode: Callable[[Any, Store], Any]


@cache
def codec_for(hint: Any) -> Codec:
    """The codec for a type hint. Raises TypeError for a type that cannot be saved."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hasattr(origin, "__value__"):  # a `type` alias, as NDArray is in newer versions of numpy
        return codec_for(origin.__value__[arguments])
    if hint in _PLAIN:
        return _PLAIN[hint]
    if origin is np.ndarray:
        (scalar,) = get_args(arguments[1])
        return _array(_ARRAY_KINDS.get(get_origin(scalar) or scalar, "fiub"))
    if origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
        return _optional(codec_for(next(choice for choice in arguments if choice is not NoneType)))
    if origin in (Union, UnionType) and all(map(is_dataclass, arguments)):
        return _tagged(arguments)
    if origin is Literal:
        return _one_of({choice: choice for choice in arguments}, lambda value: value)
    if origin is tuple:
        return _tuple(arguments)
    if origin is frozenset:
        items = _tuple((arguments[0], ...))
        return Codec(
            lambda v, store: items.encode(sorted(v), store), lambda v, store: frozenset(items.decode(v, store))
        )
    if origin in (Mapping, dict) and arguments[0] is str:
        return _mapping(codec_for(arguments[1]))
    if isinstance(hint, type) and issubclass(hint, Enum):
        return _one_of(dict(hint.__members__), lambda value: hint(value).name)
    if isinstance(hint, type) and is_dataclass(hint):
        return _record(hint)
    raise TypeError(f"a field of the type {hint} cannot be saved")


def _expect(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise DecodeError(f"expected {kinds[0].__name__}, found {type(value).__name__}")
    return value


def _within(place: str, codec: Codec, value: Any, store: Store) -> Any:
    try:
        return codec.decode(value, store)
    except DecodeError as mismatch:
        mismatch.place = f"/{place}{mismatch.place}"
        raise


def _numbered(items: list[Any], number: Any) -> Any:
    if not 0 <= _expect(number, int) < len(items):
        raise DecodeError(f"it refers to item {number} of {len(items)}")
    return items[number]


def _decode_float(value: Any, _: Store) -> float:
    if value not in ("inf", "-inf", "nan") and abs(_expect(value, float, int)) > 1.7e308:
        raise DecodeError("the number is too large")
    return float(value)


def _decode_fraction(value: Any, _: Store) -> Fraction:
    if len(_expect(value, list)) != 2 or not all(0 < _expect(part, int) < 2**128 for part in value):
        raise DecodeError("expected a numerator and a denominator above 0")
    return Fraction(*value)


_PLAIN = {
    bool: Codec(lambda value, _: bool(value), lambda value, _: _expect(value, bool)),
    int: Codec(lambda value, _: int(value), lambda value, _: _expect(value, int)),
    str: Codec(lambda value, _: str(value), lambda value, _: _expect(value, str)),
    float: Codec(lambda value, _: float(value) if math.isfinite(value) else str(float(value)), _decode_float),
    Fraction: Codec(lambda value, _: list(map(int, Fraction(value).as_integer_ratio())), _decode_fraction),
    bytes: Codec(lambda value, store: store.add_file(value), lambda value, store: _numbered(store.files, value)),
}


def _array(kinds: str) -> Codec:
    def encode(value: NDArray[Any], store: Store) -> int:
        if value.dtype.kind not in kinds:  # whole numbers where floats were promised: it must still load
            store.converted.append(value := value.astype({"f": float, "iu": int, "b": bool}[kinds]))
        return store.add_array(value)

    def decode(value: Any, store: Store) -> Any:
        array = _numbered(store.arrays, value)
        if array.dtype.kind not in kinds or not array.ndim:
            raise DecodeError(f"array {value} has the wrong type")
        return array

    return Codec(encode, decode)


def _optional(codec: Codec) -> Codec:
    return Codec(
        lambda value, store: None if value is None else codec.encode(value, store),
        lambda value, store: None if value is None else codec.decode(value, store),
    )


def _tagged(kinds: tuple[type, ...]) -> Codec:
    """One of several records, with the name of its class as its `type`."""
    records = {kind.__name__: _record(kind) for kind in kinds}
    tag = _one_of(records, str)

    def encode(value: Any, store: Store) -> Any:
        return {"type": type(value).__name__, **records[type(value).__name__].encode(value, store)}

    def decode(items: Any, store: Store) -> Any:
        rest = dict(_expect(items, dict))
        return _within("type", tag, rest.pop("type", ""), store).decode(rest, store)

    return Codec(encode, decode)


def _one_of(choices: dict[Any, Any], spell: Callable[[Any], Any]) -> Codec:
    spellings = {choice: spell(choice) for choice in choices.values()}

    def decode(value: Any, _: Store) -> Any:
        if _expect(value, str, int) not in choices:
            raise DecodeError(f"expected one of {', '.join(map(str, choices))}")
        return choices[value]

    return Codec(lambda value, _: spellings[value], decode)


def _tuple(hints: tuple[Any, ...]) -> Codec:
    any_length = hints[-1] is ...
    codecs = [codec_for(hint) for hint in hints if hint is not ...]

    def paired(values: Any) -> Any:
        return zip(codecs * len(values) if any_length else codecs, values, strict=True)

    def decode(values: Any, store: Store) -> tuple[Any, ...]:
        if len(_expect(values, list)) != len(codecs) and not any_length:
            raise DecodeError(f"expected {len(codecs)} items")
        return tuple(_within(str(index), codec, value, store) for index, (codec, value) in enumerate(paired(values)))

    return Codec(lambda values, store: [codec.encode(value, store) for codec, value in paired(values)], decode)


def _mapping(codec: Codec) -> Codec:
    return Codec(
        lambda items, store: {key: codec.encode(value, store) for key, value in items.items()},
        lambda items, store: {key: _within(key, codec, value, store) for key, value in _expect(items, dict).items()},
    )


def _record(kind: type) -> Codec:
    hints = get_type_hints(kind)
    saved = [entry for entry in fields(kind) if entry.init]
    codecs = {entry.name: codec_for(hints[entry.name]) for entry in saved}
    needed = {entry.name for entry in saved if entry.default is MISSING and entry.default_factory is MISSING}

    def decode(items: Any, store: Store) -> Any:
        if unknown := _expect(items, dict).keys() - codecs.keys():
            raise UnknownField(f"a field named {min(unknown)[:60]!r}")
        if missing := needed - items.keys():
            raise DecodeError(f"{min(missing)} is missing")
        return kind(**{name: _within(name, codecs[name], value, store) for name, value in items.items()})

    return Codec(
        lambda value, store: {name: codec.encode(getattr(value, name), store) for name, codec in codecs.items()}, decode
    )

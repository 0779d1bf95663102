"""Deep comparison of the model, whose classes compare by identity because they hold arrays."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

import numpy as np


def same(a: object, b: object) -> bool:
    """Equal in every field, key and element, and in the order of every mapping. NaN equals NaN."""
    return difference(a, b) is None


def difference(a: object, b: object, place: str = "") -> str | None:
    """Where the two first differ, such as `.clips['Walk'].end`, or None if they are the same."""
    if a is b:
        return None
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        both = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        return None if both and np.array_equal(np.asarray(a), np.asarray(b), equal_nan=True) else place
    if is_dataclass(a) and type(a) is type(b):
        pairs = [(f".{field.name}", getattr(a, field.name), getattr(b, field.name)) for field in fields(a)]
    elif isinstance(a, Mapping) and isinstance(b, Mapping) and list(a) == list(b):
        pairs = [(f"[{key!r}]", a[key], b[key]) for key in a]
    elif isinstance(a, tuple | list) and isinstance(b, tuple | list) and len(a) == len(b):
        pairs = [(f"[{index}]", *pair) for index, pair in enumerate(zip(a, b, strict=True))]
    elif isinstance(a, Mapping | tuple | list):
        return place
    else:
        return None if a == b or (a != a and b != b) else place
    for step, left, right in pairs:
        if (found := difference(left, right, place + step)) is not None:
            return found
    return None


def fingerprint(value: object) -> bytes:
    """A hash of a record of the model, which saving and opening does not change."""
    digest = hashlib.sha256()
    _feed(value, digest.update)
    return digest.digest()


def _feed(value: Any, feed: Callable[[bytes], None]) -> None:
    if isinstance(value, Mapping | frozenset):
        value = list(value.items()) if isinstance(value, Mapping) else sorted(value)
    feed(b"[")
    for item in value if isinstance(value, tuple | list) else [getattr(value, field.name) for field in fields(value)]:
        if isinstance(item, np.ndarray):
            feed(b"%d %d:%b" % (item.ndim, item.nbytes, item.tobytes()))
        elif isinstance(item, int | float | np.number):
            feed(b"%r," % float(item))
        elif item is None or isinstance(item, str | bytes | Fraction):
            feed(b"%r," % item)
        else:
            _feed(item, feed)
    feed(b"]")

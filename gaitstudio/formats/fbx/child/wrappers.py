"""Safe use of ufbx's Python wrapper, and plain values from it.

The wrapper hands out references that it does not own, so every object passes through `keep` and is never freed.
"""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any

Record = tuple[str, dict[str, Any]]

_kept: list[Any] = []


def keep(wrapper: Any) -> Any:
    _kept.append(wrapper)
    return wrapper


def items(wrappers: Any) -> list[Any]:
    return [keep(wrappers[index]) for index in range(len(keep(wrappers)))]


def numbers(rows: Iterable[Iterable[float]]) -> list[float]:
    return list(chain.from_iterable(rows))


def packed(rows: Iterable[Iterable[float]]) -> bytes:
    return array("d", chain.from_iterable(rows)).tobytes()


def integers(values: Any) -> bytes:
    return array("q", keep(values)).tobytes()


def file_objects(scene: Any, kind: str) -> list[Any]:
    """The file's own records of one kind, in the order in which ufbx lists what it made of them."""
    objects = keep(keep(scene.dom_root).find("Objects"))
    return [] if objects is None else [each for each in items(objects.children) if each.name == kind]

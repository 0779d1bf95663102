"""A script's word for one of several choices."""

from enum import StrEnum
from typing import Any, TypeVar

from gaitstudio.errors import GaitError

_Word = TypeVar("_Word", bound=StrEnum)


def choice_of(kind: type[_Word], word: Any) -> _Word:
    try:
        return kind(word)
    except ValueError:
        raise GaitError(f"{word!r} is not one of {', '.join(member.value for member in kind)}.") from None

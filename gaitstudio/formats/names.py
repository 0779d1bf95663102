"""Makes names from files printable and distinct, and finds a clip by name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")  # marks that come along with pasted text


def printable(name: str) -> str:
    """The name without line breaks, terminal escapes or halves of characters."""
    return _UNPRINTABLE.sub("_", name)


def as_it_looks(name: str) -> str:
    """Equal for names that differ only by the kind of space, an invisible mark, or how an accent is stored."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())


def distinct_names(names: Sequence[str], fallbacks: Iterable[str]) -> list[str]:
    """The first holder of a name keeps it, later ones are numbered, and the nameless take their fallback."""
    names = [printable(name).strip() for name in names]
    taken, given, numbers, result = set(names), set(), dict[str, int](), []
    for name, fallback in zip(names, fallbacks, strict=False):
        if not name or name in given:
            stem = name = name or fallback
            while name in taken:
                numbers[stem] = numbers.get(stem, 1) + 1
                name = f"{stem}_{numbers[stem]}"
        taken.add(name)
        given.add(name)
        result.append(name)
    return result


def short_name(clip: str) -> str:
    """Without the armature's name, which Blender's FBX puts before that of each clip."""
    return clip.rpartition("|")[2] or clip


def clip_position(names: Sequence[str], wanted: str) -> int | None:
    """Where a clip is, asked for by name, by index from 0, in another letter case, or without its `Armature|`."""
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal() and len(wanted) < 10 and int(wanted) < len(names):
        return int(wanted)
    alike = [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
    alike = alike or [index for index, name in enumerate(names) if short_name(name).casefold() == wanted.casefold()]
    return alike[0] if len(alike) == 1 else None

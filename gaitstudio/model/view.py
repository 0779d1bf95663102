"""Where the user was in a project. It is saved beside the project, and never undone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    walk: str | None = None
    clip: str | None = None
    frame: float = 0.0
    preview_range: tuple[float, float] | None = None
    solo: frozenset[str] = frozenset()

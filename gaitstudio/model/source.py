"""The file that a character came from, kept so that it can be written back whole."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gaitstudio.model.skin import Skin


@dataclass(frozen=True, eq=False)
class Source:
    file_name: str
    format: str  # an id in the table of formats
    content: bytes
    unit: float = 1.0  # metres per file unit
    up: str = "y"  # "y" or "z"
    guessed: bool = False  # the format states no unit or axis, and the user has not either
    attachments: Mapping[str, bytes] = field(default_factory=dict)  # files that the content refers to, by URI
    details: Mapping[str, str] = field(default_factory=dict)  # whatever else the format's writer needs from its reader
    # The meshes that no joint moves, with their vertices in our world. Their slots mean nothing.
    static_meshes: Skin | None = None

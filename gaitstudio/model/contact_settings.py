"""What the contact engine is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gaitstudio.curves.curve import Curve


@dataclass(frozen=True)
class ContactSettings:
    rate: float = 30.0  # samples per second


@dataclass(frozen=True)
class ClipContacts:
    """What one clip remembers about its contacts."""

    replaced: Mapping[str, Curve | None] = field(default_factory=dict)  # each baked curve's predecessor, for Revert

"""Where the user was in a project. It is saved beside the project, and never undone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Display:
    """What the user has switched on in the viewport."""

    mesh: bool = True
    skeleton: bool = False  # through the mesh. Without a mesh it is always drawn
    controls: bool = True
    path: bool = True
    footprints: bool = True
    terrain: bool = True
    see_through: bool = False  # the terrain hides nothing
    cutaway: bool = True  # of what hides the active actor
    storey: float | None = None  # the height above which the set is hidden
    edges: bool = True
    roles: bool = False  # each in its colour
    grid: bool = True
    shadow: bool = True
    onion_skins: bool = False
    trails: bool = False


@dataclass(frozen=True)
class Viewpoint:
    """Of the viewport, or of one half of it."""

    target: tuple[float, float, float]
    distance: float
    yaw: float
    pitch: float
    orthographic: bool = False
    following: bool = False
    through: str | None = None  # the camera that is looked through; "" is the cuts


@dataclass(frozen=True)
class Viewing:
    viewpoints: tuple[Viewpoint, ...]
    display: Display = Display()


@dataclass(frozen=True)
class View:
    walk: str | None = None
    clip: str | None = None
    frame: float = 0.0
    preview_range: tuple[float, float] | None = None
    solo: frozenset[str] = frozenset()
    viewing: Viewing | None = None

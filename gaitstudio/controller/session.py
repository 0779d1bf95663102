"""What the user is looking at. It is no part of the project."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from gaitstudio.maths.arrays import Ints


class EditorView(Enum):
    DOPE_SHEET = auto()
    GRAPH = auto()
    BOTH = auto()


@dataclass(frozen=True, eq=False)
class Selection:
    keys: Mapping[str, Ints] = field(default_factory=dict)  # key ids, by channel of the edited clip
    handles: Mapping[str, Ints] = field(default_factory=dict)  # of those keys, as `edits.handles.handle_ids` gives
    channels: frozenset[str] = frozenset()
    targets: frozenset[str] = frozenset()  # joints and controls
    path_points: frozenset[int] = frozenset()
    objects: frozenset[tuple[str, str]] = frozenset()  # of one set: its name, and each one's
    step_key: tuple[str, float] | None = None  # a foot control, and the frame of one of its keys in the shot


@dataclass(frozen=True, eq=False)
class Session:
    """The viewport shows `walk` if there is one, else `clip`. The editors show `clip`, or else the shot."""

    walk: str | None = None
    clip: str | None = None  # with a walk: one of its cycles, its path's or a layer's keys, or its step curve
    camera: str | None = None  # with a walk, and in place of a clip: the camera whose keys the editors show
    layer: str | None = None  # of the walk
    selection: Selection = field(default_factory=Selection)
    preview_range: tuple[float, float] | None = None  # in the editors' frames
    solo: frozenset[str] = frozenset()  # if any, the only channels that the editors show
    search: str = ""  # the words that a channel's name must hold to be listed
    only_selected: bool = False  # whether only the selected joints' channels are listed
    editor_view: EditorView = EditorView.DOPE_SHEET
    loop: bool = True
    speed: float = 1.0  # of playing
    auto_key: bool = False
    show_seconds: bool = False
    keymap: str = "blender"  # or "maya": it chooses the shortcuts and the mouse navigation

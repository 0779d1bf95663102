"""The channel tree's rows, and which channels the editors show."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.events import Event
from gaitstudio.controller.session import EditorView, Selection
from gaitstudio.model.channels import AXES, split_channel
from gaitstudio.model.rig import BODY_CONTROL, Rig

SUMMARY = "summary"
MIN_PREFIX_SHARE = 0.8
_PART_ORDER = list(AXES)
_PREFIX = re.compile(r".*[:|](?=.)|[^_ -]+[_ -](?=.)")


class RowKind(Enum):
    SUMMARY = auto()
    FOOT = auto()
    CONTROL = auto()
    JOINT = auto()
    CHANNEL = auto()


@dataclass(frozen=True, eq=False)
class Row:
    """A line of the tree. A key on it stands for the keys of all its `channels` on that frame."""

    id: str
    label: str
    kind: RowKind
    channels: tuple[str, ...]
    target: str = ""
    depth: int = 0
    children: tuple["Row", ...] = ()


def build_rows(rig: Rig, names: Sequence[str]) -> list[Row]:
    """The summary, the feet part by part, the body and other controls, plain channels, and then the joints."""
    targets: dict[str, dict[str, list[str]]] = {}
    plain = []
    for name in names:
        target, part, _ = split_channel(name)
        if part:
            targets.setdefault(target, {}).setdefault(part, []).append(name)
        else:
            plain.append(Row(f"channel:{name}", name, RowKind.CHANNEL, (name,)))
    joints = rig.skeleton.indices
    controls = [target for target in targets if target not in joints]
    named_feet = [control for control in controls if "foot" in control.lower()]
    feet = [foot for foot in dict.fromkeys([*(leg.control for leg in rig.legs), *named_feet]) if foot in targets]
    rows = [
        _part_row(foot, part, targets[foot][part], RowKind.FOOT)
        for part in _PART_ORDER
        for foot in feet
        if part in targets[foot]
    ]
    for control in sorted((name for name in controls if name not in feet), key=lambda name: name != BODY_CONTROL):
        rows += [_part_row(control, part, targets[control][part], RowKind.CONTROL) for part in _parts(targets[control])]
    rows += plain
    prefix = shared_prefix(rig.skeleton.names)
    rows += [_joint_row(joint, targets[joint], prefix) for joint in joints if joint in targets and joint not in feet]
    return [Row(SUMMARY, "Summary", RowKind.SUMMARY, tuple(names)), *rows] if rows else []


def shared_prefix(names: Sequence[str]) -> str:
    """The prefix of nearly all joints, such as `mixamorig:`, which would push their own names out of sight."""
    starts = Counter(match[0] for name in names if (match := _PREFIX.match(name)))
    prefix, count = starts.most_common(1)[0] if starts else ("", 0)
    return prefix if count >= MIN_PREFIX_SHARE * len(names) and count > 2 else ""


def _parts(parts: Iterable[str]) -> list[str]:
    return sorted(parts, key=_PART_ORDER.index)


def _part_row(target: str, part: str, names: list[str], kind: RowKind, depth: int = 0, prefix: str = "") -> Row:
    names = sorted(names, key=lambda name: AXES[part].index(name[-1]))
    axes = [Row(f"channel:{n}", f"{n[-1].upper()} {part}", RowKind.CHANNEL, (n,), target, depth + 1) for n in names]
    label = part if depth else f"{target.removeprefix(prefix)} > {part}"
    return Row(f"part:{target}.{part}", label, kind, tuple(names), target, depth, tuple(axes))


def _joint_row(joint: str, parts: dict[str, list[str]], prefix: str) -> Row:
    rows = [_part_row(joint, part, parts[part], RowKind.JOINT, int(len(parts) > 1), prefix) for part in _parts(parts)]
    if len(rows) == 1:
        return rows[0]
    channels = tuple(name for row in rows for name in row.channels)
    return Row(f"joint:{joint}", joint.removeprefix(prefix), RowKind.JOINT, channels, joint, 0, tuple(rows))


def with_descendants(rows: Iterable[Row], expanded: frozenset[str] | None = None) -> Iterator[Row]:
    """Each row, followed by those under it if it is expanded. None expands them all."""
    for row in rows:
        yield row
        if row.children and (expanded is None or row.id in expanded):
            yield from with_descendants(row.children, expanded)


def highlighted_channels(selection: Selection, names: Iterable[str]) -> list[str]:
    """The channels chosen in the tree, unless other joints have since been picked in the viewport: then theirs."""
    chosen = [name for name in names if name in selection.channels]
    if not selection.targets or any(split_channel(name).target in selection.targets for name in chosen):
        return chosen
    return [name for name in names if split_channel(name).target in selection.targets]


class ChannelList:
    """The edited clip's channels after the search, "selected joints only" and solo. Its lists keep their identity."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.expanded: frozenset[str] = frozenset()
        self._graph_has_pointer = False
        self.changed: Event[[]] = Event()
        self._tree: list[Row] = []
        self._rows: list[Row] = []
        self._built_from: tuple[object, ...] = ()

    @property
    def search(self) -> str:
        return self._controller.session.search

    @property
    def only_selected(self) -> bool:
        return self._controller.session.only_selected

    @property
    def view(self) -> EditorView:
        return self._controller.session.editor_view

    @property
    def in_graph(self) -> bool:
        """Whether commands go to the graph. With both editors on show, they go to the one last pointed at."""
        return self._graph_has_pointer if self.view is EditorView.BOTH else self.view is EditorView.GRAPH

    def set_search(self, text: str) -> None:
        self._controller.set_session(search=text)
        self.changed.emit()

    def set_only_selected(self, only: bool) -> None:
        self._controller.set_session(only_selected=only)
        self.changed.emit()

    def set_view(self, view: EditorView) -> None:
        self._controller.set_session(editor_view=view)
        self.changed.emit()

    def point_at(self, graph: bool) -> None:
        if graph != self._graph_has_pointer:
            self._graph_has_pointer = graph
            self.changed.emit()

    def expand(self, rows: Iterable[Row], expand: bool) -> None:
        ids = {row.id for row in rows}
        self.expanded = self.expanded | ids if expand else self.expanded - ids
        self.changed.emit()

    def expand_all(self, expand: bool) -> None:
        self._refresh()
        self.expand(with_descendants(self._tree), expand)

    @property
    def rows(self) -> list[Row]:
        """The visible rows from the top, without those inside collapsed rows."""
        self._refresh()
        return self._rows

    @property
    def shown(self) -> Sequence[str]:
        """The channels whose keys the dope sheet shows."""
        rows = self.rows
        return self.channels_of(rows[0]) if rows else ()

    def channels_of(self, row: Row) -> Sequence[str]:
        solo = self._solo()
        return [name for name in row.channels if name in solo] if solo else row.channels

    @property
    def graphed(self) -> Sequence[str]:
        """The curves in the graph: the soloed, else the highlighted, else the controls' locations, else all.

        Under the dope sheet it also has the curves of whatever keys are selected there.
        """
        shown = self.shown
        if self._solo():
            return shown
        controls = (row for row in self._tree if row.kind in (RowKind.FOOT, RowKind.CONTROL))
        located = (name for row in controls if row.id.endswith(".location") for name in row.channels)
        chosen, keyed = self.highlighted or list(located) or shown, self._controller.session.selection.keys
        if self.view is EditorView.BOTH and not (names := set(chosen)).issuperset(keyed):
            return [name for name in shown if name in names or name in keyed]
        return chosen

    @property
    def editable(self) -> Sequence[str]:
        """What commands act on. A key that cannot be seen is never changed."""
        return self.graphed if self.in_graph else self.shown

    @property
    def highlighted(self) -> list[str]:
        return highlighted_channels(self._controller.session.selection, self.shown)

    def _solo(self) -> frozenset[str]:
        """Channels soloed in another clip hide nothing here."""
        solo, clip = self._controller.session.solo, self._controller.clip
        return solo if clip and not clip.curves.keys().isdisjoint(solo) else frozenset()

    def _refresh(self) -> None:
        clip, rig = self._controller.clip, self._controller.project.rig
        names = tuple(clip.curves) if clip else ()
        targets = self._controller.session.selection.targets if self.only_selected else None
        source = (names, rig, self.search, targets, self.expanded)
        if source == self._built_from:
            return
        self._built_from = source
        words = self.search.lower().replace(">", " ").split()
        listed = [
            name
            for name in names
            if all(word in name.lower() for word in words)
            and (targets is None or split_channel(name).target in targets)
        ]
        self._tree = build_rows(rig, listed)
        self._rows = list(with_descendants(self._tree, self.expanded))

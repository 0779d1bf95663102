"""Tools that show their result while their numbers are tuned, and end as one undo step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import radians

from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing, unlocked, update_keys
from gaitstudio.controller.keys.titles import count_keys
from gaitstudio.edits import key_tools
from gaitstudio.edits.key_selection import Keys, all_keys
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip

QUICK_KEYS = 5_000  # up to this many, every tool keeps up with a drag


@dataclass(frozen=True)
class Parameter:
    """The numbers are in the model's units."""

    label: str
    default: float
    minimum: float
    maximum: float
    step: float  # for each pixel of a drag; 1 makes it a whole number
    unit: str = ""


@dataclass(frozen=True)
class KeyTool:
    id: str
    title: str
    tip: str
    run: Callable[..., Clip]  # takes the clip, the keys and then each parameter
    parameters: tuple[Parameter, ...] = ()
    keys: tuple[str, ...] = ()
    needs_selection: bool = False
    by_target: bool = False  # it can be run on one joint after another, with progress
    at_playhead: bool = False  # it takes the frame after its parameters


TOOLS = (
    KeyTool(
        "reduce",
        "Reduce Keys",
        "Remove the keys that the shape can do without. Typed keys stay",
        key_tools.reduce_keys,
        (
            Parameter("Tolerance", 0.001, 0, 10, 0.00005, "mm"),
            Parameter("Angle", radians(0.25), 0, 1, radians(0.01), "°"),
        ),
        by_target=True,
    ),
    KeyTool(
        "gaussian",
        "Smooth (Gaussian)",
        "Average each key with its neighbours. Planted keys stay",
        key_tools.smooth_gaussian,
        (Parameter("Width", 1.0, 0.05, 100, 0.02, "frames"),),
        ("Alt+O",),
        by_target=True,
    ),
    KeyTool(
        "butterworth",
        "Smooth (Butterworth)",
        "Remove shaking that is faster than the cutoff, without delay. Planted keys stay",
        key_tools.smooth_butterworth,
        (Parameter("Cutoff", 5.0, 0.05, 500, 0.05, "Hz"), Parameter("Order", 2, 1, key_tools.MAX_FILTER_ORDER, 1)),
        by_target=True,
    ),
    KeyTool("euler", "Euler Filter", "Take flips and whole turns out of rotations", key_tools.euler_filter),
    KeyTool(
        "bake",
        "Bake to Frames",
        "Put a key on every frame between the first and the last",
        key_tools.bake_keys,
        (Parameter("Every", 1.0, 0.1, 1000, 0.05, "frames"),),
        ("Shift+Alt+O",),
    ),
    KeyTool(
        "blend",
        "Blend to Neighbour",
        "Draw the keys towards the one before (below 0) or the one after",
        key_tools.blend_to_neighbour,
        (Parameter("Blend", 0.5, -1, 1, 0.005, "%"),),
        needs_selection=True,
    ),
    KeyTool(
        "breakdown",
        "Breakdowner",
        "Key a pose at the playhead, part of the way from the key before to the key after",
        key_tools.breakdown,
        (Parameter("Towards next", 0.5, -0.5, 1.5, 0.005, "%"),),
        ("Alt+E",),
        at_playhead=True,
    ),
    KeyTool(
        "loop", "Make Loop", "Make the curves end as they begin, and repeat over the clip's range", key_tools.make_loop
    ),
    KeyTool(
        "hold", "Hold", "Pin every Jitter to its Extreme, so that a planted foot stands still", key_tools.hold_keys
    ),
)


class ToolRun:
    """One use of a tool: on the selected keys, else on all keys of the highlighted channels or of those in sight."""

    def __init__(self, editing: KeyEditing, tool: KeyTool) -> None:
        self._controller, self.tool = editing.controller, tool
        self._controller.cancel_gesture()
        self._clip = clip = editing.clip
        keys = editing.keys or ({} if tool.needs_selection else all_keys(clip, editing.chosen_channels))
        if not keys:
            raise GaitError(f"Select the keys for {tool.title} first.")
        self._frame = [editing.playhead] if tool.at_playhead else []
        self.keys: Keys = unlocked(clip, keys)
        self.gesture = self._controller.begin(tool.title)

    @property
    def slow(self) -> bool:
        return selecting.count(self.keys) > QUICK_KEYS

    def compute(
        self, values: Sequence[float], cancel: Cancel = never_cancel, progress: Callable[[float], object] = float
    ) -> Clip:
        """The clip with the tool applied. It touches nothing, so any thread may call it."""
        groups: dict[str, dict] = {}
        for name, ids in self.keys.items():
            groups.setdefault(split_channel(name).target if self.tool.by_target and self.slow else "", {})[name] = ids
        clip = self._clip
        for done, keys in enumerate(groups.values()):
            cancel()
            progress(done / len(groups))
            clip = self.tool.run(clip, keys, *values, *self._frame)
        return clip

    def show(self, result: Clip) -> None:
        update_keys(self._controller, self.gesture, lambda _: result)

    @property
    def summary(self) -> str:
        now = self._controller.clip or self._clip
        change = selecting.count(all_keys(now)) - selecting.count(all_keys(self._clip))
        outcome = (
            f"{abs(change):,} {'more' if change > 0 else 'fewer'}"
            if change
            else ""
            if now is not self._clip
            else "no change"
        )
        return count_keys(self.keys) + (f": {outcome}" if outcome else "")

"""What the editors call the kinds of keys, and how they describe a few keys in words."""

from enum import Enum

from gaitstudio.controller.keys.selecting import count
from gaitstudio.controller.keys.units import value_text
from gaitstudio.curves.curve import CycleMode, Easing, Extrapolation, HandleType, Interpolation, KeyType
from gaitstudio.curves.typed import orphan_jitters
from gaitstudio.edits.key_selection import Keys, chosen_keys
from gaitstudio.model.clip import Clip
from gaitstudio.rig.holds import closes

ORPHAN_TIP = "This Jitter has no Extreme before it, so it holds nothing."
MAX_LINES = 6


def _title(member: Enum) -> str:
    return member.name.replace("_", " ").title()


KEY_TYPES = {
    kind: _title(kind)
    for kind in (
        *(KeyType.KEYFRAME, KeyType.EXTREME, KeyType.JITTER),
        *(KeyType.BREAKDOWN, KeyType.MOVING_HOLD, KeyType.GENERATED),
    )
}
KEY_TYPE_TIPS = {
    KeyType.KEYFRAME: "A normal key. It frees a planted foot",
    KeyType.EXTREME: "Plants the foot here",
    KeyType.JITTER: "Holds the foot where the Extreme before it planted it",
}
INTERPOLATIONS = {
    Interpolation.CONSTANT: "Constant",
    Interpolation.LINEAR: "Linear",
    Interpolation.BEZIER: "Bezier",
    Interpolation.SINE: "Sinusoidal",
    Interpolation.QUAD: "Quadratic",
    Interpolation.CUBIC: "Cubic",
    Interpolation.QUART: "Quartic",
    Interpolation.QUINT: "Quintic",
    Interpolation.EXPO: "Exponential",
    Interpolation.CIRC: "Circular",
    Interpolation.BACK: "Back",
    Interpolation.BOUNCE: "Bounce",
    Interpolation.ELASTIC: "Elastic",
}
EASINGS = {easing: _title(easing) for easing in Easing} | {Easing.AUTO: "Automatic"}
HANDLE_TYPES = {
    HandleType.FREE: "Free",
    HandleType.ALIGNED: "Aligned",
    HandleType.VECTOR: "Vector",
    HandleType.AUTO: "Automatic",
    HandleType.AUTO_CLAMPED: "Auto Clamped",
}
EXTRAPOLATIONS = {kind: _title(kind) for kind in Extrapolation}
CYCLES = {
    CycleMode.NONE: "No Cycle",
    CycleMode.REPEAT: "Repeat",
    CycleMode.REPEAT_OFFSET: "Repeat with Offset",
    CycleMode.MIRROR: "Repeat Mirrored",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def count_keys(keys: Keys) -> str:
    where = next(iter(keys)) if len(keys) == 1 else counted(len(keys), "channel")
    return f"{counted(count(keys), 'key')} on {where}"


def describe_keys(clip: Clip, keys: Keys) -> str:
    """The tooltip for the keys of one frame."""
    lines, orphan = list[str](), False
    for name, curve, mask in chosen_keys(clip, keys):
        row = int(mask.argmax())
        kind = KeyType(curve.types[row])
        lines = lines or [f"Frame {curve.frames[row]:zg}"]
        lines.append(f"{name}: {value_text(name, curve.values[row])}, {KEY_TYPES[kind]}")
        orphan |= kind == KeyType.JITTER and row in orphan_jitters(curve, closes(curve))
    if len(lines) > MAX_LINES + 1:
        lines[MAX_LINES:] = [f"and {len(lines) - MAX_LINES} more"]
    if orphan:
        lines.append(ORPHAN_TIP)
    return "\n".join(lines)

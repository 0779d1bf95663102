"""What Godot needs beside a glTF, so that its import leaves the motion as it is."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import gcd, lcm
from pathlib import Path
from typing import Any

from gaitstudio.formats.gltf.container import LOOP, RATE, split_container
from gaitstudio.formats.rates import MAX_FPS, MIN_FPS, exact_rate
from gaitstudio.model.project import free_name

Settings = dict[str, Any]  # a Godot dictionary: its keys, and the values that are not dictionaries, stay as text

MAX_SHARED_FPS = 600  # has every frame of 24, 25, 30, 50 and 60. Godot stores this many keys a second
_LOOP_ENDING = re.compile(r"[-_$](loop_mode|loop|cycle)(?=[\d\s_]*$)|\$(loop_mode|loop|cycle)", re.IGNORECASE)
_NOT_IN_A_NAME = re.compile(r'[.:@/"%]')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[][(){}:,]|[^][(){}:,"]+', re.DOTALL)
_FPS = re.compile(r"^animation/fps=([\d.]+)", re.MULTILINE)
_SUBRESOURCES = re.compile(r"^_subresources=(?=\{)", re.MULTILINE)
_KEEP_TRACKS = "animation/remove_immutable_tracks="
_OURS = '"gait_studio"'  # what we last set. Godot rewrites the file, but keeps this among the subresources
_LOOP_MODE = '"settings/loop_mode"'
_NEW = f"""[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

animation/fps=30
{_KEEP_TRACKS}false
_subresources={{}}
"""


def import_file(path: Path, content: bytes) -> dict[Path, bytes]:
    """The file to write beside a glTF of this content, if any.

    Without it Godot thins and resamples the keys, so that planted feet slide, and repeats no loop.
    """
    animations = split_container(content, path.name, [])[0]["animations"]
    stated = {imported_name(each.get("name") or ""): each.get("extras") for each in animations}
    extras = {name: each for name, each in stated.items() if isinstance(each, dict)}
    rates = [each[RATE] for each in extras.values() if type(each.get(RATE)) in (int, float)]
    fps = _shared_rate([exact_rate(rate, 1e-6) for rate in rates if MIN_FPS <= rate <= MAX_FPS])
    loops = [json.dumps(name, ensure_ascii=False) for name, each in extras.items() if each.get(LOOP) is True]
    beside = path.with_name(f"{path.name}.import")
    try:
        text = _renewed(beside.read_text("utf-8") if os.path.exists(beside) else _NEW, f"{float(fps):.9g}", loops)
    except (OSError, ValueError, AttributeError, TypeError, StopIteration, RecursionError):
        return {}  # not as Godot or we write it, and so the user's own
    return {} if text is None else {beside: text.encode()}


def keep_names_apart(animations: Sequence[dict[str, Any]]) -> None:
    """Godot drops an ending such as `_cycle`, so `Walk_cycle` would replace `Walk`. It becomes `Walk_2_cycle`."""
    names = [str(animation.get("name") or "") for animation in animations]
    taken = {name for name in names if imported_name(name) == name}
    for animation, name in zip(animations, names, strict=True):
        if (imported := imported_name(name)) != name:
            taken.add(free := free_name(imported, taken))
            if free != imported:
                animation["name"] = free + (
                    f"_{ending[1] or ending[2]}" if (ending := _LOOP_ENDING.search(name)) else ""
                )


def imported_name(name: str) -> str:
    return _LOOP_ENDING.sub("", re.sub(r"[,\[]", "", _NOT_IN_A_NAME.sub("_", name)), 1)


def _shared_rate(rates: list[Fraction]) -> Fraction:
    """Godot samples all of a file's clips at one rate, which must hit the frames of each."""
    shared = Fraction(lcm(*(rate.numerator for rate in rates)), gcd(*(rate.denominator for rate in rates)))
    # Rates such as 29.97 and 30 share no frames. Close samples then keep the error small.
    return min(shared, max([Fraction(MAX_SHARED_FPS), *rates]))


def _renewed(text: str, fps: str, loops: list[str]) -> str | None:
    """The text with our settings renewed, except those that the user has changed. None if the file is all hers."""
    rate, start = _FPS.search(text), _SUBRESOURCES.search(text)
    if rate is None or start is None:
        return None
    tokens = _TOKEN.finditer(text, start.end() + 1)
    settings, end = _dictionary(tokens)
    if _OURS not in settings:
        player = settings.get('"nodes"', {}).get('"PATH:AnimationPlayer"', {})
        untouched = not settings and float(rate[1]) == 30  # as Godot makes it for a file that comes without
        if not untouched and not (player.get('"optimizer/enabled"') == "false" and f"{_KEEP_TRACKS}false" in text):
            return None
        settings.setdefault('"nodes"', {}).setdefault('"PATH:AnimationPlayer"', {})['"optimizer/enabled"'] = "false"
    last = settings.get(_OURS, {'"fps"': rate[1]})
    settings[_OURS] = {'"fps"': fps, '"loops"': dict.fromkeys(loops, "true")}
    looped, clips = last.get('"loops"', {}), settings.setdefault('"animations"', {})
    for name in loops:
        if name not in looped and clips.setdefault(name, {}).get(_LOOP_MODE, "0") == "0":
            clips[name][_LOOP_MODE] = "1"
    for name in looped.keys() - loops:
        if clips.get(name, {}).get(_LOOP_MODE) == "1":
            clips[name][_LOOP_MODE] = "0"
    text = text[: start.end()] + _as_text(settings) + text[end:]
    unchanged = abs(float(rate[1]) - float(last.get('"fps"', 0))) < 1e-3
    return _FPS.sub(f"animation/fps={fps}", text, 1) if unchanged else text


def _dictionary(tokens: Iterator[re.Match[str]]) -> tuple[Settings, int]:
    """The entries after an opening brace, and where their closing brace ends."""
    found: Settings = {}
    key, text, depth = None, "", 0
    while True:
        word = (token := next(tokens))[0]
        if depth or word not in "{}:,":
            depth += (word in "([{") - (word in ")]}")
            text += word
        elif word == ":":
            key, text = text.strip(), ""
        elif word == "{":
            found[key or ""] = _dictionary(tokens)[0]
        else:
            if key is not None:
                found.setdefault(key, text.strip())
            if word == "}":
                return found, token.end()
            key, text = None, ""


def _as_text(value: Settings | str) -> str:
    if isinstance(value, str):
        return value
    return "{\n" + ",\n".join(f"{key}: {_as_text(each)}" for key, each in value.items()) + "\n}" if value else "{}"

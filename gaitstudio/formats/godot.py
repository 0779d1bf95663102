"""What Godot needs beside a glTF, so that its import leaves the motion as it is."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from gaitstudio.model.project import free_name

_LOOP_ENDING = re.compile(r"[-_ ]?(loop|cycle)$", re.IGNORECASE)
_SETTINGS = """[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

animation/fps={fps}
animation/remove_immutable_tracks=false
_subresources={{
"nodes": {{
"PATH:AnimationPlayer": {{
"optimizer/enabled": false
}}
}}
}}
"""


def import_settings(path: Path, fps: Fraction) -> dict[Path, bytes]:
    """Without them Godot thins and resamples the keys, and planted feet slide. The user's own are never replaced."""
    beside = path.with_name(f"{path.name}.import")
    return {} if beside.exists() else {beside: _SETTINGS.format(fps=f"{float(fps):.9g}").encode()}


def keep_names_apart(animations: Sequence[dict[str, Any]]) -> None:
    """Godot drops an ending of `loop` or `cycle`, so `Walk_cycle` would replace `Walk`. It becomes `Walk_2_cycle`."""
    names = [str(animation.get("name", "")) for animation in animations]
    taken = {name for name in names if not _LOOP_ENDING.search(name)}
    for animation, name in zip(animations, names, strict=True):
        if ending := _LOOP_ENDING.search(name):
            taken.add(stem := free_name(name[: ending.start()], taken))
            animation["name"] = stem + ending[0]

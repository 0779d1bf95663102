"""What an FBX has no place for: which takes loop, their markers, and their places in a blend space.

The scripts in resources/unreal and resources/unity read it.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip

SUFFIX = ".locomotion.json"


def marker_times(clip: Clip) -> list[tuple[str, float]]:
    """Each marker's name, and its seconds from the clip's start."""
    inside = (marker for marker in clip.markers if clip.start <= marker.frame <= clip.end)
    return [(marker.name, (marker.frame - clip.start) / float(clip.fps)) for marker in inside]


def manifest_file(path: Path, clips: Sequence[Clip], space: BlendSpace | None) -> dict[Path, bytes]:
    """The file that goes beside the FBX `path`, which holds these clips."""
    points = {point.clip: point for point in space.points} if space else {}
    described = [
        {
            "name": clip.name,
            "seconds": round(clip.duration, 6),
            "loops": clip.loops,
            "blended": point is not None,
            "right": round(point.right, 6) if point else 0.0,
            "ahead": round(point.ahead, 6) if point else 0.0,
            "markers": [{"name": name, "time": round(time, 6)} for name, time in marker_times(clip)],
        }
        for clip in clips
        for point in [points.get(clip.name)]
    ]
    return {path.with_suffix(SUFFIX): json.dumps({"clips": described}, indent=1).encode()}


def with_marker_curves(clip: Clip) -> Clip:
    """Each sync marker as a curve of its name that is 1 on its frames, which any program reads."""
    frames, curves = clip.frames, dict(clip.curves)
    for name in dict.fromkeys(marker.name for marker in clip.markers if marker.name in clip.contacts.marker_names):
        own = [marker.frame for marker in clip.markers if marker.name == name]
        pulses = np.isin(np.round(frames - clip.start), np.round(np.subtract(own, clip.start))) * 1.0
        pulses[-1] = pulses[0] if clip.loops else pulses[-1]
        curves.setdefault(name, dense_curve(frames, pulses))
    return replace(clip, curves=curves)

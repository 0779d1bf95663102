"""Named frames of a clip."""

from dataclasses import replace

from gaitstudio.model.clip import Clip, Marker


def add_marker(clip: Clip, frame: float) -> Clip:
    """Add a marker, unless the frame has one."""
    if any(marker.frame == frame for marker in clip.markers):
        return clip
    return _with_markers(clip, [*clip.markers, Marker(frame, f"F{frame:g}")])


def change_marker(clip: Clip, marker: Marker, changed: Marker | None) -> Clip:
    """Move or rename a marker. None removes it."""
    if changed == marker or marker not in clip.markers:
        return clip
    markers = list(clip.markers)
    markers.remove(marker)
    return _with_markers(clip, [*markers, changed] if changed else markers)


def _with_markers(clip: Clip, markers: list[Marker]) -> Clip:
    return replace(clip, markers=tuple(sorted(markers, key=lambda marker: marker.frame)), pristine=False)

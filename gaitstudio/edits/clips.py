"""New and mirrored clips, and a clip's range, frame rate and markers."""

from dataclasses import replace
from fractions import Fraction
from math import isfinite

from gaitstudio.edits.contact_sync import with_bake_renewed
from gaitstudio.edits.key_selection import with_edited
from gaitstudio.engines.contacts.syncing import feet_of
from gaitstudio.errors import GaitError
from gaitstudio.limits import check_frames
from gaitstudio.model.clip import DEFAULT_FPS, Clip, Marker
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.contacts import contact_curves
from gaitstudio.rig.flipping import flipped_contacts, flipped_curves, flipped_name
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.mirroring import flips_wrongly, mirrored_motion
from gaitstudio.rig.pose import solve_clip

MIN_FPS, MAX_FPS = 1, 1000


def new_clip(project: Project, name: str = "Clip") -> tuple[Project, str]:
    """An empty clip of one second, which is about one walk cycle, at the rate of the project's first clip."""
    fps = next((clip.fps for clip in project.clips.values()), DEFAULT_FPS)
    clip = Clip(free_name(name, project.clips), end=float(round(fps)), fps=fps)
    return project.with_clip(clip), clip.name


def set_range(clip: Clip, start: float, end: float, joints: int = 1) -> Clip:
    """Set the first and last frame. Keys outside them stay."""
    if not (isfinite(start) and isfinite(end) and start <= end):
        raise GaitError(f"{clip.name} cannot end before it starts. Move the other end first.")
    check_frames(end - start, clip.name, joints)
    if (start, end) == (clip.start, clip.end):
        return clip
    return replace(clip, start=float(start), end=float(end), pristine=False)


def set_fps(clip: Clip, fps: Fraction) -> Clip:
    """Keys stay on their frames, so the clip plays faster or slower."""
    if not MIN_FPS <= fps <= MAX_FPS:
        raise GaitError(f"A frame rate must be from {MIN_FPS} to {MAX_FPS} frames per second.")
    return clip if fps == clip.fps else replace(clip, fps=fps, pristine=False)


def mirror_clip(project: Project, name: str) -> tuple[Project, str]:
    """A new clip with left and right exchanged. One on controls is flattened, because each foot has its own sole."""
    rig, clip = project.rig, project.clip(name)
    if clip.role.supporting or not clip.curves:
        raise GaitError(f"{name} is not an animation of the character, so it has no mirror image.")
    settings, markers = (
        project.contact_settings,
        tuple(Marker(each.frame, flipped_name(each.name)) for each in clip.markers),
    )
    mirrored = Clip("", {}, clip.start, clip.end, clip.fps, markers=markers, loops=clip.loops)
    mirrored = replace(mirrored, contacts=flipped_contacts(rig, clip.contacts))
    lopsided = flips_wrongly(rig, clip)
    if clip.soles or lopsided:
        plain = {channel: clip.curves[channel] for channel in clip.plain_channels}
        if typed_feet(rig, clip) and feet_of(rig, clip, settings):  # the key types go, so curves say what they said
            plain = contact_curves(rig, clip, settings) | plain
        motion = solve_clip(rig, clip)
        if lopsided:  # then only the plain curves are left to flip
            mirrored = replace(mirrored, curves=motion_curves(rig.skeleton, mirrored_motion(rig, motion)))
        poses = {} if lopsided else motion_curves(rig.skeleton, motion)
        clip = Clip(name, poses | plain, clip.start, clip.end, clip.fps)
    orders = {flipped_name(target): order for target, order in clip.rotation_orders.items()}
    mirrored = replace(mirrored, rotation_orders=orders)
    active = {channel: curve for channel, curve in clip.curves.items() if channel not in clip.muted}
    mirrored = with_edited(mirrored, flipped_curves(rig, mirrored, active, clip.rotation_orders))
    wanted = flipped_name(name) if flipped_name(name) != name else f"{name}_mirrored"
    mirrored = with_bake_renewed(rig, replace(mirrored, name=free_name(wanted, project.clips)), settings)
    return project.with_clip(mirrored), mirrored.name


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

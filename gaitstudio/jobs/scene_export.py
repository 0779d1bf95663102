"""Writes a solved scene on its own clock: as one file, or as a file for each actor."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curves
from gaitstudio.edits.travel import with_root_bone, with_root_motion
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.gltf.godot import import_file
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.project_file import project_bytes, saved_view
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.formats.selection import key_frames
from gaitstudio.formats.table import SCENE_FORMATS, STANDARD_OUTPUT
from gaitstudio.formats.types import ExportSettings, WrittenActor, actors_own
from gaitstudio.jobs.cameras import CLIP_NAME, file_cameras, render_cameras
from gaitstudio.jobs.export import AS_IT_IS, output_format, render, reserve_path
from gaitstudio.jobs.export_source import export_source
from gaitstudio.jobs.outputs import check_not_written, sources_among
from gaitstudio.jobs.sets import file_sets
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import motion_curves, sample_channel
from gaitstudio.pipeline.actor_size import scaled_motion
from gaitstudio.pipeline.performance import SolvedScene
from gaitstudio.rig.travel import with_root_track


def render_scene(
    project: Project,
    solved: SolvedScene,
    path: Path | str,
    settings: ExportSettings = AS_IT_IS,
    *,
    each: bool = False,
    cancel: Cancel = never_cancel,
) -> dict[Path, bytes]:
    """What exporting to `path` would write. With `each`, every actor's name goes after its stem.

    `settings.channels` names curves as each actor has them, without his name.
    """
    path, settings = Path(path), replace(settings, cancel=cancel, alone=True)
    if (row := output_format(path, settings.layout)) is None:
        return {path: project_bytes(project, saved_view(path))}
    if each and path == STANDARD_OUTPUT:
        raise GaitError("A file for each actor cannot be printed. Give -o a file name.")
    if not each and row.id not in SCENE_FORMATS:
        raise GaitError(
            f"{path.name}: {row.export_title} holds one character. Write a .glb or an .fbx, or a file for each actor."
        )
    check_errors(solved)
    blank = _blank_clip(solved)
    frames = key_frames(blank, settings, sum(len(own.preview.rig.skeleton) for own in solved.performances.values()))
    cast = [
        name for name, own in solved.performances.items() if len(own.preview.rig.skeleton) or own.preview.clip.parts
    ]
    if not cast:
        raise GaitError(f"{path.name}: the scene has no character to write. Open one first.")
    poses = each or row.scene_writer is not None
    actors = [_written(project.as_actor(name), solved, blank, frames, settings, poses) for name in cast]
    settings = replace(settings, channels=None)
    sets = file_sets(project, solved, frames, settings.with_set)
    if each:
        files, taken = dict[Path, bytes](), set[str]()
        for name, own, clip in actors:
            place = reserve_path(path.with_stem(f"{path.stem}_{safe_file_name(name)}"), taken)
            files |= render(own, [clip], place, settings, cancel)
        if project.cameras and row.scene_writer is not None:
            files |= render_cameras(project, solved, reserve_path(path.with_stem(f"{path.stem}_cameras"), taken))
        if sets and row.scene_writer is not None:
            place = reserve_path(path.with_stem(f"{path.stem}_{'set' if settings.with_set else 'props'}"), taken)
            files[place] = row.scene_writer(CLIP_NAME, (), settings, (), sets)
        return files
    if row.scene_writer is None:
        curves = {actors_own(name, key): curve for name, _, clip in actors for key, curve in clip.curves.items()}
        return render(project, [replace(blank, curves=curves)], path, replace(settings, travel=Travel.AS_IS), cancel)
    content = row.scene_writer(CLIP_NAME, actors, settings, file_cameras(project, solved, frames), sets)
    return {path: content, **(import_file(path, content) if settings.godot and row.id != "fbx" else {})}


def render_outputs(
    project: Project,
    solved: SolvedScene,
    paths: Iterable[Path | str],
    settings: ExportSettings,
    each: bool,
    contacts: Path | str | None,
    cancel: Cancel = never_cancel,
) -> dict[Path, bytes]:
    """All that one call of the command or the API writes: the scene to each path, and its plants to `contacts`."""
    files = dict[Path, bytes]()
    for path in paths:
        files |= render_scene(project, solved, path, settings, each=each, cancel=cancel)
    if contacts is not None:
        check_not_written(Path(contacts), files)
        files |= _render_plants(project, solved, Path(contacts))
    return files


def sources_of_cast(paths: Collection[Path], project: Project) -> list[Path]:
    """The paths that hold the file of one of the characters."""
    players = {actor.character: name for name, actor in project.actors.items()}.values()
    return [path for name in players for path in sources_among(paths, project.as_actor(name))]


def _render_plants(project: Project, solved: SolvedScene, path: Path) -> dict[Path, bytes]:
    """A curve for each foot and holding hand of each actor that is 1 exactly where the engine holds it."""
    blank, curves = _blank_clip(solved), dict[str, Curve]()
    for name, performance in solved.performances.items():
        if contacts := (preview := performance.preview).contacts:
            planted = np.column_stack([*contacts.values()])
            rows = solved.own_frame(name, blank.frames) - preview.motion.frames[0]
            before, after = (each(rows).astype(int) for each in (np.floor, np.ceil))
            held = dense_curves(blank.frames, 1.0 * (planted[before] & planted[after]), Interpolation.CONSTANT)
            curves |= zip((actors_own(name, curve) for curve in contacts), held, strict=True)
    if not curves:
        raise GaitError("No actor has a foot with EXTREME and JITTER keys, so there are no contacts to write.")
    return render(project, [replace(blank, curves=curves)], path)


def check_errors(solved: SolvedScene) -> None:
    """Refuses a scene in which an actor could not be solved, since he would go out standing at rest."""
    for name, performance in solved.performances.items():
        if performance.error is not None:
            raise GaitError(f"{name}: {performance.error}")


def _blank_clip(solved: SolvedScene) -> Clip:
    check_frames(solved.clock.last - solved.clock.first, "The scene", len(solved.performances))
    return Clip(CLIP_NAME, {}, solved.clock.first, solved.clock.last, solved.clock.fps)


def _written(
    project: Project, solved: SolvedScene, blank: Clip, frames: Floats, settings: ExportSettings, poses: bool
) -> WrittenActor:
    """The active actor on these frames of the scene, as plain keys on his joints and with his scale."""
    settings.cancel()
    name, own = project.active, solved.own_frame(project.active, frames)
    source = export_source(project, solved.performances[name].unscaled, settings.cancel)
    clip, curves = source.clip, dict[str, Curve]()
    morphs = {morph.channel for morph in project.rig.skin.morphs} if poses and project.rig.skin else ()
    for channel in clip.plain_channels:
        if settings.channels is None or channel in settings.channels or channel in morphs:
            stepped = clip.curves[channel].only_interpolation == Interpolation.CONSTANT
            values = sample_channel(clip, channel, own)[:, None]
            [curves[channel]] = dense_curves(
                frames, values, Interpolation.CONSTANT if stepped else Interpolation.LINEAR
            )
    if not poses:
        return WrittenActor(name, project, replace(blank, curves=curves))
    if settings.travel == Travel.ROOT and source.track is not None and ROOT_CONTROL not in clip.parts:
        clip = with_root_track(clip, source.track)
    project, [clip] = with_root_motion(project, [clip], settings.travel, settings.root_bone)
    if ROOT_CONTROL in clip.parts and settings.root_bone:
        project, [clip] = with_root_bone(project, [clip])
    rig, (distinct, rows) = project.rig, np.unique(own, return_inverse=True)
    skeleton = written_skeleton(rig, clip)
    motion = replace(written_motion(rig, skeleton, clip, distinct).take(rows), frames=frames)
    curves = motion_curves(skeleton, scaled_motion(skeleton, motion, project.actor.scale)) | curves
    # The legs are solved already, so a hand-made IK rig must not pull on them again.
    rig = replace(rig, skeleton=skeleton, legs=tuple(replace(leg, target=None) for leg in rig.legs))
    return WrittenActor(name, project.with_character(rig=rig), replace(blank, curves=curves))

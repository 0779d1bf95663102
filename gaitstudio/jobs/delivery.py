"""What the export dialog does: presets for other programs, and readying a clip or a walk for them."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaitstudio.edits.baking import baked_clip
from gaitstudio.edits.root_bone import add_root_bone, lacks_root_bone
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.bake import bake, is_baked, outdated_curves
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.safe_write import write_files
from gaitstudio.jobs.exporting import ExportOptions, render
from gaitstudio.maths.arrays import length
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.walk import RootMotion
from gaitstudio.pipeline.contacts import bake_contacts, contact_names
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.travel import on_hips, on_root, with_root_track

TRAVELS = 0.5  # legs: a joint that strays less from where it starts is on the spot
TRAVEL_SAMPLES = 17
PREVIEW_SAMPLES = 200


@dataclass(frozen=True)
class Output:
    """A format, or a layout of CSV."""

    title: str
    suffix: str
    about: str
    layout: str = "samples"
    curves: str = "plain"  # which of the clip's curves it can hold: "all", "plain" or "none"
    poses: bool = False
    sampled: bool = True  # if not, it holds keys as they are, and takes no range or rate


_FBX_HOLDS = (
    "Skeleton, skin and motion. Curves are animated properties of the root. "
    "The skin has no UVs, textures or blend shapes, so import the file as animation onto your own character."
)
_GLTF_HOLDS = (
    "The character and the motion. Curves use KHR_animation_pointer. "
    "UVs, textures and morph targets are kept only for a character that came from a glTF."
)
OUTPUTS = {
    "samples": Output("CSV: samples", ".csv", "One row for each sample, one column for each curve.", curves="all"),
    "keys": Output(
        "CSV: keys", ".csv", "One row for each key, with its type and handles.", "keys", "all", sampled=False
    ),
    "positions": Output(
        "CSV: joint positions", ".csv", "Each joint in world space, in metres, Z up.", "positions", "none"
    ),
    "unreal-table": Output("CSV: Unreal Curve Table", ".csv", "One row for each curve.", "unreal-table", "all"),
    "unreal-curve": Output("CSV: Unreal float curves", ".csv", "One file for each curve.", "unreal-curve", "all"),
    "fbx": Output("FBX", ".fbx", _FBX_HOLDS, poses=True),
    "glb": Output("glTF binary", ".glb", _GLTF_HOLDS, poses=True),
    "gltf": Output("glTF", ".gltf", _GLTF_HOLDS, poses=True),
    "bvh": Output("BVH", ".bvh", "Skeleton and motion, without skin or curves.", curves="none", poses=True),
    "unity": Output("Unity clip", ".anim", "Curves alone. Each drives the Animator parameter of its name."),
    "bridge": Output("Blender add-on", ".gaitx", "Keys on your own controls. Press Fetch in Blender.", sampled=False),
}


@dataclass(frozen=True)
class Preset:
    title: str
    outputs: tuple[str, ...]  # the first that suits the project is the default
    advice: str = ""
    travel: RootMotion = RootMotion.NONE


PRESETS = (
    Preset("Plain CSV", ("samples", "keys", "positions")),
    Preset(
        "Unreal",
        ("fbx", "unreal-table", "unreal-curve", "samples"),
        "Import an FBX with Import Custom Attribute on, and tick Enable Root Motion on the sequence.",
        travel=RootMotion.ROOT,
    ),
    Preset("Unity", ("fbx", "unity"), "Import an FBX with Animated Custom Properties on.", travel=RootMotion.ROOT),
    Preset(
        "Godot",
        ("glb", "gltf", "samples"),
        "Set the AnimationTree's Root Motion Track to the root bone. Take contact curves from a CSV.",
        travel=RootMotion.ROOT,
    ),
    Preset(
        "Blender", ("bridge", "glb", "fbx", "bvh"), "Contact curves and key types reach Blender only by the add-on."
    ),
    Preset("Any format", tuple(OUTPUTS)),
)


@dataclass(frozen=True)
class Plan:
    output: str = "samples"
    channels: tuple[str, ...] = ()
    frame_range: tuple[float, float] | None = None
    rate: Fraction | None = None
    travel: RootMotion = RootMotion.NONE  # what is to carry it; NONE leaves it where the clip has it
    root_bone: bool = False  # add one, to the exported copy alone
    refresh: bool = False  # write outdated contact curves as they would be baked now


@dataclass(frozen=True, eq=False)
class Material:
    """What is to be exported."""

    project: Project
    clip: Clip
    track: RootTrack | None = None  # of a walk
    detected: tuple[str, ...] = ()  # contact curves that the clip lacks, found for this export
    outdated: tuple[str, ...] = ()  # baked contact curves that no longer match the feet
    refreshed: Clip | None = None  # the clip with those baked again


def outputs_for(project: Project, preset: Preset) -> list[str]:
    sent = project.source is not None and project.source.format == "bridge"
    jointed = len(project.rig.skeleton) > 0
    return [key for key in preset.outputs if (sent or key != "bridge") and (jointed or key != "fbx")]


def material_of(project: Project, preview: Preview, cancel: Cancel = never_cancel) -> Material:
    """A walk's result, or a clip, with contact curves wherever there are feet to make them from."""
    if preview.walk is not None:
        return Material(project, baked_clip(project, preview), preview.track)
    clip, rig = preview.clip, project.rig
    try:
        names = contact_names(rig, clip, project.contact_settings)
        if not names or not clip.parts:
            return Material(project, clip)
        if set(names) & set(clip.curves):
            return _checked(project, clip, cancel) if is_baked(clip) else Material(project, clip)
        found = bake_contacts(rig, clip, project.contact_settings, cancel).clip
    except GaitError:  # the motion can still go out, and the Contacts panel explains
        return Material(project, clip)
    return Material(project, found, detected=tuple(name for name in found.curves if name not in clip.curves))


def _checked(project: Project, clip: Clip, cancel: Cancel) -> Material:
    analysis = analyse(project.rig, clip, replace(project.contact_settings, overwrite=True)).prepare(cancel)
    outdated = outdated_curves(analysis)
    return Material(project, clip, outdated=outdated, refreshed=bake(analysis).clip if outdated else None)


def files_of(material: Material, plan: Plan, path: Path, cancel: Cancel = never_cancel) -> dict[Path, bytes]:
    output, project, clip = OUTPUTS[plan.output], material.project, material.clip
    if plan.refresh and material.refreshed is not None:
        fresh = material.refreshed.curves
        clip = clip.with_curves({name: fresh[name] for name in clip.plain_channels if name in fresh})
    if output.curves != "none" and not plan.channels and not output.poses and plan.output != "bridge":
        cure = "Tick at least one." if clip.curves else "Choose another clip."
        raise GaitError(f"No curve of {clip.name} is chosen. {cure}")
    if output.poses and plan.root_bone and lacks_root_bone(project.rig):
        project = add_root_bone(project.with_clip(clip))
        clip = project.clip(clip.name)
    if output.poses and plan.travel == RootMotion.ROOT and project.rig.root is not None:
        clip = _with_root_motion(project.rig, clip, material.track)
    elif output.poses and plan.travel == RootMotion.HIPS:
        clip = on_hips(project.rig, clip)
    frame_range, rate = (plan.frame_range, plan.rate) if output.sampled else (None, None)
    return render(project, [clip], path, ExportOptions(output.layout, rate, frame_range, plan.channels), cancel)


def deliver(material: Material, plan: Plan, path: Path, cancel: Cancel = never_cancel) -> list[Path]:
    files = files_of(material, plan, path, cancel)
    cancel()
    write_files(files)
    return list(files)


def csv_sample(material: Material, plan: Plan, most_curves: int) -> str:
    """The start of the CSV, made quickly however long the clip is."""
    clip = material.clip
    first, last = plan.frame_range or (clip.start, clip.end)
    end = min(last, first + (PREVIEW_SAMPLES - 1) * float(clip.fps / (plan.rate or clip.fps)))
    short = replace(plan, frame_range=(first, end), channels=plan.channels[:most_curves])
    return next(iter(files_of(material, short, Path("preview.csv")).values())).decode()


def _with_root_motion(rig: Rig, clip: Clip, track: RootTrack | None) -> Clip:
    """A clip on the spot, or whose root already travels, is left as it is."""
    if ROOT_CONTROL in clip.parts:
        return clip
    if track is not None:
        return with_root_track(clip, track)
    joints = [rig.root or 0, rig.body or 0]
    motion = solve_clip(rig, clip, np.linspace(clip.start, clip.end, TRAVEL_SAMPLES), joints)
    places = world_positions(rig.skeleton, motion, joints)[..., :2]
    root_travels, body_travels = length(places - places[0]).max(axis=0) > TRAVELS * rig.leg_length
    return on_root(rig, clip) if body_travels and not root_travels else clip

"""Writes what the add-on's Fetch reads: a clip as F-curves on the bones that were sent."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.errors import GaitError
from gaitstudio.formats.bridge import fcurves, schema
from gaitstudio.formats.bridge.schema import FCurve, Link, Result, Target
from gaitstudio.formats.selection import output_plain_channels
from gaitstudio.formats.types import ExportSettings
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves, sample_rotation
from gaitstudio.rig.controls import controlled_legs, has_control
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.travel import without_root_track


def link_of(project: Project) -> Link | None:
    """The link to Blender; None unless the character was sent from there."""
    text = project.source.details.get(schema.LINK_KEY) if project.source else None
    return msgspec.json.decode(text, type=Link) if text else None


def result_path(link: Link) -> Path:
    """Where Fetch looks first."""
    sent = Path(link.path)
    return sent.with_name(f"{sent.stem}_result{schema.SUFFIX}")


def write(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    """Keys go back as they are, so the range and the rate do not apply."""
    link = link_of(project)
    if link is None:
        raise GaitError(
            "Only a character that the Blender add-on sent can go back to it. "
            "Press Send in Blender and open that file, or export a GLB or FBX."
        )
    clip = _on_sent_bones(project.rig, clips[0], link)
    curves = [curve for name, target in link.targets.items() for curve in _bone_curves(clip, name, target)]
    curves += [
        fcurves.to_blender(clip.curves[name], *origin) for name, origin in link.others.items() if name in clip.curves
    ]
    added = [name for name in output_plain_channels(clips[0], options) if name not in link.others]
    keyed = {curve.bone for curve in curves if curve.property.startswith("rotation_")}
    result = Result(
        "result",
        schema.VERSION,
        link.armature,
        link.action,
        clip.name,
        clip.end,
        link.root,
        link.object_basis,
        {target.bone: target.rotation_mode for target in link.targets.values() if target.bone in keyed},
        curves,
        [fcurves.to_blender(clip.curves[name], "", name, 0) for name in added],
        [(marker.frame, marker.name) for marker in clip.markers],
    )
    return schema.encode(result)


def _on_sent_bones(rig: Rig, clip: Clip, link: Link) -> Clip:
    """The clip with the controls that we made ourselves, which Blender's rig lacks, baked into the bones."""
    legs, names = controlled_legs(rig, clip), rig.skeleton.names
    if not legs and not has_control(rig, clip, BODY_CONTROL):
        return clip
    for joint in (joint for leg in legs for joint in (*leg.chain, leg.foot)):
        if names[joint] not in link.targets:
            raise GaitError(
                f"{clip.name} turns the bone {names[joint]}, which constraints move in Blender. "
                "Key the cycle on IK foot controls and send it again, or export a GLB or FBX."
            )
    still_root = without_root_track(clip)
    joints = [joint for joint, name in enumerate(names) if name in link.targets]
    motion = solve_clip(rig, still_root)
    kept = {
        name: curve for name, curve in clip.curves.items() if split_channel(name).target not in rig.skeleton.indices
    }
    return replace(clip, curves=kept | motion_curves(rig.skeleton, motion, joints))


def _bone_curves(clip: Clip, name: str, target: Target) -> list[FCurve]:
    def part_curves(part: str) -> list[Curve | None]:
        return [None if channel in clip.muted else clip.curves.get(channel) for channel in part_channels(name, part)]

    mode, parts = target.rotation_mode, clip.parts.get(name, ())
    held_as = "quaternion" if "quaternion" in parts else "rotation"
    rotation = part_curves(held_as)
    present = [curve for curve in rotation if curve]
    if present and mode != ("QUATERNION" if held_as == "quaternion" else clip.rotation_orders.get(name, "XYZ")):
        # On every frame, because another mode would take another way between the same keys.
        frames = clip.frames if max(map(len, present)) > 1 else present[0].frames
        rotation = [*fcurves.rotation_in_mode(max(present, key=len), frames, sample_rotation(clip, name, frames), mode)]
    properties = {
        "location": fcurves.mixed(part_curves("location"), np.linalg.inv(target.to_metres)),
        fcurves.AXIS_ANGLE if mode == "AXIS_ANGLE" else fcurves.PROPERTIES[fcurves.rotation_part(mode)]: rotation,
        "scale": part_curves("scale"),
    }
    return [
        fcurves.to_blender(curve, target.bone, prop, index)
        for prop, curves in properties.items()
        for index, curve in enumerate(curves)
        if curve
    ]

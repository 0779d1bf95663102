"""Maya's segment scale compensation, for a format whose joints all inherit their parent's whole matrix.

There a bent joint under a stretched one is sheared. A helper joint between the two undoes the stretch before the bend.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.formats.poses import written_motion
from gaitstudio.formats.sampled_curves import pose_curves
from gaitstudio.formats.selection import key_frames, pose_samples
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, passed_scales, rest_motion
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_clip
from gaitstudio.model.skeleton import Skeleton

MAX_UNEVEN_SHARE = 1e-4  # a scale whose axes differ by less shears nothing that can be seen


def stretched_children(skeleton: Skeleton, clips: Sequence[Clip]) -> list[int]:
    """The unsheared joints whose parent is scaled unevenly, at rest or in one of the clips."""
    if not skeleton.unsheared:
        return []
    scaling = [clip for clip in clips if any("scale" in parts for parts in clip.parts.values())]
    motions = [rest_motion(skeleton), *(sample_clip(skeleton, c, key_frames(c, ExportSettings())) for c in scaling)]
    found = {
        joint
        for motion in motions
        for joint, scale in passed_scales(skeleton, motion, range(len(skeleton))).items()
        if (np.ptp(scale, axis=1) > MAX_UNEVEN_SHARE * np.abs(scale).max(axis=1)).any()
    }
    return sorted(found)


def with_scale_helpers(project: Project, clips: Sequence[Clip]) -> tuple[Project, Sequence[Clip]]:
    """Both as they are, unless a joint needs a helper. Then the clips are solved, and the rig has only joints."""
    rig, old = project.rig, project.rig.skeleton
    if not (helped := stretched_children(old, clips)):
        return project, clips
    # A helper and its joint follow each other, and both start as copies of the joint.
    copies = np.repeat(np.arange(len(old)), 1 + np.isin(np.arange(len(old)), helped))
    place = np.searchsorted(copies, np.arange(len(old)), "right") - 1
    names, parents = [old.names[joint] for joint in copies], np.where(old.parents < 0, -1, place[old.parents])[copies]
    for joint in helped:
        names[place[joint] - 1] = free_name(f"{old.names[joint]}_unscale", names)
        parents[place[joint]] = place[joint] - 1

    def spread(motion: Motion) -> Motion:
        location, rotation, scale = (part[:, copies] for part in (motion.location, motion.rotation, motion.scale))
        passed = passed_scales(old, motion, range(len(old)))
        for joint in passed.keys() & helped:
            scale[:, place[joint] - 1], scale[:, place[joint]] = (
                1 / passed[joint],
                motion.scale[:, joint] * passed[joint],
            )
        for joint in set(helped) - passed.keys():
            scale[:, place[joint] - 1] = 1.0
        location[:, place[helped]], rotation[:, place[helped] - 1] = 0.0, quat.IDENTITY
        return Motion(motion.frames, motion.fps, location, rotation, scale)

    rest = spread(rest_motion(old))
    skeleton = Skeleton(tuple(names), parents, rest.location[0], rest.rotation[0], rest.scale[0])
    solved = []
    for clip in clips:
        samples = pose_samples(clip, key_frames(clip, ExportSettings()))
        curves = pose_curves(skeleton, spread(written_motion(rig, old, clip, samples.frames)), samples)
        solved.append(replace(clip, curves=curves | {name: clip.curves[name] for name in clip.plain_channels}))
    skin = rig.skin and replace(rig.skin, slot_joints=place[rig.skin.slot_joints])
    body, root = (None if joint is None else int(place[joint]) for joint in (rig.body, rig.root))
    return project.with_character(rig=Rig(skeleton, skin, (), body, root, rig.forward, rig.leg_length)), solved

"""Baking a walk into a clip, and reverting that."""

from dataclasses import replace

from gaitstudio.engines.contacts.outputs import contact_curve
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.prop_channels import prop_curves
from gaitstudio.pipeline.contacts import with_contact_curves
from gaitstudio.pipeline.preview import Preview


def bakes_of(project: Project, walk_name: str) -> list[Clip]:
    return [clip for clip in project.clips.values() if clip.role == ClipRole.BAKED and clip.origin == walk_name]


def _replaceable_bakes(project: Project, walk_name: str) -> list[str]:
    used = {walk.clip for walk in project.cast_walks}
    return [clip.name for clip in bakes_of(project, walk_name) if clip.pristine and clip.name not in used]


def baked_clip(project: Project, preview: Preview) -> Clip:
    """A walk's result with its contact curves, and the movement of what he carries."""
    clip = with_contact_curves(project.rig, preview.clip, project.contact_settings) if preview.feet else preview.clip
    frames, settings = preview.motion.frames, project.contact_settings
    hands = {name: contact_curve(frames, held, settings) for name, held in preview.hand_contacts.items()}
    return replace(clip.with_curves(hands | prop_curves(frames, preview.props)), pristine=True)


def bake_walk(project: Project, preview: Preview) -> tuple[Project, str]:
    """Adds the result as a clip. It replaces the walk's last bake, unless that has been edited or is in use."""
    if preview.walk is None:
        raise GaitError("Only a walk can be baked. Choose one, or walk this clip along a path.")
    unedited = _replaceable_bakes(project, preview.walk)
    stem, _, suffix = preview.clip.name.rpartition("_")
    name = unedited[-1] if unedited else free_name(stem, project.clips, f"_{suffix}")
    return project.with_clip(replace(baked_clip(project, preview), name=name)), name


def revert_walk(project: Project, walk_name: str) -> Project:
    """Removes the walk's unedited bakes. The cycle and the path were never changed."""
    bakes, dropped = bakes_of(project, walk_name), _replaceable_bakes(project, walk_name)
    if not dropped:
        kept = (
            f"{bakes[-1].name} has been edited or is in use, so it was kept. Delete it if you do not want it."
            if bakes
            else ""
        )
        raise GaitError(kept or f"The walk {walk_name} has not been baked, so there is nothing to revert.")
    return project.with_clips({name: clip for name, clip in project.clips.items() if name not in dropped})

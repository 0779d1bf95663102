"""From a capture to a cycle, and moving a clip's travel between the hips and the root. Each makes a new clip."""

from dataclasses import replace

from gaitstudio.edits.root_bone import add_root_bone
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project, free_name
from gaitstudio.pipeline.cycle import derive_cycle
from gaitstudio.rig.travel import on_hips, on_root


def capture_to_cycle(project: Project, clip_name: str) -> tuple[Project, str]:
    """The clip's best loop, closed, on the spot and with typed foot keys."""
    cycle = derive_cycle(project.rig, project.clip(clip_name))
    return _added(project, cycle, cycle.name)


def travel_to_root(project: Project, clip_name: str) -> tuple[Project, str]:
    """A rig whose top joint is its hips gets a root bone first."""
    _require_skeleton(project)
    if project.rig.root is None:
        project = add_root_bone(project)
    return _added(project, on_root(project.rig, project.clip(clip_name)), f"{clip_name}_root")


def travel_to_hips(project: Project, clip_name: str) -> tuple[Project, str]:
    _require_skeleton(project)
    return _added(project, on_hips(project.rig, project.clip(clip_name)), f"{clip_name}_hips")


def _require_skeleton(project: Project) -> None:
    if not len(project.rig.skeleton):
        raise GaitError("This project has no skeleton, so it has no hips or root to move the travel between.")


def _added(project: Project, clip: Clip, name: str) -> tuple[Project, str]:
    name = free_name(name, project.clips)
    return project.with_clip(replace(clip, name=name)), name

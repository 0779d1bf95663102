"""Each actor of a solved scene as the viewport draws him."""

from gaitstudio.controller.timebase import Timebase
from gaitstudio.edits.walks import waiting_set
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.performance import SolvedScene
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui.viewport.moment import Stage


def terrain_of(project: Project, walk: Walk | None) -> Terrain | None:
    return project.terrains.get(walk.terrain or "") if walk else None


def actor_stages(project: Project, solved: SolvedScene, timebase: Timebase) -> dict[str, Stage]:
    return {
        name: Stage(
            his.preview,
            terrain_of(project, project.actors[name].walk),
            hidden=project.as_actor(name).hidden_meshes,
            actor=name,
            scale=project.actors[name].scale,
            visible=not project.actors[name].hidden,
            solved=solved,
            timebase=timebase,
        )
        for name, his in solved.performances.items()
        if name in project.actors
    }


def _original(project: Project, clip: Clip) -> Clip:
    """The clip that this one is a cleaned copy of, or else itself."""
    return project.clips.get(clip.origin or "", clip) if clip.role == ClipRole.ANIMATION else clip


def walk_behind(project: Project, clip: Clip | None) -> Walk | None:
    """A bake, and a cleaned copy of one, are shown on the terrain that they were made for."""
    clip = clip and _original(project, clip)
    return project.walks.get(clip.origin or "") if clip and clip.role == ClipRole.BAKED else None


def view_name(project: Project, preview: Preview) -> str:
    """The same for a walk, its bake and a cleaned copy, so that going between them leaves the camera alone."""
    walk = walk_behind(project, preview.clip)
    return preview.walk or (walk.name if walk else _original(project, preview.clip).name)


def shown_terrain(project: Project, walk: Walk | None, clip: Clip | None) -> Terrain | None:
    """A set that was imported before there was any walk is shown all the same."""
    return terrain_of(project, walk or walk_behind(project, clip)) or project.terrains.get(waiting_set(project) or "")

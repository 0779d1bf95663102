"""Each actor of a solved scene as the viewport draws him."""

from gaitstudio.controller.timebase import Timebase
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.performance import SolvedScene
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

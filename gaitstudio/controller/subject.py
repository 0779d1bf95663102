"""What the viewport shows, and the parts of the project that its preview is made from."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

from gaitstudio.controller.session import Session
from gaitstudio.errors import Cancel
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind, references, walk_inputs
from gaitstudio.pipeline.cameras import camera_track
from gaitstudio.pipeline.performance import SolvedScene
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_clip
from gaitstudio.pipeline.scene import SceneCache, solve_scene


class Shown(NamedTuple):
    preview: Preview | None  # the active actor's
    error: str | None = None  # why he has none. The others play on
    scene: SolvedScene | None = None


def is_staged(project: Project) -> bool:
    """Whether the scene is more than one actor's walk as it is."""
    scene = project.scene
    clock = scene.fps, scene.first_frame, scene.frame_range
    return len(scene.actors) > 1 or project.actor.scale != 1 or clock != (None, None, None) or bool(scene.cameras)


@dataclass(frozen=True, eq=False)
class Subject:
    project: Project
    walk: str | None
    clip: str | None  # only without a walk
    hurried: bool = False  # a drag does not wait for a search of takes

    @classmethod
    def of(cls, project: Project, session: Session, dragging: bool = False) -> "Subject":
        walks = (walk for actor in project.actors.values() for walk in actor.walks.values())
        hurried = dragging and any(walk.gaits.takes.clips for walk in walks)
        return cls(project, session.walk, None if session.walk else session.clip, hurried)

    @property
    def name(self) -> tuple[str, str | None, str | None]:
        return self.project.active, self.walk, self.clip

    @property
    def shows_scene(self) -> bool:
        """A clip is shown by itself, unless it is all that an actor among others has."""
        project = self.project
        return is_staged(project) if self.walk else len(project.actors) > 1 and not project.walks

    @property
    def empty(self) -> bool:
        return self.walk is None and self.clip is None and not self.shows_scene

    def same_as(self, other: "Subject") -> bool:
        """Whether the two give the same preview, judged by identity."""
        if self.name != other.name or (other.hurried and not self.hurried):
            return False
        mine, theirs = self._inputs, other._inputs
        return len(mine) == len(theirs) and all(a is b for a, b in zip(mine, theirs, strict=True))

    def preview(self, cache: SceneCache, cancel: Cancel) -> Shown:
        cache.hurried = self.hurried
        solved = solve_scene(self.project, cancel, cache, self.walk) if self.walk or self.shows_scene else None
        scene = solved if self.shows_scene else None
        if scene is not None:  # work out here what the viewport would, on the window's thread
            scene.props  # noqa: B018
            for camera in self.project.cameras.values():
                camera_track(scene, camera, scene.clock.frames[:1])
        if solved is None or self.walk is None:
            return Shown(preview_clip(self.project, self.clip, cancel) if self.clip else None, None, scene)
        his = solved.performances[self.project.active]
        return Shown(None if his.error else his.preview, his.error, scene)

    @cached_property
    def _inputs(self) -> list[object]:
        if self.shows_scene:  # its cache knows which actors an edit has left alone
            scene = self.project.scene
            walks = (walk for actor in scene.actors.values() for walk in actor.walks.values())
            looked_at = [each.name for walk in walks for each in references(walk) if each.kind == Kind.CAMERA]
            solved_from = (getattr(scene, each.name) for each in fields(scene) if each.name not in ("cameras", "cuts"))
            return [*solved_from, *map(scene.cameras.get, looked_at)]
        if self.walk and self.walk in self.project.walks:
            return walk_inputs(self.project, self.walk)
        return [self.project.rig, self.project.clips.get(self.clip or "")]

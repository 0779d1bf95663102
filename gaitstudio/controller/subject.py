"""What the viewport shows, and the parts of the project that its preview is made from."""

from dataclasses import dataclass

from gaitstudio.controller.session import Session
from gaitstudio.errors import Cancel
from gaitstudio.model.project import Project
from gaitstudio.model.references import walk_inputs
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_clip, preview_walk
from gaitstudio.pipeline.stages import StageCache


@dataclass(frozen=True, eq=False)
class Subject:
    project: Project
    walk: str | None
    clip: str | None  # only without a walk

    @classmethod
    def of(cls, project: Project, session: Session) -> "Subject":
        return cls(project, session.walk, None if session.walk else session.clip)

    @property
    def name(self) -> tuple[str | None, str | None]:
        return self.walk, self.clip

    def same_as(self, other: "Subject") -> bool:
        """Whether the two give the same preview, judged by identity."""
        if self.name != other.name:
            return False
        mine, theirs = self._inputs(), other._inputs()
        return len(mine) == len(theirs) and all(a is b for a, b in zip(mine, theirs, strict=True))

    def preview(self, cache: StageCache, cancel: Cancel) -> Preview:
        if self.walk:
            return preview_walk(self.project, self.walk, cancel, cache)
        return preview_clip(self.project, self.clip or "", cancel)

    def _inputs(self) -> list[object]:
        if self.walk and self.walk in self.project.walks:
            return walk_inputs(self.project, self.walk)
        return [self.project.rig, self.project.clips.get(self.clip or "")]

"""Which clips a walk depends on."""

from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine


def clips_of_walk(project: Project, name: str) -> list[str]:
    """The clips that a walk is made from, the one most worth editing first."""
    walk = project.walk(name)
    path = project.paths.get(walk.path)
    keyed = path.clip if path else None
    wanted = [walk.clip, keyed] if walk.engine == Engine.UNPACK else [keyed, walk.step.curve, walk.clip]
    return [clip for clip in wanted if clip is not None and clip in project.clips]

"""Chooses the clips that a game set is generated from, and keeps the result in the project."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from gaitstudio.edits.gait_proposal import plainest_walk, with_proposed_gaits
from gaitstudio.edits.gaits import gaits_of
from gaitstudio.edits.items import choose_clip
from gaitstudio.edits.stepping import default_stance, usual_stance
from gaitstudio.edits.walks import add_unpack_walk, cycle_for
from gaitstudio.engines.game_set.keys import NO_WALK
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.blend_space import way_of
from gaitstudio.model.clip import DEFAULT_FPS, Clip, ClipRole
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.natural import natural_cycles
from gaitstudio.pipeline.unpack import is_ready
from gaitstudio.rig.recognition.names import words

SET_SUFFIX = "_set"


class Sources(NamedTuple):
    """Natural stepping makes up whichever is missing."""

    idle: str | None = None
    cycles: tuple[str, ...] = ()


def chosen_sources(
    project: Project, idle: str | int | None, cycles: Iterable[str | int], cancel: Cancel = never_cancel
) -> Sources:
    """The clips that are given, by name or index, and for the rest those that are found."""
    names = tuple(choose_clip(project, cycle).name for cycle in cycles)
    sources = Sources(None, names) if names and idle is not None else found_sources(project, names, cancel)
    return sources if idle is None else sources._replace(idle=choose_clip(project, idle).name)


def found_sources(project: Project, cycles: Sequence[str] = (), cancel: Cancel = never_cancel) -> Sources:
    """Those of the set in the project, or else a gait set. Named `cycles` are kept."""
    found, earlier = _gait_set(project, cycles, cancel), earlier_sources(project) or Sources()
    if earlier.cycles and not cycles:  # her strafes and backward cycles gave their names to no clip
        others = (name for name in found.cycles if name not in earlier.cycles and not _goes_ahead(project, name))
        found = found._replace(cycles=(*earlier.cycles, *others))
    return found._replace(idle=earlier.idle or found.idle)


def earlier_sources(project: Project) -> Sources | None:
    """Her idle and forward cycles that generated clips are named for. None if the project has no such clips."""
    made = [name.removesuffix(SET_SUFFIX) for name, clip in project.clips.items() if is_generated(clip)]

    def named(ending: str) -> list[str]:
        bases = dict.fromkeys(name.removesuffix(ending) for name in made if name.endswith(ending))
        return [name for name in bases if not _is_free(project, name)]

    return Sources(next(reversed(named("_Turn_L90")), None), tuple(named("_F"))) if made else None


def _goes_ahead(project: Project, name: str) -> bool:
    stride = typed_source(project, name).stride
    return stride is not None and way_of(stride.direction - project.rig.forward) == "F"


def _gait_set(project: Project, cycles: Sequence[str], cancel: Cancel) -> Sources:
    """That of the actor's walk, or else the one that a new walk would get."""
    walks = [walk for walk in (project.actor.walk, *project.walks.values()) if walk and walk.engine == Engine.UNPACK]
    walk = next((walk for walk in walks if walk.gaits.idle or walk.gaits.cycles), None)
    if walk is None or (cycles and walk.gaits.idle is None):
        with suppress(GaitError):  # it has no clip with steps
            if first := next(iter(cycles), walks[0].clip if walks else None) or plainest_walk(project):
                project, name = add_unpack_walk(project, first)
                project = with_proposed_gaits(project, name, cancel)
                walk = project.walk(name)
    if walk is None:
        stance = usual_stance(project)
        return Sources(stance if stance and words(stance) & {"idle", "stand", "standing"} else None, tuple(cycles))
    own = (_source_name(project, project.clip(gait.clip)) for gait in gaits_of(walk) if not gait.forced_only)
    return Sources(walk.gaits.idle, tuple(cycles or own))


def _source_name(project: Project, cycle: Clip) -> str:
    """The clip that a cycle came from, if that leads back to this cycle."""
    leads_back = cycle.role == ClipRole.CYCLE and cycle.origin in project.clips
    return str(cycle.origin) if leads_back and (cycle.origin_range is None or not cycle.pristine) else cycle.name


def typed_source(project: Project, name: str) -> Clip:
    """The clip's typed cycle, with any keys that she has retyped."""
    clip = project.clip(name)
    return clip if is_ready(project.rig, clip) else cycle_for(project, clip, None)


def natural_sources(project: Project, stance: str | None) -> tuple[Clip, ...]:
    """Cycles from the slowest, and then an idle, for the character as it stands in the clip `stance`."""
    fps = project.clip(stance).fps if stance else DEFAULT_FPS
    return natural_cycles(
        project, Walk("", StepSettings(natural=NaturalStyle(), fps=fps), "", stance or default_stance(project))
    )


def is_generated(clip: Clip) -> bool:
    """Whether a game set made it, edited since or not."""
    return clip.role == ClipRole.BAKED and clip.origin == NO_WALK


def edited_namesake(project: Project, name: str) -> Clip | None:
    """The clip that was generated under this name, if she has edited it since."""
    found = (project.clips.get(each) for each in (name, name + SET_SUFFIX))
    return next((clip for clip in found if clip and is_generated(clip) and not clip.pristine), None)


def with_set(project: Project, clips: Iterable[Clip]) -> Project:
    """Add the clips. One that was generated replaces its earlier self, unless she has edited that."""
    for clip in clips:
        if not is_generated(clip):
            project = project.with_clip(replace(clip, name=free_name(clip.name, project.clips, SET_SUFFIX)))
        elif not edited_namesake(project, clip.name):
            free = (name for name in (clip.name, clip.name + SET_SUFFIX) if _is_free(project, name))
            project = project.with_clip(replace(clip, name=next(free, free_name(clip.name, project.clips, SET_SUFFIX))))
    return project


def _is_free(project: Project, name: str) -> bool:
    return name not in project.clips or is_generated(project.clip(name))

"""Contact curves for the clips of a project."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.bake import Baked, bake
from gaitstudio.engines.contacts.feet import foot_settings
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings, Method
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import typed_feet


@dataclass(frozen=True, eq=False)
class BakedClips:
    project: Project
    baked: tuple[Baked, ...]
    refused: tuple[str, ...]  # a message for each clip that could not be baked


def bake_contacts(rig: Rig, clip: Clip, settings: ContactSettings, cancel: Cancel = never_cancel) -> Baked:
    return bake(analyse(rig, clip, settings).prepare(cancel))


def with_contact_curves(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """A walk's result with its own plants as curves: 1 on exactly the frames where a foot is held.

    The settings give the names, edges and extras. A clip without typed feet is returned as it is.
    """
    if clip.end <= clip.start or not typed_feet(rig, clip):
        return clip
    exact = replace(settings, method=Method.KEYS, rate=None, loop=False, overwrite=True)
    try:
        return bake_contacts(rig, clip, exact).clip
    except GaitError:  # the listed feet are not this walk's, which must not stop it from being baked
        return bake_contacts(rig, clip, replace(exact, feet=None, extras=frozenset())).clip


def contact_names(rig: Rig, clip: Clip, settings: ContactSettings) -> list[str]:
    return [foot.curve for foot in foot_settings(rig, clip, settings) if foot.enabled]


def moving_clips(project: Project) -> list[str]:
    """The clips that can have contacts: not the paths, step curves and single poses."""
    return [
        name for name, clip in project.clips.items() if not clip.role.supporting and clip.parts and clip.duration > 0
    ]


def bake_clips(
    project: Project,
    names: Iterable[str],
    cancel: Cancel = never_cancel,
    progress: Callable[[float, str], object] | None = None,
) -> BakedClips:
    """With the project's settings. A clip that is refused does not stop the others."""
    names, baked, refused = list(names), [], []
    for done, name in enumerate(names):
        if progress:
            progress(done / len(names), name)
        try:
            baked.append(bake_contacts(project.rig, project.clip(name), project.contact_settings, cancel))
        except GaitError as error:
            refused.append(str(error))
    if baked:
        project = replace(project, clips={**project.clips, **{each.clip.name: each.clip for each in baked}})
    return BakedClips(project, tuple(baked), tuple(dict.fromkeys(refused)))

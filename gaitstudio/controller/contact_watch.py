"""Keeps the edited clip's contacts current for whoever shows them. It works only when asked."""

from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.recompute import Recompute
from gaitstudio.engines.contacts.analysis import Analysis, analyse
from gaitstudio.engines.contacts.report import (
    ContactWarning,
    Statistics,
    SuggestedFix,
    contact_warnings,
    statistics,
    suggest_fix,
)
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.rig import Rig

MAX_SYNCHRONOUS_SAMPLES = 400  # so few take some milliseconds, and a thread would only make them lag behind the keys
NO_CLIP = "Open a clip, or pick one in the list, to see when its feet are down."
NOT_MOTION = "Bake this walk, or pick a clip or a cycle, to see its contact curves."


@dataclass(frozen=True, eq=False)
class Contacts:
    """An analysis that is ready to draw, or the reason why there is none."""

    problem: str = ""
    analysis: Analysis | None = None
    statistics: Statistics | None = None
    findings: tuple[ContactWarning, ...] = ()
    fix: SuggestedFix | None = None
    has_signals: bool = False

    @property
    def warnings(self) -> list[str]:
        return [finding.text for finding in self.findings]


WORKING = Contacts("Finding the contacts…")


class ContactWatch:
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.why = False  # whether heights and speeds are wanted too
        self._asked: tuple[object, ...] = ()
        self._result = WORKING
        self.busy = False  # until the outcome has been taken
        self._worker: Recompute[Contacts] = Recompute()

    @property
    def edits_no_motion(self) -> bool:
        """Whether the editors hold a path's curves or a step curve, which have no feet."""
        clip = self.controller.clip
        return clip is not None and clip.role.supporting

    def current(self) -> Contacts:
        """The clip's contacts. A long clip's are the last known while the next are found: ask again while `behind`."""
        clip, project = self.controller.clip, self.controller.project
        if outcome := self._worker.take():
            self.busy, self._result = False, Contacts(f"The contacts could not be worked out: {outcome.error!r}")
            self._result = outcome.value() or self._result
        if self._question() != self._asked and not self.busy:
            self._asked = self._question()
            if clip is None or self.edits_no_motion:
                self._result = Contacts(NOT_MOTION if clip or self.controller.walk else NO_CLIP)
            else:
                settings, earlier = project.contact_settings, self._result.analysis
                work = partial(_contacts, project.rig, clip, settings, self.why, self._retuning, earlier)
                if clip.duration * (project.contact_settings.rate or float(clip.fps)) <= MAX_SYNCHRONOUS_SAMPLES:
                    self._result = work()
                else:
                    self.busy, self._result = True, self._result if self._result.analysis else WORKING
                    self._worker.request(lambda _: work(), interrupt=False)
        shown = self._result.analysis
        return WORKING if shown and (clip is None or shown.clip.name != clip.name) else self._result

    @property
    def behind(self) -> bool:
        return self.busy or self._question() != self._asked

    def wait(self) -> Contacts:
        while self.behind:
            self._worker.wait()
            self.current()
        return self.current()

    @property
    def _retuning(self) -> bool:
        """Whether a setting is being dragged. A baked clip follows on release, and the plots show how it will."""
        gesture = self.controller.gesture
        return (
            gesture is not None and gesture.before.project.contact_settings != self.controller.project.contact_settings
        )

    def _question(self) -> tuple[object, ...]:
        project = self.controller.project
        shown = self.controller.clip, self.controller.walk is None
        return project.rig, *shown, project.contact_settings, self.why, self._retuning


def _contacts(
    rig: Rig, clip: Clip, settings: ContactSettings, why: bool, baking: bool, before: Analysis | None
) -> Contacts:
    try:
        analysis = analyse(rig, clip, settings, before, baking).prepare(signals=why)
        found = tuple(contact_warnings(analysis))
        fix = suggest_fix(analysis) if found else None
        return Contacts("", analysis, statistics(analysis), found, fix, why)
    except GaitError as error:
        return Contacts(str(error))


_watches: WeakValueDictionary[int, ContactWatch] = WeakValueDictionary()


def contact_watch(controller: Controller) -> ContactWatch:
    """One for each controller, so that the plots and the panel share their work."""
    return _watches.setdefault(id(controller), ContactWatch(controller))

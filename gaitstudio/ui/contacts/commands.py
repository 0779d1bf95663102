"""The contact commands, for the menus, the palette and the panel's buttons."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.contact_watch import contact_watch
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.contacts import contacts_to_key_types, detect_again, has_own_contacts, revert_contacts
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.bake import is_baked
from gaitstudio.engines.contacts.report import statistics
from gaitstudio.errors import Cancel
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.jobs.contact_files import events_csv
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project, free_name
from gaitstudio.pipeline.contacts import CLEAN_SUFFIX, Cleaned, bake_contacts, remove_sliding
from gaitstudio.rig.holds import typed_feet
from gaitstudio.ui.contacts.clip_chooser import ClipChooser
from gaitstudio.ui.contacts.slide_report import SlideReport
from gaitstudio.ui.tasks import Progress, run_task
from gaitstudio.ui.widgets import dialogs

MENU = "Clip/Contacts"


def install(controller: Controller, parent: QWidget) -> None:
    """The plots and the panel both call this; the first one registers the commands."""
    if "contacts.bake" not in controller.actions:
        controller.actions.add(*_Commands(controller, parent).actions())


class _Commands:
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        self._controller, self._widget = controller, parent
        self._watch = contact_watch(controller)

    def actions(self) -> list[Action]:
        controller = self._controller

        def action(
            name: str, title: str, run: Callable[[], object], section: str, tip: str, enabled: Callable[[], object]
        ) -> Action:
            icon = name if name in ("bake", "revert") else ""
            return Action(
                f"contacts.{name}", title, run, MENU, section, tip=tip, icon=icon, enabled=lambda: bool(enabled())
            )

        def has_motion() -> bool:
            return controller.clip is not None and not controller.clip.role.supporting

        return [
            action(
                "bake",
                "Bake Contacts",
                self._bake,
                "bake",
                "Put the contact curves on this clip.",
                has_motion,
            ),
            action(
                "revert",
                "Revert Contacts",
                self._revert,
                "bake",
                "Remove the baked curves, and bring back any that they replaced.",
                lambda: controller.clip and is_baked(controller.clip),
            ),
            action(
                "bake_many",
                "Bake Many Clips…",
                self._choose_clips,
                "bake",
                "Bake or revert the contacts of several of this project's clips, in one step.",
                lambda: controller.project.clips,
            ),
            action(
                "batch",
                "Batch of Files…",
                self._batch,
                "bake",
                "Bake the contacts of many files or a whole folder, on every core.",
                lambda: True,
            ),
            action(
                "cure",
                "Apply Suggested Fix",
                self._apply_fix,
                "edit",
                "Make the change of settings that the diagnosis suggests.",
                lambda: has_motion() and self._watch.current().fix,
            ),
            action(
                "detect_again",
                "Detect Again",
                self._detect_again,
                "edit",
                "Set aside all that was painted, imported or typed on this clip, and take what the method finds.",
                lambda: has_motion() and self._has_own_contacts(),
            ),
            action(
                "to_key_types",
                "Contacts to Key Types",
                self._to_key_types,
                "edit",
                "Make each contact an EXTREME key and JITTER keys. A plain clip gets a copy on foot controls.",
                lambda: controller.clip and has_motion() and not typed_feet(controller.project.rig, controller.clip),
            ),
            action(
                "clean",
                "Remove Foot Sliding",
                self._clean,
                "edit",
                "Make a copy whose feet are locked through their contacts.",
                has_motion,
            ),
            action(
                "export_events",
                "Export Footsteps…",
                self._export_events,
                "export",
                "Write every touchdown and lift-off, with its time and place, as CSV.",
                has_motion,
            ),
        ]

    @property
    def _clip(self) -> Clip:
        return self._controller.project.clip(self._controller.session.clip or "")

    @property
    def _window(self) -> QWidget:
        return self._widget.window()

    def _bake(self) -> None:
        controller, project, clip = self._controller, self._controller.project, self._clip

        def work(cancel: Cancel, progress: Progress) -> tuple[Project, str]:
            baked = bake_contacts(project.rig, clip, project.contact_settings, cancel)
            notes = [f"Left alone, as they are there already: {', '.join(sorted(baked.kept))}."] if baked.kept else []
            notes += [f"Baked {', '.join(baked.written)}: {statistics(baked.analysis)}"] if baked.written else []
            return project.with_clip(baked.clip) if baked.written else project, " ".join(notes)

        def done(result: tuple[Project, str]) -> None:
            baked, report = result
            controller.edit("Bake Contacts", lambda _: baked)
            controller.message.emit(report)

        run_task(self._window, "Baking contacts", work, done, controller.failed.emit, abandon=True)

    def _revert(self) -> None:
        self._controller.edit("Revert Contacts", lambda project: revert_contacts(project, [self._clip.name]))

    def _choose_clips(self) -> None:
        ClipChooser(self._controller, self._window).open()

    def _batch(self) -> None:
        from gaitstudio.ui.contacts.batch_dialog import BatchDialog  # late: it would slow the window's start

        BatchDialog(self._controller, self._window).open()

    def _apply_fix(self) -> None:
        if fix := self._watch.wait().fix:
            self._controller.edit(fix.title, lambda project: project.with_character(contact_settings=fix.settings))

    def _has_own_contacts(self) -> bool:
        analysis = self._watch.current().analysis
        return analysis is not None and has_own_contacts(analysis)

    def _detect_again(self) -> None:
        controller, project, clip = self._controller, self._controller.project, self._clip

        def work(cancel: Cancel, progress: Progress) -> Clip:
            return detect_again(project.rig, clip, project.contact_settings)

        def done(detected: Clip) -> None:
            controller.edit("Detect Contacts Again", lambda _: project.with_clip(detected))

        run_task(self._window, "Detecting contacts", work, done, controller.failed.emit, abandon=True)

    def _to_key_types(self) -> None:
        controller, project, clip = self._controller, self._controller.project, self._clip

        def done(typed: Clip) -> None:
            session = {}
            if typed.curves.keys() != clip.curves.keys():  # it was put onto controls: the import stays as it was
                typed = replace(typed, name=free_name(clip.name, project.clips, "_typed"))
                session = {"walk": None, "clip": typed.name}
            controller.edit("Contacts to Key Types", lambda _: project.with_clip(typed), **session)
            controller.message.emit(f"The key types of {typed.name} now give its contacts.")

        def work(cancel: Cancel, progress: Progress) -> Clip:
            return contacts_to_key_types(project.rig, clip, project.contact_settings)

        run_task(self._window, "Typing the keys", work, done, controller.failed.emit, abandon=True)

    def _clean(self) -> None:
        controller, project, clip = self._controller, self._controller.project, self._clip

        def done(cleaned: Cleaned) -> None:
            made = replace(cleaned.clip, name=free_name(clip.name, project.clips, CLEAN_SUFFIX), origin=clip.name)
            controller.edit("Remove Foot Sliding", lambda old: old.with_clip(made), walk=None, clip=made.name)
            controller.message.emit(f"{made.name}: {cleaned}")
            SlideReport(controller, self._window, cleaned, clip.name, made.name).show()

        def work(cancel: Cancel, progress: Progress) -> Cleaned:
            return remove_sliding(project.rig, clip, project.contact_settings, cancel=cancel)

        run_task(self._window, "Removing foot sliding", work, done, controller.failed.emit, abandon=True)

    def _export_events(self) -> None:
        controller, project, clip = self._controller, self._controller.project, self._clip
        analysis = analyse(project.rig, clip, project.contact_settings)
        suggestion = f"{safe_file_name(clip.name)}_events.csv"
        if path := dialogs.ask_save_path(self._window, "Export Footsteps", "CSV (*.csv)", suggestion):

            def work(cancel: Cancel, progress: Progress) -> list[str]:
                return write_outputs({path: events_csv(analysis.prepare(cancel))})

            def done(notes: list[str]) -> None:
                controller.message.emit(" ".join((f"Wrote {path}.", *notes)))

            run_task(self._window, "Exporting footsteps", work, done, controller.failed.emit)

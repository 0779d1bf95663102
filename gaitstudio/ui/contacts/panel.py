"""The Contacts panel: the settings, what they give on the edited clip, and the commands."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QInputDialog, QMenu, QPushButton

from gaitstudio.controller.contact_watch import NO_CLIP, NOT_MOTION, WORKING, contact_watch
from gaitstudio.controller.controller import Controller
from gaitstudio.engines.contacts.report import Statistics
from gaitstudio.errors import GaitError
from gaitstudio.folders import presets_folder
from gaitstudio.formats.safe_write import write_file
from gaitstudio.jobs.contact_presets import load_preset, prepare_preset_path, preset_bytes, preset_names
from gaitstudio.model.contact_settings import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE, ContactSettings, Edges, Extra, Method
from gaitstudio.model.project import Project
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.commands import install
from gaitstudio.ui.contacts.foot_table import FootTable
from gaitstudio.ui.contacts.plots import POLL_MILLISECONDS
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.widgets.bindings import Getter, Setter, contact_setting
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import CENTIMETRES, Number

CENTIMETRES_A_SECOND = Number("cm/s", 100.0, 1, step=0.005, minimum=0.0)
RATE = Number("Hz", decimals=0, step=0.5, minimum=MIN_SAMPLE_RATE, maximum=MAX_SAMPLE_RATE)
MAX_WARNINGS = 3
EXTRAS = {
    Extra.HEEL_TOE: ("Heel and toe", "heel_l, toe_l and so on: which end of each planted foot is down."),
    Extra.FOOT_SPEED: ("Foot speed", "foot_speed_l and so on, in metres a second over the ground."),
    Extra.PHASE: ("Gait phase", "gait_phase rises from 0 to 1 between two touchdowns of the first foot."),
    Extra.DISTANCE: ("Distance", "The centimetres that the root has covered, for distance matching."),
    Extra.ROOT_SPEED: ("Root speed", "root_speed, in metres a second."),
    Extra.EVENTS: ("Footstep events", "A marker on each touchdown. A batch also lists them in a CSV."),
}


class ContactsPanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.watch = contact_watch(controller)
        self._contacts = WORKING
        self._poll = QTimer(self, singleShot=True, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self._refresh_if_shown)
        install(controller, self)
        self.require(lambda: controller.clip or controller.walk, NO_CLIP, "contacts.batch")
        self.require(self._has_motion, NOT_MOTION, "contacts.batch")
        self._add_result()
        self._add_method()
        self.section("Feet")
        self.feet = FootTable(controller)
        self.add(self.feet, show_value=self.feet.refresh)
        self._add_curves()
        self._add_statistics()
        self.section("Tools")
        self.buttons("contacts.to_key_types")
        self.buttons("contacts.clean")
        self.buttons("contacts.detect_again", "contacts.export_events")
        self.buttons("contacts.bake_many", "contacts.batch")
        self._add_presets()

    def refresh(self) -> None:
        self._contacts = self.watch.current()
        if self.watch.behind or self._contacts is not self.watch.current():
            self._poll.start()
        super().refresh()

    def _has_motion(self) -> bool:
        clip = self.controller.clip
        return clip is not None and not clip.role.supporting

    def _setting(self, name: str) -> tuple[Getter, Setter]:
        return contact_setting(self.controller, name)

    @property
    def _settings(self) -> ContactSettings:
        return self.controller.project.contact_settings

    @property
    def _method(self) -> Method | None:
        analysis = self._contacts.analysis
        return analysis.method if analysis else self._settings.method

    def _add_result(self) -> None:
        self.section()
        self.buttons("contacts.bake", "contacts.revert", primary="contacts.bake")
        self.diagnosis = self.note(self._diagnosis)
        self.diagnosis.setStyleSheet(f"color: {theme.WARNING}")
        self.fix = QPushButton()
        self.fix.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fix.clicked.connect(lambda: self.controller.run("contacts.cure"))
        self.add(self.fix, show_value=self._name_fix, visible=lambda: self._contacts.fix)

    def _diagnosis(self) -> str:
        findings = self._contacts.warnings
        more = [f"And {len(findings) - MAX_WARNINGS} more."] if len(findings) > MAX_WARNINGS else []
        return self._contacts.problem or "\n".join(findings[:MAX_WARNINGS] + more)

    def _overruled_by(self) -> str:
        analysis = self._contacts.analysis
        if analysis is None or not (analysis.method == Method.KEYS or any(map(analysis.is_her_own, analysis.feet))):
            return ""
        source = "key types" if analysis.method == Method.KEYS else "own curves"
        return f"This clip's {source} give its contacts. The method counts only for Detect Again."

    def _name_fix(self) -> None:
        self.fix.setText(self._contacts.fix.title if self._contacts.fix else "")

    def _add_method(self) -> None:
        def methods() -> dict[Method | None, str]:
            chosen = {Method.KEYS: "Key types"} if self._settings.method == Method.KEYS else {}  # by a preset
            offered: dict[Method | None, str] = {
                None: "Default (auto)",
                Method.AUTO: "Auto",
                Method.THRESHOLD: "Threshold",
            }
            return offered | chosen

        def limit(name: str) -> float | None:
            return getattr(self._contacts.statistics, name, None)

        def using(method: Method) -> bool:
            return self._method == method

        self.section("Method")
        self.note(self._overruled_by)
        tip = "How contacts are detected. Key types, imported curves and what you paint all win over it."
        self.choice("Method", *self._setting("method"), methods, tip=tip)
        tip = "Samples a second. Clear it for the clip's own frames, or 30 for the threshold method."
        self.number("Sample rate", *self._setting("rate"), RATE, lambda: limit("rate"), tip=tip)
        height, threshold, auto = CENTIMETRES.within(0), partial(using, Method.THRESHOLD), partial(using, Method.AUTO)
        tip = "A foot is planted only while it is less than this above its own lowest height."
        self.number("Ground height", *self._setting("ground_height"), height, tip=tip, visible=threshold)
        tip = "A foot is planted only while it rises or falls more slowly than this."
        self.number(
            "Vertical speed", *self._setting("vertical_speed"), CENTIMETRES_A_SECOND, tip=tip, visible=threshold
        )
        tip = "A heel or toe plants below this speed over the ground, plus 0.3 of the body's. Clear it to fit the leg."
        speed = CENTIMETRES_A_SECOND
        self.number(
            "Still speed", *self._setting("still_speed"), speed, lambda: limit("speed_limit"), tip=tip, visible=auto
        )
        tip = "A foot this far above where it stood has lifted, however slowly. Clear it to fit the leg."
        self.number(
            "Lift height", *self._setting("lift_height"), height, lambda: limit("height_limit"), tip=tip, visible=auto
        )
        loops = {None: "If it closes", True: "Always", False: "Never"}
        self.choice("Loop", *self._setting("loop"), loops, tip="Carry contacts across the seam.", visible=auto)

    def _add_curves(self) -> None:
        def toggle(extra: Extra, project: Project, on: bool) -> Project:
            extras = project.contact_settings.extras
            return self._setting("extras")[1](project, extras | {extra} if on else extras - {extra})

        self.section("Curves")
        self.choice("Edges", *self._setting("edges"), {edges: edges.title() for edges in Edges})
        self.check("Keys only at the edges", *self._setting("edges_only"), tip="Otherwise each sample gets a key.")
        tip = "When off, Bake leaves a curve of the same name alone, and says so."
        self.check("Overwrite existing curves", *self._setting("overwrite"), tip=tip)
        self.section("More curves", collapsed=True)
        for extra, (title, tip) in EXTRAS.items():
            self.check(
                title, partial(lambda each: each in self._settings.extras, extra), partial(toggle, extra), tip=tip
            )

    def _add_statistics(self) -> None:
        def show(label: str) -> str:
            return _statistics_lines(self._contacts.statistics).get(label, "")

        self.section("Statistics", visible=lambda: self._contacts.statistics)
        for label in ("Samples", "Steps", "Planted", "Ground level", "Thresholds"):
            self.readout(label, partial(show, label), visible=partial(show, label))

    def _add_presets(self) -> None:
        self.presets = QMenu(self)
        self.presets.aboutToShow.connect(self._fill_presets)
        button = QPushButton("Presets")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setMenu(self.presets)
        self.add(button, tip="Keep these settings and joint names for other files of this rig, and for batches.")

    def _fill_presets(self) -> None:
        self.presets.clear()
        for name in preset_names(presets_folder()):
            self.presets.addAction(literal(name), partial(self._use_preset, name))
        self.presets.addSeparator()
        self.presets.addAction("Defaults", partial(self._use_preset, None))
        self.presets.addAction("Save As…", self._save_preset)

    def _use_preset(self, name: str | None) -> None:
        def change(project: Project) -> Project:
            return project.with_character(
                contact_settings=load_preset(name, presets_folder()) if name else ContactSettings()
            )

        self.controller.edit("Use Contact Preset", change)

    def _save_preset(self) -> None:
        name, accepted = QInputDialog.getText(self, "Save Preset", "Name")
        if not accepted or not (name := name.strip().removesuffix(".json")):
            return
        try:
            path = prepare_preset_path(name, presets_folder())
            if not path.exists() or dialogs.confirm(self, "Save Preset", f"Replace the preset {name}?", "Replace"):
                write_file(path, preset_bytes(self._settings))
                self.controller.message.emit(f"Saved the preset as {path}")
        except GaitError as error:
            self.controller.failed.emit(str(error))


def _statistics_lines(found: Statistics | None) -> dict[str, str]:
    if found is None:
        return {}
    return {
        "Samples": f"{found.samples:,} at {found.rate:g} Hz",
        "Steps": f"{sum(found.steps):,} ({found.cadence:.0f} a minute)",
        "Planted": ", ".join(f"{share:.0%}" for share in found.shares),
        "Ground level": ", ".join(f"{level * 100:z.1f}" for level in found.grounds) + " cm" * bool(found.grounds),
        "Thresholds": found.limits_text,
    }

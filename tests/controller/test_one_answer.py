"""However contacts are edited, the plot shows what was marked, and every route writes what the plot shows."""

import csv
import tempfile
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.controller.contact_watch import contact_watch
from gaitstudio.controller.controller import Controller
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.contacts import detect_again
from gaitstudio.edits.keys import set_key_type, set_keys
from gaitstudio.edits.travel import capture_to_cycle
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.curve_import import import_curves
from gaitstudio.jobs.export_source import export_source
from gaitstudio.jobs.samples import open_biped
from gaitstudio.pipeline.contacts import bake_contacts, typed_cycle
from gaitstudio.pipeline.run import preview_clip

PERIOD, SIDES = 32, "lr"  # of the sample's walk
FEET, FRAMES = st.integers(0, 1), st.integers(0, PERIOD - 1)
BIPED = capture_to_cycle(open_biped(), "Walk")[0]


def held_by_the_base_rule(curve):
    """From each EXTREME to the last JITTER after it, over two repeats so that the memory crosses the seam."""
    held, remembered, before = np.zeros(2 * PERIOD, dtype=bool), False, 0
    for lap in (0, PERIOD):
        for frame, kind in zip(curve.frames[:-1].round().astype(int) + lap, curve.types[:-1], strict=True):
            holds = remembered and kind == KeyType.JITTER
            held[before:frame] |= holds
            held[frame] = remembered = holds or kind == KeyType.EXTREME
            before = frame
    held[before:] |= remembered and curve.types[0] == KeyType.JITTER
    return held[PERIOD:]


def contacts_in(text):
    rows = list(csv.DictReader(text.splitlines()))
    assert len(rows) == PERIOD + 1
    return np.array([[float(row[f"contact_{side}"]) > 0.5 for side in SIDES] for row in rows[:-1]])


class Marking(RuleBasedStateMachine):
    """The model is what she has marked after each step of the history."""

    @initialize(name=st.sampled_from(["Walk", "Walk_cycle"]))
    def open(self, name):
        self.controller, self.name, self.temporary = Controller(BIPED), name, tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.controller.show_clip(name)
        self.history, self.at = [self.plot()], 0

    @property
    def marked(self):
        return self.history[self.at].copy()

    def plot(self):
        return contact_watch(self.controller).wait().analysis.planted[:-1]

    def edit(self, change, marked):
        before = self.controller.project
        assert self.controller.edit_clip("Edit", change) or np.array_equal(marked, self.marked)
        if self.controller.project is not before:
            self.history[self.at + 1 :] = [self.plot() if marked is None else marked]
            self.at += 1

    @rule(foot=FEET, first=FRAMES, count=st.integers(1, 6), down=st.booleans())
    def paint(self, foot, first, count, down):
        stop, marked = min(first + count, PERIOD), self.marked
        marked[first:stop, foot] = down
        if marked[:, foot].any():  # with no plant left, a cycle's foot would have no types to go by
            self.edit(lambda clip: paint_contact(clip, f"foot_{SIDES[foot]}", first - 0.5, stop - 0.5, down), marked)

    @precondition(lambda self: self.name == "Walk_cycle")
    @rule(foot=FEET, key=FRAMES, kind=st.sampled_from([KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME]))
    def retype(self, foot, key, kind):
        clip, marked = self.controller.clip, self.marked
        names = [f"foot_ik_{SIDES[foot]}.location.{axis}" for axis in "xyz"]
        row = 1 + key % (len(clip.curves[names[0]]) - 2)
        retyped = set_key_type(clip, {name: clip.curves[name].ids[[row]] for name in names}, kind)
        marked[:, foot] = held_by_the_base_rule(retyped.curves[names[0]])
        if marked[:, foot].any():
            self.edit(lambda _: retyped, marked)

    @rule(foot=FEET, landing=FRAMES, count=st.integers(8, 22))
    def import_a_curve(self, foot, landing, count):
        marked, file = self.marked, self.folder / "hers.csv"
        marked[:, foot] = (np.arange(PERIOD) - landing) % PERIOD < count
        rows = [f"{frame},{int(marked[frame % PERIOD, foot])}" for frame in range(PERIOD + 1)]
        file.write_text("\n".join([f"frame,contact_{SIDES[foot]}", *rows]))
        self.edit(lambda _: import_curves(self.controller.project, self.name, file).clip, marked)

    @precondition(lambda self: "contact_l" in self.controller.clip.curves)
    @rule(frame=st.integers(1, PERIOD - 1), down=st.booleans())
    def key_the_curve(self, frame, down):
        marked = self.marked
        marked[frame, 0] = down
        if marked[:, 0].any():
            self.edit(lambda clip: set_keys(clip, {"contact_l": float(down)}, frame), marked)

    @rule()
    def bake(self):
        project = self.controller.project
        self.edit(lambda clip: bake_contacts(project.rig, clip, project.contact_settings).clip, self.marked)

    @precondition(lambda self: self.name == "Walk")
    @rule()
    def detect(self):
        project = self.controller.project
        as_detected = bake_contacts(BIPED.rig, BIPED.clip("Walk"), project.contact_settings).analysis.planted[:-1]
        self.edit(lambda clip: detect_again(project.rig, clip, project.contact_settings), as_detected)

    @rule()
    def undo(self):
        self.controller.undo()
        self.at = max(self.at - 1, 0)

    @rule()
    def redo(self):
        self.controller.redo()
        self.at = min(self.at + 1, len(self.history) - 1)

    @rule()
    def save_and_load(self):
        self.controller.open(gs.load(self.saved()))
        self.controller.show_clip(self.name)
        self.history, self.at = [self.marked], 0

    def saved(self):
        gs.save(self.controller.project, file := Path(tempfile.mkdtemp(dir=self.folder)) / "work.gait")
        return file

    def written_by(self, *words):
        out = self.folder / "out.csv"
        assert main([*map(str, words), "-o", str(out)]) == 0
        return contacts_in(out.read_text())

    @invariant()
    def the_plot_and_the_export_show_what_was_marked(self):
        project, clip = self.controller.project, self.controller.clip
        source = export_source(project, preview_clip(project, clip.name))
        (written,) = source.render(Path("out.csv"), ExportSettings(channels=("contact_l", "contact_r"))).values()
        assert np.array_equal(self.plot(), self.marked)
        assert np.array_equal(contacts_in(written.decode()), self.marked)

    @rule()
    def the_commands_write_it_too(self):
        file, made = self.saved(), self.folder / "set.glb"
        assert np.array_equal(self.written_by("contacts", file, "--clip", self.name), self.marked)
        if not self.marked.all(axis=0).any():
            assert main(["locomotion", str(file), "--only", self.name, "-o", str(made)]) == 0
            assert np.array_equal(self.written_by("export", made), self.marked)

    @precondition(lambda self: self.name == "Walk" and not self.marked.all(axis=0).any())
    @rule()
    def the_cycles_hold_the_feet_there(self):
        project = self.controller.project
        for cycle in (
            project.clip("Walk_cycle"),
            typed_cycle(project.rig, self.controller.clip, project.contact_settings),
        ):
            held = [held_by_the_base_rule(cycle.curves[f"foot_ik_{side}.location.x"]) for side in SIDES]
            assert np.array_equal(np.transpose(held), self.marked)

    def teardown(self):
        if hasattr(self, "controller"):
            self.controller.close()
            self.temporary.cleanup()


TestMarking = Marking.TestCase
TestMarking.settings = settings(
    max_examples=25, stateful_step_count=20, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)

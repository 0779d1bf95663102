"""Any run of edits undoes to the starting project and redoes to the same end."""

import tempfile
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from gaitstudio.controller import items
from gaitstudio.controller.controller import Controller, on_clip
from gaitstudio.controller.document import Document
from gaitstudio.curves.curve import CycleMode, HandleType, Interpolation, KeyType
from gaitstudio.edits import handles, key_moves, keys
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.equality import difference
from gaitstudio.model.references import Kind
from tests.support.small_projects import curves_project

CHANNELS = st.sampled_from(["lift", "sway", "new"])
FRAMES = st.integers(-8, 70).map(lambda half: half / 2)
VALUES = st.floats(-50, 50, allow_subnormal=False)
KEY_EDITS = st.one_of(
    st.just((keys.delete_keys,)),
    st.just((key_moves.snap_keys,)),
    st.tuples(st.just(keys.set_key_type), st.sampled_from(KeyType)),
    st.tuples(st.just(keys.set_interpolation), st.sampled_from(Interpolation)),
    st.tuples(st.just(handles.set_handle_type), st.sampled_from(HandleType)),
    st.tuples(st.just(key_moves.duplicate_keys), FRAMES),
    st.tuples(st.just(key_moves.mirror_keys), FRAMES),
    st.tuples(st.just(keys.set_cycle), st.sampled_from(CycleMode)),
)


def clip_of(result):
    return result[0] if isinstance(result, tuple) else result


def has_clip(machine):
    return machine.controller.clip is not None


class Editing(RuleBasedStateMachine):
    """The model is a list of projects and a place in it."""

    def __init__(self):
        super().__init__()
        self.controller = Controller(curves_project())
        self.folder = tempfile.TemporaryDirectory()
        self.file = Path(self.folder.name) / "work.gait"
        self.start_model()

    def start_model(self):
        self.versions, self.at, self.saved = [self.controller.project], 0, self.controller.project

    def record(self):
        if self.controller.project is not self.versions[self.at]:
            self.versions[self.at + 1 :] = [self.controller.project]
            self.at += 1

    @precondition(has_clip)
    @rule(every=st.integers(1, 3), first=st.integers(0, 2))
    def select(self, every, first):
        self.controller.select(
            keys={name: curve.ids[first::every] for name, curve in self.controller.clip.curves.items()}
        )

    @precondition(has_clip)
    @rule(channel=CHANNELS, frame=FRAMES, value=VALUES | st.just(float("nan")))
    def set_key(self, channel, frame, value):
        self.controller.edit_clip("Key", lambda clip: keys.set_keys(clip, {channel: value}, frame))
        self.record()

    @precondition(has_clip)
    @rule(edit=KEY_EDITS)
    def edit_selected(self, edit):
        selected = self.controller.session.selection.keys
        self.controller.edit_clip("Edit", lambda clip: clip_of(edit[0](clip, selected, *edit[1:])))
        self.record()

    @precondition(has_clip)
    @rule(moves=st.lists(st.tuples(FRAMES, VALUES), max_size=3), ending=st.sampled_from(["release", "escape"]))
    def drag(self, moves, ending):
        controller, selected = self.controller, self.controller.session.selection.keys
        gesture = controller.begin("Move")
        for frames, value in moves:
            moved = on_clip(
                controller.session.clip,
                lambda clip, frames=frames, value=value: clip_of(
                    key_moves.transform_keys(clip, selected, frame_offset=frames, value_offset=value)
                ),
            )
            gesture.update(moved)
        if ending == "release":
            gesture.commit()
            self.record()
        else:
            gesture.cancel()

    @precondition(has_clip)
    @rule(verb=st.sampled_from(["rename", "duplicate", "delete"]), name=st.sampled_from(["A", "B", "C", " "]))
    def change_clips(self, verb, name):
        arguments = (name,) if verb == "rename" else ()
        getattr(items, verb)(self.controller, Kind.CLIP, self.controller.session.clip, *arguments)
        self.record()

    @rule()
    def undo(self):
        self.controller.undo()
        self.at = max(self.at - 1, 0)

    @rule()
    def redo(self):
        self.controller.redo()
        self.at = min(self.at + 1, len(self.versions) - 1)

    @rule()
    def save(self):
        self.saved = self.controller.project
        save_project(self.saved, self.file)
        self.controller.set_document(Document.at(self.saved, self.file))

    @precondition(lambda machine: machine.file.exists())
    @rule()
    def load(self):
        loaded = open_file(self.file).project
        assert difference(loaded, self.saved) is None
        self.controller.open(loaded, Document.at(loaded, self.file))
        self.start_model()

    @invariant()
    def agrees_with_the_model(self):
        controller = self.controller
        assert controller.project is self.versions[self.at]
        assert controller.dirty == (controller.project is not self.saved)
        assert (controller.clip is None) == (not controller.project.clips)
        for channel, ids in controller.session.selection.keys.items():
            assert set(ids.tolist()) <= set(controller.clip.curves[channel].ids.tolist())
        for curve in controller.clip.curves.values() if controller.clip else ():
            assert (np.diff(curve.frames) > 0).all() and len(set(curve.ids.tolist())) == len(curve)

    def teardown(self):
        controller = self.controller
        while controller.history.can_undo:
            controller.undo()
        assert controller.project is self.versions[0]
        while controller.history.can_redo:
            controller.redo()
        assert controller.project is self.versions[-1]
        if controller.clip:
            assert controller.current_preview().clip.curves is controller.clip.curves
        controller.close()
        self.folder.cleanup()


TestEditing = Editing.TestCase
TestEditing.settings = settings(
    max_examples=30, stateful_step_count=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)

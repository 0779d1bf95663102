import threading
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.controller import history, items
from gaitstudio.controller.controller import Controller, on_clip
from gaitstudio.controller.document import Document
from gaitstudio.controller.recompute import Recompute
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import dense_curve
from gaitstudio.edits.keys import delete_keys, set_keys
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.equality import difference
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from tests.support.small_projects import curves_project, in_cycle, walking_biped


def lift(value):
    return lambda clip: set_keys(clip, {"lift": value}, 10.0)


def lifted(controller):
    return controller.clip.curves["lift"].values[1]


@pytest.fixture
def controller():
    made = Controller(curves_project())
    made.wait()
    return made


@pytest.fixture
def walking():
    made = Controller(walking_biped())
    made.wait()
    return made


def test_a_drag_is_one_step_and_each_move_starts_from_the_project_as_it_was(controller):
    gesture = controller.begin("Drag")
    for offset in (1, 2, 3):
        gesture.update(on_clip("A", lambda clip, offset=offset: lift(clip.curves["lift"].values[1] + offset)(clip)))
    gesture.commit()
    assert (lifted(controller), len(controller.history.commands)) == (4, 1)


def test_undoing_to_the_saved_project_is_clean_again(controller):
    controller.edit_clip("Lift", lift(5))
    assert controller.dirty
    controller.undo()
    assert not controller.dirty


def test_a_refused_edit_is_said_and_changes_nothing(controller):
    said, before = [], controller.project
    controller.message.connect(said.append)
    assert not controller.edit_clip("Lift", lift(float("nan")))
    assert controller.project is before and not controller.history.can_undo and len(said) == 1


def test_undo_returns_to_the_clip_that_was_edited(controller):
    controller.edit_clip("Lift", lift(5))
    controller.show_clip("B")
    controller.undo()
    assert (controller.session.clip, lifted(controller)) == ("A", 1)


def test_deleted_keys_leave_the_selection_and_come_back_on_undo(controller):
    ids = controller.clip.curves["lift"].ids
    controller.select(keys={"lift": ids[1:3]})
    controller.edit_clip("Delete", lambda clip: delete_keys(clip, {"lift": ids[1:2]}))
    assert controller.session.selection.keys["lift"].tolist() == [ids[2]]
    controller.undo()
    assert controller.session.selection.keys["lift"].tolist() == ids[1:3].tolist()


def test_deleting_what_is_shown_shows_what_is_left(controller):
    items.delete(controller, Kind.CLIP, "A")
    assert controller.current_preview().clip.name == "B"
    items.delete(controller, Kind.CLIP, "B")
    assert controller.session.clip is None and controller.preview is None
    with pytest.raises(GaitError, match="no clip"):
        controller.current_preview()


def test_only_a_change_to_what_is_shown_recomputes(controller):
    generation = controller.recompute.generation
    controller.select(channels=frozenset(["lift"]))
    controller.edit("Other clip", on_clip("B", lift(5)))
    assert controller.recompute.generation == generation
    controller.edit_clip("Lift", lift(7))
    assert controller.current_preview().clip.curves["lift"].values[1] == 7


def test_a_walk_that_cannot_be_solved_keeps_its_last_preview_but_cannot_be_baked(walking):
    good = walking.preview
    walking.edit("Empty the path", lambda project: project.with_path(RootPath(walking.walk.path)))
    walking.wait()
    assert walking.preview is good and walking.walk.path in walking.preview_error
    with pytest.raises(GaitError):
        walking.current_preview()
    walking.undo()
    assert len(walking.current_preview().motion) == len(good.motion) and walking.preview_error is None


def test_scrubbing_the_cycle_stays_in_the_present_repeat_of_the_walk(walking):
    start, end = in_cycle(walking).current_preview().cycle_range
    walking.set_frame(walking.frame_range[1] / 2)
    before = walking.frame
    for frame in (start, start + 3, end - 1):
        walking.scrub(frame)
        assert walking.editor_frame == pytest.approx(frame, abs=1e-3)
        assert abs(walking.frame - before) < 1.5 * (end - start)


def test_opening_forgets_the_history_but_not_the_keymap(controller):
    controller.set_session(keymap="maya")
    controller.edit_clip("Lift", lift(5))
    controller.open(curves_project("C"))
    assert (controller.session.clip, controller.session.keymap) == ("C", "maya")
    assert not controller.history.can_undo and not controller.dirty
    assert controller.current_preview().clip.name == "C"


@pytest.mark.parametrize(
    ("session", "seconds", "frame", "playing"),
    [
        ({}, 0.5, 15, True),
        ({}, 2.2, 6, True),
        ({"loop": False}, 1.2, 30, False),
        ({"preview_range": (10, 20)}, 0.5, 15, True),
    ],
)
def test_playback_follows_the_clock_however_few_the_ticks(controller, session, seconds, frame, playing):
    now = [100.0]
    controller.playback.clock = lambda: now[0]
    controller.set_session(**session)
    controller.play()
    now[0] += seconds
    controller.tick()
    assert (controller.frame, controller.playing) == (pytest.approx(frame), playing)


def test_the_oldest_steps_go_when_the_history_holds_too_much(controller, monkeypatch):
    controller.edit_clip("0", lift(10))
    monkeypatch.setattr(history, "MAX_BYTES", 3.5 * controller.history.commands[0].size)
    for step in range(1, 9):
        controller.edit_clip(str(step), lift(10 + step))
    assert [command.label for command in controller.history.commands] == ["6", "7", "8"]
    controller.go_to_step(0)
    assert lifted(controller) == 15


def test_steps_on_a_long_curve_hold_only_their_keys_and_still_undo_and_redo_exactly():
    random, frames = np.random.default_rng(0), np.arange(3000.0)
    curves = {"keyed": make_curve(frames, random.normal(size=3000)), "dense": dense_curve(frames, frames)}
    controller = Controller(Project().with_clip(Clip("A", curves, end=2999.0)))
    controller.wait()  # the worker caches on the clip, which would upset a copy in the making

    def snapshot():
        controller.wait()  # the worker fills in cached properties
        return deepcopy(controller.project)

    copies = [snapshot()]  # not the projects themselves, which the history would simply hand back
    for name in ("keyed", "dense", "keyed"):
        for edit in (
            lambda clip, name=name: set_keys(clip, {name: random.normal()}, 1500.0),
            lambda clip, name=name: set_keys(clip, {name: 1.0}, random.uniform(-50, 3050)),
            lambda clip, name=name: delete_keys(clip, {name: clip.curves[name].ids[[0]]}),
            lambda clip, name=name: delete_keys(clip, {name: clip.curves[name].ids[700:710]}),
        ):
            controller.edit_clip("Edit", edit)
            controller.wait()
            copies.append(snapshot())
    assert np.median([command.size for command in controller.history.commands]) < 10_000
    controller.edit_clip("Remove", lambda clip: clip.with_curves({"keyed": None}))
    controller.wait()
    copies.append(snapshot())
    for position in (*range(12, -1, -1), *range(14), 3, 11, 0):
        controller.go_to_step(position)
        assert difference(controller.project, copies[position]) is None
    assert not controller.dirty


def test_a_document_notices_another_program_writing_its_file(tmp_path):
    path = tmp_path / "a.gait"
    path.write_bytes(b"ours")
    document = Document.at(None, path)
    assert not document.changed_on_disk()
    path.write_bytes(b"theirs")
    assert document.changed_on_disk() and not replace(document, path=tmp_path / "gone.gait").changed_on_disk()


@pytest.mark.parametrize(("interrupt", "finished"), [(False, [0, 3]), (True, [3])])
def test_the_worker_skips_to_the_newest_request_and_finishes_the_running_one_only_in_a_drag(interrupt, finished):
    worker, started, go, done = Recompute(), threading.Event(), threading.Event(), []

    def work(number):
        def run(cancel):
            started.set()
            go.wait(10)
            cancel()
            done.append(number)
            return np.full(1, number)

        return run

    worker.request(work(0), interrupt)
    started.wait(10)
    for number in (1, 2, 3):
        worker.request(work(number), interrupt)
    go.set()
    worker.wait()
    assert done == finished and worker.take().result[0] == 3 and worker.take() is None

"""The Unreal editor script, against a mock of the `unreal` module. It has not been run in Unreal."""

import runpy
import sys
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gaitstudio.curves.curve import Interpolation, dense_curve
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.contact_files import events_csv
from gaitstudio.jobs.export import export_clip
from gaitstudio.jobs.locomotion import SetOptions, make_set
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import bake_contacts
from gaitstudio.resource_files import resource

FRAMES = np.arange(31.0)
PLANTED = ((FRAMES >= 6) & (FRAMES < 18)).astype(float)


class Sequence:
    def __init__(self, name):
        self.name, self.curves, self.tracks, self.properties = name, {}, {}, {}

    def set_editor_property(self, name, value):
        self.properties[name] = value

    def get_name(self):
        return self.name


@pytest.fixture
def run_script(monkeypatch, tmp_path):
    """Runs it with these assets selected, and returns the errors that it logs."""

    def run(*selected):
        errors = []
        library = SimpleNamespace(
            get_sequence_length=lambda sequence: 1.0,
            set_root_motion_enabled=lambda sequence, on: sequence.set_editor_property("root_motion", on),
            does_curve_exist=lambda sequence, name, kind: name in sequence.curves,
            remove_curve=lambda sequence, name: sequence.curves.pop(name),
            add_curve=lambda sequence, name: sequence.curves.setdefault(name, []),
            add_float_curve_keys=lambda s, name, times, values: s.curves[name].extend(zip(times, values, strict=True)),
            is_valid_anim_notify_track_name=lambda sequence, track: track in sequence.tracks,
            remove_animation_sync_markers_by_track=lambda sequence, track: sequence.tracks[track].clear(),
            add_animation_notify_track=lambda sequence, track: sequence.tracks.setdefault(track, []),
            add_animation_sync_marker=lambda sequence, name, time, track: sequence.tracks[track].append((name, time)),
        )
        unreal = SimpleNamespace(
            AnimationLibrary=library,
            AnimSequence=Sequence,
            EditorUtilityLibrary=SimpleNamespace(get_selected_assets=lambda: selected),
            RawCurveTrackTypes=SimpleNamespace(RCT_FLOAT="float"),
            ScopedEditorTransaction=nullcontext,
            log=lambda text: None,
            log_warning=errors.append,
            log_error=errors.append,
        )
        monkeypatch.setitem(sys.modules, "unreal", unreal)
        monkeypatch.setattr(sys, "argv", ["script", str(tmp_path)])
        runpy.run_path(str(resource("unreal", "gait_studio_curves.py")), run_name="__main__")
        return errors

    return run


def export_walk(folder, layout="samples"):
    curves = {
        "contact_l": dense_curve(FRAMES, PLANTED, Interpolation.CONSTANT),
        "speed": dense_curve(FRAMES, FRAMES**2),
    }
    export_clip(Project(), Clip("Walk", curves, 0, 30), [folder / "Walk.csv"], ExportSettings(layout=layout))


@pytest.mark.parametrize("layout", ["samples", "unreal-table"])
def test_curves_and_markers_land_on_the_sequence_however_often_it_runs(run_script, tmp_path, layout):
    export_walk(tmp_path, layout)
    walk = Sequence("Walk")
    assert run_script(walk, "a texture") == run_script(walk) == []
    times, values = np.array(walk.curves["contact_l"]).T
    assert len(times) == 6
    assert np.interp(FRAMES / 30 + 0.9 / 30, times, values) == pytest.approx(PLANTED)
    assert np.interp(FRAMES / 30, *np.array(walk.curves["speed"]).T) == pytest.approx(FRAMES**2, abs=1e-2)
    assert walk.tracks == {"Footsteps": [("foot_l", pytest.approx(0.2))]}


def test_a_bad_or_missing_file_spares_its_sequence_and_stops_no_other(run_script, tmp_path):
    export_walk(tmp_path)
    (tmp_path / "Run.csv").write_text("frame,time,contact_l\n0,0,1\n1,0.1,nan\n")
    run, idle, walk = Sequence("Run"), Sequence("Idle"), Sequence("Walk")
    run.curves["contact_l"] = ["earlier work"]
    first, second = run_script(run, idle, walk)
    assert "Run.csv" in first and "Idle.csv" in second
    assert run.curves == {"contact_l": ["earlier work"]}
    assert set(walk.curves) == {"contact_l", "speed"}


def test_footstep_events_become_the_markers(run_script, tmp_path):
    project = open_biped()
    baked = bake_contacts(project.rig, project.clip("Run"), project.contact_settings)
    (tmp_path / "Run_events.csv").write_bytes(events_csv(baked.analysis))
    run = Sequence("Run")
    assert run_script(run) == []
    (first, first_time), (second, second_time) = run.tracks["Footsteps"][:2]
    assert {first, second} == {"foot_l", "foot_r"}
    assert abs(second_time - first_time) == pytest.approx(project.clip("Run").duration / 2, abs=0.04)


def test_an_empty_selection_is_explained(run_script):
    assert "Select" in run_script()[0]


def test_a_locomotion_set_gets_its_markers_loops_and_root_motion(run_script, tmp_path):
    project = open_biped()
    project = project.with_clip(replace(project.clip("Run"), name="Slow Walk", end=9.0))
    made = make_set(project, ["Walk", "Slow Walk"], SetOptions())
    for path, content in made.render(tmp_path / "hero.fbx", each=False, unreal=True).items():
        path.write_bytes(content)
    walk, slow = Sequence("hero_Anim_Walk"), Sequence("hero_Anim_Slow_Walk")
    assert not run_script(walk, slow)
    assert walk.properties == {"root_motion": True, "loop": True} and not slow.properties["loop"]
    (left, right) = (dict(walk.tracks["Footsteps"])[name] for name in ("foot_l", "foot_r"))
    assert abs(right - left) == pytest.approx(16 / 30, abs=0.04)

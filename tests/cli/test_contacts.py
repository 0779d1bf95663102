import csv

import pytest

from gaitstudio.cli.main import main
from gaitstudio.jobs.export import export_clip
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file
from tests.support.gaits import sliding_walk, stride, write_markers

FEET = "--unit", "m", "--up", "z", "--foot", "LeftFoot=left", "--foot", "RightFoot=right"


@pytest.fixture
def trial(tmp_path):
    return write_markers(tmp_path / "trial.bvh", stride(speed=1.2, period=1, cycles=2))


def run(*arguments):
    return main([str(argument) for argument in arguments])


def rows(path):
    return list(csv.reader(path.read_text().splitlines()))


def test_only_the_curves_are_printed_at_the_rate_asked_for(trial, capfd):
    assert run("contacts", trial, *FEET, "--rate", 45, "--ground-height", 3, "-o", "-") == 0
    out, err = capfd.readouterr()
    header, *samples = csv.reader(out.splitlines())
    assert header == ["frame", "time", "left", "right"]
    assert len(samples) == 91
    assert {float(cell) for row in samples for cell in row[2:]} == {0, 1}
    assert "threshold (3.0 cm, 30 cm/s)" in err


def test_the_events_say_when_and_where_each_foot_lands(trial, tmp_path):
    assert run("contacts", trial, *FEET, "--events", tmp_path / "events.csv", "-o", tmp_path / "c.csv") == 0
    header, *events = rows(tmp_path / "events.csv")
    assert header == ["frame", "time", "curve", "event", "foot", "x", "y", "z"]
    downs = [event for event in events if event[2:5] == ["right", "down", "RightFoot"]]
    assert [float(event[1]) for event in downs] == pytest.approx([0.5, 1.5], abs=0.04)
    assert float(downs[1][5]) - float(downs[0][5]) == pytest.approx(1.2, abs=1e-4)


def test_a_preset_keeps_the_joint_names_for_a_batch(trial, tmp_path, capfd):
    assert run("contacts", trial, *FEET, "--extra", "events", "--save-preset", "lab", "-o", tmp_path / "c.csv") == 0
    options = "--unit", "m", "--up", "z", "--preset", "lab", "--layout", "unreal-curve", "--jobs", 1
    assert run("contacts", trial, tmp_path / "absent.bvh", *options, "-o", tmp_path / "out") == 1
    assert "absent.bvh" in capfd.readouterr().err
    assert {file.name for file in (tmp_path / "out").glob("*.csv")} == {
        "trial_left.csv",
        "trial_right.csv",
        "trial_events.csv",
    }


def test_all_clips_get_a_table_each(tmp_path):
    assert run("contacts", biped_file(), "--all-clips", "--layout", "unreal-table", "-o", tmp_path / "c.csv") == 0
    assert {file.name for file in tmp_path.iterdir()} == {"c_Walk.csv", "c_Run.csv", "c_Idle.csv"}
    assert [row[0] for row in rows(tmp_path / "c_Run.csv")] == ["Name", "contact_l", "contact_r"]


@pytest.mark.parametrize(
    "options, code, message", [(("--foot", "LeftFot=a"), 1, "LeftFoot"), (("--rate", 500), 2, "10 to 240")]
)
def test_a_refusal_leaves_the_output_alone(trial, tmp_path, capfd, options, code, message):
    (out := tmp_path / "c.csv").write_text("earlier")
    assert run("contacts", trial, *options, "-o", out) == code
    assert message in capfd.readouterr().err
    assert out.read_text() == "earlier"


def test_clean_writes_the_locked_clip_and_reports_the_slide(tmp_path, capfd):
    project = sliding_walk()
    export_clip(project, project.clips["Slide"], [tmp_path / "in.bvh"])
    assert run("clean", tmp_path / "in.bvh", "-o", tmp_path / "out.glb") == 0
    assert "to 0.00 mm" in capfd.readouterr().out
    assert open_file(tmp_path / "out.glb").project.clips["in_clean"].plain_channels == ["contact_l", "contact_r"]

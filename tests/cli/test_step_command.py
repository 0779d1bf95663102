import csv

import numpy as np
import pytest

from gaitstudio.cli.main import main
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file


@pytest.fixture
def step(tmp_path):
    (tmp_path / "path.csv").write_text("time,x,y\n0,0,0\n4,3,0\n")
    return lambda *options: main(["step", str(biped_file()), "--path", str(tmp_path / "path.csv"), *map(str, options)])


def column(path, name):
    with path.open(newline="") as file:
        return np.array([float(row[name]) for row in csv.DictReader(file)])


def test_it_writes_a_clip_and_contacts_with_the_step_time_asked_for(step, tmp_path):
    assert (
        step("-o", tmp_path / "out.glb", "--contacts", tmp_path / "c.csv", "--step-time", "0.2", "--gait", "Wave") == 0
    )
    assert next(iter(open_file(tmp_path / "out.glb").project.clips)) == "path_step"
    down = np.flatnonzero(column(tmp_path / "c.csv", "contact_l"))
    assert set(np.diff(down)) == {1, 6}


@pytest.mark.parametrize(("axis", "turn"), [("-y", 90), ("x", 0), ("+Y", -90)])
def test_forward_says_which_way_the_rig_faces(step, tmp_path, axis, turn):
    assert step("-o", tmp_path / "out.csv", "--forward", axis) == 0
    assert column(tmp_path / "out.csv", "body_control.rotation.z") == pytest.approx(turn, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "named"),
    [(("--step-time", "0"), "--step-time"), (("--stand-radius", "0.3", "--step-radius", "0.1"), "--step-radius")],
)
def test_a_bad_setting_is_named_and_nothing_is_written(step, tmp_path, capsys, options, named):
    assert step("-o", tmp_path / "out.glb", *options) == 2
    assert named in capsys.readouterr().err
    assert not (tmp_path / "out.glb").exists()

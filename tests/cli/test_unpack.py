import numpy as np
import pytest

from gaitstudio.cli.main import main
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.motion import world_positions
from gaitstudio.rig.pose import solve_clip


@pytest.fixture
def unpack(tmp_path):
    path = tmp_path / "Yard.csv"
    path.write_text("frame,x,y\n10,1,0\n106,1,-4.08\n")
    return lambda *options: main(["unpack", str(biped_file()), "--path", str(path), *map(str, options)])


def test_the_walk_and_its_contacts_are_written(unpack, tmp_path):
    out, contacts = tmp_path / "walk.glb", tmp_path / "contacts.csv"
    assert unpack("--clip", "Walk", "-o", out, "--contacts", contacts, "--root-motion", "root") == 0
    project = open_file(out).project
    clip, rig = next(iter(project.clips.values())), project.rig
    assert clip.name == "Yard_wu"
    assert np.allclose(
        world_positions(rig.skeleton, solve_clip(rig, clip))[[0, -1], rig.root], [[1, 0, 0], [1, -4.08, 0]], atol=1e-5
    )
    table = np.genfromtxt(contacts, delimiter=",", names=True)
    assert table["frame"].tolist() == list(range(10, 107))
    assert table["contact_l"][:19].all() and not table["contact_l"][21:30].any()
    assert np.array_equal(table["contact_l"][:80], table["contact_r"][16:96])


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--clip", "Idle"], "no steps"), (["--control", "flipper"], "flipper"), (["--cycle", "5:900"], "5:900")],
)
def test_a_problem_is_one_message_and_no_file(unpack, tmp_path, capsys, options, words):
    assert unpack(*options, "-o", tmp_path / "walk.glb") == 1
    assert words in capsys.readouterr().err
    assert not (tmp_path / "walk.glb").exists()

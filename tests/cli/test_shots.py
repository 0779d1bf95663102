import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.jobs.samples import open_biped
from gaitstudio.pipeline.run import preview_walk
from tests.support.shots import places
from tests.support.small_projects import with_gestures

PATH = "x,y,speed,pause,arrival,face_x,face_y\n0,0,,1,,,\n0,-6,3.2,,,,\n0,-12,,1,8,4,-12\n"
POINTS = [
    {"position": (0, 0, 0), "pause": 1},
    {"position": (0, -6, 0), "speed": 3.2},
    {"position": (0, -12, 0), "pause": 1, "arrival": 8, "face": (4, -12)},
]


@pytest.fixture
def unpack(tmp_path):
    gs.save(with_gestures(open_biped()), tmp_path / "hero.gait")
    (tmp_path / "path.csv").write_text(PATH, encoding="utf-8")
    files = tmp_path / "hero.gait", "--clip", "Walk", "--path", tmp_path / "path.csv", "-o", tmp_path / "shot.gait"
    return lambda *words: main(["unpack", *map(str, files), *words])


def only_walk(project):
    (name,) = project.walks
    return preview_walk(project, name)


def test_the_command_and_the_api_make_the_same_shot(unpack, tmp_path):
    assert (
        unpack("--idle", "Idle", "--with", "Run", "--overlay", "Wave", "upperarm_r", "30", "90", "--follow", "lean=0.5")
        == 0
    )
    project, _ = gs.unpack(
        with_gestures(open_biped()),
        "Walk",
        POINTS,
        idle="Idle",
        cycles=["Run"],
        overlays=[("Wave", "upperarm_r", 30, 90)],
        follow_through={"lean": 0.5},
    )
    by_command, by_api = only_walk(gs.load(tmp_path / "shot.gait")), only_walk(project)
    assert places(by_command, "hand_r", "head") == pytest.approx(places(by_api, "hand_r", "head"), abs=1e-6)
    assert by_api.point_frames[-1] == pytest.approx(240) and by_api.track.heading[-1] == pytest.approx(np.pi / 2)
    assert places(by_api, "hand_r")[60, 0, 2] > 1.3


@pytest.mark.parametrize("words", [("--with", "Gallop"), ("--idle", "Gallop"), ("--insert", "Gallop", "1")])
def test_a_clip_that_is_not_there_is_named_and_nothing_is_written(unpack, tmp_path, capsys, words):
    assert unpack(*words) == 1
    assert "Gallop" in capsys.readouterr().err and not (tmp_path / "shot.gait").exists()

import json
import os
import subprocess
import sys
import time

import pytest

from gaitstudio import __version__
from gaitstudio.cli import export, options, progress
from gaitstudio.cli.main import COMMANDS, main
from gaitstudio.jobs.samples import biped_file
from tests.support.sample_files import BVH, SAMPLES, Gltf, put


@pytest.fixture
def call(capsys):
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_info_lists_joints_clips_and_legs_and_reports_its_guess(call, tmp_path):
    code, out, err = call("info", put(tmp_path, "walk.BVH", BVH), "--json")
    facts = json.loads(out)
    assert code == 0 and "cm" in err and facts["joints"][:2] == ["Hips", "LeftUpLeg"]
    assert (facts["clips"][0]["fps"], facts["clips"][0]["duration"]) == (30, pytest.approx(2 / 30))
    assert {leg["curve"]: leg["foot"] for leg in facts["legs"]} == {"contact_l": "LeftFoot", "contact_r": "RightFoot"}


def test_info_on_a_clip_measures_its_gait(call):
    gait = json.loads(call("info", biped_file(), "--clip", "Walk", "--json")[1])["gait"]
    assert gait["in_place"] and 1 < gait["distance"] < 1.7
    assert "Gait of Walk: in place" in call("info", biped_file(), "--clip", "Walk")[1]


def test_export_prints_csv_with_a_range_a_rate_and_a_curve(call, tmp_path):
    file = put(tmp_path, "a.csv", SAMPLES)
    result = call("export", file, "-o", "-", "--curve", "contact_é", "--range", "0:1", "--rate", "50")
    assert result == (0, "frame,time,contact_é\n0,0,1\n0.5,0.02,0.75\n1,0.04,0.5\n", "")


def test_all_clips_go_to_one_glb_and_a_bvh_each(call, tmp_path):
    file, out = put(tmp_path, "a.glb", Gltf().glb()), tmp_path / "out"
    out.mkdir()
    assert call("export", file, "--all-clips", "-o", out / "b.bvh", "-o", out / "b.GLB")[0] == 0
    assert sorted(path.name for path in out.iterdir()) == ["b.GLB", "b_Kick.bvh", "b_Sink.bvh"]


@pytest.mark.parametrize("second", ["b.xyz", "nowhere/b.glb"])
def test_no_output_is_touched_unless_all_can_be_made(call, tmp_path, second):
    first = put(tmp_path, "first.csv", "earlier")
    code, _, err = call("export", put(tmp_path, "a.glb", Gltf().glb()), "-o", first, "-o", tmp_path / second)
    assert code == 1 and second[-5:] in err and first.read_text() == "earlier"


@pytest.mark.parametrize(
    "words", [["--fps", "0"], ["--fps", "nan"], ["--unit", "yards"], ["--range", "5:1"], ["--what"]]
)
def test_a_wrong_call_exits_with_2(call, words):
    code, _, err = call("export", "a.bvh", "-o", "-", *words)
    assert code == 2 and words[0] in err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(call, command):
    code, out, _ = call(command, "--help")
    assert code == 0 and out.startswith(f"usage: gaitstudio {command}") and ("--unit" in out or command == "playblast")


def test_the_version(call):
    assert call("--version")[:2] == (0, f"Gait Studio {__version__}\n")


def test_ctrl_c_stops_without_a_traceback_or_a_file(call, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(export, "render_all", interrupt)
    assert call("export", put(tmp_path, "a.csv", SAMPLES), "-o", tmp_path / "b.csv") == (
        130,
        "",
        "gaitstudio: stopped.\n",
    )
    assert not (tmp_path / "b.csv").exists()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_drawn_and_wiped_only_in_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.progress("Baking") as report:
        report(0.5, "Walk")
        drawn = printed_within(capsys, "\rBaking: 50% Walk\r", 10 if terminal else 0.05)
    assert drawn == terminal
    assert capsys.readouterr().err.endswith(f"\r{' ' * 16}\r") == terminal


def test_a_slow_read_shows_progress_though_it_reports_nothing(call, capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    seen, read = [], options.open_file

    def slow_read(*arguments, **more):
        seen.append(printed_within(capsys, "Opening a.bvh: 0 s", 10))
        return read(*arguments, **more)

    monkeypatch.setattr(options, "open_file", slow_read)
    assert call("info", put(tmp_path, "a.bvh", BVH))[0] == 0
    assert seen == [True]


def printed_within(capsys, text, seconds):
    printed, end = "", time.monotonic() + seconds
    while text not in printed and time.monotonic() < end:
        time.sleep(0.01)
        printed += capsys.readouterr().err
    return text in printed


def test_a_command_needs_no_qt_and_the_locale_changes_nothing(tmp_path):
    script = "import sys; from gaitstudio.app import main; main(); assert not {'PySide6', 'OpenGL'} & set(sys.modules)"
    words = [sys.executable, "-c", script, "export", put(tmp_path, "a b.csv", SAMPLES), "-o", "-"]
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert subprocess.run(words, env=os.environ | plain, capture_output=True, check=True).stdout == SAMPLES.encode()


def run_into(stream, *words, errors=subprocess.PIPE):
    done = subprocess.run([sys.executable, "-m", "gaitstudio", *words], stdout=stream, stderr=errors)
    return done.returncode, done.stderr


def test_a_reader_that_has_left_costs_no_error_and_no_file(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert run_into(pipe, "export", put(tmp_path, "a.csv", SAMPLES), "-o", "-") == (0, b"")
        guessed = put(tmp_path, "a.bvh", BVH)  # its unit is warned of before anything is written
        assert run_into(pipe, "export", guessed, "-o", tmp_path / "b.glb", errors=pipe)[0] == 0
    assert (tmp_path / "b.glb").read_bytes().startswith(b"glTF")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
def test_printing_to_a_full_disk_is_an_error():
    with open("/dev/full", "wb") as full:
        code, err = run_into(full, "info", biped_file())
    assert code == 1 and err.startswith(b"gaitstudio: The output could not be printed") and err.count(b"\n") == 1


def test_on_windows_the_clips_of_a_locomotion_set_may_be_a_wildcard_too(call, tmp_path, monkeypatch):
    monkeypatch.setattr("gaitstudio.cli.main._SHELL_LEAVES_WILDCARDS", True)
    monkeypatch.setattr("gaitstudio.cli.locomotion.run", lambda given: print(*(each.name for each in given.sources)))
    for name in ("walk.bvh", "idle.bvh"):
        put(tmp_path, name, BVH)
    assert call("locomotion", biped_file(), tmp_path / "*.bvh", "-o", tmp_path / "set.glb")[1] == "idle.bvh walk.bvh\n"


def test_on_windows_wildcards_are_expanded_as_a_shell_would(call, tmp_path, monkeypatch):
    monkeypatch.setattr("gaitstudio.cli.main._SHELL_LEAVES_WILDCARDS", True)
    takes, out = tmp_path / "takes [1]", tmp_path / "out"
    takes.mkdir()
    for name in ("a1.glb", "a2.glb", "b1.glb"):
        put(takes, name, biped_file().read_bytes())
    code, _, err = call("contacts", takes / "a*.glb", takes / "c?.glb", "--jobs", 1, "-o", out)
    assert sorted(file.name[:2] for file in out.glob("*.csv")) == ["a1", "a2"]
    assert code == 1 and "c?.glb" in err

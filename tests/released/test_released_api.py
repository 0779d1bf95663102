"""The Python API of release 0.1.0."""

import inspect
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import gaitstudio

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")

ROUTE = [(0, 0), (0, -1.5), (1, -3)]
NEEDED = inspect.Parameter.empty
FREE = ...  # the keyword is promised, and its default is not
WALK = {"speed": None, "terrain": None} | dict.fromkeys(
    ["root_motion", "follow_through", "overlays", "inserts", "looks"], FREE
)
GAITS = dict.fromkeys(["idle", "cycles", "all_gaits", "takeovers", "forced"], FREE)
SIGNATURES = {  # positional parameters in order, then those by keyword
    "load": ({"file": NEEDED}, {"unit": None, "up": None, "fps": None, "add": FREE}),
    "unpack": ({"project": NEEDED, "clip": None, "path": None}, WALK | GAITS),
    "retarget": ({"project": NEEDED, "source": NEEDED, "clip": None}, {"map": None, "arm_spacing": None}),
    "step": ({"project": NEEDED, "path": None}, {"clip": None, **WALK}),
    "bake_contacts": ({"project": NEEDED, "clip": None}, {}),
    "export": (
        {"project": NEEDED, "clip": NEEDED},
        {"layout": "samples", "rate": None, "frames": None, "curves": None}
        | dict.fromkeys(["root_motion", "alone", "godot"], FREE),
    ),
    "save": ({"project": NEEDED, "file": NEEDED}, {}),
}


@pytest.fixture
def biped():
    return gaitstudio.load("biped.glb")


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    positional, keywords = SIGNATURES[name]
    parameters = inspect.signature(getattr(gaitstudio, name)).parameters
    assert name in gaitstudio.__all__
    assert [(each.name, each.default) for each in parameters.values()][: len(positional)] == list(positional.items())
    assert keywords.keys() <= parameters.keys()
    assert all(default is FREE or parameters[key].default == default for key, default in keywords.items())


def test_scripts_do_not_import_qt():
    script = "import sys, gaitstudio; gaitstudio.load('biped.glb'); sys.exit('PySide6' in sys.modules)"
    search = f"import sys; sys.path.insert(0, {str(Path(gaitstudio.__file__).parents[1])!r}); "
    assert subprocess.run([sys.executable, "-c", search + script]).returncode == 0


def test_what_may_be_read(biped):
    assert list(biped.clips) == ["Walk", "Run"]
    assert not (biped.paths or biped.terrains or biped.walks)
    assert list(biped.rig.skeleton.names[:2]) == ["root", "pelvis"]
    clip = biped.clips["Walk"]
    assert (clip.name, clip.start, clip.end, clip.duration) == ("Walk", 0, 32, pytest.approx(32 / 30))
    assert isinstance(clip.fps, Fraction) and clip.fps == 30
    curve = gaitstudio.load("curves.csv").clips["curves"].curves["pied_é.rotation.z"]
    assert curve.frames.tolist() == [1, 11] and curve.values == pytest.approx(np.radians([30, 90.5]))
    assert not curve.frames.flags.writeable and not curve.values.flags.writeable


def test_load_options(rows):
    def hips(**options):
        gaitstudio.export(gaitstudio.load("biped.glb", **options), 0, "out.csv", layout="positions")
        return np.array(rows("out.csv")[1][5:8], float)

    x, y, z = hips()
    assert hips(unit="cm") == pytest.approx([x / 100, y / 100, z / 100], abs=1e-6)
    assert hips(unit=2.0, up="z") == pytest.approx([2 * x, 2 * z, -2 * y], abs=1e-6)
    assert gaitstudio.load("biped.glb", fps=60).clips["Walk"].end == 64


def test_unpack_adds_a_walk_and_its_clip_to_a_new_project(biped):
    project, clip = gaitstudio.unpack(biped, "Walk", ROUTE, speed=1.2, terrain="ramp.obj", root_motion="root")
    assert clip.name.endswith("_wu") and project.clips[clip.name] is clip
    assert {"contact_l", "contact_r", "foot_ik_l.location.x"} <= clip.curves.keys()
    assert clip.duration == pytest.approx(3.35 / 1.2, rel=0.15)
    assert (len(project.walks), len(project.paths), list(project.terrains)) == (1, 1, ["ramp"])
    assert list(biped.clips) == ["Walk", "Run"] and not biped.walks
    again, _ = gaitstudio.unpack(project, 1, next(iter(project.paths)), terrain="ramp", root_motion="hips")
    assert (len(again.walks), len(again.paths), len(again.terrains)) == (2, 1, 1)


@pytest.mark.parametrize("path", [None, "path.csv", Path("timed.csv"), [(0, 0, 0), (0, -2, 0.1)]])
def test_every_kind_of_path(biped, path):
    assert gaitstudio.unpack(biped, None, path)[1].duration > 1


def test_every_unpack_setting(biped):
    settings = {"cycle_range": (0, 32), "distance": 1.36, "direction": -np.pi / 2, "controls": None}
    settings |= {"path_range": [0, 60], "sync_speed": False, "ignore_vertical": False, "prevent_slip": True}
    settings |= {"whole_frames": False, "stride_share": 0.5, "lean": 0.5}
    clip = gaitstudio.unpack(biped, "Walk", "timed.csv", **settings)[1]
    assert (clip.start, clip.end) == (0, 60)


def test_every_step_setting(biped):
    settings = {"stand_radius": 0.05, "step_radius": 0.3, "idle_time": 0.3, "step_time": 0.3, "step_height": 0.1}
    settings |= {"gait": "alternate", "groups": None, "keep_rhythm": False, "quicken": False, "look_ahead": False}
    settings |= {"body_height": False, "body_tilt": False, "body_smoothing": 0.1}
    project, clip = gaitstudio.step(biped, ROUTE, clip="Walk", speed=0.5, terrain="ramp.obj", **settings)
    assert clip.name.endswith("_step") and project.clips[clip.name] is clip
    assert set(clip.curves["contact_l"].values) == {0, 1}


def test_a_shot():
    project = gaitstudio.load("biped.glb", add=["idle.glb"])
    assert list(project.clips) == ["Walk", "Run", "idle"]
    path = [
        {"position": (0, 0), "pause": 0.5, "heading": 0},
        {"position": (0, -2), "speed": 1.5},
        {"position": (0, -4), "arrival": 4, "face": (4, -4), "pause": 1},
    ]
    gaits = {"idle": "idle", "cycles": ["Run"], "takeovers": {"Run": 2.5}, "forced": [("Run", 50, 70)]}
    layers = {"looks": [((3, -4, 1.6), 30, 90)], "overlays": [("Run", "spine_02", 20, 60)]}
    amounts = dict.fromkeys(["lean", "head_lead", "spine_bend", "loose_parts", "slope"], 0.5)
    shot = gaitstudio.unpack(project, "Walk", path, follow_through=amounts, **gaits, **layers)[1]
    assert 5 < shot.duration < 8
    assert all(shot.curves[foot].values[[0, -1]].tolist() == [1, 1] for foot in ("contact_l", "contact_r"))
    assert gaitstudio.unpack(project, "Walk", ROUTE, all_gaits=True, follow_through=0, inserts=[("Run", 10)])[1].curves


def test_natural_stepping(biped):
    style = dict.fromkeys(["stride", "bounce", "sway", "arm_swing", "stance_width", "crouch", "weight", "limp"], 0.8)
    clips = [gaitstudio.step(biped, ROUTE, speed=1, natural=natural)[1] for natural in (True, "sneak", style)]
    assert len({clip.curves["body_control.location.z"].values.tobytes() for clip in clips}) == 3
    assert gaitstudio.step(biped, ROUTE, clip="Walk", natural=False, stance_frame=4)[1].name.endswith("_step")


@pytest.mark.parametrize("opened", [False, True])
def test_retarget(biped, opened):
    source = gaitstudio.load("biped.glb", unit=1.3) if opened else "biped.glb"
    project, clip = gaitstudio.retarget(biped, source, "Run", map="map.json", arm_spacing=0.1)
    assert project.clips[clip.name] is clip and len(project.clips) == 3 and clip.duration == pytest.approx(22 / 30)


def test_export_for_a_game(biped):
    gaitstudio.export(biped, "Run", "a.glb", root_motion="root", alone=True, godot=True)
    (clip,) = gaitstudio.load("a.glb").clips.values()
    assert max(np.ptp(clip.curves[f"root.location.{axis}"].values) for axis in "xyz") > 1.5
    assert "animation/fps" in Path("a.glb.import").read_text()


def test_every_contact_setting(biped):
    settings = {"method": "threshold", "feet": {"foot_l": "left"}, "rate": 60, "ground_height": 0.12}
    settings |= {"vertical_speed": 0.5, "still_speed": 0.4, "lift_height": 0.05, "loop": True, "edges": "constant"}
    project, clip = gaitstudio.bake_contacts(biped, "Walk", edges_only=True, overwrite=False, extras=[], **settings)
    assert project.clips["Walk"] is clip and clip.curves.keys() - biped.clips["Walk"].curves.keys() == {"left"}
    assert set(clip.curves["left"].values) == {0, 1} and len(clip.curves["left"].frames) < 12
    assert "gait_phase" in gaitstudio.bake_contacts(biped, extras=["phase"])[1].curves


def test_export(biped, rows):
    files = ["a.glb", "a.gltf", "a.fbx", "a.bvh", "a.csv"]
    assert gaitstudio.export(biped, "Run", *files) == list(map(Path, files))
    for file in files:
        assert next(iter(gaitstudio.load(file).clips.values())).duration == pytest.approx(22 / 30)
    clip = gaitstudio.bake_contacts(biped, "Walk")[1]
    gaitstudio.export(biped, clip, "b.csv", "b.anim", rate=60, frames=(2, 4), curves=["contact_l"])
    assert [row[0] for row in rows("b.csv")] == ["frame", "2", "2.5", "3", "3.5", "4"]
    assert rows("b.csv")[0] == ["frame", "time", "contact_l"] and "contact_l" in Path("b.anim").read_text()


def test_export_writes_all_or_nothing(biped):
    with pytest.raises(gaitstudio.GaitError):
        gaitstudio.export(biped, "Run", "a.glb", "a.nonsense")
    assert not Path("a.glb").exists()


def test_save_keeps_one_backup(biped):
    assert gaitstudio.save(biped, "a.gait") is None
    gaitstudio.save(gaitstudio.bake_contacts(biped)[0], "a.gait")
    assert "contact_l" in gaitstudio.load("a.gait").clips["Walk"].curves
    assert "contact_l" not in gaitstudio.load("a.gait.bak").clips["Walk"].curves


@pytest.mark.parametrize(
    "call",
    [
        lambda _: gaitstudio.load("missing.glb"),
        lambda _: gaitstudio.load("biped.glb", unit="league"),
        lambda _: gaitstudio.load("biped.glb", fps=0),
        lambda project: gaitstudio.save(project, "a.glb"),
        lambda project: gaitstudio.unpack(project, "Swim"),
        lambda project: gaitstudio.unpack(project, "Walk", [(0, 0)]),
        lambda project: gaitstudio.unpack(project, speed=0),
        lambda project: gaitstudio.step(project, gait="hop"),
        lambda project: gaitstudio.bake_contacts(project, method="guess"),
    ],
)
def test_bad_input_is_a_gait_error(biped, call):
    with pytest.raises(gaitstudio.GaitError):
        call(biped)


@pytest.mark.parametrize("name", ["unpack", "step", "bake_contacts"])
def test_an_unknown_setting_is_a_type_error(biped, name):
    with pytest.raises(TypeError, match="wobble"):
        getattr(gaitstudio, name)(biped, wobble=1)


def test_what_is_ignored_is_a_gait_warning():
    assert issubclass(gaitstudio.GaitWarning, UserWarning)
    with pytest.warns(gaitstudio.GaitWarning):
        gaitstudio.load("contacts.gait", unit="cm")

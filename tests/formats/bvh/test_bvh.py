import re
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.curves.curve import dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.jobs.export import export_clip
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.clip import Clip
from tests.support.sample_files import BVH, BVH_LEFT_FOOT, Gltf, opened, put, track

HEAD, _, ROWS = BVH.partition("0.033333\n")
UNTIDY = {
    "as-is": BVH,
    "mixed-line-ends": BVH.replace("\n", "\r\n", 9).replace("{\n", "{\r"),
    "upper-case": re.sub("[XYZ](position|rotation)", lambda found: found[0].upper(), BVH),
    "brace-on-the-names-line": re.sub(r"\n *\{", " {", BVH),
    "utf-16": BVH.encode("utf-16"),
    "decimal-commas": BVH.replace("95", "95.0").replace(".", ","),
    "a-frame-over-several-lines": HEAD + "0.033333\n" + ROWS.replace(" 0 0 0 0 0 0\n", "\n0 0 0 0 0 0\n"),
    "comments": "# by a script\n" + BVH + "# the end\n",
}


def one_joint(channels, *rows, frame_time="0.04"):
    return (
        f"HIERARCHY ROOT A {{ OFFSET 7 7 7 CHANNELS {len(channels.split())} {channels}\n"
        "JOINT B { OFFSET 1 0 0 CHANNELS 0 } }\n"
        f"MOTION\nFrames: {len(rows)}\nFrame Time: {frame_time}\n" + "\n".join(rows)
    )


@pytest.mark.parametrize("form", UNTIDY)
def test_the_pose_is_the_same_however_the_file_is_laid_out(tmp_path, form):
    assert_allclose(track(opened(tmp_path, "a.bvh", UNTIDY[form]), "LeftFoot"), BVH_LEFT_FOOT, atol=1e-9)


@pytest.mark.parametrize(
    ("channels", "row", "expected"),
    [
        ("Xrotation Zrotation", "90 90", [7, 7, 8]),
        ("Zrotation Xrotation", "90 90", [7, 8, 7]),
        ("Zrotation Xrotation Zrotation", "90 90 90", [7, 7, 8]),
        ("Zrotation Xposition Yposition Zposition", "90 1 2 3", [1, 3, 3]),
        ("Yposition Xscale", "0 3", [10, 0, 7]),
    ],
)
def test_channels_apply_in_their_order_and_positions_replace_the_offset(tmp_path, channels, row, expected):
    assert_allclose(
        track(opened(tmp_path, "a.bvh", one_joint(channels, row), unit=1, up="z"), "B")[0], expected, atol=1e-9
    )


def test_names_with_spaces_colons_and_repeats_and_a_second_root(tmp_path):
    text = BVH.replace("LeftLeg", "rig:Left Knee MOTION").replace("RightLeg", "Hips")
    text = text.replace("\nMOTION", "\nROOT Ball\n{\nOFFSET 0 50 0\nCHANNELS 0\n}\nMOTION")
    skeleton = opened(tmp_path, "a.bvh", text).rig.skeleton
    assert [skeleton.names[n] for n in (2, 5, 7)] == ["rig:Left Knee MOTION", "Hips_2", "Ball"]
    assert skeleton.parents[7] == -1


def test_no_frames_is_a_skeleton_alone(tmp_path):
    project = opened(tmp_path, "a.bvh", HEAD.replace("Frames: 3", "Frames: 0") + "0\n")
    assert (len(project.rig.skeleton), len(project.clips), project.source.unit) == (7, 0, 0.01)


@pytest.mark.parametrize(
    ("frame_time", "fps"),
    [
        *((text, 30) for text in ("0.033333", "0.0333", "0.033", "0.03333333333333333", "3.3333e-2")),
        *[(".0083333", 120), ("0.008", 125), ("0.0166667", 60), ("0.017", 60), ("0.041667", 24), ("0.04", 25)],
        *[("0.0333667", Fraction(30000, 1001)), ("0.08", Fraction(25, 2)), ("0.03", Fraction(100, 3)), ("2", 0.5)],
    ],
)
def test_a_rounded_frame_time_gives_the_exact_rate(tmp_path, frame_time, fps):
    assert opened(tmp_path, "a.bvh", one_joint("Xposition", "0", "1", frame_time=frame_time)).clips["a"].fps == fps


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("unit", [1, 0.01, 0.001, 0.0254, 0.056444])
def test_the_unit_and_the_up_axis_are_guessed_and_reported(tmp_path, unit, up):
    def converted(found):
        x, y, z = np.array(found.groups(), float) * 0.01 / unit
        return f"OFFSET {x} {y} {z}" if up == "y" else f"OFFSET {x} {-z} {y}"

    text = re.sub(r"OFFSET (\S+) (\S+) (\S+)", converted, HEAD).replace("Frames: 3", "Frames: 0") + "0.04"
    result = open_file(put(tmp_path, "a.bvh", text))
    assert (result.project.source.unit, result.project.source.up, result.project.source.guessed) == (unit, up, True)
    assert f"{up.upper()} as up" in result.warnings[0]


@pytest.mark.parametrize("fps", [None, Fraction(50)])
def test_an_angle_that_wraps_turns_the_short_way_between_frames(tmp_path, fps):
    project = opened(tmp_path, "a.bvh", one_joint("Zrotation", "170", "-170"), unit=1, up="z", fps=fps)
    assert_allclose(track(project, "B", frames=np.array([project.clips["a"].end / 2]))[0], [6, 7, 7], atol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BVH[:-20], r"line 50: frame 2 has 14 values, the skeleton needs 24.*cut short"),
        (BVH.replace("Frames: 3", "Frames: 4"), "ends after 3 of its 4 frames"),
        (BVH.replace("Frames: 3", "Frames: 99999999999"), "limit"),
        (BVH.replace("0 -90", "0 nan"), "line 49: 'nan'"),
        (BVH.replace("Xposition", "Qposition"), "line 5: 'Qposition'"),
        (BVH.replace("}\nMOTION", "MOTION"), "'Hips' lacks its closing brace"),
        ("HIERARCHY ROOT a {" + "\nJOINT b\n{" * 3000, "nest"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_line(tmp_path, text, message):
    with pytest.raises(GaitError, match=rf"a\.bvh.*{message}"):
        opened(tmp_path, "a.bvh", text)


def test_a_written_bvh_keeps_its_sources_numbers_and_reads_back_without_a_guess(tmp_path):
    project = opened(tmp_path, "a.bvh", BVH, unit=0.37, up="z")
    export_clip(project, project.clips["a"], [tmp_path / "out.bvh"])
    head, _, rows = (tmp_path / "out.bvh").read_text().partition("Frame Time: ")
    assert float(rows.split()[0]) == pytest.approx(1 / 30, abs=1e-11)
    assert "OFFSET 0.000000 -45.000000 0.000000" in head
    assert_allclose(np.loadtxt(rows.splitlines()[1:])[:, :3], [[0, 95, 0], [0, 95, 10], [0, 95, 20]])
    back = open_file(tmp_path / "out.bvh")
    assert (back.project.source.unit, back.project.source.up, back.warnings) == (0.37, "z", ())
    assert_allclose(track(back.project, "LeftFoot"), track(project, "LeftFoot"), atol=1e-5)


def test_a_gltf_is_written_in_centimetres_without_euler_flips(tmp_path):
    project = opened(tmp_path, "a.glb", Gltf().glb())
    frames = np.array([0, 40.0])
    curves = {"Hips.rotation.z": dense_curve(frames, [0, 4 * np.pi]), "Knee.location.y": dense_curve(frames, [0, -0.5])}
    export_clip(project, Clip("Spin", curves, 0, 40), [tmp_path / "out.bvh"])
    rows = np.loadtxt((tmp_path / "out.bvh").read_text().partition("Frame Time: ")[2].splitlines()[1:])
    assert_allclose(rows[:, 3], np.linspace(0, 720, 41), atol=1e-5)
    assert_allclose(rows[:, 7], np.linspace(-50, -100, 41), atol=1e-5)

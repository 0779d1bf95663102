"""Steps, ends, layers and Maya's scale compensation."""

from fractions import Fraction

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.model.motion import world_matrices
from gaitstudio.model.sampling import sample_clip
from tests.support.ascii_fbx import CONSTANT, CONSTANT_NEXT, LINEAR, ROTATION, SCALING, TRANSLATION, Fbx, read, written

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


def matrices(project, joint, frames):
    skeleton = project.rig.skeleton
    motion = sample_clip(skeleton, project.clip("Take"), np.array(frames, float))
    return world_matrices(skeleton, motion, [skeleton.index(joint)])[:, 0]


def x_cm(project, frames):
    return 100 * matrices(project, "Hips", frames)[:, 0, 3]


def by_every_route(project, folder):
    gs.export(project, "Take", folder / "out.glb")
    return project, read(written(project))[0], gs.load(folder / "out.glb", fps=project.clip("Take").fps)


def one_joint(frames, fps=30.0, **properties):
    fbx = Fbx(fps)
    hips, take = fbx.node("Hips", **properties), fbx.take(frames)
    return fbx, hips, take


@pytest.mark.parametrize("fps", [30.0, 30000 / 1001])
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (CONSTANT, [0, 0, 10, 10, 10, 40, 40]),
        (CONSTANT_NEXT, [10, 10, 10, 40, 40, 20, 20]),
        ([LINEAR, CONSTANT, LINEAR, LINEAR], [1.25, 9.5, 10, 10, 10, 39.6, 22]),
    ],
)
def test_constant_keys_hold_between_frames(tmp_path, flags, expected, fps):
    fbx, hips, take = one_joint(12, fps)
    fbx.keys(fbx.layer(take), hips, TRANSLATION, "X", {0: 0, 4: 10, 7: 40, 12: 20}, flags)
    for project in by_every_route(fbx.project(), tmp_path):
        assert x_cm(project, [0.5, 3.8, 4, 4.5, 6.9, 7.1, 11.5]) == pytest.approx(expected, abs=0.01)


def test_a_step_between_two_frames_stays_there_and_other_parts_stay_smooth(tmp_path):
    fbx, hips, take = one_joint(8, plant=0.0)
    fbx.keys(layer := fbx.layer(take), hips, TRANSLATION, "X", {0: 0, 2.5: 10, 8: 10}, CONSTANT)
    fbx.keys(layer, hips, "plant", None, {0: 0, 2.5: 1, 8: 1}, CONSTANT)
    fbx.keys(layer, hips, ROTATION, "X", {0: 0, 8: 80})
    for project in by_every_route(fbx.project(), tmp_path):
        assert x_cm(project, [2.4, 2.6]) == pytest.approx([0, 10], abs=1e-4)
        assert evaluate(project.clip("Take").curves["plant"], np.array([2.4, 2.6])).tolist() == [0, 1]
        before, after = matrices(project, "Hips", [2.4, 2.6])[:, :3, :3]
        assert np.degrees(np.arccos((np.trace(before.T @ after) - 1) / 2)) == pytest.approx(2, abs=0.02)


def test_a_written_step_is_sharp_for_a_program_that_takes_all_keys_for_linear(monkeypatch):
    fbx, hips, take = one_joint(12)
    fbx.keys(fbx.layer(take), hips, TRANSLATION, "X", {0: 0, 4: 10, 12: 10}, CONSTANT)
    monkeypatch.setattr("gaitstudio.formats.fbx.keys.CONSTANT_KEY", LINEAR)
    assert x_cm(read(written(fbx.project()))[0], [1, 3, 4]) == pytest.approx([0, 0, 10], abs=1e-4)


def test_a_take_that_ends_between_frames_keeps_its_end(tmp_path):
    fbx, hips, take = one_joint(20.8, 24.0)
    fbx.keys(fbx.layer(take), hips, TRANSLATION, "X", {0: 0, 20.8: 110})
    for project in by_every_route(fbx.project(), tmp_path):
        assert project.clip("Take").end == pytest.approx(20.8, abs=1e-4)
        assert x_cm(project, [20.8]) == pytest.approx([110], abs=1e-3)
    faster = read(written(fbx.project(), rate=Fraction(50)))[0]
    assert faster.clip("Take").duration == pytest.approx(20.8 / 24)


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([{}, {"Weight": 50.0}, {"Mute": True}], 100 + 20),
        ([{"Mute": True}, {"Weight": 50.0}, {"Mute": True}], 20),
        ([{}, {"Weight": 25.0, "BlendMode": 2}, {}], 85 + 8),
        ([{}, {"BlendMode": 1}, {"BlendMode": 1, "Mute": True}], 40),
        ([{}, {"BlendMode": 1, "Weight": 25.0}, {}], 10 + 8),  # Autodesk: it blocks the base, and plays by its weight
    ],
)
def test_layers_count_by_their_weights_for_joints_and_curves_alike(layers, expected):
    fbx, hips, take = one_joint(10, plant=0.0)
    for settings, value in zip(layers, (100, 40, 8), strict=True):
        fbx.keys(layer := fbx.layer(take, **settings), hips, TRANSLATION, "X", {0: 0, 10: value})
        fbx.keys(layer, hips, "plant", None, {0: 0, 10: value})
    project = fbx.project()
    assert x_cm(project, [5, 10]) == pytest.approx([expected / 2, expected])
    assert project.clip("Take").curves["plant"].values[[5, 10]] == pytest.approx([expected / 2, expected])


def test_an_override_turns_a_joint_by_its_weight_after_its_pre_rotation():
    fbx = Fbx()
    hips, take = fbx.node("Hips", PreRotation=(0, 0, 90)), fbx.take(10)
    fbx.keys(fbx.layer(take), hips, ROTATION, "Y", {0: 50, 10: 50})
    fbx.keys(fbx.layer(take, BlendMode=1, Weight=50.0), hips, ROTATION, "X", {0: 0, 10: 80})
    plain = Fbx()
    hips = plain.node("Hips", PreRotation=(0, 0, 90))
    plain.keys(plain.layer(plain.take(10)), hips, ROTATION, "X", {0: 0, 10: 40})
    assert matrices(fbx.project(), "Hips", [5, 10]) == pytest.approx(
        matrices(plain.project(), "Hips", [5, 10]), abs=1e-5
    )


def test_a_curve_on_an_upper_layer_alone_fades_with_its_weight_and_keeps_its_step():
    fbx, hips, take = one_joint(10, plant=1.0)
    fbx.layer(take)
    fbx.keys(upper := fbx.layer(take, Weight=100.0), hips, "plant", None, {0: 0, 4: 2, 10: 2}, CONSTANT)
    fbx.keys(upper, upper, "Weight", None, {0: 100, 10: 0})
    curve = fbx.project().clip("Take").curves["plant"]
    assert evaluate(curve, np.array([3.9, 4, 10])) == pytest.approx([1, 2.2, 1])


def test_a_muted_layer_of_a_binary_file_moves_nothing(monkeypatch):
    fbx, hips, take = one_joint(10)
    fbx.keys(fbx.layer(take), hips, TRANSLATION, "X", {0: 0, 10: 50})
    add_take = FbxDocument.add_take

    def muted(*arguments) -> Element:
        (layer := add_take(*arguments)).properties(("Mute", "bool", "", "", 1))
        return layer

    monkeypatch.setattr(FbxDocument, "add_take", muted)
    assert x_cm(read(written(fbx.project()))[0], [10]) == pytest.approx([0])


def stretching_chain(inherit, stretch=2):
    """Base stretches along Y. Mid, 40 cm up it, is bent by 45 degrees, and Tip is 30 cm along Mid."""
    fbx = Fbx()
    base = fbx.node("Base", InheritType=inherit)
    mid = fbx.node("Mid", base, (0, 40, 0), InheritType=inherit, Lcl_Rotation=(0, 0, 45))
    fbx.node("Tip", mid, (0, 30, 0), InheritType=inherit, Lcl_Rotation=(30, 0, 0))
    fbx.keys(fbx.layer(fbx.take(10)), base, SCALING, "Y", {0: 1, 10: stretch}, rest=(1, 1, 1))
    return fbx


@pytest.mark.parametrize(("inherit", "length"), [(2, 1), (0, 2)])
def test_a_bent_joint_under_a_stretched_one_is_not_sheared(tmp_path, inherit, length):
    """Maya's compensation undoes the stretch. In 3ds Max's way it goes on along the child's own Y."""
    for project in by_every_route(stretching_chain(inherit).project(), tmp_path):
        for joint, lengths in (("Base", [1, 2, 1]), ("Mid", [1, length, 1]), ("Tip", [1, length, 1])):
            axes = matrices(project, joint, [10])[0, :3, :3]
            assert axes.T @ axes == pytest.approx(np.diag(lengths) ** 2, abs=1e-5)
        reach = 0.3 * length * np.sqrt(0.5)
        assert matrices(project, "Tip", [10])[0, :3, 3] == pytest.approx([-reach, 0, 0.8 + reach], abs=1e-5)


def test_a_gltf_gets_a_helper_joint_only_under_a_stretch(tmp_path):
    names = [by_every_route(stretching_chain(2, each).project(), tmp_path)[2].rig.skeleton.names for each in (1, 2)]
    assert names == [("Base", "Mid", "Tip"), ("Base", "Mid_unscale", "Mid", "Tip")]


def test_what_maya_writes_for_a_scale_of_zero_is_one():
    project, warnings = read(one_joint(1, Lcl_Scaling=(1, 1e-12, 1))[0].content())
    assert project.rig.skeleton.rest_scale.tolist() == [[1, 1, 1]] and "Hips has a scale of zero" in warnings[0]

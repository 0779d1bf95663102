import struct
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.curves.curve import Interpolation
from gaitstudio.edits.root_bone import add_root_bone
from gaitstudio.errors import Cancelled, GaitError
from gaitstudio.formats.fbx import process
from gaitstudio.formats.fbx.layout import layout_of
from gaitstudio.model.motion import rest_matrices
from tests.support.ascii_fbx import SECOND, read, written
from tests.support.puppet import joint_places, puppet, skin_places

# In inches and Z up. An armature object scales by 2. The knee has a joint orient and ignores the hip's scale.
TEXT = f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
P: "UpAxis", "int", "", "",2
P: "FrontAxis", "int", "", "",1
P: "FrontAxisSign", "int", "", "",-1
P: "UnitScaleFactor", "double", "", "",2.54
P: "TimeMode", "enum", "", "",10
}} }}
Objects: {{
Model: 1, "Model::Armature", "Null" {{ Properties70: {{
P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2
}} }}
Model: 2, "Model::hip", "LimbNode" {{ Properties70: {{
P: "InheritType", "enum", "", "",1
P: "Lcl Translation", "Lcl Translation", "", "A",0,0,20
}} }}
Model: 3, "Model::knee", "LimbNode" {{ Properties70: {{
P: "InheritType", "enum", "", "",2
P: "RotationActive", "bool", "", "",1
P: "PreRotation", "Vector3D", "", "",90,0,0
P: "Lcl Translation", "Lcl Translation", "", "A",0,0,-5
}} }}
Model: 4, "Model::knee", "LimbNode" {{ Properties70: {{
P: "InheritType", "enum", "", "",1
P: "Lcl Translation", "Lcl Translation", "", "A",0,-4,0
}} }}
NodeAttribute: 12, "NodeAttribute::", "LimbNode" {{ TypeFlags: "Skeleton" }}
NodeAttribute: 13, "NodeAttribute::", "LimbNode" {{ TypeFlags: "Skeleton" }}
NodeAttribute: 14, "NodeAttribute::", "LimbNode" {{ TypeFlags: "Skeleton" }}
Constraint: 15, "Constraint::aim", "Aim" {{ Type: "Aim" }}
AnimationStack: 20, "AnimStack::Stretch", "" {{ }}
AnimationLayer: 21, "AnimLayer::Base", "" {{ }}
AnimationCurveNode: 22, "AnimCurveNode::S", "" {{ Properties70: {{
P: "d|X", "Number", "", "A",1
P: "d|Y", "Number", "", "A",1
P: "d|Z", "Number", "", "A",1
}} }}
AnimationCurve: 23, "AnimCurve::", "" {{
KeyTime: *2 {{ a: 0,{SECOND} }}
KeyValueFloat: *2 {{ a: 1,3 }}
KeyAttrFlags: *1 {{ a: 4 }}
KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
KeyAttrRefCount: *1 {{ a: 2 }}
}}
}}
Connections: {{
C: "OO",1,0
C: "OO",2,1
C: "OO",3,2
C: "OO",4,3
C: "OO",12,2
C: "OO",13,3
C: "OO",14,4
C: "OO",21,20
C: "OO",22,21
C: "OP",22,2,"Lcl Scaling"
C: "OP",23,22,"d|Z"
}}
""".encode()


@pytest.fixture(scope="module")
def stretch():
    return read(TEXT)


def test_units_axes_helpers_and_scale_compensation_are_folded_into_a_plain_skeleton(stretch):
    project, warnings = stretch
    skeleton, clip = project.rig.skeleton, project.clip("Stretch")
    assert skeleton.names == ("hip", "knee", "knee_2")
    assert (skeleton.rest_scale == 1).all()
    assert (clip.fps, clip.start, clip.end) == (25, 0, 25)
    heights = joint_places(project.rig, clip)[[0, -1], :, 2] / 0.0254
    assert heights == pytest.approx(np.array([[40, 30, 22], [40, 10, 2]]))
    assert "constraints (1)" in warnings[0]


@pytest.mark.parametrize("with_root", [False, True])
def test_an_fbx_goes_back_with_its_own_names_units_axes_and_helpers(stretch, with_root):
    project = add_root_bone(stretch[0]) if with_root else stretch[0]
    again, _ = read(written(project))
    before, after = layout_of(stretch[0].source), layout_of(again.source)
    assert (after.axes, after.unit, after.helpers) == (before.axes, pytest.approx(0.0254), before.helpers)
    assert [joint.name for joint in after.joints.values()] == ["root"] * with_root + ["hip", "knee", "knee"]
    assert [joint.size for joint in after.joints.values()] == pytest.approx([0.0508] * (3 + with_root))
    assert after.joints["knee"].pre_rotation == [90, 0, 0]
    assert rest_matrices(again.rig.skeleton) == pytest.approx(rest_matrices(project.rig.skeleton))
    moved = joint_places(again.rig, again.clip("Stretch"))
    assert moved == pytest.approx(joint_places(project.rig, project.clip("Stretch")), abs=1e-6)


def test_the_user_may_overrule_the_unit_the_up_axis_and_the_rate():
    project, _ = read(TEXT, unit=0.01, up="y", fps=Fraction(50))
    assert rest_matrices(project.rig.skeleton)[0, :3, 3] == pytest.approx([0, -0.4, 0])
    assert project.clip("Stretch").end == 50


def test_joints_skin_colours_and_contacts_survive_a_round_trip():
    project = puppet()
    again, _ = read(written(project))
    clip, back = project.clip("Spin"), again.clip("Spin")
    assert joint_places(again.rig, back) == pytest.approx(joint_places(project.rig, clip), abs=1e-5)
    assert skin_places(again.rig, back) == pytest.approx(skin_places(project.rig, clip), abs=1e-5)
    assert again.rig.skin.colours == pytest.approx(project.rig.skin.colours, abs=1e-6)
    assert back.curves["contact_l"].values.tolist() == clip.curves["contact_l"].values.tolist()
    assert (back.curves["contact_l"].interpolation == Interpolation.CONSTANT).all()
    between = clip.frames[:-1] + 0.5  # a flip of the Euler angles would throw the joints about here
    finer, _ = read(written(project), fps=Fraction(48))
    assert joint_places(finer.rig, finer.clip("Spin"))[1::2] == pytest.approx(
        joint_places(project.rig, clip, between), abs=0.1
    )


def test_a_skin_that_was_bound_in_another_pose_than_the_rest_pose_deforms_the_same():
    project = puppet()
    bent = replace(project.rig.skeleton, rest_rotation=puppet(seed=1).rig.skeleton.rest_rotation)
    project = project.with_character(rig=replace(project.rig, skeleton=bent))
    again, _ = read(written(project))
    expected = skin_places(project.rig, project.clip("Spin"))
    assert skin_places(again.rig, again.clip("Spin")) == pytest.approx(expected, abs=1e-5)


def test_range_rate_and_choice_of_curves_apply():
    project = puppet()
    again, _ = read(written(project, rate=Fraction(30000, 1001), frame_range=(0, 12), channels=()))
    clip = again.clip("Spin")
    assert (clip.fps, clip.frame_count, clip.plain_channels) == (Fraction(30000, 1001), 15, [])


def test_the_file_has_every_section_and_the_footer_that_autodesk_writes():
    content, offset, sections = written(puppet()), 27, []
    while end := struct.unpack_from("<I", content, offset)[0]:
        sections.append(content[offset + 13 : offset + 13 + content[offset + 12]].decode())
        offset = end
    expected = "FBXHeaderExtension FileId CreationTime Creator GlobalSettings Documents References Definitions"
    assert sections == [*expected.split(), "Objects", "Connections", "Takes"]
    assert len(content) % 16 == 12
    assert content[-140:-136] == content[23:27] == struct.pack("<I", 7400)


@pytest.mark.parametrize("share", [0, 0.002, 0.6])
def test_a_file_that_is_cut_short_is_refused(share):
    content = written(puppet())
    with pytest.raises(GaitError, match=r"hero\.fbx.*xport it again"):
        read(content[: int(len(content) * share)])


def test_a_take_of_absurd_length_is_refused():
    with pytest.raises(GaitError, match="more than the limit"):
        read(TEXT.replace(f"0,{SECOND}".encode(), f"0,{SECOND * 10**7}".encode()))


@pytest.mark.parametrize(
    ("code", "words"), [("import os; os._exit(139)", "crashed"), ("import time; time.sleep(60)", "stopped responding")]
)
def test_a_child_that_dies_or_hangs_becomes_a_message(monkeypatch, code, words):
    monkeypatch.setattr(process, "child_command", lambda: [sys.executable, "-c", code])
    monkeypatch.setattr(process, "TIMEOUT_SECONDS", 0.3 if "sleep" in code else 30)
    with pytest.raises(GaitError, match=f"hero.fbx.*{words}"):
        read(TEXT)


def test_cancel_ends_the_child(monkeypatch):
    def cancel():
        raise Cancelled

    monkeypatch.setattr(process, "child_command", lambda: [sys.executable, "-c", "import time; time.sleep(600)"])
    children, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *given, **how: children.append(start(*given, **how)) or children[0])
    with pytest.raises(Cancelled):
        read(TEXT, cancel=cancel)
    assert children[0].poll() not in (None, 0)


def test_the_app_itself_serves_as_the_child_when_frozen(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    program, flag = process.child_command()
    monkeypatch.setattr(process, "child_command", lambda: [program, str(Path(__file__).parents[3] / "main.py"), flag])
    assert read(TEXT)[0].rig.skeleton.names[0] == "hip"

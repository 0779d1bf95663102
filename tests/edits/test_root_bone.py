import pytest

from gaitstudio.edits.root_bone import add_root_bone, lacks_root_bone
from gaitstudio.engines.cycles.standing import standing_clip
from gaitstudio.errors import GaitError
from gaitstudio.model.project import Project
from gaitstudio.rig.recognition.legs import recognise
from tests.support.puppet import joint_places, puppet, skin_places


def test_joints_skin_legs_and_soles_stay_where_they_were():
    figure = puppet()
    rig = recognise(figure.rig.skeleton, figure.rig.skin)
    spin = figure.clip("Spin")
    before = Project.of(rig).with_clip(spin).with_clip(standing_clip(rig, None, spin.fps))
    assert lacks_root_bone(rig) and len(rig.legs) == 2

    after = add_root_bone(before)
    names = after.rig.skeleton.names
    assert (names[after.rig.root], names[after.rig.body]) == ("root", "Hips")
    assert [names[joint] for joint in (*after.rig.legs[0].chain, after.rig.legs[0].foot)] == [
        "LeftUpLeg",
        "LeftLeg",
        "LeftFoot",
    ]
    for old, new in zip(before.clips.values(), after.clips.values(), strict=True):
        assert joint_places(after.rig, new)[:, 1:] == pytest.approx(joint_places(rig, old))
        assert not joint_places(after.rig, new)[:, 0].any()
        assert skin_places(after.rig, new) == pytest.approx(skin_places(rig, old))
    assert [names[sole.joints[0]] for sole in new.soles.values()] == ["LeftFoot", "RightFoot"]


@pytest.mark.parametrize(("project", "words"), [(add_root_bone(puppet()), "already has"), (Project(), "no skeleton")])
def test_a_second_root_or_one_without_a_skeleton_is_refused(project, words):
    with pytest.raises(GaitError, match=words):
        add_root_bone(project)

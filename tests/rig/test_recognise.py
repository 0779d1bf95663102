import json
from dataclasses import replace
from math import pi

import numpy as np
import pytest

from gaitstudio.curves.curve import dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.model.skeleton import NO_SKELETON
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.recognition.legs import make_leg, recognise, with_legs
from tests.support import figures
from tests.support.figures import chain, nameless, skeleton_of

PLAIN = ("thigh_L", "calf_L", "foot_L"), "pelvis", "root"
BIPEDS = {
    "MIXAMO": (("mixamorig:LUpLeg", "mixamorig:LLeg", "mixamorig:LFoot"), "mixamorig:Hips", None),
    "UNREAL": PLAIN,
    "RIGIFY": (("DEF-thigh.L", "DEF-shin.L", "DEF-foot.L"), "DEF-spine", "root"),
    "BIPED": (("Bip01 L Thigh", "Bip01 L Calf", "Bip01 L Foot"), "Bip01", None),
    "HIP_STUBS": PLAIN,
    "LOOSE_FEET": (("UpperLeg.L", "LowerLeg.L", "Foot.L"), "Body", "Root"),
    "APE": PLAIN,
    "DEMON": PLAIN,
    "FIVE_TOES": PLAIN,
    "LONG_HAIR": PLAIN,
}
ONLY_WITH_NAMES = {"RIGIFY_WITH_CONTROLS": BIPEDS["RIGIFY"], "LOOSE_FEET_WITH_ENDS": BIPEDS["LOOSE_FEET"]}


def described(rig, names):
    leg = rig.legs[0]
    return (
        tuple(names[j] for j in (*leg.chain, leg.foot)),
        names[rig.body],
        None if rig.root is None else names[rig.root],
    )


@pytest.mark.parametrize(
    ("style", "named"), [(style, True) for style in BIPEDS | ONLY_WITH_NAMES] + [(style, False) for style in BIPEDS]
)
def test_a_biped_has_two_legs_from_the_true_hip_to_the_ankle(style, named):
    skeleton = skeleton_of(getattr(figures, style))
    rig = recognise(skeleton if named else nameless(skeleton))
    assert [leg.curve for leg in rig.legs] == ["contact_l", "contact_r"]
    assert described(rig, skeleton.names) == (BIPEDS | ONLY_WITH_NAMES)[style]
    assert rig.forward == pytest.approx(-pi / 2)


@pytest.mark.parametrize("turn", [pi / 2, pi, 0.7])
@pytest.mark.parametrize("rows", [figures.UNREAL, figures.DOG])
def test_a_nameless_giant_may_face_any_way(rows, turn):
    usual, rig = recognise(skeleton_of(rows)), recognise(nameless(skeleton_of(rows, turn=turn, scale=45)))
    assert [(leg.name, leg.chain, leg.foot) for leg in rig.legs] == [
        (leg.name, leg.chain, leg.foot) for leg in usual.legs
    ]
    assert np.exp(1j * rig.forward) == pytest.approx(np.exp(1j * (turn - pi / 2)))
    assert rig.leg_length == pytest.approx(45 * usual.leg_length)


def test_leg_length_runs_along_the_bones_from_hip_to_toe():
    places = np.array([figures.HIP, figures.KNEE, figures.ANKLE, figures.BALL])
    assert recognise(skeleton_of(figures.UNREAL)).leg_length == pytest.approx(
        np.linalg.norm(np.diff(places, axis=0), axis=1).sum()
    )


def test_the_shape_overrules_sides_that_are_swapped_in_the_names():
    skeleton = skeleton_of(figures.UNREAL, sides=("r", "l"))
    assert [skeleton.names[leg.foot] for leg in recognise(skeleton).legs] == ["foot_r", "foot_l"]


def test_a_dog_has_four_legs_without_its_tail_or_shoulder_blades():
    skeleton = skeleton_of(figures.DOG)
    legs = {leg.name: [skeleton.names[j] for j in (*leg.chain, leg.foot)] for leg in recognise(skeleton).legs}
    assert list(legs) == ["front_l", "front_r", "back_l", "back_r"]
    assert legs["front_l"] == ["arm_L", "forearm_L", "front_paw_L"]
    assert legs["back_r"] == ["thigh_R", "shin_R", "hock_R", "hind_paw_R"]


@pytest.mark.parametrize("legs", [2, 3, 4, 5, 6, 8, 12])
@pytest.mark.parametrize(("segments", "sprawl"), [(2, 0.0), (3, 0.0), (2, 1.0), (3, 0.6), (4, 1.0)])
def test_a_built_creature_is_found_again_without_its_names(legs, segments, sprawl):
    built = build_creature(Design(legs=legs, segments=segments, sprawl=sprawl))
    found = recognise(nameless(built.skeleton), built.skin)
    assert {(leg.chain, leg.foot) for leg in found.legs} == {(leg.chain, leg.foot) for leg in built.legs}
    assert (found.body, found.root) == (built.body, built.root)


def test_a_rest_pose_that_lies_down_is_read_from_the_clip():
    standing = nameless(skeleton_of(figures.MIXAMO))
    lying = replace(standing, rest_location=standing.rest_location[:, [0, 2, 1]] * [1, 1, -1])
    stand_up = Clip("take", {"node0.rotation.x": dense_curve(np.arange(2.0), np.full(2, pi / 2))}, 0, 1)
    assert [leg.foot for leg in recognise(lying, None, [stand_up]).legs] == [
        leg.foot for leg in recognise(standing).legs
    ]


def test_a_walk_shows_that_raised_front_limbs_are_legs():
    skeleton = skeleton_of(figures.DOG)
    rotations = skeleton.rest_rotation.copy()
    rotations[[skeleton.index("arm_L"), skeleton.index("arm_R")]] = np.cos(-0.7), np.sin(-0.7), 0, 0
    begging = nameless(replace(skeleton, rest_rotation=rotations))
    down = dense_curve(np.arange(2.0), np.full(2, 1.4))
    walk = Clip("Walk", {f"node{skeleton.index(arm)}.rotation.x": down for arm in ("arm_L", "arm_R")}, 0, 1)
    assert (len(recognise(begging).legs), len(recognise(begging, None, [walk]).legs)) == (2, 4)


@pytest.mark.parametrize(
    "skeleton",
    [
        NO_SKELETON,
        skeleton_of([("only", None, 0, 0, 0)]),
        skeleton_of(chain(None, *((f"link{n}", 0, 0, 0) for n in range(5)))),
        skeleton_of(chain(None, *((f"link{n}", 0, 0.1 * n, 1 - 0.2 * n) for n in range(6)))),
    ],
)
def test_a_rig_without_legs_gets_none(skeleton):
    rig = recognise(skeleton)
    assert rig.legs == ()
    assert rig.leg_length > 0


def test_picking_feet_by_hand_gives_the_same_rig():
    found = recognise(skeleton_of(figures.RIGIFY))
    rig = Rig(found.skeleton)
    for leg in reversed(found.legs):
        rig = with_legs(rig, [*rig.legs, make_leg(rig, leg.foot)])
    assert (rig.legs, rig.body, rig.root, rig.leg_length) == (found.legs, found.body, found.root, found.leg_length)


def test_a_corrected_leg_keeps_its_names():
    rig = recognise(skeleton_of(figures.UNREAL))
    leg = make_leg(rig, rig.skeleton.index("ball_R"), segments=3)
    assert (leg.control, [rig.skeleton.names[j] for j in leg.chain]) == ("foot_ik_r", ["thigh_R", "calf_R", "foot_R"])


def test_impossible_legs_are_refused():
    rig = recognise(skeleton_of(figures.UNREAL))
    with pytest.raises(GaitError, match="carries the body"):
        make_leg(rig, rig.body)
    with pytest.raises(GaitError, match="cannot have 4 segments"):
        make_leg(rig, rig.legs[0].foot, 4)
    with pytest.raises(GaitError, match="Two legs have the foot foot_L"):
        with_legs(rig, [rig.legs[0]] * 2)


@pytest.mark.parametrize("character", ["human-walk", "knight-walk", "fox-walk", "horse-walk", "spider-walk", "beetle"])
def test_real_rigs_need_no_names(shared_data, character):
    entry = next(each for each in json.loads((shared_data / "walking.json").read_text()) if each["name"] == character)
    rig = open_file(shared_data / entry["file"]).project.rig
    for found in (rig, recognise(nameless(rig.skeleton), rig.skin)):
        legs = {(rig.skeleton.names[leg.foot], len(leg.chain)) for leg in found.legs}
        assert legs == {(leg["ankle"], leg["segments"]) for leg in entry["legs"]}
        assert rig.skeleton.names[found.body] == entry["body"]
        assert found.leg_length == pytest.approx(entry["leg_length"], rel=0.01)


@pytest.mark.parametrize("named", [True, False])
def test_hooves_that_hang_from_the_root_belong_to_their_legs_whatever_they_are_called(named):
    skeleton = skeleton_of(figures.LOOSE_HOOVES)
    skin = figures.skin_on(skeleton, [j for j, name in enumerate(skeleton.names) if name[:2] not in ("IK", "Po", "ro")])
    rig = recognise(skeleton if named else nameless(skeleton), skin)
    assert [[skeleton.names[j] for j in (*leg.chain, leg.foot)] for leg in rig.legs[::2]] == [
        ["FrontUpperLeg.L", "FrontLowerLeg.L", "IKFrontLeg.L"],
        ["BackLeg.L", "BackUpperLeg.L", "BackLowerLeg.L", "IKBackLeg.L"],
    ]
    assert (len(rig.legs), skeleton.names[rig.body]) == (4, "Body")


@pytest.mark.parametrize("place", [(0.09, -0.45, 0.3), (0.09, -0.9, 0.01)])
def test_an_end_bone_that_sticks_out_of_the_skin_is_no_part_of_the_foot(place):
    def dog(rows):
        skeleton = skeleton_of(rows)
        weighted = [joint for joint, name in enumerate(skeleton.names) if "_end" not in name]
        rig = recognise(skeleton, figures.skin_on(skeleton, weighted))
        return [[skeleton.names[j] for j in (*leg.chain, leg.foot, *leg.toes)] for leg in rig.legs], rig.leg_length

    assert dog([*figures.DOG, ("front_toe_{}_end", "front_toe_{}", *place)]) == dog(figures.DOG)


def test_an_arm_is_not_the_body_of_a_flattened_skeleton():
    fingers = [(f"finger{n}_{{}}", 0.5 + 0.02 * n, 0, 1.4) for n in range(5)]
    rows = [
        *chain(None, ("spine", 0, 0, 1.0), ("head", 0, 0, 1.6)),
        *chain(None, ("upper_arm_{}", 0.2, 0, 1.4), *fingers),
        *figures.leg(None, "thigh_{}", "calf_{}", "foot_{}", "toe_{}"),
    ]
    skeleton = skeleton_of(rows)
    assert skeleton.names[recognise(skeleton).body] == "spine"


def test_a_one_piece_leg_does_not_hang_from_the_arm_above_it():
    rows = [
        ("root", None, 0, 0, 0),
        ("leg_{}", "root", 0.12, 0, 0.2),
        *chain("root", ("torso", 0, 0, 0.2), ("head", 0, 0, 1.1)),
        ("arm_{}", "torso", 0.25, 0, 0.45),
    ]
    skeleton = skeleton_of(rows)
    skin = figures.skin_on(skeleton, range(1, len(skeleton)))
    legs = np.isin(skin.slots[:, 0], [skeleton.index("leg_L"), skeleton.index("leg_R")])
    rig = recognise(skeleton, replace(skin, vertices=skin.vertices - legs[:, None] * [0, 0, 0.2]))
    assert [(leg.chain, skeleton.names[leg.foot]) for leg in rig.legs] == [((), "leg_L"), ((), "leg_R")]


def test_hips_that_walk_away_from_their_control_are_the_body():
    rows = [
        *chain(None, ("cog", 0, 0, 1.02), ("hips", 0, 0, 1.0), ("head", 0, 0, 1.6)),
        *figures.leg("hips", "thigh_{}", "calf_{}", "foot_{}", "toe_{}"),
    ]
    skeleton = skeleton_of(rows)
    capture = Clip("Take", {"hips.location.y": dense_curve(np.array([0.0, 30]), np.array([0.0, -3]))}, end=30.0)
    assert skeleton.names[recognise(skeleton).body] == "cog"
    assert skeleton.names[recognise(skeleton, None, [capture]).body] == "hips"


def test_a_rig_whose_skin_is_only_a_bust_stands_on_its_legs():
    skeleton = skeleton_of(figures.UNREAL)
    legs = {
        j
        for name in ("thigh_L", "thigh_R")
        for j in (skeleton.index(name), *skeleton.descendants(skeleton.index(name)))
    }
    bust = [joint for joint in skeleton.descendants(skeleton.index("pelvis")) if joint not in legs]
    assert described(recognise(skeleton, figures.skin_on(skeleton, bust)), skeleton.names) == PLAIN


def _loose_footed(head_height):
    """Legs of half a metre that end in a shin, with feet that hang from the root."""
    return skeleton_of(
        [
            *chain(None, ("Root", 0, 0, 0), ("Body", 0, 0, 0.6), ("Torso", 0, 0, 1), ("Head", 0, 0, head_height)),
            *chain("Body", ("UpperLeg.{}", 0.2, 0, 0.55), ("LowerLeg.{}", 0.2, -0.05, 0.3)),
            ("Foot.{}", "Root", 0.2, 0, 0.03),
        ]
    )


def test_a_toon_whose_hips_are_low_for_his_height_keeps_his_loose_feet():
    skeleton = _loose_footed(3.0)
    assert described(recognise(skeleton), skeleton.names) == BIPEDS["LOOSE_FEET"]


def test_a_loose_foot_is_the_foot_even_after_a_bone_that_lies_on_the_ground():
    """As on a frog. Any joint above it would walk off and leave the foot's skin behind."""
    rows = [*chain(None, ("Root", 0, 0, 0), ("Body", 0, 0, 0.9), ("Head", 0, -1.2, 1.4))]
    for end, y in (("Front", -0.8), ("Back", 0.8)):
        joints = (
            ("Up", 0.3, y, 0.8),
            ("Mid", 0.5, y - 0.3, 0.5),
            ("Low", 0.5, y + 0.3, 0.1),
            ("Tip", 0.5, y - 0.2, 0),
        )
        rows += chain("Body", *((f"{end}{name}Leg.{{}}", *place) for name, *place in joints))
        rows.append((f"{end}Foot.{{}}", "Root", 0.5, y - 0.2, 0))
    skeleton = skeleton_of(rows)
    feet = [skeleton.names[leg.foot] for leg in recognise(skeleton).legs]
    assert feet == ["FrontFoot.L", "FrontFoot.R", "BackFoot.L", "BackFoot.R"]


def test_a_loose_foot_that_moves_no_skin_still_ends_its_shin():
    skeleton = _loose_footed(1.2)
    skinned = [joint for joint, name in enumerate(skeleton.names) if not name.startswith(("Foot", "Root"))]
    assert described(recognise(skeleton, figures.skin_on(skeleton, skinned)), skeleton.names) == BIPEDS["LOOSE_FEET"]


def test_a_dinosaur_that_rests_in_mid_stride_faces_along_its_body(shared_data):
    assert open_file(shared_data / "gltf/quaternius_trex.glb").project.rig.forward == pytest.approx(-pi / 2)


@pytest.mark.parametrize("twist", [0.5, -0.5])
def test_a_rest_pose_with_turned_hips_faces_the_way_of_its_shoulders(twist):
    rows = [*figures.PELVIS, *figures.upper_body("pelvis"), *figures.PLAIN_LEG]
    square, bladed = skeleton_of(rows), skeleton_of(rows, turn=twist)
    legs = np.array([name.startswith(("thigh", "calf", "foot", "ball")) for name in square.names])
    skeleton = replace(square, rest_location=np.where(legs[:, None], bladed.rest_location, square.rest_location))
    assert recognise(bladed).forward == pytest.approx(twist - pi / 2)
    assert recognise(skeleton).forward == pytest.approx(-pi / 2)

"""Skeletons in the styles that real rigs come in, written as world positions. They face -Y, left at +X."""

from dataclasses import replace

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import turned
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin


def skeleton_of(rows, sides=("L", "R"), turn=0.0, scale=1.0):
    """Rows are (name, parent, x, y, z), and one whose name holds `{}` is mirrored to the right side too."""
    joints, paired = ([row for row in rows if ("{}" in row[0]) == mirrored] for mirrored in (False, True))
    for side, sign in zip(sides, (1, -1), strict=True):
        joints += [
            (name.format(side), parent and parent.format(side), sign * x, y, z) for name, parent, x, y, z in paired
        ]
    names = [joint[0] for joint in joints]
    parents = np.array([names.index(joint[1]) if joint[1] else -1 for joint in joints])
    world = turned(np.array([joint[2:] for joint in joints], dtype=float), turn) * scale
    offsets = world - np.where(parents[:, None] >= 0, world[parents], 0)
    return Skeleton(tuple(names), parents, offsets, np.tile(quat.IDENTITY, (len(names), 1)), np.ones((len(names), 3)))


def nameless(skeleton):
    return replace(skeleton, names=tuple(f"node{index}" for index in range(len(skeleton))))


def chain(parent, *joints):
    """Each (name, x, y, z) hangs from the one before."""
    return [
        (name, above, *place) for (name, *place), above in zip(joints, [parent, *(j[0] for j in joints)], strict=False)
    ]


def upper_body(hips, hand=(0.75, 0, 1.42)):
    elbow = (np.array([0.2, 0.02, 1.42]) + hand) / 2
    return [
        *chain(hips, ("spine", 0, 0, 1.15), ("chest", 0, 0, 1.35), ("head", 0, 0, 1.6)),
        *chain(
            "chest", ("clavicle_{}", 0.04, 0, 1.42), ("arm_{}", 0.2, 0, 1.42), ("elbow_{}", *elbow), ("hand_{}", *hand)
        ),
        *(
            row
            for finger, y in (("index", -0.02), ("ring", 0.02))
            for row in chain("hand_{}", *((f"{finger}{n}_{{}}", hand[0], y, hand[2] - 0.03 * n) for n in (1, 2)))
        ),
    ]


HIP, KNEE, ANKLE, BALL, TIP = (
    (0.1, 0, 0.92),
    (0.1, -0.02, 0.5),
    (0.1, 0.02, 0.09),
    (0.1, -0.11, 0.02),
    (0.1, -0.19, 0.02),
)


def halfway(a, b, share=0.5):
    return tuple(np.array(a) + (np.array(b) - a) * share)


def leg(parent, *names):
    return chain(parent, *((name, *place) for name, place in zip(names, (HIP, KNEE, ANKLE, BALL, TIP), strict=False)))


MIXAMO = [
    ("mixamorig:Hips", None, 0, 0, 0.98),
    *upper_body("mixamorig:Hips"),
    *leg("mixamorig:Hips", *(f"mixamorig:{{}}{part}" for part in ("UpLeg", "Leg", "Foot", "ToeBase", "Toe_End"))),
]
PELVIS = [("root", None, 0, 0, 0), ("pelvis", "root", 0, 0, 0.96)]
PLAIN_LEG = leg("pelvis", "thigh_{}", "calf_{}", "foot_{}", "ball_{}")
UNREAL = [
    *PELVIS,
    ("ik_foot_root", "root", 0, 0, 0),
    *upper_body("pelvis"),
    *PLAIN_LEG,
    ("thigh_twist_01_{}", "thigh_{}", *halfway(HIP, KNEE)),
    ("calf_twist_01_{}", "calf_{}", *halfway(KNEE, ANKLE, 0.33)),
    ("calf_twist_02_{}", "calf_{}", *halfway(KNEE, ANKLE, 0.8)),
    ("ik_foot_{}", "ik_foot_root", *ANKLE),
]
RIGIFY = [
    ("root", None, 0, 0, 0),
    ("DEF-spine", "root", 0, 0, 0.96),
    *upper_body("DEF-spine"),
    ("DEF-pelvis.{}", "DEF-spine", 0, 0, 0.96),
    *chain(
        "DEF-spine",
        ("DEF-thigh.{}", *HIP),
        ("DEF-thigh.{}.001", *halfway(HIP, KNEE)),
        ("DEF-shin.{}", *KNEE),
        ("DEF-shin.{}.001", *halfway(KNEE, ANKLE)),
        ("DEF-foot.{}", *ANKLE),
        ("DEF-toe.{}", *BALL),
    ),
]
RIGIFY_WITH_CONTROLS = [
    *RIGIFY,
    *leg("DEF-spine", "ORG-thigh.{}", "ORG-shin.{}", "ORG-foot.{}", "ORG-toe.{}"),
    *leg("DEF-spine", "thigh_fk.{}", "shin_fk.{}", "foot_fk.{}"),
    ("foot_ik.{}", "root", *ANKLE),
]
BIPED = [
    ("Bip01", None, 0, 0, 0.95),
    ("Bip01 Footsteps", "Bip01", 0, 0, 0),
    ("Bip01 Pelvis", "Bip01", 0, 0, 0.95),
    ("Bip01 Spine", "Bip01 Pelvis", 0, 0, 1.03),
    *upper_body("Bip01 Spine"),
    *leg("Bip01 Spine", *(f"Bip01 {{}} {part}" for part in ("Thigh", "Calf", "Foot", "Toe0", "Toe0Nub"))),
]
HIP_STUBS = [
    *PELVIS,
    *upper_body("pelvis"),
    ("{}HipJoint", "pelvis", 0, 0, 0.96),
    *leg("{}HipJoint", "thigh_{}", "calf_{}", "foot_{}", "ball_{}"),
]
LOOSE_FEET = [
    ("Root", None, 0, 0, 0),
    ("Body", "Root", 0, 0, 0.9),
    *upper_body("Body"),
    *leg("Body", "UpperLeg.{}", "LowerLeg.{}"),
    ("Foot.{}", "Root", *ANKLE),
    ("PoleTarget.{}", "Root", 0.1, -0.6, 0.5),
]
LOOSE_FEET_WITH_ENDS = [*LOOSE_FEET, ("LowerLeg.{}_end", "LowerLeg.{}", *ANKLE), ("Foot.{}_end", "Foot.{}", *BALL)]
APE = [*PELVIS, *upper_body("pelvis", hand=(0.35, -0.1, 0.25)), *PLAIN_LEG]
DEMON = [
    *PELVIS,
    *chain(
        "pelvis", ("tail1", 0, 0.15, 0.85), ("tail2", 0, 0.4, 0.4), ("tail3", 0, 0.6, 0.05), ("tail4", 0, 0.9, 0.01)
    ),
    *upper_body("pelvis"),
    *chain("chest", ("wing1_{}", 0.1, 0.1, 1.4), ("wing2_{}", 0.6, 0.3, 1.9), ("wing3_{}", 0.8, 0.5, 0.35)),
    *PLAIN_LEG,
]
FIVE_TOES = [
    *PELVIS,
    *upper_body("pelvis"),
    *leg("pelvis", "thigh_{}", "calf_{}", "foot_{}"),
    *(
        row
        for toe in range(5)
        for row in chain("foot_{}", *((f"toe{toe}{n}_{{}}", 0.06 + 0.02 * toe, -0.1 - 0.04 * n, 0.02) for n in (0, 1)))
    ),
]
DOG = [
    ("root", None, 0, 0, 0),
    *chain("root", ("hips", 0, 0.3, 0.55), ("spine", 0, 0, 0.56), ("chest", 0, -0.3, 0.56), ("head", 0, -0.55, 0.75)),
    *chain("hips", ("tail1", 0, 0.4, 0.55), ("tail2", 0, 0.55, 0.3), ("tail3", 0, 0.6, 0.04)),
    *chain("chest", ("scapula_{}", 0.04, -0.28, 0.6), ("arm_{}", 0.09, -0.36, 0.45), ("forearm_{}", 0.09, -0.3, 0.28)),
    *chain("forearm_{}", ("front_paw_{}", 0.09, -0.32, 0.05), ("front_toe_{}", 0.09, -0.37, 0.01)),
    *chain("hips", ("thigh_{}", 0.08, 0.32, 0.52), ("shin_{}", 0.09, 0.25, 0.34), ("hock_{}", 0.09, 0.38, 0.19)),
    *chain("hock_{}", ("hind_paw_{}", 0.09, 0.36, 0.04), ("hind_toe_{}", 0.09, 0.31, 0.01)),
]
LOOSE_HOOVES = [
    ("root", None, 0, 0, 0),
    *chain("root", ("Body", 0, 0.3, 0.8), ("Torso", 0, -0.3, 0.85), ("Head", 0, -0.7, 1.2)),
    *chain("Torso", ("FrontShoulder.{}", 0.03, -0.35, 0.85), ("FrontUpperLeg.{}", 0.15, -0.4, 0.7)),
    ("FrontLowerLeg.{}", "FrontUpperLeg.{}", 0.15, -0.41, 0.4),
    *chain("Body", ("BackLeg.{}", 0.15, 0.35, 0.8), ("BackUpperLeg.{}", 0.15, 0.28, 0.55)),
    ("BackLowerLeg.{}", "BackUpperLeg.{}", 0.15, 0.42, 0.35),
    *chain("root", ("IKFrontLeg.{}", 0.15, -0.4, 0.1), ("FF.{}", 0.15, -0.42, 0.05)),
    *chain("root", ("IKBackLeg.{}", 0.15, 0.4, 0.1), ("FFB.{}", 0.15, 0.38, 0.05)),
    ("PoleTarget.{}", "Body", 0.15, -1.0, 0.45),
]
LONG_HAIR = [
    *UNREAL,
    *(
        row
        for strand in range(150)
        for row in chain(
            "head", *((f"s{strand}_{n}_{{}}", 0.02 + 0.001 * strand, 0.12, 1.6 - 0.2 * n) for n in range(4))
        )
    ),
]


def skin_on(skeleton, joints):
    """One vertex on each of the joints."""
    world, rows = rest_matrices(skeleton), np.array(joints)
    slots, weights = np.tile(rows[:, None], 4), np.tile([1.0, 0, 0, 0], (len(rows), 1))
    points, none = world[rows, :3, 3], np.zeros((0, 3), int)
    return Skin(points, points, points, none, slots, weights, np.arange(len(world)), np.linalg.inv(world))

"""What a joint's name suggests. Names are hints: they may be missing, repeated or wrong."""

import re
from functools import lru_cache

FOOT = frozenset({"foot", "ankle", "paw", "hoof"})
LEG = frozenset({"leg", "thigh", "shin", "calf", "knee", "femur", "tibia"})
ARM = frozenset({"arm", "hand", "wrist", "elbow", "humerus"})
HELPER = frozenset(
    {"ik", "fk", "pole", "target", "ctrl", "ctl", "control", "mch", "vis", "tweak", "effector", "socket", "vb"}
)
NOT_A_LEG = frozenset(
    {"tail", "wing", "skirt", "dress", "robe", "coat", "cape", "cloak", "cloth", "hair", "ear", "antenna", "teeth"}
    | {"fang", "palp", "tongue", "trunk", "weapon", "sword", "prop", "rein", "stirrup"}
)
NOT_A_LIMB = (NOT_A_LEG - {"wing"}) | {"sleeve", "cuff", "ribbon", "feather", "pad", "pauldron", "shield", "slot"}
STUB = frozenset({"pelvis", "clavicle", "collar", "scapula", "anchor", "buttock"})
TWIST = frozenset({"twist", "roll"})
FRONT = frozenset({"front", "fore"})
BACK = frozenset({"back", "hind", "rear"})
HEAD = frozenset({"head", "neck", "eye", "eyes", "jaw", "nose", "mouth"})
TAIL = frozenset({"tail"})
LEFT = frozenset({"l", "left"})
RIGHT = frozenset({"r", "right"})
GAIT = frozenset({"walk", "walking", "trot", "jog", "run", "running"})
NOT_FORWARD = frozenset({"back", "backward", "backwards", "bwd", "strafe", "left", "right", "side", "turn"})

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COMPOUND = re.compile(r"(left|right|front|fore|back|hind|rear|upper|lower|up|low|l|r)(leg|arm|foot|hand|paw|ankle)")


@lru_cache(maxsize=16384)
def words(name: str) -> frozenset[str]:
    """The lower-case words of a name, without its namespace: `rig:LeftUpLeg` gives left, up and leg."""
    found: set[str] = set()
    for word in map(str.lower, _WORD.findall(re.split(r"[:|]", name)[-1])):
        compound = _COMPOUND.fullmatch(word)
        found.update(compound.groups() if compound else [word])
    return frozenset(found)


def continues(name: str, parent_name: str) -> bool:
    """Whether the joint is the second half of its parent's bone, as Rigify's `DEF-shin.L.001` is."""
    return re.fullmatch(re.escape(parent_name) + r"[._]?00\d", name) is not None

"""Finds a rig's root and its controls: the bones that must be keyed for all of it to travel while the root rests.

Parents and constraints suggest the controls. Nudging each one, and watching what follows, settles it.
"""

import re
from collections.abc import Callable
from typing import Any

from mathutils import Matrix, Vector

NUDGE = 0.01  # of the rig's size: small, so that IK chains still reach
FOLLOWS = 0.5  # a bone that makes this share of a nudge is carried by the nudged one
ROOT_NAME = re.compile(r"root|master|main|global|world|traj", re.IGNORECASE)


def carrier(armature: Any, bone: Any) -> Any:
    """The pose bone that this one hangs from, through a Child Of or Armature constraint if it has one."""
    for constraint in reversed(bone.constraints):
        if constraint.mute or constraint.influence < FOLLOWS or constraint.type not in ("CHILD_OF", "ARMATURE"):
            continue
        targets = [constraint] if constraint.type == "CHILD_OF" else [t for t in constraint.targets if t.weight > 0]
        targets = [t for t in targets if t.target == armature and t.subtarget in armature.pose.bones]
        if targets:
            return armature.pose.bones[max(targets, key=lambda t: getattr(t, "weight", 1.0)).subtarget]
    return bone.parent


def hierarchy(armature: Any) -> dict[str, list[str]]:
    """The bones that hang from each bone. The top ones hang from the empty name."""
    below: dict[str, list[str]] = {"": [], **{bone.name: [] for bone in armature.pose.bones}}
    for bone in armature.pose.bones:
        above = carrier(armature, bone)
        below[above.name if above else ""].append(bone.name)
    return below


def descendants(below: dict[str, list[str]], name: str) -> list[str]:
    found = list(below[name])
    for child in found:
        found += below[child]
    return found


def find_root(armature: Any, moving: set[str]) -> str:
    """The top bone that carries most of the rig, unless it is the hips. Empty if there is none."""
    below = hierarchy(armature)
    top = max(below[""], key=lambda name: len(descendants(below, name)))
    still_helper = top not in moving and not armature.data.bones[top].use_deform
    heights = [(armature.matrix_world @ bone.head_local).z for bone in armature.data.bones]
    height = (armature.matrix_world @ armature.data.bones[top].head_local).z
    grounded = height - min(heights) <= (max(heights) - min(heights)) / 4
    return top if below[top] and grounded and (still_helper or ROOT_NAME.search(top)) else ""


def _candidates(armature: Any, root: str, moving: set[str]) -> list[str]:
    below = hierarchy(armature)
    found, waiting = [], list(below[""])
    for name in waiting:
        bone, lower = armature.pose.bones[name], descendants(below, name)
        mechanism = len(bone.constraints) > 0 and lower
        passive = name not in moving and not bone.bone.use_deform and (mechanism or moving.intersection(lower))
        if name == root or root in lower or passive:
            waiting += below[name]
        else:
            found.append(name)
    return found


def find_controls(
    armature: Any, root: str, moving: set[str], update: Callable[[], None]
) -> tuple[list[str], dict[str, str], list[str]]:
    """The controls; for each bone, the control that carries it; and the deforming bones that none does.

    The armature must be posed and have no action, so that nothing overwrites a nudge.
    """
    bones = armature.pose.bones
    size = max((bone.tail_local - armature.data.bones[0].head_local).length for bone in armature.data.bones)
    up = (armature.matrix_world.inverted_safe().to_3x3() @ Vector((0, 0, 1))).normalized() * size * NUDGE
    before = {bone.name: bone.head.copy() for bone in bones}
    axes = {name: _location_axes(bones[name], size * NUDGE, update) for name in _candidates(armature, root, moving)}
    steps = {name: matrix.inverted() @ up for name, matrix in axes.items() if abs(matrix.determinant()) > 1e-12}

    def shares(names: list[str]) -> dict[str, float]:
        saved = {name: bones[name].location.copy() for name in names}
        for name in names:
            bones[name].location += steps[name]
        update()
        found = {bone.name: (bone.head - before[bone.name]).dot(up) / up.length_squared for bone in bones}
        for name in names:
            bones[name].location = saved[name]
        return found

    followers = {name: shares([name]) for name in steps}
    free = [name for name in steps if followers[name][name] > FOLLOWS]
    controls = [name for name in free if all(followers[other][name] <= FOLLOWS for other in free if other != name)]
    together = shares(controls)
    update()
    carried = {name: max(controls, key=lambda c: followers[c][name], default="") for name in before}
    carried = {name: control for name, control in carried.items() if control and followers[control][name] > FOLLOWS}
    fixed = {root, *(above.name for above in (bones[root].parent_recursive if root else ()))}
    deforming = [bone.name for bone in bones if bone.bone.use_deform and bone.name not in fixed]
    return controls, carried, [name for name in deforming if together[name] < FOLLOWS]


def _location_axes(bone: Any, step: float, update: Callable[[], None]) -> Any:
    """3x3: how the bone's head moves in the armature for each of its location channels."""
    update()
    saved, start, columns = bone.location.copy(), bone.head.copy(), []
    for axis in range(3):
        bone.location[axis] += step
        update()
        columns.append((bone.head - start) / step)
        bone.location = saved
    return Matrix(columns).transposed()


def measure_bases(armature: Any, controls: list[str], update: Callable[[], None]) -> dict[str, tuple[Any, Any]]:
    """Where each control is while its channels are at rest, and the axes of its location, in the armature's space."""
    bones = [armature.pose.bones[name] for name in controls]
    for bone in bones:
        bone.matrix_basis = Matrix()
    update()
    bases = {bone.name: bone.matrix.copy() for bone in bones}
    return {
        bone.name: (
            bases[bone.name],
            bases[bone.name].to_3x3() if bone.bone.use_local_location else _location_axes(bone, bone.length, update),
        )
        for bone in bones
    }

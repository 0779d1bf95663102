"""Gives a rig the root bone that engines take root motion from."""

from dataclasses import replace

from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Leg, Rig

ROOT_NAME = "root"


def lacks_root_bone(rig: Rig) -> bool:
    return rig.root is None and len(rig.skeleton) > 0


def add_root_bone(project: Project) -> Project:
    """A new first joint, at the origin and above all others. Nothing moves, so no curve changes."""
    rig, old = project.rig, project.rig.skeleton
    if rig.root is not None:
        raise GaitError(f"This rig already has a root bone, {old.names[rig.root]}.")
    if not len(old):
        raise GaitError("There is no skeleton to add a root bone to. Open a character first.")
    taken = {*old.names, *(target for clip in project.clips.values() for target in clip.parts)}
    skeleton = old.under_root(free_name(ROOT_NAME, taken))
    rig = replace(
        rig,
        skeleton=skeleton,
        skin=rig.skin and replace(rig.skin, slot_joints=rig.skin.slot_joints + 1),
        legs=tuple(map(_shifted_leg, rig.legs)),
        arms=rig.arms and tuple(arm.shifted(1) for arm in rig.arms),
        body=None if rig.body is None else rig.body + 1,
        root=0,
    )
    return project.with_character(rig=rig, clips={name: _shifted_soles(clip) for name, clip in project.clips.items()})


def _shifted_leg(leg: Leg) -> Leg:
    chain, toes = (tuple(joint + 1 for joint in joints) for joints in (leg.chain, leg.toes))
    return replace(
        leg, chain=chain, foot=leg.foot + 1, toes=toes, target=None if leg.target is None else leg.target + 1
    )


def _shifted_soles(clip: Clip) -> Clip:
    soles = {control: replace(sole, joints=sole.joints + 1) for control, sole in clip.soles.items()}
    return replace(clip, soles=soles) if soles else clip

"""The chains by which two skeletons are matched, and the map that pairs them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from gaitstudio.engines.retarget.neutral import Neutral
from gaitstudio.errors import GaitError
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import FINGERS, Leg, Rig
from gaitstudio.rig.recognition.legs import make_leg

Chains = dict[str, tuple[int, ...]]

TRUNK_CHAINS = ("root", "pelvis", "spine", "neck", "head", "tail")
ARM_CHAINS = tuple(f"{part}_{side}" for side in "lr" for part in ("clavicle", "arm", *FINGERS))
MAX_JOINTS = {"root": 1, "pelvis": 1, "head": 1, "clavicle": 1, "arm": 3}  # by kind of chain
_PLACES = {"l": "left", "r": "right", "c": "middle"}


def leg_chain(leg: Leg) -> str:
    return f"leg_{leg.name}"


def chain_kind(chain: str) -> str:
    return chain.partition("_")[0]


def chain_title(chain: str) -> str:
    """`leg_front_l` is "front left leg"."""
    kind, *place = chain.split("_")
    words = [f"{_PLACES[word[0]]} {word[1:]}" if word[:1] in _PLACES and word[1:].isdigit() else word for word in place]
    return " ".join([*(_PLACES.get(word, word) for word in words), kind + " finger" * (kind in FINGERS[1:])])


def complete_map(source: Neutral, target: Neutral, given: RetargetMap) -> RetargetMap:
    """Every chain on both sides: as given, or else as recognised. Legs pair up only if there are as many."""
    ours, theirs = _recognised(target), _recognised(source)
    legs = {leg.name: leg for leg in source.rig.legs}
    for place, leg in enumerate(target.rig.legs):
        ours[leg_chain(leg)], theirs[leg_chain(leg)] = (*leg.chain, leg.foot), ()
        if len(source.rig.legs) == len(target.rig.legs):
            twin = legs[leg.name] if all(each.name in legs for each in target.rig.legs) else source.rig.legs[place]
            theirs[leg_chain(leg)] = (*twin.chain, twin.foot)
    if unknown := {*given.source, *given.target} - ours.keys():
        raise GaitError(f"The map has a chain named {min(unknown)}. This character's are {', '.join(ours)}.")

    def named(rig: Rig, chains: Chains) -> dict[str, tuple[str, ...]]:
        return {chain: tuple(rig.skeleton.names[joint] for joint in joints) for chain, joints in chains.items()}

    return replace(
        given, source={**named(source.rig, theirs), **given.source}, target={**named(target.rig, ours), **given.target}
    )


def _recognised(neutral: Neutral) -> Chains:
    parts = neutral.parts

    def one(joint: int | None) -> tuple[int, ...]:
        return () if joint is None else (joint,)

    trunk = one(neutral.rig.root), one(parts.pelvis), parts.spine, parts.neck, one(parts.head), parts.tail
    chains: Chains = dict(zip(TRUNK_CHAINS, trunk, strict=True)) | dict.fromkeys(ARM_CHAINS, ())
    for arm in parts.arms:
        chains |= {f"clavicle_{arm.side}": one(arm.clavicle), f"arm_{arm.side}": arm.chain}
        chains |= {f"{finger}_{arm.side}": joints for finger, joints in arm.fingers.items()}
    return chains


def chain_joints(rig: Rig, named: Mapping[str, tuple[str, ...]], whose: str) -> Chains:
    """One side of a map as joint indices. `whose` names that side in messages."""
    chains: Chains = {}
    owners: dict[int, str] = {}
    for chain, names in named.items():
        where = f"The {whose}'s {chain_title(chain)}"
        try:
            chains[chain] = joints = tuple(map(rig.skeleton.index, names))
        except GaitError as error:
            raise GaitError(f"{where} in the map does not fit. {error}") from None
        if len(joints) > (most := MAX_JOINTS.get(chain_kind(chain), len(joints))):
            raise GaitError(f"{where} has {len(joints)} joints in the map. Give it at most {most}.")
        linked = joints[:-1] if chain_kind(chain) == "leg" else joints  # a foot may hang from the root
        if any(above not in rig.skeleton.ancestors(joint) for above, joint in pairwise(linked)):
            raise GaitError(f"{where} is no chain: {', '.join(names)}. Give joints that hang each from the one before.")
        for joint, name in zip(joints, names, strict=True):
            if (other := owners.setdefault(joint, chain)) != chain and chain_kind(chain) != "leg":
                raise GaitError(f"{where} and {chain_title(other)} both have {name}. Take it out of one.")
    return chains


def with_mapped_legs(rig: Rig, chains: Chains, like: Rig) -> Rig:
    """The rig with the map's legs, in the order of those of `like`."""
    legs = []
    for model in like.legs:
        *chain, foot = chains[leg_chain(model)]
        own = next((leg for leg in rig.legs if leg.foot == foot), None)
        if own is None:
            own = replace(make_leg(rig, foot), name=model.name, control=model.control, curve=model.curve)
        legs.append(replace(own, chain=tuple(chain)))
    if len({leg.foot for leg in legs}) < len(legs):
        raise GaitError("Two legs in the map end at one foot. Give each leg its own.")
    return rig if tuple(legs) == rig.legs else replace(rig, legs=tuple(legs))


def unmatched(chains: RetargetMap) -> tuple[list[str], list[str]]:
    """The titles of the chains that only the character has, and of those that only the source has.

    A root is not missed, as the hips carry the travel; nor a neck or spine, whose bend the other joints take;
    nor the character's fingers, which follow others or relax.
    """
    listed = [chain for chain in chains.target if chain_kind(chain) not in ("root", "neck", "spine", "clavicle")]

    fingers = {chain for chain in listed if chain_kind(chain) in FINGERS}
    resting = [chain for chain in listed if chains.target[chain] and not chains.source[chain] and chain not in fingers]
    unused = [chain for chain in listed if chains.source[chain] and not chains.target[chain]]
    has_fingers = any(chains.target[chain] for chain in fingers)
    titles = ["fingers" if chain in fingers and not has_fingers else chain_title(chain) for chain in unused]
    return [chain_title(chain) for chain in resting], list(dict.fromkeys(titles))

"""The sample biped as a hand-made IK rig."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import transform
from gaitstudio.model.motion import rest_matrices


@cache
def biped_with_own_controls():
    rig = open_biped().rig
    old, feet = rig.skeleton, [leg.foot for leg in rig.legs]
    location, rotation, scale = transform.decompose(
        np.linalg.inv(rest_matrices(old)[rig.root]) @ rest_matrices(old)[feet]
    )
    skeleton = replace(
        old,
        names=(*old.names, "ik.L", "ik.R"),
        parents=np.r_[old.parents, rig.root, rig.root],
        rest_location=np.vstack([old.rest_location, location]),
        rest_rotation=np.vstack([old.rest_rotation, rotation]),
        rest_scale=np.vstack([old.rest_scale, scale]),
        tips=None,
    )
    legs = tuple(replace(leg, control=skeleton.names[at], target=at) for at, leg in enumerate(rig.legs, len(old)))
    return replace(rig, skeleton=skeleton, legs=legs)

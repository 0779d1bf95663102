"""Gives a game set's starts, stops, pivots and turns the weight and follow-through that a walk has."""

from dataclasses import replace

import numpy as np

from gaitstudio.engines.follow_through.engine import follow_through
from gaitstudio.engines.game_set.figure import Figure
from gaitstudio.engines.game_set.keys import fitted_take, inside, whole_clip
from gaitstudio.engines.game_set.poses import Take
from gaitstudio.maths.arrays import length, turned
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.sampling import sample_clip
from gaitstudio.rig.posing import Posing

MAX_BANK_GRAVITIES = 0.45  # the footprints stay under the root, so a sharp pivot can bank only so far
WEIGHT_SHARES = 1.0, 0.5, 0.0  # tried in turn, until the hips need not sink too far for the feet to reach
WALKING_SINK_LEGS, RUNNING_SINK_LEGS = 0.06, 0.16


def weighted(figure: Figure, take: Take) -> Take:
    """The take with its feet in reach. Its ends stay as they are, since they are its neighbours' poses."""
    rig, (clip, track) = figure.rig, whole_clip(figure, take)
    walk = KeyedWalk(clip, captured=1 - inside(figure, len(track), take.kept))
    sideways = turned(np.diff(take.place, 2, axis=0), -take.heading[1:-1]) @ figure.left / figure.gravity
    weight = MAX_BANK_GRAVITIES / max(float(np.abs(sideways).max()), MAX_BANK_GRAVITIES)
    runs = figure.runs(float(length(np.diff(take.place, axis=0)).max()))
    lowest = _lowest_hips(figure, take) - (RUNNING_SINK_LEGS if runs else WALKING_SINK_LEGS) * rig.leg_length
    for share in WEIGHT_SHARES:
        amounts = replace(FULL_FOLLOW_THROUGH, weight=share * weight)
        motion = sample_clip(rig.skeleton, follow_through(rig, clip, walk, track, None, amounts, ()))
        poses = take.poses._replace(location=motion.location, rotation=motion.rotation)
        fitted = fitted_take(figure, replace(take, poses=poses))
        if _lowest_hips(figure, fitted) > lowest:
            break
    return fitted


def _lowest_hips(figure: Figure, take: Take) -> float:
    hips = Posing(figure.rig.skeleton, take.poses.motion(figure.fps)).world(figure.rig.body or 0).position
    return float((hips + take.poses.body)[:, 2].min())

"""Frees the detected contacts of a cycle that no step can be built on."""

from dataclasses import replace

import numpy as np

from gaitstudio.engines.game_set.figure import Figure
from gaitstudio.engines.game_set.keys import whole_clip
from gaitstudio.engines.game_set.poses import Loop
from gaitstudio.rig.fit import held_drops
from gaitstudio.rig.pose import carried_pose, leg_joints

SCUFF_SHARE = 0.25  # of a leg's longest stance
MAX_SINK_LEGS, MIN_STANCE_FRAMES = 0.07, 3


def with_firm_stances(figure: Figure, loop: Loop) -> Loop:
    """A toe that scuffs in mid-swing takes no step, and a runner lands a frame later rather than crouch to reach."""
    rig, held, period = figure.rig, loop.held[:-1].copy(), loop.period
    clip, track = whole_clip(figure, loop.played(0))
    drops = held_drops(rig, clip, carried_pose(rig, clip, track.frames, leg_joints(rig)), track.frames)
    strained = (drops > MAX_SINK_LEGS * rig.leg_length) & figure.runs(loop.speed)
    for leg in loop.stepping:
        longest = np.diff(loop.stances[leg]).max() + 1
        for land, lift in loop.stances[leg].tolist():
            rows = np.arange(land, lift + 1) % period
            if len(rows) < SCUFF_SHARE * longest:
                held[rows, leg] = False
            elif len(rows) > MIN_STANCE_FRAMES:
                ends = rows[[0, -1]]
                worse = ends[drops[ends, leg].argmax()]
                held[worse, leg] = not strained[worse, leg]
    return replace(loop, held=np.vstack([held, held[:1]]))

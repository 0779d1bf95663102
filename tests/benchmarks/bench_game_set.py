"""Generating a locomotion set."""

from dataclasses import replace

import numpy as np

from gaitstudio.edits.game_set import Sources
from gaitstudio.jobs.locomotion import SetOptions, make_set
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.channels import part_channels
from gaitstudio.model.project import Project
from tests.benchmarks.measure import Row, best_of

JOINTS = 65


def with_fingers(project):
    """The sample biped, with as many more joints on its hands as make up the number. They all move."""
    old = project.rig.skeleton
    names = [f"finger_{index}" for index in range(JOINTS - len(old))]
    hands = np.resize([old.index("hand_l"), old.index("hand_r")], len(names))
    rests = {
        part: np.vstack([getattr(old, part), getattr(old, part)[hands]])
        for part in ("rest_location", "rest_rotation", "rest_scale")
    }
    skeleton = replace(old, names=(*old.names, *names), parents=np.r_[old.parents, hands], tips=None, **rests)
    clips = {
        clip.name: clip.with_curves(
            {
                channel: clip.curves[own]
                for name in names
                for channel, own in zip(
                    part_channels(name, "quaternion"), part_channels("upperarm_l", "quaternion"), strict=True
                )
            }
        )
        for clip in project.clips.values()
    }
    return Project.of(replace(project.rig, skeleton=skeleton), clips=clips)


def run():
    fresh = [with_fingers(open_biped()) for _ in range(4)]  # nothing is cached on them
    seconds = best_of(lambda: make_set(fresh.pop(), [], SetOptions(), sources=Sources("Idle", ("Walk", "Run"))), 3)
    yield Row(f"generate 28 clips, {JOINTS} joints", f"{seconds:.2f} s", "at most 3 s")

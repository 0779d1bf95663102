"""Cycles and paths for the tests of unpacking."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType, dense_curves
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import sample_part
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.holds import held_spans

E, J, K = KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME
FPS = 30


def hand_keyed_cycle():
    """One metre along +X on frames 0 to 20, keyed every 4. The right foot's stance crosses the seam."""
    frames = np.arange(0, 21, 4)
    columns = {
        "foot_l.location.x": ([0.3, 0.1, -0.1, -0.3, 0.0, 0.3], [E, J, J, J, K, E]),
        "foot_l.location.z": ([0, 0, 0, 0, 0.1, 0], [E, J, J, J, K, E]),
        "foot_r.location.x": ([-0.3, 0.0, 0.3, 0.1, -0.1, -0.3], [J, K, E, J, J, J]),
        "foot_r.location.z": ([0, 0.1, 0, 0, 0, 0], [J, K, E, J, J, J]),
        "torso.location.z": ([0.9, 0.92, 0.94, 0.92, 0.91, 0.9], K),
    }
    curves = {name: make_curve(frames, values, types=types) for name, (values, types) in columns.items()}
    curves |= {"foot_l.location.y": make_curve([0], 0.1), "foot_r.location.y": make_curve([0], -0.1)}
    return Clip("Cycle", curves, 0, 20)


def along(speeds, turn_rates=0.0, direction=-np.pi / 2):
    """(frames, 4) rows of x, y, z and heading, from each frame's metres and radians per second."""
    speeds = np.asarray(speeds, dtype=float)
    heading = np.concatenate([[0], np.cumsum(np.broadcast_to(turn_rates, speeds.shape) / FPS)])
    course = direction + (heading[1:] + heading[:-1]) / 2
    moves = speeds[:, None] / FPS * np.column_stack([np.cos(course), np.sin(course), 0 * course])
    return np.column_stack([np.vstack([np.zeros(3), np.cumsum(moves, axis=0)]), heading])


def weaving(frames, speed):
    return along(np.full(frames - 1, speed), 0.4 * np.sin(np.arange(frames - 1) / 40))


def stop_and_go(speed):
    """Two seconds of walking, braking, standing from frame 80 to 200, and off again."""
    ease = np.linspace(1, 0, 20)
    return speed * np.concatenate([np.ones(60), ease, np.zeros(120), ease[::-1], np.ones(60)])


def on_path(project, walk, rows, pitch=None):
    names = [*part_channels(ROOT_CONTROL, "location"), f"{ROOT_CONTROL}.rotation.z"]
    frames = np.arange(len(rows), dtype=float)
    curves = dict(zip(names, dense_curves(frames, rows), strict=True))
    if pitch is not None:
        curves[f"{ROOT_CONTROL}.rotation.x"] = make_curve([0], pitch)
    project = project.with_clip(Clip("Route", curves, 0, len(rows) - 1, role=ClipRole.PATH))
    project = project.with_path(RootPath("Route", clip="Route"))
    return project.with_walk(replace(project.walk(walk), path="Route"))


def walked(project, walk, rows, pitch=None, **settings):
    project = on_path(project, walk, rows, pitch)
    chosen = project.walk(walk)
    return preview_walk(project.with_walk(chosen.with_unpack(**settings)), walk)


def unpacked(cycle, rows, **settings):
    """The preview of bare controls along the rows."""
    return walked(*add_unpack_walk(Project.of(clips={cycle.name: cycle}), cycle.name), rows, **settings)


def worst_drift(clip, control, part="location"):
    """The most that the control moves within any hold, between frames too."""
    spans = held_spans(clip, control)
    return max(np.ptp(sample_part(clip, control, part, np.linspace(*span, 25)), axis=0).max() for span in spans)

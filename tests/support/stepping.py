"""Stepped walks of built creatures along paths given as functions of time."""

from fractions import Fraction
from functools import cache

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import sample_part
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import Walk
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.holds import held_spans


@cache
def creature(legs=6, sprawl=1.0, leg_length=1.0, segments=3):
    return build_creature(Design(legs=legs, segments=segments, leg_length=leg_length, sprawl=sprawl))


def stepped_project(rig, times, ahead, heading=0.0, left=0.0, fps=30, terrain=None, pitch=0.0, rise=0.0, **settings):
    """The walk "walk". `ahead` is along -Y, and all values are joined by straight lines between the `times`."""
    frames = np.asarray(times, dtype=float) * fps
    columns = {
        "location.x": left,
        "location.y": -np.asarray(ahead),
        "location.z": rise,
        "rotation.x": pitch,
        "rotation.z": heading,
    }
    curves = {f"{ROOT_CONTROL}.{name}": dense_curve(frames, values + 0 * frames) for name, values in columns.items()}
    project = Project.of(rig).with_clip(Clip("path", curves, frames[0], frames[-1], Fraction(fps), ClipRole.PATH))
    project = project.with_path(RootPath("path", clip="path"))
    if terrain is not None:
        project = project.with_terrain(terrain)
    return project.with_walk(Walk("walk", StepSettings(**settings), "path", None, terrain and terrain.name))


def prints_of(clip, leg):
    """A leg's plants as (plants, 2) seconds, and their (plants, 3) places."""
    spans = held_spans(clip, leg.control)
    return spans / float(clip.fps), sample_part(clip, leg.control, "location", spans[:, 0])

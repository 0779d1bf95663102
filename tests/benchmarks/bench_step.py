"""Leg stepping, ground queries and leg recognition."""

from functools import partial

import numpy as np

from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.terrain import Terrain
from gaitstudio.pipeline.run import key_walk, preview_walk
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.recognition.legs import recognise
from tests.benchmarks.measure import Row, best_of
from tests.support.stepping import creature, stepped_project

SECONDS = 60
SIDE = 225  # vertices: 100,352 triangles


def hills(terraced):
    x, y = np.meshgrid(*[np.linspace(-14, 14, SIDE)] * 2, indexing="ij")
    z = 0.6 * np.sin(x / 3) * np.cos(y / 4) + 0.04 * np.sin(3 * x) * np.sin(4 * y)
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.array([0, SIDE, SIDE + 1, 0, SIDE + 1, 1])).reshape(-1, 3)
    return Terrain.of_mesh(
        "hills", np.stack([x, y, np.round(z * 8) / 8 if terraced else z], axis=-1).reshape(-1, 3), triangles
    )


def run():
    times = np.arange(SECONDS * 30 + 1) / 30
    angle = times * 0.085  # 0.85 m/s round a circle of 10 m
    for label, terrain in (("hills", hills(False)), ("terraces", hills(True))):
        project = stepped_project(creature(8), times, 10 * np.sin(angle), angle, -10 * np.cos(angle), terrain=terrain)
        yield from _walk_rows(
            project, f"8 legs, {SECONDS} s, {len(terrain.objects[0].mesh.triangles):,} triangles of {label}"
        )
    for rig, legs, target in ((open_biped().rig, 2, 200), (creature(8), 8, 100)):
        project = stepped_project(rig, times, 10 * np.sin(angle), angle, -10 * np.cos(angle), natural=NaturalStyle())
        whole = best_of(partial(preview_walk, project, "walk"), 3)
        yield Row(f"natural, {legs} legs, {SECONDS} s", f"{SECONDS / whole:.0f} x real time", f"at least {target} x")
    yield Row("index the terraces", f"{best_of(lambda: Ground(terrain), 3) * 1000:.0f} ms")
    ground, points = Ground(terrain), np.random.default_rng(0).uniform(-14, 14, (100_000, 3))
    yield Row("heights under 100,000 points", f"{best_of(lambda: ground.heights(points), 3) * 1000:.0f} ms")
    biped = open_biped()
    seconds = best_of(lambda: recognise(biped.rig.skeleton, biped.rig.skin, biped.clips))
    yield Row("recognise the sample biped's legs", f"{seconds * 1000:.0f} ms")


def _walk_rows(project, work):
    steps = best_of(lambda: key_walk(project, project.walk("walk")), 3)
    whole = best_of(lambda: preview_walk(project, "walk"), 3)
    yield Row(f"{work}: steps and keys", f"{SECONDS / steps:.0f} x real time")
    yield Row(f"{work}: with IK", f"{SECONDS / whole:.0f} x real time", "at least 100 x")

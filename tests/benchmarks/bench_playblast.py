"""Looking through a camera, and filming."""

import tempfile
from functools import partial
from pathlib import Path

import gaitstudio
from gaitstudio.formats.video import has_mp4
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.ui.viewport.camera import Camera
from tests.benchmarks.bench_scene import ring
from tests.benchmarks.measure import NO_DISPLAY, Row, best_of, has_display
from tests.support.company import filmed
from tests.support.house import carrying

FRAMES = 60


def run():
    project = filmed()
    look = partial(Camera().seen_by, project.camera("Tall"), solve_scene(project), 80.5)
    yield Row("a frame's view through a camera that follows and aims", f"{best_of(look) * 1000:.2f} ms")
    with tempfile.TemporaryDirectory() as folder:
        suffixes = [".mp4"] * has_mp4() + [".png"]
        films = [("two actors", project, suffix) for suffix in suffixes]
        films += [("twelve actors", ring(12, 6), suffixes[0]), ("an actor in a house", carrying(), suffixes[0])]
        for title, scene, suffix in films:
            film = partial(gaitstudio.playblast, scene, Path(folder, f"shot{suffix}"), frames=(1, FRAMES))
            rate = f"{FRAMES / best_of(film, 2):.0f} frames a second" if has_display() else NO_DISPLAY
            yield Row(f"a playblast of {title} at 1280 by 720, as {suffix}", rate)

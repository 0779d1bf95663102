"""Reading, saving, drawing and picking a large set."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gaitstudio.formats.file_set import FileSet
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.formats.table import FORMATS
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.importing import import_terrain
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import SetObject
from gaitstudio.ui.viewport.gl.batches import build_batch
from gaitstudio.ui.viewport.set_picking import set_hits
from tests.benchmarks.bench_routes import hall, ready
from tests.benchmarks.measure import Row, best_of, tenfold
from tests.support.set_files import obj_of

HALF = 12.0


def written(terrain, file):
    """With no instances, so that every triangle is read."""
    objects = tuple(
        SetObject(each.name, replace(each.mesh, vertices=each.mesh.vertices + each.location))
        for each in terrain.objects
    )
    if file.suffix == ".obj":
        file.write_text(obj_of(objects))
    else:
        whole = FileSet(replace(terrain, objects=objects), {}, np.zeros(1), DEFAULT_FPS)
        file.write_bytes(FORMATS[file.suffix[1:]].scene_writer("Set", (), ExportSettings(), (), [whole]))
    return file


def to_first_route(file):
    project, name = import_terrain(Project(), file)
    ready(project.terrain(name), HALF)


def run():
    terrain = hall(200_000, HALF)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for suffix in ("glb", "obj", "fbx"):
            file = written(terrain, folder / f"set.{suffix}")
            read, whole = (
                best_of(partial(work, file), 2) for work in (partial(import_terrain, Project()), to_first_route)
            )
            yield Row(
                f"200,000 triangles of {suffix.upper()}: read; and to the first route",
                f"{read:.2f} s; {whole:.2f} s",
                "2 s",
            )
        files = (written(hall(count, HALF), folder / f"{count}.glb") for count in (100_000, 1_000_000))
        yield tenfold(
            "reading 1,000,000 triangles against 100,000",
            *(partial(import_terrain, Project(), each) for each in files),
            repeats=1,
        )
        project, name = import_terrain(Project(), folder / "set.glb")
        saving = best_of(partial(save_project, project, folder / "a.gait"), 2)
        yield Row(
            "save; open its project", f"{saving:.2f} s; {best_of(partial(load_project, folder / 'a.gait'), 2):.2f} s"
        )
    terrain = project.terrain(name)
    yield Row(
        "prepare it for drawing, on a worker", f"{best_of(partial(build_batch, terrain, terrain.objects), 2):.2f} s"
    )
    ray = partial(
        set_hits, terrain, terrain.object_matrices, np.array([-12.0, -9, 3]), np.array([0.8, 0.59, -0.11]), 100.0
    )
    yield Row("pick in it", f"{best_of(ray, 5) * 1000:.1f} ms")

"""The main job on the command line, and all that starts a second process."""

import csv
import json
import math
import shutil
from pathlib import Path

from shipping.contents import CHECKOUT, resource_files
from shipping.system import expect
from shipping.trial import Trial

PATH_POINTS = ((0, 0), (0, -3), (2, -5))
ACTORS = ("Zoë", "歩く")
ARRIVED = 0.5  # metres between the hips and the path's end


def check_resources(trial: Trial) -> None:
    for source, _ in resource_files():
        name = Path(source).relative_to(CHECKOUT / "resources")
        expect((trial.resources / name).is_file(), f"{name} is missing from {trial.resources}")


def check_commands(trial: Trial) -> None:
    """Leaves walk.gait and scene.gait in the folder."""
    biped, folder = trial.resources / "samples" / "biped.glb", trial.folder
    (folder / "path.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in PATH_POINTS), encoding="utf-8")
    walks = ("walk.glb", "walk.fbx", "walk.bvh")
    outputs = [word for name in (*walks, "walk.gait", "walk.anim") for word in ("-o", name)]
    trial.call("unpack", biped, "--clip", "Walk", "--path", "path.csv", *outputs, "--contacts", "feet.csv")
    _expect_footfalls(folder / "feet.csv")
    for name in walks:
        expect(len(json.loads(trial.call("info", name, "--json"))["legs"]) == 2, f"{name} has lost its legs")
        _expect_arrival(name, trial.call("export", name, "--layout", "positions", "-o", "-"))
    trial.call("step", biped, "--path", "path.csv", "-o", "steps.glb")
    trial.call("clean", "steps.glb", "-o", "clean.gltf")
    for out, windowed in (("batch", False), ("windowed batch", True)):
        trial.call("contacts", *walks, "clean.gltf", "--jobs", "2", "-o", out, windowed=windowed)
        tables = list((folder / out).glob("*.csv"))
        expect(len(tables) == len(walks) + 1, f"the batch wrote {len(tables)} files")
        for table in tables:
            _expect_footfalls(table)
    _check_scene(trial)


def _check_scene(trial: Trial) -> None:
    """Its actors' names pass through arguments, the names of files, what is printed and an FBX's reader."""
    projects = [shutil.copy(trial.folder / "walk.gait", trial.folder / f"{name}.gait") for name in ACTORS]
    call = ("scene", *projects, "--with", ACTORS[1], "left", ACTORS[0], "--each", "-o", "scene.fbx", "-o", "scene.gait")
    columns = trial.call(*call, "--contacts", "-").partition("\n")[0]
    expect(all(name in columns for name in ACTORS), f"the scene's contacts are {columns}")
    trial.call("contacts", f"scene_{ACTORS[1]}.fbx", "-o", "actor.csv")
    _expect_footfalls(trial.folder / "actor.csv")


def _expect_footfalls(table: Path) -> None:
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    feet = [name for name in rows[0] if name not in ("frame", "time")]
    expect(len(feet) == 2, f"{table.name} has the curves {feet}")
    for foot in feet:
        landings = "".join(str(round(float(row[foot]))) for row in rows).count("01")
        expect(landings >= 3, f"{foot} lands only {landings} times in {table.name}")


def _expect_arrival(name: str, positions: str) -> None:
    last = list(csv.DictReader(positions.splitlines()))[-1]
    hips = [float(value) for column, value in last.items() if column.startswith("pelvis.")]
    expect(hips and math.dist(hips[:2], PATH_POINTS[-1]) < ARRIVED, f"the hips of {name} end at {hips}")

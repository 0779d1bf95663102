"""Reads a set from an OBJ, a glTF or an FBX. All of its objects are walkable until their roles are guessed."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import read_file
from gaitstudio.formats.names import printable
from gaitstudio.formats.table import SET_READERS
from gaitstudio.formats.types import ReadOptions
from gaitstudio.model.terrain import Terrain


def read_terrain(path: Path, options: ReadOptions | None = None, warnings: list[str] | None = None) -> Terrain:
    if path.suffix.lower() not in SET_READERS:
        raise GaitError(f"{path.name} cannot be used as terrain. Export the mesh as {' or '.join(SET_READERS)}.")
    read_set = import_module(f"gaitstudio.formats.{SET_READERS[path.suffix.lower()]}").read_set
    terrain = read_set(path, read_file(path), options or ReadOptions(), [] if warnings is None else warnings)
    if not terrain.objects:
        raise GaitError(f"{path.name} has no faces that can be read. Export the mesh with faces, and uncompressed.")
    return replace(terrain, name=printable(path.stem))

"""The one table of formats. Their modules are imported only when used."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from gaitstudio.errors import GaitError
from gaitstudio.formats.types import Reader, Writer


@dataclass(frozen=True)
class Format:
    id: str
    title: str
    suffixes: tuple[str, ...]
    read_with: str | None = None  # "module:function", under gaitstudio.formats
    write_with: str | None = None
    poses: bool = False  # it holds a skeleton's motion, as against curves alone

    @property
    def reader(self) -> Reader:
        return _load(self.read_with, f"{self.title} files cannot be opened.")

    @property
    def writer(self) -> Writer:
        return _load(self.write_with, f"{self.title} files cannot be written.")


PROJECT_SUFFIX = ".gait"
TERRAIN_SUFFIXES = (".obj", ".glb", ".gltf")
FORMATS = {
    entry.id: entry
    for entry in (
        Format("glb", "glTF binary", (".glb",), "gltf.reader:read", "gltf.writer:write_glb", poses=True),
        Format("gltf", "glTF", (".gltf",), "gltf.reader:read", "gltf.writer:write_gltf", poses=True),
        Format("fbx", "FBX", (".fbx",), "fbx.reader:read", "fbx.writer:write", poses=True),
        Format("bvh", "BVH", (".bvh",), "bvh.reader:read", "bvh.writer:write", poses=True),
        Format("csv", "CSV", (".csv", ".tsv", ".txt"), "csv.reader:read", "csv.layouts:write_samples"),
        Format("unity", "Unity animation clip", (".anim",), None, "unity:write"),
        Format("bridge", "Blender exchange", (".gaitx",), "bridge.reader:read", "bridge.writer:write", poses=True),
    )
}
CSV_LAYOUTS = {
    "samples": "csv.layouts:write_samples",
    "positions": "csv.layouts:write_positions",
    "keys": "csv.keys:write_keys",
    "unreal-table": "csv.layouts:write_unreal_table",
    "unreal-curve": "csv.layouts:write_unreal_curve",
}


def layout_writer(layout: str) -> Writer:
    return _load(CSV_LAYOUTS.get(layout), f"There is no CSV layout {layout}. Choose one of {', '.join(CSV_LAYOUTS)}.")


def readable_formats() -> list[Format]:
    return [entry for entry in FORMATS.values() if entry.read_with]


def writable_formats() -> list[Format]:
    return [entry for entry in FORMATS.values() if entry.write_with]


def readable_suffixes() -> tuple[str, ...]:
    return tuple(suffix for entry in readable_formats() for suffix in entry.suffixes)


def format_to_read(path: Path) -> Format:
    return _by_suffix(path, readable_formats(), "open")


def format_to_write(path: Path) -> Format:
    return _by_suffix(path, writable_formats(), "write")


def _by_suffix(path: Path, choices: list[Format], verb: str) -> Format:
    for entry in choices:
        if path.suffix.lower() in entry.suffixes:
            return entry
    known = ", ".join(entry.suffixes[0] for entry in choices)
    kind = f"{path.suffix} files" if path.suffix else "a file without a suffix"
    raise GaitError(f"{path.name or path}: Gait Studio cannot {verb} {kind}. Use one of {known}.")


def _load(place: str | None, refusal: str) -> Any:
    if place is None:
        raise GaitError(refusal)
    module, function = place.split(":")
    return getattr(import_module(f"gaitstudio.formats.{module}"), function)

"""The one table of formats. A format's module is imported on first use, as some take long to load."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from gaitstudio.errors import GaitError
from gaitstudio.formats.types import Reader, SceneWriter, Writer


@dataclass(frozen=True)
class Format:
    id: str
    title: str
    suffixes: tuple[str, ...]
    read_with: str | None  # "module:function", under gaitstudio.formats
    write_with: str
    about: str  # what an exported file holds
    poses: bool = False  # it holds a skeleton's motion, as against curves alone
    curves: Literal["all", "plain", "none"] = "plain"  # which of a clip's curves it can list
    file_per: Literal["export", "clip", "curve"] = "export"
    sampled: bool = True  # if not, it holds keys as they are
    layout: str | None = None  # of a CSV

    @property
    def reader(self) -> Reader:
        if self.read_with is None:
            raise GaitError(f"{self.title} files cannot be opened.")
        return _load(self.read_with)

    @property
    def writer(self) -> Writer:
        return _load(self.write_with)

    @property
    def scene_writer(self) -> SceneWriter | None:
        """The format's writer of scenes; None if it cannot hold the motion of several actors."""
        return _load(_SCENE_WRITERS[self.id]) if self.id in _SCENE_WRITERS else None

    @property
    def export_title(self) -> str:
        return f"CSV: {self.layout}" if self.title == "CSV" else self.title


def _csv(layout: str, title: str, writer: str, about: str, **changes: Any) -> Format:
    row = Format(layout, title, (".csv", ".tsv", ".txt"), None, f"csv.{writer}", about, False, "all", "clip")
    return replace(row, layout=layout, **changes)


PROJECT_SUFFIX = ".gait"
STANDARD_OUTPUT = Path("-")  # stands for CSV that is printed
SET_READERS = {".obj": "obj_set", ".glb": "gltf.set_reader", ".gltf": "gltf.set_reader", ".fbx": "fbx.set_reader"}
TERRAIN_SUFFIXES = tuple(SET_READERS)
_FBX_HOLDS = "The character with its textures, and the motion. Curves are animated properties of the root."
_GLTF_HOLDS = "The character with its textures, and the motion. Each curve is the X position of a node of its name."
FORMATS = {
    row.id: row
    for row in (
        Format("glb", "glTF binary", (".glb",), "gltf.reader:read", "gltf.writer:write_glb", _GLTF_HOLDS, poses=True),
        Format("gltf", "glTF", (".gltf",), "gltf.reader:read", "gltf.writer:write_gltf", _GLTF_HOLDS, poses=True),
        Format("fbx", "FBX", (".fbx",), "fbx.reader:read", "fbx.writer:write", _FBX_HOLDS, poses=True),
        Format("bvh", "BVH", (".bvh",), "bvh.reader:read", "bvh.writer:write",
               "Skeleton and motion, without skin or curves.", poses=True, curves="none", file_per="clip"),
        Format("vrm", "VRM avatar", (".vrm",), "gltf.reader:read", "gltf.writer:write_vrm",
               "Your VRM with the motion added. Only for a character that came from one.", poses=True),
        Format("vrma", "VRM animation", (".vrma",), "gltf.reader:read", "gltf.vrma:write",
               "A humanoid's motion and expressions, which any VRM avatar can play.", poses=True, file_per="clip"),
        _csv("samples", "CSV", "layouts:write_samples",
             "One row for each sample, one column for each curve.", id="csv", read_with="csv.reader:read"),
        _csv("positions", "CSV: joint positions", "layouts:write_positions",
             "Each joint in world space, in metres, Z up.", curves="none"),
        _csv("keys", "CSV: keys", "keys:write_keys", "One row for each key, with its type and handles.", sampled=False),
        _csv("unreal-table", "CSV: Unreal Curve Table", "layouts:write_unreal_table", "One row for each curve."),
        _csv("unreal-curve", "CSV: Unreal float curves", "layouts:write_unreal_curve",
             "One file for each curve.", file_per="curve"),
        Format("unity", "Unity clip", (".anim",), None, "unity:write",
               "Curves alone. Each drives the Animator parameter of its name.", file_per="clip"),
        Format("bridge", "Blender exchange", (".gaitx",), "bridge.reader:read", "bridge.writer:write",
               "Keys on your own controls, for the add-on. Press Fetch in Blender.", poses=True, sampled=False),
    )
}  # fmt: skip
_SCENE_WRITERS = {
    "glb": "gltf.scene_writer:write_glb",
    "gltf": "gltf.scene_writer:write_gltf",
    "fbx": "fbx.writer:write_scene",
}
# A format of curves alone holds a whole scene too, with each curve named after its actor.
SCENE_FORMATS = (*_SCENE_WRITERS, *(row.id for row in FORMATS.values() if not row.poses and row.curves != "none"))
CSV_LAYOUTS = [row.layout for row in FORMATS.values() if row.layout]


def readable_formats() -> list[Format]:
    return [row for row in FORMATS.values() if row.read_with]


def readable_suffixes() -> tuple[str, ...]:
    return tuple(suffix for row in readable_formats() for suffix in row.suffixes)


def format_to_read(path: Path) -> Format:
    return _by_suffix(path, readable_formats(), "open")


def format_to_write(path: Path, layout: str = "samples") -> Format:
    if layout not in CSV_LAYOUTS and path.suffix.lower() in FORMATS["csv"].suffixes:
        raise GaitError(f"There is no CSV layout {layout}. Choose one of {', '.join(CSV_LAYOUTS)}.")
    return _by_suffix(path, [row for row in FORMATS.values() if row.layout in (None, layout)], "write")


def _by_suffix(path: Path, choices: list[Format], verb: str) -> Format:
    for row in choices:
        if path.suffix.lower() in row.suffixes:
            return row
    known = ", ".join(row.suffixes[0] for row in choices)
    kind = f"{path.suffix} files" if path.suffix else "a file without a suffix"
    raise GaitError(f"{path.name or path}: Gait Studio cannot {verb} {kind}. Use one of {known}.")


def _load(place: str) -> Any:
    module, function = place.split(":")
    return getattr(import_module(f"gaitstudio.formats.{module}"), function)

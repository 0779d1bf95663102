"""Turns the JSON of an older project into that of the next version. A new field with a default needs no step here.

A step changes the JSON in place. It may take the JSON to be well formed: one that trips over it reports it as damaged.
"""

from collections.abc import Callable
from typing import Any

from gaitstudio.formats.project_codec import DecodeError, Store
from gaitstudio.model.project import actor_name

VERSION = 2

Step = Callable[[dict[str, Any], Store], None]


def upgrade(project: Any, store: Store, version: int) -> None:
    """Bring the JSON of a project of that version up to VERSION."""
    for old in range(version, VERSION):
        try:
            for step in UPGRADES[old]:
                step(project, store)
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
            raise DecodeError(f"it is not laid out as a version {old} project") from None


def _lean_into_weight(project: dict[str, Any], _: Store) -> None:
    """Version 1 had a lean in the follow-through, and another among the unpack settings. The larger is the weight."""
    for walk in project.get("walks", {}).values():
        amounts, own = walk.setdefault("follow_through", {}), walk.get("unpack", {}).pop("lean", 0)
        amounts["weight"] = max(amounts.pop("lean", 0), own if own and walk["engine"] == "UNPACK" else 0)


def _merge_root_motions(project: dict[str, Any], _: Store) -> None:
    """Version 1's HIPS gave the same curves as NONE."""
    for walk in project.get("walks", {}).values():
        if walk.get("root_motion") == "HIPS":
            walk["root_motion"] = "NONE"


def _place_each_map(project: dict[str, Any], _: Store) -> None:
    """Version 1 clamped all of a material's maps or none, and an emission map had no factor."""
    for material in ((project.get("rig") or {}).get("skin") or {}).get("materials", ()):
        if material.pop("clamped", False):
            material["mappings"] = {role: {"wrap": ["CLAMP", "CLAMP"]} for role in material.get("maps", ())}
        if "emission" in material.get("maps", ()):
            material["emission"] = [1.0, 1.0, 1.0]


def _tag_movements(project: dict[str, Any], _: Store) -> None:
    """Version 1 gave every walk the settings of every engine, of which it could only ever use its own."""
    for walk in project.get("walks", {}).values():
        unpack, gaits, step = (walk.pop(name, {}) for name in ("unpack", "gaits", "step"))
        if (share := unpack.get("stride_share")) is not None:  # it also chose how the feet were placed
            unpack["placement"] = "FOOTPRINTS" if share else "AS_KEYED"
        walk["movement"] = {
            "UNPACK": {"type": "Unpacking", "settings": unpack, "gaits": gaits},
            "STEP": {"type": "StepSettings", **step},
            "PLAY": {"type": "Playing"},
        }[walk.pop("engine")]


def _terrains_into_objects(project: dict[str, Any], _: Store) -> None:
    """Version 1's terrain was one mesh, all of it walkable."""
    for name, terrain in project.get("terrains", {}).items():
        terrain["objects"] = [{"name": name, "mesh": {part: terrain.pop(part) for part in ("vertices", "triangles")}}]


def _into_a_scene(project: dict[str, Any], _: Store) -> None:
    """Version 1 held one character, with its walks, paths and terrains beside its rig and clips."""
    name = actor_name((project.get("source") or {}).get("file_name", ""))
    scene = {
        "actors": {name: {"name": name, "character": name, "walks": project.pop("walks", {})}},
        "set": {"terrains": project.pop("terrains", {})},
        "paths": project.pop("paths", {}),
        "characters": {name: {"name": name, **project}},
    }
    project.clear()
    project.update(scene=scene, active=name)


UPGRADES: dict[int, tuple[Step, ...]] = {
    1: (
        _lean_into_weight,
        _merge_root_motions,
        _place_each_map,
        _tag_movements,
        _terrains_into_objects,
        _into_a_scene,
    )
}
"""The steps that lead from each version to the next."""

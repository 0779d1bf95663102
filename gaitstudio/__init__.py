"""Gait Studio: a curve and keyframe editor for making characters walk.

The names in `__all__` are the interface for scripts (docs/python-api.md). Everything else is private.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"
__all__ = [
    "GaitError",
    "GaitWarning",
    "add_block",
    "add_set",
    "bake_contacts",
    "camera",
    "cut",
    "delete_object",
    "direct",
    "duplicate_object",
    "export",
    "export_cameras",
    "export_path",
    "export_scene",
    "hold",
    "import_cameras",
    "load",
    "lock",
    "locomotion",
    "playblast",
    "retarget",
    "save",
    "scatter",
    "scene",
    "set_object",
    "set_waypoint",
    "step",
    "unlock",
    "unpack",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line does not pay for it."""
    if name in __all__:
        return getattr(import_module("gaitstudio.api"), name)
    raise AttributeError(f"module 'gaitstudio' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

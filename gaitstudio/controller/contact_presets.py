"""Where named contact presets are kept, for the window and the command line alike."""

from pathlib import Path

from gaitstudio.controller.folders import home_folder


def presets_folder() -> Path:
    return home_folder() / "contact_presets"

"""Where the program keeps its own files."""

import os
from pathlib import Path

from platformdirs import user_data_path

HOME_VARIABLE = "GAITSTUDIO_HOME"  # moves them all: for a portable install, and for tests


def home_folder() -> Path:
    """Holds the settings, the log, the recovery files and the cache. It may not exist yet."""
    if chosen := os.environ.get(HOME_VARIABLE):
        return Path(chosen)
    return user_data_path("GaitStudio", appauthor=False)


def presets_folder() -> Path:
    return home_folder() / "contact_presets"

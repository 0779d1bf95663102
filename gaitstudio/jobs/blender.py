"""The round trip with Blender: opening what its add-on sent, and handing out the add-on."""

import io
import zipfile
from pathlib import Path

import numpy as np

from gaitstudio.edits.tracing import traced_path
from gaitstudio.edits.walks import add_default_path
from gaitstudio.errors import GaitError
from gaitstudio.formats.bridge.reader import read_exchange
from gaitstudio.formats.names import printable
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.shots import WalkRequest, start_unpack
from gaitstudio.model.project import Project
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.resource_files import resource
from gaitstudio.rig.holds import typed_feet

ADDON_NAME = "gait_studio_bridge"


def open_exchange(path: Path, content: bytes, options: ReadOptions) -> tuple[Project, tuple[str, ...]]:
    """The project with its walk ready, and warnings. It keeps Blender's frame rate, so that keys go back in place."""
    exchange = read_exchange(path, content)
    project, warnings = exchange.project, list(exchange.warnings)
    if (spline := exchange.spline) and not project.paths:
        line = np.array(spline.points + spline.points[: spline.closed])
        project = project.with_path(traced_path(printable(spline.name), line, project.rig.leg_length))
    cycle, route = project.clip(exchange.cycle), next(iter(project.paths), None)
    typed = bool(typed_feet(project.rig, cycle))
    if not typed and not any(leg.target is not None for leg in project.rig.legs):
        try:  # keyed in FK, so it is analysed like any imported clip
            return start_unpack(project, WalkRequest(cycle.name, route))[0], tuple(warnings)
        except GaitError as error:
            return project, (*warnings, str(error))
    if not typed:
        warnings.append(
            f"{cycle.name} has no EXTREME or JITTER keys on its foot controls, so nothing holds the feet. "
            "Type the key on which each foot lands EXTREME, and those on which it stays down JITTER."
        )
    settings = UnpackSettings(controls=exchange.controls)
    try:
        return start_unpack(project, WalkRequest(cycle.name, route), settings)[0], tuple(warnings)
    except GaitError:  # no stride to size a path by; the walk itself will ask for the distance
        project, route = add_default_path(project)
        return start_unpack(project, WalkRequest(cycle.name, route), settings)[0], tuple(warnings)


def addon_zip() -> bytes:
    """The add-on as an extension package, for Blender's Install from Disk."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(resource("blender", ADDON_NAME).iterdir()):
            if file.suffix in (".py", ".toml"):
                archive.writestr(file.name, file.read_bytes())
    return buffer.getvalue()

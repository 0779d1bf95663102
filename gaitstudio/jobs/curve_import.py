"""Puts the curves of a CSV on a clip."""

from pathlib import Path
from typing import NamedTuple

from gaitstudio.edits.contacts import with_imported_contacts
from gaitstudio.formats.csv.reader import curves_onto
from gaitstudio.formats.files import read_file
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project

MAX_OVERHANG_FRAMES = 1.0  # a loop may be written with or without its closing frame


class ImportedCurves(NamedTuple):
    clip: Clip  # with the curves in place of any of the same names, and its contacts as they say
    alone: Clip  # only the file's curves, over the file's own frames
    fits: bool  # whether they keep within the clip's frames
    warnings: tuple[str, ...]


def import_curves(project: Project, clip_name: str, path: Path | str) -> ImportedCurves:
    path, clip, warnings = Path(path), project.clip(clip_name), list[str]()
    edited, names = curves_onto(clip, path, read_file(path), warnings)
    curves = {name: edited.curves[name] for name in names}
    start, end = (float(pick(curve.frames[at] for curve in curves.values())) for pick, at in ((min, 0), (max, -1)))
    alone = Clip(clip.name, curves, start, end, clip.fps, rotation_orders=edited.rotation_orders, soles=clip.soles)
    fits = clip.start - MAX_OVERHANG_FRAMES <= start and end <= clip.end + MAX_OVERHANG_FRAMES
    edited = with_imported_contacts(project.rig, clip, edited, names, project.contact_settings)
    return ImportedCurves(edited, alone, fits, tuple(warnings))

"""Exporting a baked walk whose keys have been retyped since."""

import csv
import io
from pathlib import Path

from PySide6.QtCore import Qt

from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.keys import set_key_type
from gaitstudio.jobs.export_source import export_source
from gaitstudio.model.channels import part_channels
from gaitstudio.pipeline.run import preview_clip, preview_walk
from gaitstudio.ui.export.dialog import ExportDialog
from tests.support.small_projects import biped_walk


def planted_frames(source, settings):
    (content,) = source.render(Path("out.csv"), settings).values()
    return sum(float(row["contact_l"]) > 0.5 for row in csv.DictReader(io.StringIO(content.decode())))


def test_outdated_curves_are_named_and_written_as_the_plots_show_them(qtbot, show):
    project, walk = biped_walk()
    preview = preview_walk(project, walk)
    project, name = bake_walk(project, preview)
    fresh = show(ExportDialog(export_source(project, preview_clip(project, name)), lambda *_: True))
    assert not fresh.outdated.isVisible() and not fresh.refresh.isVisible()

    clip, first_plant = project.clip(name), preview.footprints[1]
    channels = part_channels("foot_ik_l", "location")
    early = {each: ids[clip.curves[each].frames <= first_plant.end] for each, ids in all_keys(clip, channels).items()}
    project = project.with_clip(set_key_type(clip, early, KeyType.KEYFRAME))
    source = export_source(project, preview_clip(project, name))
    dialog = show(ExportDialog(source, lambda *_: True))
    assert dialog.outdated.isVisible() and dialog.outdated.text().endswith(": contact_l.")
    assert planted_frames(source, dialog.settings()) == preview.planted[round(first_plant.end) + 1 :, 0].sum()
    qtbot.keyClick(dialog.refresh, Qt.Key.Key_Space)
    assert planted_frames(source, dialog.settings()) == preview.planted[:, 0].sum()

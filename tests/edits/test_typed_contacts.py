import numpy as np

import gaitstudio as gs
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.contacts import contacts_to_key_types
from gaitstudio.edits.travel import capture_to_cycle
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.jobs.curve_import import import_curves
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.holds import held_mask

BIPED = open_biped()
LIFTED_EARLY = paint_contact(BIPED.clip("Walk"), "foot_l", 14.5, 25.5, False)


def test_a_clip_on_the_spot_becomes_a_cycle_that_is_held_where_its_contacts_were():
    contacts = analyse(BIPED.rig, LIFTED_EARLY, ContactSettings()).planted
    cycle = contacts_to_key_types(BIPED.rig, LIFTED_EARLY, ContactSettings())
    held = np.stack([held_mask(cycle, leg.control, cycle.frames) for leg in BIPED.rig.legs], axis=1)
    assert np.array_equal(held, contacts)
    project, walk = add_unpack_walk(BIPED.with_clip(cycle), cycle.name)
    assert max(footprint.slide for footprint in preview_walk(project, walk).footprints) < 1e-3


def test_a_walk_takes_up_what_was_overruled_on_its_clip():
    def left_foot(clip):
        project, walk = add_unpack_walk(BIPED.with_clip(clip), clip.name)
        cycle = project.clip(project.walk(walk).clip)
        return held_mask(cycle, "foot_ik_l", cycle.frames)

    found, overruled = left_foot(BIPED.clip("Walk")), left_foot(LIFTED_EARLY)
    assert found[15:19].all() and not overruled[15:26].any()
    assert np.array_equal(found[:15], overruled[:15])


def test_types_that_were_changed_in_a_keys_file_win_over_its_old_contact_curve(tmp_path):
    project, name = capture_to_cycle(BIPED, "Walk")
    project, cycle = gs.bake_contacts(project, name)
    gs.export(project, cycle, file := tmp_path / "keys.csv", layout="keys")
    rows = [line.split(",") for line in file.read_text().splitlines()]
    for row in rows[1:]:
        if row[0].startswith("foot_ik_l.location") and row[3] == "JITTER" and float(row[1]) > 10:
            row[3] = "KEYFRAME"
    file.write_text("\n".join(map(",".join, rows)))
    imported = import_curves(project, name, file).clip
    frames = np.arange(11.0, 30)
    assert (
        not held_mask(imported, "foot_ik_l", frames).any() and not evaluate(imported.curves["contact_l"], frames).any()
    )

"""Mirroring, reversing, trimming, shifting and retiming a clip keep its contacts on the same poses."""

from functools import cache

import numpy as np
import pytest

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.clips import mirror_clip, set_range
from gaitstudio.edits.key_moves import mirror_keys, transform_keys
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.retime import retime_clip
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.engines.contacts.bake import is_baked, revert
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.contact_settings import ContactSettings, Edges, Extra
from gaitstudio.pipeline.contacts import bake_contacts, planted_legs
from gaitstudio.pipeline.run import preview_walk

EXTRAS = frozenset({Extra.EVENTS, Extra.FOOT_SPEED})
BAKES = {
    "painted": None,
    "baked": ContactSettings(extras=EXTRAS),
    "stepped": ContactSettings(edges=Edges.CONSTANT, edges_only=True),
    "typed": None,
    "typed and baked": ContactSettings(extras=EXTRAS),
}
GAP = slice(5, 9)  # painted off in the middle of the left foot's plant, where no detection would find it


@cache
def walking():
    return add_unpack_walk(open_biped(), "Walk")


def opened(kind):
    controller = Controller(walking()[0] if "typed" in kind else open_biped())
    controller.show_clip("Walk_cycle" if "typed" in kind else "Walk")
    if settings := BAKES[kind]:
        controller.edit_clip("Bake", lambda clip: bake_contacts(controller.project.rig, clip, settings).clip)
    assert contacts(controller)[GAP.start - 1 : GAP.stop + 1, 0].all()
    controller.edit_clip("Paint", lambda clip: paint_contact(clip, "foot_l", GAP.start - 0.5, GAP.stop - 0.5, False))
    return controller


@pytest.fixture(params=BAKES)
def controller(request):
    controller = opened(request.param)
    yield controller
    controller.close()


def contacts(controller, name=None):
    project = controller.project
    return planted_legs(project.rig, project.clip(name or controller.session.clip), project.contact_settings)


def assert_kept(controller, wanted, painted, name=None):
    """Only what is left to detection may differ, by a frame at an edge."""
    clip, now = controller.project.clip(name or controller.session.clip), contacts(controller, name)
    assert np.array_equal(now[painted], wanted[painted])
    assert (now != wanted).sum() <= (0 if clip.plain_channels or clip.soles else 5)
    assert_bakes_the_same(controller, clip)


def assert_bakes_the_same(controller, clip):
    if is_baked(clip):
        now = contacts(controller, clip.name)
        again = bake_contacts(controller.project.rig, clip, clip.contacts.settings).clip
        assert np.array_equal(planted_legs(controller.project.rig, again, ContactSettings()), now)
        assert again.markers == clip.markers and not revert(clip).plain_channels


def test_mirroring(controller):
    before, (project, name) = contacts(controller), mirror_clip(controller.project, controller.session.clip)
    controller.edit("Mirror", lambda _: project)
    assert_kept(controller, before[:, ::-1], (GAP, 1), name)


def test_reversing(controller):
    before, end = contacts(controller), controller.clip.end
    controller.edit_clip("Reverse", lambda clip: mirror_keys(clip, all_keys(clip), frame=end / 2)[0])
    assert_kept(controller, before[::-1], (slice(-GAP.stop, -GAP.start), 0))


def test_trimming_and_shifting(controller):
    before = contacts(controller)
    controller.edit_clip("Trim", lambda clip: set_range(clip, 3, 24))
    assert_kept(controller, before[3:25], (slice(2, 6), 0))
    controller.edit_clip("Move", lambda clip: transform_keys(clip, all_keys(clip), frame_offset=-3)[0])
    controller.edit_clip("Range", lambda clip: set_range(clip, 0, 21))
    assert_kept(controller, before[3:25], (slice(2, 6), 0))


def test_retiming(controller):
    before, clip = contacts(controller), controller.clip
    controller.edit("Retime", lambda project: retime_clip(project, clip.name, 3 * clip.end))
    now = contacts(controller)[::3]
    assert np.array_equal(now[GAP, 0], before[GAP, 0]) and (now != before).sum() <= (0 if is_baked(clip) else 5)
    assert_bakes_the_same(controller, controller.clip)
    if "foot_speed_l" in clip.curves:
        speeds = [each.curves["foot_speed_l"].values.max() for each in (clip, controller.clip)]
        assert speeds[1] == pytest.approx(speeds[0] / 3, rel=0.2)


@pytest.mark.parametrize("name", ["Walk", "Walk_cycle"])
def test_a_walk_follows_the_retiming_of_its_cycle_or_of_its_clip(name):
    project, walk = walking()
    length = project.clip("Walk_cycle").end
    whole = project.walk(walk).with_unpack(cycle_range=(0.0, length))
    before, after = (preview_walk(each, walk) for each in (project, retime_clip(project.with_walk(whole), name, 45)))
    assert after.cycle_range == (0, 45) and after.stride.distance == pytest.approx(before.stride.distance, rel=0.01)
    assert len(after.footprints) == pytest.approx(len(before.footprints), abs=1) and after.worst_slide < 1e-3
    assert after.clip.end / before.clip.end == pytest.approx(45 / length, rel=0.1)

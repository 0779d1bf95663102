import pytest

import gaitstudio as gs
from gaitstudio import limits
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import open_biped


def test_a_clip_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "installed_memory", lambda: 8 * 10**9)
    limits.check_frames(1_000_000, "Stroll", 19)
    with pytest.raises(GaitError, match=r"Stroll: 1,000,000 frames of 65 joints need about 26 GB .* has 8 GB"):
        limits.check_frames(1_000_000, "Stroll", 65)


def test_where_the_memory_is_unknown_the_fixed_limit_holds(monkeypatch):
    monkeypatch.setattr(limits, "installed_memory", lambda: None)
    limits.check_frames(1_000_000, "Stroll", 65)
    with pytest.raises(GaitError, match="limit of 100,000"):
        limits.check_frames(1_000_000, "Stroll", 1000)


@pytest.mark.parametrize(
    ("settings", "named"),
    [({"natural": {"stride": 0.1}}, "stride is 0.1. Give it from 0.5 to 1.3"), ({"step_height": 1e300}, "step height")],
)
def test_a_number_that_no_engine_can_use_is_named(settings, named):
    with pytest.raises(GaitError, match=named):
        gs.step(open_biped(), [(0, 0), (0, -2)], **settings)

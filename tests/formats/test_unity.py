import re
from fractions import Fraction

import numpy as np
import pytest

from gaitstudio.curves.curve import Interpolation, dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.formats import unity
from gaitstudio.formats.types import ExportSettings
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project

STEP = dense_curve(np.array([10.0, 13, 16]), np.array([0.0, 1, 0]), Interpolation.CONSTANT)
RAMP = dense_curve(np.array([10.0, 20]), np.array([0.0, 5]))


def written(curves, **options):
    return unity.write(Project(), [Clip("Walk", curves, 10, 20, Fraction(10))], ExportSettings(**options)).decode()


def column(text, field):
    return [float(value) for value in re.findall(rf"^ +{field}: (\S+)$", text.split("m_PPtrCurves")[0], re.MULTILINE)]


def test_a_contact_keeps_its_sharp_edges_and_starts_at_time_0():
    text = written({"contact_l": STEP, "hips.location.x": RAMP})
    assert text.startswith("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!74 &7400000\nAnimationClip:\n")
    assert column(text, "time") == [0, 0.2, 0.3, 0.5, 0.6, 1]
    assert column(text, "value") == [0, 0, 1, 1, 0, 0]
    assert column(text, "outSlope")[:-1] == [np.inf] * 5
    assert column(text, "classID") == [95]
    assert "m_StopTime: 1\n" in text


def test_slopes_are_per_second_at_the_chosen_rate_and_range():
    text = written({"speed": RAMP}, rate=Fraction(5), frame_range=(12, 16))
    assert column(text, "value") == [1, 2, 3]
    assert column(text, "outSlope") == pytest.approx([5, 5, 0])
    assert "m_SampleRate: 5\n" in text


@pytest.mark.parametrize(("loops", "frames", "mark"), [(True, None, 1), (True, (12, 16), 0), (False, None, 0)])
def test_only_a_whole_loop_is_marked_as_one(loops, frames, mark):
    clip = Clip("Walk", {"contact_l": STEP}, 10, 20, Fraction(10), loops=loops)
    assert f"m_LoopTime: {mark}\n" in unity.write(Project(), [clip], ExportSettings(frame_range=frames)).decode()


def test_a_name_cannot_break_out_of_its_string():
    assert '    attribute: "a: \\"b\\"\\n- {c}"\n' in written({'a: "b"\n- {c}': STEP})


def test_a_clip_without_plain_curves_is_refused():
    with pytest.raises(GaitError, match="Bake contacts"):
        written({"hips.location.x": RAMP})

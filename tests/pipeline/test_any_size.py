import pytest

from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.natural_style import STYLES
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.pipeline.run import preview_walk


@pytest.mark.parametrize("style", [None, STYLES["plain"]], ids=["radius", "natural"])
@pytest.mark.parametrize("unit", [35.0, 0.03, 0.001])
def test_the_default_walk_is_some_ten_legs_and_a_few_seconds_long_at_any_size(unit, style):
    project = open_file(biped_file(), ReadOptions(unit=unit)).project
    preview = preview_walk(*add_step_walk(project, settings=StepSettings(natural=style)))
    track = preview.track
    assert 8 < abs(track.position[-1] - track.position[0]).max() / project.rig.leg_length < 10
    assert 2 < len(track) / float(track.fps) < 13 and 14 <= len(preview.footprints) <= 26

import json
import struct

import pytest

from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.natural_style import STYLES
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.pipeline.run import preview_walk
from tests.support.sample_files import put

SETTINGS = {"radius": StepSettings(natural=None), "natural": StepSettings(natural=STYLES["plain"])}


def scaled_biped(folder, scale):
    """The sample's file, with a node above everything that scales it."""
    content = biped_file().read_bytes()
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    document = json.loads(content[20:end])
    document["nodes"].append({"name": "Export", "scale": [scale] * 3, "children": document["scenes"][0]["nodes"]})
    document["scenes"][0]["nodes"] = [len(document["nodes"]) - 1]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(content) - end, len(text), b"JSON")
    return put(folder, "scaled.glb", header + text + content[end:])


def default_walk(file, steps, unit=None):
    """Its span in legs, its seconds and its plants."""
    project = open_file(file, ReadOptions(unit=unit)).project
    preview = preview_walk(*add_step_walk(project, settings=SETTINGS[steps]))
    track = preview.track
    span = abs(track.position[-1] - track.position[0]).max() / project.rig.leg_length
    return span, len(track) / float(track.fps), len(preview.footprints)


@pytest.mark.parametrize("steps", SETTINGS)
@pytest.mark.parametrize("scale", [35.0, 0.01])
def test_a_character_of_the_wrong_size_walks_as_it_would_at_a_persons(tmp_path, scale, steps):
    assert default_walk(scaled_biped(tmp_path, scale), steps) == pytest.approx(default_walk(biped_file(), steps), 0.07)


@pytest.mark.parametrize("steps", SETTINGS)
@pytest.mark.parametrize(("scale", "slower"), [(36.0, 6.0), (0.25, 0.5)])
def test_time_goes_with_the_root_of_a_size_that_is_meant(tmp_path, scale, slower, steps):
    span, seconds, _ = default_walk(biped_file(), steps)
    assert default_walk(scaled_biped(tmp_path, scale), steps, 1.0)[:2] == pytest.approx((span, seconds * slower), 0.1)

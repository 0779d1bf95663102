"""Whatever is done to a file, it is either read soundly or refused with a message."""

import random

import pytest

from tests.support.mutation import SAMPLES_BY_NAME, accepts, mutate_json, mutated
from tests.support.sample_files import Gltf

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # numpy's would be printed among the messages


@pytest.mark.parametrize("name", SAMPLES_BY_NAME)
def test_a_file_cut_at_any_point(tmp_path, name):
    content = SAMPLES_BY_NAME[name]
    assert accepts(tmp_path, name, content)
    accepted = [
        end for end in range(0, len(content), 1 + len(content) // 150) if accepts(tmp_path, name, content[:end])
    ]
    if not name.endswith((".csv", ".obj")):  # the others state their length
        assert not [end for end in accepted if content[end:].strip()]


@pytest.mark.parametrize("name", SAMPLES_BY_NAME)
def test_random_damage(tmp_path, name):
    chance = random.Random(name)
    assert not all([accepts(tmp_path, name, mutated(SAMPLES_BY_NAME[name], chance)) for _ in range(120)])  # noqa: C419


def test_a_gltf_with_any_one_value_wrong(tmp_path):
    chance, outcomes = random.Random(0), set()
    for _ in range(250):
        file = Gltf()
        mutate_json(file.json, chance)
        outcomes.add(accepts(tmp_path, "a.glb", file.glb()))
    assert outcomes == {True, False}

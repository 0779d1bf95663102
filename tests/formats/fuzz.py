"""A long, coverage-guided search for files that crash a parser. Each finding should become a test.

pip install atheris
python -m tests.formats.fuzz FOLDER -max_total_time=300
"""

import io
import json
import random
import sys
import tempfile
import traceback
import warnings
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["gaitstudio.formats"]):
    import gaitstudio.formats.bvh.reader
    import gaitstudio.formats.csv.paths
    import gaitstudio.formats.gltf.reader
    import gaitstudio.formats.project_file
    import gaitstudio.formats.terrain  # noqa: F401

from tests.support.mutation import SAMPLES_BY_NAME, accepts, mutate_json, mutated
from tests.support.sample_files import Gltf

NAMES = list(SAMPLES_BY_NAME)


def with_damaged_json(name, content, chance):
    """Random bytes seldom get past a checksum or make valid JSON, so these two are also damaged within."""
    if name == "a.glb":
        file = Gltf()
        for _ in range(chance.randint(1, 3)):
            mutate_json(file.json, chance)
        return file.glb()
    saved, out = zipfile.ZipFile(io.BytesIO(SAMPLES_BY_NAME[name])), io.BytesIO()
    document = json.loads(saved.read("project.json"))
    mutate_json(document, chance)
    with zipfile.ZipFile(out, "w") as archive:
        for member in saved.namelist():
            archive.writestr(member, json.dumps(document) if member == "project.json" else saved.read(member))
    return out.getvalue()


def mutate(data, largest, seed):
    chance, name, content = random.Random(seed), NAMES[data[0] % len(NAMES)] if data else NAMES[0], data[1:]
    if name in ("a.glb", "a.gait") and chance.random() < 0.7:
        content = with_damaged_json(name, content, chance)
    elif any(chr(byte).isalnum() for byte in content[:200] if byte < 128) and chance.random() < 0.5:
        content = mutated(content, chance)
    else:
        content = atheris.Mutate(content, largest - 1)
    return (bytes([NAMES.index(name)]) + content)[:largest]


def main():
    corpus, scratch, known = Path(sys.argv[1]), Path(tempfile.mkdtemp()), set()
    corpus.mkdir(exist_ok=True)
    for index, name in enumerate(NAMES):
        (corpus / name).write_bytes(bytes([index]) + SAMPLES_BY_NAME[name])
    warnings.simplefilter("error", RuntimeWarning)

    def try_one(data):
        name = NAMES[data[0] % len(NAMES)] if data else NAMES[0]
        try:
            accepts(scratch, name, data[1:])
        except Exception as error:  # reported once for each place, and the search goes on
            place = tuple((frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__))[-2:]
            if place not in known:
                known.add(place)
                (finding := corpus.parent / f"finding-{len(known)}-{name}").write_bytes(data[1:])
                print("FINDING", finding, traceback.format_exc(-3), flush=True)

    atheris.Setup([*sys.argv, "-max_len=20000"], try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

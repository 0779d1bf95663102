"""Writes resources/samples/biped.glb: a mannequin with a walk, a run and an idle.

Run it in the project's environment:  python resources/samples/source/make_biped.py [OUT.glb]
"""

import sys
from pathlib import Path

from biped.acting import perform
from biped.body import make_skin
from biped.bones import make_skeleton
from biped.gaits import RUN, WALK, idle, stride

from gaitstudio.formats.gltf.writer import write_glb
from gaitstudio.formats.safe_write import write_file
from gaitstudio.formats.types import ExportSettings
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig

SAMPLE = Path(__file__).resolve().parents[1] / "biped.glb"


def make_biped() -> Project:
    skeleton = make_skeleton()
    clips = [perform(skeleton, performance) for performance in (stride(WALK), stride(RUN), idle())]
    return Project.of(Rig(skeleton, make_skin(skeleton)), clips={clip.name: clip for clip in clips})


def main(out: Path) -> None:
    project = make_biped()
    write_file(out, write_glb(project, list(project.clips.values()), ExportSettings()))
    print(f"Wrote {out}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE)

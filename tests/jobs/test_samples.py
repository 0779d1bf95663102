import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import first_launch, open_biped
from gaitstudio.maths import transform
from gaitstudio.model.motion import world_matrices
from gaitstudio.model.sampling import sample_clip
from gaitstudio.pipeline.run import preview_walk

SCRIPT = Path(__file__).parents[2] / "resources" / "samples" / "source" / "make_biped.py"


def skinned(project, clip):
    """(frames, vertices, 3)."""
    skeleton, skin = project.rig.skeleton, project.rig.skin
    slots = world_matrices(skeleton, sample_clip(skeleton, project.clip(clip)))[:, skin.slot_joints] @ skin.inverse_bind
    return sum(transform.apply(slots[:, skin.slots[:, n]], skin.vertices) * skin.weights[:, n, None] for n in range(4))


@pytest.mark.parametrize(("clip", "metres_per_frame"), [("Walk", 1.36 / 32), ("Run", 2.35 / 22), ("Idle", 0)])
def test_the_clips_loop_and_whatever_touches_the_floor_moves_with_it(clip, metres_per_frame):
    points = skinned(open_biped(), clip)
    np.testing.assert_allclose(points[-1], points[0], atol=1e-5)
    assert points[..., 2].min() > -1e-3
    touching = (points[:-1, :, 2] < 1e-4) & (points[1:, :, 2] < 1e-4)
    assert touching.any(axis=1).mean() > 0.6
    assert np.abs(np.diff(points, axis=0)[touching] - [0, metres_per_frame, 0]).max() < 1e-3


def test_the_first_launch_walks_a_curve_without_warnings():
    preview = preview_walk(*first_launch())
    assert preview.notices == ()
    assert preview.worst_slide < 1e-3
    assert np.ptp(preview.track.heading) > 0.5


def test_the_sample_is_what_its_script_makes(tmp_path):
    subprocess.run([sys.executable, SCRIPT, tmp_path / "biped.glb"], check=True, capture_output=True)
    np.testing.assert_allclose(
        skinned(open_file(tmp_path / "biped.glb").project, "Run"), skinned(open_biped(), "Run"), atol=1e-5
    )

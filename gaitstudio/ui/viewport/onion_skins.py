"""The frames on either side of this one: onion skins and motion trails."""

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.posing import joint_of
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.motion import Motion, world_matrices, world_positions
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Overlay
from gaitstudio.ui.viewport.sketch import Rgba, Sketch, rgba

GHOST_SECONDS = 0.17  # between onion skins: about a third of a step
GHOSTS = {-2: 0.12, 2: 0.12, -1: 0.24, 1: 0.24}  # opacity, by steps from now
TRAIL_SECONDS = 1.2  # to each side
MAX_TRAILS = 16


class OnionSkins(Overlay):
    """Blue is earlier and orange is later. Trails are of the selection, or else of the feet."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def ghosts(self, moment: Moment) -> list[tuple[Floats, Rgba]]:
        preview = moment.preview
        if preview is None or not moment.display.onion_skins:
            return []
        motion, gap = preview.motion, max(1, round(GHOST_SECONDS * float(preview.motion.fps)))
        steps = [step for step in GHOSTS if motion.frames[0] <= moment.frame + step * gap <= motion.frames[-1]]
        poses = world_matrices(preview.rig.skeleton, motion.at(moment.frame + np.array(steps, dtype=float) * gap))
        shades = [rgba(colours.BEFORE if step < 0 else colours.AFTER, GHOSTS[step]) for step in steps]
        return list(zip(poses, shades, strict=True))

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if moment.preview is None or not moment.display.trails:
            return
        motion, reach = moment.preview.motion, round(TRAIL_SECONDS * float(moment.preview.motion.fps))
        rows = slice(max(moment.index - reach, 0), moment.index + reach + 1)
        part = motion.take(rows)
        shades = np.where((part.frames < moment.frame)[:, None], rgba(colours.BEFORE), rgba(colours.AFTER))
        shades[:, 3] = 1 - 0.8 * np.abs(part.frames - moment.frame) / (reach + 1)
        for trail in self._trails(moment, part).swapaxes(0, 1)[:MAX_TRAILS]:
            sketch.polyline(trail, shades[:-1], 1.5, on_top=True)
            sketch.markers(trail, shades, 3)

    def _trails(self, moment: Moment, part: Motion) -> Floats:
        """(frames, trails, 3)."""
        rig, chosen = moment.rig, self._controller.session.selection.targets
        if loose := moment.stage.loose_controls:
            columns = [index for index, name in enumerate(loose) if name in chosen] or list(range(len(loose)))
            return moment.stage.loose_positions(part.frames)[:, columns]
        joints = sorted({joint for name in chosen if (joint := joint_of(rig, name)) is not None})
        return world_positions(rig.skeleton, part, joints or [leg.foot for leg in rig.legs])

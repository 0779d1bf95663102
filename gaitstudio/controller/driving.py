"""Steers a creature live, and records the drive as a path.

The drive is an ordinary stepped walk whose path always runs a little ahead of the playhead, as it would if the keys
stayed down. The walk does not look ahead, so rewriting that stretch never changes a step that has been taken, and the
recording replays exactly as it was driven.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.curves.curve import dense_curves
from gaitstudio.engines.stepper.rules import sizes_of, time_scale
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.natural import natural_build
from gaitstudio.pipeline.step import natural_speed, standing

LABEL = "Drive"
LATENCY_SECONDS = 0.1  # seconds between a key and its effect, in which the new steps are worked out
LOOKAHEAD_SECONDS = 2.0  # seconds of path before the playhead; it is extended when half of that is left
MAX_DRIVE_SECONDS = 300.0  # the whole drive is worked out again at each key, so a longer one would lag
HALF_LIFE_SECONDS = 0.16  # seconds for half of a change of speed, on legs of one metre
SPRINT_FACTOR, STRAFE_FACTOR, REVERSE_FACTOR = 1.8, 0.55, 0.65  # of the natural speed
MAX_TURN_RADIANS_PER_SECOND = 1.3  # radians per second, on legs of one metre


@dataclass(frozen=True)
class Steering:
    """Each from -1 to 1."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0  # to the left
    hurry: bool = False


def is_driving(controller: Controller) -> bool:
    return controller.gesture is not None and controller.gesture.label == LABEL


class Drive:
    """A live drive, as one undo step. It starts where the shown walk is, with that walk's settings and terrain."""

    def __init__(self, controller: Controller) -> None:
        walk, project = controller.walk, controller.project
        if walk is None or walk.engine != Engine.STEP:
            raise GaitError("Only a stepped walk can be driven. Add one in the Step panel.")
        track, rig = controller.current_preview().track, project.rig
        assert track is not None
        build = natural_build(project, walk) if walk.step.natural else standing(project, walk)[1]
        beat = time_scale(rig.felt_leg_length)
        row = int(np.abs(track.frames - controller.frame).argmin())
        self._controller, self._fps = controller, Fraction(track.fps)
        self._facing, self._height = build.forward, float(track.position[row, 2])
        self._speed, self._half_life = natural_speed(rig), HALF_LIFE_SECONDS * beat
        self._turn_rate = min(MAX_TURN_RADIANS_PER_SECOND / beat, self._speed / float(length(build.homes).max() + 1e-9))
        sizes = sizes_of(rig, walk.step)
        self._settling = 12 * self._half_life + min(sizes.idle_time + len(rig.legs) * sizes.step_time, 20.0)
        self._steering = Steering()
        # For each frame: x, y and heading, then the speeds forwards, to the left and of turning.
        self._rows = np.array([[*track.position[row, :2], track.heading[row], 0.0, 0.0, 0.0]] * 2)

        self.name = free_name(LABEL, {*project.paths, *project.all_clip_names, *project.walk_names})
        self._walk = replace(
            walk.with_step(look_ahead=False), name=self.name, path=self.name, footprint_edits=(), locks=()
        )
        self.seconds, self.ended = 0.0, False
        controller.pause()
        self._gesture = controller.begin(LABEL)
        self._plan(LOOKAHEAD_SECONDS)
        controller.set_frame(0.0)

    @property
    def running(self) -> bool:
        return self._gesture.open

    def steer(self, steering: Steering) -> None:
        if steering != self._steering and self.running:
            self._steering = steering
            self._plan(LOOKAHEAD_SECONDS)

    def advance(self, seconds: float) -> None:
        """Let that much time pass."""
        if not self.running:
            return
        planned = (len(self._rows) - 1) / self._fps
        self.seconds = min(self.seconds + seconds, float(planned) - 2 * LATENCY_SECONDS)
        if self.seconds >= MAX_DRIVE_SECONDS:
            self.finish()
            return
        if planned - self.seconds < LOOKAHEAD_SECONDS / 2:
            self._plan(LOOKAHEAD_SECONDS)
        self._controller.set_frame(self.seconds * self._fps)

    def finish(self) -> None:
        """Come to a stand, and keep the recording. A drive that never moved leaves nothing.

        A drive that another edit has cut short is kept too, as the undo step after that one.
        """
        if self.ended:
            return
        self.ended, self._steering, interrupted = True, Steering(), not self.running
        self._plan(self._settling)
        if not self._rows[:, 3:].any():
            self._gesture.cancel()
        elif not interrupted:
            self._gesture.commit()
        elif self._still_fits(self._controller.project):
            self._controller.edit(LABEL, self._recorded)

    def cancel(self) -> None:
        self.ended = True
        self._gesture.cancel()

    def _still_fits(self, project: Project) -> bool:
        walk = self._walk
        return (
            project.rig is self._gesture.before.project.rig
            and self.name not in {*project.paths, *project.all_clip_names, *project.walk_names}
            and {walk.clip, walk.step.curve} <= {None, *project.clips}
            and walk.terrain in {None, *project.terrains}
        )

    def _plan(self, seconds: float) -> None:
        kept = self._rows[: ceil((self.seconds + LATENCY_SECONDS) * self._fps) + 1]
        self._rows = np.concatenate([kept, self._coast(kept[-1], ceil(seconds * self._fps))])
        self._gesture.update(self._recorded, walk=self.name, clip=None)

    def _coast(self, last: Floats, count: int) -> Floats:
        """The next rows, if the steering stays as it is."""
        wish, step = self._steering, 1 / float(self._fps)
        speed = self._speed * (SPRINT_FACTOR if wish.hurry else 1.0)
        forward = wish.forward * (1.0 if wish.forward > 0 else REVERSE_FACTOR)
        wanted = np.array([forward * speed, wish.left * STRAFE_FACTOR * speed, wish.turn * self._turn_rate])
        left_over = 0.5 ** (np.arange(1, count + 1) * step / self._half_life)
        rates = wanted + (last[3:] - wanted) * left_over[:, None]
        heading = last[2] + np.cumsum(rates[:, 2]) * step
        moves = np.cumsum((rates[:, 0] + 1j * rates[:, 1]) * np.exp(1j * (heading + self._facing))) * step
        return np.column_stack([last[0] + moves.real, last[1] + moves.imag, heading, rates])

    def _recorded(self, project: Project) -> Project:
        frames = np.arange(float(len(self._rows)))
        columns = np.column_stack([self._rows[:, :2], np.full(len(frames), self._height), self._rows[:, 2]])
        names = [*part_channels(ROOT_CONTROL, "location"), f"{ROOT_CONTROL}.rotation.z"]
        curves = dict(zip(names, dense_curves(frames, columns), strict=True))
        clip = Clip(self.name, curves, 0.0, float(frames[-1]), self._fps, ClipRole.PATH)
        return project.with_clip(clip).with_path(RootPath(self.name, clip=self.name)).with_walk(self._walk)

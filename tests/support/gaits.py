"""Made-up gaits whose contacts are known by construction, as points and as a BVH."""

from dataclasses import dataclass, replace

import numpy as np

ANKLE, FOOT_LENGTH = 0.08, 0.15


@dataclass(frozen=True)
class Gait:
    feet: list  # each (frames, 2, 3): ankle and toe
    body: np.ndarray
    planted: np.ndarray
    fps: float

    def moved(self, shift):
        return replace(self, feet=[foot + shift[:, None] for foot in self.feet], body=self.body + shift)

    def on_the_spot(self):
        return self.moved(self.body[0] - np.linspace(self.body[0], self.body[-1], len(self.body)))

    def scaled(self, factor):
        return replace(self, feet=[foot * factor for foot in self.feet], body=self.body * factor)

    def noisy(self, size):
        random = np.random.default_rng(3)
        return replace(self, feet=[foot + random.normal(0, size, foot.shape) for foot in self.feet])


def stride(speed=1.3, period=1.1, duty=0.6, rise=0.0, lift=0.1, offsets=(0, 0.5), cycles=5, fps=30, roll=0.9):
    """Along +X, climbing `rise` with each cycle. A foot stands flat, rolls onto its toe, and swings in an arch."""
    time = np.linspace(0, cycles, round(cycles * period * fps) + 1)
    feet, planted = [], []
    for index, offset in enumerate(offsets):
        step, phase = np.divmod(time + 0.013 - offset, 1)
        swing = np.clip((phase - duty) / (1 - duty), 0, 1)
        along, place = (1 - np.cos(np.pi * swing)) / 2, step + offset + duty / 2
        # The foot is over a higher tread before it gets there, and over a lower one before it comes down.
        climbed = (1 - np.cos(np.pi * np.clip(swing * 1.4 - (0.4 if rise < 0 else 0), 0, 1))) / 2
        height = (place + climbed) * rise + lift * np.sin(np.pi * swing) + 0.02
        toe = np.stack([(place + along) * speed * period, 0 * time + 0.1 - 0.2 * (index % 2), height], axis=1)
        pitch = roll * np.clip((phase / duty - 0.6) / 0.4, 0, 1) ** 2 * (1 - along) + np.arcsin(0.06 / FOOT_LENGTH)
        ankle = toe + FOOT_LENGTH * np.stack([-np.cos(pitch), 0 * pitch, np.sin(pitch)], axis=1)
        feet.append(np.stack([ankle, toe], axis=1))
        planted.append(phase < duty)
    body = np.stack([time * speed * period, 0 * time, 0.92 + time * rise + 0.02 * np.cos(4 * np.pi * time)], axis=1)
    return Gait(feet, body, np.stack(planted, axis=1), fps)


def standing(left_lift, right_lift=0.0, fps=30):
    """Each foot goes straight up and down by its lift, and is planted where that is 0."""
    lifts = np.stack(np.broadcast_arrays(left_lift, right_lift), axis=1)
    foot = np.array([[0, 0, ANKLE], [FOOT_LENGTH, 0, 0.02]])
    feet = [
        foot + np.array([0, side, 0]) + lift[:, None, None] * [0, 0, 1]
        for side, lift in zip((0.1, -0.1), lifts.T, strict=True)
    ]
    return Gait(feet, np.array([0, 0, 0.92]) + lifts.min(axis=1)[:, None] * [0, 0, 1], lifts == 0, fps)


def f1(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def write_markers(path, gait):
    """A BVH of hips, ankles and toes with no knees, in metres with Z up, moved by position channels."""
    (left, right), channels = gait.feet, "CHANNELS 3 Xposition Yposition Zposition"
    local = np.stack(
        [
            gait.body,
            left[:, 0] - gait.body,
            np.diff(left, axis=1)[:, 0],
            right[:, 0] - gait.body,
            np.diff(right, axis=1)[:, 0],
        ],
        axis=1,
    )
    rest = [" ".join(f"{value:.5f}" for value in row) for row in np.median(local, axis=0)]
    legs = "".join(
        f"JOINT {side}Foot\n{{\nOFFSET {rest[at]}\n{channels}\nJOINT {side}Toe\n{{\nOFFSET {rest[at + 1]}\n{channels}\n"
        "End Site\n{\nOFFSET 0 0 0\n}\n}\n}\n"
        for side, at in (("Left", 1), ("Right", 3))
    )
    rows = "\n".join(" ".join(f"{value:.6f}" for value in row) for row in local.reshape(len(local), -1))
    head = f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\n{channels}\n{legs}}}\n"
    path.write_text(f"{head}MOTION\nFrames: {len(local)}\nFrame Time: {1 / gait.fps:.8f}\n{rows}\n")
    return path


def marker_project(folder, gait):
    from gaitstudio.formats.types import ReadOptions
    from gaitstudio.jobs.opening import open_file

    return open_file(write_markers(folder / "trial.bvh", gait), ReadOptions(unit=1.0, up="z")).project


def sliding_walk(too_fast=1.06, cycles=3):
    """The sample biped with one plain clip, Slide: its walk, travelling faster than its feet do."""
    from gaitstudio.engines.cycles.extract import measure_gait
    from gaitstudio.engines.cycles.loops import repeated
    from gaitstudio.jobs.samples import open_biped
    from gaitstudio.model.clip import Clip
    from gaitstudio.model.sampling import motion_curves
    from gaitstudio.rig.pose import solve_clip

    project = open_biped()
    rig, walk = project.rig, project.clips["Walk"]
    gait, motion = measure_gait(rig, walk), repeated(solve_clip(rig, walk), cycles)
    location = motion.location.copy()
    way = np.array([np.cos(gait.direction), np.sin(gait.direction), 0])
    location[:, 0] += np.outer(motion.frames / float(walk.fps) * gait.speed * too_fast, way)
    curves = motion_curves(rig.skeleton, replace(motion, location=location))
    return project.with_clips({"Slide": Clip("Slide", curves, 0.0, float(len(motion) - 1), walk.fps)})

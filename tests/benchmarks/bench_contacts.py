"""Loading a long capture and baking its contacts, against Blender in the same run; and a batch of many files."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from gaitstudio.edits.items import choose_clip
from gaitstudio.jobs.batch import run_batch, usable_cores
from gaitstudio.jobs.batch_file import BatchOptions
from gaitstudio.jobs.opening import open_file
from gaitstudio.pipeline.contacts import bake_contacts
from tests.benchmarks.measure import NO_BLENDER, Row, best_of, blender_python, command, printed, tenfold

FRAMES, FPS = 10_000, 30
BLENDER = """
import sys, time, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
start = time.perf_counter()
bpy.ops.import_anim.bvh(filepath=sys.argv[1], update_scene_duration=True)
rig, scene, places = bpy.context.object, bpy.context.scene, []
for frame in range(1, int(sys.argv[2]) + 1):
    scene.frame_set(frame)
    places.append([rig.matrix_world @ rig.pose.bones[name].head for name in ("LeftFoot", "RightFoot")])
print("seconds", time.perf_counter() - start)
"""


def write_capture(path, frames):
    """31 joints in centimetres. The thighs and knees walk, the hips travel, and every other joint sways."""

    def chain(names, offsets, below=""):
        text = below or "End Site\n{\nOFFSET 0 0 4\n}\n"
        for name, offset in reversed(list(zip(names, offsets, strict=True))):
            text = f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Yrotation Xrotation\n{text}}}\n"
        return text

    legs = arms = ""
    for side, x in (("Left", 9), ("Right", -9)):
        names = [side + part for part in ("HipJoint", "UpLeg", "Leg", "Foot", "ToeBase")]
        legs += chain(names, ["0 0 0", f"{x} -5 0", "0 -42 0", "0 -42 0", "0 -6 14"])
        names = [side + part for part in ("Shoulder", "Arm", "ForeArm", "Hand", "Finger", "Index", "Tip")]
        arms += chain(names, [f"{x} 0 0"] * 7)
    trunk = chain(
        ["LowerBack", "Spine", "Spine1"], ["0 14 0"] * 3, chain(["Neck", "Neck1", "Head"], ["0 7 0"] * 3) + arms
    )
    phase = np.arange(frames) / FPS * 2 * np.pi
    values = 3 * np.sin(phase[:, None] + np.arange(96))
    values[:, :36] = np.random.default_rng(0).normal(0, 0.02, (frames, 36))
    values[:, 1], values[:, 2] = 93 + 2 * np.cos(2 * phase), phase / (2 * np.pi) * 140
    for first, own in ((6, phase), (21, phase + np.pi)):
        thigh, knee = 20 * np.sin(own), 50 * np.maximum(-np.cos(own), 0) ** 2
        values[:, first + 5], values[:, first + 8], values[:, first + 11] = thigh - knee / 2, knee, -thigh - knee / 2
    channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation"
    head = f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\n{channels}\n{legs}{trunk}}}\n"
    np.savetxt(path, values, "%.4f", header=f"{head}MOTION\nFrames: {frames}\nFrame Time: {1 / FPS:.7f}", comments="")
    return path


def load_and_bake(path):
    project = open_file(path).project
    return bake_contacts(project.rig, choose_clip(project), project.contact_settings)


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        capture, work = write_capture(folder / "long.bvh", FRAMES), f"BVH of 31 joints x {FRAMES:,} frames"
        steps, ours = len(load_and_bake(capture).analysis.touchdowns(0)), best_of(lambda: load_and_bake(capture), 3)
        yield Row(f"{work}: load, find the legs, bake contacts", f"{ours:.2f} s ({steps} left steps)")
        # Its start is the same command on two seconds of capture.
        files = capture, write_capture(folder / "brief.bvh", 2 * FPS)
        runs = [[command("contacts", file, "-o", folder / "out.csv") for file in files] for _ in range(5)]
        whole, start = np.median([[each.seconds for each in pair] for pair in runs], axis=0)
        yield Row("The same as a command, start to CSV", f"{whole:.2f} s, {runs[0][0].memory}", "under 300 MB")
        blender = blender_python()
        theirs = blender and min(printed("seconds", blender, BLENDER, capture, FRAMES) or 0 for _ in range(2))
        result = f"{theirs:.1f} s: {theirs / ours:.0f} times ours" if theirs else NO_BLENDER
        yield Row("Blender loads it and samples two feet", result, "20 times")
        result = f"{whole - start:.2f} s: {theirs / (whole - start):.0f} times Blender" if theirs else NO_BLENDER
        yield Row("The command, less its start, in the median of five", result, "25 times")

        short = write_capture(folder / "short.bvh", FRAMES // 10)
        yield tenfold("Contacts of ten times the frames", *(partial(load_and_bake, file) for file in (short, capture)))
        yield from batches(folder, short.read_bytes())


def batches(folder, content):
    files = [folder / f"{number}.bvh" for number in range(100)]
    for file in files:
        file.write_bytes(content)
    seconds = best_of(partial(run_batch, files, folder / "out", BatchOptions()), 1)
    work = f"Batch of {len(files)} BVHs of 1,000 frames on {usable_cores()} cores"
    yield Row(work, f"{seconds:.1f} s, {seconds / len(files) * 1000:.0f} ms a file")
    # With one worker the batch stays in this process, where its memory can be traced.
    few, many = (partial(run_batch, files[:count], folder / "out", BatchOptions(), 1) for count in (5, 50))
    yield tenfold("Batch of ten times the files", few, many, repeats=1)

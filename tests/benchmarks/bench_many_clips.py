"""Commands on a character with a library of clips: Mesh2Motion's human, which has 44 and is not in this repository."""

import tempfile
from pathlib import Path

from gaitstudio.formats.gltf.container import join_container, split_container
from tests.benchmarks.measure import NO_BLENDER, Row, blender_python, command, printed

CHARACTER = Path(__file__).resolve().parents[3] / "shared" / "data" / "gltf" / "m2m_human_base.glb"
BLENDER = """
import sys, time, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
start = time.perf_counter()
bpy.ops.import_scene.gltf(filepath=sys.argv[1])
bpy.ops.export_scene.fbx(filepath=sys.argv[2])
print("seconds", time.perf_counter() - start)
"""


def with_clips(folder, count, times):
    """The character with its first clips, each that many times."""
    document, buffer = split_container(CHARACTER.read_bytes(), CHARACTER.name, [])
    clips = document["animations"][:count]
    document["animations"] = [clip | {"name": f"{clip['name']}{turn}"} for turn in range(times) for clip in clips]
    (path := folder / f"{count}x{times}.glb").write_bytes(join_container(document, bytes(buffer)))
    return path


def seconds(*words, repeats=3):
    return min(command(*words).seconds for _ in range(repeats))


def run():
    if not CHARACTER.is_file():
        yield Row("Commands on 44 clips", f"not measured: {CHARACTER.name} is not at hand")
        return
    with tempfile.TemporaryDirectory() as name:
        yield from _to_fbx(Path(name))
        yield from _walks_and_sets(Path(name))


def _to_fbx(folder):
    out, blender = folder / "out.fbx", blender_python()
    (folder / "key.csv").write_text("channel,frame,value\na.location.x,0,0\n")
    start = seconds("export", folder / "key.csv", "-o", out)
    ours = seconds("export", CHARACTER, "--all-clips", "-o", out) - start
    theirs = blender and printed("seconds", blender, BLENDER, CHARACTER, folder / "theirs.fbx")
    result = f"{ours:.2f} s: {theirs / ours:.1f} times Blender's import and export" if theirs else NO_BLENDER
    yield Row("44 clips from GLB to FBX, less the start", result, "6 times")
    yield Row("Read them back", f"{seconds('info', out, repeats=1):.2f} s")
    for suffix in ("glb", "bvh", "csv", "gait"):
        taken = seconds("export", CHARACTER, "--all-clips", "-o", out.with_suffix(f".{suffix}"), repeats=1)
        yield Row(f"44 clips from GLB to .{suffix}", f"{taken:.2f} s")
    many = command("export", with_clips(folder, 44, 10), "--all-clips", "-o", out)
    yield Row("440 clips from GLB to FBX", f"{many.seconds:.1f} s, {many.memory}", "430 MB")


def _walks_and_sets(folder):
    out = folder / "out.glb"
    (folder / "path.csv").write_text("x,y\n0,0\n0,-6\n4,-10\n")
    walk = "unpack", CHARACTER, "--path", folder / "path.csv", "-o", out
    yield Row(
        "`unpack --all-gaits` on them", f"{seconds(*walk, '--all-gaits') / seconds(*walk):.1f} plain walks", "1.5"
    )
    one, each = (seconds("locomotion", CHARACTER, *more, "-o", out, repeats=2) for more in ([], ["--each"]))
    yield Row("`locomotion` on them", f"{one:.2f} s", "half of version 0.1.0's")
    yield Row("`locomotion --each`", f"{each / one:.1f} single files", "1.5")
    few, many = (command("locomotion", with_clips(folder, 11, times), "--each", "-o", out) for times in (1, 10))
    yield Row("The same with ten times the clips", f"{many.seconds / few.seconds:.1f} times the time", "at most 12")

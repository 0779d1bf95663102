"""Records what Blender makes of seeded random curves, for test_against_blender.py.

Run it with a Python that has `bpy`:  python tests/curves/record_blender.py [CURVES [OUT.jsonl]]
"""

import json
import random
import sys
from pathlib import Path

import bpy

MODES = "CONSTANT LINEAR BEZIER BACK BOUNCE CIRC CUBIC ELASTIC EXPO QUAD QUART QUINT SINE".split()  # noqa: SIM905
EASINGS = ["AUTO", "EASE_IN", "EASE_OUT", "EASE_IN_OUT"]
HANDLES = ["FREE", "AUTO", "VECTOR", "ALIGNED", "AUTO_CLAMPED"]
CYCLES = ["NONE", "REPEAT", "REPEAT_OFFSET", "MIRROR"]
SAMPLES = [-47.3 + 2.9 * step for step in range(48)]


def random_case(rng, number):
    frames = sorted(rng.sample(range(160), rng.randint(2, 8)))
    handle_choice = [["AUTO_CLAMPED"], ["AUTO"], ["AUTO", "AUTO_CLAMPED", "VECTOR"], HANDLES][number % 4]
    rising, value, keys = rng.random() < 0.4, 0.0, []
    for quarter in frames:
        value = round(value + rng.random() ** 3 * 3 if rising else rng.uniform(-2, 2), 2)
        left = right = rng.choice(handle_choice)
        if left in ("FREE", "VECTOR") and rng.random() < 0.5:
            right = rng.choice(["FREE", "VECTOR"])
        reach, slope = [rng.uniform(0.5, 9) for _ in "lr"], [rng.uniform(-0.4, 0.4) for _ in "lr"]
        slope[1] = slope[0] if left == "ALIGNED" else slope[1]
        handles = [
            [round(quarter / 4 + way * far, 4), round(value + way * far * steep, 4)]
            for way, far, steep in zip((-1, 1), reach, slope, strict=True)
        ]
        mode = rng.choice(MODES) if number % 3 == 2 else "BEZIER"
        keys.append([quarter / 4, value, mode, rng.choice(EASINGS), left, right, handles])
    before = rng.choice(CYCLES)
    after = before if rng.random() < 0.7 else rng.choice(CYCLES)
    if before == "REPEAT" and rng.random() < 0.7:
        drop = keys[-1][1] - keys[0][1]
        keys[-1][1], keys[-1][6] = keys[0][1], [[frame, round(value - drop, 4)] for frame, value in keys[-1][6]]
    return {"keys": keys, "extrapolation": rng.choice(["CONSTANT", "LINEAR"]), "cycles": [before, after]}


def blender_values(case):
    action = bpy.data.actions.new("case")
    strip = action.layers.new("layer").strips.new(type="KEYFRAME")
    curve = strip.channelbag(action.slots.new("OBJECT", "slot"), ensure=True).fcurves.new("location")
    curve.auto_smoothing, curve.extrapolation = "CONT_ACCEL", case["extrapolation"]
    if case["cycles"] != ["NONE", "NONE"]:
        modifier = curve.modifiers.new("CYCLES")
        modifier.mode_before, modifier.mode_after = case["cycles"]
    curve.keyframe_points.add(len(case["keys"]))
    for point, (frame, value, mode, easing, left, right, handles) in zip(
        curve.keyframe_points, case["keys"], strict=True
    ):
        point.co, point.interpolation, point.easing = (frame, value), mode, easing
        point.back, point.amplitude, point.period = 1.70158, 0.8, 4.1
        point.handle_left_type, point.handle_right_type = left, right
        point.handle_left, point.handle_right = handles
    curve.update()
    return [round(curve.evaluate(frame), 5) for frame in SAMPLES]


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 120
    out = Path(sys.argv[2]) if len(sys.argv) > 2 else Path(__file__).with_name("blender_curves.jsonl")
    rng = random.Random(7)
    cases = [random_case(rng, number) for number in range(count)]
    lines = [{"blender": bpy.app.version_string, "frames": SAMPLES}]
    lines += [case | {"values": blender_values(case)} for case in cases]
    out.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))

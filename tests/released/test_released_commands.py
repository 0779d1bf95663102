"""Every command and option of release 0.1.0. An option must be accepted, and must still change the result."""

import json
import re
from pathlib import Path

import pytest

READING = "--clip --unit --up --fps --add"
WRITING = f"{READING} -o --output --layout"
CONTACTS = f"""{WRITING} --method --foot --rate --ground-height --vertical-speed --still-speed --lift-height --loop
    --no-loop --preset --interpolation --edges-only --keep-existing --extra"""
WALK = f"""{WRITING} --path --speed --terrain --contacts --root-motion --follow-through --follow --overlay --insert
    --look-at"""
OPTIONS = {
    "info": f"{READING} --json",
    "export": f"{WRITING} --all-clips --range --rate --curve --root-motion --alone --godot",
    "contacts": f"{CONTACTS} --all-clips --events --save-preset --format --jobs --report",
    "clean": f"{CONTACTS} --blend",
    "unpack": f"""{WALK} --cycle --distance --direction --control --path-range --sync-speed --use-vertical --no-lock
        --fractional-frames --stride-share --lean --with --idle --all-gaits --takeover --force""",
    "step": f"""{WALK} --stand-radius --step-radius --idle-time --step-time --step-height --gait --forward --no-rhythm
        --no-quicken --no-look-ahead --no-body-height --no-body-tilt --natural --style --make-cycles --stance-frame""",
    "retarget": f"{WRITING} --onto --contacts --map --save-map --arm-spacing",
    "locomotion": f"""{READING} -o --output --only --each --godot --report --root-motion --no-loop --no-contacts
        --no-markers --no-distance""",
}
CHANGES = {
    "export biped.glb": """--clip Run, --clip 1, --unit cm, --unit mm, --unit in, --unit ft, --unit dm, --unit 0.5,
        --fps 30000/1001, --range 2:9, --rate 60, --curve pelvis.location.x, --layout keys, --layout positions,
        --root-motion root""",
    "export biped.glb --layout positions": "--up z",
    "contacts biped.glb": """--method threshold, --foot foot_l=left, --rate 60, --ground-height 12, --vertical-speed 5,
        --still-speed 0.01, --lift-height 0.001, --preset preset.json, --extra heel-toe, --extra foot-speed,
        --extra phase, --extra distance, --extra root-speed, --extra all""",
    "contacts biped.glb --layout keys": "--interpolation constant, --interpolation cubic, --edges-only",
    "contacts contacts.gait --method threshold": "--keep-existing",
    "clean biped.glb --method threshold --ground-height 15": "--blend 0.05, --foot foot_l=left",
    "unpack biped.glb --path path.csv": "--speed 0.8, --terrain ramp.obj, --root-motion root",
    "unpack biped.glb --path timed.csv --stride-share 0": """--clip Run, --distance 1, --direction 0,
        --path-range 10:50, --sync-speed, --use-vertical, --no-lock, --fractional-frames, --stride-share 1, --lean 0.5,
        --control foot_ik_l""",
    "step stepped.gait --path timed.csv --terrain ramp.obj --idle-time 0.3": """--step-radius 0.1,
        --step-time 0.05, --step-height 0.3, --gait wave, --gait tetrapod, --forward x,
        --no-rhythm, --no-look-ahead, --no-body-height, --no-body-tilt""",
    "step biped.glb --path timed.csv --step-time 2": "--no-quicken, --clip Run",
    "step biped.glb --path path.csv --clip Walk --step-radius 0.3": "--stance-frame 4",
    "step biped.glb --path path.csv --natural": "--style heavy, --style sneak, --style march, --style injured",
    "unpack biped.glb --add idle.glb --clip Walk --path path.csv --follow-through 0": """--idle idle, --force Run 20 50,
        --follow lean=1.5, --overlay Run spine_02 10 40, --insert Run 10, --look-at 3 -4 1.6 10 60""",
    "unpack biped.glb --clip Walk --path path.csv --with Run": "--takeover Run 0.5, --follow-through 2",
    "retarget biped.glb --unit 1.3 --onto idle.glb": "--clip Run, --arm-spacing 20, --map map.json",
}
ACCEPTED = [
    "contacts biped.glb --loop --method auto --interpolation linear --extra events --unit m --up y",
    "contacts biped.glb --no-loop",
    "contacts unpacked.gait --clip Walk_cycle --method keys",
    "unpack biped.glb --path path.csv --cycle 0:32 --root-motion none",
    "unpack biped.glb --path path.csv --root-motion hips",
    "unpack biped.glb --clip Walk --path path.csv --all-gaits",
    "export biped.glb --root-motion none --alone",
    "export biped.glb --root-motion hips",
    "step biped.glb --path path.csv --natural --style plain",
    "step biped.glb --path path.csv --natural --style tired",
    "step biped.glb --path path.csv --stand-radius 0.05 --idle-time 0.1 --forward -y --gait alternate",
    *(f"step stepped.gait --path path.csv --gait {gait}" for gait in ("tripod", "trot", "pace")),
]


@pytest.mark.parametrize("command", OPTIONS)
def test_help_lists_every_option(run, command):
    assert command in run("--help")
    assert set(OPTIONS[command].split()) <= set(re.findall(r"-[-\w]+", run(f"{command} --help")))


@pytest.mark.parametrize("line", CHANGES)
def test_each_option_changes_the_result(run, line):
    plain = run(f"{line} -o -")
    assert [option.strip() for option in CHANGES[line].split(",") if run(f"{line} {option} -o -") == plain] == []


@pytest.mark.parametrize("line", ACCEPTED)
def test_options_that_may_match_the_default(run, line):
    assert run(f"{line} --output -").startswith("frame,time,")


def test_version_and_exit_codes(run):
    assert re.fullmatch(r"Gait Studio \d\S+\n", run("--version"))
    run("info missing.glb", 1)
    run("export biped.glb --clip Swim -o a.csv", 1)
    run("export biped.glb -o a.csv -o a.nonsense", 1)
    run("export biped.glb", 2)
    run("dance biped.glb", 2)
    assert not Path("a.csv").exists()


def test_info(run):
    facts = json.loads(run("info biped.glb --clip Walk --json"))
    assert facts["source"].items() >= {"format": "glb", "unit": 1, "up": "y", "guessed": False}.items()
    assert (len(facts["joints"]), facts["triangles"], facts["paths"], facts["walks"]) == (23, 0, [], [])
    assert facts["clips"][0].items() >= {"name": "Walk", "fps": 30, "frames": 33, "curves": []}.items()
    assert facts["clips"][0]["duration"] == pytest.approx(32 / 30)
    assert facts["legs"][0].items() >= {"foot": "foot_l", "curve": "contact_l", "chain": ["thigh_l", "calf_l"]}.items()
    assert facts["leg_length"] == pytest.approx(0.99, abs=0.05)
    gait = facts["gait"]
    assert (gait["clip"], gait["in_place"], gait["cycle"]) == ("Walk", True, [0, 32])
    assert [gait["distance"], gait["speed"], gait["direction"]] == pytest.approx([1.357, 1.272, -90], rel=0.03)
    assert "foot_l" in run("info biped.glb")


def test_export_of_all_clips(run):
    run("export biped.glb --all-clips -o all.glb -o all.fbx -o all.bvh -o all.csv")
    for file in ("all.glb", "all.fbx"):
        assert [clip["name"] for clip in json.loads(run(f"info {file} --json"))["clips"]] == ["Walk", "Run"]
    assert all(Path(f"all_{clip}.{suffix}").exists() for clip in ("Walk", "Run") for suffix in ("bvh", "csv"))


def test_contacts_with_events_and_a_preset(run, rows):
    run("contacts biped.glb --rate 60 --extra all -o feet.csv --events events.csv --save-preset mine")
    assert ",".join(rows("feet.csv")[0]).startswith(
        "frame,time,contact_l,contact_r,heel_l,toe_l,heel_r,toe_r,foot_speed_l,foot_speed_r,gait_phase,Distance,root_speed"
    )
    assert rows("events.csv")[0] == ["frame", "time", "curve", "event", "foot", "x", "y", "z"]
    assert {row[3] for row in rows("events.csv")[1:]} == {"down", "up"}
    assert run("contacts biped.glb --preset mine -o -").encode() == Path("feet.csv").read_bytes()


@pytest.mark.parametrize("kind", ["csv", "fbx", "glb", "anim"])
def test_a_batch_goes_on_past_a_bad_file(run, rows, kind):
    Path("bad.bvh").write_text("nonsense")
    run(f"contacts bad.bvh biped.glb -o out --format {kind} --jobs 1 --report report.csv", 1)
    header, *results = rows("report.csv")
    assert ",".join(header) == "Result,File,Clip,Method,Samples,Steps,Cadence,Planted,Notes,Written"
    assert sorted(row[:2] for row in results) == [["failed", "bad.bvh"], ["ok", "biped.glb"]]
    assert Path(f"out/biped.{kind}").exists()


def test_contacts_of_all_clips(run):
    run("contacts biped.glb --all-clips -o all.glb")
    clips = json.loads(run("info all.glb --json"))["clips"]
    assert [clip["curves"] for clip in clips] == [["contact_l", "contact_r"]] * 2


@pytest.mark.parametrize(("command", "ending"), [("unpack", "_wu"), ("step", "_step")])
def test_a_walk_holds_its_feet_while_its_contacts_say_so(run, rows, command, ending):
    run(f"{command} biped.glb --path path.csv -o walk.glb -o joints.csv --layout positions --contacts feet.csv")
    assert json.loads(run("info walk.glb --json"))["clips"][0]["name"].endswith(ending)
    (names, *joints), (header, *feet) = rows("joints.csv"), rows("feet.csv")
    assert header == ["frame", "time", "contact_l", "contact_r"] and len(feet) == len(joints)
    hips, ball = names.index("pelvis.x"), names.index("ball_l.x")
    assert list(map(float, joints[-1][hips : hips + 2])) == pytest.approx([1, -3], abs=0.2)
    held = [row for row in range(1, len(feet)) if feet[row - 1][2] == feet[row][2] == "1"]
    moves = sorted(abs(float(joints[row][ball + 1]) - float(joints[row - 1][ball + 1])) for row in held)
    assert len(held) > len(feet) / 3 and moves[len(moves) // 2] < 1e-3


def clips_in(run, file):
    return {clip["name"]: clip for clip in json.loads(run(f"info {file} --json"))["clips"]}


def test_retarget_writes_contacts_and_a_map_that_it_reads(run, rows):
    line = "retarget biped.glb --clip Run --unit 1.3 --onto idle.glb"
    run(f"{line} --arm-spacing 10 -o a.glb --contacts feet.csv --save-map mine.json")
    assert next(iter(clips_in(run, "a.glb").values()))["frames"] == 23
    assert rows("feet.csv")[0] == ["frame", "time", "contact_l", "contact_r"] and len(rows("feet.csv")) == 24
    saved = json.loads(Path("mine.json").read_text())
    assert saved["chains"]["arm_l"]["source"] == ["upperarm_l", "lowerarm_l", "hand_l"]
    assert run(f"{line} --map mine.json -o -") == run(f"{line} --arm-spacing 10 -o -")


def test_a_locomotion_set(run, rows):
    run("locomotion biped.glb -o set.glb --godot --report set.csv")
    clips = clips_in(run, "set.glb")
    assert list(clips) == ["Walk", "Run"] == [row[0] for row in rows("set.csv")[1:]] and Path("set.glb.import").exists()
    assert all({"contact_l", "contact_r", "Distance"} <= set(clip["curves"]) for clip in clips.values())
    run("locomotion idle.glb biped.glb --each --root-motion hips --no-loop --no-contacts -o one.glb")
    assert list(clips_in(run, "one_Run.glb")) == ["Run"]
    run("locomotion biped.glb --only Walk --no-markers --no-distance -o plain.fbx")
    assert "Distance" not in clips_in(run, "plain.fbx")["Walk"]["curves"]


def test_natural_stepping_makes_cycles(run):
    run("step idle.glb --path path.csv --natural --make-cycles -o a.gait")
    assert sum("contact_l" in clip["curves"] for clip in clips_in(run, "a.gait").values()) >= 4


@pytest.mark.parametrize("arrival", ["arrival,3", "arrival_frame,90"])
def test_the_columns_of_waypoints(run, rows, arrival):
    column, value = arrival.split(",")
    Path("marks.csv").write_text(
        f"x,y,z,speed,pause,heading,{column},face_x,face_y\n0,0,0,1,0.5,0,,,\n0,-2.5,0,,1,,{value},3,-2.5\n"
    )
    run("unpack biped.glb --add idle.glb --clip Walk --idle idle --path marks.csv --layout positions -o out.csv")
    names, *frames = rows("out.csv")
    depth = [float(row[names.index("pelvis.y")]) for row in frames]
    assert [depth[10], depth[90], depth[-1]] == pytest.approx([0, -2.5, -2.5], abs=0.15) and len(depth) > 120

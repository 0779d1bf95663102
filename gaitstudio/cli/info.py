"""`gaitstudio info`: what a file holds."""

import argparse
import json
import textwrap
from math import degrees
from pathlib import Path
from typing import Any

from gaitstudio.cli import options
from gaitstudio.edits.items import choose_clip
from gaitstudio.formats.space import unit_label
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="for programs to read")
    options.add_input_options(parser)


def run(arguments: argparse.Namespace) -> int:
    project = options.open_input(arguments, arguments.file)
    facts = _facts(project)
    if arguments.clip is not None:
        facts["gait"] = _gait(project, choose_clip(project, arguments.clip))
    print(json.dumps(facts, indent=1, ensure_ascii=False) if arguments.json else _as_text(facts))
    return 0


def _facts(project: Project) -> dict[str, Any]:
    rig, source, names = project.rig, project.source, project.rig.skeleton.names
    return {
        "source": source and {"format": source.format, "unit": source.unit, "up": source.up, "guessed": source.guessed},
        "joints": list(names),
        "triangles": len(rig.skin.triangles) if rig.skin else 0,
        "clips": [
            {
                "name": clip.name,
                "fps": float(clip.fps),
                "duration": clip.duration,
                "frames": clip.frame_count,
                "curves": clip.plain_channels,
            }
            for clip in project.clips.values()
        ],
        "legs": [
            {"foot": names[leg.foot], "curve": leg.curve, "chain": [names[joint] for joint in leg.chain]}
            for leg in rig.legs
        ],
        "leg_length": rig.leg_length if rig.legs else None,
        "paths": list(project.paths),
        "walks": list(project.walks),
        "actors": list(project.actors),
    }


def _gait(project: Project, clip: Clip) -> dict[str, Any]:
    from gaitstudio.jobs.gait import gait_of  # late: it needs the engines, which are slow to import

    gait = gait_of(project.rig, clip)
    return {
        "clip": clip.name,
        "in_place": bool(gait.in_place),
        "distance": float(gait.distance),
        "speed": float(gait.speed),
        "direction": degrees(gait.direction),
        "cycle": [float(gait.start), float(gait.end)],
    }


def _as_text(facts: dict[str, Any]) -> str:
    lines = []
    if source := facts["source"]:
        guessed = " (guessed)" if source["guessed"] else ""
        space = f"unit {unit_label(source['unit'])}, {source['up'].upper()} up{guessed}"
        lines.append(f"{source['format'].upper()}, {space}, {facts['triangles']:,} triangles")
    lines.append(f"Joints: {len(facts['joints'])}")
    lines += textwrap.wrap(
        ", ".join(facts["joints"]), 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    lines.append(f"Clips: {len(facts['clips'])}")
    width = max((len(clip["name"]) for clip in facts["clips"]), default=0)
    for index, clip in enumerate(facts["clips"]):
        timing = f"{clip['duration']:7.2f} s {clip['frames']:6} frames at {clip['fps']:.5g} fps"
        lines.append(f"  {index:3} {clip['name']:{width}} {timing}  {', '.join(clip['curves'][:8])}".rstrip())
    lines.append(f"Legs: {len(facts['legs'])}" + (f", {facts['leg_length']:.3g} m long" if facts["legs"] else ""))
    lines += [f"  {leg['curve']}: {' > '.join([*leg['chain'], leg['foot']])}" for leg in facts["legs"]]
    lines += [f"{kind.capitalize()}: {', '.join(facts[kind])}" for kind in ("paths", "walks") if facts[kind]]
    lines += [f"Actors: {', '.join(facts['actors'])}"] * (len(facts["actors"]) > 1)
    if gait := facts.get("gait"):
        kind, (start, end) = "in place" if gait["in_place"] else "travels", gait["cycle"]
        cycle = f"{gait['distance']:.3f} m a cycle (frames {start:g} to {end:g})"
        lines.append(f"Gait of {gait['clip']}: {kind}, {cycle}, {gait['speed']:.3f} m/s")
    return "\n".join(lines)

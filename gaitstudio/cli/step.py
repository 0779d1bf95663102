"""`gaitstudio step`: steps a rig's legs along a path."""

import argparse
import re
from math import inf, pi

from gaitstudio.cli import options, walk_options
from gaitstudio.edits.stepping import make_cycles, with_facing
from gaitstudio.engines.stepper.rules import MAX_SECONDS
from gaitstudio.errors import WrongCall
from gaitstudio.jobs.shots import EITHER_RULE, start_stepping
from gaitstudio.model.natural_style import STYLES
from gaitstudio.model.project import Project
from gaitstudio.model.step_settings import GaitPreset

AXES = {"x": 0.0, "y": pi / 2, "-x": pi, "-y": -pi / 2}
SIZES = (
    ("stand_radius", "M", "a foot this near its home is content"),
    ("step_radius", "M", "a foot further from its home steps as soon as it may"),
    ("idle_time", "S", "that a foot waits between the two radii"),
    ("step_time", "S", "that a foot is in the air"),
    ("step_height", "M", "at the top of a step"),
)
SWITCHES = (
    ("--no-rhythm", "keep_rhythm", "each leg steps by its radii alone"),
    ("--no-quicken", "quicken", "keep the step time even if feet fall out of reach"),
    ("--no-look-ahead", "look_ahead", "aim by the present speed, not along the path to come"),
    ("--no-body-height", "body_height", "the body's height follows the path, not the feet"),
    ("--no-body-tilt", "body_tilt", "the body does not tilt with the feet"),
)


def _axis(text: str) -> float:
    if (axis := text.lower().removeprefix("+")) not in AXES:
        raise argparse.ArgumentTypeError(f"{text} is not x, y, -x or -y. Z is up, so a Y-up file's z is -y")
    return AXES[axis]


def _seconds(text: str) -> float:
    options.positive_number(text)
    return options.number_within(0, MAX_SECONDS)(text)


def configure(parser: argparse.ArgumentParser) -> None:
    # argparse would take the -y of `--forward -y` for an option, and has no public way to say otherwise.
    parser._negative_number_matcher = re.compile(rf"{parser._negative_number_matcher.pattern}|^-[xyzXYZ]$")
    walk_options.add_options(parser)
    add = parser.add_argument_group("natural stepping, the default").add_argument
    add("--natural", action="store_true", help="lifelike gaits for the whole body")
    add("--style", choices=list(STYLES), help="(default: plain)")
    add("--make-cycles", action="store_true", help="also add each gait and the idle as a loop")
    add("--stance-frame", type=options.number, metavar="FRAME", help="of --clip, in place of its average pose")
    add = parser.add_argument_group("the radius rule, which any of these chooses (defaults suit the rig)").add_argument
    add("--radius", action="store_true", help="only the legs and the body move, as on an insect or a machine")
    for name, unit, meaning in SIZES:
        size = options.number_within(0, inf) if name == "step_height" else options.positive_number
        add(f"--{name.replace('_', '-')}", type=_seconds if unit == "S" else size, metavar=unit, help=meaning)
    add("--gait", type=str.lower, choices=list(GaitPreset), help="which legs step together")
    add("--forward", type=_axis, metavar="AXIS", help="that the rig faces: x, y, -x or -y (default: recognised)")
    for flag, name, meaning in SWITCHES:
        add(flag, dest=name, action="store_false", default=None, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    if (arguments.step_radius or inf) < (arguments.stand_radius or 0):
        raise WrongCall("argument --step-radius: it must be at least the stand radius")
    natural = arguments.natural or arguments.style or arguments.make_cycles
    if arguments.radius and natural:
        raise WrongCall("argument --radius: it cannot go with natural stepping or its options")
    names = [name for name, _, _ in SIZES] + [name for _, name, _ in SWITCHES] + ["stance_frame", "fps"]
    settings = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.gait:
        settings["gait"] = GaitPreset(arguments.gait)
    if natural and settings.keys() - EITHER_RULE:
        options.warn("natural stepping has no radii, step times or groups, so those options were ignored.")
    if natural or arguments.radius or arguments.forward is not None:
        settings["natural"] = STYLES[arguments.style or "plain"] if natural else None
    opened, request = walk_options.open_inputs(arguments)

    def start() -> tuple[Project, str, list[str]]:
        project, walk = start_stepping(opened, request, settings)
        if arguments.forward is not None:
            project = with_facing(project, walk, arguments.forward)
        project, cycles = make_cycles(project, walk) if arguments.make_cycles else (project, [])
        return project, walk, cycles

    return walk_options.finish(arguments, start)

"""The contact settings as options, for `contacts` and `clean`."""

import argparse
from dataclasses import replace

from gaitstudio.cli import options
from gaitstudio.engines.contacts.analysis import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE, check_settings
from gaitstudio.folders import presets_folder
from gaitstudio.jobs.contact_presets import load_preset
from gaitstudio.model.contact_settings import DETECTION_SETTINGS, ContactSettings, Edges, Extra, FootSetting, Method

CENTIMETRE = 0.01


def _foot(text: str) -> FootSetting:
    joint, _, curve = text.rpartition("=")
    if not (joint and curve):
        raise argparse.ArgumentTypeError(f"{text!r} is not JOINT=CURVE, such as LeftFoot=contact_l")
    return FootSetting(joint, curve)


def add_contact_options(parser: argparse.ArgumentParser) -> None:
    size, add = options.positive_number, parser.add_argument_group("finding contacts").add_argument
    add("--method", choices=list(map(str, Method)), help="default: keys if the feet have typed keys, else auto")
    add("--detect-again", action="store_true", help="set aside the clip's own contact curves; a method implies it")
    add("--foot", type=_foot, action="append", metavar="JOINT=CURVE", help="repeatable (default: the legs found)")
    rate = options.number_within(MIN_SAMPLE_RATE, MAX_SAMPLE_RATE)
    add("--rate", type=rate, metavar="HZ", help="samples a second, 10 to 240 (default: the clip's; threshold: 30)")
    add("--ground-height", type=size, metavar="CM", help="implies the threshold method (default: 6)")
    add("--vertical-speed", type=size, metavar="CM_PER_S", help="implies the threshold method (default: 30)")
    add("--still-speed", type=size, metavar="M_PER_S", help="auto: plant below this (default: 40%% of a leg a second)")
    add("--lift-height", type=size, metavar="M", help="auto: lift above this (default: 5%% of a leg's length)")
    add("--loop", action=argparse.BooleanOptionalAction, help="contacts cross the seam (default: if it closes)")
    add("--preset", metavar="NAME|FILE.json", help="start from saved settings; other options change them")
    add = parser.add_argument_group("curves").add_argument
    add("--interpolation", choices=list(map(str, Edges)), help="of the edges (default: linear)")
    add("--edges-only", action="store_true", default=None, help="keys only where a contact changes")
    add("--keep-existing", action="store_true", help="leave a curve alone if the clip has one of that name")
    add("--extra", choices=[*map(str, Extra), "all"], action="append", help="more to bake; repeatable")


def chosen_settings(arguments: argparse.Namespace, settings: ContactSettings) -> ContactSettings:
    """`settings`, or the preset if one is named, changed by the options that were given."""
    if arguments.preset:
        settings = load_preset(arguments.preset, presets_folder())
    height, speed, extras = arguments.ground_height, arguments.vertical_speed, arguments.extra or []
    implied = Method.THRESHOLD if height or speed else None
    implied = implied or (Method.AUTO if arguments.still_speed or arguments.lift_height else None)
    given = {
        "method": Method(arguments.method) if arguments.method else implied,
        "feet": arguments.foot and tuple(arguments.foot),
        "rate": arguments.rate,
        "ground_height": height and height * CENTIMETRE,
        "vertical_speed": speed and speed * CENTIMETRE,
        "still_speed": arguments.still_speed,
        "lift_height": arguments.lift_height,
        "loop": arguments.loop,
        "edges": arguments.interpolation and Edges(arguments.interpolation),
        "edges_only": arguments.edges_only,
        "overwrite": False if arguments.keep_existing else None,
        "extras": settings.extras | frozenset(Extra if "all" in extras else map(Extra, extras)),
    }
    given["detect_again"] = arguments.detect_again or any(given[name] for name in DETECTION_SETTINGS)
    settings = replace(settings, **{name: value for name, value in given.items() if value is not None})
    if (height or speed) and settings.method != Method.THRESHOLD:
        options.warn(f"--ground-height and --vertical-speed mean nothing to the {settings.method} method.")
    check_settings(settings)
    return settings

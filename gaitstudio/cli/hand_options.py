"""The options of `gaitstudio unpack` and `gaitstudio step` that give the hands something to hold."""

import argparse
from functools import partial

from gaitstudio.cli import options
from gaitstudio.jobs.hands import HoldRequest
from gaitstudio.model.holds import HandPose


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("hands (HAND is left, right or a joint of that arm; each may be repeated)")
    add = partial(group.add_argument, action="append", default=[])
    add(
        "--reach", nargs=6, metavar=("HAND", "X", "Y", "Z", "START", "END"), help="the wrist holds a place in the world"
    )
    add(
        "--carry", nargs=4, metavar=("PROP", "X", "Y", "Z"), help="stop for an object of the set, and put it down there"
    )
    add(
        "--rail",
        nargs=3,
        type=options.number,
        metavar=("X", "Y", "Z"),
        help="slide a hand along the rail at that point",
    )
    add("--hand-pose", nargs=4, metavar=("HAND", "POSE", "START", "END"), help=", ".join(HandPose))


def requests(arguments: argparse.Namespace) -> list[HoldRequest]:
    def point(option: str, texts: list[str]) -> list[float]:
        return [options.wrong_call(options.number, option, text) for text in texts]

    found = [HoldRequest(carry=prop, put=point("--carry", place)) for prop, *place in arguments.carry]
    found += [HoldRequest(rail=place) for place in arguments.rail]
    for hand, *place, start, end in arguments.reach:
        found.append(HoldRequest(hand, options.frames_given("--reach", start, end), point("--reach", place)))
    for hand, pose, start, end in arguments.hand_pose:
        if pose not in list(HandPose):
            raise options.WrongCall(f"argument --hand-pose: {pose!r} is not one of {', '.join(HandPose)}")
        found.append(HoldRequest(hand, options.frames_given("--hand-pose", start, end), pose=HandPose(pose)))
    return found

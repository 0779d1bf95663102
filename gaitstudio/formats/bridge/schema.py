"""The exchange file: gzipped JSON. Words are spelled as in Blender.

Matrices are by rows, in metres, and keep the armature's scale. Their origin is the root's rest position.
"""

import gzip
import io
import zlib
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FILE_BYTES, MAX_JOINTS

VERSION = 1
SUFFIX = ".gaitx"
ADVICE = "Send it from Blender again."

Pair = tuple[float, float]
Vector = tuple[float, float, float]
Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]


class FCurve(Struct):
    bone: str  # empty for the armature object itself
    property: str
    index: int
    points: Annotated[list[Pair], Meta(min_length=1)]
    left: list[Pair]
    right: list[Pair]
    types: list[str]
    interpolation: list[str]
    easing: list[str]
    left_types: list[str]
    right_types: list[str]
    extrapolation: str
    cycles: tuple[str, str] = ("NONE", "NONE")


class Bone(Struct):
    name: str
    parent: str
    rest: Matrix
    length: float
    rotation_mode: str
    pose: dict[str, list[float]]  # what its transform properties hold where the action has no keys
    samples: list[Matrix]  # of a deforming bone, on each whole frame of the cycle, through all constraints
    carrier: str  # the control that it follows, if any
    base: Matrix | None = None  # of a control: where it is while its channels rest
    location_axes: tuple[Vector, Vector, Vector] | None = None  # of a control: how its location channels move it


class Mesh(Struct):
    vertices: list[Vector]
    triangles: list[tuple[int, int, int]]
    bones: list[str]
    groups: list[tuple[int, int, int, int]]  # into `bones`
    weights: list[Row]
    colours: list[Vector]  # linear
    materials: list[int]  # for each vertex, into `colours`


class Spline(Struct):
    name: str
    points: Annotated[list[Vector], Meta(min_length=2)]
    closed: bool


class Track(Struct):
    name: str
    start: int
    matrices: Annotated[list[Matrix], Meta(min_length=2)]  # the root's movement from its rest, on each frame


class Header(Struct):
    kind: str  # "send" or "result"
    version: int


class Sent(Header):
    armature: str
    action: str
    fps: Annotated[float, Meta(gt=0, lt=100_000)]
    start: float
    end: float
    root: str  # empty if the rig has no root bone
    bones: Annotated[list[Bone], Meta(min_length=1, max_length=MAX_JOINTS)]
    curves: list[FCurve]
    meshes: list[Mesh]
    warnings: list[str]
    spline: Spline | None = None
    track: Track | None = None
    object_basis: Matrix | None = None  # where the object rests, if the path animates it


class Result(Header):
    armature: str
    cycle: str
    action: str
    end: float
    root: str
    object_basis: Matrix | None
    rotation_modes: dict[str, str]
    curves: list[FCurve]
    properties: list[FCurve]  # new custom properties of the object, by plain name
    markers: list[tuple[float, str]]


class Target(Struct):
    """The bone behind one of our channel targets."""

    bone: str
    rotation_mode: str
    to_metres: tuple[Vector, Vector, Vector]  # from Blender's location channels to ours


class Link(Struct):
    """What the way back needs. It travels in `Source.details`."""

    path: str
    armature: str
    action: str
    root: str
    object_basis: Matrix | None
    targets: dict[str, Target]
    others: dict[str, tuple[str, str, int]]  # plain channels of the action: bone, property, index


LINK_KEY = "blender_link"


def encode(document: Header) -> bytes:
    return gzip.compress(msgspec.json.encode(document), 1, mtime=0)


def decode_sent(name: str, content: bytes) -> Sent:
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES // 2)
        header = msgspec.json.decode(text, type=Header)
        if header.version != VERSION:
            raise GaitError(
                f"{name} is from version {header.version} of the add-on, and this Gait Studio works with {VERSION}. "
                "Install the add-on again from the Help menu."
            )
        if header.kind != "send":
            raise GaitError(f"{name} is a result on its way to Blender. Press Fetch there, or open the file it sent.")
        return msgspec.json.decode(text, type=Sent)
    except (OSError, EOFError, zlib.error, msgspec.DecodeError, RecursionError) as error:
        raise GaitError(f"{name} is not an exchange file from Blender, or is damaged ({error}). {ADVICE}") from error

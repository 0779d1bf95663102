"""Cameras in FBX. One looks along its +X with Y up, and its film is measured in inches."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gaitstudio.formats.cameras import CUTS, FileCamera, ignored_camera, moves, rotation_of
from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.fbx.keys import Keys, add_curves, ticks_of
from gaitstudio.formats.fbx.layout import FbxLayout
from gaitstudio.formats.fbx.nodes import FbxNodes
from gaitstudio.formats.fbx.process import load_records
from gaitstudio.formats.fbx.reader import file_space
from gaitstudio.formats.fbx.takes import Take, read_takes
from gaitstudio.formats.names import printable
from gaitstudio.formats.types import ReadOptions
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.model.camera import FAR_METRES, FULL_FRAME_MM, NEAR_METRES

INCH_MM = 25.4
FOCAL_LENGTH = "FocalLength"
BY_FOCAL_LENGTH, FIXED_RESOLUTION = 3, 2  # ApertureMode and AspectRatioMode
VERTICAL_FIT, HORIZONTAL_FIT = 1, 2  # GateFit
WIDTH_PIXELS = 1920.0
_FILE_AXES = np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]])  # columns: its X, Y and Z are our ahead, up and right


def add_camera(document: FbxDocument, layer: Element, camera: FileCamera, layout: FbxLayout) -> None:
    to_file, ticks = np.linalg.inv(layout.to_world), ticks_of(camera.frames, camera.fps)
    location = transform.apply(to_file, camera.location)
    axes = (to_file[:3, :3] * layout.unit) @ quat.to_matrix(camera.rotation) @ _FILE_AXES
    angles = np.degrees(quat.to_euler_track(quat.from_matrix(axes)))
    parts = {"T": ("Lcl Translation", location), "R": ("Lcl Rotation", angles)}
    model = document.add("Model", camera.name, "Camera").fields(Version=232)
    table = model.properties(
        ("RotationActive", "bool", "", "", 1),
        ("InheritType", "enum", "", "", 1),
        ("DefaultAttributeIndex", "int", "Integer", "", 0),
        *((prop, prop, "", "A+", *values[0].tolist()) for prop, values in parts.values()),
    )
    if camera.cuts:
        table.add("P", CUTS, "KString", "", "U", " ".join(f"{frame / float(camera.fps):.6f}" for frame in camera.cuts))
    model.fields(Shading=True, Culling="CullingOff")
    attribute = document.add("NodeAttribute", camera.name, "Camera")
    height = camera.sensor_width / camera.aspect / INCH_MM
    # Blender lays the film's width along the picture's longer side. For a tall gate, a square film suits everyone.
    width = max(camera.sensor_width / INCH_MM, height)
    numbers = {
        "FilmWidth": width,
        "FilmHeight": height,
        "FilmAspectRatio": width / height,
        "AspectWidth": WIDTH_PIXELS,
        "AspectHeight": WIDTH_PIXELS / camera.aspect,
        "NearPlane": NEAR_METRES / layout.unit,
        "FarPlane": FAR_METRES / layout.unit,
    }
    attribute.properties(
        *((name, "double", "Number", "", float(value)) for name, value in numbers.items()),
        ("ApertureMode", "enum", "", "", BY_FOCAL_LENGTH),
        ("GateFit", "enum", "", "", HORIZONTAL_FIT if camera.aspect >= 1 else VERTICAL_FIT),
        ("AspectRatioMode", "enum", "", "", FIXED_RESOLUTION),
        (
            "FieldOfView",
            "FieldOfView",
            "",
            "A",
            float(np.degrees(2 * np.arctan(camera.sensor_width / 2 / camera.lens[0]))),
        ),
        (FOCAL_LENGTH, "Number", "", "A+", float(camera.lens[0])),
    )
    attribute.fields(TypeFlags="Camera", GeometryVersion=124)
    document.connect(model, None)
    document.connect(attribute, model)
    keys = Keys.of(ticks)
    for part, (prop, values) in parts.items():
        if moves(values):
            add_curves(document, layer, (model, prop), part, zip("XYZ", [keys] * 3, values.T, strict=True))
    if moves(camera.lens):
        add_curves(document, layer, (attribute, FOCAL_LENGTH), FOCAL_LENGTH, [(FOCAL_LENGTH, keys, camera.lens)])


def read_cameras(path: Path, content: bytes, fps: Fraction, warnings: list[str]) -> list[FileCamera]:
    options = ReadOptions(fps=fps)
    records = load_records(path.name, content, options)
    scene, found = records[0][1], []
    nodes, takes = FbxNodes(scene["nodes"]), read_takes(records, path.name, len(scene["nodes"]))
    to_world = file_space(scene, options).to_world
    for number, record in enumerate(nodes.records):
        if lens := record.get("camera"):
            name = printable(record["name"]).strip() or "Camera"
            if scene["from_blender"] and lens["aspect"] < 1:  # it states a width, and means the longer side
                lens["slope"] *= lens["aspect"]
            if lens["perspective"] and min(lens["slope"], lens["aspect"]) > 0:
                found.append(_sampled(name, nodes, number, _take_of(nodes, number, takes, fps), to_world, fps))
            else:
                warnings.append(ignored_camera(path.name, name))
    return found


def _take_of(nodes: FbxNodes, number: int, takes: list[Take], fps: Fraction) -> Take:
    """The first that moves it. Blender tries every action on every object, so one named after it comes first."""
    record = nodes.records[number]
    line = nodes.with_ancestors([number, record["camera"]["target"]])

    def changes(take: Take) -> list[Floats]:
        lenses = [values for (node, _), values in take.lenses.items() if node == number]
        return [*lenses, *(take.tracks[node] for node in line & take.tracks.keys())]

    moving = [take for take in takes if any(map(moves, changes(take)))]
    still = Take("", 0.0, 0.0, float(fps), np.zeros(1))
    return min(moving, key=lambda take: not take.name.rpartition("|")[2].startswith(record["name"]), default=still)


def _sampled(name: str, nodes: FbxNodes, number: int, take: Take, to_world: Floats, fps: Fraction) -> FileCamera:
    lens, count = nodes.records[number]["camera"], len(take.frames)
    wanted = [number, max(lens["target"], 0)]
    world, target = (np.broadcast_to(to_world @ each, (count, 4, 4)) for each in nodes.world(take.tracks, wanted))
    location = world[:, :3, 3]
    aims = lens["target"] >= 0  # at its interest, as Maya's and Max's cameras with an aim do
    turn = rotation_of(target[:, :3, 3] - location, UP) if aims else rotation_of(world[:, :3, 0], world[:, :3, 1])
    sensor = 2 * lens["slope"] * lens["focal_length"] if lens["focal_length"] > 0 else FULL_FRAME_MM
    millimetres = sensor / 2 / lens["slope"] * _zoom(take, number, lens)
    cuts = tuple(float(time) * float(fps) for time in re.findall(r"-?\d{1,9}\.\d+", lens["cuts"]))
    return FileCamera(name, fps, take.start + take.frames, location, turn, millimetres, lens["aspect"], sensor, cuts)


def _zoom(take: Take, number: int, lens: dict[str, Any]) -> Floats:
    """The focal length on each frame, as a multiple of the stated one. The aperture mode says which keys count."""
    prop, stated = lens["zooms_by"]
    if (values := take.lenses.get((number, prop))) is None or not stated > 0:
        return np.ones(len(take.frames))
    if prop == FOCAL_LENGTH:
        return values / stated
    return np.tan(np.radians(stated) / 2) / np.tan(np.radians(values.clip(0.01, 179.9)) / 2)

"""Cameras in glTF. One looks along its -Z with Y up, and a zoom is a pointer to its field of view."""

from fractions import Fraction
from math import ceil, floor, pi
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from gaitstudio.formats.cameras import CUTS, FileCamera, ignored_camera, moves, rotation_of
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.nodes import TO_XYZW, Nodes, read_nodes
from gaitstudio.formats.gltf.tracks import PART_WIDTHS, POINTER, Tracks, key_times, node_channels, read_tracks
from gaitstudio.formats.names import printable
from gaitstudio.formats.rates import FRAME_TOLERANCE
from gaitstudio.formats.space import Y_UP_TO_Z_UP, file_to_world
from gaitstudio.limits import check_frames
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.camera import FAR_METRES, FULL_FRAME_MM, NEAR_METRES, WIDESCREEN

SENSOR_WIDTH = "sensor_width"  # in a camera's extras: the format has only the angle
YFOV = "/cameras/{}/perspective/yfov"


class _Perspective(schema.Part):
    yfov: Annotated[float, msgspec.Meta(gt=0, lt=pi)]
    aspect_ratio: Annotated[float, msgspec.Meta(gt=0, le=100)] = WIDESCREEN


class _Camera(schema.Part):
    perspective: _Perspective | None = None


class _Cameras(schema.Part):
    cameras: tuple[_Camera, ...] = ()


def add_camera(builder: Builder, animation: Json, camera: FileCamera) -> None:
    """Its first frame is at time 0, as the actors' is."""
    back, rate = quat.inverse(Y_UP_TO_Z_UP), float(camera.fps)
    location = quat.rotate(back, camera.location)
    rotation = quat.continuous(quat.multiply(quat.multiply(back, camera.rotation), Y_UP_TO_Z_UP))[:, TO_XYZW]
    yfov = 2 * np.arctan(camera.sensor_width / camera.aspect / 2 / camera.lens)
    lens = {"yfov": float(yfov[0]), "aspectRatio": camera.aspect, "znear": NEAR_METRES, "zfar": FAR_METRES}
    extras = {SENSOR_WIDTH: camera.sensor_width}
    index = builder.add("cameras", {"name": camera.name, "type": "perspective", "perspective": lens, "extras": extras})
    node = {"name": camera.name, "camera": index, "translation": location[0].tolist(), "rotation": rotation[0].tolist()}
    cuts = [float(frame - camera.frames[0]) / rate for frame in camera.cuts]
    number = builder.add_top_node(node | ({"extras": {CUTS: cuts}} if cuts else {}))
    tracks: list[tuple[Json, Floats]] = [
        ({"node": number, "path": path}, values)
        for path, values in (("translation", location), ("rotation", rotation))
        if moves(values)
    ]
    if moves(yfov):
        pointer = builder.extension(POINTER, {"pointer": YFOV.format(index)})
        tracks.append(({"path": "pointer", "extensions": pointer}, yfov[:, None]))
    times = builder.add_accessor((camera.frames - camera.frames[0])[:, None] / rate, bounds=True) if tracks else None
    for target, values in tracks:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append(
            {"input": times, "output": builder.add_accessor(values), "interpolation": "LINEAR"}
        )


def read_cameras(path: Path, content: bytes, fps: Fraction, warnings: list[str]) -> list[FileCamera]:
    asset, found = Asset(path, content), []
    nodes = read_nodes(asset)
    try:
        described = msgspec.convert(asset.json, _Cameras, strict=False).cameras
    except (msgspec.ValidationError, OverflowError) as error:
        raise asset.damaged("a camera", str(error)[:200]) from None
    samplers, total = _samplers(asset), 0
    for number, node in enumerate(asset.document.nodes):
        if node.camera is not None and number in nodes.shown:
            own = asset.item(described, node.camera, "camera")
            name = printable(node.name or own.name or "").strip() or "Camera"
            if own.perspective is None:
                warnings.append(ignored_camera(asset.name, name))
            else:
                sensor = own.extra(SENSOR_WIDTH)
                sensor = float(sensor) if isinstance(sensor, int | float) and 0 < sensor < 1e3 else FULL_FRAME_MM
                found.append(_sampled(asset, nodes, samplers, number, name, own.perspective, sensor, fps, total))
                total += len(found[-1].frames)
    return found


def _samplers(asset: Asset) -> dict[object, schema.Sampler]:
    """By node and part, or by pointer. Blender writes an animation for each object, so the first of any counts."""
    found: dict[object, schema.Sampler] = {}
    for animation in reversed(asset.document.animations):
        found |= {(node, part): sampler for node, part, _, sampler in node_channels(asset, animation)}
        for channel in animation.channels:
            if pointer := channel.target.extension(POINTER):
                found[str(pointer.get("pointer"))] = asset.item(
                    animation.samplers, channel.sampler, "animation sampler"
                )
    return found


def _sampled(
    asset: Asset,
    nodes: Nodes,
    samplers: dict[object, schema.Sampler],
    number: int,
    name: str,
    lens: _Perspective,
    sensor: float,
    fps: Fraction,
    frames_so_far: int,
) -> FileCamera:
    line, node, zoom = [number], asset.document.nodes[number], YFOV.format(asset.document.nodes[number].camera)
    while nodes.parents[line[0]] >= 0:
        line.insert(0, nodes.parents[line[0]])
    wanted: dict[object, str] = {(each, part): part for each in line for part in PART_WIDTHS}
    tracks: dict[object, Tracks] = {
        key: read_tracks(asset, part, key_times(asset, samplers[key].input), [samplers[key]])
        for key, part in (wanted | {zoom: "yfov"}).items()
        if key in samplers
    }
    ends = np.array([each.times[[0, -1]] for each in tracks.values()] or [np.zeros(2)]) * float(fps)
    check_frames(frames_so_far + np.ptp(ends), f"{asset.name}, up to the camera {name}")  # they may share two keys
    frames = np.arange(floor(ends.min() + FRAME_TOLERANCE), ceil(ends.max() - FRAME_TOLERANCE) + 1, dtype=float)

    def values(key: object, rest: Floats) -> Floats:
        return tracks[key].at(frames / float(fps))[:, 0] if key in tracks else np.tile(rest, (len(frames), 1))

    world = file_to_world(1.0, "y")
    for each in line:
        rests = nodes.location[each], nodes.rotation[each], nodes.scale[each]
        location, rotation, scale = (values((each, part), rest) for part, rest in zip(PART_WIDTHS, rests, strict=True))
        world = world @ transform.compose(location, quat.normalised(rotation), scale)
    slope = np.tan(values(zoom, np.array([lens.yfov]))[:, 0].clip(1e-4, pi - 1e-4) / 2) * lens.aspect_ratio
    stated = node.extra(CUTS) if isinstance(node.extra(CUTS), list) else []
    cuts = tuple(time * float(fps) for time in stated if isinstance(time, int | float) and abs(time) < 1e9)
    turn = rotation_of(-world[:, :3, 2], world[:, :3, 1])
    return FileCamera(name, fps, frames, world[:, :3, 3], turn, sensor / 2 / slope, lens.aspect_ratio, sensor, cuts)

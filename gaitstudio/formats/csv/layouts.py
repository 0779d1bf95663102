"""The CSV layouts that hold samples: ours, and the two that Unreal imports."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.cells import SAMPLE_FORMAT, csv_bytes, guarded, number_bytes
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.selection import key_frames, output_channels, output_frames, output_times
from gaitstudio.formats.types import ExportSettings
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.batches import euler_tracks, in_batches
from gaitstudio.model.channels import is_angle, part_channels, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import sample_channel, sample_rotations

ROWS_AT_A_TIME = 2000  # between looks at Cancel, and to bound the memory that matrices take
POSITION_DECIMALS = 9  # drops the 1e-17 that a rotation leaves of a zero


def write_samples(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    clip = clips[0]
    frames = output_frames(clip, options)
    columns = _sampled(clip, output_channels(clip, options), frames)
    rows = np.column_stack([frames, output_times(clip, frames), *columns.values()])
    blocks = [csv_bytes([["frame", "time", *map(guarded, columns)]])]
    for start in range(0, len(rows), ROWS_AT_A_TIME):
        options.cancel()
        blocks.append(number_bytes(rows[start : start + ROWS_AT_A_TIME]))
    return b"".join(blocks)


def write_positions(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    clip = clips[0]
    skeleton = written_skeleton(project.rig, clip)
    frames = output_frames(clip, options, len(skeleton))
    times = output_times(clip, frames)
    blocks = [csv_bytes([["frame", "time", *(guarded(f"{name}.{axis}") for name in skeleton.names for axis in "xyz")]])]
    for start in range(0, len(frames), ROWS_AT_A_TIME):
        options.cancel()
        rows = slice(start, start + ROWS_AT_A_TIME)
        positions = world_positions(skeleton, written_motion(project.rig, skeleton, clip, frames[rows]))
        flat = positions.reshape(len(positions), -1).round(POSITION_DECIMALS)
        blocks.append(number_bytes(np.column_stack([frames[rows], times[rows], flat])))
    return b"".join(blocks)


def write_unreal_table(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    clip = clips[0]
    frames = key_frames(clip, options)
    times = output_times(clip, frames)
    if (np.diff(times.astype(np.float32)) <= 0).any():
        raise GaitError(f"{clip.name}: Unreal cannot tell these samples' times apart. Lower the rate or the range.")
    columns = _sampled(clip, unreal_channels(clip, options), frames)
    rows = [("Name", times), *((guarded(name), values + 0.0) for name, values in columns.items())]
    return csv_bytes([name, *(SAMPLE_FORMAT % value for value in values.tolist())] for name, values in rows)


def write_unreal_curve(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    """The first of the chosen curves: the layout holds only one."""
    clip = clips[0]
    frames = key_frames(clip, options)
    (values,) = _sampled(clip, unreal_channels(clip, options)[:1], frames).values()
    return number_bytes(np.column_stack([output_times(clip, frames), values]))


def unreal_channels(clip: Clip, options: ExportSettings) -> list[str]:
    """The channels to write for Unreal: by default the plain curves, since joints reach it through FBX."""
    names = (clip.plain_channels if options.channels is None else None) or output_channels(clip, options)
    if not names:
        raise GaitError(f"{clip.name} has no curves to write. Bake its contacts first, or choose some curves.")
    return names


def _sampled(clip: Clip, names: list[str], frames: Floats) -> dict[str, Floats]:
    """The samples in the file's units, with rotations as Euler XYZ. Part of a quaternion stays as it is."""
    check_frames(len(frames), clip.name, len(names) // 10)
    chosen, columns = set(names), {}
    turned: dict[str, tuple[str, bool]] = {}  # by channel: its target, and whether all its angles are written
    for name in names:
        target, part, _ = split_channel(name)
        whole = part == "quaternion" and all(
            other in chosen for other in part_channels(target, part) if other in clip.curves
        )
        if whole or (part == "rotation" and clip.rotation_orders.get(target, "XYZ") != "XYZ"):
            turned[name] = target, whole
    tracks: dict[str, Floats] = {}
    for some in in_batches(list(dict.fromkeys(target for target, _ in turned.values())), len(frames)):
        angles = euler_tracks(sample_rotations(clip, some, frames), ["XYZ"] * len(some))
        tracks.update(zip(some, np.degrees(angles).round(POSITION_DECIMALS), strict=True))
    for name in names:
        if name in turned:
            target, whole = turned[name]
            for angle, values in zip(part_channels(target, "rotation"), tracks[target], strict=True):
                if whole or angle in chosen or angle not in clip.curves:
                    columns[angle] = values
        elif name not in columns:
            values = sample_channel(clip, name, frames)
            columns[name] = np.degrees(values) if is_angle(name) else values
    return columns

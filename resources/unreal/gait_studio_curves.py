"""Puts Gait Studio's curves and footstep markers on the AnimSequences that are selected in Unreal's Content Browser.

Save this script in the folder of the CSV files, select the sequences, and choose Tools > Execute Python Script.
A sequence named Walk takes `Walk.csv` (the samples or Curve Table layout) and, if there is one, `Walk_events.csv`.
A sequence of a locomotion set takes its sync markers, looping and root motion from the FBX's `.locomotion.json`.
For files elsewhere, type `py "gait_studio_curves.py" "FOLDER"` in the console.
"""

import csv
import json
import math
import re
import sys
from pathlib import Path

import unreal

MARKER_TRACK = "Footsteps"
EVENTS_SUFFIX = "_events"
SET_SUFFIX = ".locomotion.json"
CONTACT_PREFIX = "contact_"
EDGE_SECONDS = 0.001  # `add_float_curve_keys` makes linear keys, so a sharp edge needs two keys this close
PLANTED = 0.5

Curves = dict[str, list[float]]
Footstep = tuple[float, str]  # the time of a landing, and its contact curve


class BadFile(Exception):
    """The message names the file and the cure."""


def read_rows(path: Path) -> list[list[str]]:
    try:
        with open(path, newline="", encoding="utf-8-sig") as file:
            rows = [row for row in csv.reader(file) if row]
    except (OSError, UnicodeError, csv.Error) as error:
        raise BadFile(f"{path} cannot be read ({error}). Export it again.") from error
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows):
        raise BadFile(f"{path} is empty, or its rows differ in length. Export it again.")
    return rows


def numbers(cells: list[str], path: Path) -> list[float]:
    try:
        values = [float(cell) for cell in cells]
    except ValueError:
        values = [math.nan]
    if not all(map(math.isfinite, values)):
        raise BadFile(f"{path} has a cell that is not a number. Export it again.")
    return values


def plain_name(cell: str) -> str:
    """Gait Studio puts an apostrophe before a name that a spreadsheet would take for a formula."""
    return cell[1:] if cell.startswith("'") else cell


def read_curves(path: Path) -> tuple[list[float], Curves]:
    """The times in seconds, and each curve's values."""
    rows = read_rows(path)
    if rows[0][:2] == ["frame", "time"]:
        rows = list(map(list, zip(*rows)))[1:]  # noqa: B905 (Unreal 5.3 and older have Python 3.9)
    elif rows[0][0] != "Name":
        raise BadFile(f"{path} is in neither the samples nor the Curve Table layout. Export it again in one of them.")
    return numbers(rows[0][1:], path), {plain_name(row[0]): numbers(row[1:], path) for row in rows[1:]}


def read_footsteps(path: Path) -> list[Footstep]:
    """The time and the curve of each landing in an events file."""
    header, *rows = read_rows(path)
    if not {"time", "curve", "event"} <= set(header):
        raise BadFile(f"{path} lacks the columns time, curve and event. Export the footstep events again.")
    landings = [row for row in rows if row[header.index("event")] == "down"]
    return [(numbers([row[header.index("time")]], path)[0], plain_name(row[header.index("curve")])) for row in landings]


def footsteps_in(times: list[float], curves: Curves) -> list[Footstep]:
    """The landings that the contact curves show."""
    return sorted(
        (times[row], name)
        for name, values in curves.items()
        for row in range(1, len(times))
        if name.startswith(CONTACT_PREFIX) and values[row - 1] < PLANTED <= values[row]
    )


def keys_for(times: list[float], values: list[float]) -> tuple[list[float], list[float]]:
    """Without the keys inside flat stretches. A curve of only 0 and 1 gets sharp edges."""
    keys, steps, last = [], set(values) <= {0.0, 1.0}, len(times) - 1
    for row, time in enumerate(times):
        changed = row > 0 and values[row] != values[row - 1]
        if steps and changed:
            keys.append((time - min(EDGE_SECONDS, (time - times[row - 1]) / 2), values[row - 1]))
        if changed or row in (0, last) or (not steps and values[row] != values[row + 1]):
            keys.append((time, values[row]))
    return [time for time, _ in keys], [value for _, value in keys]


def take_for(name: str, folder: Path) -> "dict | None":
    """The take of a locomotion set that the sequence was imported from.

    Unreal puts the file's name before a take's, with any name that it was given, and replaces odd characters by _.
    """

    def plain(text: str) -> str:
        return "".join(letter if letter.isalnum() else "_" for letter in text)

    found = []
    for path in sorted(folder.glob(f"*{SET_SUFFIX}")):
        try:
            takes, stem = json.loads(path.read_text(encoding="utf-8"))["clips"], plain(path.name[: -len(SET_SUFFIX)])
            for take in takes:
                if plain(name).endswith(plain(take["name"])) or (len(takes) == 1 and plain(name).startswith(stem)):
                    found.append((plain(name).startswith(stem), len(take["name"]), take))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BadFile(f"{path} cannot be read ({error}). Export it again.") from error
    return max(found, key=lambda each: each[:2])[2] if found else None


def set_markers(sequence: "unreal.AnimSequence", markers: list[tuple[float, str]]) -> int:
    """Replaces the Footsteps track. Returns how many markers fit the sequence."""
    library = unreal.AnimationLibrary
    length = library.get_sequence_length(sequence)
    if library.is_valid_anim_notify_track_name(sequence, MARKER_TRACK):
        library.remove_animation_sync_markers_by_track(sequence, MARKER_TRACK)
    elif markers:
        library.add_animation_notify_track(sequence, MARKER_TRACK)
    markers = [(min(time, length), name) for time, name in markers if time <= length + EDGE_SECONDS]
    for time, name in markers:
        library.add_animation_sync_marker(sequence, name, time, MARKER_TRACK)
    return len(markers)


def apply_take(sequence: "unreal.AnimSequence", take: dict) -> None:
    """Its curves came with the FBX. Its steps are named as those from a CSV are, so that the two sync."""
    steps = [(each["time"], re.sub("^step_", "foot_", each["name"])) for each in take["markers"]]
    count = set_markers(sequence, steps)
    unreal.AnimationLibrary.set_root_motion_enabled(sequence, True)
    sequence.set_editor_property("loop", take["loops"])
    unreal.log(f"{sequence.get_name()}: {count} markers.")


def apply(sequence: "unreal.AnimSequence", folder: Path) -> None:
    """Replaces curves of the same names and the Footsteps track. Both files are read before anything changes."""
    name, library = sequence.get_name(), unreal.AnimationLibrary
    curves_file, events_file = folder / f"{name}.csv", folder / f"{name}{EVENTS_SUFFIX}.csv"
    if not curves_file.is_file() and not events_file.is_file():
        take = take_for(name, folder)
        if take is None:
            raise BadFile(f"There is no {curves_file}. Name the CSV after the sequence.")
        apply_take(sequence, take)
        return
    times, curves = read_curves(curves_file) if curves_file.is_file() else ([], {})
    footsteps = read_footsteps(events_file) if events_file.is_file() else footsteps_in(times, curves)
    length = library.get_sequence_length(sequence)
    if times and times[-1] > length + EDGE_SECONDS:
        unreal.log_warning(f"{curves_file.name} lasts {times[-1]:.3f} s, but {name} only {length:.3f} s.")

    for curve, values in curves.items():
        if library.does_curve_exist(sequence, curve, unreal.RawCurveTrackTypes.RCT_FLOAT):
            library.remove_curve(sequence, curve)
        library.add_curve(sequence, curve)
        library.add_float_curve_keys(sequence, curve, *keys_for(times, values))
    count = set_markers(sequence, [(time, curve.replace(CONTACT_PREFIX, "foot_", 1)) for time, curve in footsteps])
    unreal.log(f"{name}: {len(curves)} curves and {count} footstep markers.")


def main(folder: Path) -> None:
    selected = unreal.EditorUtilityLibrary.get_selected_assets()
    sequences = [asset for asset in selected if isinstance(asset, unreal.AnimSequence)]
    if not sequences:
        unreal.log_error("No AnimSequence is selected. Select some in the Content Browser, and run this again.")
        return
    with unreal.ScopedEditorTransaction("Gait Studio curves"):
        for sequence in sequences:
            try:
                apply(sequence, folder)
            except BadFile as error:
                unreal.log_error(str(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)

"""Contact settings, with a rig's joint and curve names, kept as small JSON files."""

import os
from dataclasses import fields, replace
from pathlib import Path

import msgspec

from gaitstudio.engines.contacts.analysis import check_settings
from gaitstudio.engines.contacts.feet import check_curve_names
from gaitstudio.errors import GaitError
from gaitstudio.formats.files import read_file
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.formats.text import decode_text
from gaitstudio.model.contact_settings import ContactSettings

SUFFIX = ".json"


def preset_names(folder: Path) -> list[str]:
    return sorted((path.stem for path in folder.glob(f"*{SUFFIX}")), key=str.casefold)


def preset_path(name: str, folder: Path) -> Path:
    """A name that ends in .json is a file of its own; any other is kept in the folder."""
    return Path(name) if name.lower().endswith(SUFFIX) else folder / (safe_file_name(name) + SUFFIX)


def preset_bytes(settings: ContactSettings) -> bytes:
    """A preset's file. It omits `detect_again`, since a preset must not set the animator's contacts aside."""
    settings = replace(settings, detect_again=False)
    return msgspec.json.format(msgspec.json.encode(settings, order="deterministic")) + b"\n"


def prepare_preset_path(name: str, folder: Path) -> Path:
    """Where to save that preset."""
    path = preset_path(name, folder)
    try:
        if path.parent == folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GaitError(f"{folder} could not be made ({error.strerror}). Save the preset as a .json file.") from None
    return path


def load_preset(name: str, folder: Path) -> ContactSettings:
    path = preset_path(name, folder)
    if path.parent == folder and not os.path.exists(path):
        known = ", ".join(preset_names(folder))
        raise GaitError(
            f"There is no preset named {name}. " + (f"Choose one of {known}." if known else "Save it first.")
        )
    text = decode_text(read_file(path), path.name, "JSON")
    try:
        values = msgspec.json.decode(text, type=dict[str, object])
        if unknown := sorted(set(values) - {field.name for field in fields(ContactSettings)}):
            raise GaitError(f"There is no setting named {unknown[0]}.")
        settings = msgspec.convert(values, ContactSettings)
        check_settings(settings)
        check_curve_names(settings.feet or ())
    except (msgspec.MsgspecError, RecursionError, GaitError) as error:
        reason = str(error).rstrip(".")
        raise GaitError(
            f"{path.name} is not a usable contact preset: {reason}. Correct it, or save it again."
        ) from None
    return settings

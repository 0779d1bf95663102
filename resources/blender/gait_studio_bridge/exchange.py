"""The exchange file: gzipped JSON, whose fields Gait Studio defines in `formats/bridge/schema.py`."""

import gzip
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

SUFFIX = ".gaitx"
VERSION = 1


class Refusal(Exception):
    """A problem that the user can put right. The message says how."""


def result_path(sent: Path) -> Path:
    return sent.with_name(f"{sent.stem}_result{SUFFIX}")


def write(path: Path, document: dict[str, Any]) -> None:
    temporary = path.with_name(f".{path.name}.tmp")
    try:
        temporary.write_bytes(gzip.compress(json.dumps({"kind": "send", "version": VERSION, **document}).encode(), 1))
        temporary.replace(path)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise Refusal(f"{path} could not be written ({error.strerror}). Choose another file.") from error


def read_result(path: Path) -> dict[str, Any]:
    cure = "In Gait Studio choose File > Send Back to Blender."
    try:
        document = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Refusal(f"{path} is missing or damaged. {cure}") from error
    if not isinstance(document, dict) or document.get("kind") != "result":
        raise Refusal(f"{path.name} holds no result. {cure}")
    if document.get("version") != VERSION:
        raise Refusal(f"{path.name} is for another version of this add-on. Save it again from Gait Studio's Help menu.")
    return document

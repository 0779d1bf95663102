"""The GLB container, the JSON inside it, and the files that it names."""

import binascii
import json
import os
import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import in_any_case, read_file
from gaitstudio.formats.images import find_image
from gaitstudio.formats.text import decode_text, quoted

Json = dict[str, Any]
MAGIC = b"glTF"
RATE, LOOP = "fps", "loop"  # the custom properties of an animation in our own files
BUFFER_SUFFIXES = (".bin", ".glbin", ".glbuf")  # the specification's. Any other file may be a private document
MAX_GLB_BYTES = 2**32 - 1  # its header has four bytes for the length
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")  # also a Windows drive


def split_container(content: bytes, file_name: str, warnings: list[str]) -> tuple[Json, memoryview | None]:
    """The document and the binary chunk. The content decides between GLB and text, not the suffix."""
    if not content.startswith(MAGIC):
        return _parse_json(content, file_name, warnings), None
    cut_short = f"{file_name} is cut short: it ends after {len(content):,} bytes, inside %s. Export or copy it again."
    if len(content) < 20:
        raise GaitError(cut_short.replace("%s", "its header"))
    version, total = struct.unpack_from("<II", content, 4)
    if version != 2:
        raise GaitError(f"{file_name} is glTF version {version}. Export it again as glTF 2.0.")
    chunks: dict[bytes, memoryview] = {}
    position = 12
    while position + 8 <= min(total, len(content)) and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", content, position)
        if position + 8 + size > len(content):
            raise GaitError(cut_short.replace("%s", "its description" if kind == b"JSON" else "its binary data"))
        if kind in (b"JSON", b"BIN\0"):
            chunks.setdefault(kind, memoryview(content)[position + 8 : position + 8 + size])
        position += 8 + size
    if b"JSON" not in chunks:
        raise GaitError(f"{file_name} is damaged: the description at byte 12 is missing. Export it again.")
    return _parse_json(bytes(chunks[b"JSON"]), file_name, warnings), chunks.get(b"BIN\0")


def join_container(document: Json, buffer: bytes) -> bytes:
    text = json.dumps(document, separators=(",", ":")).encode()
    if len(text) + len(buffer) + 36 > MAX_GLB_BYTES:
        raise GaitError("The result is larger than the 4 GB that a GLB can hold. Export a shorter range.")
    parts = []
    for kind, chunk, padding in ((b"JSON", text, b" "), (b"BIN\0", buffer, b"\0")):
        if chunk:
            padding *= -len(chunk) % 4
            parts += [struct.pack("<I4s", len(chunk) + len(padding), kind), chunk, padding]
    return b"".join([struct.pack("<4sII", MAGIC, 2, 12 + sum(map(len, parts))), *parts])


def _parse_json(content: bytes, file_name: str, warnings: list[str]) -> Json:
    try:
        document = json.loads(decode_text(content, file_name, "glTF", warnings), strict=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise GaitError(f"{file_name}, {place}: its JSON is damaged ({error.msg}). Export it again.") from None
    except (RecursionError, ValueError):
        raise GaitError(
            f"{file_name}: its JSON is nested too deeply or holds an absurd number. Export it again."
        ) from None
    if not isinstance(document, dict) or not isinstance(document.get("asset"), dict):
        raise GaitError(f"{file_name} is not a glTF file: it has no `asset`. Export it again as glTF 2.0.")
    if not (version := str(document["asset"].get("version", "2"))).startswith("2"):
        raise GaitError(f"{file_name} is glTF version {quoted(version)}. Export it again as glTF 2.0.")
    return document


class Attachments:
    """Fetches what a URI names: from the URI itself, or from inside the file's folder. Never from anywhere else."""

    def __init__(self, path: Path, known: Mapping[str, bytes] | None) -> None:
        self.path = path
        self.from_disk = known is None
        self.fetched = dict(known or {})

    def fetch(self, uri: str) -> bytes:
        if uri[:5].lower() == "data:":
            try:
                return binascii.a2b_base64(uri.partition(",")[2] + "==")
            except ValueError:
                raise GaitError(f"{self.path.name}: the data embedded in it is damaged. Export it again.") from None
        if uri not in self.fetched:
            self.fetched[uri] = read_file(self._locate(uri))
        return self.fetched[uri]

    def fetch_image(self, uri: str) -> bytes:
        """Nothing if it is not found. An image may also lie in a folder of textures nearby."""
        if uri[:5].lower() == "data:" or uri in self.fetched:
            return self.fetch(uri)
        if self.from_disk and (content := find_image(self.path, uri)):
            self.fetched[uri] = content
        return self.fetched.get(uri, b"")

    def _locate(self, uri: str) -> Path:
        needs = f"{self.path.name} needs {quoted(uri, 120)}"
        outside = GaitError(f"{needs}, which is outside its folder. Export it as GLB, or with its files beside it.")
        folder = os.path.realpath(self.path.parent)
        for spelling in (unquote(uri), uri) if self.from_disk else ():  # some exporters do not escape a per cent sign
            relative = spelling.replace("\\", "/")
            # Refused before the file system is asked: on Windows, resolving //host/share would reach the network.
            if _SCHEME.match(relative) or relative.startswith("/") or not relative.isprintable():
                raise outside
            found = Path(os.path.realpath(in_any_case(Path(folder), relative)))
            if not found.is_relative_to(folder):
                raise outside
            if os.path.isfile(found):
                if found.suffix.lower() not in BUFFER_SUFFIXES:
                    raise GaitError(f"{needs}, which is no .bin file and so is not read. Export it as GLB.")
                return found
        raise GaitError(f"{needs}, which is missing. Put that file beside it, or export it as GLB.")

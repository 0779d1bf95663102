"""Decodes text files, and quotes pieces of them in messages."""

from charset_normalizer import from_bytes

from gaitstudio.errors import GaitError

# Left to choose among all encodings, the library misreads short files.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode_text(content: bytes, file_name: str, kind: str, warnings: list[str] | None = None) -> str:
    """The text, with every line ending as a line feed. Give `warnings` if the text holds names that the user sees."""
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if match is None:
        raise GaitError(f"{file_name} cannot be read as text. If it is a {kind} file, save it as UTF-8.")
    if match.encoding == "cp1252" and warnings is not None:  # most other code pages decode as this one, wrongly
        warnings.append(f"{file_name} was read as Windows-1252. If its names look wrong, save it as UTF-8.")
    text = str(match).lstrip("\ufeff").rstrip("\x00\x1a")
    if not text or text.isspace():
        raise GaitError(f"{file_name} is empty. Export it again.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def quoted(text: str, longest: int = 40) -> str:
    """A piece of a file, shortened and escaped for a message."""
    return repr(text if len(text) <= longest else text[:longest] + "...")

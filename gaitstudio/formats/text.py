"""Decodes text files, and quotes pieces of them in messages."""

from gaitstudio.errors import GaitError

# Tried after a byte order mark. The last takes any bytes, so the library never goes on to a guesser that is installed.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_BYTES_OF_MARKS = b"\xef\xbb\xbf\xfe\xff\x00"


def decode_text(content: bytes, file_name: str, kind: str, warnings: list[str] | None = None) -> str:
    """The text, with every line ending as a line feed. Give `warnings` if the text holds names that the user sees."""
    from bs4 import UnicodeDammit  # late: it takes 0.1 s, and a project or an FBX needs none of it

    empty = GaitError(f"{file_name} is empty. Export it again.")
    if not content.lstrip(_BYTES_OF_MARKS):
        raise empty
    decoded = UnicodeDammit(content, user_encodings=ENCODINGS)
    text = (decoded.unicode_markup or "").lstrip("\ufeff").rstrip("\x00\x1a")
    if decoded.original_encoding == ENCODINGS[-1] or "\x00" in text[:4]:
        raise GaitError(f"{file_name} cannot be read as text. If it is a {kind} file, save it as UTF-8.")
    if decoded.original_encoding == "windows-1252" and warnings is not None:  # other code pages decode so too, wrongly
        warnings.append(f"{file_name} was read as Windows-1252. If its names look wrong, save it as UTF-8.")
    if not text or text.isspace():
        raise empty
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def quoted(text: str, longest: int = 40) -> str:
    """A piece of a file, shortened and escaped for a message."""
    return repr(text if len(text) <= longest else text[:longest] + "...")

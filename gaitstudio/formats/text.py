"""The text of a file, whichever way it was saved."""

import codecs
import re

from gaitstudio.errors import GaitError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SNIFFED = 4096  # characters; enough to tell text from anything else


def decode_text(content: bytes, file_name: str, kind: str) -> str:
    """From UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending as a line feed."""
    encoding = _wide_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise GaitError(
                f"{file_name}: its {encoding.upper()} text is cut short or damaged. Save it again."
            ) from None
        text = content.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if not text or text.isspace():
        raise GaitError(f"{file_name} is empty. Export it again.")
    if _CONTROL.search(text, 0, _SNIFFED):
        raise GaitError(f"{file_name} is not a {kind} file: it does not hold text. Export it again as {kind}.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def quoted(text: str, longest: int = 40) -> str:
    """A piece of a file, fit to show in a message."""
    return repr(text if len(text) <= longest else text[:longest] + "...")


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[0:64:2], content[1:64:2]
    if odd.count(0) > len(odd) / 2 and not even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and not odd.count(0):
        return "utf-16-be"
    return None

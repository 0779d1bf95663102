"""Keys as this system has and names them. On macOS, Qt's Ctrl is Cmd, and its Meta is the Control key."""

import re
import sys

from PySide6.QtGui import QKeySequence

SYSTEM: str = sys.platform
# macOS keeps Cmd+H, Cmd+Tab, Cmd+Space and Control+Space for itself, and a MacBook has neither Del nor Ins.
_MAC_STAND_INS = {"Ctrl+H": "Meta+H", "Ctrl+Tab": "Meta+Tab", "Ctrl+Space": "Alt+Space"}
_MAC_STAND_INS |= {"Del": "Backspace", "Ins": "Meta+I"}
_MAC_WORDS = {"Ctrl": "Cmd", "Alt": "Option"}
_MODIFIER_WORD = re.compile(rf"\b({'|'.join(_MAC_WORDS)})\b")


def native_keys(keys: str) -> str:
    """What is pressed here for a shortcut."""
    return _MAC_STAND_INS.get(keys, keys) if SYSTEM == "darwin" else keys


def native_text(keys: str) -> str:
    return QKeySequence(native_keys(keys)).toString(QKeySequence.SequenceFormat.NativeText)


def native_words(hint: str) -> str:
    """A sentence that names modifier keys. On a Mac, to follow `Ctrl+click` to the letter would be a right click."""
    return _MODIFIER_WORD.sub(lambda word: _MAC_WORDS[word[0]], hint) if SYSTEM == "darwin" else hint

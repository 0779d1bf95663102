"""The user's preferences: layout, keys and recent files."""

from PySide6.QtCore import QSettings

from gaitstudio.folders import home_folder


def settings() -> QSettings:
    return QSettings(str(home_folder() / "settings.ini"), QSettings.Format.IniFormat)

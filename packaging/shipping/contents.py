"""What goes into the frozen folder, and what PyInstaller would add that the program never uses."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

CHECKOUT = Path(__file__).resolve().parents[2]
Entry = tuple[str, str, str]  # as PyInstaller lists a file: its place in the folder, its source, and its kind

UNUSED_MODULES = (
    *("pytest", "_pytest", "hypothesis"),  # which numpy and scipy import to test themselves
    *("av", "readline"),  # both would bring libraries under the GPL
    *("DracoPy", "meshoptimizer"),  # an extra, which the folder must not hold just because the builder has it
    *("chardet", "cchardet", "charset_normalizer", "lxml", "html5lib"),  # which bs4 takes if the builder has them
    *("ssl", "_ssl", "_hashlib", "bz2", "_bz2", "lzma", "_lzma", "_uuid", "sqlite3", "curses", "tkinter"),
    *("setuptools", "doctest", "pdb", "PySide6.QtNetwork"),
    *("PIL._avif", "PIL.AvifImagePlugin", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageTk"),
)
QT_MODULES = {
    *("Core", "Gui", "Widgets", "OpenGL", "OpenGLWidgets", "Svg"),
    *("DBus", "XcbQpa", "WaylandClient", "WlShellIntegration"),  # for the platform plug-ins
}
_QT_MODULE = re.compile(r"(?:^|/)(?:lib)?Qt6?([A-Z]\w+)")
_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(windows|cocoa|xcb|wayland|offscreen)|(iconengines|imageformats)/(lib)?qsvg|xcbglintegrations/"
    r"|platforminputcontexts/lib(compose|ibus)|platformthemes/libqxdg"
    r"|wayland-(decoration-client|shell-integration/libxdg|graphics-integration-client/libqt-plugin-wayland-egl)"
)
# Of Linux's own libraries, those that a desktop may lack. The others must be the user's: the graphics driver
# is built against them.
_SYSTEM_LIBRARIES = re.compile(r"lib(python|ffi|mpdec|xcb-(cursor|icccm|image|keysyms|render-util|util))")


def own_modules() -> Iterator[str]:
    """All of them, because formats and commands are imported by name, where PyInstaller cannot see it."""
    for file in sorted((CHECKOUT / "gaitstudio").rglob("*.py")):
        if file.stem not in ("__init__", "__main__"):
            yield ".".join(file.relative_to(CHECKOUT).with_suffix("").parts)


def resource_files() -> Iterator[tuple[str, str]]:
    """Each file, and its folder in the build. The scripts that make the samples are left out."""
    for file in sorted((CHECKOUT / "resources").rglob("*")):
        if file.is_file() and {"__pycache__", "source"}.isdisjoint(file.relative_to(CHECKOUT).parts):
            yield str(file), str("gaitstudio" / file.parent.relative_to(CHECKOUT))


def is_from_linux_itself(entry: Entry) -> bool:
    _, source, kind = entry
    return sys.platform == "linux" and kind == "BINARY" and "site-packages" not in PurePath(source).parts


def is_needed(entry: Entry) -> bool:
    place = PurePath(entry[0]).as_posix()
    if is_from_linux_itself(entry):
        return bool(_SYSTEM_LIBRARIES.match(place))
    if place.startswith("PySide6/"):
        if "/translations/" in place or "opengl32sw" in place:  # a software OpenGL, whose licences Qt's wheel lacks
            return False
        if "/plugins/" in place:
            return bool(_QT_PLUGINS.match(place.partition("/plugins/")[2]))
    module = _QT_MODULE.search(place)
    return module is None or module[1] in QT_MODULES

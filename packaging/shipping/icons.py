"""Draws the application's icon, from its one SVG, in the forms that Windows and macOS need."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SOURCE = Path(__file__).resolve().parents[2] / "resources" / "icons" / "gaitstudio.svg"
WINDOWS_SIZES = (256, 64, 48, 40, 32, 24, 20, 16)
MAC_SIZES = (1024, 512, 256, 128, 64, 32)
MAC_MARGIN = 0.07  # of the width, on each side; without it the icon is larger than its neighbours in the Dock


def write_icons(folder: Path) -> tuple[Path, Path]:
    """The .ico and the .icns. Each size is drawn afresh, so that the small ones stay sharp."""
    folder.mkdir(parents=True, exist_ok=True)
    ico, icns = folder / "gaitstudio.ico", folder / "gaitstudio.icns"
    largest, *others = (_draw(size, 0.0) for size in WINDOWS_SIZES)
    largest.save(ico, sizes=[(size, size) for size in WINDOWS_SIZES], append_images=others)
    largest, *others = (_draw(size, MAC_MARGIN) for size in MAC_SIZES)
    largest.save(icns, append_images=others)
    return ico, icns


def _draw(size: int, margin: float) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    start, width = size * margin, size * (1 - 2 * margin)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter, QRectF(start, start, width, width))
    plain = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (size, size), bytes(plain.constBits()))

"""The contact plots as a PNG or an SVG."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QRect, QRectF, QSize
from PySide6.QtGui import QColor, QFont, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from gaitstudio.errors import GaitError
from gaitstudio.formats.safe_write import write_file
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.chart import Chart, write

PNG_SCALE = 2
CAPTION = 22
SVG_DOTS_PER_INCH = 72  # a point is then a pixel, so the text keeps its size


def save_picture(chart: Chart, font: QFont, path: Path) -> None:
    size = QSize(chart.axis.gutter + chart.axis.width, int(chart.height) + CAPTION)
    content = QBuffer()
    content.open(QIODevice.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the tiny profile cannot clip
        drawing.setOutputDevice(content)
        drawing.setSize(size)
        drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
        drawing.setResolution(SVG_DOTS_PER_INCH)
        drawing.setTitle("Contacts")
        _paint(drawing, chart, font, size, 1)
    elif path.suffix.lower() == ".png":
        image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
        _paint(image, chart, font, size, PNG_SCALE)
        image.save(content, "PNG")  # type: ignore[call-overload]
    else:
        raise GaitError(f"{path.name}: the plots can be saved as .png or .svg. Change the name's ending.")
    write_file(path, bytes(content.data().data()))


def _paint(device: QPaintDevice, chart: Chart, font: QFont, size: QSize, scale: int) -> None:
    with QPainter(device) as painter:
        painter.setFont(font)
        painter.scale(scale, scale)
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.BASE))
        for x in chart.axis.x(chart.axis.ticks(60)).tolist():
            painter.fillRect(QRectF(chart.axis.gutter + int(x), 0, 1, chart.height), QColor(theme.GRID))
        chart.draw(painter)
        chart.draw_frame_numbers(painter)
        painter.fillRect(QRectF(0, chart.height, size.width(), CAPTION), QColor(theme.PANEL))
        write(painter, QRectF(8, chart.height, size.width() - 16, CAPTION), chart.summary, theme.TEXT_DIM)

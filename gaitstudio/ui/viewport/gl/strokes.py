"""Draws a sketch. Lines and markers are quads that smooth their own edges: core profiles have no wide lines."""

from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter

from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.gl.objects import Program, Texture, Vertices
from gaitstudio.ui.viewport.labels import label_corners
from gaitstudio.ui.viewport.sketch import Label, Layer, Sketch

MAX_CACHED_LABELS = 200
LIFT = 0.006  # of the distance to the eye: what lies on a surface is drawn this much before it

_COMMON = """
uniform mat4 view;
uniform vec4 eye;  // a point, or for an orthographic view a step towards it
uniform vec3 screen;  // the size in pixels, and how many device pixels each has
vec4 lifted(vec3 point) { return view * vec4(point + (eye.xyz - point * eye.w) * LIFT, 1.0); }
vec2 corner() {
    int index = gl_VertexID % 6;
    index -= index > 2 ? 2 : 0;
    return vec2(index & 1, index >> 1) * 2.0 - 1.0;
}
""".replace("LIFT", str(LIFT))
_FILL = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
out vec4 shade;
void main() { gl_Position = lifted(position); shade = colour; }
"""
_PLAIN = "in vec4 shade; out vec4 pixel; void main() { pixel = shade; }"
_LINE_VERTEX = """
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec4 colour;
layout(location = 3) in float width;
uniform float near;
flat out vec4 shade;
noperspective out vec2 across;  // device pixels from the middle, and to the edge
void main() {
    vec4 a = lifted(start), b = lifted(end);
    bool hidden = a.w < near && b.w < near;
    if (a.w < near) a = mix(a, b, (near - a.w) / (b.w - a.w));
    if (b.w < near) b = mix(b, a, (near - b.w) / (a.w - b.w));
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * screen.xy + 1e-9);
    vec2 side = corner();
    float reach = width * 0.5 + 0.5 / screen.z;
    vec4 point = side.x < 0.0 ? a : b;
    point.xy += vec2(-along.y, along.x) * side.y * reach * 2.0 / screen.xy * point.w;
    gl_Position = hidden ? vec4(2.0, 2.0, 2.0, 1.0) : point;
    shade = colour;
    across = vec2(side.y, 1.0) * reach * screen.z;
}
"""
_LINE = """
flat in vec4 shade;
noperspective in vec2 across;
out vec4 pixel;
void main() { pixel = vec4(shade.rgb, shade.a * clamp(across.y - abs(across.x), 0.0, 1.0)); }
"""
_MARK_VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
layout(location = 2) in vec2 form;  // size and shape
flat out vec4 shade;
flat out vec3 style;
out vec2 offset;
void main() {
    offset = corner() * (form.x * 0.7 + 2.5);
    gl_Position = view * vec4(position, 1.0);
    gl_Position.xy += offset * 2.0 / screen.xy * gl_Position.w;
    shade = colour;
    style = vec3(form, screen.z);
}
"""
_MARK = """
flat in vec4 shade;
flat in vec3 style;
in vec2 offset;
out vec4 pixel;
void main() {
    vec2 p = abs(offset);
    float r = style.x * 0.5;
    float outside = style.y < 0.5 ? length(p) - r : style.y < 1.5 ? max(p.x, p.y) - r * 0.88
        : style.y < 2.5 ? (p.x + p.y) * 0.7071 - r * 0.85 : abs(length(p) - r + 1.0) - 1.0;
    float body = clamp(0.5 - outside * style.z, 0.0, 1.0), rim = clamp(0.5 - (outside - 1.3) * style.z, 0.0, 1.0);
    pixel = vec4(mix(vec3(0.07), shade.rgb, body), shade.a * max(body, rim * 0.75));
}
"""
_TEXT_VERTEX = """
uniform vec4 box;  // left, top, width and height, as shares of the view
out vec2 at;
void main() {
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4((box.xy + at * box.zw) * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
"""
_TEXT = "uniform sampler2D image; in vec2 at; out vec4 pixel; void main() { pixel = texture(image, at); }"


class StrokePainter:
    def __init__(self) -> None:
        self._fills = Program(_COMMON + _FILL, _PLAIN), Vertices((3, 4))
        self._lines = Program(_COMMON + _LINE_VERTEX, _LINE), Vertices((3, 3, 4, 1))
        self._marks = Program(_COMMON + _MARK_VERTEX, _MARK), Vertices((3, 4, 2))
        self._text = Program(_TEXT_VERTEX, _TEXT), Vertices(())
        self._images: dict[tuple[str, str, bool, float], Texture] = {}

    def draw_layer(self, layer: Layer, camera: Camera, ratio: float) -> None:
        if layer.fills:
            _draw(*self._fills, np.concatenate(layer.fills), camera, ratio)
        if layer.lines:
            _draw(*self._lines, np.repeat(np.concatenate(layer.lines), 6, axis=0), camera, ratio)

    def draw_marks(self, sketch: Sketch, camera: Camera, ratio: float) -> None:
        """The markers, and then the labels."""
        if sketch.marks:
            _draw(*self._marks, np.repeat(np.concatenate(sketch.marks), 6, axis=0), camera, ratio)
        program, quad = self._text
        screen = np.round(np.array([camera.width, camera.height]) * ratio)
        # The last come first: the tools that draw later are the more particular. Bare letters belong to their marks.
        shown = [(label, (camera.project(label.point) + label.offset) * ratio) for label in reversed(sketch.labels)]
        shown = [(label, middle) for label, middle in shown if ((middle > 0) & (middle < screen)).all()]
        shown = sorted(shown, key=lambda each: each[0].boxed)[:MAX_CACHED_LABELS]
        sizes = np.array([self._image(label, ratio).size for label, _ in shown]).reshape(-1, 2)
        middles, bare = np.array([middle for _, middle in shown]), sum(not label.boxed for label, _ in shown)
        corners = np.round(middles.reshape(-1, 2) - sizes / 2)
        corners[bare:] = label_corners(middles[bare:], sizes[bare:], screen)
        for (label, _), corner, size in zip(shown, corners, sizes, strict=True):
            if np.isfinite(corner).all():
                self._image(label, ratio).bind(0)
                program.use(image=0, box=(*(corner / screen), *(size / screen)))
                quad.draw_quad()

    def _image(self, label: Label, ratio: float) -> Texture:
        key = label.text, label.colour, label.boxed, ratio
        if key not in self._images:
            if len(self._images) >= MAX_CACHED_LABELS:
                self._images.pop(next(iter(self._images))).destroy()
            image = _label_image(label, ratio).convertToFormat(QImage.Format.Format_RGBA8888)
            self._images[key] = Texture(np.array(image.constBits()).reshape(image.height(), image.width(), 4))
        return self._images[key]

    def destroy(self) -> None:
        for program, vertices in (self._fills, self._lines, self._marks, self._text):
            program.destroy()
            vertices.destroy()
        for texture in self._images.values():
            texture.destroy()


def _draw(program: Program, vertices: Vertices, rows: np.ndarray, camera: Camera, ratio: float) -> None:
    if not len(rows):
        return
    eye = (*(camera.axes[2] * camera.distance), 0.0) if camera.orthographic else (*camera.eye, 1.0)
    program.use(view=camera.matrix, eye=eye, screen=(camera.width, camera.height, ratio), near=camera.near)
    vertices.fill(rows)
    vertices.draw()


def _label_image(label: Label, ratio: float) -> QImage:
    font = QFont()
    font.setPixelSize(11 if label.boxed else 10)
    font.setBold(not label.boxed)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(label.text, Qt.TextElideMode.ElideMiddle, 480)
    box = QRectF(0, 0, ceil(metrics.horizontalAdvance(text)) + 12, ceil(metrics.height()) + 5)
    image = QImage(ceil(box.width() * ratio), ceil(box.height() * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if label.boxed:
        backing = QColor(colours.LABEL_BOX)
        backing.setAlphaF(0.82)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 4, 4)
    painter.setFont(font)
    painter.setPen(QColor(label.colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.end()
    return image

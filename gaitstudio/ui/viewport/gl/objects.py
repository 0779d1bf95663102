"""Programs, vertex arrays and data textures that take numpy arrays. They need their context to be current."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QMatrix4x4, QOpenGLContext
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLShader,
    QOpenGLShaderProgram,
    QOpenGLTexture,
    QOpenGLVertexArrayObject,
)
from shiboken6 import VoidPtr

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, Ints

# OpenGL's own numbers, which Qt does not export.
TRIANGLES, TRIANGLE_STRIP = 0x0004, 0x0005
FLOAT, UNSIGNED_INT = 0x1406, 0x1405
DEPTH_TEST, BLEND, CULL_FACE = 0x0B71, 0x0BE2, 0x0B44
COLOUR_BIT, DEPTH_BIT = 0x4000, 0x0100
ZERO, ONE, SRC_ALPHA, ONE_MINUS_SRC_ALPHA = 0, 1, 0x0302, 0x0303
LEQUAL, LINEAR, NEAREST = 0x0203, 0x2601, 0x2600
FRAMEBUFFER, READ_FRAMEBUFFER = 0x8D40, 0x8CA8
TEXTURE_2D, TEXTURE0, TEXTURE_MAG_FILTER, TEXTURE_MIN_FILTER = 0x0DE1, 0x84C0, 0x2800, 0x2801
RENDERER = 0x1F01

TABLE_WIDTH = 1024  # texels: the widest texture that every driver must take


def functions() -> Any:
    return QOpenGLContext.currentContext().extraFunctions()


class Program:
    def __init__(self, vertex: str, fragment: str) -> None:
        self._program = program = QOpenGLShaderProgram()
        self._locations: dict[str, int] = {}
        kinds = QOpenGLShader.ShaderTypeBit
        if not (
            program.addCacheableShaderFromSourceCode(kinds.Vertex, "#version 330 core\n" + vertex)
            and program.addCacheableShaderFromSourceCode(kinds.Fragment, "#version 330 core\n" + fragment)
            and program.link()
        ):
            raise GaitError(f"The graphics driver refused a shader. Update the driver. ({program.log().strip()})")

    def use(self, **uniforms: Any) -> None:
        """An int is a texture unit; a sequence is a vector, or a 4 by 4 matrix."""
        program, gl = self._program, functions()
        program.bind()
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = program.uniformLocation(name)
            location = self._locations[name]
            if isinstance(value, int):
                gl.glUniform1i(location, value)
                continue
            numbers = np.ravel(value).tolist()
            if len(numbers) == 16:
                program.setUniformValue(location, QMatrix4x4(*numbers))
            else:
                getattr(gl, f"glUniform{len(numbers)}f")(location, *numbers)


class Vertices:
    """Rows of floats, cut into attributes of the given widths."""

    def __init__(self, widths: Sequence[int]) -> None:
        self._array = QOpenGLVertexArrayObject()
        self._rows = QOpenGLBuffer(QOpenGLBuffer.Type.VertexBuffer)
        self._triangles = QOpenGLBuffer(QOpenGLBuffer.Type.IndexBuffer)
        self._count = 0
        self._array.create()
        self._rows.create()
        self._array.bind()
        self._rows.bind()
        gl, offset = functions(), 0
        for location, width in enumerate(widths):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, width, FLOAT, False, 4 * sum(widths), VoidPtr(4 * offset))
            offset += width

    def fill(self, rows: Floats, triangles: Ints | None = None) -> None:
        self._array.bind()
        _upload(self._rows, rows.astype(np.float32, copy=False).tobytes())
        self._count = len(rows)
        if triangles is not None:
            self._triangles.create()
            _upload(self._triangles, triangles.astype(np.uint32).tobytes())
            self._count = triangles.size

    def draw(self) -> None:
        self._array.bind()
        if self._triangles.isCreated():
            functions().glDrawElements(TRIANGLES, self._count, UNSIGNED_INT, VoidPtr(0))
        else:
            functions().glDrawArrays(TRIANGLES, 0, self._count)

    def draw_quad(self) -> None:
        """Four corners that the shader makes from their numbers."""
        self._array.bind()
        functions().glDrawArrays(TRIANGLE_STRIP, 0, 4)

    def destroy(self) -> None:
        self._array.destroy()
        self._rows.destroy()
        self._triangles.destroy()


def _upload(buffer: QOpenGLBuffer, content: bytes) -> None:
    buffer.bind()
    buffer.allocate(content, len(content))


class Table:
    """Any number of vec4 for a shader to look up. Uniforms would limit the number of joints."""

    def __init__(self, texels: int) -> None:
        self._texels = np.zeros((-(-max(texels, 1) // TABLE_WIDTH) * TABLE_WIDTH, 4), np.float32)
        self._texture = texture = QOpenGLTexture(QOpenGLTexture.Target.Target2D)
        texture.setFormat(QOpenGLTexture.TextureFormat.RGBA32F)
        texture.setSize(TABLE_WIDTH, len(self._texels) // TABLE_WIDTH)
        texture.setMipLevels(1)
        texture.setMinMagFilters(QOpenGLTexture.Filter.Nearest, QOpenGLTexture.Filter.Nearest)
        texture.allocateStorage()

    def fill(self, values: Floats) -> None:
        self._texels[: values.size // 4] = values.reshape(-1, 4)
        pointer: Any = VoidPtr(self._texels.ctypes.data)
        self._texture.setData(QOpenGLTexture.PixelFormat.RGBA, QOpenGLTexture.PixelType.Float32, pointer)

    def bind(self, unit: int) -> None:
        self._texture.bind(unit)

    def destroy(self) -> None:
        self._texture.destroy()

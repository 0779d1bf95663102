"""Programs, vertex arrays and textures that take numpy arrays. They need their context to be current."""

from collections.abc import Sequence
from ctypes import c_void_p
from typing import Any

import numpy as np
from OpenGL import GL
from OpenGL.GL.shaders import compileProgram, compileShader

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.skin import Wrap

WORK_UNIT = 7  # textures are filled on a unit that no shader reads
TABLE_WIDTH = 1024  # texels: the widest texture that every driver must take
_VERSION = "#version 330 core\n"


class Program:
    def __init__(self, vertex: str, fragment: str) -> None:
        self._locations: dict[str, int] = {}
        self._values: dict[str, object] = {}  # a program keeps its uniforms, and most are the same on every frame
        try:
            self._id = compileProgram(
                compileShader(_VERSION + vertex, GL.GL_VERTEX_SHADER),
                compileShader(_VERSION + fragment, GL.GL_FRAGMENT_SHADER),
                validate=False,  # which would judge by whatever is bound now
            )
        except RuntimeError as error:
            raise GaitError(f"The graphics driver refused a shader. Update the driver. ({error.args[0]})") from error

    def use(self, **uniforms: Any) -> None:
        """An int is a texture unit; a sequence is a vector, or a 4 by 4 matrix."""
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name)
            location, numbers = self._locations[name], value if isinstance(value, int) else np.ravel(value).tolist()
            if self._values.get(name) == numbers:
                continue
            self._values[name] = numbers
            if isinstance(numbers, int):
                GL.glUniform1i(location, numbers)
            elif len(numbers) == 16:
                GL.glUniformMatrix4fv(location, 1, True, np.array(numbers, np.float32).data)
            else:
                getattr(GL, f"glUniform{len(numbers)}f")(location, *numbers)

    def destroy(self) -> None:
        GL.glDeleteProgram(self._id)


class Vertices:
    """Rows of floats, cut into attributes of the given widths."""

    def __init__(self, widths: Sequence[int]) -> None:
        self._array, self._buffers = GL.glGenVertexArrays(1), GL.glGenBuffers(2)
        self._count, self._indexed = 0, False
        self._bind()
        for location, width in enumerate(widths):
            offset = c_void_p(4 * sum(widths[:location]))
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribPointer(location, width, GL.GL_FLOAT, False, 4 * sum(widths), offset)

    def fill(self, rows: Floats, triangles: Ints | None = None) -> None:
        self._bind()
        GL.glBufferData(GL.GL_ARRAY_BUFFER, np.ascontiguousarray(rows, np.float32), GL.GL_STATIC_DRAW)
        self._count, self._indexed = (len(rows), False) if triangles is None else (triangles.size, True)
        if triangles is not None:
            GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._buffers[1])
            GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, np.ascontiguousarray(triangles, np.uint32), GL.GL_STATIC_DRAW)

    def draw(self) -> None:
        GL.glBindVertexArray(self._array)
        if self._indexed:
            GL.glDrawElements(GL.GL_TRIANGLES, self._count, GL.GL_UNSIGNED_INT, None)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, self._count)

    def draw_triangles(self, rows: slice) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawElements(GL.GL_TRIANGLES, 3 * (rows.stop - rows.start), GL.GL_UNSIGNED_INT, c_void_p(12 * rows.start))

    def draw_pieces(self, pieces: Ints) -> None:
        """In this order. Each of the (pieces, 2) is the start and stop of some triangles that have no indices."""
        if len(pieces):
            firsts, stops = (3 * pieces.T).astype(np.int32, order="C")
            GL.glBindVertexArray(self._array)
            GL.glMultiDrawArrays(GL.GL_TRIANGLES, firsts, stops - firsts, len(pieces))

    def refill(self, rows: Floats) -> None:
        """The triangles stay."""
        self._bind()
        GL.glBufferData(GL.GL_ARRAY_BUFFER, np.ascontiguousarray(rows, np.float32), GL.GL_DYNAMIC_DRAW)

    def draw_quad(self) -> None:
        """Four corners that the shader makes from their numbers."""
        GL.glBindVertexArray(self._array)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)

    def destroy(self) -> None:
        GL.glDeleteVertexArrays(1, [self._array])
        GL.glDeleteBuffers(2, self._buffers)

    def _bind(self) -> None:
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffers[0])


class Texture:
    """Made from (height, width, 4) bytes or float32."""

    def __init__(self, texels: np.ndarray) -> None:
        self._id = GL.glGenTextures(1)
        self.size = texels.shape[1], texels.shape[0]
        self.fill(texels)
        for setting in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, setting, GL.GL_NEAREST)

    def fill(self, texels: Any) -> None:
        stored, given = (GL.GL_RGBA8, GL.GL_UNSIGNED_BYTE) if texels.dtype == np.uint8 else (GL.GL_RGBA32F, GL.GL_FLOAT)
        self.bind(WORK_UNIT)
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, stored, *self.size, 0, GL.GL_RGBA, given, texels)

    def smooth(self, wrap: tuple[Wrap, Wrap]) -> None:
        """Filter the texture, as suits a picture and not a table."""
        self.bind(WORK_UNIT)
        GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
        modes = {Wrap.REPEAT: GL.GL_REPEAT, Wrap.CLAMP: GL.GL_CLAMP_TO_EDGE, Wrap.MIRROR: GL.GL_MIRRORED_REPEAT}
        for setting, value in (
            (GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_NEAREST),
            (GL.GL_TEXTURE_MAG_FILTER, GL.GL_LINEAR),
            (GL.GL_TEXTURE_WRAP_S, modes[wrap[0]]),
            (GL.GL_TEXTURE_WRAP_T, modes[wrap[1]]),
        ):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, setting, value)

    def bind(self, unit: int) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._id)

    def destroy(self) -> None:
        GL.glDeleteTextures(1, [self._id])


def bind_filtered(texture: int, unit: int, level: int = 0) -> None:
    """Bind a framebuffer's texture, to be read between texels. Choosing the `level` in a shader is slow in software."""
    GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_BASE_LEVEL, level)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAG_FILTER, GL.GL_LINEAR)


def table_texels(values: Floats) -> Floats:
    """Any number of vec4, as a texture for a shader to look up. Uniforms would limit the number of joints."""
    return np.resize(values.astype(np.float32), (-(-values.size // (4 * TABLE_WIDTH)), TABLE_WIDTH, 4))

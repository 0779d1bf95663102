"""Darkens corners, the feet of walls and the floor round what stands on it, from the depth of the finished solids."""

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QSize
from PySide6.QtOpenGL import QOpenGLFramebufferObject

from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.gl.objects import Program, Vertices, bind_filtered

RADIUS_SHARE = 0.3  # of the character's size
DARKNESS = 0.55

_SCREEN = """
out vec2 at;
void main() {
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(at * 2.0 - 1.0, 0.0, 1.0);
}
"""
_MEASURE = """
uniform sampler2D depth;
uniform mat4 unview;  // from clip space to the camera's own axes
uniform float radius;
out vec4 pixel;
const int TAPS = 12;
vec3 place(ivec2 texel, ivec2 size) {
    float z = texelFetch(depth, clamp(texel, ivec2(0), size - 1), 0).r;
    vec4 point = unview * vec4(vec3((vec2(texel) + 0.5) / vec2(size), z) * 2.0 - 1.0, 1.0);
    return point.xyz / point.w;
}
vec3 slope(ivec2 texel, ivec2 step, ivec2 size, vec3 here) {  // to the side that is on the same surface
    vec3 on = place(texel + step, size) - here, back = here - place(texel - step, size);
    return abs(on.z) < abs(back.z) ? on : back;
}
void main() {
    ivec2 size = textureSize(depth, 0), cell = ivec2(gl_FragCoord.xy), texel = min(cell * 2, size - 1);
    float z = texelFetch(depth, texel, 0).r, hidden = 0.0;
    if (z < 1.0) {
        vec3 here = place(texel, size);
        vec3 n = normalize(cross(slope(texel, ivec2(2, 0), size, here), slope(texel, ivec2(0, 2), size, here)));
        float w = (unview * vec4(0.0, 0.0, z * 2.0 - 1.0, 1.0)).w;
        float reach = min(radius * w / unview[1][1] * float(size.y) * 0.5, float(size.y) * 0.12);
        // The taps are turned differently in each pixel of a square of sixteen, over which the result is averaged.
        float turn = (float(((cell.x & 3) * 4 + (cell.y & 3)) * 7 % 16) + 0.5) / 16.0;
        for (int tap = 0; tap < TAPS; tap++) {
            float angle = float(tap) * 2.39996 + turn * 6.28319, share = (float(tap) + fract(turn * 5.0)) / float(TAPS);
            vec3 way = place(texel + ivec2(vec2(cos(angle), sin(angle)) * (2.0 + reach * share)), size) - here;
            float far = length(way) + 1e-9;
            hidden += max(dot(n, way) / far - 0.12, 0.0) * clamp(2.0 - far / radius * 1.5, 0.0, 1.0);
        }
    }
    pixel = vec4(min(hidden * 2.2 / float(TAPS), 1.0));
}
"""
_DARKEN = f"""
uniform sampler2D hidden;
in vec2 at;
out vec4 pixel;
void main() {{
    vec2 d = 1.0 / vec2(textureSize(hidden, 0));
    float sum = texture(hidden, at + d).r + texture(hidden, at - d).r
        + texture(hidden, at + vec2(d.x, -d.y)).r + texture(hidden, at + vec2(-d.x, d.y)).r;
    pixel = vec4(0.0, 0.0, 0.0, sum * 0.25 * {DARKNESS});
}}
"""


class OcclusionPainter:
    def __init__(self) -> None:
        self._measure, self._darken, self._quad = Program(_SCREEN, _MEASURE), Program(_SCREEN, _DARKEN), Vertices(())
        self._depth, self._copy = GL.glGenTextures(1), GL.glGenFramebuffers(1)
        self._size = QSize()
        self._hidden: QOpenGLFramebufferObject | None = None  # at half the size

    def draw(self, framebuffer: int, size: QSize, camera: Camera, character_size: float) -> None:
        """Leaves the framebuffer bound, with blending on."""
        hidden, whole = self._resized(size), (0, 0, size.width(), size.height())
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._copy)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, framebuffer)
        GL.glBlitFramebuffer(*whole, *whole, GL.GL_DEPTH_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, hidden.handle())
        GL.glViewport(0, 0, hidden.width(), hidden.height())
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_BLEND)
        own = np.eye(4)
        own[:3, :3], own[:3, 3] = camera.axes.T, camera.eye
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._depth)
        self._measure.use(depth=0, unview=np.linalg.inv(camera.matrix @ own), radius=RADIUS_SHARE * character_size)
        self._quad.draw_quad()
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glViewport(*whole)
        GL.glEnable(GL.GL_BLEND)
        bind_filtered(hidden.texture(), 0)
        self._darken.use(hidden=0)
        self._quad.draw_quad()
        GL.glEnable(GL.GL_DEPTH_TEST)

    def _resized(self, size: QSize) -> QOpenGLFramebufferObject:
        if self._hidden is None or size != self._size:
            self._size, width, height = size, size.width(), size.height()
            self._hidden = QOpenGLFramebufferObject((width + 1) // 2, (height + 1) // 2)
            GL.glActiveTexture(GL.GL_TEXTURE0)
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._depth)
            kind = GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT
            # Stored as the framebuffer's depth is, or that could not be copied into it.
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_DEPTH24_STENCIL8, width, height, 0, *kind, None)
            for setting in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, setting, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._copy)
            GL.glFramebufferTexture2D(
                GL.GL_FRAMEBUFFER, GL.GL_DEPTH_STENCIL_ATTACHMENT, GL.GL_TEXTURE_2D, self._depth, 0
            )
            GL.glDrawBuffer(GL.GL_NONE)
            GL.glReadBuffer(GL.GL_NONE)
        return self._hidden

    def destroy(self) -> None:
        for part in (self._measure, self._darken, self._quad):
            part.destroy()
        GL.glDeleteTextures(1, [self._depth])
        GL.glDeleteFramebuffers(1, [self._copy])
        self._hidden = None

"""Draws the floor with its grid, and casts the actors' shadows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from OpenGL import GL
from PySide6.QtOpenGL import QOpenGLFramebufferObject

from gaitstudio.maths.arrays import UP, Floats, cross, unit
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.gl.objects import Program, Vertices, bind_filtered
from gaitstudio.ui.viewport.moment import Moment, grid_cell
from gaitstudio.ui.viewport.sketch import Rgba, rgba

SUN = unit(np.array([-0.26, -0.17, 1.0]))  # high, so that the shadow stays near the feet
SHADOW_PIXELS = 112  # few, so that filtering softens the edge
MAX_SHADOW_DOUBLINGS = 4  # of the mask's side, for actors who stand apart. Beyond that their shadows grow softer
SMOOTH_DOUBLINGS = 2  # more of them, which are averaged away again so that no pixels show
SHADOW_DARKNESS = 0.42
SHADOW_REACH_SHARE = 0.45  # of the character's size, above and below his feet; it has faded by twice that
MASK_UNIT = 3

_QUAD = """
uniform mat4 view, plane;  // `plane` takes the square from -1 to 1 into the world
out vec2 square;
void main() {
    square = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = view * plane * vec4(square, 0.0, 1.0);
    gl_Position.z = DEPTH;
}
"""
GRID = """
float grid(vec2 cells) {
    vec2 step = fwidth(cells) + 1e-9;
    vec2 line = clamp(1.0 - abs(fract(cells - 0.5) - 0.5) / step, 0.0, 1.0) * clamp(1.1 - 6.0 * step, 0.0, 1.0);
    return max(line.x, line.y);
}
"""
_FLOOR = """
uniform vec3 sky, floor_colour, line_colour, cells;  // cells: the middle's place in the grid, and the radius
uniform float lines;
in vec2 square;
out vec4 pixel;
void main() {
    float near = max(1.0 - dot(square, square), 0.0);
    near *= near;
    vec2 place = cells.xy + square * cells.z;
    float line = max(grid(place) * 0.45, grid(place * 0.2)) * lines;
    pixel = vec4(mix(sky, mix(floor_colour, line_colour, line), near * near), 1.0);
}
"""
SHADE = """
uniform sampler2D shadow;  // red is how much of it there is, and green that times the level of its actor's floor
vec2 shade(vec2 square) {
    vec2 at = square * 0.5 + 0.5;
    float d = 1.1 / float(textureSize(shadow, 0).x);
    return 0.25 * (texture(shadow, at + vec2(d, 0.4 * d)) + texture(shadow, at - vec2(d, 0.4 * d))
        + texture(shadow, at + vec2(-0.4 * d, d)) + texture(shadow, at + vec2(0.4 * d, -d))).rg;
}
"""
_SHADOW = f"""
in vec2 square;
out vec4 pixel;
void main() {{ pixel = vec4(0, 0, 0, {SHADOW_DARKNESS} * shade(square).x); }}
"""


def _in_daylight(moment: Moment) -> bool:
    """A set is shown under a sky once the grid is off, as in a playblast."""
    return bool(moment.terrains) and moment.display.terrain and not moment.display.grid


def sky_colour(moment: Moment) -> Rgba:
    return rgba(colours.DAY_SKY if _in_daylight(moment) else colours.SKY)


class GroundPainter:
    def __init__(self) -> None:
        # The floor is a backdrop: it hides nothing, so that a foot that sinks can still be seen.
        self._floor = Program(_QUAD.replace("DEPTH", "gl_Position.w * 0.999999"), GRID + _FLOOR)
        self._shadow = Program(_QUAD.replace("DEPTH", "gl_Position.w * 0.999999"), SHADE + _SHADOW)
        self._quad = Vertices(())
        self._coarse = 0
        self._floors = 0.0, 1.0  # the heights that levels 0 and 1 stand for
        self._mask = QOpenGLFramebufferObject(SHADOW_PIXELS, SHADOW_PIXELS)
        self._sun: Floats | None = None  # from the world to the mask's square, while there is a shadow

    def cast_shadow(
        self, actors: list[Moment], draw_outline: Callable[[Floats, Floats], None] | None, smooth: bool
    ) -> None:
        """Draws into a framebuffer of its own, and leaves that bound. `draw_outline` gets each actor's level too."""
        self._sun, moment = None, actors[0]
        if draw_outline is None:
            return
        normal = moment.footing[1]
        light = SUN if normal[2] > 0.8 else normal
        across = unit(cross(np.array([0.1, 1.0, 0.03]), light))
        axes = np.array([across, cross(light, across), light])
        seen = [each.hull @ axes.T for each in actors]
        low, high = np.min([each.min(axis=0) for each in seen], 0), np.max([each.max(axis=0) for each in seen], 0)
        half, own = ((extent / 2 + 0.15 * moment.size) for extent in (high - low, np.ptp(seen[0], axis=0)))
        doublings = int(np.ceil(np.log2(half[:2].max() / own[:2].max())))
        self._coarse = min(SMOOTH_DOUBLINGS * smooth, max(MAX_SHADOW_DOUBLINGS - doublings, smooth))
        pixels = SHADOW_PIXELS << min(doublings + self._coarse, MAX_SHADOW_DOUBLINGS)
        if self._mask.width() != pixels:
            self._mask = QOpenGLFramebufferObject(pixels, pixels)
        self._sun = np.eye(4)
        self._sun[:3, :3], self._sun[:3, 3] = axes / half[:, None], -(low + high) / 2 / half
        bind_filtered(self._mask.texture(), MASK_UNIT)  # only the level that is read can be drawn into
        self._mask.bind()
        GL.glViewport(0, 0, pixels, pixels)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        feet = np.array([each.hull[:, 2].min() for each in actors])
        self._floors = float(feet.min()), float(feet.max()) + moment.size
        draw_outline(self._sun, np.interp(feet, self._floors, (0, 1)))
        if self._coarse:
            bind_filtered(self._mask.texture(), MASK_UNIT)
            GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAX_LEVEL, self._coarse)
            GL.glGenerateMipmap(GL.GL_TEXTURE_2D)

    def shadow_uniforms(self, moment: Moment) -> dict[str, Any]:
        """Binds the shadows, for a surface that takes them."""
        bind_filtered(self._mask.texture(), MASK_UNIT, self._coarse)
        return {
            "shadow": MASK_UNIT,
            "sun": np.eye(4) if self._sun is None else self._sun,
            "darkness": 0.0 if self._sun is None else SHADOW_DARKNESS,
            "floors": (*self._floors, SHADOW_REACH_SHARE * moment.size, 0.0),
        }

    def draw_floor(self, moment: Moment) -> None:
        """A pool of light that fades into the sky. Seen exactly edge on, it becomes a wall behind the character."""
        camera, cell = moment.camera, grid_cell(moment.size)
        edge_on = camera.orthographic and abs(camera.pitch) < 0.01
        axes = camera.axes[:2] if edge_on else np.eye(3)[:2]
        origin = UP * moment.floor
        middle = axes @ (camera.target - origin)
        radius = max(
            camera.distance * camera.tan_half_fov * max(camera.width / camera.height, 1.5) * 3.4, 4 * moment.size
        )
        while radius > 150 * cell:
            cell *= 5
        plane = np.eye(4)
        plane[:3, :2], plane[:3, 3] = axes.T * radius, origin + middle @ axes
        self._floor.use(
            view=camera.matrix,
            plane=plane,
            sky=sky_colour(moment)[:3],
            floor_colour=rgba(colours.DAY_FLOOR if _in_daylight(moment) else colours.FLOOR)[:3],
            line_colour=rgba(colours.GRID)[:3],
            cells=(*(middle / cell % 5), radius / cell),
            lines=float(moment.display.grid),
        )
        self._quad.draw_quad()

    def draw_shadow(self, moment: Moment) -> None:
        """Draw the shadow on the plane that the character stands on."""
        if self._sun is None:
            return
        point, normal = moment.footing
        onto_plane = self._sun.copy()
        onto_plane[2] = *normal, -float(normal @ point)
        self._shadow.use(view=moment.camera.matrix, plane=np.linalg.inv(onto_plane), **self.shadow_uniforms(moment))
        self._quad.draw_quad()

    def destroy(self) -> None:
        for part in (self._floor, self._shadow, self._quad):
            part.destroy()

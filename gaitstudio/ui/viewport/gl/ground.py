"""Draws the floor with its grid, the terrain, and the actors' shadows on them."""

from collections.abc import Callable

import numpy as np
from OpenGL import GL
from PySide6.QtOpenGL import QOpenGLFramebufferObject

from gaitstudio.maths.arrays import UP, Floats, cross, unit
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.camera import TAN_HALF_FOV
from gaitstudio.ui.viewport.gl.objects import Program, Vertices
from gaitstudio.ui.viewport.moment import Moment, grid_cell
from gaitstudio.ui.viewport.sketch import rgba
from gaitstudio.ui.viewport.terrain_mesh import TerrainMesh

SUN = unit(np.array([-0.26, -0.17, 1.0]))  # high, so that the shadow stays near the feet
SHADOW_PIXELS = 112  # few, so that filtering softens the edge
MAX_SHADOW_DOUBLINGS = 4  # of the mask's side, for actors who stand apart. Beyond that their shadows grow softer
SHADOW_DARKNESS = 0.42

_QUAD = """
uniform mat4 view, plane;  // `plane` takes the square from -1 to 1 into the world
out vec2 square;
void main() {
    square = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = view * plane * vec4(square, 0.0, 1.0);
    gl_Position.z = DEPTH;
}
"""
_GRID = """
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
_SHADE = """
uniform sampler2D shadow;
float shade(vec2 square) {
    vec2 at = square * 0.5 + 0.5;
    float d = 1.1 / float(textureSize(shadow, 0).x);
    return 0.25 * (textureLod(shadow, at + vec2(d, 0.4 * d), 0.0).r + textureLod(shadow, at - vec2(d, 0.4 * d), 0.0).r
        + textureLod(shadow, at + vec2(-0.4 * d, d), 0.0).r + textureLod(shadow, at + vec2(0.4 * d, -d), 0.0).r);
}
"""
_SHADOW = f"in vec2 square; out vec4 pixel; void main() {{ pixel = vec4(0, 0, 0, {SHADOW_DARKNESS} * shade(square)); }}"
_TERRAIN_VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 view, model, normals, sun;
uniform vec3 colour, back;
uniform vec2 heights;  // the lowest, and one over the range
uniform float cell;
out vec4 lit;  // the colour, and how much of a shadow it takes: one would only smear down a wall
out vec4 place;  // in the grid, and in the shadow's square
void main() {
    vec4 world = model * vec4(position, 1.0);
    gl_Position = view * world;
    vec3 n = normalize(mat3(normals) * normal);
    n *= n.z < -0.05 || (n.z < 0.05 && dot(n, back) < 0.0) ? -1.0 : 1.0;
    // A low light from the side shows gentle slopes, and height tells one tread from the next.
    float light = 0.22 + 0.30 * n.z + 0.58 * dot(n, vec3(-0.62, -0.66, 0.42));
    float level = 0.86 + 0.36 * (world.z - heights.x) * heights.y;
    level += 0.05 * sin(world.z / cell * 9.0) * step(0.9999, n.z);
    lit = vec4(colour * max(light, 0.22) * level, min(abs(n.z) * 2.0, 1.0));
    place = vec4(world.xy / cell, (sun * world).xy);
}
"""
_TERRAIN = """
uniform float darkness, lines;
in vec4 lit;
in vec4 place;
out vec4 pixel;
void main() {
    float light = 1.0 + 0.10 * lines * grid(place.xy);
    if (max(abs(place.z), abs(place.w)) < 1.0) light *= 1.0 - darkness * lit.a * shade(place.zw);
    pixel = vec4(lit.rgb * light, 1.0);
}
"""


class GroundPainter:
    def __init__(self) -> None:
        # The floor is a backdrop: it hides nothing, so that a foot that sinks can still be seen.
        self._floor = Program(_QUAD.replace("DEPTH", "gl_Position.w * 0.999999"), _GRID + _FLOOR)
        self._shadow = Program(_QUAD.replace("DEPTH", "gl_Position.w * 0.999999"), _SHADE + _SHADOW)
        self._terrain = Program(_TERRAIN_VERTEX, _GRID + _SHADE + _TERRAIN)
        self._quad, self._surface = Vertices(()), Vertices((3, 3))
        self._terrain_mesh: TerrainMesh | None = None
        self._mask = QOpenGLFramebufferObject(SHADOW_PIXELS, SHADOW_PIXELS)
        self._sun: Floats | None = None  # from the world to the mask's square, while there is a shadow

    def cast_shadow(self, moment: Moment, draw_outline: Callable[[Floats], None] | None) -> None:
        """Draws into a framebuffer of its own, and leaves that bound."""
        self._sun = None
        if draw_outline is None:
            return
        normal = moment.footing[1]
        light = SUN if normal[2] > 0.8 else normal
        across = unit(cross(np.array([0.1, 1.0, 0.03]), light))
        axes = np.array([across, cross(light, across), light])
        seen = [each.hull @ axes.T for each in (moment, *moment.others)]
        low, high = np.min([each.min(axis=0) for each in seen], 0), np.max([each.max(axis=0) for each in seen], 0)
        half, own = ((extent / 2 + 0.15 * moment.size) for extent in (high - low, np.ptp(seen[0], axis=0)))
        doublings = int(np.ceil(np.log2(half[:2].max() / own[:2].max())))
        pixels = SHADOW_PIXELS << min(doublings, MAX_SHADOW_DOUBLINGS)
        if self._mask.width() != pixels:
            self._mask = QOpenGLFramebufferObject(pixels, pixels)
        self._sun = np.eye(4)
        self._sun[:3, :3], self._sun[:3, 3] = axes / half[:, None], -(low + high) / 2 / half
        self._mask.bind()
        GL.glViewport(0, 0, pixels, pixels)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        draw_outline(self._sun)

    def draw_terrain(self, moment: Moment, terrain_mesh: TerrainMesh) -> None:
        if terrain_mesh is not self._terrain_mesh:
            self._terrain_mesh = terrain_mesh
            self._surface.fill(terrain_mesh.corners)
        stage, box = moment.stage, moment.terrain_box
        low, high = (0.0, 0.0) if box is None else box[:, 2]
        self._bind_mask()
        self._terrain.use(
            view=moment.camera.matrix,
            model=stage.terrain_matrix,
            normals=np.linalg.pinv(stage.terrain_matrix).T,
            sun=np.eye(4) if self._sun is None else self._sun,
            darkness=0.0 if self._sun is None else SHADOW_DARKNESS,
            shadow=0,
            colour=rgba(colours.TERRAIN)[:3],
            back=moment.camera.axes[2],
            heights=(low, 1 / max(high - low, 0.1 * moment.size)),
            cell=grid_cell(moment.size),
            lines=float(moment.display.grid),
        )
        self._surface.draw()

    def draw_floor(self, moment: Moment) -> None:
        """A pool of light that fades into the sky. Seen exactly edge on, it becomes a wall behind the character."""
        camera, cell = moment.camera, grid_cell(moment.size)
        edge_on = camera.orthographic and abs(camera.pitch) < 0.01
        axes = camera.axes[:2] if edge_on else np.eye(3)[:2]
        origin = UP * moment.floor
        middle = axes @ (camera.target - origin)
        radius = max(camera.distance * TAN_HALF_FOV * max(camera.width / camera.height, 1.5) * 3.4, 4 * moment.size)
        while radius > 150 * cell:
            cell *= 5
        plane = np.eye(4)
        plane[:3, :2], plane[:3, 3] = axes.T * radius, origin + middle @ axes
        self._floor.use(
            view=camera.matrix,
            plane=plane,
            sky=rgba(colours.SKY)[:3],
            floor_colour=rgba(colours.FLOOR)[:3],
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
        self._bind_mask()
        self._shadow.use(view=moment.camera.matrix, plane=np.linalg.inv(onto_plane), shadow=0)
        self._quad.draw_quad()

    def _bind_mask(self) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._mask.texture())
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAG_FILTER, GL.GL_LINEAR)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)

    def destroy(self) -> None:
        for part in (self._floor, self._shadow, self._terrain, self._quad, self._surface):
            part.destroy()

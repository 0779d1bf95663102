"""Draws a skin, or a skeleton's bones, in any pose: lit, as a ghost, or as the shape of its shadow."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, area_normals, unit
from gaitstudio.model.skin import Skin
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.gl.looks import INVISIBLE, SOLID, Look, Looks
from gaitstudio.ui.viewport.gl.objects import TABLE_WIDTH, Program, Texture, Vertices, table_texels
from gaitstudio.ui.viewport.sketch import Rgba, rgba

SHADOW_CELLS = 40  # along the character. A soft shadow hides all finer detail, and triangles are what costs
_NO_GHOST = (0.0, 0.0, 0.0, 0.0)
_LAYOUT = (3, 3, 3, 4, 4, 4)

_SKINNING = f"""
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
layout(location = 3) in vec4 slots;
layout(location = 4) in vec4 weights;
layout(location = 5) in vec4 uvs;
uniform sampler2D table;  // for each slot: three rows of its matrix, and its tint
uniform mat4 view;

vec4 fetch(float slot, int row) {{
    int texel = int(slot) * 4 + row;
    return texelFetch(table, ivec2(texel % {TABLE_WIDTH}, texel / {TABLE_WIDTH}), 0);
}}
vec4 blend(int row) {{
    return mat4(fetch(slots.x, row), fetch(slots.y, row), fetch(slots.z, row), fetch(slots.w, row)) * weights;
}}
"""

# Lit at the vertices, because software OpenGL pays dearly for each pixel.
_LIT = """
uniform vec3 back, key, fill;
uniform vec4 ghost;
out vec4 shade;
#ifdef TEXTURED
uniform mat4 tiling;
uniform vec4 shift;
out vec3 glow;
out vec4 places;  // in the picture of its colour, and in that of its emission
#endif
void main() {
    mat3x4 skin = mat3x4(blend(0), blend(1), blend(2));
    gl_Position = view * vec4(vec4(position, 1.0) * skin, 1.0);
    vec3 n = normalize(vec4(normal, 0.0) * skin + 1e-20);
    n *= dot(n, back) < -0.45 ? -1.0 : 1.0;  // the inside of a cloak
    vec4 tint = blend(3);
    vec3 base = colour * (1.0 - tint.a) + tint.rgb;
    base = base * base + 0.012;
    float edge = pow(1.0 - clamp(dot(n, back), 0.0, 1.0), 3.0);  // a negative base is NaN on graphics cards
    vec3 light = mix(vec3(0.07, 0.065, 0.07), vec3(0.20, 0.23, 0.28), n.z * 0.5 + 0.5)
        + vec3(0.86, 0.80, 0.71) * max(dot(n, key) * 0.9 + 0.1, 0.0)
        + vec3(0.10, 0.13, 0.18) * max(dot(n, fill), 0.0);
    vec3 sheen = vec3(0.07) * pow(max(dot(n, normalize(key + back)), 0.0), 18.0)
        + vec3(0.10, 0.14, 0.20) * edge * (n.z * 0.4 + 0.6);
    shade = ghost.a > 0.0 ? vec4(ghost.rgb * (0.55 + 0.5 * light), ghost.a * (0.7 + 1.5 * edge))
        : vec4(sqrt(base * light + sheen), 1.0);
#ifdef TEXTURED
    glow = sqrt((tint.rgb * tint.rgb + 0.012) * light + sheen);  // what a black texture would leave
    shade.rgb -= glow;
    places = tiling * uvs + shift;
#endif
}
"""
_SHADED = "in vec4 shade; out vec4 pixel; void main() { pixel = shade; }"
_PICTURED = """
in vec4 shade; in vec3 glow; in vec4 places;
uniform sampler2D picture, lights;
uniform float opacity;
uniform vec2 drawn;  // the opacities from and below which this pass draws
uniform vec3 emission;
out vec4 pixel;
void main() {
    vec4 texel = texture(picture, places.xy);
    float alpha = texel.a * opacity;
    if (alpha < drawn.x || alpha >= drawn.y) discard;
    pixel = vec4(shade.rgb * texel.rgb + glow, drawn.y > 1.0 ? 1.0 : alpha);
#ifdef EMITS
    vec3 light = texture(lights, places.zw).rgb;
    pixel.rgb = sqrt(pixel.rgb * pixel.rgb + emission * light * light);
#endif
}
"""
_OUTLINE = """
void main() { gl_Position = view * vec4(vec4(position, 1.0) * mat3x4(blend(0), blend(1), blend(2)), 1.0); }
"""
_MASK = "uniform float level; out vec4 pixel; void main() { pixel = vec4(1.0, level, 0.0, 1.0); }"


class Body:
    """A skin in the graphics card's memory."""

    def __init__(self, skin: Skin, hidden: frozenset[str] = frozenset()) -> None:
        self.skin = skin
        weights = skin.weights[:, :4] / skin.weights[:, :4].sum(axis=1, keepdims=True)
        self._looks = Looks(skin)
        columns = skin.vertices, skin.normals, skin.colours, skin.slots[:, :4], weights, self._looks.uvs()
        self._rows = np.hstack(columns, dtype=np.float32)
        self._morphed: Floats = np.zeros(len(skin.morphs))
        self.surface, self.coarse = Vertices(_LAYOUT), Vertices(_LAYOUT)
        self.surface.fill(self._rows, skin.triangles)
        shown = [(skin.materials[part.material], rows) for part, rows in skin.part_ranges() if part.mesh not in hidden]
        kept, triangles = _decimated(
            skin, np.concatenate([skin.triangles[:0], *(skin.triangles[rows] for _, rows in shown)])
        )
        self.coarse.fill(self._rows[kept], triangles)
        self.table = Texture(table_texels(skin.inverse_bind))
        self.parts = [(rows, self._looks.of(material)) for material, rows in shown]
        self.blends = any(look is not None and look.blends for _, look in self.parts)
        self._posed: Floats | None = None

    def morph(self, weights: Floats) -> None:
        if not np.array_equal(weights, self._morphed):
            self._morphed, self._rows[:, :3] = weights, self.skin.vertices
            for index in np.flatnonzero(weights):
                self._rows[self.skin.morphs[index].vertices, :3] += weights[index] * self.skin.morphs[index].offsets
            self.surface.refill(self._rows)

    def pose(self, matrices: Floats, tints: Mapping[int, Rgba]) -> None:
        """Pose the skin. `matrices` has one for each slot, and `tints` is by joint."""
        if matrices is self._posed:
            return
        self._posed, rows = matrices, matrices.astype(np.float32)
        rows[:, 3] = 0.0
        for joint, (red, green, blue, strength) in tints.items():
            rows[self.skin.slot_joints == joint, 3] = red * strength, green * strength, blue * strength, strength
        self.table.fill(table_texels(rows))

    def destroy(self) -> None:
        for part in (self.surface, self.coarse, self.table, self._looks):
            part.destroy()


class BodyPainter:
    def __init__(self) -> None:
        self._lit = Program(_SKINNING + _LIT, _SHADED)
        self._textured = Program("#define TEXTURED\n" + _SKINNING + _LIT, _PICTURED)
        self._emitting = Program("#define TEXTURED\n" + _SKINNING + _LIT, "#define EMITS\n" + _PICTURED)
        self._outline = Program(_SKINNING + _OUTLINE, _MASK)

    def draw(self, body: Body, camera: Camera, ghost: Rgba = _NO_GHOST) -> None:
        """All of a ghost, or else what is solid."""
        shared = _lighting(camera, ghost)
        body.table.bind(0)
        self._lit.use(**shared)
        for rows, look in body.parts:
            if look is None or ghost[3]:
                body.surface.draw_triangles(rows)
        for rows, look in () if ghost[3] else body.parts:
            if look is not None:
                self._use(look, shared, (look.cutoff, 2.0))
                body.surface.draw_triangles(rows)

    def draw_see_through(self, body: Body, camera: Camera) -> None:
        """What `draw` left out, to be blended over all that is solid."""
        for rows, look in body.parts:
            if look is not None and look.blends:
                body.table.bind(0)
                self._use(look, _lighting(camera, _NO_GHOST), (INVISIBLE, SOLID))
                body.surface.draw_triangles(rows)

    def _use(self, look: Look, shared: dict[str, Any], drawn: tuple[float, float]) -> None:
        look.colour.texture.bind(1)
        if look.emission:
            look.emission.texture.bind(2)
        program = self._emitting if look.emission else self._textured
        program.use(**shared, **look.uniforms, picture=1, lights=2, drawn=drawn)

    def draw_outline(self, body: Body, view: Floats, level: float) -> None:
        """In full red, with `level` for green."""
        body.table.bind(0)
        self._outline.use(table=0, view=view, level=level)
        body.coarse.draw()

    def destroy(self) -> None:
        for program in (self._lit, self._textured, self._emitting, self._outline):
            program.destroy()


def _lighting(camera: Camera, ghost: Rgba) -> dict[str, Any]:
    """The lights go round with the camera, so that no side is ever dark."""
    right, up, back = camera.axes
    key, fill = unit(back * 0.62 + up * 0.6 - right * 0.5), unit(right + back * 0.2)
    return {"table": 0, "view": camera.matrix, "back": back, "key": key, "fill": fill, "ghost": ghost}


def bone_skin(owners: Ints) -> Skin:
    """A unit octahedral bone for each owner, each on a slot of its own."""
    waist = np.array([[1, 0.16, 0], [0, 0.16, 1], [-1, 0.16, 0], [0, 0.16, -1], [1, 0.16, 0]])
    head, tail = np.zeros(3), np.array([0.0, 1.0, 0.0])
    faces = np.array(
        [[head, waist[i], waist[i + 1]] for i in range(4)] + [[tail, *waist[[i + 1, i]]] for i in range(4)]
    )
    normals = unit(area_normals(faces) * [1, 0.02, 1])  # as on a long bone
    count = len(owners) * faces.size // 3
    return Skin(
        vertices=np.tile(faces.reshape(-1, 3), (len(owners), 1)),
        normals=np.tile(np.repeat(normals, 3, axis=0), (len(owners), 1)),
        colours=np.tile(rgba(colours.BONE)[:3], (count, 1)),
        triangles=np.arange(count).reshape(-1, 3),
        slots=np.repeat(np.arange(len(owners)), 4 * faces.size // 3).reshape(-1, 4),
        weights=np.tile([1.0, 0.0, 0.0, 0.0], (count, 1)),
        slot_joints=owners,
        inverse_bind=np.tile(np.eye(4), (len(owners), 1, 1)),
    )


def _decimated(skin: Skin, shown: Ints) -> tuple[Ints, Ints]:
    """The vertices and triangles that are left when neighbours on one joint are merged."""
    extent = max(float(np.ptp(skin.vertices, axis=0).max()), 1e-9)
    cells = ((skin.vertices - skin.vertices.min(axis=0)) * (SHADOW_CELLS / extent)).astype(np.int64)
    main_slots = skin.slots[np.arange(len(cells)), skin.weights.argmax(axis=1)].astype(np.int64)
    side = SHADOW_CELLS + 1
    groups = main_slots * side**3 + cells @ np.array([side**2, side, 1])
    _, kept, merged = np.unique(groups, return_index=True, return_inverse=True)
    triangles = merged[shown]
    return kept, triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]

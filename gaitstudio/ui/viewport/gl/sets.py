"""Draws the objects of the sets on view: with their materials, their edges, and the actors' shadows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from OpenGL import GL

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import Bools, Floats, unit
from gaitstudio.model.terrain import Role, Terrain, placed_boxes
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.cutaway import NO_LIMIT, RIM, object_tops
from gaitstudio.ui.viewport.gl.batches import LAYOUT, Batch, Batches, Drawn, Pieces, side_planes
from gaitstudio.ui.viewport.gl.ground import GRID, SHADE
from gaitstudio.ui.viewport.gl.looks import INVISIBLE, SOLID, Look
from gaitstudio.ui.viewport.gl.objects import TABLE_WIDTH, Program, Texture, Vertices, table_texels
from gaitstudio.ui.viewport.moment import Moment, grid_cell
from gaitstudio.ui.viewport.sketch import Rgba, rgba

EDGE_DARKNESS = 0.5
BANDING = 0.07  # of the light, by height, on what is level and seen from above
ROOM_SIZES = 4.0
ROLE_TINT = 0.6
ObjectTints = Mapping[tuple[str, str], Rgba]  # by the names of a terrain and its object

# No light casts a shadow, so a room is as bright as the open air. They are fixed, so a wall keeps its tone in a pan.
_VERTEX = f"""
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 creases;
uniform sampler2D table;  // for each slot: three rows of its matrix, its tint, its clay, and how it is cut
uniform mat4 view, tiling;
uniform vec4 shift;
uniform vec3 back;
uniform float ceiling;
uniform vec4 cut_eye;  // the eye, and whether anything is cut
uniform vec2 heights;  // of the set's lowest point, and one over its height
invariant gl_Position;  // the shadows are drawn where the depth is equal
out vec3 world, base, edges;
flat out vec4 body;  // whether it is mirrored; whether a cut shows it solid; its top; whether it is walkable
out vec4 tint, places;
out vec4 lit;  // the light on its front and on its back, how level it is, and whether it is clay

vec4 fetch(int row) {{
    int texel = int(creases.w) * 6 + row;
    return texelFetch(table, ivec2(texel % {TABLE_WIDTH}, texel / {TABLE_WIDTH}), 0);
}}
float light(vec3 n) {{
    return sqrt(0.30 + 0.09 * n.z + 0.20 * max(n.z, 0.0) + 0.50 * max(dot(n, vec3(-0.44, -0.68, 0.58)), 0.0)
        + 0.14 * max(dot(n, vec3(0.90, 0.35, 0.25)), 0.0) + 0.13 * max(dot(n, back), 0.0));
}}
void main() {{
    vec4 x = fetch(0), y = fetch(1), z = fetch(2);
    world = vec4(position, 1.0) * mat3x4(x, y, z);
    gl_Position = view * vec4(world, 1.0);
    gl_ClipDistance[0] = ceiling - world.z;
    vec3 n = normalize(normal * mat3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz)) + 1e-20);
    // Where two walls abut, a cut shows the inside of one in the plane of the other's end. The inside wins.
    bool inside = fetch(5).x > 0.0 && dot(n, cut_eye.xyz - world) * dot(x.xyz, cross(y.xyz, z.xyz)) < 0.0;
    gl_Position.z -= float(inside) * 1e-5 * gl_Position.w * cut_eye.w;
    lit = vec4(light(n), light(-n), abs(n.z), colour.a);
    // Bare clay has nothing else to show a gentle slope by: it is lighter further up, and lit low from one side.
    float relief = 0.88 + 0.3 * clamp((world.z - heights.x) * heights.y, 0.0, 1.0);
    relief -= 0.45 * smoothstep(0.8, 0.96, abs(n.z)) * n.z * (n.x + n.y);
    base = mix(colour.rgb, fetch(4).rgb * relief, colour.a);
    tint = fetch(3);
    body = vec4(dot(x.xyz, cross(y.xyz, z.xyz)) < 0.0, fetch(5).xyz);
    edges = creases.xyz;
    places = tiling * uvs + shift;
}}
"""
_FRAGMENT = """
in vec3 world, base, edges;
flat in vec4 body;
in vec4 tint, places, lit;
uniform sampler2D picture, lights;
uniform vec4 hole, to_eye;  // its middle and radius; and with one over the eye's distance
uniform vec3 kept;  // the level way to the eye, and the height of his head
uniform vec2 lowest;
uniform vec4 focus;  // what the camera looks at, and one over the depth of a room
uniform vec3 emission, back;
uniform vec2 drawn;  // the opacities from and below which this pass draws
uniform float before, furniture, cell, banding, opacity;
out vec4 pixel;
void main() {
    vec3 colour = base;
    float alpha = 1.0, light = gl_FrontFacing ? lit.x : lit.y;
#ifdef EDGES
    vec3 pixels = 1.0 / (fwidth(edges) + 1e-6);  // from each corner to the edge across from it
    vec3 near = clamp(1.3 - edges * pixels, 0.0, 1.0) * clamp(pixels * 0.2 - 0.5, 0.0, 1.0);
    light *= 1.0 - EDGE_DARKNESS * max(near.x, max(near.y, near.z));
    light *= 1.0 + banding * smoothstep(0.9, 1.0, lit.z) * sin(world.z / cell * 5.0);  // tells a tread from the next
#endif
#ifdef TEXTURED
    vec4 texel = texture(picture, places.xy);
    colour *= texel.rgb;
    alpha = texel.a * opacity;
#elif defined(GRID)
    light *= 1.0 + 0.08 * lit.w * step(0.98, lit.z) * grid(world.xy / cell);
#endif
#ifdef EMITS
    vec3 glow = texture(lights, places.zw).rgb;
#endif
#ifdef HOLES
    if (alpha < drawn.x || alpha >= drawn.y) discard;
#endif
#ifdef CONE
    vec3 offset = world - hole.xyz;
    float along = dot(offset, to_eye.xyz);
    float across = length(offset - along * to_eye.xyz) / max(hole.w * (1.0 - along * to_eye.w), 1e-9);
    bool in_front = along > 0.0 && world.z > mix(lowest.x, lowest.y, body.w);
    in_front = in_front && (dot(offset.xy, kept.xy) > before || world.z > kept.z);
    in_front = in_front && (body.z >= furniture || length(offset.xy) >= hole.w);
    if (in_front && across < 1.0) discard;
    if (in_front && across < RIM) light *= 0.55;  // a rim, which says that the hole is not the set's own
#endif
#ifdef CUT
    if (body.y > 0.0 && gl_FrontFacing == (body.x > 0.0)) {
        pixel = vec4(mix(vec3(0.2, 0.21, 0.24), 0.4 * tint.rgb, tint.a), 1.0);
        return;
    }
#endif
    // What lies further off is a little darker, or a doorway would vanish against the wall behind it.
    float depth = dot(focus.xyz - world, back) * focus.w;
    light *= 1.0 - 0.24 * depth / (1.0 + abs(depth));
    colour = mix(colour, tint.rgb, tint.a) * light;
#ifdef EMITS
    colour = sqrt(colour * colour + emission * glow * glow);
#endif
    pixel = vec4(colour, drawn.y > 1.0 ? 1.0 : alpha);
}
"""
# A pass of its own, since software OpenGL would look the shadow up for every pixel of every wall, seen or not.
_SHADOWS = """
in vec3 world;
in vec4 lit;
uniform mat4 sun;
uniform vec4 floors;  // the height that 0 stands for in the shadow's green, that of 1, and how far a shadow reaches
uniform float darkness;
out vec4 pixel;
void main() {
    vec2 square = (sun * vec4(world, 1.0)).xy;
    if (max(abs(square.x), abs(square.y)) >= 1.0 || lit.z < 0.01) discard;
    vec2 mask = shade(square);
    float above = world.z - mix(floors.x, floors.y, mask.y / max(mask.x, 1e-3));
    // It stays on his own storey, and would only smear down a wall.
    pixel = vec4(0, 0, 0, darkness * mask.x * min(lit.z * 2.0, 1.0) * clamp(2.0 - abs(above) / floors.z, 0.0, 1.0));
}
"""
_CONSTANTS = f"#define RIM {RIM}\n#define EDGE_DARKNESS {EDGE_DARKNESS}\n"


class _Upload:
    """A batch in the graphics card's memory."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.surface = batch, Vertices(LAYOUT)
        self.surface.fill(batch.corners)
        self.table = Texture(table_texels(np.zeros((len(batch.meshes), 6, 4))))
        self.pieces: list[Pieces] = []  # for each run
        self._placed: tuple[object, ...] = (None, None)

    def place(self, drawn: Drawn, matrices: Floats, tints: ObjectTints, roles: bool) -> None:
        """Only this small table changes when objects move."""
        if self._placed[0] is not drawn or self._placed[1] is not matrices or self._placed[2:] != (tints, roles):
            self._placed = drawn, matrices, tints, roles
            self.table.fill(table_texels(_table(drawn.terrain, matrices, tints, roles)[drawn.objects]))
            boxes = placed_boxes(drawn.terrain.own_boxes, matrices)[drawn.objects]
            self.pieces = [run.placed(boxes) for run in self.batch.runs]
        self.table.bind(0)

    def destroy(self) -> None:
        for part in (self.surface, self.table, self.batch.looks):
            part.destroy()


def _table(terrain: Terrain, matrices: Floats, tints: ObjectTints, roles: bool) -> Floats:
    """(objects + 1, 6, 4). A matrix of zeros draws nothing, and the last row has one."""
    rows = _looks(terrain).copy()
    rows[:-1, :3] = matrices[:, :3] * ~terrain.hidden_objects[:, None, None]
    rows[:, 3, 3] = ROLE_TINT * roles
    for (owner, name), tint in tints.items():
        if owner == terrain.name and name in terrain:
            rows[terrain.index(name), 3] = tint
    return rows


@cached_on("terrain")
def _looks(terrain: Terrain) -> Floats:
    rows = np.zeros((len(terrain.objects) + 1, 6, 4), np.float32)
    for row, each, top in zip(rows, terrain.objects, object_tops(terrain), strict=False):
        block, walkable = each.mesh.block, each.role is Role.WALKABLE
        stands_out = walkable and block is not None and not block.is_slab  # from the floor, which may be a block too
        row[3], row[4] = rgba(colours.ROLES[each.role]), rgba(colours.BLOCK if stands_out else colours.CLAY[each.role])
        # A walkable mesh may be a whole building, whose rooms are its inside.
        row[5] = (block is not None or not walkable) and each.mesh.is_solid, top, walkable, 0
    return rows


class SetPainter:
    """Unless `blocking`, it leaves out what is not ready."""

    def __init__(self, blocking: bool) -> None:
        self._blocking, self._batches = blocking, Batches()
        self._uploads: dict[Batch, _Upload] = {}
        self._programs: dict[str, Program] = {}
        self._drawn: list[Drawn] = []

    @property
    def complete(self) -> bool:
        return self._batches.complete

    def prepare(self, moment: Moment) -> None:
        self._drawn = self._batches.get(moment.terrains, self._blocking)
        wanted = {each.batch for each in self._drawn}
        for batch in self._uploads.keys() - wanted:
            self._uploads.pop(batch).destroy()
        self._uploads |= {batch: _Upload(batch) for batch in wanted - self._uploads.keys()}

    def draw(self, moment: Moment, tints: ObjectTints, see_through: bool = False) -> None:
        """What is solid, or else what is to be blended over that."""
        shared, eye = dict[str, Any](), moment.camera.eye
        cone = None if moment.cut.hole is None else moment.cut.hole.planes
        for surface, look, pieces, seen in self._runs(moment, tints, see_through):
            shared = shared or _uniforms(moment)
            # A shader that may discard a pixel is slow, so only the pieces that the hole can reach get it.
            cut = seen & (cone is not None and (see_through or pieces.within(cone)))
            for chosen in (cut, seen & ~cut):
                if len(rows := pieces.nearest_first(chosen, eye)):
                    self._use(look, moment, shared, see_through, chosen is cut)
                    surface.draw_pieces(rows[::-1] if see_through else rows)

    def draw_shadows(self, moment: Moment, tints: ObjectTints, shadow: Mapping[str, Any]) -> None:
        """Blend the actors' shadows over what is solid. `shadow` has their uniforms."""
        if shadow["darkness"]:
            program, square = self._program(SHADE + _SHADOWS), side_planes(shadow["sun"])
            program.use(**shadow, **_placing(moment))
            GL.glDepthFunc(GL.GL_EQUAL)
            for surface, _, pieces, seen in self._runs(moment, tints):
                surface.draw_pieces(pieces.rows[seen & pieces.within(square)])
            GL.glDepthFunc(GL.GL_LEQUAL)

    def _runs(
        self, moment: Moment, tints: ObjectTints, see_through: bool = False
    ) -> Iterator[tuple[Vertices, Look | None, Pieces, Bools]]:
        """Each material's pieces, and which are in view. Meanwhile their table is bound and the ceiling clips."""
        view = np.vstack([side_planes(moment.camera.matrix), [0, 0, -1, moment.cut.ceiling]])
        if moment.cut.ceiling < NO_LIMIT:
            GL.glEnable(GL.GL_CLIP_DISTANCE0)
        for drawn in self._drawn if moment.display.terrain else ():
            upload = self._uploads[drawn.batch]
            upload.place(drawn, moment.object_matrices(drawn.terrain), tints, moment.display.roles)
            for run, pieces in zip(drawn.batch.runs, upload.pieces, strict=True):
                if not see_through or (run.look is not None and run.look.blends):
                    yield upload.surface, run.look, pieces, pieces.within(view)
        GL.glDisable(GL.GL_CLIP_DISTANCE0)

    def _use(self, look: Look | None, moment: Moment, shared: dict[str, Any], see_through: bool, cone: bool) -> None:
        needs = {  # software OpenGL pays for every line, used or not
            "CUT": shared["cut_eye"][3],
            "CONE": cone,
            "EDGES": moment.display.edges,
            "GRID": moment.display.grid,
            "TEXTURED": look,
            "EMITS": look and look.emission,
            "HOLES": look and look.cutoff,
        }
        flags = "".join(f"#define {name}\n" for name, needed in needs.items() if needed)
        if look is not None:
            look.colour.texture.bind(1)
            (look.emission or look.colour).texture.bind(2)
        drawn = (INVISIBLE, SOLID) if see_through else (look.cutoff if look else 0.0, 2.0)
        program = self._program(flags + _CONSTANTS + GRID + _FRAGMENT)
        program.use(**shared, **(look.uniforms if look else {}), picture=1, lights=2, drawn=drawn)

    def _program(self, fragment: str) -> Program:
        if fragment not in self._programs:
            self._programs[fragment] = Program(_VERTEX, fragment)
        return self._programs[fragment]

    def destroy(self) -> None:
        for upload in self._uploads.values():
            upload.destroy()
        for program in self._programs.values():
            program.destroy()


def _placing(moment: Moment) -> dict[str, Any]:
    """The uniforms that decide where a triangle is drawn."""
    cut, camera = moment.cut, moment.camera
    cut_eye = *camera.eye, float(cut.hole is not None or cut.ceiling < NO_LIMIT)
    return {"table": 0, "view": camera.matrix, "ceiling": cut.ceiling, "cut_eye": cut_eye}


def _uniforms(moment: Moment) -> dict[str, Any]:
    box = moment.on_set.stage.terrain_box
    low, high = (0.0, 0.0) if box is None else box[:, 2]
    uniforms = _placing(moment) | {
        "heights": (low, 1 / max(high - low, 0.1 * moment.size)),
        "back": moment.camera.axes[2],
        "focus": (*moment.camera.target, (not moment.camera.orthographic) / (ROOM_SIZES * moment.size)),
        "cell": grid_cell(moment.size),
        "banding": BANDING * float(moment.camera.axes[2, 2]) ** 2,
    }
    if (hole := moment.cut.hole) is None:
        return uniforms
    return uniforms | {
        "hole": (*hole.middle, hole.radius),
        "to_eye": (*hole.to_eye, hole.nearness),
        "kept": (*unit(hole.to_eye * [1, 1, 0])[:2], hole.head),
        "lowest": hole.floors,
        "before": hole.before,
        "furniture": hole.furniture,
    }

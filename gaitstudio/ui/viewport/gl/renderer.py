"""Draws a moment into any framebuffer: the window's, or one for an export."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QSize
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from gaitstudio.errors import GaitError
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import morph_weights
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.bone_shapes import BoneShapes
from gaitstudio.ui.viewport.gl.character import Body, BodyPainter, bone_skin
from gaitstudio.ui.viewport.gl.ground import GroundPainter
from gaitstudio.ui.viewport.gl.strokes import StrokePainter
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.sketch import Rgba, Sketch, rgba
from gaitstudio.ui.viewport.terrain_mesh import TerrainMesh, TerrainMeshCache

NO_OPENGL = "The 3D view needs OpenGL 3.3, which this display does not offer. Update the graphics driver."
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "basic render", "swiftshader")
SAMPLES = 4


@dataclass
class Picture:
    """A moment, with what the overlays have added."""

    moment: Moment
    sketch: Sketch = field(default_factory=Sketch)
    tints: dict[int, Rgba] = field(default_factory=dict)
    ghosts: list[tuple[Floats, Rgba]] = field(default_factory=list)  # poses as world matrices, and their colours


def surface_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setDepthBufferSize(24)
    return wanted


class Renderer:
    """Made, used and destroyed with one context current. Unless `blocking`, it leaves out what is not ready."""

    def __init__(self, blocking: bool = True) -> None:
        context = QOpenGLContext.currentContext()
        if context is None or context.isOpenGLES() or context.format().version() < (3, 3):
            raise GaitError(NO_OPENGL)
        name = str(GL.glGetString(GL.GL_RENDERER)).lower()
        self.is_software = any(word in name for word in SOFTWARE_RENDERERS)
        self._bodies, self._ground, self._strokes = BodyPainter(), GroundPainter(), StrokePainter()
        self._figure: BoneShapes | None = None
        self._skin: Body | None = None
        self._bones: Body | None = None
        self._blocking, self._terrain_meshes = blocking, TerrainMeshCache()
        self._terrain_mesh: TerrainMesh | None = None
        self.incomplete = False  # something was left out of the last picture
        self._fine: QOpenGLFramebufferObject | None = None

    def draw(self, picture: Picture, framebuffer: int, size: QSize, smooth: bool) -> None:
        """`size` is in device pixels. `smooth` multisamples, which is slow without a graphics card."""
        moment = picture.moment
        self._load(moment.stage.figure, moment.stage.hidden)
        if self._skin and self._skin.skin.morphs:
            clip = moment.preview.clip if moment.preview else Clip("")
            self._skin.morph(morph_weights(clip, self._skin.skin.morphs, np.array([moment.frame]))[0])
        main = self._skin if moment.shows_mesh else self._bones
        if main:
            self._pose(main, moment, moment.world, picture.tints)
        GL.glDisable(GL.GL_BLEND)
        GL.glDisable(GL.GL_DEPTH_TEST)
        casts = main is not None and moment.display.shadow
        self._ground.cast_shadow(moment, (lambda sun: self._bodies.draw_outline(main, sun)) if main and casts else None)
        target = self._multisampled(size) if smooth else framebuffer
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
        GL.glViewport(0, 0, size.width(), size.height())
        self._draw_solids(picture, main)
        self._draw_overlays(picture, main, size.height() / moment.camera.height)
        if target != framebuffer:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, target)
            whole = 0, 0, size.width(), size.height()
            GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)

    def _draw_solids(self, picture: Picture, main: Body | None) -> None:
        """Near things first, so that the pixels behind them are never shaded."""
        moment = picture.moment
        GL.glDepthMask(True)
        GL.glClearColor(*rgba(colours.SKY))
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        if main and not moment.display.see_through:
            self._bodies.draw(main, moment.camera)
        terrain = moment.stage.terrain if moment.display.terrain else None
        self._terrain_mesh, self.incomplete = None, False
        if terrain is not None and len(terrain.triangles):
            self._terrain_mesh = self._terrain_meshes.get(terrain, wait=self._blocking)
            self.incomplete = self._terrain_mesh is None
        if self._terrain_mesh is not None:
            self._ground.draw_terrain(moment, self._terrain_mesh)
        GL.glDepthMask(False)
        self._ground.draw_floor(moment)
        if moment.display.see_through:
            GL.glDepthMask(True)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            if main:
                self._bodies.draw(main, moment.camera)
            GL.glDepthMask(False)

    def _draw_overlays(self, picture: Picture, main: Body | None, ratio: float) -> None:
        moment, camera = picture.moment, picture.moment.camera
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        if moment.stage.terrain is None:
            self._ground.draw_shadow(moment)
        elif self._terrain_mesh is not None:
            edges = Sketch()
            creases = transform.apply(moment.stage.terrain_matrix, self._terrain_mesh.creases)
            edges.lines(creases, rgba(colours.CREASE, 0.8), 1.2)
            self._strokes.draw_layer(edges.in_scene, camera, ratio)
        self._strokes.draw_layer(picture.sketch.in_scene, camera, ratio)
        if main:
            self._bodies.draw_see_through(main, camera)
        if main and picture.ghosts:
            GL.glEnable(GL.GL_CULL_FACE)
            for world, colour in picture.ghosts:
                self._pose(main, moment, world, {})
                self._bodies.draw(main, camera, colour)
            GL.glDisable(GL.GL_CULL_FACE)
        GL.glDepthMask(True)
        if self._bones and main is not self._bones and moment.display.skeleton:
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            self._pose(self._bones, moment, moment.world, picture.tints)
            self._bodies.draw(self._bones, camera)
        GL.glDisable(GL.GL_DEPTH_TEST)
        self._strokes.draw_layer(picture.sketch.on_top, camera, ratio)
        self._strokes.draw_marks(picture.sketch, camera, ratio)
        GL.glDisable(GL.GL_BLEND)

    def _pose(self, body: Body, moment: Moment, world: Floats, tints: Mapping[int, Rgba]) -> None:
        if body is self._bones:
            body.pose(moment.stage.figure.bone_matrices(world), tints)
        else:
            body.pose(world[body.skin.slot_joints] @ body.skin.inverse_bind, tints)

    def _load(self, figure: BoneShapes, hidden: frozenset[str]) -> None:
        skin = figure.rig.skin
        if self._skin and (self._skin.skin is not skin or self._skin.hidden != hidden):
            self._skin.destroy()
            self._skin = None
        if self._skin is None and skin is not None and len(skin.triangles):
            self._skin = Body(skin, hidden)
        if figure is not self._figure:
            if self._bones:
                self._bones.destroy()
            self._figure, self._bones = figure, Body(bone_skin(figure.owners)) if len(figure.owners) else None

    def _multisampled(self, size: QSize) -> int:
        if self._fine is None or self._fine.size() != size:
            self._fine = depth_framebuffer(size, SAMPLES)
        return self._fine.handle()

    def destroy(self) -> None:
        for body in filter(None, (self._skin, self._bones)):
            body.destroy()
        for painter in (self._bodies, self._ground, self._strokes):
            painter.destroy()
        self._fine = None


def depth_framebuffer(size: QSize, samples: int = 0) -> QOpenGLFramebufferObject:
    layout = QOpenGLFramebufferObjectFormat()
    layout.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
    layout.setSamples(samples)
    return QOpenGLFramebufferObject(size, layout)

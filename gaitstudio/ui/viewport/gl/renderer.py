"""Draws a scene into any framebuffer: the window's, or one for an export."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QSize
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from gaitstudio.errors import GaitError
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.figure import Figure
from gaitstudio.ui.viewport.gl import objects as gl
from gaitstudio.ui.viewport.gl.character import Body, BodyPainter, bone_skin
from gaitstudio.ui.viewport.gl.ground import GroundPainter
from gaitstudio.ui.viewport.gl.strokes import StrokePainter
from gaitstudio.ui.viewport.relief import Relief, ReliefMaker
from gaitstudio.ui.viewport.scene import Scene
from gaitstudio.ui.viewport.sketch import Rgba, Sketch, rgba

NO_OPENGL = "The 3D view needs OpenGL 3.3, which this display does not offer. Update the graphics driver."
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "basic render", "swiftshader")
SAMPLES = 4


@dataclass
class Picture:
    """A scene, with what the overlays have added."""

    scene: Scene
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
    """Made, used and destroyed with one context current. Unless `patient`, it leaves out what is not ready."""

    def __init__(self, patient: bool = True) -> None:
        context = QOpenGLContext.currentContext()
        if context is None or context.isOpenGLES() or context.format().version() < (3, 3):
            raise GaitError(NO_OPENGL)
        name = str(gl.functions().glGetString(gl.RENDERER)).lower()
        self.is_software = any(word in name for word in SOFTWARE_RENDERERS)
        self._bodies, self._ground, self._strokes = BodyPainter(), GroundPainter(), StrokePainter()
        self._figure: Figure | None = None
        self._skin: Body | None = None
        self._bones: Body | None = None
        self._patient, self._reliefs = patient, ReliefMaker()
        self._relief: Relief | None = None
        self.incomplete = False  # something was left out of the last picture
        self._fine: QOpenGLFramebufferObject | None = None

    def draw(self, picture: Picture, framebuffer: int, size: QSize, smooth: bool) -> None:
        """`size` is in device pixels. `smooth` multisamples, which is slow without a graphics card."""
        scene, functions = picture.scene, gl.functions()
        self._load(scene.stage.figure)
        main = self._skin if scene.shows_mesh else self._bones
        if main:
            self._pose(main, scene, scene.world, picture.tints)
        functions.glDisable(gl.BLEND)
        functions.glDisable(gl.DEPTH_TEST)
        casts = main is not None and scene.display.shadow
        self._ground.cast_shadow(scene, (lambda sun: self._bodies.draw_outline(main, sun)) if main and casts else None)
        target = self._multisampled(size) if smooth else framebuffer
        functions.glBindFramebuffer(gl.FRAMEBUFFER, target)
        functions.glViewport(0, 0, size.width(), size.height())
        self._draw_solids(picture, main)
        self._draw_overlays(picture, main, size.height() / scene.camera.height)
        if target != framebuffer:
            functions.glBindFramebuffer(gl.FRAMEBUFFER, framebuffer)
            functions.glBindFramebuffer(gl.READ_FRAMEBUFFER, target)
            whole = 0, 0, size.width(), size.height()
            functions.glBlitFramebuffer(*whole, *whole, gl.COLOUR_BIT, gl.NEAREST)
            functions.glBindFramebuffer(gl.FRAMEBUFFER, framebuffer)

    def _draw_solids(self, picture: Picture, main: Body | None) -> None:
        """Near things first, so that the pixels behind them are never shaded."""
        scene, functions = picture.scene, gl.functions()
        functions.glDepthMask(True)
        functions.glClearColor(*rgba(colours.SKY))
        functions.glClear(gl.COLOUR_BIT | gl.DEPTH_BIT)
        functions.glEnable(gl.DEPTH_TEST)
        functions.glDepthFunc(gl.LEQUAL)
        if main:
            self._bodies.draw(main, scene.camera)
        terrain = scene.stage.terrain
        self._relief, self.incomplete = None, False
        if terrain is not None and len(terrain.triangles):
            self._relief = self._reliefs.get(terrain, wait=self._patient)
            self.incomplete = self._relief is None
        if self._relief is not None:
            self._ground.draw_terrain(scene, self._relief)
        functions.glDepthMask(False)
        self._ground.draw_floor(scene)

    def _draw_overlays(self, picture: Picture, main: Body | None, ratio: float) -> None:
        scene, camera, functions = picture.scene, picture.scene.camera, gl.functions()
        functions.glEnable(gl.BLEND)
        functions.glBlendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE)
        if scene.stage.terrain is None:
            self._ground.draw_shadow(scene)
        elif self._relief is not None:
            edges = Sketch()
            creases = transform.apply(scene.stage.terrain_matrix, self._relief.creases)
            edges.lines(creases, rgba(colours.CREASE, 0.8), 1.2)
            self._strokes.draw_layer(edges.in_scene, camera, ratio)
        self._strokes.draw_layer(picture.sketch.in_scene, camera, ratio)
        if main and picture.ghosts:
            functions.glEnable(gl.CULL_FACE)
            for world, colour in picture.ghosts:
                self._pose(main, scene, world, {})
                self._bodies.draw(main, camera, colour)
            functions.glDisable(gl.CULL_FACE)
        functions.glDepthMask(True)
        if self._bones and main is not self._bones and scene.display.skeleton:
            functions.glClear(gl.DEPTH_BIT)
            self._pose(self._bones, scene, scene.world, picture.tints)
            self._bodies.draw(self._bones, camera)
        functions.glDisable(gl.DEPTH_TEST)
        self._strokes.draw_layer(picture.sketch.on_top, camera, ratio)
        self._strokes.draw_marks(picture.sketch, camera, ratio)
        functions.glDisable(gl.BLEND)

    def _pose(self, body: Body, scene: Scene, world: Floats, tints: Mapping[int, Rgba]) -> None:
        if body is self._bones:
            body.pose(scene.stage.figure.bone_matrices(world), tints)
        else:
            body.pose(world[body.skin.slot_joints] @ body.skin.inverse_bind, tints)

    def _load(self, figure: Figure) -> None:
        if figure is self._figure:
            return
        self._drop_bodies()
        skin = figure.rig.skin
        self._figure = figure
        self._skin = Body(skin) if skin is not None and len(skin.triangles) else None
        self._bones = Body(bone_skin(figure.owners)) if len(figure.owners) else None

    def _multisampled(self, size: QSize) -> int:
        if self._fine is None or self._fine.size() != size:
            self._fine = depth_framebuffer(size, SAMPLES)
        return self._fine.handle()

    def _drop_bodies(self) -> None:
        for body in (self._skin, self._bones):
            if body:
                body.destroy()

    def destroy(self) -> None:
        self._drop_bodies()
        self._ground.destroy()
        self._strokes.destroy()
        self._fine = None


def depth_framebuffer(size: QSize, samples: int = 0) -> QOpenGLFramebufferObject:
    layout = QOpenGLFramebufferObjectFormat()
    layout.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
    layout.setSamples(samples)
    return QOpenGLFramebufferObject(size, layout)

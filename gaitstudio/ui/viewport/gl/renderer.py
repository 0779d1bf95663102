"""Draws a moment into any framebuffer: the window's, or one for an export."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QSize
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import morph_weights
from gaitstudio.model.skin import Skin
from gaitstudio.ui.viewport.bone_shapes import BoneShapes
from gaitstudio.ui.viewport.gl.batches import side_planes
from gaitstudio.ui.viewport.gl.character import Body, BodyPainter, bone_skin
from gaitstudio.ui.viewport.gl.ground import GroundPainter, sky_colour
from gaitstudio.ui.viewport.gl.occlusion import OcclusionPainter
from gaitstudio.ui.viewport.gl.sets import SetPainter
from gaitstudio.ui.viewport.gl.strokes import StrokePainter
from gaitstudio.ui.viewport.moment import Moment, Stage
from gaitstudio.ui.viewport.sketch import Rgba, Sketch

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
    object_tints: dict[tuple[str, str], Rgba] = field(default_factory=dict)  # by terrain and object


@dataclass(frozen=True, eq=False)
class _Figure:
    """One actor's pose of a body that others may share."""

    body: Body
    matrices: Floats  # for each slot
    tints: Mapping[int, Rgba]
    morphs: Floats | None = None

    def posed(self) -> Body:
        if self.morphs is not None:
            self.body.morph(self.morphs)
        self.body.pose(self.matrices, self.tints)
        return self.body


class _Uploads:
    """The bodies in the graphics card's memory: one for each character, however many actors share it."""

    def __init__(self) -> None:
        self._bodies: dict[Hashable, Body] = {}

    def skin(self, skin: Skin, hidden: frozenset[str]) -> Body:
        if (key := (skin, hidden)) not in self._bodies:
            self._bodies[key] = Body(skin, hidden)
        return self._bodies[key]

    def bones(self, shapes: BoneShapes) -> Body:
        if (key := shapes.owners.tobytes()) not in self._bodies:
            self._bodies[key] = Body(bone_skin(shapes.owners))
        return self._bodies[key]

    def keep_only(self, stages: list[Stage]) -> None:
        wanted: set[Hashable] = {stage.figure.owners.tobytes() for stage in stages}
        wanted |= {(skin, stage.hidden) for stage in stages if (skin := stage.figure.rig.skin)}
        for key in self._bodies.keys() - wanted:
            self._bodies.pop(key).destroy()


def _near_view(moment: Moment) -> list[Moment]:
    """The other actors who may be seen, or whose shadows may."""
    planes = side_planes(moment.camera.matrix)
    planes /= length(planes[:, :3])[:, None]
    reaches = ((each, (each.hull @ planes[:, :3].T + planes[:, 3]).max(axis=0).min()) for each in moment.others)
    return [each for each, reach in reaches if reach > -each.size]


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
        self._uploads = _Uploads()
        self._sets = SetPainter(blocking)
        self._occlusion: OcclusionPainter | None = None
        self._fine: QOpenGLFramebufferObject | None = None

    @property
    def incomplete(self) -> bool:
        """Whether something was left out of the last picture."""
        return not self._sets.complete

    def draw(self, picture: Picture, framebuffer: int, size: QSize, smooth: bool) -> None:
        """`size` is in device pixels. `smooth` multisamples and shades corners, which is slow in software."""
        moment = picture.moment
        self._uploads.keep_only([moment.stage, *moment.other_stages])
        main = self._figure(moment, moment.world, picture.tints, moment.shows_mesh) if moment.stage.visible else None
        others = _near_view(moment)
        cast = [main, *(self._figure(each, each.world, {}, each.shows_mesh) for each in others)]
        figures = [figure for figure in cast if figure]
        self._sets.prepare(moment)
        GL.glDisable(GL.GL_BLEND)
        GL.glDisable(GL.GL_DEPTH_TEST)

        def draw_outlines(sun: Floats, levels: Floats) -> None:
            for figure, level in zip(cast, levels.tolist(), strict=True):
                if figure:
                    self._bodies.draw_outline(figure.posed(), sun, level)

        casts = figures and moment.display.shadow
        self._ground.cast_shadow([moment, *others], draw_outlines if casts else None, smooth)
        target = self._multisampled(size) if smooth else framebuffer
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
        GL.glViewport(0, 0, size.width(), size.height())
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        self._draw_solids(picture, figures)
        if smooth and moment.terrains and moment.display.terrain and moment.display.shadow:
            self._occlusion = self._occlusion or OcclusionPainter()
            self._occlusion.draw(target, size, moment.camera, moment.size)
        self._draw_overlays(picture, figures, size.height() / moment.camera.height)
        if target != framebuffer:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, target)
            whole = 0, 0, size.width(), size.height()
            GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)

    def _draw_solids(self, picture: Picture, figures: list[_Figure]) -> None:
        """Near things first, so that the pixels behind them are never shaded."""
        moment = picture.moment.on_set
        GL.glDepthMask(True)
        GL.glClearColor(*sky_colour(moment))
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        for figure in () if moment.display.see_through else figures:
            self._bodies.draw(figure.posed(), moment.camera)
        self._sets.draw(picture.moment, picture.object_tints)
        GL.glDepthMask(False)
        if moment.terrains:
            GL.glEnable(GL.GL_BLEND)
            self._sets.draw_shadows(picture.moment, picture.object_tints, self._ground.shadow_uniforms(moment))
            GL.glDisable(GL.GL_BLEND)
        self._ground.draw_floor(moment)
        if moment.display.see_through:
            GL.glDepthMask(True)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            for figure in figures:
                self._bodies.draw(figure.posed(), moment.camera)
            GL.glDepthMask(False)

    def _draw_overlays(self, picture: Picture, figures: list[_Figure], ratio: float) -> None:
        moment, camera = picture.moment, picture.moment.camera
        GL.glEnable(GL.GL_BLEND)
        if not any(terrain.has_floor for terrain in moment.terrains):
            self._ground.draw_shadow(moment)
        self._strokes.draw_layer(picture.sketch.in_scene, camera, ratio)
        if moment.terrains:
            self._sets.draw(moment, picture.object_tints, see_through=True)
        for figure in figures:
            if figure.body.blends:
                self._bodies.draw_see_through(figure.posed(), camera)
        GL.glEnable(GL.GL_CULL_FACE)
        for world, colour in picture.ghosts:
            if ghost := self._figure(moment, world, {}, moment.shows_mesh):
                self._bodies.draw(ghost.posed(), camera, colour)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDepthMask(True)
        through_mesh = moment.shows_mesh and moment.display.skeleton
        if through_mesh and (bones := self._figure(moment, moment.world, picture.tints, mesh=False)):
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            self._bodies.draw(bones.posed(), camera)
        GL.glDisable(GL.GL_DEPTH_TEST)
        self._strokes.draw_layer(picture.sketch.on_top, camera, ratio)
        self._strokes.draw_marks(picture.sketch, camera, ratio)
        GL.glDisable(GL.GL_BLEND)

    def _figure(self, moment: Moment, world: Floats, tints: Mapping[int, Rgba], mesh: bool) -> _Figure | None:
        """That actor's mesh, or else his bones."""
        shapes, skin = moment.stage.figure, moment.rig.skin
        if mesh and skin is not None:
            clip = moment.preview.clip if moment.preview else Clip("")
            frames = np.array([moment.stage.own_frame(moment.frame)])
            morphs = morph_weights(clip, skin.morphs, frames)[0] if skin.morphs else None
            matrices = world[skin.slot_joints] @ skin.inverse_bind
            return _Figure(self._uploads.skin(skin, moment.stage.hidden), matrices, tints, morphs)
        return _Figure(self._uploads.bones(shapes), shapes.bone_matrices(world), tints) if len(shapes.owners) else None

    def _multisampled(self, size: QSize) -> int:
        if self._fine is None or self._fine.size() != size:
            self._fine = depth_framebuffer(size, SAMPLES)
        return self._fine.handle()

    def destroy(self) -> None:
        self._uploads.keep_only([])
        for painter in (self._bodies, self._ground, self._strokes, self._sets, self._occlusion):
            if painter is not None:
                painter.destroy()
        self._fine = None


def depth_framebuffer(size: QSize, samples: int = 0) -> QOpenGLFramebufferObject:
    layout = QOpenGLFramebufferObjectFormat()
    layout.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
    layout.setSamples(samples)
    return QOpenGLFramebufferObject(size, layout)

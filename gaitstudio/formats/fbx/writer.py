"""Writes binary FBX 7.4: the skeleton, the meshes, a take for each clip, and plain curves as properties of the root."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.errors import Cancel
from gaitstudio.formats.cameras import FileCamera
from gaitstudio.formats.fbx import unreal
from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.cameras import add_camera
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.fbx.keys import Keys, Sampling, add_curves, ticks_of
from gaitstudio.formats.fbx.layout import ROTATION_ORDERS, FbxLayout, Helper, JointLayout, layout_of
from gaitstudio.formats.fbx.material_writer import MaterialWriter
from gaitstudio.formats.fbx.mesh_writer import MeshWriter
from gaitstudio.formats.fbx.nodes import AXIS_BY_AXIS, IGNORE_PARENT_SCALE, NORMAL
from gaitstudio.formats.fbx.set_writer import add_set
from gaitstudio.formats.fbx.skinning import add_bind_pose, add_clusters, bind_pose
from gaitstudio.formats.fbx.tree import Tree
from gaitstudio.formats.file_set import FileSet, carried_in
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.scale_helpers import stretched_children
from gaitstudio.formats.selection import key_frames, output_keys, output_plain_channels, output_rate, pose_samples
from gaitstudio.formats.steps import Samples
from gaitstudio.formats.types import ExportSettings, WrittenActor, actors_own
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.motion import rest_motion
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.sampling import morph_weights
from gaitstudio.model.skin import Morph

PARTS = {"T": "Lcl Translation", "R": "Lcl Rotation", "S": "Lcl Scaling"}
PERCENT = "DeformPercent"
INHERIT_TYPES = {AXIS_BY_AXIS: 0, NORMAL: 1, IGNORE_PARENT_SCALE: 2}


def write(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    rig, layout = project.rig, layout_of(project.source)
    skeleton = written_skeleton(rig, clips[0]) if clips else rig.skeleton
    tree = Tree.of(skeleton, layout, bool(stretched_children(skeleton, clips)))
    rate = output_rate(clips[0], options) if clips else DEFAULT_FPS
    if options.unreal:
        tree, rate = unreal.with_travel_on_top(tree, rig, layout), unreal.whole_rate(clips, options) if clips else rate
    document = FbxDocument(layout, rate)
    character = _Character(document, materials := MaterialWriter(document), project, tree)
    for clip in clips:
        layer = character.add_take(clip, options, rate)
        # Unreal would take a prop for a second root of the skeleton.
        if not options.unreal and (props := carried_in(project, clip, key_frames(clip, options, len(skeleton)))):
            add_set(document, layer, materials, props, np.linalg.inv(layout.to_world))
    return document.encode()


def write_scene(
    name: str,
    actors: Sequence[WrittenActor],
    options: ExportSettings,
    cameras: Sequence[FileCamera],
    sets: Sequence[FileSet] = (),
) -> bytes:
    """Write a scene in centimetres with Y up, whatever its characters came in. Each actor hangs from a named null."""
    rate = output_rate(actors[0].clip, options) if actors else (cameras or sets)[0].fps
    document, layer = FbxDocument(FbxLayout(), rate), None
    materials = MaterialWriter(document)
    for actor, project, clip in actors:
        skeleton, own = written_skeleton(project.rig, clip), layout_of(project.source).joints
        joints = {
            joint: replace(own.get(joint, JointLayout("", 1.0)), name=actors_own(actor, joint), size=0.01, helper=0)
            for joint in skeleton.names
        }
        layout = FbxLayout(helpers=[Helper(actor, -1, np.eye(4).ravel().tolist())], joints=joints)
        tree = Tree.of(skeleton, layout, bool(stretched_children(skeleton, [clip])))
        character = _Character(document, materials, project, tree, partial(actors_own, actor))
        layer = character.add_take(replace(clip, name=name), replace(options, unreal=False), rate, layer)
    for camera in cameras:
        layer = layer or document.add_take(name, *ticks_of(camera.frames[[0, -1]], camera.fps).tolist())
        add_camera(document, layer, camera, FbxLayout())
    for each in sets:
        layer = layer or document.add_take(name, *ticks_of(each.frames[[0, -1]], each.fps).tolist())
        add_set(document, layer, materials, each, np.linalg.inv(FbxLayout().to_world))
    return document.encode()


class _Character:
    def __init__(
        self,
        document: FbxDocument,
        materials: MaterialWriter,
        project: Project,
        tree: Tree,
        named: Callable[[str], str] = str,  # gives a mesh or a curve its name in the file
    ) -> None:
        self.document, self._rig, self._tree, self._named = document, project.rig, tree, named
        self._models, self._tables = dict[int, Element](), dict[int, Element]()
        self._morphs: dict[str, tuple[Morph, Element]] = {}
        self._properties: set[str] = set()
        self._add_nodes()
        self._add_meshes(project, materials)
        body = tree.number_of(project.rig.body or 0)
        keyed = filter(tree.is_keyed, tree.nodes if body is None else tree.line(body)[::-1])
        self._top = next(keyed, -1)

    def _add_nodes(self) -> None:
        document, tree = self.document, self._tree
        rests = (rest for _, parts in tree.local_parts(rest_motion(tree.skeleton)) for rest in parts[..., 0].tolist())
        for (number, node), parts in zip(tree.nodes.items(), rests, strict=True):
            entry, subtype = node.entry, "LimbNode" if node.joint >= 0 else "Null"
            model = self._models[number] = document.add("Model", entry.name, subtype).fields(Version=232)
            table = self._tables[number] = model.properties(
                ("RotationActive", "bool", "", "", 1),
                ("RotationOrder", "enum", "", "", ROTATION_ORDERS.index(entry.order)),
                ("PreRotation", "Vector3D", "Vector", "", *map(float, entry.pre_rotation)),
                ("InheritType", "enum", "", "", INHERIT_TYPES[tree.inherit(number)]),
                ("DefaultAttributeIndex", "int", "Integer", "", 0),
            )
            for prop, values in zip(PARTS.values(), parts, strict=True):
                table.add("P", prop, prop, "", "A+" if tree.is_keyed(number) else "A", *values)
            model.fields(Shading=True, Culling="CullingOff")
            attribute = document.add("NodeAttribute", entry.name, subtype)
            document.connect(model, self._models.get(node.parent))
            document.connect(attribute.fields(TypeFlags="Skeleton" if node.joint >= 0 else "Null"), model)

    def _add_meshes(self, project: Project, materials: MaterialWriter) -> None:
        document, tree, skin = self.document, self._tree, project.rig.skin
        mirrored = bool(np.linalg.det(tree.to_file) < 0)
        taken = {*tree.skeleton.names, *(node.entry.name for node in tree.nodes.values())}
        if skin is not None and len(skin.triangles):
            pose = tree.to_file @ bind_pose(tree.skeleton, skin)
            writer = MeshWriter(document, materials, skin, pose[skin.slot_joints] @ skin.inverse_bind, mirrored)
            links, joints = pose.copy(), dict[int, Element]()
            for number, node in tree.nodes.items():
                if node.joint >= 0:
                    links[node.joint, :, :3] *= node.entry.size
                    joints[node.joint] = self._models[number]
            meshes = [writer.add(mesh, free_name(self._named(mesh.name), taken)) for mesh in skin.meshes]
            for mesh in meshes:
                add_clusters(document, mesh.geometry, skin, mesh.rows, joints, links)
            bound = [node.rest if node.joint < 0 else links[node.joint] for node in tree.nodes.values()]
            models = [*(mesh.model for mesh in meshes), *self._models.values()]
            add_bind_pose(document, models, [*[np.eye(4)] * len(meshes), *bound])
            self._morphs |= writer.morphs
        if project.source is not None and (static := project.source.static_meshes) is not None:
            writer = MeshWriter(document, materials, static, tree.to_file @ static.inverse_bind, mirrored)
            for still in static.meshes:
                writer.add(still, free_name(self._named(still.name), taken))
            self._morphs |= writer.morphs

    def add_take(self, clip: Clip, options: ExportSettings, rate: Fraction, layer: Element | None = None) -> Element:
        """Returns the layer of the take, which is a new one unless `layer` is given."""
        tree = self._tree
        if options.unreal:
            frames, own_frames = unreal.whole_frames(clip, options, rate, len(tree.skeleton))
            ticks = ticks_of(own_frames, rate)
        else:
            ticks = ticks_of(frames := key_frames(clip, options, len(tree.skeleton)), clip.fps)
        regular = Sampling(Samples.of((), frames), ticks)

        def sampling(samples: Samples) -> Sampling:
            """Unreal samples whole frames, and guesses the rate from the keys. So it gets none between them."""
            stepless = options.unreal or not samples.instants.any()
            return regular if stepless else Sampling(samples, ticks_of(samples.frames, clip.fps))

        if layer is None:
            layer = self.document.add_take(clip.name, int(ticks[0]), int(ticks[-1]))
        self._add_poses(layer, clip, sampling(pose_samples(clip, frames)), options.cancel)
        for name, (morph, channel) in self._morphs.items():
            if name in clip.curves:
                own = sampling(Samples.of([clip.curves[name]], frames))
                values = 100 * morph_weights(clip, [morph], own.frames)
                curves = [(PERCENT, own.keys(values), values[:, 0])]
                add_curves(self.document, layer, (channel, PERCENT), PERCENT, curves)
        for name in (name for name in output_plain_channels(clip, options) if name not in self._morphs):
            curve, on_grid = clip.curves[name], options.rate is not None or options.unreal
            times = (frames, ticks) if on_grid else _with_steps(curve, frames, clip.fps)
            self._add_property(layer, self._named(name), curve, *times)
        return layer

    def _add_poses(self, layer: Element, clip: Clip, poses: Sampling, cancel: Cancel) -> None:
        tree = self._tree
        for numbers, parts in tree.local_parts(written_motion(self._rig, tree.skeleton, clip, poses.frames)):
            cancel()
            columns = parts.astype(np.float32)
            moving = (columns != columns[..., :1]).any(axis=3).tolist()
            for row, number in enumerate(numbers):
                for index, (part, prop) in enumerate(PARTS.items()) if tree.is_keyed(number) else ():
                    keys = poses.keys(parts[row, index].T) if any(moving[row][index]) else poses.ends
                    chosen = [keys if moves else poses.ends for moves in moving[row][index]]
                    curves = zip("XYZ", chosen, columns[row, index], strict=True)
                    add_curves(self.document, layer, (self._models[number], prop), part, curves)

    def _add_property(self, layer: Element, name: str, curve: Curve, frames: Floats, ticks: Ints) -> None:
        if name not in self._properties:
            self._properties.add(name)
            self._tables[self._top].add("P", name, "Number", "", "A+U", 0.0)
        values, held = output_keys(curve, frames)
        add_curves(self.document, layer, (self._models[self._top], name), name, [(name, Keys.of(ticks, held), values)])


def _with_steps(curve: Curve, frames: Floats, fps: Fraction) -> tuple[Floats, Ints]:
    """The frames and the curve's steps between them, with their ticks."""
    steps = curve.frames[1:][curve.interpolation[:-1] == Interpolation.CONSTANT]
    frames = np.union1d(frames, steps[(steps > frames[0]) & (steps < frames[-1])])
    ticks, distinct = np.unique(ticks_of(frames, fps), return_index=True)
    return frames[distinct], ticks

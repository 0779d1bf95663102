"""Writes binary FBX 7.4: the skeleton, the skin, a take for each clip, and plain curves as properties of the root."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import TICKS_PER_SECOND, FbxDocument
from gaitstudio.formats.fbx.layout import ROTATION_ORDERS, FbxLayout, JointLayout, layout_of
from gaitstudio.formats.fbx.nodes import invertible
from gaitstudio.formats.fbx.skinning import SkinWriter, add_bind_pose, bind_pose
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.selection import output_frames, output_keys, output_properties, output_rate
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Bools, Floats, Ints
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.motion import Motion, rest_motion
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.sampling import sample_channel
from gaitstudio.model.skeleton import Skeleton

PARTS = {"T": "Lcl Translation", "R": "Lcl Rotation", "S": "Lcl Scaling"}
PERCENT = "DeformPercent"
LINEAR_KEY, CONSTANT_KEY = 0x6104, 0x2  # key attribute flags
# No slopes, and both tangent weights a third, packed as two 16-bit numbers.
KEY_DATA = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)


def write(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    rig, layout = project.rig, layout_of(project.source)
    skeleton = written_skeleton(rig, clips[0]) if clips else rig.skeleton
    document = FbxDocument(layout, output_rate(clips[0], options) if clips else DEFAULT_FPS)
    tree = _Tree(document, skeleton, layout)
    root = 0 if rig.body is None else [rig.body, *rig.skeleton.ancestors(rig.body)][-1]
    for name in dict.fromkeys(name for clip in clips for name in output_properties(clip, options, rig.skin)):
        tree.tables[root].add("P", name, "Number", "", "A+U", 0.0)
    morphs: dict[str, Element] = {}
    if rig.skin is not None and len(rig.skin.triangles):
        pose, to_file = bind_pose(rig.skeleton, rig.skin), np.linalg.inv(layout.to_world)
        links = to_file @ pose * np.array([[*[joint.size] * 3, 1.0] for joint in tree.joints])[:, None]
        skin = SkinWriter(document, rig.skin, pose, to_file, tree.models, links)
        taken = {*rig.skeleton.names, *(helper.name for helper in layout.helpers)}
        for mesh in rig.skin.meshes:
            skin.add_mesh(mesh, free_name(mesh.name, taken))
        matrices = [*[np.eye(4)] * len(skin.models), *tree.helper_world, *links]
        add_bind_pose(document, [*skin.models, *tree.helpers, *tree.models], matrices)
        morphs = skin.morphs

    for clip in clips:
        frames = output_frames(clip, options, len(skeleton))
        motion, ticks = written_motion(rig, skeleton, clip, frames), _ticks(clip, frames)
        layer = document.add_take(clip.name, int(ticks[0]), int(ticks[-1]))
        for joint, model in enumerate(tree.models):
            options.cancel()
            for (part, prop), values in zip(PARTS.items(), tree.local(motion, joint), strict=True):
                node = _add_curve_node(document, layer, part, model, prop, dict(zip("XYZ", values[0], strict=True)))
                for axis, column in zip("XYZ", values.T.astype(np.float32), strict=True):
                    keys = [0, -1] if len(column) > 2 and (column == column[0]).all() else slice(None)
                    _add_curve(document, node, axis, ticks[keys], column[keys])
        for name in output_properties(clip, options, rig.skin):
            values, held = output_keys(clip.curves[name], frames)
            node = _add_curve_node(document, layer, name, tree.models[root], name, {name: values[0]})
            _add_curve(document, node, name, ticks, values, held)
        for name in (name for name in morphs if name in clip.curves):
            values = 100 * sample_channel(clip, name, frames)
            node = _add_curve_node(document, layer, PERCENT, morphs[name], PERCENT, {PERCENT: values[0]})
            _add_curve(document, node, PERCENT, ticks, values)
    return document.encode()


class _Tree:
    """The nodes of the file: the source's helpers, and the joints with the source's scales put back."""

    def __init__(self, document: FbxDocument, skeleton: Skeleton, layout: FbxLayout) -> None:
        self._document, self._skeleton, self._layout = document, skeleton, layout
        self.helpers: list[Element] = []
        self.helper_world: list[Floats] = []
        for helper in layout.helpers:
            local, on_top = np.reshape(helper.local, (4, 4)), helper.parent < 0
            location, rotation, scale = transform.decompose(local)
            parts = location, np.degrees(quat.to_euler(rotation)), scale
            parent = None if on_top else self.helpers[helper.parent]
            self.helpers.append(self._add_node(JointLayout(helper.name, 1.0), "Null", parts, parent)[0])
            self.helper_world.append(local if on_top else self.helper_world[helper.parent] @ local)
        self.joints: list[JointLayout] = []
        self.models: list[Element] = []
        self.tables: list[Element] = []
        rest = rest_motion(skeleton)
        for joint, above in enumerate(skeleton.parents.tolist()):
            entry = layout.joints.get(skeleton.names[joint]) or self._new_joint(joint)
            self.joints.append(entry)
            parent = self.models[above] if above >= 0 else self.helpers[entry.helper] if entry.helper >= 0 else None
            model, table = self._add_node(entry, "LimbNode", [part[0] for part in self.local(rest, joint)], parent)
            self.models.append(model)
            self.tables.append(table)

    def local(self, motion: Motion, joint: int) -> tuple[Floats, Floats, Floats]:
        """(frames, 3) each: translation, Euler degrees and scaling, as the file holds them."""
        entry, parent = self.joints[joint], self._skeleton.parents[joint]
        location, rotation, scale = motion.location[:, joint], motion.rotation[:, joint], motion.scale[:, joint]
        if parent >= 0:
            size = self.joints[parent].size
            location, scale = location / size, scale * (entry.size / size)
        else:
            world = transform.compose(location, rotation, scale * entry.size)
            location, rotation, scale = transform.decompose(np.linalg.inv(self._above(entry.helper)) @ world)
        oriented = quat.multiply(quat.inverse(quat.from_euler(np.radians(entry.pre_rotation))), rotation)
        return location, np.degrees(quat.to_euler_track(oriented, entry.order)), np.round(scale, 9)

    def _above(self, helper: int) -> Floats:
        to_world = self._layout.to_world
        return to_world if helper < 0 else invertible(to_world @ self.helper_world[helper])

    def _new_joint(self, joint: int) -> JointLayout:
        """A joint that the source did not have, or did not come from an FBX. It gets a local scale of 1."""
        skeleton = self._skeleton
        name, parent = skeleton.names[joint], skeleton.parents[joint]
        if parent >= 0:
            return JointLayout(name, self.joints[parent].size)
        below = [self._layout.joints.get(skeleton.names[child]) for child in skeleton.children[joint]]
        helper = next((entry.helper for entry in below if entry), -1)
        return JointLayout(name, float(np.cbrt(np.linalg.det(self._above(helper)))), helper)

    def _add_node(
        self, entry: JointLayout, subtype: str, parts: Sequence[Floats], parent: Element | None
    ) -> tuple[Element, Element]:
        """The node and its table of properties."""
        document, animated = self._document, subtype == "LimbNode"
        model = document.add("Model", entry.name, subtype).fields(Version=232)
        table = model.properties(
            ("RotationActive", "bool", "", "", 1),
            ("RotationOrder", "enum", "", "", ROTATION_ORDERS.index(entry.order)),
            ("PreRotation", "Vector3D", "Vector", "", *map(float, entry.pre_rotation)),
            ("InheritType", "enum", "", "", 1),
            ("DefaultAttributeIndex", "int", "Integer", "", 0),
        )
        for prop, values in zip(PARTS.values(), parts, strict=True):
            table.add("P", prop, prop, "", "A+" if animated else "A", *values.tolist())
        model.fields(Shading=True, Culling="CullingOff")
        attribute = document.add("NodeAttribute", entry.name, subtype)
        document.connect(model, parent)
        document.connect(attribute.fields(TypeFlags="Skeleton" if animated else "Null"), model)
        return model, table


def _ticks(clip: Clip, frames: Floats) -> Ints:
    return np.round(frames * float(TICKS_PER_SECOND / clip.fps)).astype(np.int64)


def _add_curve_node(
    document: FbxDocument, layer: Element, name: str, model: Element, prop: str, defaults: dict[str, float]
) -> Element:
    """Unreal names a property's curve after this node."""
    node = document.add("AnimationCurveNode", name)
    node.properties(*((f"d|{channel}", "Number", "", "A", float(value)) for channel, value in defaults.items()))
    document.connect(node, layer)
    document.connect(node, model, prop)
    return node


def _add_curve(
    document: FbxDocument, node: Element, channel: str, ticks: Ints, values: Floats, held: Bools | None = None
) -> None:
    """Linear keys, but for those that are `held` until the next."""
    flags = np.full(len(ticks), LINEAR_KEY) if held is None else np.where(held, CONSTANT_KEY, LINEAR_KEY)
    starts = np.flatnonzero(np.diff(flags, prepend=-1))
    curve = document.add("AnimationCurve", "").fields(
        Default=float(values[0]),
        KeyVer=4008,
        KeyTime=ticks,
        KeyValueFloat=values.astype(np.float32),
        KeyAttrFlags=flags[starts].astype(np.int32),
        KeyAttrDataFloat=np.tile(KEY_DATA, len(starts)),
        KeyAttrRefCount=np.diff(starts, append=len(flags)).astype(np.int32),
    )
    document.connect(curve, node, f"d|{channel}")

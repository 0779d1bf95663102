"""An FBX document: the header, settings, definitions and connections around its objects."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from gaitstudio import __version__
from gaitstudio.formats.fbx.binary import CREATION_TIME, FILE_ID, VERSION, Copy, Element, Long, Slot, Template, encode
from gaitstudio.formats.fbx.layout import FbxLayout
from gaitstudio.formats.names import printable

TICKS_PER_SECOND = 46_186_158_000
CREATOR = f"Gait Studio {__version__}"
FIRST_ID = 1_000_000
CUSTOM_TIME_MODE = 14
TIME_MODES: dict[Fraction | int, int] = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 25: 10, 24: 11, 1000: 12}
TIME_MODES |= {96: 15, 72: 16, Fraction(30000, 1001): 9, Fraction(24000, 1001): 13, Fraction(60000, 1001): 17}

# What each kind of object is worth where it does not say.
TEMPLATES: dict[str, tuple[str, list[tuple[Any, ...]]]] = {
    "Model": (
        "FbxNode",
        [
            ("RotationOrder", "enum", "", "", 0),
            ("PreRotation", "Vector3D", "Vector", "", 0.0, 0.0, 0.0),
            ("PostRotation", "Vector3D", "Vector", "", 0.0, 0.0, 0.0),
            ("RotationActive", "bool", "", "", 0),
            ("InheritType", "enum", "", "", 0),
            ("DefaultAttributeIndex", "int", "Integer", "", -1),
            ("Lcl Translation", "Lcl Translation", "", "A", 0.0, 0.0, 0.0),
            ("Lcl Rotation", "Lcl Rotation", "", "A", 0.0, 0.0, 0.0),
            ("Lcl Scaling", "Lcl Scaling", "", "A", 1.0, 1.0, 1.0),
            ("Visibility", "Visibility", "", "A", 1.0),
        ],
    ),
    "Geometry": ("FbxMesh", [("Color", "ColorRGB", "Color", "", 0.8, 0.8, 0.8)]),
    "Material": ("FbxSurfaceLambert", [("DiffuseFactor", "Number", "", "A", 1.0)]),
    "AnimationStack": ("FbxAnimStack", [("Description", "KString", "", "", "")]),
    "AnimationLayer": ("FbxAnimLayer", [("Weight", "Number", "", "A", 100.0)]),
    "AnimationCurveNode": ("FbxAnimCurveNode", [("d", "Compound", "", "")]),
}
CLASS_NAMES = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}


class FbxObjects:
    """Objects, and the connections between them."""

    def __init__(self) -> None:
        self._objects, self._connections = Element("Objects"), Element("Connections")
        self._kinds: list[str] = []

    def add(self, kind: str, name: str, subtype: str = "", class_name: str = "") -> Element:
        label, number = f"{printable(name)}\x00\x01{class_name or CLASS_NAMES.get(kind, kind)}", self._next_id()
        self._kinds.append(kind)
        return self._objects.add(kind, number, label, subtype)

    def connect(self, child: Element, parent: Element | None, prop: str | None = None) -> None:
        """Connect a child to its parent. None is the scene's root."""
        ids = child.values[0], Long(0) if parent is None else parent.values[0]
        self._connections.add("C", *(("OO", *ids) if prop is None else ("OP", *ids, prop)))

    def _next_id(self) -> Long | Slot:
        return Long(FIRST_ID + 1 + len(self._kinds))


class Pattern(FbxObjects):
    """Objects of which a document takes many copies, each with its own ids and with values for the `slots`."""

    def __init__(self, slots: int) -> None:
        super().__init__()
        self._slots = slots

    def _next_id(self) -> Slot:
        return Slot(self._slots + len(self._kinds), Long())

    @cached_property
    def _templates(self) -> tuple[Template, Template]:
        return Template(self._objects.children), Template(self._connections.children)

    def copy_into(self, document: FbxObjects, values: Sequence[Any]) -> None:
        first = FIRST_ID + 1 + len(document._kinds)
        filled, (objects, connections) = (*values, *range(first, first + len(self._kinds))), self._templates
        document._objects.children.append(Copy(objects, filled))
        document._connections.children.append(Copy(connections, filled))
        document._kinds += self._kinds


class FbxDocument(FbxObjects):
    def __init__(self, layout: FbxLayout, fps: Fraction) -> None:
        super().__init__()
        self._layout, self._fps = layout, fps
        self._takes: list[tuple[str, Long, Long]] = []

    def add_take(self, name: str, first_tick: int, last_tick: int) -> Element:
        """Returns the take's one layer."""
        start, stop = Long(first_tick), Long(last_tick)
        self._takes.append((printable(name), start, stop))
        stack = self.add("AnimationStack", name)
        times = {"LocalStart": start, "LocalStop": stop, "ReferenceStart": start, "ReferenceStop": stop}
        stack.properties(*((key, "KTime", "Time", "", time) for key, time in times.items()))
        layer = self.add("AnimationLayer", "BaseLayer")
        self.connect(layer, stack)
        return layer

    def encode(self) -> bytes:
        current, start, stop = self._takes[0] if self._takes else ("", Long(0), Long(TICKS_PER_SECOND))
        root = Element("")
        _add_header(root)
        self._add_settings(root, start, stop)
        scene = root.add("Documents").fields(Count=1).add("Document", Long(FIRST_ID), "Scene", "Scene")
        scene.properties(("SourceObject", "object", "", ""), ("ActiveAnimStackName", "KString", "", "", current))
        scene.fields(RootNode=Long(0))
        root.add("References")
        self._add_definitions(root)
        root.children += [self._objects, self._connections]
        takes = root.add("Takes").fields(Current=current)
        for name, *span in self._takes:
            take = takes.add("Take", name).fields(FileName=f"{name}.tak")
            take.add("LocalTime", *span)
            take.add("ReferenceTime", *span)
        return encode(root)

    def _add_settings(self, root: Element, start: Long, stop: Long) -> None:
        right, up, front = self._layout.axes
        rows: list[tuple[Any, ...]] = []
        for name, axis in (("UpAxis", up), ("FrontAxis", front), ("CoordAxis", right), ("OriginalUpAxis", up)):
            rows += [(name, "int", "Integer", "", axis // 2), (f"{name}Sign", "int", "Integer", "", 1 - axis % 2 * 2)]
        centimetres = round(self._layout.unit * 100.0, 12)
        root.add("GlobalSettings").fields(Version=1000).properties(
            *rows,
            ("UnitScaleFactor", "double", "Number", "", centimetres),
            ("OriginalUnitScaleFactor", "double", "Number", "", centimetres),
            ("AmbientColor", "ColorRGB", "Color", "", 0.0, 0.0, 0.0),
            ("DefaultCamera", "KString", "", "", "Producer Perspective"),
            ("TimeMode", "enum", "", "", TIME_MODES.get(self._fps, CUSTOM_TIME_MODE)),
            ("TimeSpanStart", "KTime", "Time", "", start),
            ("TimeSpanStop", "KTime", "Time", "", stop),
            ("CustomFrameRate", "double", "Number", "", float(self._fps)),
        )

    def _add_definitions(self, root: Element) -> None:
        counts = Counter(["GlobalSettings", *self._kinds])
        definitions = root.add("Definitions").fields(Version=100, Count=counts.total())
        for kind, count in counts.items():
            definition = definitions.add("ObjectType", kind).fields(Count=count)
            if kind in TEMPLATES:
                definition.add("PropertyTemplate", TEMPLATES[kind][0]).properties(*TEMPLATES[kind][1])


def name_of(element: Element) -> str:
    return str(element.values[1]).partition("\x00")[0]


def _add_header(root: Element) -> None:
    header = root.add("FBXHeaderExtension").fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0)
    stamp = header.add("CreationTimeStamp")
    stamp.fields(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
    header.fields(Creator=CREATOR)
    info = header.add("SceneInfo", "GlobalInfo\x00\x01SceneInfo", "UserData").fields(Type="UserData", Version=100)
    info.add("MetaData").fields(Version=100, Title="", Subject="", Author="", Keywords="", Revision="", Comment="")
    rows: list[tuple[Any, ...]] = []
    for group in ("Original", "LastSaved"):
        rows += [
            (group, "Compound", "", ""),
            (f"{group}|ApplicationName", "KString", "", "", "Gait Studio"),
            (f"{group}|ApplicationVersion", "KString", "", "", __version__),
        ]
    info.properties(*rows)
    root.fields(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=CREATOR)

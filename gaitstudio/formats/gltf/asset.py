"""An opened glTF file: its typed document, and its accessors as arrays."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.compression import unpack_draco, unpack_meshopt, unsupported
from gaitstudio.formats.gltf.container import Attachments, split_container
from gaitstudio.formats.gltf.humanoid import ANIMATION, AVATAR, OLD_AVATAR, expression_nodes
from gaitstudio.formats.names import printable
from gaitstudio.limits import MAX_VERTICES

COMPONENTS = {
    code: np.dtype(kind)
    for code, kind in {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}.items()
}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DRACO, INSTANCING = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"
HONOURED_EXTENSIONS = (
    *MESHOPT,
    *(DRACO, INSTANCING, "KHR_mesh_quantization", "KHR_animation_pointer", AVATAR, OLD_AVATAR, ANIMATION),
    *("KHR_texture_transform", "EXT_texture_webp", "KHR_materials_emissive_strength"),
    "KHR_materials_pbrSpecularGlossiness",
)

_Item = TypeVar("_Item")


class Asset:
    def __init__(self, path: Path, content: bytes, attachments: Mapping[str, bytes] | None = None) -> None:
        self.name = path.name
        self.warnings: list[str] = []
        self.json, chunk = split_container(content, self.name, self.warnings)
        try:
            self.document = msgspec.convert(self.json, schema.Document, strict=False)
        except (msgspec.ValidationError, UnicodeError, OverflowError) as error:
            raise GaitError(f"{self.name} is not valid glTF: {str(error)[:200]}. Export it again.") from None
        for name, node in expression_nodes(self.json).items():  # which hold a curve just as ours do
            self.json["nodes"][node] |= {"name": name, "extras": {name: 0.0}}
            self.document.nodes[node].name, self.document.nodes[node].extras = name, {name: 0.0}
        required = (printable(name)[:80] for name in self.document.extensions_required)
        self.unknown_extensions = [name for name in required if name not in HONOURED_EXTENSIONS]
        self.attachments = Attachments(path, attachments)
        self._views: dict[int, memoryview] = {}
        self._accessors: dict[int, NDArray[Any]] = {}  # those that Draco held
        self.buffers = [self._buffer(index, chunk) for index in range(len(self.document.buffers))]

    def damaged(self, place: str, problem: str) -> GaitError:
        if names := self.unknown_geometry_extensions():
            return GaitError(f"{self.name}, {place}: {problem}. It requires {names}; export it without that.")
        return GaitError(f"{self.name}, {place}: {problem}. The file is damaged; export it again.")

    def unknown_geometry_extensions(self) -> str:
        """The extensions that the file requires and we lack, except those that can change only its look."""
        looks = ("_materials_", "_texture_", "_lights_")
        return ", ".join([name for name in self.unknown_extensions if not any(kind in name for kind in looks)][:5])

    def warn(self, text: str) -> None:
        if (text := f"{self.name}: {text}") not in self.warnings:
            self.warnings.append(text)

    def item(self, items: Sequence[_Item], index: int, kind: str) -> _Item:
        if index >= len(items):
            raise self.damaged(f"{kind} {index}", f"it is used, but the file has only {len(items)}")
        return items[index]

    def view_bytes(self, index: int) -> memoryview:
        view = self.item(self.document.buffer_views, index, "buffer view")
        buffer = self.item(self.buffers, view.buffer, "buffer")
        if buffer is None:
            return self._meshopt_view(index)
        if view.byte_offset + view.byte_length > len(buffer):
            raise self.damaged(f"buffer view {index}", "it reaches past the end of its data")
        return buffer[view.byte_offset : view.byte_offset + view.byte_length]

    def _meshopt_view(self, index: int) -> memoryview:
        if index not in self._views:
            try:
                described = next(filter(None, map(self.document.buffer_views[index].extension, MESHOPT)), {})
                packed = msgspec.convert(described, schema.Meshopt)
                data = bytes(
                    (self.item(self.buffers, packed.buffer, "buffer") or b"")[packed.byte_offset :][
                        : packed.byte_length
                    ]
                )
                unpacked = unpack_meshopt(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
            except ImportError:
                raise unsupported(self.name, "meshopt") from None
            except (ValueError, RuntimeError, msgspec.ValidationError):
                raise self.damaged(f"buffer view {index}", "its meshopt data cannot be unpacked") from None
            self._views[index] = memoryview(unpacked)
        return self._views[index]

    def unpack_primitive(self, primitive: schema.Primitive) -> None:
        """Decompress a primitive that Draco holds, so that its accessors can be read."""
        described = primitive.extension(DRACO)
        if described is None or self.document.accessors[primitive.attributes["POSITION"]].buffer_view is not None:
            return
        try:
            packed = msgspec.convert(described, schema.Draco)
            triangles, attributes = unpack_draco(bytes(self.view_bytes(packed.buffer_view)))
            self._accessors |= {primitive.attributes[name]: attributes[at] for name, at in packed.attributes.items()}
        except ImportError:
            raise unsupported(self.name, "Draco") from None
        except (ValueError, KeyError, msgspec.ValidationError):
            raise self.damaged("a mesh", "its Draco data cannot be unpacked") from None
        if primitive.indices is not None:
            self._accessors[primitive.indices] = triangles.reshape(-1, 1)

    def array(self, index: int, *widths: int) -> NDArray[Any]:
        """(count, width), in the file's own type, or as floats where it is normalised. Not checked for NaN."""
        accessor = self.item(self.document.accessors, index, "accessor")
        kind, width = COMPONENTS.get(accessor.component_type), WIDTHS.get(accessor.type, 0)
        if kind is None or width not in widths:
            raise self.damaged(f"accessor {index}", "its type does not suit its use")
        if index in self._accessors:
            values = self._accessors[index].astype(kind)
            if values.shape[1:] != (width,):
                raise self.damaged(f"accessor {index}", "its Draco data is of another type")
        elif accessor.buffer_view is not None:
            values = self._strided(index, accessor.buffer_view, accessor.byte_offset, (accessor.count, width), kind)
        elif accessor.count * width > MAX_VERTICES:
            raise self.damaged(f"accessor {index}", f"it claims {accessor.count:,} values, and holds none")
        else:
            values = np.zeros((accessor.count, width), kind)
        if (sparse := accessor.sparse) is not None:
            where, what = sparse.indices, sparse.values
            index_kind = COMPONENTS[where.component_type]
            rows = self._strided(index, where.buffer_view, where.byte_offset, (sparse.count, 1), index_kind)[:, 0]
            if len(rows) and rows.max() >= accessor.count:
                raise self.damaged(f"accessor {index}", "a sparse value lies beyond its end")
            values = values.copy()
            values[rows] = self._strided(index, what.buffer_view, what.byte_offset, (sparse.count, width), kind)
        if accessor.normalized and kind.kind != "f":
            return np.maximum(values / np.iinfo(kind).max, -1.0)
        return values

    def floats(self, index: int, *widths: int) -> NDArray[np.float64]:
        values = self.array(index, *widths)
        if not np.isfinite(values).all():
            raise self.damaged(f"accessor {index}", "it holds a value that is not a number")
        return values.astype(float)

    def indices(self, index: int, width: int) -> NDArray[np.int64]:
        values = self.array(index, width)
        if values.dtype.kind != "u" and not (np.isfinite(values) & (values >= 0) & (values <= 2**31)).all():
            raise self.damaged(f"accessor {index}", "it holds a value that is not an index")
        return values.astype(np.int64)

    def _strided(
        self, accessor: int, view: int, offset: int, shape: tuple[int, int], kind: np.dtype[Any]
    ) -> NDArray[Any]:
        data, row = self.view_bytes(view), shape[1] * kind.itemsize
        stride = self.document.buffer_views[view].byte_stride or row
        if not shape[0]:
            return np.zeros(shape, kind)
        if stride < row or offset + (shape[0] - 1) * stride + row > len(data):
            raise self.damaged(f"accessor {accessor}", f"its {shape[0]:,} values do not fit in its {len(data):,} bytes")
        return np.ndarray(shape, kind, data, offset, (stride, kind.itemsize))

    def _buffer(self, index: int, chunk: memoryview | None) -> memoryview | None:
        """A buffer's bytes; None for the empty stand-in of compressed data."""
        buffer = self.document.buffers[index]
        if buffer.uri is not None:
            data = memoryview(self.attachments.fetch(buffer.uri))
        elif any(buffer.extension(name) is not None for name in MESHOPT):
            return None
        elif index == 0 and chunk is not None:
            data = chunk
        else:
            raise self.damaged(f"buffer {index}", "its binary data is missing")
        if len(data) < buffer.byte_length:
            raise self.damaged(f"buffer {index}", f"it has {len(data):,} of its {buffer.byte_length:,} bytes")
        return data

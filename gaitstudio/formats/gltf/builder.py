"""A glTF document being written, with its one buffer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf.asset import COMPONENTS, WIDTHS
from gaitstudio.formats.gltf.container import Json, join_container

VERTEX_DATA, INDEX_DATA = 34962, 34963
MAX_FLOAT32 = np.finfo(np.float32).max
_COMPONENT_CODES = {kind: code for code, kind in COMPONENTS.items()}
_TYPE_NAMES = {width: name for name, width in WIDTHS.items()}


class Builder:
    def __init__(self, document: Json) -> None:
        self.document = document
        self.buffer = bytearray()
        self.mesh_nodes: dict[str, int] = {}  # by the name that the skin has for each mesh
        self.images: dict[bytes, int] = {}  # those that were added, by their content

    def add(self, kind: str, item: Json) -> int:
        items = self.document.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def extension(self, name: str, content: Json) -> Json:
        """The `extensions` of an object that uses this one, which the document then lists."""
        if name not in (used := self.document.setdefault("extensionsUsed", [])):
            used.append(name)
        return {name: content}

    def add_bytes(self, data: bytes | memoryview) -> int:
        """Returns where they start."""
        self.buffer += bytes(-len(self.buffer) % 4)
        start = len(self.buffer)
        self.buffer += data
        return start

    def add_view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.add_bytes(data), "byteLength": len(data)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def add_accessor(self, values: NDArray[Any], target: int | None = None, *, bounds: bool = False) -> int:
        """Store (count, width) values and return their accessor. Floats are stored in 32 bits."""
        if values.dtype.kind == "f":
            if np.count_nonzero(np.abs(values) <= MAX_FLOAT32) < values.size:
                raise GaitError("Some values are too large for a glTF, or not numbers. Check the clip's curves.")
            values = values.astype("<f4")
        accessor = {
            "bufferView": self.add_view(values.tobytes(), target),
            "componentType": _COMPONENT_CODES[values.dtype],
            "count": len(values),
            "type": _TYPE_NAMES[values.shape[1]],
        }
        if bounds:
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def close(self) -> Json:
        """States the buffer's length, and returns its entry."""
        entry: Json = self.document.setdefault("buffers", [{}])[0]
        entry["byteLength"] = len(self.buffer)
        return entry

    def glb(self) -> bytes:
        self.close()
        return join_container(self.document, bytes(self.buffer))

    def add_top_node(self, node: Json) -> int:
        """To the default scene, if there is one."""
        index = self.add("nodes", node)
        if scenes := self.document.get("scenes"):
            scenes[int(self.document.get("scene", 0))].setdefault("nodes", []).append(index)
        return index

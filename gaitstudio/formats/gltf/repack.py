"""Takes the data that nothing refers to out of a document, such as the keys of clips that were left out.

An extension that we do not know may name an accessor or a buffer view by its number. So any whole number in an
extension or in `extras` keeps the accessor and the view that have it, and keeps them under that number.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from gaitstudio.formats.gltf.asset import COMPONENTS, MESHOPT, Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json

Reference = tuple[Json, str]  # an object, and the key under which it holds an index

_NAMES_NO_DATA = re.compile(r"KHR_(materials_|texture_|lights_|animation_pointer)|VRM|..._meshopt_compression")
_CONTAINERS = (dict, list)
_COMPONENT_COUNTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 8, "MAT3": 12, "MAT4": 16}  # padding too


def repack(builder: Builder, asset: Asset) -> None:
    """`builder` holds the asset's document, with its accessors and views still under their own numbers."""
    try:
        _repack(builder, asset)
    except (LookupError, TypeError, ValueError):
        raise asset.damaged("its accessors", "one that is used is not there, or has no data") from None


def _repack(builder: Builder, asset: Asset) -> None:
    document = builder.document
    accessors, views = document.get("accessors", []), document.get("bufferViews", [])
    mentioned, references = set(_extension_numbers(document)), list(_accessor_references(document))
    used = {int(holder[key]) for holder, key in references}
    old_keys = {sampler.output for animation in asset.document.animations for sampler in animation.samplers}
    pinned = {number for number in mentioned - (old_keys - used) if 0 <= number < len(accessors)}
    kept = used | pinned

    spans: dict[int, list[tuple[Json, int]]] = defaultdict(list)
    for number in kept:
        for holder, size in _spans(accessors[number], views):
            spans[int(holder["bufferView"])].append((holder, size))
    dropped = (accessor for number, accessor in enumerate(accessors) if number not in kept)
    thinned = {int(holder["bufferView"]) for accessor in dropped for holder in _view_holders(accessor)}
    images = [image for image in document.get("images", []) if image.get("bufferView") is not None]
    pinned_views = {number for number in mentioned - (thinned - spans.keys()) if 0 <= number < len(views)}
    kept_views = {*spans, *pinned_views, *(int(image["bufferView"]) for image in images)}

    old, builder.buffer = memoryview(builder.buffer), bytearray()
    for number in sorted(kept_views):
        view = views[number]
        if number in thinned and number in spans:
            data = _thinned(asset.view_bytes(number), spans[number], int(view.get("byteStride", 0)))
            view.update(buffer=0, byteOffset=builder.add_bytes(data), byteLength=len(data))
            view.pop("extensions", None)  # what was compressed is written plain
        else:
            for part in (view, *(view.get("extensions") or {}).values()):
                if isinstance(part, dict) and part.get("buffer") == 0:
                    start = int(part.get("byteOffset", 0))
                    part["byteOffset"] = builder.add_bytes(old[start : start + int(part["byteLength"])])

    holders = [*images, *(holder for own in spans.values() for holder, _ in own)]
    spare_view = {"buffer": 0, "byteLength": 1}
    spare_accessor = {"componentType": 5126, "count": 1, "type": "SCALAR"}
    document["bufferViews"] = _renumbered(
        views, kept_views, pinned_views, [(holder, "bufferView") for holder in holders], spare_view
    )
    document["accessors"] = _renumbered(accessors, kept, pinned, references, spare_accessor)
    if all(view["buffer"] == 0 and not view.get("extensions") for view in document["bufferViews"]):
        _forget_meshopt(document)


def _extension_numbers(document: Json) -> Iterator[int]:
    waiting: list[tuple[Any, bool]] = [(document, False)]
    while waiting:
        item, foreign = waiting.pop()
        if isinstance(item, dict):
            for key, value in item.items():
                if key == "extensions" and isinstance(value, dict):
                    waiting += [(own, foreign or not _NAMES_NO_DATA.match(name)) for name, own in value.items()]
                elif foreign or key == "extras" or isinstance(value, _CONTAINERS):
                    waiting.append((value, foreign or key == "extras"))
        elif isinstance(item, list):
            waiting += [(value, foreign) for value in item if foreign or isinstance(value, dict)]
        elif foreign and type(item) is int:
            yield item


def _accessor_references(document: Json) -> Iterator[Reference]:
    for mesh in document.get("meshes", []):
        for primitive in mesh.get("primitives", []):
            for attributes in (primitive["attributes"], *primitive.get("targets", [])):
                yield from ((attributes, name) for name in attributes)
            if primitive.get("indices") is not None:
                yield primitive, "indices"
    for skin in document.get("skins", []):
        if skin.get("inverseBindMatrices") is not None:
            yield skin, "inverseBindMatrices"
    for animation in document.get("animations", []):
        for sampler in animation.get("samplers", []):
            yield from ((sampler, "input"), (sampler, "output"))


def _view_holders(accessor: Json) -> list[Json]:
    sparse = accessor.get("sparse")
    holders = [accessor, sparse["indices"], sparse["values"]] if sparse else [accessor]
    return [holder for holder in holders if holder.get("bufferView") is not None]


def _spans(accessor: Json, views: list[Json]) -> Iterator[tuple[Json, int]]:
    """Each part of the accessor that lies in a view, and how many bytes it takes there."""
    row = COMPONENTS[int(accessor["componentType"])].itemsize * _COMPONENT_COUNTS[accessor["type"]]
    if accessor.get("bufferView") is not None:
        yield accessor, int(accessor["count"]) * (int(views[int(accessor["bufferView"])].get("byteStride", 0)) or row)
    if sparse := accessor.get("sparse"):
        yield sparse["indices"], int(sparse["count"]) * COMPONENTS[int(sparse["indices"]["componentType"])].itemsize
        yield sparse["values"], int(sparse["count"]) * row


def _thinned(data: memoryview, spans: list[tuple[Json, int]], stride: int) -> bytes:
    """The bytes that the spans cover. Their offsets are corrected, and keep their alignment."""
    kept, shift, end = bytearray(), 0, -1
    for holder, size in sorted(spans, key=lambda span: int(span[0].get("byteOffset", 0))):
        start = int(holder.get("byteOffset", 0))
        if start > end:
            kept += bytes((start - len(kept)) % (stride or 4))
            shift, end = start - len(kept), start
        kept += data[end : start + size]
        holder["byteOffset"], end = start - shift, max(end, start + size)
    return bytes(kept)


def _renumbered(
    items: list[Json], kept: set[int], pinned: set[int], references: list[Reference], spare: Json
) -> list[Json]:
    """The kept items, closed up round the pinned ones. `spare` fills any gap that is left."""
    free = (number for number in count() if number not in pinned)
    numbers = {old: old if old in pinned else next(free) for old in sorted(kept)}
    for holder, key in references:
        holder[key] = numbers[int(holder[key])]
    placed = {new: items[old] for old, new in numbers.items()}
    return [placed.get(number, spare) for number in range(max(placed, default=-1) + 1)]


def _forget_meshopt(document: Json) -> None:
    del document["buffers"][1:]
    for key in ("extensionsUsed", "extensionsRequired"):
        if names := [name for name in document.pop(key, None) or () if name not in MESHOPT]:
            document[key] = names

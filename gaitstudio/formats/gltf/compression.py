"""Unpacks meshopt and Draco data, through the libraries of the `compression` extra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstudio.limits import MAX_FILE_BYTES


class UnsupportedCompression(Exception):
    """The data may be sound, but the library that unpacks it is not installed."""


def unpack_meshopt(packed: bytes, count: int, stride: int, mode: str, filtering: str) -> bytes:
    """Raises ValueError or RuntimeError for damaged data."""
    try:
        import meshoptimizer
    except ImportError:
        raise UnsupportedCompression from None
    # The library stops the whole program on a size that it does not expect.
    strides = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,)}.get(filtering, range(4, 257, 4))
    if stride not in (strides if mode == "ATTRIBUTES" else (2, 4)) or not 0 < count * stride <= MAX_FILE_BYTES:
        raise ValueError
    if mode != "ATTRIBUTES":
        if mode == "TRIANGLES" and count % 3:
            raise ValueError
        decode = meshoptimizer.decode_index_buffer if mode == "TRIANGLES" else meshoptimizer.decode_index_sequence
        return bytes(decode(count, 4, packed).astype(f"<u{stride}").tobytes())
    rows = meshoptimizer.decode_vertex_buffer(count, stride, packed).view(np.uint8)
    if filtering != "NONE":
        filters = {"OCTAHEDRAL": "oct", "QUATERNION": "quat", "EXPONENTIAL": "exp"}
        if filtering not in filters:
            raise UnsupportedCompression
        rows = getattr(meshoptimizer, f"decode_filter_{filters[filtering]}")(rows, count, stride)
    return bytes(rows.tobytes())


def unpack_draco(packed: bytes) -> tuple[NDArray[Any], dict[int, NDArray[Any]]]:
    """The triangles, and the attributes by their ids. Raises ValueError for damaged data."""
    try:
        import DracoPy
    except ImportError:
        raise UnsupportedCompression from None
    try:
        mesh = DracoPy.decode(packed)
        return np.asarray(mesh.faces), {each["unique_id"]: np.asarray(each["data"]) for each in mesh.attributes}
    except Exception:  # its errors share no base class
        raise ValueError from None

"""Unpacks meshopt and Draco data, through the libraries of the `compression` extra."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FILE_BYTES

_LIBRARIES = {"Draco": '"DracoPy>=2"', "meshopt": '"meshoptimizer>=0.2.20a0" (which needs a C++ compiler)'}


class UnsupportedCompression(GaitError):
    """The data may be sound, but the library that unpacks it is not installed."""


def unsupported(file_name: str, kind: str) -> UnsupportedCompression:
    # By its path, since the Python that runs us is seldom the one that a terminal would find.
    install = "." if getattr(sys, "frozen", False) else f', or run "{sys.executable}" -m pip install {_LIBRARIES[kind]}'
    return UnsupportedCompression(f"{file_name} is compressed with {kind}. Export it without compression{install}")


def unpack_meshopt(packed: bytes, count: int, stride: int, mode: str, filtering: str) -> bytes:
    """Decompress a view. Raises ValueError or RuntimeError for damaged data, and ImportError without the library."""
    import meshoptimizer

    # The library stops the whole program on a size that it does not expect.
    strides = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "COLOR": (4, 8)}.get(filtering, range(4, 257, 4))
    if stride not in (strides if mode == "ATTRIBUTES" else (2, 4)) or not 0 < count * stride <= MAX_FILE_BYTES:
        raise ValueError
    if mode != "ATTRIBUTES":
        if mode == "TRIANGLES" and count % 3:
            raise ValueError
        decode = meshoptimizer.decode_index_buffer if mode == "TRIANGLES" else meshoptimizer.decode_index_sequence
        return bytes(decode(count, 4, packed).astype(f"<u{stride}").tobytes())
    rows = meshoptimizer.decode_vertex_buffer(count, stride, packed).view(np.uint8)
    if filtering == "COLOR":
        return _colours(rows.tobytes(), stride // 4)
    if filtering != "NONE":
        filters = {"OCTAHEDRAL": "oct", "QUATERNION": "quat", "EXPONENTIAL": "exp"}
        if filtering not in filters:
            raise ValueError
        rows = getattr(meshoptimizer, f"decode_filter_{filters[filtering]}")(rows, count, stride)
    return bytes(rows.tobytes())


def _colours(filtered: bytes, size: int) -> bytes:
    """RGBA from YCoCg. The highest bit that is set in the alpha tells how many bits all four have."""
    luma, _, _, alpha = np.frombuffer(filtered, f"<u{size}").reshape(-1, 4).T.astype(int)
    _, orange, green, _ = np.frombuffer(filtered, f"<i{size}").reshape(-1, 4).T.astype(int)
    full, white = 2 ** np.frexp(np.maximum(alpha, 1))[1] - 1, 256**size - 1
    rgba = np.column_stack([luma + orange - green, luma + green, luma - orange - green, alpha << 1 & full | alpha & 1])
    return bytes(np.rint(rgba * white / full[:, None]).clip(0, white).astype(f"<u{size}").tobytes())


def unpack_draco(packed: bytes) -> tuple[NDArray[Any], dict[int, NDArray[Any]]]:
    """The triangles, and the attributes by their ids. Raises as `unpack_meshopt` does."""
    import DracoPy

    try:
        mesh = DracoPy.decode(packed)
        return np.asarray(mesh.faces), {each["unique_id"]: np.asarray(each["data"]) for each in mesh.attributes}
    except Exception:  # its errors share no base class
        raise ValueError from None

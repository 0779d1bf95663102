"""Reads the faces and the lines of an OBJ, in the file's own axes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.text import decode_text, quoted
from gaitstudio.limits import MAX_MAGNITUDE, check_vertices
from gaitstudio.maths.arrays import Floats, distance_along

_ELEMENTS = {"v": "vertex", "f": "face", "l": "line"}
_MIN_CORNERS = {"f": 3, "l": 2}


class Obj(NamedTuple):
    vertices: Floats
    elements: list[list[int]]  # each one's vertices
    has_others: bool  # faces where lines were asked for, or the reverse, or free-form curves


def read_obj(content: bytes, file_name: str, wanted: str) -> Obj:
    """Parse an OBJ. `wanted` is "f" for the faces, or "l" for the lines."""
    text = decode_text(content, file_name, "OBJ")
    check_vertices(text.count("\nv "), file_name)
    points: list[tuple[float, float, float]] = []
    elements: dict[int, list[int]] = {}
    has_others = False
    for number, line in enumerate(text.replace("\\\n", " ").split("\n"), 1):
        kind, *cells = line.partition("#")[0].split() or [""]
        try:
            if kind == "v":
                x, y, z = (float(cell.replace(",", ".")) for cell in cells[:3])
                if not abs(x) + abs(y) + abs(z) <= MAX_MAGNITUDE:
                    raise ValueError
                points.append((x, y, z))
            elif kind == wanted:
                corners = [int(cell.partition("/")[0]) for cell in cells]
                if len(corners) < _MIN_CORNERS[kind]:
                    raise ValueError
                elements[number] = [corner - 1 if corner >= 0 else len(points) + corner for corner in corners]
            elif kind in ("f", "l", "curv"):
                has_others = True
        except ValueError:
            problem = f"{quoted(line)} is not a {_ELEMENTS[kind]}"
            raise GaitError(f"{file_name}, line {number}: {problem}. Export it again.") from None
    for number, corners in elements.items():
        if min(corners) < 0 or max(corners) >= len(points):
            problem = f"the {_ELEMENTS[wanted]} uses a vertex that is missing"
            raise GaitError(f"{file_name}, line {number}: {problem}. Export it again.")
    return Obj(np.array(points).reshape(-1, 3), list(elements.values()), has_others)


def read_polyline(content: bytes, file_name: str, warnings: list[str]) -> Floats:
    """The points of the longest line, in order. A loop ends on its first point. Vertices alone are taken as a line."""
    vertices, lines, has_others = read_obj(content, file_name, "l")
    if not lines and not has_others and len(vertices) > 1:
        lines = [list(range(len(vertices)))]
    # Exporters repeat a vertex where two pieces meet.
    _, first, same = np.unique(vertices + 0.0, axis=0, return_index=True, return_inverse=True)
    welded = first[same.ravel()].tolist()
    edges = [(welded[a], welded[b]) for line in lines for a, b in pairwise(line) if welded[a] != welded[b]]
    if not edges:
        raise GaitError(
            f"{file_name} has no line to walk along. Export a curve without faces or thickness, and not as NURBS."
        )
    in_order = all(before[1] == after[0] for before, after in pairwise(edges))  # such a line may cross itself
    chains = [[edges[0][0], *(end for _, end in edges)]] if in_order else _chains(edges, file_name)
    if len(chains) > 1:
        warnings.append(f"{file_name} has {len(chains)} lines, and the longest is the path. Export another by itself.")
    return max((vertices[chain] for chain in chains), key=lambda points: distance_along(points)[-1])


def _chains(edges: list[tuple[int, int]], file_name: str) -> list[list[int]]:
    """Joins edges that come in any order. A chain starts at whichever end comes first in the file."""
    neighbours: dict[int, set[int]] = {}
    for a, b in edges:
        neighbours.setdefault(a, set()).add(b)
        neighbours.setdefault(b, set()).add(a)
    if forks := [vertex for vertex, others in neighbours.items() if len(others) > 2]:
        raise GaitError(
            f"{file_name}: the line forks at vertex {min(forks) + 1}. Delete the branches not to be walked."
        )
    chains = []
    for start in sorted(neighbours, key=lambda vertex: (len(neighbours[vertex]), vertex)):
        chain = [start]
        while onward := neighbours[chain[-1]]:
            chain.append(min(onward))
            onward.remove(chain[-1])
            neighbours[chain[-1]].remove(chain[-2])
        chains.append(chain)
    return [chain for chain in chains if len(chain) > 1]

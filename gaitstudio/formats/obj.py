"""Reads the faces and the lines of an OBJ, in the file's own axes."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.text import decode_text, quoted
from gaitstudio.limits import MAX_MAGNITUDE, check_vertices
from gaitstudio.maths.arrays import Floats, Ints, distance_along

_ELEMENTS = {"v": "vertex", "vt": "texture coordinate", "vn": "normal", "f": "face", "l": "line"}
_MIN_CORNERS = {"f": 3, "l": 2}
_NO_NUMBER = re.compile(r"\S*[nN]\S*")  # such as -nan(ind)
_Parsed = TypeVar("_Parsed")


class Obj(NamedTuple):
    vertices: Floats
    colours: Floats | None  # sRGB, where every vertex has one
    uvs: Floats  # with one more row at the end, for the corners that have none
    normals: Floats  # likewise
    sizes: Ints  # of the elements
    corners: Ints  # (corners, 3), element after element: a vertex, a UV and a normal, the last two -1 if absent
    lines: Ints  # on which the elements stand
    statements: dict[str, list[tuple[int, str]]]  # `o`, `g`, `usemtl` and `mtllib`: each one's line and text
    has_others: bool  # faces where lines were asked for, or the reverse, or free-form curves

    def named(self, kind: str) -> tuple[list[str], Ints]:
        """The names that such statements give, and which of them holds for each element. Before any it is ""."""
        starts, texts = zip((-1, ""), *self.statements[kind], strict=True)
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        return list(numbers), np.array([numbers[text] for text in texts])[np.searchsorted(starts, self.lines) - 1]


def read_obj(content: bytes, file_name: str, wanted: str) -> Obj:
    """Parse an OBJ. `wanted` is "f" for the faces, or "l" for the lines."""
    text = decode_text(content, file_name, "OBJ")
    check_vertices(text.count("\nv "), file_name)
    lines = text.replace("\\\n", " ").replace("\t", " ").replace("\xa0", " ").split("\n")
    rows, rests = defaultdict[str, list[int]](list), defaultdict[str, list[str]](list)
    for number, line in enumerate(lines):
        kind, _, rest = line.lstrip().partition(" ")
        rows[kind].append(number)
        rests[kind].append(rest)

    def parsed(kind: str, parse: Callable[[list[str]], _Parsed]) -> _Parsed:
        """All lines of a kind at once. If that fails, halving finds the first that is at fault."""
        texts = [rest.partition("#")[0] if "#" in rest else rest for rest in rests[kind]]
        try:
            return parse(texts)
        except (ValueError, OverflowError):
            low, high = 0, len(texts)
        while high - low > 1:
            try:
                parse(texts[low : (middle := (low + high) // 2)])
                low = middle
            except (ValueError, OverflowError):
                high = middle
        problem = f"{quoted(lines[rows[kind][low]])} is not a {_ELEMENTS[kind]}"
        raise GaitError(f"{file_name}, line {rows[kind][low] + 1}: {problem}. Export it again.")

    points = parsed("v", _points)
    uvs, normals = (parsed(kind, _directions) for kind in ("vt", "vn"))
    sizes, corners = parsed(wanted, lambda texts: _elements(texts, _MIN_CORNERS[wanted]))
    places = np.repeat(np.array(rows[wanted], int), sizes)
    for column, kind in zip(corners.T, ("v", "vt", "vn"), strict=True):
        column += np.where(column < 0, np.searchsorted(rows[kind], places), -1) if column.min(initial=0) < 0 else -1
        column[(column < 0) | (column >= len(rows[kind]))] = -1
    if (missing := corners[:, 0] < 0).any():
        problem = f"the {_ELEMENTS[wanted]} uses a vertex that is missing"
        raise GaitError(f"{file_name}, line {places[missing.argmax()] + 1}: {problem}. Export it again.")
    colours = points[:, 3:6] if points.shape[1] >= 6 else None
    return Obj(
        points[:, :3],
        None if colours is None else (colours / (255 if colours.max() > 1.5 else 1)).clip(0, 1),
        np.vstack([uvs[:, :2], [0, 0]]),
        np.vstack([normals, [0, 0, 0]]),
        sizes,
        corners,
        np.array(rows[wanted], int),
        {
            kind: [(row, rest.strip()) for row, rest in zip(rows[kind], rests[kind], strict=True)]
            for kind in ("o", "g", "usemtl", "mtllib")
        },
        any(rows[kind] for kind in {"f", "l", "curv"} - {wanted}),
    )


def _cells(texts: list[str]) -> tuple[Ints, Ints, str]:
    """How many each line has, how many parts the slashes cut each into, and all of them as one text."""
    text = "\n".join(texts).replace(",", ".")
    letters = np.frombuffer(text.encode("ascii"), np.uint8)
    starts = np.flatnonzero(np.diff(letters > ord(" "), prepend=False))[::2]
    lines = np.searchsorted(np.flatnonzero(letters == ord("\n")), starts)
    slashed = np.searchsorted(starts, np.flatnonzero(letters == ord("/"))) - 1
    return np.bincount(lines, minlength=len(texts)), np.bincount(slashed.clip(0), minlength=len(starts)) + 1, text


def _numbers(text: str, counts: Ints, width: int, kind: type) -> np.ndarray:
    """(counts, width), where the text has that many numbers for each row. 0 fills a short row."""
    numbers: np.ndarray = np.array([*text.split(), "0"], kind)
    if len(numbers) != counts.sum() + 1:
        raise ValueError
    columns = np.arange(width)
    return numbers[np.where(columns < counts[:, None], (np.cumsum(counts) - counts)[:, None] + columns, -1)]


def _points(texts: list[str]) -> Floats:
    """As many columns as all of the lines have."""
    counts, _, text = _cells(texts)
    points = _numbers(text, counts, min(int(counts.min()), 6) if len(counts) else 3, float)
    if points.shape[1] < 3 or not (np.abs(points).sum(axis=1) <= MAX_MAGNITUDE).all():
        raise ValueError
    return points


def _directions(texts: list[str]) -> Floats:
    """(lines, 3), with 0 for what is absent or no number: a set is of use without its look."""
    counts, _, text = _cells(texts)
    numbers = _numbers(_NO_NUMBER.sub("0", text) if "n" in text or "N" in text else text, counts, 3, float)
    return np.where(np.abs(numbers) <= 1e6, numbers, 0)


def _elements(texts: list[str], least: int) -> tuple[Ints, Ints]:
    """Their sizes, and their corners as the file numbers them, with 0 for what is absent."""
    sizes, parts, text = _cells(texts)
    if (sizes < least).any():
        raise ValueError
    text = f"{text} ".replace("\n", " ").replace("//", "/0/").replace("/ ", "/0 ").replace("/", " ")
    return sizes, _numbers(text, parts, 3, np.int64)


def read_polyline(content: bytes, file_name: str, warnings: list[str]) -> Floats:
    """The points of the longest line, in order. A loop ends on its first point. Vertices alone are taken as a line."""
    obj = read_obj(content, file_name, "l")
    vertices, lines = obj.vertices, [line.tolist() for line in np.split(obj.corners[:, 0], obj.sizes.cumsum())[:-1]]
    if not lines and not obj.has_others and len(vertices) > 1:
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

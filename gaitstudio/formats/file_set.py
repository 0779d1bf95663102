"""A set as the writers take it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaitstudio.formats.set_objects import Placed, objects_of
from gaitstudio.formats.set_skin import with_normals
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.prop_channels import props_in
from gaitstudio.model.terrain import SetMesh, SetObject, Terrain, placement_matrices


class FileObject(NamedTuple):
    """In the file's space. One that stands still has one row in each array."""

    placed: SetObject
    location: Floats
    rotation: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class FileSet:
    terrain: Terrain  # with only the objects that are to be written
    tracks: Mapping[str, Floats]  # (frames, 4, 4) in the world, for those that move
    frames: Floats
    fps: Fraction

    def objects(self, to_file: Floats) -> list[FileObject]:
        terrain, shared = self.terrain, dict[tuple, SetMesh]()
        found = []
        for each, matrix in zip(terrain.objects, terrain.object_matrices, strict=True):
            key = id(each.mesh.vertices), id(each.mesh.triangles), each.mesh.runs  # as a saved project shares them
            if key not in shared:
                shared[key] = with_normals(each.mesh)
            found.append(Placed(each.name, shared[key], matrix))
        objects, from_file, written = objects_of(found, to_file), np.linalg.inv(to_file), []
        for each, rest, placed, matrix in zip(
            terrain.objects, terrain.object_matrices, objects, placement_matrices(objects), strict=True
        ):
            moved = self.tracks[each.name] @ np.linalg.pinv(rest) if each.name in self.tracks else np.eye(4)[None]
            written.append(FileObject(placed, *transform.decompose(to_file @ moved @ from_file @ matrix)))
        return written


def carried_in(project: Project, clip: Clip, frames: Floats) -> FileSet | None:
    """The props that a baked walk moves, from its walk's set or else from one that has them."""
    if not (tracks := props_in(clip, frames)):
        return None
    walk = project.walks.get(clip.origin or "")
    for terrain in sorted(project.terrains.values(), key=lambda each: walk is None or each.name != walk.terrain):
        if objects := tuple(each for each in terrain.objects if each.name in tracks):
            return FileSet(replace(terrain, objects=objects), tracks, frames, clip.fps)
    return None

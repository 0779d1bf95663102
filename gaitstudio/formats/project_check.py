"""Validates a loaded project beyond its types: shapes, orders and indices.

It asks for no more than that: refusing a project that we saved would lose work.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstudio.curves.curve import Curve, Easing, HandleType, Interpolation, KeyType
from gaitstudio.formats.project_codec import DecodeError
from gaitstudio.formats.space import MAX_UNIT_METRES, MIN_UNIT_METRES
from gaitstudio.limits import MAX_ACTOR_SCALE, MAX_ACTORS, MAX_FRAMES, MAX_JOINTS, MAX_MAGNITUDE, MIN_ACTOR_SCALE
from gaitstudio.maths.quat import EULER_ORDERS
from gaitstudio.model.camera import RANGES as CAMERA_RANGES
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.locks import LockedStretch
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.scene import Character, Scene
from gaitstudio.model.skin import Skin
from gaitstudio.model.terrain import UNPAINTED, SetObject, Terrain


def check_project(project: Project) -> None:
    """Check a loaded project's shapes, orders and indices. Raises `DecodeError`."""
    scene = project.scene
    _require(project.active in scene.actors, "/active", "there is no such actor")
    _require(len(scene.actors) <= MAX_ACTORS, "/scene/actors", f"they are more than the limit of {MAX_ACTORS:,}")
    first, last = scene.frame_range or (0, 0)
    _require(0 <= last - first <= MAX_FRAMES, "/scene", "its range runs backwards or is too long")
    _usable([first, scene.first_frame or 0, *(cut.frame for cut in scene.cuts)], "/scene")
    for place, character in _listed(scene.characters, "/scene/characters"):
        _check_character(character, place)
    for place, actor in _listed(scene.actors, "/scene/actors"):
        _require(actor.character in scene.characters, place, "there is no such character")
        _require(MIN_ACTOR_SCALE <= actor.scale <= MAX_ACTOR_SCALE, place, "its scale is out of range")
        for where, walk in _listed(actor.walks, f"{place}/walks"):
            for lock in walk.locks:
                _check_lock(lock, f"{where}/locks")
            for hold in (layer.hand for layer in walk.layers if layer.hand):
                _require(hold.sides in ("l", "r", "lr") and hold.other_side in ("l", "r"), where, "a hand is unknown")
    _listed(scene.paths, "/scene/paths")
    _check_cameras(scene)
    for place, terrain in _listed(scene.set.terrains, "/scene/set/terrains"):
        _check_terrain(terrain, place)


def _check_lock(lock: LockedStretch, place: str) -> None:
    _check_clip(lock.clip, MAX_JOINTS, place, set())
    _shaped(place, (lock.root, (lock.clip.frame_count, 8)), (lock.footprints, (len(lock.footprints), 3)))
    _require(len(lock.points) == len(lock.arrivals) > 1, place, "its waypoints do not match their frames")
    _require(lock.clip.start - 1 < lock.arrivals[0] <= lock.end <= lock.clip.end, place, "it lies outside its clip")


def _check_terrain(terrain: Terrain, place: str) -> None:
    _require(len({each.name for each in terrain.objects}) == len(terrain.objects), place, "two objects share a name")
    images = [image for material in terrain.materials for image in material.maps.values()]
    _require(_below(images, len(terrain.images)), place, "it uses an image that is not there")
    placed: list[Terrain | SetObject] = [terrain, *terrain.objects]
    placements = np.array([(each.location, each.rotation, each.scale) for each in placed])
    _require(np.isfinite(placements).all() and placements[:, 2].all(), place, "a place, turn or scale is unusable")
    for each in terrain.objects:
        mesh, count, where = each.mesh, len(each.mesh.vertices), f"{place}/objects/{each.name}"
        _check_mesh(mesh.vertices, mesh.triangles, where)
        _shaped(where, (mesh.normals, (count, 3)), (mesh.paint, (count, 4)), *((uv, (count, 2)) for uv in mesh.uv_sets))
        known = all(UNPAINTED <= material < len(terrain.materials) and run >= 0 for material, run in mesh.runs)
        whole = not mesh.runs or sum(run for _, run in mesh.runs) == len(mesh.triangles)
        _require(known and whole, where, "its materials do not match its triangles")


def _check_cameras(scene: Scene) -> None:
    for place, camera in _listed(scene.cameras, "/scene/cameras"):
        _check_clip(camera.keys, 0, f"{place}/keys", set())
        _require(
            (camera.keys.name, camera.keys.role) == (camera.name, ClipRole.CAMERA), place, "its keys are another's"
        )
        _usable(list(camera.values.values()), place)
        _require({camera.follows, camera.aims_at} <= {None, *scene.actors}, place, "there is no such actor")
        for name, (least, most) in CAMERA_RANGES.items():
            _require(least <= getattr(camera, name) <= most, f"{place}/{name}", "it is out of range")
    _require(all(cut.camera in scene.cameras for cut in scene.cuts), "/scene/cuts", "there is no such camera")
    _require((np.diff([cut.frame for cut in scene.cuts]) > 0).all(), "/scene/cuts", "they are out of order")


def _listed(items: Mapping[str, Any], place: str) -> list[tuple[str, Any]]:
    """Each item with its place, once it is known to be listed under its own name."""
    for name, item in items.items():
        _require(item.name == name, f"{place}/{name}", "it is listed under another name")
    return [(f"{place}/{name}", item) for name, item in items.items()]


def _check_character(character: Character, place: str) -> None:
    _check_rig(character.rig, f"{place}/rig")
    seen: set[tuple[int, ...]] = set()
    for where, clip in _listed(character.clips, f"{place}/clips"):
        _check_clip(clip, len(character.rig.skeleton), where, seen)
    if (source := character.source) is not None:
        usable = MIN_UNIT_METRES <= source.unit <= MAX_UNIT_METRES and source.up in ("y", "z")
        _require(usable, f"{place}/source", "its unit or axis is wrong")
        if source.static_meshes is not None:
            _check_skin(source.static_meshes, 1, f"{place}/source/static_meshes")


def _require(holds: object, place: str, problem: str) -> None:
    if not holds:
        mismatch = DecodeError(problem)
        mismatch.place = place
        raise mismatch


def _usable(numbers: list[float], place: str) -> None:
    _require((np.abs(numbers) <= MAX_MAGNITUDE).all(), place, "a number is unusable")


def _shaped(place: str, *arrays: tuple[NDArray[Any] | None, tuple[int, ...]]) -> None:
    _require(all(array is None or array.shape == shape for array, shape in arrays), place, "its arrays differ in size")


def _below(indices: Any, count: int) -> bool:
    return not np.size(indices) or bool(np.min(indices) >= 0 and np.max(indices) < count)


def _check_rig(rig: Rig, where: str) -> None:
    skeleton, count, place = rig.skeleton, len(rig.skeleton), f"{where}/skeleton"
    _require(len(set(skeleton.names)) == count <= MAX_JOINTS, place, "its joints are too many, or share a name")
    vectors = (skeleton.rest_location, skeleton.rest_scale, skeleton.tips)
    _shaped(
        place, (skeleton.parents, (count,)), (skeleton.rest_rotation, (count, 4)), *((v, (count, 3)) for v in vectors)
    )
    _require(
        ((skeleton.parents >= -1) & (skeleton.parents < np.arange(count))).all(), place, "a parent follows its child"
    )
    joints = [rig.body, rig.root, *(j for leg in rig.legs for j in (*leg.chain, leg.foot, *leg.toes, leg.target))]
    joints += [*skeleton.human_bones.values(), *(joint for arm in rig.arms or () for joint in arm.joints)]
    _require(all(joint is None or 0 <= joint < count for joint in joints), where, "it uses a joint that is not there")
    if rig.skin is not None:
        _check_skin(rig.skin, count, f"{where}/skin")


def _check_skin(skin: Skin, joints: int, place: str) -> None:
    count, slots = len(skin.vertices), len(skin.slot_joints)
    _check_mesh(skin.vertices, skin.triangles, place)
    _shaped(
        place,
        (skin.normals, (count, 3)),
        (skin.colours, (count, 3)),
        (skin.slots, (count, max(skin.slots.shape[-1] // 4, 1) * 4)),
        (skin.weights, skin.slots.shape),
        (skin.paint, (count, 4)),
        *((uvs, (count, 2)) for uvs in skin.uv_sets),
        *((morph.offsets, (*morph.vertices.shape[:1], 3)) for morph in skin.morphs),
    )
    parts = [part for part, _ in skin.part_ranges()]
    _require(
        sum(part.count for part in parts) == len(skin.triangles)
        and all(part.count >= 0 and 0 <= part.material < len(skin.materials) for part in parts)
        and _below([image for material in skin.materials for image in material.maps.values()], len(skin.images))
        and all(morph.vertices.ndim == 1 and _below(morph.vertices, count) for morph in skin.morphs),
        place,
        "it uses a material, an image or a vertex that is not there",
    )
    if (polygons := skin.polygons) is not None:
        sizes = polygons.sizes.ravel()
        _shaped(place, (polygons.sizes, sizes.shape), (polygons.corners, (sizes.sum(),)), (polygons.points, (count,)))
        fit = bool((sizes > 2).all()) and (sizes - 2).sum() == len(skin.triangles) and _below(polygons.corners, count)
        _require(fit, place, "its polygons do not match its triangles")
    _shaped(place, (skin.slot_joints, (slots,)), (skin.inverse_bind, (slots, 4, 4)))
    _require(_below(skin.slots, slots) and _below(skin.slot_joints, joints), place, "it uses a joint that is not there")


def _check_mesh(vertices: NDArray[Any], triangles: NDArray[Any], place: str) -> None:
    _shaped(place, (vertices, (len(vertices), 3)), (triangles, (len(triangles), 3)))
    _require(_below(triangles, len(vertices)), place, "a triangle uses a vertex that is not there")


def _check_clip(clip: Clip, joints: int, place: str, seen: set[tuple[int, ...]]) -> None:
    _require(0 <= clip.end - clip.start <= MAX_FRAMES, place, "its range runs backwards or is too long")
    _require(set(clip.rotation_orders.values()) <= set(EULER_ORDERS), place, "a rotation order is unknown")
    for name, curve in (*clip.curves.items(), *clip.contacts.replaced.items()):
        if curve is not None:
            _check_curve(curve, f"{place}/curves/{name}", seen)
    for name, sole in clip.soles.items():
        count, where = len(sole.joints), f"{place}/soles/{name}"
        _shaped(
            where,
            (sole.flat_rotation, (4,)),
            (sole.joints, (count,)),
            (sole.points, (count, 3)),
            (sole.on_shin, (2, 3)),
        )
        _require(_below(sole.joints, joints), where, "it uses a joint that is not there")


def _check_curve(curve: Curve, place: str, seen: set[tuple[int, ...]]) -> None:
    count = len(curve)
    _require(curve.values.shape == (count,), place, "its arrays differ in size")
    columns = curve.frames, curve.types, curve.interpolation, curve.easing, curve.ids
    if (key := tuple(map(id, (*columns, curve.handle_types, curve.handles)))) in seen:
        return  # dense curves share all but their values
    seen.add(key)
    _shaped(place, *((c, (count,)) for c in columns), (curve.handle_types, (count, 2)), (curve.handles, (count, 2, 2)))
    _require(np.isfinite(curve.frames).all() and (np.diff(curve.frames) >= 0).all(), place, "its keys are out of order")
    codes = (curve.types, KeyType), (curve.interpolation, Interpolation), (curve.easing, Easing)
    _require(all(_below(column, len(kind)) for column, kind in codes), place, "a key has an unknown type")
    if curve.handles is None:
        _require(not (curve.interpolation[:-1] == Interpolation.BEZIER).any(), place, "a Bezier key has no handles")
    else:
        _require(
            curve.handle_types is not None and _below(curve.handle_types, len(HandleType)),
            place,
            "a handle has no type",
        )

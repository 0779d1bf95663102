import numpy as np
import pytest

from gaitstudio.edits.set_roles import with_guessed_roles
from gaitstudio.jobs.importing import import_terrain
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Role, SetMesh, SetObject
from tests.support.house import cuboids
from tests.support.sets import box, floor, set_of, stairs, wall_with_door


def roles(*objects, turn=0.0):
    """By name, of objects that were guessed without theirs."""
    nameless = [SetObject(f"Part {at}", each.mesh) for at, each in enumerate(objects)]
    guessed = with_guessed_roles(set_of(*nameless, turn=turn), 0.85).objects
    return {each.name: own.role for each, own in zip(objects, guessed, strict=True)}


@pytest.mark.parametrize("kind", ["columns", "stacked", "open"])
@pytest.mark.parametrize("turn", [0.0, 0.6])
def test_every_stair_is_walkable_however_it_is_built(kind, turn):
    assert set(roles(floor(), *stairs(kind), turn=turn).values()) == {Role.WALKABLE}


def test_high_steps_are_walkable_where_they_lead_to_another_floor():
    steps = [box(f"Step {at}", (at / 2, 1), (0, 1), (0, 0.35 * (at + 1))) for at in range(2)]
    assert set(roles(floor(), *steps, box("Stage", (1, 5), (0, 4), (0, 1.05))).values()) == {Role.WALKABLE}


def test_a_furnished_room():
    furniture = [
        box("Table top", (2, 3.4), (-0.5, 0.5), (0.7, 0.76)),
        box("Table leg", (2, 2.06), (-0.5, -0.44), (0, 0.7)),
        box("Stool", (2.2, 2.7), (0.6, 1.1), (0, 0.38)),
        box("Bed", (4, 6), (3, 4.8), (0, 0.5)),
        box("Low wall", (-4, -3.7), (-1.5, 1.5), (0, 0.7)),
        *wall_with_door(),
    ]
    cup, rug = box("Cup", (2.5, 2.58), (0, 0.08), (0.76, 0.86)), box("Rug", (1, 2), (2, 3), (0, 0.01))
    expected = dict.fromkeys((each.name for each in furniture), Role.OBSTACLE)
    expected |= {"Floor": Role.WALKABLE, "Rug": Role.WALKABLE, "Cup": Role.PROP}
    assert roles(floor(), *furniture, cup, rug) == expected


def test_tiles_make_a_floor_and_bricks_a_wall():
    tiles = [
        box(f"Tile {x} {y}", (x / 2, x / 2 + 0.49), (y / 2, y / 2 + 0.49), (-0.05, 0)) for x, y in np.ndindex(8, 8)
    ]
    bricks = [box(f"Brick {x} {z}", (x / 2, x / 2 + 0.5), (1, 1.2), (z / 4, z / 4 + 0.25)) for x, z in np.ndindex(3, 8)]
    found = roles(*tiles, *bricks)
    assert {found[each.name] for each in tiles} == {Role.WALKABLE}
    assert not {Role.PROP, Role.SEEN} & {found[each.name] for each in bricks}


def test_a_stone_in_a_gap_is_walkable_and_a_sky_only_seen():
    sky = box("Sky", (-200, 200), (-200, 200), (-200, 200))
    sky = SetObject("Sky", SetMesh(sky.mesh.vertices, sky.mesh.triangles[:, ::-1]))
    found = roles(floor(3), box("Stone", (4, 5), (0, 1), (-0.2, 0)), sky)
    assert found == {"Floor": Role.WALKABLE, "Stone": Role.WALKABLE, "Sky": Role.SEEN}


def test_a_name_is_only_a_hint():
    named = box("Platform", (0, 1.5), (0, 1.5), (0, 1)), box("FloorLamp", (3, 3.3), (0, 0.3), (0, 1.7))
    guessed = with_guessed_roles(set_of(floor(), *named), 0.85).objects
    assert [each.role for each in guessed] == [Role.WALKABLE, Role.WALKABLE, Role.OBSTACLE]


def test_a_real_house(shared_data):
    project, name = import_terrain(Project(), shared_data / "sets" / "kaykit_house.glb")
    for each in project.terrain(name).objects:
        assert each.role is (Role.WALKABLE if each.name.startswith(("floor", "stairs")) else Role.OBSTACLE)


def test_a_doorway_with_no_floor_stands_on_level_ground():
    arch = cuboids(((-2, 0, 0), (-1, 1, 3)), ((1, 0, 0), (2, 1, 3)), ((-2, 0, 3), (2, 1, 4)))
    assert {*roles(SetObject("Arch", arch)).values(), *roles(*wall_with_door()).values()} == {Role.OBSTACLE}


@pytest.mark.parametrize("size", [(0.8, 20, 2), (8, 8, 30), (3, 3, 2), (0.3, 4, 0.3)])
def test_a_catwalk_a_tower_a_stage_or_a_beam_by_itself_is_walked_on(size):
    assert roles(box("It", *((0, side) for side in size))) == {"It": Role.WALKABLE}

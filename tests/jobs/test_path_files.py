from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.edits.paths import positions_of
from gaitstudio.edits.tracing import traced_path
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.export import render_path
from gaitstudio.jobs.importing import import_path, import_terrain
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.pipeline.track import root_track
from gaitstudio.pipeline.waypoints import curve_at, visited
from tests.support.sample_files import Gltf, put

FORWARD = -np.pi / 2


def imported(folder, content, name="a.csv", **options):
    return import_path(Project(), put(folder, name, content), **options)[0]


def path_in(folder, content, name="a.csv", **options):
    return imported(folder, content, name, **options).path("a")


def track_of(project):
    return root_track(project, "a", DEFAULT_FPS, 1.4, FORWARD, None)[0]


def obj(points, *elements):
    return "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "\n".join(elements) + "\n"


def test_corners_straights_and_a_loop_are_read_from_columns(tmp_path):
    path = path_in(tmp_path, "x,y,Corner,straight,closed\n0,0,,yes,TRUE\n4,0,1,0,\n4,4,no,x,\n")
    assert [(point.corner, point.straight) for point in path.points] == [(False, True), (True, False), (False, True)]
    assert path.closed


@pytest.mark.parametrize(
    ("rows", "closed", "count"),
    [
        ("x,y\n0,0\n4,0\n4,4\n0,0\n", True, 3),
        ("x,y,closed\n0,0,1\n4,0\n4,4\n0,0\n", True, 3),
        ("x,y,closed\n0,0,0\n4,0\n4,4\n0,0\n", False, 4),
        ("x,y,pause\n0,0,1\n4,0\n4,4\n0,0,1\n", False, 4),
        ("x,y\n0,0\n4,0\n0,0\n", False, 3),
    ],
)
def test_waypoints_that_end_as_they_start_are_a_loop(tmp_path, rows, closed, count):
    path = path_in(tmp_path, rows)
    assert (path.closed, len(path.points)) == (closed, count)


@pytest.mark.parametrize("closed", [False, True])
def test_written_waypoints_read_back_whole(tmp_path, closed):
    points = (
        Waypoint((0.0, 0.0, 0.0), straight=True),
        Waypoint((0.0, 0.0, 3.0), 0.5, 1.25, np.pi / 2, 8.5, (2.0, -1.0), corner=True),
        Waypoint((2.0, 0.0, 5.0)),
        Waypoint((0.0, 0.0, 0.0)) if not closed else Waypoint((1.0, 0.0, 1.0)),
    )
    path = RootPath("a", points, 1.75, closed)
    (content,) = render_path(Project().with_path(path), "a", tmp_path / "a.csv").values()
    notes = []
    assert path_in(tmp_path, content, warnings=notes) == path and not notes


def test_a_written_timed_path_reads_back_on_every_frame(tmp_path):
    first = imported(tmp_path, "frame,x,y,z,heading,pitch\n10,0,0,0,0,0\n40,1,-2,0.5,200,10\n70,3,-2,0,400,0\n")
    (content,) = render_path(first, "a", tmp_path / "a.csv").values()
    before, after = track_of(first), track_of(imported(tmp_path, content))
    for part in ("frames", "position", "heading", "tilt"):
        assert_allclose(getattr(after, part), getattr(before, part), atol=1e-6)


def test_a_saved_project_gives_its_path(tmp_path):
    project = imported(tmp_path, "x,y,corner\n0,0\n4,0,1\n4,4\n")
    save_project(project, tmp_path / "b.gait")
    assert import_path(Project(), tmp_path / "b.gait")[0].path("b") == replace(project.path("a"), name="b")


def test_a_pause_beside_the_time_is_kept(tmp_path):
    track = track_of(imported(tmp_path, "time,x,y,pause\n0,0,0,0.5\n2,3,0,1\n4,3,2,1\n"))
    assert len(track) == 151
    expected = [[0, 0], [0, 0], [3, 0], [3, 0], [3, 1], [3, 2], [3, 2]]
    assert_allclose(track.position[[0, 15, 60, 90, 105, 120, 150], :2], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("time,x,y,pause\n0,0,0\n2,3,0,2\n4,3,2\n", "line 3: the pause of 2 s"),
        ("time,x,y,pause\n0,0,0\n2,3,0,-1\n", "line 3: a pause cannot be negative"),
        ("time,x,y,face_x,face_y\n0,0,0\n2,3,0,1,1\n", "face_x is for waypoints"),
        ("time,x,y,closed\n0,0,0,1\n2,3,0\n", "closed is for waypoints"),
        ("x,y,pitch\n0,0,0\n3,0,20\n", "cannot have a pitch"),
        ("x,y,closed\n0,0,1\n3,0\n", "three waypoints"),
        ("x,y,corner\n0,0\n3,0,maybe\n", "line 3: 'maybe'"),
    ],
)
def test_what_cannot_be_kept_is_refused(tmp_path, rows, words):
    with pytest.raises(GaitError, match=words):
        imported(tmp_path, rows)


@pytest.mark.parametrize(
    ("rows", "end"),
    [
        ("x,y,z\n0,0,0\n0,0,3\n2,0,5\n", (2, -5, 0)),
        ("x,y,z\n0,0,0\n0,0.5,3\n2,1,5\n", (2, -5, 1)),  # uphill
        ("x,y,z\n0,0,0\n5,0,2\n0,0,4\n", (0, -4, 0)),  # no stretch is steep, but it would double back above itself
        ("x,z\n0,0\n5,1\n", (5, -1, 0)),
        ("x,y,z,up\n0,0,0,Y\n5,0,1\n", (5, -1, 0)),
        ("x,y,z,up\n0,0,0,z\n0,0,3\n", (0, 0, 3)),
        ("x,y,z\n0,0,0\n0,-3,0\n0,-6,2.4\n", (0, -6, 2.4)),  # steep stairs
        ("x,y,z\n0,0,0\n3,0,0\n3,0,0.2\n6,0,0.2\n", (6, 0, 0.2)),  # a kerb
        ("x,y,z\n0,0,0\n5,0,2\n0,0,0\n", (0, 0, 0)),  # up a ramp and back
        ("time,x,y,z\n0,0,0,0\n2,0,0,3\n", (0, -3, 0)),
        ("time,x,y,z,pitch\n0,0,0,0,-90\n2,0,0,3,-90\n", (0, 0, 3)),  # up a wall
        ("time,x,y,z\n0,0,0,0\n2,0,-1,3\n", (0, -1, 3)),  # a leaning ladder
        ("time,x,y,z,heading\n0,0,0,0,0\n2,0,0,3,0\n", (0, 0, 3)),  # an upright one
        ("time,x,y,z,yaw\n0,0,0,0,0\n2,0,0,3,0\n4,3,0,3,90\n", (3, -3, 0)),
    ],
)
def test_y_is_up_where_the_file_says_so_or_nobody_could_walk_it_otherwise(tmp_path, rows, end):
    assert_allclose(track_of(imported(tmp_path, rows)).position[-1], end, atol=1e-6)


def test_a_given_unit_and_axis_overrule_the_guess_but_not_a_columns_own_unit(tmp_path):
    path = path_in(tmp_path, "x (m),y,z\n0,0,0\n5,0,100\n", unit=0.01, up="y")
    assert path.points[-1].position == (5, -1, 0)


ELL = [(0, 0, 0), (0, 0, 4), (3, 0, 4)]


@pytest.mark.parametrize(
    "text",
    [
        obj(ELL, "l 1 2 3"),
        obj(ELL, "l 3 2", "l 1 2"),
        obj(ELL),
        obj([*ELL[:2], *ELL[1:]], "l 1/1 2/2", "l -2 -1"),
        obj([*ELL, (9, 0, 9), (9, 0, 8), (8, 0, 8)], "l 4 5", "l 1 2 3", "f 4 5 6"),
        obj([(0, 0, 0), (0, -4, 0), (3, -4, 0)], "l 1 2 3"),  # with Z up
    ],
)
def test_a_polyline_is_a_path_however_it_is_written(tmp_path, text):
    path = path_in(tmp_path, text, "a.obj")
    assert positions_of(path).tolist() == [[0, 0, 0], [0, -4, 0], [3, -4, 0]]
    assert path.points[1].corner and not path.closed


def test_a_ring_of_edges_is_a_loop(tmp_path):
    path = path_in(tmp_path, obj([*ELL, (3, 0, 0)], "l 1 4", "l 2 3", "l 1 2", "l 4 3"), "a.obj")
    assert path.closed and [point.corner for point in path.points] == [True] * 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (obj(ELL, "f 1 2 3"), "no line"),
        ("o Empty\n", "no line"),
        (obj([*ELL, (0, 0, 9)], "l 1 2 3", "l 2 4"), "forks at vertex 2"),
        (obj(ELL, "l 1 7"), "line 4: the line uses a vertex that is missing"),
    ],
)
def test_an_obj_without_one_line_is_refused(tmp_path, text, words):
    with pytest.raises(GaitError, match=words):
        imported(tmp_path, text, "a.obj")


def circle(count, radius=4.0):
    turns = np.arange(count + 1) % count * 2 * np.pi / count
    return radius * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])


def gap(points, line):
    """The furthest that any of the points is from the polyline."""
    offsets, sides = points[:, None] - line[:-1], np.diff(line, axis=0)
    along = ((offsets * sides).sum(2) / (sides**2).sum(1)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * sides, axis=2).min(1).max()


def traced_gaps(line):
    path = traced_path("a", line, 1.0)
    pieces = len(visited(path)) - 1
    curve = curve_at(path, np.linspace(0, pieces, 20 * pieces + 1))
    return path, gap(line, curve), gap(curve, line)


def test_a_dense_circle_becomes_a_smooth_loop_of_few_waypoints():
    path, missed, strayed = traced_gaps(circle(400))
    assert path.closed and len(path.points) <= 16 and max(missed, strayed) < 0.025
    assert not any(point.corner or point.straight for point in path.points)


@pytest.mark.parametrize("seed", range(12))
def test_a_traced_path_keeps_to_its_polyline(seed):
    random = np.random.default_rng(seed)
    ways = np.cumsum(random.normal(0, 0.15, 60) + (random.random(60) < 0.1) * random.uniform(-2, 2, 60))
    steps = np.column_stack([np.cos(ways), np.sin(ways), random.normal(0, 0.02, 60)])
    _, missed, strayed = traced_gaps(np.cumsum(steps * 10 ** random.uniform(-1.5, 1, (60, 1)), axis=0))
    assert missed < 0.025 and strayed < 0.15


def guide(tmp_path, front, spin=0.0, rise=0.0):
    """An empty on a quarter circle that sets off along +X, with that side ahead. It rests as on its first frame."""
    ways = np.append(np.linspace(0, -np.pi / 2, 61), [-np.pi / 2] * 30)
    yaws = ways - front + np.append(np.zeros(61), np.linspace(0, spin, 30))
    turns = np.column_stack([0 * yaws, np.sin(yaws / 2), 0 * yaws, np.cos(yaws / 2)]).tolist()
    moves = np.column_stack([-4 * np.sin(ways), -rise * ways, 4 - 4 * np.cos(ways)]).tolist()
    file = Gltf()
    del file.json["skins"], file.json["meshes"]
    file.json |= {"nodes": [{"name": "Guide", "rotation": turns[0]}], "scenes": [{"nodes": [0]}], "animations": []}
    times = file.add([[frame / 30] for frame in range(91)])
    file.animate("Route", (0, "translation", times, file.add(moves)), (0, "rotation", times, file.add(turns)))
    return track_of(imported(tmp_path, file.glb(), "a.glb")), ways


@pytest.mark.parametrize("front", np.radians([0, 90, 180, -90]))
@pytest.mark.parametrize("spin", [0.0, 1.0])
def test_an_empty_that_follows_a_curve_leads_front_first_and_keeps_its_turn_at_the_end(tmp_path, front, spin):
    track, ways = guide(tmp_path, front, spin, rise=0.5)
    expected = ways + np.append(np.zeros(61), np.linspace(0, spin, 30))
    assert np.abs(np.exp(1j * (track.heading + FORWARD)) - np.exp(1j * expected)).max() < 0.06


def ramp(run, rise, steps=0):
    """Rising along -Y with Z up: a slope, or stairs."""
    profile = [(0, 0), (run, rise)]
    if steps:
        profile = [(run * (at // 2) / steps, rise * ((at + 1) // 2) / steps) for at in range(2 * steps + 1)]
    points = np.array([(x, -y, z) for y, z in profile for x in (-2, 2)], float)
    return points, [f"f {at + 1} {at + 3} {at + 4} {at + 2}" for at in range(0, len(points) - 2, 2)]


@pytest.mark.parametrize("shape", [(10, 2), (40, 10), (10, 0), (6, 3.4, 20)])
@pytest.mark.parametrize("up", "yz")
def test_a_ramp_is_read_upright_with_either_axis_up(tmp_path, shape, up):
    points, faces = ramp(*shape)
    text, notes = obj(points if up == "z" else points[:, [0, 2, 1]] * [1, 1, -1], *faces), []
    project, _ = import_terrain(imported(tmp_path, "x,y\n0,0\n0,-3\n"), put(tmp_path, "r.obj", text), notes)
    assert_allclose(project.terrains["r"].objects[0].mesh.vertices, points, atol=1e-9)
    assert ["Z up" in note for note in notes] == [True] * (up == "z")


def test_a_tall_wall_beside_a_small_floor_stays_a_wall(tmp_path):
    floor, wall = [(-1, 0, 0), (1, 0, 0), (1, 0, 4), (-1, 0, 4)], [(-9, -9, 4), (9, -9, 4), (9, 9, 4), (-9, 9, 4)]
    file = put(tmp_path, "r.obj", obj(floor + wall, "f 1 2 3 4", "f 5 6 7 8"))
    project, _ = import_terrain(imported(tmp_path, "x,y\n0,0\n0,-3\n"), file)
    assert not project.terrains["r"].objects[0].mesh.vertices[:4, 2].any()


def test_a_dead_straight_path_that_weaves_above_and_below_its_start_is_level_with_y_up(tmp_path):
    winding = path_in(tmp_path, "x,y,z\n0,0,0\n3,0,0.5\n6,0,-0.5\n9,0,1\n")
    assert_allclose(positions_of(winding), [[0, 0, 0], [3, -0.5, 0], [6, 0.5, 0], [9, -1, 0]])
    hill = path_in(tmp_path, "x,y,z\n0,0,0\n3,0,0.5\n6,0,0\n")
    assert_allclose(positions_of(hill), [[0, 0, 0], [3, 0, 0.5], [6, 0, 0]])

import csv
import io
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, Extrapolation, HandleType, KeyType, dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.curve_import import import_curves
from gaitstudio.jobs.export import export_clip, render
from gaitstudio.jobs.importing import import_path
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.equality import difference
from gaitstudio.model.project import Project
from tests.support.sample_files import BVH, BVH_LEFT_FOOT, KEYS, PATH, SAMPLES, opened, put


def resaved(text, change=lambda rows: rows, **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(change(list(csv.reader(io.StringIO(text)))))
    return out.getvalue()


def decimal_commas(rows):
    return [[cell.replace(".", ",") if cell[:1] in "-0123456789" else cell for cell in row] for row in rows]


def shouted_header(rows):
    return [
        [f" {cell.upper().replace('_', ' ')} " if "é" not in cell and "." not in cell else cell for cell in rows[0]],
        *rows[1:],
    ]


SAVED_AS = {
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "decimal-commas": lambda text: resaved(text, decimal_commas, delimiter=";"),
    "quoted-decimal-commas": lambda text: resaved(text, decimal_commas),
    "quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank-rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "title": lambda text: "Take 3; from the yard, in March\n\n" + text,
    "title-with-a-columns-name": lambda text: "Time,12 March\n" + text,
    "excel-separator-line": lambda text: "sep=;\n" + resaved(text, delimiter=";"),
    "case-and-spacing": lambda text: resaved(text, shouted_header),
    "column-order": lambda text: resaved(text, lambda rows: [row[1:] + row[:1] for row in rows]),
    "trailing-delimiters": lambda text: text.replace("\n", ",\n"),
    "minus-signs": lambda text: text.replace("-", "\u2212"),
}


def path_clip(folder, content, **options):
    project, name = import_path(Project(), put(folder, "a.csv", content), **options)
    return project.clips[project.paths[name].clip]


def only_clip(folder, content, **options):
    return opened(folder, "a.csv", content, **options).clips["a"]


def table_of(project, clip, **options):
    (content,) = render(project, [clip], "out.csv", ExportSettings(**options)).values()
    return list(csv.reader(io.StringIO(content.decode())))


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_kind_reads_the_same_however_it_was_saved(tmp_path, form):
    for read, text in ((only_clip, KEYS), (only_clip, SAMPLES), (path_clip, PATH)):
        assert difference(read(tmp_path, SAVED_AS[form](text)), read(tmp_path, text)) is None


def test_keys_have_their_types_handles_and_radians(tmp_path):
    clip = only_clip(tmp_path, KEYS)
    moving, turning = clip.curves.values()
    assert (clip.start, clip.end, clip.fps) == (1, 11, 30)
    assert moving.types.tolist() == [KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME]
    assert moving.handles[1].tolist() == [[4.5, 1.25], [6.5, 1.75]]
    assert turning.values[0] == pytest.approx(np.pi / 6)


def test_samples_state_their_rate_and_keep_their_duration_at_another(tmp_path):
    assert only_clip(tmp_path, SAMPLES).fps == 25
    assert only_clip(tmp_path, SAMPLES, fps=Fraction(50)).curves["contact_é"].frames.tolist() == [0, 2, 4, 6]


def test_keys_read_back_exactly(tmp_path):
    rng = np.random.default_rng(1)
    frames = np.sort(rng.uniform(0, 50, 6))
    handles = np.stack([frames[:, None] + [-0.3, 0.7], rng.normal(size=(6, 2))], axis=-1)
    curves = {
        "a.location.x": make_curve(frames, rng.normal(size=6), handle_types=HandleType.FREE, handles=handles),
        "a.rotation.y": make_curve(
            [15, 19], np.radians([30, 45]), handle_types=HandleType.VECTOR, cycle=CycleMode.MIRROR
        ),
        "b": make_curve(frames, rng.normal(size=6), types=range(6), extrapolation=Extrapolation.LINEAR),
        "dense": dense_curve(frames, rng.normal(size=6)),
    }
    clip = Clip("a", curves, frames[0], frames[-1], Fraction(30000, 1001), rotation_orders={"a": "ZXY"})
    export_clip(Project(), clip, [tmp_path / "a.csv"], ExportSettings("keys"))
    assert difference(open_file(tmp_path / "a.csv").project.clips["a"], clip) is None
    assert "a.rotation.y,15,30," in (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize("layout", ["samples", "keys"])
def test_names_that_look_like_formulas_stay_text_and_read_back(tmp_path, layout):
    names = ["=SUM(A1)", "+1", "-x", "@cmd", "'=quoted", "a;=b", 'say "hi", twice', "#1", "time", "'plain"]
    clip = Clip("a", {name: dense_curve(np.arange(2.0), np.arange(2.0)) for name in names}, 0, 1)
    rows = table_of(Project(), clip, layout=layout)
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@", "-x"))]
    export_clip(Project(), clip, [tmp_path / "a.csv"], ExportSettings(layout))
    assert list(open_file(tmp_path / "a.csv").project.clips["a"].curves) == names


def test_samples_at_another_rate_over_a_range_of_chosen_curves(tmp_path):
    rows = table_of(
        Project(), only_clip(tmp_path, SAMPLES), rate=Fraction(50), frame_range=(1, 2), channels=("hips.rotation.z",)
    )
    assert rows == [
        ["frame", "time", "hips.rotation.z"],
        ["1", "0", "22.5"],
        ["1.5", "0.02", "33.75"],
        ["2", "0.04", "45"],
    ]


def test_samples_give_any_rotation_as_euler_xyz():
    quarter, sixth, half = (dense_curve(np.zeros(1), [value]) for value in (np.pi / 2, np.pi / 6, 0.5**0.5))
    curves = {"a.rotation.x": quarter, "a.rotation.z": sixth, "b.quaternion.w": half, "b.quaternion.z": half}
    found = dict(zip(*table_of(Project(), Clip("a", curves, rotation_orders={"a": "ZYX"})), strict=True))
    # Z and then a quarter turn about X is that quarter turn and then the same angle about -Y.
    assert_allclose(
        [float(found[f"{t}.rotation.{axis}"]) for t in "ab" for axis in "xyz"], [90, -30, 0, 0, 0, 90], atol=1e-6
    )


def test_positions_are_in_world_space(tmp_path):
    project = opened(tmp_path, "a.bvh", BVH)
    header, *rows = table_of(project, project.clips["a"], layout="positions")
    first = header.index("LeftFoot.x")
    assert_allclose(np.array(rows, float)[:, first : first + 3], BVH_LEFT_FOOT, atol=1e-8)


def test_unreals_layouts_hold_the_plain_curves(tmp_path):
    clip = only_clip(tmp_path, SAMPLES)
    assert table_of(Project(), clip, layout="unreal-table") == [
        ["Name", "0", "0.04", "0.08", "0.12"],
        ["contact_é", "1", "0.5", "0", "0.25"],
    ]
    clip = clip.with_curves({"../Up": clip.curves["contact_é"], "../up": clip.curves["contact_é"]})
    files = render(Project(), [clip], tmp_path / "out.csv", ExportSettings("unreal-curve"))
    assert list(files) == [tmp_path / name for name in ("out_contact_é.csv", "out__Up.csv", "out__up_2.csv")]
    assert set(files.values()) == {b"0,1\n0.04,0.5\n0.08,0\n0.12,0.25\n"}


def test_a_timed_path_is_keyed_on_the_root_at_the_working_rate(tmp_path):
    clip = path_clip(tmp_path, PATH, fps=Fraction(24))
    assert (clip.role, clip.start, clip.end) == (ClipRole.PATH, 0, 48)
    assert_allclose(clip.curves["root_control.rotation.z"].values, np.radians([0, 12.5, 45, 90]))
    plain = path_clip(tmp_path, "frame,X (cm),Y (cm)\n10,0,0\n20,150,0\n")
    assert plain.start == 10 and plain.curves["root_control.location.x"].values.tolist() == [0, 1.5]
    assert "root_control.rotation.z" not in plain.curves


@pytest.mark.parametrize(("stated", "meant"), [((170, -170), 190), ((350, 10), 370), ((0, 270), 270), ((0, 360), 360)])
def test_a_heading_that_wraps_does_not_spin_the_character(tmp_path, stated, meant):
    clip = path_clip(tmp_path, "time,x,y,heading\n0,0,0,{}\n4,1,0,{}\n".format(*stated))
    assert np.degrees(clip.curves["root_control.rotation.z"].values[1]) == pytest.approx(meant)


def test_waypoints_take_an_arrival_and_a_place_to_face(tmp_path):
    text = "x,y,arrival,Arrival Frame,face_x (cm),face_y (cm)\n0,0,0,,,\n2,1,1.5,,,\n4,1,,90,400,-50\n"
    project, name = import_path(Project(), put(tmp_path, "marks.csv", text))
    found = [(point.arrival, point.face) for point in project.paths[name].points]
    assert found == [(None, None), (1.5, None), (3.0, (4.0, -0.5))]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y,arrival\n0,0,1\n1,0,2\n", "line 2: the first waypoint"),
        ("x,y,face_x\n0,0,\n1,0,2\n", "line 3: a place to face"),
        ("x,y,arrival,arrival_frame\n0,0,,\n1,0,2,60\n", "Keep one"),
    ],
)
def test_marks_that_make_no_sense_are_refused(tmp_path, text, words):
    with pytest.raises(GaitError, match=words):
        import_path(Project(), put(tmp_path, "marks.csv", text))


def test_rows_without_times_are_waypoints(tmp_path):
    project, name = import_path(Project(), put(tmp_path, "yard.csv", "y,x,pause\n0,0,\n2,1,0.5\n"), speed=1.5)
    path = project.paths[name]
    assert (name, path.speed, path.clip) == ("yard", 1.5, None)
    assert [(point.position, point.pause) for point in path.points] == [((0, 0, 0), 0), ((1, 2, 0), 0.5)]


@pytest.mark.parametrize(
    ("cell", "value"), [("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1,234", 1.234), ("1'234.5", 1234.5)]
)
def test_grouped_digits(tmp_path, cell, value):
    assert path_clip(tmp_path, f"frame;x;y\n0;0;0\n1;{cell};0\n").curves["root_control.location.x"].values[1] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('frame,x,y\n0,0,0\n1,"1,234",0\n', "line 3.*decimals or for thousands"),
        ("frame,x,y\n0,0,0\n1,0,5,2,5\n", "line 3.*decimal commas"),
        ("frame,x,y\n0,0,0\n1,twelve,0\n", "line 3: 'twelve'"),
        ("frame,x,y\n0,0,0\n1,inf,0\n", "line 3: 'inf'"),
        ("frame,x,y\n0,0,0\n1,\n", "line 3.*no value"),
        ("frame,x,y\n5,0,0\n4,1,0\n", "line 3.*not later"),
        ("time,x,y\n0,0,0\n1e9,1,0\n", "line 3.*limit"),
        ("frame,x,x,y\n0,0,0,0\n1,1,1,1\n", "2 columns named x"),
        ("frame,x (furlongs),y\n0,0,0\n1,1,1\n", "unit"),
        ("timestamp,x,y\n0,0,0\n1,1,1\n", "the timing"),
        ("time,x,y\ns,cm,cm\n0,0,0\n1,1,1\n", "line 2.*units"),
        ("0,0\n1,1\n", "Add a header"),
    ],
)
def test_a_bad_or_ambiguous_path_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(GaitError, match=rf"a\.csv.*{message}"):
        path_clip(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("JITTER", "WOBBLE", "line 3: 'WOBBLE' is not a known type"),
        ("\npied_é.rotation.z,11", "\nTotal,29", "line 6.*sum"),
        (",5,1.5", ",1,1.5", "line 3.*second key on frame 1"),
    ],
)
def test_bad_keys_are_refused_with_the_line(tmp_path, old, new, message):
    with pytest.raises(GaitError, match=message):
        only_clip(tmp_path, KEYS.replace(old, new))


def test_curves_are_imported_onto_a_clip_at_its_rate_unless_locked(tmp_path):
    clip = Clip("walk", {"other": dense_curve(np.zeros(1), np.ones(1))}, 10, 20, Fraction(50))
    file = put(tmp_path, "c.csv", "time,contact_l\n0,1\n0.1,0\n")
    imported = import_curves(Project().with_clip(clip), "walk", file)
    assert list(imported.alone.curves) == ["contact_l"] and list(imported.clip.curves) == ["other", "contact_l"]
    assert imported.clip.curves["contact_l"].frames.tolist() == [10, 15]
    with pytest.raises(GaitError, match="locked"):
        import_curves(Project().with_clip(replace(clip, locked=frozenset({"contact_l"}))), "walk", file)


def test_a_long_table_is_read_across_its_pieces_and_names_the_line_of_a_fault(tmp_path):
    rows = [f'{"ab"[row % 2]},{row // 2},{row},"a note\non two lines"' for row in range(8000)]
    rows.insert(5000, "\n# a remark")
    text = "\n".join(["channel,frame,value,note", *rows, ""])
    (clip,) = open_file(put(tmp_path, "long.csv", text)).project.clips.values()
    assert clip.curves["b"].values.tolist() == list(range(1, 8000, 2))
    with pytest.raises(GaitError, match="line 14004: 'x'"):
        open_file(put(tmp_path, "bad.csv", text.replace(",7000,", ",x,")))


@pytest.mark.parametrize("name", ["100%", "%s", 'a "b", c', "a;b"])
def test_any_name_comes_back_from_a_table_of_keys(tmp_path, name):
    project, clip = opened(tmp_path, "a.bvh", BVH), Clip("a", {name: make_curve([0, 4], [1, 2])}, 0, 4)
    export_clip(project, clip, [tmp_path / "a.csv"], ExportSettings("keys"))
    assert open_file(tmp_path / "a.csv").project.clip("a").curves[name].values.tolist() == [1, 2]

from gaitstudio.jobs.samples import first_launch
from tests.support.answers import answering
from tests.support.real_input import drop


def test_a_dropped_line_becomes_the_walks_path_and_is_exported(window_for, tmp_path, qtbot):
    window = window_for(first_launch()[0])
    controller, project = window.controller, window.controller.project
    (tmp_path / "yard.obj").write_text("v 0 0 0\nv 0 0 4\nv 3 0 4\nl 1 2 3\n")
    with answering("Use as Path"):
        drop(window, tmp_path / "yard.obj")
        qtbot.waitUntil(lambda: controller.walk.path == "yard", timeout=20_000)
    with answering(tmp_path / "out"):
        controller.run("file.export_path")
    assert (tmp_path / "out.csv").read_text() == "x,y,z,corner\n0,0,0,\n0,-4,0,1\n3,-4,0,\n"
    controller.undo()
    assert controller.project is project

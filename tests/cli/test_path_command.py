import subprocess
import sys

from tests.support.sample_files import put


def test_a_line_in_an_obj_is_printed_as_waypoints(tmp_path):
    file = put(tmp_path, "yard.obj", "v 0 0 0\nv 0 0 4\nv 3 0 4\nl 1 2 3\n")
    done = subprocess.run([sys.executable, "-m", "gaitstudio", "path", file, "-o", "-"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("x,y,z,corner\n0,0,0,\n0,-4,0,1\n3,-4,0,\n", "")

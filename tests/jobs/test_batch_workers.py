import subprocess
import sys

from gaitstudio.jobs.samples import biped_file

DIES_AFTER_ONE_FILE = """
import os, sys
from pathlib import Path
from gaitstudio.jobs.batch import run_batch
from gaitstudio.jobs.batch_file import BatchOptions
run_batch([Path(sys.argv[1])] * 4, Path(sys.argv[2]), BatchOptions(), 2, report=lambda *_: os._exit(9))
"""


def test_the_workers_end_when_the_program_is_killed(tmp_path):
    # The workers inherit the pipes, which therefore close only when the last of them has gone.
    call = [sys.executable, "-c", DIES_AFTER_ONE_FILE, biped_file(), tmp_path]
    assert subprocess.run(call, capture_output=True, timeout=60).returncode == 9

"""A long capture as a CSV of its keys, and back."""

import tempfile
from pathlib import Path

from tests.benchmarks.bench_contacts import FRAMES, write_capture
from tests.benchmarks.measure import Row, command


def run():
    with tempfile.TemporaryDirectory() as name:
        capture, table = write_capture(Path(name, "long.bvh"), FRAMES), Path(name, "keys.csv")
        out = command("export", capture, "--layout", "keys", "-o", table)
        yield Row(f"31 joints x {FRAMES:,} frames to a `keys` CSV", f"{out.seconds:.1f} s, {out.memory}")
        back = command("info", table)
        yield Row(
            f"Read back its {table.stat().st_size >> 20} MB", f"{back.seconds:.1f} s, {back.memory}", "4 s, 330 MB"
        )

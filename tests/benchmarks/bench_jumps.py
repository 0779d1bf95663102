"""What a jump and an insert that travels add to a short shot."""

from gaitstudio.pipeline.run import preview_walk
from tests.benchmarks.measure import Row, best_of
from tests.support.jumping import leaping, with_leap
from tests.support.shots import WALK


def run():
    shots = {
        "An 8 m shot": leaping(jump=False),
        "The same with a jump": leaping(),
        "A 12 m shot with a leap": with_leap(),
    }
    for title, project in shots.items():
        seconds = best_of(lambda project=project: preview_walk(project, WALK), 9)
        yield Row(title, f"{1000 * seconds:.0f} ms", "")

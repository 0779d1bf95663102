"""The cache between the stages of a walk, and what the stages ask of a walking engine."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar, TypeVarTuple

from gaitstudio.errors import Cancel
from gaitstudio.model.results import KeyedWalk
from gaitstudio.pipeline.track import PathDefaults, SampledPath
from gaitstudio.rig.ground import Ground

_Result = TypeVar("_Result")
_Inputs = TypeVarTuple("_Inputs")


class WalkEngine(Protocol):
    """An engine with its clips and settings. Two that are equal give the same keys."""

    def path_defaults(self) -> PathDefaults: ...

    def key_walk(self, path: SampledPath, ground: Ground | None, cancel: Cancel) -> KeyedWalk: ...


class StageCache:
    """One actor's latest result of each stage, so that an edit re-runs only those after it. For one thread."""

    def __init__(self) -> None:
        self._latest: dict[object, tuple[tuple[Any, ...], Any]] = {}
        self.hurried = False  # during a drag: a slow stage that the walk can do without is skipped, unless it is cached
        self.skipped = False  # one was, so the result is a draft

    def skips(self, stage: Callable[..., object], *inputs: object) -> bool:
        skips = self.hurried and self._latest.get(stage, (None,))[0] != inputs
        self.skipped |= skips
        return skips

    def run(self, stage: Callable[[*_Inputs], _Result], *inputs: *_Inputs, **extras: object) -> _Result:
        """Run a stage if its inputs have changed: settings by value, arrays by identity. `extras` do not count."""
        latest = self._latest.get(stage)
        if latest is None or latest[0] != inputs:
            latest = self._latest[stage] = inputs, stage(*inputs, **extras)
        result: _Result = latest[1]
        return result

"""A cache that belongs to one of a function's arguments, so that no character's results evict another's."""

from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from inspect import signature
from threading import Lock
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
_CACHES = "_caches"
_lock = Lock()  # the window and its workers ask about the same rigs and clips


def cached_on(owner: str, size: int = 1) -> Callable[[_Function], _Function]:
    """Like `lru_cache`, but each value of the argument `owner` keeps its own `size` results, which go when it goes.

    The owner is an immutable record such as a rig, a clip or a preview. Arguments are given by position.
    """

    def decorate(function: _Function) -> _Function:
        at = list(signature(function).parameters).index(owner)

        @wraps(function)
        def cached(*arguments: Any) -> Any:
            key = arguments[:at] + arguments[at + 1 :]  # without the owner, so that no cycle delays its release
            with _lock:
                results = vars(arguments[at]).setdefault(_CACHES, {}).setdefault(function, OrderedDict())
                if key in results:
                    results.move_to_end(key)
                    return results[key]
            result = function(*arguments)
            with _lock:
                result = results.setdefault(key, result)  # stages compare by identity, so the first one stands
                if len(results) > size:
                    results.popitem(last=False)
            return result

        return cast(_Function, cached)

    return decorate


def share(owner: object, twin: object) -> None:
    """Give `twin` what is cached on an owner from which it differs in nothing that any result depends on."""
    with _lock:
        vars(twin)[_CACHES] = vars(owner).setdefault(_CACHES, {})


def forget(owner: object) -> None:
    """Drop all that is cached on an owner which is kept only for undo."""
    vars(owner).pop(_CACHES, None)

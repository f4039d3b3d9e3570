"""Memory for recent results. A run over many files gains from much of it, and a server must stay one size."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_divisor = 1


def recent(size: int) -> Callable[[Function], Function]:
    return cast(Callable[[Function], Function], lru_cache(size // _divisor))


def remember_less() -> None:
    """Make the caches that are set up from now on so small that a few hundred abstracts fill them."""
    global _divisor
    _divisor = 8

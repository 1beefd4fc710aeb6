"""How a check fails: with the name of the rule, and what broke it."""

from collections.abc import Callable
from typing import Any


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def attempt(function: Callable[[], Any], fault: str) -> Any:
    try:
        return function()
    except Exception as error:
        raise AssertionError(f"{fault}: {type(error).__name__}: {error}") from error

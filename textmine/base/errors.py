"""The exceptions that end a command, and users' text as messages show it."""

from collections.abc import Iterable
from difflib import get_close_matches


class TextmineError(Exception):
    """A mistake in a recipe, a file or a command. The message names the place and the remedy."""


class Terminated(SystemExit):
    """The process has been told to stop. Unlike a plugin's own exit, this must end the command."""


def choices(name: str, valid: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest valid one, and the others."""
    valid = sorted(valid)
    nearest = get_close_matches(name.lower(), valid, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Available: {some(valid, 40) or 'none'}."


def some(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def excerpt(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"

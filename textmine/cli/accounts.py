"""Saying what a command read."""

import sys
from collections.abc import Iterable

from ..corpus.account import Account


def print_accounts(accounts: Iterable[Account], aside: bool = False) -> None:
    """With `aside` on standard error, since the command's result is on standard output."""
    for account in accounts:
        print("\n".join(account.lines()), file=sys.stderr if aside else sys.stdout)

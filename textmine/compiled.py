"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(*, fastmath: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function over arrays: serial, without the GIL, and cached on disk.

    numba's cache does not notice a change in another file, so keep a kernel and the kernels that
    it calls in one module. Import that module where it is first needed: numba is slow to load.
    `fastmath` lets sums be reordered; infinities and NaN keep their meaning.
    """

    def compile_function(function: Callable[..., Any]) -> Callable[..., Any]:
        options = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": {"reassoc", "contract", "arcp", "nsz"} if fastmath else False,
        }
        try:
            return numba.njit(function, cache=True, **options)
        except RuntimeError:  # A read-only install with no writable home has nowhere to cache.
            return numba.njit(function, **options)

    return compile_function

"""How every numba kernel is compiled."""

import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable

_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407
"""Of Knuth's linear congruential generator, MMIX."""
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}
_LOADS = count()


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, where a file that cannot be read or written only costs a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything.
            compiled = None
            with suppress(OSError):
                self.flush()
        if not next(_LOADS) and compiled is None:  # If the first is missing, most are.
            logging.getLogger("textmine").info("Compiling for this machine. It is done only once.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # Saving reads the index, which may have stayed damaged.
            super().save_overload(signature, compiled)


def kernel(*, fastmath: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function over arrays: serial, without the GIL, and cached on disk.

    numba's cache does not notice a change in another file, so keep a kernel and the kernels that
    it calls in one module. Import that module where it is first needed: numba is slow to load.
    `fastmath` lets sums be reordered; infinities and NaN keep their meaning.
    """

    def compile_function(function: Callable[..., Any]) -> Callable[..., Any]:
        relaxed = _REORDERING if fastmath else False
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        compiled = numba.njit(function, fastmath=relaxed, **options)
        with suppress(RuntimeError):  # A read-only install with no writable home cannot cache.
            compiled._cache = _Cache(function)  # As `cache=True` does, with numba's own class.
        return compiled

    return compile_function


@register_jitable  # type: ignore[untyped-decorator]
def next_random(state: np.uint64) -> np.uint64:
    """In a kernel: the random number after `state`. Use its high bits, as the low ones repeat."""
    return state * np.uint64(_MULTIPLIER) + np.uint64(_INCREMENT)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """In a kernel: ask for an item of a contiguous array ahead of its use. It cannot fail."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.int64), generate

"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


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

"""For modules of kernels. It loads numba, so reach such a module through `Lazy`."""

from ..base.compiled import kernel, next_random, prefetch

__all__ = ["kernel", "next_random", "prefetch"]

"""The two kinds of array that pass between components, and their memory."""

import ctypes
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any

Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`."""


def grown(array: Array, size: int) -> Array:
    """A longer copy. The rest is left unset, and takes no memory until it is written."""
    result = np.empty(size, array.dtype)
    result[: len(array)] = array
    return result


def release_memory() -> None:
    """Hand freed memory back to the system. glibc would keep what each finished thread used."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)

"""Names for the two kinds of array that pass between components."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any

Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`."""

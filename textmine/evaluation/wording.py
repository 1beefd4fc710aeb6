"""Whether new documents use other words than those that a model learned from.

The test is of the maximum mean discrepancy (Gretton and others, 2012) with a linear kernel: the
squared distance between the two mean TF-IDF vectors, without the bias of each document's product
with itself or its copies. Terms are weighed by both sets together, so that neither is favoured.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, Sparse
from ..pipeline.reference import Reference, presence

_PAIRED = 1000
"""The documents whose products with each other give the noise and the scale."""
_CAUTION = 1.5
"""Standard errors off a term's count, since a topic's words were chosen for being common."""
_TINY = 1e-12


class Movement(NamedTuple):
    distance: float
    """Between the means, where 1 is the usual distance of a label's mean from that of all."""
    surprise: float
    """The squared distance, in standard errors."""
    lifts: Array
    """For each term: at least how many times as common it is as before."""


def movement(
    reference: Reference, counts: Sparse, labels: Array, copies: Array, ignored: Array | None = None
) -> Movement:
    """`counts` has a row for each different text, in a random order, which has so many `copies`.

    Its columns are the vocabulary's and then any others. Those that are `ignored` may have
    thinned the rest, so with them only the rest's proportions count.
    """
    known = len(reference.sums_)
    x = presence(counts if reference.complete_ else counts[:, :known])
    old_sums, old_squares = (
        np.pad(each.astype(float), (0, x.shape[1] - known))
        for each in (reference.sums_, reference.squares_)
    )
    size, earlier = copies.sum(), reference.documents_
    counted = np.ones(x.shape[1], bool) if ignored is None else ~ignored[: x.shape[1]]
    if ignored is not None:
        x *= (old_sums @ counted / earlier) / max(copies @ x @ counted / size, _TINY)
    sums, squares = copies @ x, copies**2 @ x**2
    usual = x.data.mean() if x.nnz else 1.0
    rarities = np.log(max(usual, _TINY) * (size + earlier) / np.maximum(sums + old_sums, _TINY))
    weights = counted * rarities**2
    squared = weights @ (
        (sums**2 - squares) / max(size**2 - copies @ copies, 1)
        + (old_sums**2 - old_squares) / max(earlier * (earlier - 1), 1)
        - 2 * sums * old_sums / (size * earlier)
    )
    products = _centred_products(x[:_PAIRED], weights)
    error = np.sqrt(2 * (products**2).mean()) * (copies @ copies / size**2 + 1 / earlier)
    alike = labels[:_PAIRED, None] == labels[:_PAIRED]
    scale = np.mean((products * alike).sum(axis=1) / np.maximum(alike.sum(axis=1) - 1, 1))
    return Movement(
        distance=float(min(np.sqrt(max(squared, 0) / max(scale, _TINY)), 1)),
        surprise=float(squared / max(error, _TINY)),
        lifts=_lifts(reference, presence(counts), usual),
    )


def _lifts(reference: Reference, x: Sparse, usual: float) -> Array:
    surely = np.maximum(x.sum(axis=0) - _CAUTION * np.sqrt((x**2).sum(axis=0)), 0)
    # One more document, or any word that a small corpus lacks would seem new.
    before = np.pad(reference.sums_, (0, len(surely) - len(reference.sums_))) + usual
    return surely / x.shape[0] / (before / reference.documents_)


def _centred_products(x: Sparse, weights: Array) -> Array:
    """Of each two different rows."""
    products = (x.multiply(weights).tocsr() @ x.T).toarray()
    np.fill_diagonal(products, 0)
    means = products.sum(axis=0) / max(len(products) - 1, 1)
    products += means.mean() - means - means[:, None]
    np.fill_diagonal(products, 0)
    return products

"""The terms that tell some documents from the rest."""

import numpy as np

from ..base.arrays import Array, Sparse, document_counts, with_data

_LEAST_DOCUMENTS, _LEAST_LIFT = 1.5, 1.5
"""A distinctive term is in more of a topic's documents than this, and this much commoner there."""
_PRIOR_DOCUMENTS = 2
"""Outside the topic, so that a rare term does not seem exclusive to it."""


def distinctive_terms(
    terms: Sparse, members: Array | Sparse, count: int, breadth: float
) -> list[tuple[Array, Array]]:
    """For each topic: at most `count` columns of `terms`, best first, and what each is worth.

    `members` is documents by topics. A share counts if it is over a half. `breadth` is the power
    of a term's documents in the topic: a higher one favours common terms over exclusive ones.
    """
    from scipy.sparse import csr_array

    members = csr_array(members * (members > 1 / 2))
    documents = document_counts(terms)
    inside = members.T.tocsr() @ with_data(terms, np.ones_like(terms.data))
    found = []
    for k, size in enumerate(members.sum(axis=0)):
        row = slice(inside.indptr[k], inside.indptr[k + 1])
        columns, counts = inside.indices[row], inside.data[row]
        share = size / terms.shape[0]
        # A topic of most documents cannot have a high lift.
        lifted = counts / documents[columns] > min(_LEAST_LIFT * share, (1 + share) / 2)
        precision = counts / (documents[columns] + _PRIOR_DOCUMENTS)
        worth = np.where(lifted & (counts > _LEAST_DOCUMENTS), counts**breadth * precision**2, 0)
        best = np.lexsort((columns, -worth))[:count]
        best = best[worth[best] > 0]
        found.append((columns[best], worth[best]))
    return found

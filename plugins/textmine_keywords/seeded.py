"""Learning from keywords and unlabelled text, and from any labels that are given."""

import numpy as np

from textmine import Array, Features, Model, Sparse, Table, Training, option

from .space import Space
from .thesaurus import Thesaurus
from .topics import Topics
from .vectors import Vectors


class Seeded(Model):
    """Starts from keywords or a few labels, and learns the rest from unlabelled text."""

    name = "seeded"
    needs = {"terms", "keywords", "unlabelled"}
    scale = "confidence"
    weighted = True

    max_topics: int = option(
        100, "With more concepts than this, treat them as a thesaurus, not as topics.", ge=0
    )
    off_topic: float = option(
        0.15,
        "Text is off topic where keywords are rarer than this share of their usual rate.",
        ge=0,
        le=1,
    )
    suggestions: int = option(10, "How many further keywords to suggest for each concept.", ge=0)

    vectors_: Vectors
    method_: Topics | Thesaurus
    suggested_: list[list[str]]

    def fit(self, training: Training) -> None:
        space = training.derived(Space)
        self.vectors_ = space.vectors
        self.method_ = (
            Topics(off_topic=self.off_topic)
            if len(training.label_ids) <= self.max_topics
            else Thesaurus()
        )
        members = self.method_.fit(training, space)
        self.suggested_ = _distinctive(training, members, self.suggestions)

    def score(self, features: Features) -> Array:
        return self.method_.score(features, self.vectors_.transform(features))

    def suggested_keywords(self) -> list[list[str]]:
        return self.suggested_

    def diagnostics(self, training: Training, held_out: Training | None) -> list[Table]:
        rows = [
            [n, "; ".join(words)]
            for n, words in zip(training.label_names, self.suggested_, strict=True)
            if words
        ]
        return [Table("Suggested keywords", ["concept", "keywords"], rows)] if rows else []


def _distinctive(training: Training, members: Array | Sparse, count: int) -> list[list[str]]:
    """For each label, the words common in its documents and rare elsewhere, keywords aside."""
    from scipy.sparse import csr_array

    members = csr_array(members * (members > 0.5))
    present = training.features.terms.sign()
    documents = present.sum(axis=0)
    alone = training.keyword_terms[np.diff(training.keyword_terms.indptr) == 1]
    taken = set(alone.indices.tolist())
    inside = members.T.tocsr() @ present
    result = []
    for k, size in enumerate(members.sum(axis=0)):
        row = slice(inside.indptr[k], inside.indptr[k + 1])
        terms, found = inside.indices[row], inside.data[row]
        precision = found / (documents[terms] + 2)
        worth = (
            np.sqrt(found)
            * precision**2
            * (found > 1.5)
            * (found / documents[terms] > 1.5 * size / len(training.features))
        )
        best = [
            i
            for i in np.lexsort((terms, -worth))[: 3 * count]
            if worth[i] > 0 and terms[i] not in taken
        ]
        result.append([training.word(terms[i]) for i in best[:count]])
    return result

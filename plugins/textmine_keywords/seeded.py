"""Learning from keywords and unlabelled text, and from any labels that are given."""

from typing import Any

import numpy as np

from textmine import Array, Features, Model, Sparse, Table, Topic, Training, option
from textmine.toolkit import NEGATED, Clustering, distinctive_terms, row_sizes

from .clusters import find_topics
from .space import Space
from .start import USUAL_OFF_TOPIC
from .thesaurus import Thesaurus
from .topics import Topics
from .vectors import Vectors

_TOPIC_WORDS = 8
_BREADTH = 0.5
"""A suggested keyword should above all be right where it occurs."""


class Seeded(Model):
    """Starts from keywords or a few labels, and learns the rest from unlabelled text."""

    name = "seeded"
    state_version = 2
    needs = {"terms", "keywords", "scattered", "any encoder", "unlabelled", "none"}
    scale = "confidence"
    weighted = True

    max_topics: int = option(
        100, "With more concepts than this, treat them as a thesaurus, not as topics.", ge=0
    )
    off_topic: float = option(
        USUAL_OFF_TOPIC,
        "How readily text is none: 0 never, and higher for fewer answers.",
        ge=0,
        le=1,
    )
    suggestions: int = option(10, "How many further keywords to suggest for each concept.", ge=0)

    vectors_: Vectors
    method_: Topics | Thesaurus
    suggested_: list[list[str]]
    others_: list[Topic]

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        state["others_"] = []

    def fit(self, training: Training) -> None:
        space, labels = training.derived(Space), len(training.label_ids)
        self.vectors_ = space.vectors
        method = Topics if labels <= self.max_topics else Thesaurus
        self.method_ = method(off_topic=self.off_topic)
        members = self.method_.fit(training, space)
        words = _distinctive(training, members, max(self.suggestions, _TOPIC_WORDS))
        self.suggested_ = [some[: self.suggestions] for some in words[:labels]]
        shares = (members.sum(axis=0) / members.shape[0]).tolist()
        rivals = zip(words[labels:], shares[labels:], strict=True)
        self.others_ = [Topic(some[:_TOPIC_WORDS], share) for some, share in rivals]

    def score(self, features: Features) -> Array:
        return self.method_.score(features, self.vectors_.transform(features))

    def find_topics(self, training: Training, count: int | None) -> Clustering:
        # With words that link nothing, EM would put a small archive in one topic.
        return find_topics(Space(training, shared=True), count, training.seed)

    def suggested_keywords(self) -> list[list[str]]:
        return self.suggested_

    def other_topics(self) -> list[Topic]:
        return [Topic(*topic) for topic in self.others_]

    def other_topic_shares(self, features: Features) -> Array:
        if isinstance(self.method_, Thesaurus):
            return np.empty((len(features), 0))
        return self.method_.rival_shares(features, self.vectors_.transform(features))

    def diagnostics(self, training: Training, held_out: Training | None) -> list[Table]:
        named = zip(training.label_names, self.suggested_, strict=True)
        suggested = [[name, "; ".join(words)] for name, words in named if words]
        others = [("; ".join(words), share) for words, share in self.others_ if words]
        tables = [
            Table("Suggested keywords", ["concept", "keywords"], suggested),
            Table("What else the documents are about", ["words", "share"], others),
        ]
        return [table for table in tables if table.rows]


def _distinctive(training: Training, members: Array | Sparse, count: int) -> list[list[str]]:
    """For each topic, the words common in its documents and rare elsewhere, keywords aside."""
    one_word = training.keyword_terms[row_sizes(training.keyword_terms) == 1]
    taken = set(one_word.indices.tolist())
    words = []
    # Some will be left out.
    for terms, _ in distinctive_terms(training.features.terms, members, 3 * count, _BREADTH):
        new = [term for term in terms.tolist() if term not in taken]
        plain = [term for term in new if not training.vocabulary[term].startswith(NEGATED)]
        words.append(list(map(training.word, plain[:count])))
    return words

"""Learning a few dozen concepts as some of the topics of a corpus.

`start` guesses from the keywords and labels around each document, `rivals` adds topics for whatever
else the archive holds, and `em` refines them all. The result is one weight for each term and topic.
"""

from typing import Any

import numpy as np

from textmine import Array, Component, Features, Sparse, Training
from textmine.toolkit import document_counts, row_sizes, softmax

from .em import linear_evidence
from .keywords import damped
from .likeness import Likeness
from .loose import LooseMatches
from .rivals import Mixture, fit_alone, fit_with_rivals, with_none
from .space import Embedding, Space
from .start import LABEL_WEIGHT, Seeds, first_guess
from .vetoing import VetoingTopics

_MANY_PHRASES = 10
"""A thesaurus with more labels of several words than this for each concept matches loosely."""
_TRUST, _USUAL_KEYWORDS, _TRUST_GROWTH = 2, 3, 0.75
"""A match's weight with the usual number of keywords a concept, and its power of any more."""
_FEW_DOCUMENTS = 50
"""With only this many for each concept, a match counts double."""
_THIN, _THIN_SHARE = 10, 0.25
"""A concept is thin with fewer documents than this, and than this share of the usual number."""
_MARKED_BY_EACH, _MARKED_BY_MANY = 0.02, 0.4
"""The least share of a subject's documents, even headlines, that each keyword past the usual number
marks, and that any number do."""
_LEAST_GATHERED = 0.15
"""Of the documents with a subject's keywords, its topic has at least this share."""
_NO_LABELS = np.zeros(0, int)
_LEAST_EVIDENCE = 1.0
"""A text with less, over what any text of the archive has, is like none of its topics."""
_ODDS_AT_A_TIE, _ODDS_GROWTH = 0.4, 1.15
"""The odds that the best topic is right, and their power of one plus its lead. They were fitted on
five corpora; a concept's size and its keywords' rates did not carry over to a corpus left out."""
_SOFTENING = 3
"""Of the other topics' logits, which share what the best one leaves."""
_UNPROVEN_LEAD = 3
"""That of none over an unproven concept, and of the concept for each unit of its matches."""
_ONLY_LEAD = 10
"""The lead of a topic that has no other beside it."""


class Topics(Component):
    name = "seeded topics"
    state_version = 2

    off_topic: float = 0.0

    anchors_: Sparse
    """Keywords by labels: a match's weight, higher for a keyword that is rare."""
    loose_: LooseMatches | None
    likeness_: Likeness | None
    trust_: float
    """How much keyword matches count beside the learned topics."""
    vetoes_: bool
    """Whether text with too little evidence is none, which only keywords can show."""
    learned_: Array
    """The labels that some document matched or carried."""
    thin_: Array
    """Those of them with too few documents for their topics to outweigh a keyword."""
    unproven_: Array
    """The thin ones whose topic is another subject. They are given only where a keyword occurs."""
    weights_: Array
    """Columns of the vectors, and then of any encoder, by the learned topics.

    Then, if there are rivals: the same topics as they are beside those, and the rivals.
    """
    intercepts_: Array
    vetoing_: VetoingTopics | None
    """In place of rivals, in a model of release 0.1."""

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        state |= {"vetoing_": VetoingTopics(), "thin_": _NO_LABELS, "unproven_": _NO_LABELS}
        state["likeness_"] = None

    def fit(self, training: Training, space: Space) -> Array:
        """Returns each document's probability of each label, then of each rival."""
        self._weigh_keywords(training)
        self.likeness_ = Likeness.of(training, space.vectors.short)
        hits, labels = self._hits(training.features), training.labels.toarray()
        self.learned_ = learned = np.flatnonzero(hits.any(axis=0) | labels.any(axis=0))
        self.vetoes_, self.vetoing_ = bool(self.off_topic and hits.any()), None
        self.thin_ = self.unproven_ = _NO_LABELS
        if not len(learned):
            self.trust_ = 1.0
            self.weights_, self.intercepts_ = (
                np.zeros((space.x.shape[1], 0), np.float32),
                np.zeros(0),
            )
            return hits
        # The more keywords an expert gave, and the less text there is, the more they count.
        matching = document_counts(training.features.keywords) > 0
        keywords = matching @ training.keyword_labels.sum(axis=1) / len(learned)
        generosity = max(keywords / _USUAL_KEYWORDS, 1) ** _TRUST_GROWTH
        self.trust_ = float(_TRUST * generosity * (1 + _FEW_DOCUMENTS * len(learned) / len(hits)))

        embedding, seeds = space.embedding(len(learned)), self._seeds(training, hits, labels)
        guess = first_guess(embedding, seeds, self.off_topic)
        mixtures = [fit_alone(embedding, seeds, guess)]
        long_texts = bool(self.off_topic) and not space.vectors.short
        if rivalled := fit_with_rivals(embedding, seeds, guess, long_texts):
            mixtures.append(rivalled)
        concepts = len(learned)
        parts = [_linear(embedding, mixture, concepts) for mixture in mixtures]
        weights, intercepts, shares = zip(*parts, strict=True)
        self.weights_ = np.ascontiguousarray(np.hstack(weights), np.float32)
        self.intercepts_ = np.hstack(intercepts)
        members = np.zeros(labels.shape)
        members[:, learned] = shares[-1][:, :concepts]
        marked = self._hits(training.features, sure=True) > 0
        self._find_thin(training, members, marked & training.unlabelled[:, None])
        members[:, self.unproven_] = marked[:, self.unproven_]
        return np.c_[members, shares[-1][:, concepts:]]

    def _find_thin(self, training: Training, members: Array, marked: Array) -> None:
        """Some concepts, such as quality, are no subject. Their topic empties, or drifts to one."""
        sizes = members.sum(axis=0)
        further = training.keyword_labels.sum(axis=0) - 1 - _USUAL_KEYWORDS  # One is its name.
        least = np.minimum(_MARKED_BY_EACH * further, _MARKED_BY_MANY)
        both = (members * marked).sum(axis=0)
        unproven = (both < least * sizes) | (both < _LEAST_GATHERED * marked.sum(axis=0))
        unproven &= (training.support == 0) & bool(self.off_topic)
        small = sizes < min(_THIN, _THIN_SHARE * np.median(sizes[self.learned_]))
        self.unproven_ = np.intersect1d(np.flatnonzero(unproven), self.learned_)
        self.thin_ = np.intersect1d(np.flatnonzero(small | unproven), self.learned_)

    def score(self, features: Features, x: Sparse) -> Array:
        """Documents by labels and none."""
        hits, concepts = self._hits(features), len(self.learned_)
        if self.likeness_ and len(self.thin_):
            hits[:, self.thin_] = self._hits(features, sure=True)[:, self.thin_]
        anchors = self.trust_ * np.log1p(hits)
        evidence = linear_evidence(features, x, self.weights_)
        logits = evidence + self.intercepts_
        alone, rivalled = logits[:, :concepts], logits[:, concepts:]
        scores = self._labels(alone, anchors)
        telling = evidence[:, :concepts] if self.vetoing_ else evidence
        lacking = _LEAST_EVIDENCE - telling.max(axis=1, initial=0) * features.known_share
        unlike_all = (lacking > 0) & self.vetoes_
        if self.vetoing_:
            return self.vetoing_.score(scores, logits, anchors, self.learned_, unlike_all)

        none = np.full(len(scores), -np.inf)
        if rivalled.shape[1]:
            none = with_none(rivalled, concepts)[:, -1]
            beside = self._labels(rivalled, anchors)
            best = beside.max(axis=1, keepdims=True)
            # Beside rivals a concept knows little of their texts, so for those `alone` ranks.
            shifted = scores - scores.max(axis=1, keepdims=True) + best
            scores = np.where(none[:, None] > best, shifted, beside)
        unlike_all &= ~hits.any(axis=1)
        none[unlike_all] = np.maximum(none, scores.max(axis=1) + lacking)[unlike_all]
        if len(self.unproven_):
            none = np.maximum(none, self._against_unproven(scores, hits))
        return _confidence(np.c_[scores, none])

    def rival_shares(self, features: Features, x: Sparse) -> Array:
        rivals = slice(0, 0) if self.vetoing_ else slice(2 * len(self.learned_), None)
        evidence = linear_evidence(features, x, self.weights_[:, rivals])
        return softmax(evidence + self.intercepts_[rivals])

    def _against_unproven(self, scores: Array, hits: Array) -> Array:
        """The least logit of none. Where such a concept is best, only its keywords speak for it."""
        first = scores.argmax(axis=1)
        matches = np.log1p(hits[np.arange(len(hits)), first])
        lead = _UNPROVEN_LEAD * np.where(matches > 0, -matches, 1)
        return np.where(np.isin(first, self.unproven_), scores.max(axis=1) + lead, -np.inf)

    def _labels(self, logits: Array, anchors: Array) -> Array:
        """A concept with hardly a document is as likely as the best, once its keyword occurs."""
        best = logits.max(axis=1, keepdims=True) if logits.shape[1] else 0
        scores = np.where(anchors > 0, best, -np.inf)
        scores[:, self.learned_] = logits[:, : len(self.learned_)]
        scores[:, self.thin_] = np.where(anchors[:, self.thin_] > 0, best, scores[:, self.thin_])
        return scores + anchors

    def _weigh_keywords(self, training: Training) -> None:
        documents = document_counts(training.features.keywords)
        rarity = np.log1p(len(training.features) / (1 + documents))
        rarity /= rarity[documents > 0].mean() if documents.any() else rarity.max(initial=1)
        self.anchors_ = (training.keyword_labels * rarity[:, None]).tocsr()
        phrases = row_sizes(training.keyword_terms) > 1
        if training.typed_keywords is not None:
            phrases &= ~training.typed_keywords
        self.loose_ = None
        if phrases.sum() > _MANY_PHRASES * len(training.label_ids):
            self.loose_ = LooseMatches().fit(training, least_words=2)

    def _seeds(self, training: Training, hits: Array, labels: Array) -> Seeds:
        hits = hits[:, self.learned_]
        present = (training.features.keywords @ training.keyword_labels).toarray()[:, self.learned_]
        if self.likeness_:
            present = present + self.likeness_.matches(training.features)[:, self.learned_]
        given = np.c_[labels[:, self.learned_], training.none]
        return Seeds(
            hits=hits,
            present=np.minimum(hits if self.loose_ else present, 1),
            anchors=self.trust_ * np.log1p(hits),
            given=given / np.maximum(given.sum(axis=1, keepdims=True), 1),
            weights=np.where(training.unlabelled, 1, LABEL_WEIGHT * training.weights),
        )

    def _hits(self, features: Features, sure: bool = False) -> Array:
        hits = damped(features.keywords) @ self.anchors_
        hits = (hits + self.loose_.score(features) if self.loose_ else hits).toarray()
        return hits + self.likeness_.matches(features, sure) if self.likeness_ else hits


def _linear(embedding: Embedding, mixture: Mixture, concepts: int) -> tuple[Array, Array, Array]:
    """Its weights, intercepts and shares, with the largest rivals first."""
    fitted, shares = mixture
    rivals = concepts + np.argsort(-shares[:, concepts:].sum(axis=0), kind="stable")
    order = np.append(np.arange(concepts), rivals)
    weights, intercepts = fitted.linear(embedding)
    return weights[:, order], intercepts[order], shares[:, order]


def _confidence(logits: Array) -> Array:
    """About how often each is right. A softmax would be near 1 for almost every text."""
    rows, best = np.arange(len(logits)), logits.argmax(axis=1)
    top, others = logits[rows, best], logits.copy()
    others[rows, best] = -np.inf
    with np.errstate(invalid="ignore"):
        lead = np.nan_to_num(top - others.max(axis=1), posinf=_ONLY_LEAD)
    odds = _ODDS_AT_A_TIE * (1 + lead) ** _ODDS_GROWTH
    sure = np.where(np.isfinite(top), odds / (1 + odds), 0)
    # No other may pass the best: at a tie, the runner-up has the same.
    shares = softmax(others / _SOFTENING)
    ceiling = sure * np.exp(-lead / _SOFTENING) / np.maximum(shares.max(axis=1), 1e-30)
    confidence = shares * np.minimum(1 - sure, ceiling)[:, None]
    confidence[rows, best] = sure
    return confidence

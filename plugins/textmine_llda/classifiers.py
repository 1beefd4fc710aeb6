"""The paper's two classifiers. They work with any model that offers topic-word distributions."""

from typing import Literal

import numpy as np

from textmine import Array, Classifier, Features, Sparse, TopicWords, option


class LldaC(Classifier):
    """Infers the document's mixture of labels, with the topics frozen."""

    name = "llda-c"
    requires = TopicWords
    scale = "share"

    inference: Literal["em", "gibbs"] = option(
        "em", "Iterate to a fixed point, or sample as the paper does."
    )
    sweeps: int = option(100, "The Gibbs sweeps, or the most EM steps.", ge=1)

    def score(self, model: TopicWords, features: Features) -> Array:
        from . import inference

        phi, x = model.topic_words(), features.terms
        if x.shape[1] != phi.excess.shape[0]:
            raise ValueError("the topics and the vocabulary differ in size")
        infer = inference.em if self.inference == "em" else inference.gibbs
        topics = phi.excess.tocsr()
        return infer(
            (x.data, x.indices, x.indptr),
            features.unknown,
            (topics.data, topics.indices, topics.indptr),
            phi.floor,
            float(model.topic_prior()),
            self.sweeps,
        )


class SlldaC(Classifier):
    """Counts the document's words that are among each label's most probable."""

    name = "sllda-c"
    requires = TopicWords
    scale = "log"

    share: float = option(0.2, "The share of the vocabulary that each label keeps.", gt=0, le=1)
    count: Literal["occurrences", "distinct"] = option(
        "occurrences", "Count a repeated word each time, or once as the paper does."
    )

    kept_: Sparse
    """Terms by labels: phi, for the terms that each label keeps."""

    def fit(self, model: TopicWords) -> None:
        phi = model.topic_words()
        kept = phi.excess.tocsc(copy=True)
        most = max(1, round(self.share * kept.shape[0]))
        for k, floor in enumerate(phi.floor):
            column = kept.data[kept.indptr[k] : kept.indptr[k + 1]]
            column[column > 0] += floor
            column[np.argsort(-column, kind="stable")[most:]] = 0
        kept.eliminate_zeros()
        self.kept_ = kept.tocsr()

    def score(self, model: TopicWords, features: Features) -> Array:
        x = features.terms if self.count == "occurrences" else features.terms.sign()
        hits = (x @ self.kept_.sign()).toarray()
        # The mean phi of the hits is below 1, so it only breaks ties.
        return np.where(hits > 0, hits + (x @ self.kept_).toarray() / (hits + 1), -np.inf)

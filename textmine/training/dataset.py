"""All that fitting starts from: the counted documents, the concepts and the labels."""

from __future__ import annotations

from collections.abc import Sequence, Set
from copy import copy
from dataclasses import dataclass
from typing import Any

from ..base.arrays import Sparse
from ..base.cluster import Cluster
from ..base.notes import Note
from ..base.parallel import map_ordered
from ..corpus.account import Account
from ..corpus.overview import Overview, examples
from ..features.featurizers import Featurizers
from ..features.matches import KeywordMatches, MatchPile
from ..features.terms import CountedTerms
from ..recipe.project import Project
from ..taxonomy.taxonomy import Taxonomy
from .counted import CountedCorpus
from .counting import BatchCounter
from .labels import LabelTable
from .remarks import check_labels, named_labels, remarks
from .spellings import Spellings


@dataclass(frozen=True)
class Keywords:
    """A taxonomy's keywords in a corpus."""

    featurizer: KeywordMatches
    pile: MatchPile
    patterns: list[int]
    counted: list[int]
    unreadable: list[int]
    """All three as in `Matcher`."""
    terms: Sparse
    """Keywords by the corpus's terms: the words of each that is not quoted, wild or a query."""

    @property
    def matches(self) -> Sparse:
        """Documents by keywords."""
        return self.pile.matched.keywords


@dataclass(frozen=True)
class Dataset:
    """It holds nothing that is learned."""

    corpus: CountedCorpus
    taxonomy: Taxonomy | None
    labels: LabelTable
    keywords: Keywords | None
    """If some model reads them."""
    featurizers: Featurizers
    """Prepared, for a trainer to copy."""
    spellings: Spellings
    named: dict[str, list[int]]
    """The labels that the recipe's `decision` names."""
    notes: list[Note]

    def piles(self, with_keywords: bool) -> dict[str, Any]:
        """By featurizer. A model that reads keywords has their words in its vocabulary."""
        terms = CountedTerms(self.corpus.piles["terms"], self.corpus.terms)
        if not (self.keywords and with_keywords):
            return self.corpus.piles | {"terms": terms}
        terms = terms._replace(always=self.keywords.terms.indices)
        return self.corpus.piles | {"terms": terms, "keywords": self.keywords.pile}


def accounts(project: Project, dataset: Dataset) -> dict[str, Account]:
    """Of the parts of the data, and of a keyword sheet."""
    sheet = project.ontology_account
    return dataset.corpus.accounts | ({"ontology": sheet} if sheet.rows else {})


def overview(project: Project, dataset: Dataset) -> Overview:
    labels, first_part = dataset.labels, next(iter(dataset.corpus.parts), None)
    documents = project.corpus(first_part) if first_part else ()
    replaced = dataset.corpus.replaced
    shown = examples(documents, lambda row, _: None if replaced[row] else labels.names_of(row))
    return Overview(accounts(project, dataset), labels.sizes(), len(labels.unlabelled), shown)


class DatasetReader:
    """Reads some of a project's parts. With `keep`, the result can follow later edits."""

    def __init__(self, project: Project, needs: Set[str], keep: bool = False) -> None:
        self._project, self._needs, self._keep = project, needs, keep
        self._taxonomy = project.taxonomy()
        if self._taxonomy and self._taxonomy.aspects:
            _suit_aspects(project)
        project.recipe.tokenizer.prepare()
        self._featurizers = project.featurizers(needs)
        for featurizer in self._featurizers.members_.values():
            featurizer.prepare(self._taxonomy)
        digested = keep or bool(project.edits.labels)
        self._counter = BatchCounter(project.recipe, self._featurizers, digested)

    def read(self, parts: Sequence[str], cluster: Cluster | None = None) -> Dataset:
        project, counter = self._project, self._counter
        if featurizer := counter.featurizers.keywords:
            # Before the corpus, so that a word which no document has still gets a column.
            terms = self._keyword_terms(featurizer)
            featurizer.matcher(counter.tokenizer)
        corpus = CountedCorpus(project, parts, counter, self._keep, cluster)
        keywords = None
        if featurizer:
            keywords = self._keywords(featurizer, corpus.piles["keywords"], terms, corpus)
        corpora = [project.corpus(part) for part in parts if part != "test"]
        spellings = Spellings(corpora, project.recipe.tokenizer)
        return self._labelled(corpus, self._taxonomy, keywords, spellings)

    def revised(self, dataset: Dataset) -> Dataset:
        """With the project's present edits. Only keywords are matched again, if they changed."""
        taxonomy, keywords = self._project.taxonomy(), dataset.keywords
        if keywords and taxonomy != dataset.taxonomy:
            featurizer = KeywordMatches.of(self._needs)
            featurizer.prepare(taxonomy)
            featurizer.matcher(self._counter.tokenizer)
            pile = featurizer.pile()
            for matched in map_ordered(featurizer.gather, dataset.corpus.tokenized):
                pile.add(matched)
            terms = self._keyword_terms(featurizer)
            keywords = self._keywords(featurizer, pile.close(), terms, dataset.corpus)
        return self._labelled(dataset.corpus, taxonomy, keywords, dataset.spellings)

    def _keyword_terms(self, featurizer: KeywordMatches) -> Sparse:
        texts = featurizer.plain_texts()
        return self._counter.featurizers.terms.counter.count(
            self._counter.tokenizer.tokenize(texts)
        )

    def _keywords(
        self, featurizer: KeywordMatches, pile: MatchPile, terms: Sparse, corpus: CountedCorpus
    ) -> Keywords:
        matcher = featurizer.matcher(self._counter.tokenizer)
        terms.resize(terms.shape[0], len(corpus.terms))
        # A copy, without the matcher and the tokenizer's memory of the corpus.
        return Keywords(
            copy(featurizer), pile, matcher.patterns, matcher.counted, matcher.unreadable, terms
        )

    def _labelled(
        self,
        corpus: CountedCorpus,
        taxonomy: Taxonomy | None,
        keywords: Keywords | None,
        spellings: Spellings,
    ) -> Dataset:
        project, featurizers = self._project, self._featurizers
        if keywords:
            members = featurizers.members_ | {"keywords": keywords.featurizer}
            featurizers = Featurizers.of(members.values(), featurizers.listed_)
        try:
            labels = LabelTable(corpus, project.recipe.data, taxonomy, project.edits.labels)
        except ValueError as error:
            raise project.error(("data", "labels"), str(error)) from None
        named = named_labels(project, labels)
        check_labels(project, corpus, labels, taxonomy, self._needs)
        notes = [*project.notes, *remarks(corpus, labels, taxonomy, self._needs)]
        return Dataset(corpus, taxonomy, labels, keywords, featurizers, spellings, named, notes)


def _suit_aspects(project: Project) -> None:
    """Words alone would sort the texts by subject, and every text has such a concept."""
    recipe = project.recipe
    if not (recipe.encoder or recipe.data.train or "model" in recipe.given):
        raise project.error(
            ("ontology",),
            "these concepts, such as tones, are told by meaning and not by keywords. Add "
            '`encoder: default`, which needs pip install ".[encoder]", or labelled documents.',
        )
    if "none" not in recipe.decision.given:
        recipe.decision.none = False

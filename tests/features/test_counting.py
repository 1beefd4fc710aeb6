import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from support import features, tokenizer, topical_counts
from textmine import Documents, Features, Tfidf
from textmine.features.characters import Characters
from textmine.features.counting import TermCounter
from textmine.features.shelf import Shelf
from textmine.features.stack import RowStack
from textmine.features.vocabulary import Vocabulary

ENGLISH = tokenizer("english")
WORDS = ["the", "cats", "Cat", "dog", "dogma", "dogged", "zebra", "élan", "42", "ox"]
documents = st.lists(
    st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), min_size=1, max_size=8
)


def counted(*batches):
    counter, stack = TermCounter(), Shelf()
    for batch in batches:
        stack.add(counter.count(ENGLISH.tokenize(batch)))
    return stack.close(), counter.terms


@given(documents, documents)
def test_counts_equal_scikit_learns_by_either_path(train, test):
    train = [*train, "ox"]
    counts, terms = counted(test, train)
    vocabulary = Vocabulary()
    columns = vocabulary.fit(counts, np.arange(len(train)) + len(test), terms)
    oracle = CountVectorizer(analyzer=ENGLISH.terms).fit(train)
    assert vocabulary.terms_ == list(oracle.get_feature_names_out())
    expected = oracle.transform(test).toarray()
    for found in (
        counts.select(np.arange(len(test)), columns, len(terms)).load(),
        Features(*vocabulary.count(ENGLISH.tokenize(test))),
    ):
        assert found.terms.has_canonical_format
        assert (found.terms.toarray() == expected).all()
        assert (found.unknown + expected.sum(axis=1) == [len(ENGLISH.terms(t)) for t in test]).all()


def test_vocabulary_cuts():
    counts, terms = counted(["ox ox ox cat dog", "cat dog zebra"])

    def kept(**options):
        vocabulary = Vocabulary(**options)
        vocabulary.fit(counts, np.arange(2), terms)
        return vocabulary.terms_

    assert kept(min_documents=2) == ["cat", "dog"]
    assert kept(max_terms=3) == ["cat", "dog", "ox"]
    assert kept(max_terms=2) == ["ox"]
    assert kept(min_documents=2, max_terms=1) == ["cat"]


def test_row_stack_grows(monkeypatch):
    monkeypatch.setattr("textmine.features.stack._RESERVED", 4)
    counts = topical_counts(0)[0]
    stack = RowStack()
    for part in np.array_split(counts, 7):
        stack.add(features(part).terms)
    assert (stack.matrix(counts.shape[1]).toarray() == counts).all()


def test_tfidf_equals_scikit_learns():
    counts = features([*topical_counts(1)[0], [0] * 60]).terms
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    np.testing.assert_allclose(Tfidf().fit(counts).transform(counts).toarray(), expected, atol=1e-6)


UNREPAIRED = tokenizer("english", repair=False)


@given(st.lists(st.text("abÈè \n中", max_size=14), min_size=1, max_size=4), st.booleans())
def test_character_grams_equal_a_plain_count(texts, spaced):
    language = SimpleNamespace(spaced=spaced)
    counts = Characters().extract(Documents(texts, language, UNREPAIRED.tokenize(texts), {}))
    plain = [re.sub(r"\s+", " ", f" {text.lower()} ") for text in texts]
    grams = [
        Counter(
            g
            for n in ([4] if spaced else [1, 2])
            for i in range(len(t) - n + 1)
            if (g := t[i : i + n]) != " "
        )
        for t in plain
    ]
    assert (counts @ counts.T).toarray().tolist() == [
        [sum(a[g] * b[g] for g in a) for b in grams] for a in grams
    ]


@given(
    documents, st.lists(st.tuples(st.integers(0, 7), st.integers(0, 1)), max_size=20), st.randoms()
)
def test_every_term_is_reported_whichever_results_are_lost(shards, repeats, chance):
    workers, whole, results = [TermCounter(), TermCounter()], TermCounter(), {}
    runs = [*((n, 0) for n in range(len(shards))), *((n % len(shards), w) for n, w in repeats)]
    for number, worker in chance.sample(runs, len(runs)):
        counts = workers[worker].count(ENGLISH.tokenize([shards[number]]))
        results.setdefault(number, []).append(workers[worker].part(counts.indices, number))
    for attempts in results.values():
        whole.merge(chance.choice(attempts)[0])
    for number, attempts in results.items():
        _, terms, columns = chance.choice(attempts)
        renumbered = whole.renumbering()((terms, None, columns, None))[1]
        assert set(whole.terms[renumbered]) == set(ENGLISH.terms(shards[number]))

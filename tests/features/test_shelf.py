import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmine
from support import features, noisy_rows, topical_counts
from textmine.features import shelf

COUNTS = topical_counts(0, documents=40, terms=12, length=6)[0] * np.array([1] * 11 + [70_000])


def rows_loaded_from_disk(monkeypatch, recipe, batch, part):
    """Of each load, when the counts are on disk. The model must be the one trained in memory."""
    expected, sizes, load = textmine.train(recipe).fingerprint, [], shelf.Selection.load
    monkeypatch.setattr("textmine.corpus.corpus.BATCH_DOCUMENTS", batch)
    monkeypatch.setattr(shelf, "IN_MEMORY", 100)
    monkeypatch.setattr(shelf, "_PART", part)
    monkeypatch.setattr(shelf.Selection, "load", lambda s: sizes.append(len(s.rows)) or load(s))
    assert textmine.train(recipe).fingerprint == expected
    return sizes


@given(st.lists(st.integers(0, 39), max_size=50), st.permutations(range(12)), st.integers(1, 200))
def test_a_shelf_reads_as_the_matrix_would(monkeypatch, rows, columns, room):
    monkeypatch.setattr(shelf, "IN_MEMORY", room)
    monkeypatch.setattr(shelf, "_PART", 20)
    kept, rows, columns = shelf.Shelf(), np.array(rows, int), np.array(columns[:7])
    for part in np.array_split(COUNTS, 9):
        kept.add(features(part).terms)
    expected = COUNTS[rows][:, columns]
    found = shelf.Shelved.of({"terms": kept.close().select(np.arange(40), columns, 12)})[rows]
    labels = features(np.eye(2)[rows % 2]).terms
    (sums,) = found.summed(lambda terms, own: ((own.T @ terms).toarray(),), labels)
    assert (sums == labels.T @ expected).all()
    assert (found.terms.toarray() == expected).all() and found.terms.has_canonical_format
    assert (found.unknown == COUNTS[rows].sum(axis=1) - expected.sum(axis=1)).all()
    distinct = COUNTS[np.unique(rows)]
    assert (
        kept.totals(np.unique(rows), 12) == [(distinct > 0).sum(axis=0), distinct.sum(axis=0)]
    ).all()


@pytest.mark.parametrize(("model", "whole"), [("llda", False), ("dcm", False), ("svm", True)])
def test_a_corpus_past_memory_gives_the_same_model(monkeypatch, model, whole):
    recipe = {
        "data": {"train": noisy_rows(0, 600)},
        "model": model,
        "tokenizer": "english",
        "vocabulary": {"max_terms": 60},
    }
    monkeypatch.setattr("textmine.models.folds._SMALL_ENTRIES", 100)
    monkeypatch.setattr("textmine.training.habits._DOCUMENTS", 100)
    sizes = rows_loaded_from_disk(monkeypatch, recipe, batch=25, part=200)
    assert max(sizes) == 600 if whole else max(sizes) < 130  # Only what is held out.


def test_the_default_model_needs_no_block_whole(monkeypatch):
    recipe = {"data": {"train": noisy_rows(0, 1500)}, "tokenizer": "english"}
    for name, value in {
        "textmine.models.folds._SMALL_ENTRIES": 100,
        "textmine.training.habits._DOCUMENTS": 100,
        "textmine_auto.model._PLENTY": 100,
        "textmine_svm.model._LARGE": 100,
        "textmine_svm.model._SLICE_ENTRIES": 5000,
        "textmine_svm.parts.IN_MEMORY": 100,
    }.items():
        monkeypatch.setattr(name, value)
    sizes = rows_loaded_from_disk(monkeypatch, recipe, batch=100, part=2000)
    assert max(sizes) < 320  # What is held out.

"""Shares that a checked sample corrects."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import textmine
from support import cli, noisy_rows, write_csv
from textmine import TextmineError
from textmine.reports.summary import estimation
from textmine.reports.summary.changes import changes
from textmine.reports.summary.estimation import Checks, Estimator

ONE_HOT = np.eye(4, dtype=bool)


def world(seed, size=4000):
    """True labels that differ by group, and answers that favour label 0."""
    random = np.random.default_rng(seed)
    groups = random.integers(6, size=size)
    mixes = random.dirichlet([3, 3, 3, 1], 6)
    truth = (random.random(size)[:, None] > mixes[groups].cumsum(axis=1)).sum(axis=1)
    wrong = random.choice(4, size, p=[0.7, 0.1, 0.1, 0.1])
    return truth, np.where(random.random(size) < 0.7, truth, wrong), groups


def estimated(truth, answers, groups, sample):
    matrix = csr_array(ONE_HOT[answers])
    checks = Checks(
        sample, csr_array(ONE_HOT[truth[sample]]), np.arange(len(sample)), matrix[sample]
    )
    members = csr_array((np.ones(len(groups), int), (groups, np.arange(len(groups)))))
    return Estimator(matrix, np.arange(len(truth)), checks).of(members)


def test_overall_it_is_post_stratification_by_the_answer(monkeypatch):
    monkeypatch.setattr(estimation, "_RIDGE", 1e-6)
    truth, answers, _ = world(0)
    expected = sum(
        (answers == k).mean() * ONE_HOT[truth[:200][answers[:200] == k]].mean(axis=0)
        for k in range(4)
    )
    found = estimated(truth, answers, 0 * truth, np.arange(200))
    assert found.share[0] == pytest.approx(expected, abs=1e-5)


def test_intervals_hold_the_truth_and_beat_the_sample_alone():
    held, errors, alone = {False: [], True: []}, [], []
    for seed in range(100):
        truth, answers, groups = world(seed)
        for grouped in held:
            own = groups * grouped
            found = estimated(truth, answers, own, np.arange(200))
            true = np.array([ONE_HOT[truth[own == g]].mean(axis=0) for g in np.unique(own)])
            low, high = found.interval
            assert found.share.sum(axis=1) == pytest.approx(1)
            held[grouped].append(((low <= true) & (true <= high)).mean())
            if not grouped:
                errors.append(abs(found.share - true).mean())
                alone.append(abs(ONE_HOT[truth[:200]].mean(axis=0) - true).mean())
    assert all(0.92 < np.mean(each) < 0.995 for each in held.values())
    assert np.mean(errors) < 0.8 * np.mean(alone)


def test_checking_everything_leaves_no_doubt():
    truth, answers, groups = world(0, 300)
    found = estimated(truth, answers, groups, np.arange(300))
    assert found.share[2] == pytest.approx(ONE_HOT[truth[groups == 2]].mean(axis=0))
    assert not found.variance.any()


def test_chance_alone_is_seldom_a_change():
    counts = np.random.default_rng(0).multinomial(150, np.full(10, 0.1), 2000)
    alarms = (abs(changes(counts / 150, np.full(2000, 150))) > 1).any(axis=1)
    assert 0.005 < alarms.mean() < 0.06


@pytest.fixture
def truth(folder):
    """Predictions and a sample of them, in columns with the user's own names."""
    rows = [(f"d{i}", text, label) for i, (text, label) in enumerate(noisy_rows(1, 400))]
    write_csv("new.csv", [("Code", "Body"), *(row[:2] for row in rows)])
    data = {"train": "known.csv", "text": "Body", "labels": "Theme", "id": "Code"}
    write_csv(
        "known.csv",
        [("Code", "Body", "Theme"), *((i, *r) for i, r in enumerate(noisy_rows(0, 40)))],
    )
    textmine.train({"data": data, "model": "svm", "tokenizer": "english"}).save("m")
    cli("predict", "m", "new.csv", "-o", "p.csv")
    cli("suggest", "m", "new.csv", "--random", "-n", "100", "-o", "sample.csv")
    return {own_id: label for own_id, _, label in rows}


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def corrected(truth, change=lambda place, row: None, sample="sample.csv"):
    rows = table(Path(sample).read_text("utf-8"))
    for place, row in enumerate(rows):
        row["Theme"] = truth[row["Code"]].upper()
        change(place, row)
    write_csv("checked.csv", [rows[0].keys(), *(row.values() for row in rows)])
    return table(cli("summarize", "p.csv", "--checked", "checked.csv"))


def test_from_a_random_sheet_to_intervals(truth):
    rows = corrected(truth)
    assert list(rows[0]) == ["label", "name", "documents", "share", "estimate", "low", "high"]
    for row in rows:
        true = list(truth.values()).count(row["label"]) / len(truth)
        assert float(row["low"]) <= true <= float(row["high"])
    cli("summarize", "p.csv", "--checked", "checked.csv", "-o", "s.html")
    assert "129 more checks would halve" in Path("s.html").read_text()
    write_csv("plain.csv", [("id", "labels"), *list(truth.items())[:50]])
    assert "estimate" in cli("summarize", "p.csv", "--checked", "plain.csv")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda place, row: place == 3 and row.update(Body="edited"), "line 5.*another text"),
        (lambda place, row: place == 3 and row.update(Code="x"), "no prediction has the id 'x'"),
        (lambda place, row: place % 2 and row.update(Theme=""), "no random sample"),
        (lambda place, row: place > 5 and row.update(Theme=""), "Only 6"),
        (lambda place, row: place == 3 and row.update(Theme="kk1"), "Is it 'k1'"),
    ],
)
def test_a_sample_that_does_not_fit_is_refused(truth, change, message):
    with pytest.raises(TextmineError, match=message):
        corrected(truth, change)


def test_half_of_a_sorted_sheet_is_no_random_sample(truth):
    rows = sorted(table(Path("sample.csv").read_text("utf-8")), key=lambda row: row["suggested"])
    write_csv("sorted.csv", [rows[0].keys(), *(row.values() for row in rows[:50])])
    with pytest.raises(TextmineError, match="no random sample"):
        corrected(truth, sample="sorted.csv")


def test_a_sheet_of_doubtful_documents_is_refused(truth):
    cli("suggest", "m", "new.csv", "-o", "doubtful.csv")
    with pytest.raises(TextmineError, match="--random"):
        corrected(truth, sample="doubtful.csv")

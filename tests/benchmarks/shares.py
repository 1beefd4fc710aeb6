"""How well 200 checked documents correct a keyword model's shares.

python tests/benchmarks/shares.py DATA
"""

import sys
from pathlib import Path

import numpy as np
from jobs import column, documents
from scipy.sparse import csr_array

import textmine
from textmine.reports.summary.estimation import Checks, Estimator

CHECKS, DRAWS, MONTHS = 200, 300, 12


def members(groups):
    return csr_array((np.ones(len(groups), int), (groups, np.arange(len(groups)))))


def measure(data, name):
    path = data / f"corpora/{name}.train.jsonl.gz"
    rows = list(documents(path))
    model = textmine.train(
        {"data": {"unlabelled": path}, "ontology": data / f"keywords/{name}.csv"}
    )
    size, one_hot = len(model.labels_), np.eye(len(model.labels_) + 1, dtype=bool)
    given = (answer["labels"] for answer in model.predict(column(rows, "text")))
    answers = csr_array(one_hot[[model.number(own[0]) if own else size for own in given]])
    gold = [model.number(row["labels"][0]) for row in rows]
    truth, random = one_hot[gold], np.random.default_rng(0)
    mixes = random.dirichlet(np.full(MONTHS, 1.5), size)
    months = members([random.choice(MONTHS, p=mixes[label]) for label in gold])
    whole, shares = members([0] * len(rows)), truth.mean(axis=0)[:size]

    def held(estimator, groups):
        true = groups @ truth.astype(int) / groups.sum(axis=1)[:, None]
        low, high = estimator.of(groups).interval
        return ((low <= true) & (true <= high))[:, :size].mean()

    results = []
    for _ in range(DRAWS):
        sample = random.choice(len(rows), CHECKS, replace=False)
        checks = Checks(sample, csr_array(truth[sample]), np.arange(CHECKS), answers[sample])
        estimator = Estimator(answers, np.arange(len(rows)), checks)
        guesses = answers.mean(axis=0), truth[sample].mean(axis=0), estimator.of(whole).share[0]
        errors = [abs(guess[:size] - shares).mean() for guess in guesses]
        results.append([*errors, held(estimator, whole), held(estimator, months)])
    raw, alone, ours, overall, monthly = np.mean(results, axis=0)
    gain = 1 - ours / alone
    cells = [
        *(f"{e:.3f}" for e in (raw, alone, ours)),
        *(f"{s:.0%}" for s in (gain, overall, monthly)),
    ]
    print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    print("| Corpus | Error: model | 200 alone | Corrected | Gain | Intervals hold | By month |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for corpus in ("it-news", "sogou", "agnews"):
        measure(Path(sys.argv[1]).absolute(), corpus)

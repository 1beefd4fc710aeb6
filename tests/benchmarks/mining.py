"""How well `discover` finds a corpus's labels, and how well drift is noticed.

python tests/benchmarks/mining.py DATA [--encoder default]
"""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import mean

from accuracy import WITH_SHEETS
from jobs import documents
from sklearn.metrics import normalized_mutual_info_score

import textmine

SAMPLES, SIZE, NEW = 20, 500, 100


def topics(train, encoder):
    """NMI, and the share of documents that the sheet's model leaves in their topic."""
    texts, labels = [d["text"] for d in train], [d["labels"][0] for d in train]
    found = textmine.discover(texts, len(set(labels)), encoder=encoder)
    with tempfile.TemporaryDirectory() as folder:
        found.save(sheet := Path(folder, "topics.csv"))
        recipe = {"ontology": sheet, "data": {"unlabelled": texts}, "encoder": encoder}
        answers = textmine.train(recipe).predict(texts)
    own = (row for batch in found.predictions() for row in batch)
    kept = mean(a["labels"] == b["labels"] for a, b in zip(answers, own, strict=True))
    return normalized_mutual_info_score(labels, found.best), kept


def alarms(train, test, left_out):
    """In samples of the test file: without the label that training lacks, and with it."""
    chance = random.Random(0)
    model = textmine.train({"data": {"train": [d for d in train if d["labels"] != [left_out]]}})
    same = [d["text"] for d in test if d["labels"] != [left_out]]
    new = [d["text"] for d in test + train if d["labels"] == [left_out]]

    def alarm(count):
        sample = chance.sample(same, SIZE - count) + chance.sample(new, count)
        return textmine.drift(model, sample).retrain

    return [sum(alarm(count) for _ in range(SAMPLES)) for count in (0, NEW)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder")
    arguments = parser.parse_args()
    for name in WITH_SHEETS:
        train, test = (
            list(documents(arguments.data / "corpora" / f"{name}.{part}.jsonl.gz"))
            for part in ("train", "test")
        )
        print(name, "NMI {:.3f}, kept {:.3f}".format(*topics(train, arguments.encoder)))
        if not arguments.encoder:
            for label in sorted({d["labels"][0] for d in train})[:3]:
                print(f"  without {label}: alarms", *alarms(train, test, label), flush=True)

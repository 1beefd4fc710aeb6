"""Large inputs, made from the corpora."""

import gzip
import json
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from zlib import crc32

from textmine.toolkit import write_rows


def documents(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def grown(rows, count, characters_per_change):
    """The rows, then new ones: halves of two texts with the same labels, with a few characters
    changed. That makes new words, so the vocabulary keeps growing as a real one does.
    """
    chance, alike = random.Random(0), defaultdict(list)
    for row in rows:
        alike[str(row["labels"])].append(row["text"])
    alphabet = sorted({c for row in rows[:300] for c in row["text"] if c.isalpha()})
    yield from rows[:count]
    for number in range(len(rows), count):
        row = rows[number % len(rows)]
        first, second = row["text"], chance.choice(alike[str(row["labels"])])
        text = list(first[: len(first) // 2] + second[len(second) // 2 :])
        for _ in range(int(len(text) / characters_per_change + chance.random())):
            text[chance.randrange(len(text))] = chance.choice(alphabet)
        yield {"id": f"g{number}", "text": "".join(text), "labels": row["labels"]}


def write(path, rows):
    if not path.exists():
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
    return path


def ten_times(data, folder, corpus, part):
    rows = documents(data / "corpora" / f"{corpus}.{part}.jsonl.gz")
    return write(folder / f"{corpus}-10.{part}.jsonl", grown(rows, 10 * len(rows), 100))


def subdivided(data, folder, corpus, parts):
    """The training file with each label cut into that many by the text's length, and a sheet."""

    rows = documents(data / "corpora" / f"{corpus}.train.jsonl.gz")
    keywords = defaultdict(set)
    for row in rows:
        row["labels"] = [label := f"{row['labels'][0]}-{len(row['text']) % parts}"]
        keywords[label].add(max(row["text"].split()[-20:] or [label], key=len))
    sheet = [{"label": k, "keywords": sorted(words)[:3]} for k, words in keywords.items()]
    write_rows([sheet], path := folder / f"{corpus}-{parts}.csv")
    return write(folder / f"{corpus}-{parts}.jsonl", rows), path


def headlines(data, folder, count=1_000_000):
    """With an outlet and a time each, and without labels."""
    rows = documents(data / "corpora" / "thucnews-titles.test.jsonl.gz")
    start = datetime(2025, 1, 1)
    return write(
        folder / f"headlines-{count}.jsonl",
        (
            {
                "id": row["id"],
                "text": row["text"],
                "outlet": f"outlet {number % 23}",
                "date": (start + timedelta(minutes=number)).isoformat(),
            }
            for number, row in enumerate(grown(rows, count, 20))
        ),
    )


def many_labels(data, folder, labels=2000):
    """clinc150's first 10,000 requests, each label cut into parts by a request's longest word."""
    rows = documents(data / "corpora" / "clinc150.train.jsonl.gz")
    parts = labels // len({row["labels"][0] for row in rows}) + 1
    for row in rows:
        part = crc32(max(row["text"].split(), key=len).encode()) % (2 * parts)
        row["labels"] = [f"{row['labels'][0]}-{part}"]
    common = {label for label, _ in Counter(r["labels"][0] for r in rows).most_common(labels)}
    rows = [row for row in rows if row["labels"][0] in common]
    return write(folder / "many.jsonl", rows[:10_000]), write(
        folder / "many-test.jsonl", rows[10_000:]
    )

"""What `evaluate` prints for documents with no labels."""

from ..base.errors import printable
from ..evaluation.drift import KINDS, Drift
from .terminal import print_table

_MOST_LABELS = 20


def print_drift(found: Drift) -> None:
    rows = [
        [KINDS[s.name].title, s.name, s.before, s.now, "too far" if s.severity >= 1 else ""]
        for s in found.signs
    ]
    title = f"{found.documents:,} documents, taken without labels, beside those of the training"
    print_table(title, ["sign", "for --floor", "before", "now", ""], rows)
    shares = [(name, before, now) for name, (before, now) in found.shares.items() if before or now]
    shares.sort(key=lambda row: -abs(row[2] - row[1]))
    print_table(
        "The labels' shares, by how far they moved",
        ["label", "before", "now"],
        shares,
        _MOST_LABELS,
    )
    if found.new_topics:
        topics = [["; ".join(topic.keywords), topic.share] for topic in found.new_topics]
        print_table("New topics", ["keywords", "share"], topics)
    if found.new_words:
        print(printable(f"Words that have become commoner: {'; '.join(found.new_words)}.\n"))
    print(found.advice)
    print(f"The drift is {found.metrics['drift']:.2f}, where 1 calls for retraining.")

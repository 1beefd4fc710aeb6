"""What the commands have to remark. A note is a value, and gets its English when it is shown."""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

from .errors import some


class Remark(Enum):
    """Each kind of note, with its wording."""

    ONE_DOCUMENT = "Labels with only one training document: {names}."
    ONLY_TESTED = "Labels found only in the test data: {names}."
    NO_CONCEPT = "Labels that name no concept: {names}."
    RETIRED = "Labels of retired concepts, left out: {names}."
    MISSING_MARKS = "Marks of a missing value, read as no label yet: {names}."
    RARELY_SEVERAL = (
        "Too few documents have several labels for the model to give several, so each teaches "
        "only its rarest: {count:,}."
    )
    REPLACED = "Documents whose id and text a later file labels again, left out: {count:,}."
    CONTRADICTED = "Training documents with the same text as one that has other labels: {count:,}."
    UNLABELLED_TRAINING = "Training documents without a label, left out: {count:,}."
    UNLABELLED_TEST = "Test documents without a label, left out: {count:,}."
    WEIGHTLESS = "Documents of weight 0, whose labels are left out: {count:,}."
    UNMENTIONED_TRAINING = "Training documents that never mention the focus, read whole: {count:,}."
    UNMENTIONED_TEST = "Test documents that never mention the focus, given no label: {count:,}."
    COPIED_TEST = "Test documents whose text is a copy of a training document's: {count:,}."
    NUMBERS_AS_FEATURES = "Columns of `text` that hold only numbers, read as `features`: {names}."
    FEATURES_UNUSED = "Models that learn from the text alone, without `features`: {names}."

    SHARED_KEYWORDS = "Keywords shared by concepts: {names}. `textmine check` lists them."
    ABSENT_KEYWORDS = "Keywords found nowhere: {names}. `textmine check` lists them."
    ABSENT_NAMES = (
        "A capital makes a keyword a name, which matches only as such. If these are ordinary "
        "words, write them in lower case: {names}."
    )
    DESCRIPTIONS_UNUSED = (
        "Definitions and examples count only with an encoder. Add `encoder: default`."
    )
    UNREADABLE_KEYWORDS = "Keywords with no word to look for: {names}."

    DOUBTED = (
        "Training labels that a fit which had not seen them firmly doubts: {count:,} of the "
        "{checked:,} tried. `textmine audit` lists the most doubtful."
    )
    UNCALIBRATED = "The scores are not probabilities: calibration needs {least} labelled documents."
    PRECISION_UNREACHED = (
        "No threshold reaches a precision of {precision}, so no document will get a label. "
        "Lower `min_precision`, or label more."
    )
    THRESHOLD = "At the threshold {threshold:.3f}, about {share:.0%} of documents will get a label."

    SIZES_SKIPPED = "Sizes left out, as there are {most:,} labelled documents: {names}."
    SPLIT_UNUSED = "With `data.test`, `split_by` applies only to a `search`."
    SPLIT_BY_DATE = (
        "Tested on the {tested:,} documents from {since} on, after training on the {trained:,} "
        "before."
    )
    UNDATED = (
        "Documents without a date, or that repeat an earlier text, left out of the test: {count:,}."
    )
    SEARCHED = (
        "Of {candidates} candidates the search chose {names}, with {metric} {value:.3f} on splits "
        "of the training data."
    )
    SEARCH_FLATTERS = (
        "The search chose on these same splits, so the figures are a little high. Add `data.test`."
    )

    UNLABELLED = "Documents without a label, left out: {count:,}."
    UNKNOWN_LABELS = "Labels that {model} does not know: {names}."
    TRAINED_ON = "Documents that {model} was trained on, which flatter it: {count:,}."
    UNMENTIONED_BY = "Documents that never mention the focus of {model}, given no label: {count:,}."

    UNMENTIONED = "Documents that never mention the focus, left out: {count:,}."
    COPIES = "Near-identical copies, left out: {count:,}."
    REPEATED = "Documents that are in the files more than once, counted once: {count:,}."
    STRAY_PERIODS = "Dates far from all the others, which may be mistyped: {names}."
    UNCHECKED = "Rows of the sample that have no label yet, left out: {count:,}."
    NEVER_PREDICTED = "Labels of the sample that no prediction has: {names}."
    UNSAMPLED = "The sample has no document of {names}. Draw it from all the documents."


class Note:
    """A remark, and the facts that it is about."""

    def __init__(self, remark: Remark, **facts: Any) -> None:
        self.remark = remark
        self.facts = facts

    def __str__(self) -> str:
        return self.remark.value.format_map(self.fields)

    @property
    def fields(self) -> dict[str, Any]:
        """What its wording is filled in with, in any language."""
        return self.facts | {"names": some(self.facts.get("names", ()))}

    def __repr__(self) -> str:
        return f"Note({self.remark.name}, {self.facts})"


def counted(counts: Mapping[Remark, Any], **facts: Any) -> list[Note]:
    """A note for each count that is not zero."""
    return [Note(remark, count=int(count), **facts) for remark, count in counts.items() if count]


def listed(lists: Mapping[Remark, Iterable[str]], **facts: Any) -> list[Note]:
    """A note for each list of names that is not empty."""
    notes = [Note(remark, names=list(names), **facts) for remark, names in lists.items()]
    return [note for note in notes if note.facts["names"]]

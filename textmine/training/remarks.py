"""What is wrong with a corpus's labels, and what is only worth a note."""

from collections.abc import Iterable, Set

import numpy as np

from ..base.errors import choices
from ..base.notes import Note, Remark, counted, listed
from ..recipe.project import Project
from ..taxonomy.taxonomy import Taxonomy
from .counted import CountedCorpus
from .labels import LabelTable


def named_labels(project: Project, labels: LabelTable) -> dict[str, list[int]]:
    """The columns of each label that the recipe's `decision` names."""
    columns = {}
    for key in ("never", "thresholds"):
        for name in getattr(project.recipe.decision, key):
            columns[name] = labels.find(name)
            if not columns[name]:
                raise project.error(
                    ("decision", key), f"no label is named {name!r}. {choices(name, labels.names)}"
                )
    return columns


def check_labels(
    project: Project,
    corpus: CountedCorpus,
    labels: LabelTable,
    taxonomy: Taxonomy | None,
    needs: Set[str],
) -> None:
    """Raise an error if the labels cannot teach or test."""
    unlabelled = "no document has a label. Fill in the labels, or give a folder per label."
    if labels.weightless:
        unlabelled = "no labelled document has a weight above 0. Check `data.weight`."
    taught = len(np.unique(labels.matrix[labels.train].indices))
    if "train" in corpus.parts and not taught and ("labels" in needs or not taxonomy):
        only_none = "every label is (none). Label some documents with a concept."
        raise project.error(("data", "train"), only_none if len(labels.train) else unlabelled)
    if "test" in corpus.parts and not len(labels.test):
        raise project.error(("data", "test"), unlabelled)
    none_teaches = labels.none[labels.train].any()
    if not taxonomy and taught < 2 and not none_teaches:
        raise project.error(
            ("data", "train"), "every document has the same label. Two labels are the least."
        )


def remarks(
    corpus: CountedCorpus, labels: LabelTable, taxonomy: Taxonomy | None, needs: Set[str]
) -> list[Note]:
    def names(which: Iterable[bool]) -> list[str]:
        return [name for name, chosen in zip(labels.names, which, strict=True) if chosen]

    trained = labels.matrix[labels.train].sum(axis=0)
    only_tested = (trained == 0) & (labels.matrix[labels.test].sum(axis=0) > 0)
    if "labels" not in needs:  # Its keywords teach a concept.
        only_tested[: len(taxonomy or ())] = False
    lists = {
        Remark.ONE_DOCUMENT: names(trained == 1) if "terms" in needs else [],
        Remark.ONLY_TESTED: names(only_tested),
        Remark.NO_CONCEPT: labels.strays,
        Remark.RETIRED: labels.retired,
        Remark.MISSING_MARKS: labels.missing,
    }
    in_test = corpus.in_test
    drops_unlabelled = "labels" in needs and "unlabelled" not in needs
    copied = np.isin(corpus.digests[labels.test], corpus.digests[~in_test])
    counts = {
        Remark.REPLACED: corpus.replaced.sum(),
        Remark.CONTRADICTED: labels.contradicted.sum(),
        Remark.RARELY_SEVERAL: len(labels.exceptions),
        Remark.WEIGHTLESS: labels.weightless,
        Remark.UNLABELLED_TRAINING: len(labels.unlabelled) if drops_unlabelled else 0,
        Remark.UNMENTIONED_TRAINING: corpus.unmentioned[~in_test].sum(),
        Remark.UNMENTIONED_TEST: corpus.unmentioned[labels.test].sum(),
        Remark.UNLABELLED_TEST: in_test.sum() - len(labels.test),
        Remark.COPIED_TEST: copied.sum(),
    }
    return listed(lists) + counted(counts)

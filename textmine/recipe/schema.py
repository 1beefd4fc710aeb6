"""The keys of a recipe."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.options import Options, option
from ..corpus.documents import Columns
from ..decision.rules import Decision
from ..features.columns import OtherColumns
from ..features.featurizer import Featurizer
from ..features.vocabulary import Vocabulary
from ..keywords.focus import Focus
from ..models.contracts import Classifier, Metric, Model
from ..models.pair import Pair
from ..taxonomy.ontology import Ontology
from ..text.tokenizer import Tokenizer

_SWITCHES = {"true": "default", "yes": "default", "false": "", "no": "", "none": ""}


class Data(Columns):
    """The documents. Each part is a file, a folder, a glob, or a list of those."""

    train: list[Path] = option([], "Documents to learn from.")
    unlabelled: list[Path] = option([], "More text to learn from; any labels in it are ignored.")
    test: list[Path] = option([], "Labelled documents to evaluate on. Training never sees them.")
    features: list[str] = option([], "Categorical and numeric columns to learn from, beside text.")


class Evaluate(Options):
    """How `run` measures."""

    rounds: int = option(5, "Random splits to average over, without `data.test`.", ge=1, le=1000)
    test_share: float = option(0.2, "The share of each split that is held out.", gt=0, lt=1)
    split_by: str | None = option(
        None, "A column of dates: train on the earlier documents, and test on the latest."
    )
    date_format: str | None = option(None, "Such as DD/MM/YYYY, where day and month are ambiguous.")
    sizes: list[int] = option([], "Numbers of documents at which to draw a learning curve.", ge=2)
    significance: float | None = option(
        None,
        "The share above which a topic counts for content complexity; by default 1/K.",
        gt=0,
        lt=1,
    )


class Recipe(Options):
    """Everything that makes a classifier."""

    data: Data = option({}, "The documents.")
    ontology: Ontology = option(None, "The concepts to classify into, with their keywords.")
    focus: Focus = option(None, "Read only the passages that mention a subject.")
    tokenizer: Tokenizer = option(
        None, "Turns text into terms; by default, by the data's language."
    )
    vocabulary: Vocabulary = option({}, "Which terms are kept.")
    features: list[Featurizer] = option([], "Featurizers whose blocks the model learns from too.")
    encoder: Featurizer = option(
        None, "A pretrained sentence encoder: `default`, a name on the hub, or a folder."
    )
    model: Model = option(None, "What learns; by default `auto`, if there are documents.")
    classifier: Classifier = option(
        None, "The rule that scores labels; by default the model's own."
    )
    decision: Decision = option({}, "Which of the scored labels are given.")
    compare: list[Pair] = option([], "Further pairs of model and classifier to evaluate.")
    evaluate: Evaluate = option({}, "How `run` measures.")
    metrics: list[Metric] = option([], "What `run` measures; by default, what suits the labels.")
    search: dict[str, list[Any]] = option(
        {}, "Keys such as `model.beta`, each with values to try on the training data."
    )
    seed: int = option(0, "The source of every random choice.", ge=0, lt=2**32)
    plugins: list[Path] = option([], "Local plugin files.")

    @classmethod
    def expand(cls, value: Any) -> Any:
        """`encoder` names a model, or has the options of the featurizer."""
        if not isinstance(value, Mapping) or (encoder := value.get("encoder")) is None:
            return value
        if not isinstance(encoder, Mapping):
            name = _SWITCHES.get(str(encoder).lower(), str(encoder))
            encoder = name and {"model": name}
        return {**value, "encoder": {"name": "encoder", **encoder} if encoder != "" else None}

    @property
    def pairs(self) -> list[Pair]:
        """Its own model and classifier, then those to compare."""
        return [Pair(model=self.model, classifier=self.classifier), *self.compare]

    @property
    def featurizers(self) -> list[Featurizer]:
        """Those of `features`, and those that `data.features` and `encoder` are short for."""
        listed = [featurizer for featurizer in self.features if featurizer.name != "terms"]
        if self.data.features:
            listed.append(OtherColumns(columns=self.data.features))
        return [*listed, self.encoder] if self.encoder else listed

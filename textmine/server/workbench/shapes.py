"""What the workbench's page sends and receives. The scripts' types are checked against these."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict  # Before Python 3.12, pydantic reads no other.

from ..api.rest import Strict

Piece = tuple[str, float]
"""Some text, and how strongly it is highlighted: for a label, or below 0 against it."""


class Named(TypedDict):
    id: str
    name: str


class Scored(Named):
    score: float


class Accuracy(TypedDict):
    """The share of documents whose labels were all right, with its 95% interval."""

    share: float
    low: float
    high: float
    documents: int


class Progress(TypedDict):
    """Of an open project."""

    key: str
    """Tells it from other projects that a browser has had at this address."""
    recipe: str
    busy: bool
    problem: str
    calibrated: bool
    reads_keywords: bool
    columns: list[str]
    dates: list[str]
    documents: int
    unanswered: int
    mine: int
    moved: int
    checked: Accuracy | None
    tested: Accuracy | None


class Status(TypedDict):
    version: str
    """It changes whenever anything that the page shows may have."""
    project: Progress | None
    recipes: list[str]
    """With no project: those of the folder."""


class Messages(TypedDict):
    language: str
    messages: dict[str, list[str]]


class ConceptRow(Named):
    depth: int
    documents: int
    """With those of the concepts below it."""
    children: int
    weakness: Literal["", "empty", "unsure", "wrong"]


class Tree(TypedDict):
    rows: list[ConceptRow]
    total: int


class Hit(Named):
    path: list[str]
    synonym: str
    """What matched, if not the name."""
    documents: int


class Hits(TypedDict):
    hits: list[Hit]
    total: int


class Counted(TypedDict):
    text: str
    documents: int


class Matched(Counted):
    """A keyword."""

    words: list[Counted]
    more_words: int


class ConceptDetail(Named):
    path: list[Named]
    documents: int
    definition: str
    examples: list[str]
    keywords: list[str]
    exclusions: list[str]
    suggested: list[str]


class NewTopic(TypedDict):
    name: str
    keywords: list[str]
    documents: int


class Card(TypedDict):
    digest: str
    id: str
    pieces: list[Piece]
    cut: bool
    """Whether the text has more than those."""
    labels: list[Named]
    source: Literal["mine", "file", "model"]
    answer: list[Named]
    """The model's, whoever has overruled it."""
    before: list[Named] | None
    """If the last change moved it."""
    confidence: float
    unmentioned: bool
    cells: list[tuple[str, str]]


class Page(TypedDict):
    cards: list[Card]
    total: int
    size: int
    concept: str
    """The name of the one that was asked for."""


class Question(Card):
    choices: list[Named]
    ticked: list[str]


class Queue(TypedDict):
    questions: list[Question]


class Exclusion(TypedDict):
    text: str
    concept: str


class Explanation(TypedDict):
    answer: list[Scored]
    note: str
    label: Named | None
    """The one that is explained."""
    pieces: list[Piece]
    words_for: list[str]
    words_against: list[str]
    exclusions: list[Exclusion]
    mixture: list[Scored]


class Done(TypedDict):
    line: int
    text: str
    undone: bool


class History(TypedDict):
    actions: list[Done]
    total: int
    size: int


class Saved(TypedDict):
    text: str
    """What was done, in words."""
    concept: str
    """The id of a new one."""


class Example(TypedDict):
    id: str
    text: str
    labels: list[str]


class Look(TypedDict):
    """How the dropped files were read."""

    files: list[str]
    sheet: str
    problem: str
    documents: int
    known: int
    """How many of them the open project has already."""
    lacking: list[str]
    """The open project's columns that they do not have."""
    left_out: list[Counted]
    columns: list[str]
    text: list[str]
    label_column: str
    id_column: str
    layout: dict[str, str]
    language: str
    languages: list[str]
    labels: list[Counted]
    more_labels: int
    examples: list[Example]


class Grouping(Strict):
    """As for `textmine summarize`."""

    by: list[str] = Field([], max_length=5)
    date_format: str = ""
    once: bool = False


class Figure(Grouping):
    """One of the summary's."""

    values: dict[str, str]


class Filter(Strict):
    query: str = ""
    concept: str = ""
    """An id, which stands for the concepts below it too, or (none)."""
    only: Literal["", "mine", "labelled", "unlabelled", "moved", "checked"] = ""
    low: float = 0
    high: float = 1
    column: str = ""
    value: str = ""
    topic: str = ""
    figure: Figure | None = None


class Listing(Strict):
    filter: Filter
    order: Literal["sure", "unsure", "file"] = "file"
    page: int = Field(0, ge=0)


class Choices(Strict):
    """How to read the dropped files. What is None or empty is guessed."""

    text: list[str] | None = None
    labels: str | None = None
    """With "", there are none."""
    id: str = ""
    encoding: str = ""
    separator: str = ""
    header: str = ""
    language: str = ""


class Words(Strict):
    do: Literal["add-words", "remove-word"]
    concept: str
    text: str
    exclusion: bool = False


class NewConcept(Strict):
    do: Literal["add-concept"]
    name: str
    parent: str = ""
    keywords: list[str] = []


class Restructure(Strict):
    do: Literal["rename", "move", "merge", "delete"]
    concept: str
    to: str = ""
    """A name, or another concept."""


class Description(Strict):
    do: Literal["describe"]
    concept: str
    definition: str
    examples: str


class Labelling(Strict):
    do: Literal["label"]
    labels: list[str]
    digests: list[str] = []
    matching: Filter | None = None
    """In place of digests, if it still gives the `expected` number of documents."""
    expected: int = 0
    keep: bool = False
    """The documents keep their other labels."""
    shown: list[str] | None = None
    checked: bool = False


class Reversal(Strict):
    do: Literal["undo", "redo"]
    of: str | int
    """An action's key, or its line."""


class NewExport(Strict):
    do: Literal["add-files"]


Action = Annotated[
    Words | NewConcept | Restructure | Description | Labelling | Reversal | NewExport,
    Field(discriminator="do"),
]

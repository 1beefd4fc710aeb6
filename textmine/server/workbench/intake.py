"""Files that are dropped on the page: how they read, and the recipe or the edits that they make."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from ...base.catalogue import Catalogue, Refusal, worded
from ...base.errors import TextmineError, excerpt, some
from ...corpus.account import Account
from ...corpus.corpus import Corpus
from ...corpus.documents import Columns
from ...corpus.fields import NoLabels
from ...corpus.overview import examples
from ...corpus.rows import column_key
from ...corpus.sources import find_sources
from ...discovery.archive import discover
from ...recipe.drafting import Draft, Wishes, draft
from ...recipe.edits import AddFile, Edit, digest
from ...recipe.loading import data_keys, tokenizer_for
from ...recipe.registry import Registry
from ...text.languages import known_languages
from .session import Trained, Workbench
from .shapes import Choices, Counted, Example, Look

Role = Literal["documents", "sheet"]
Concepts = Literal["sheet", "labels", "discover", "news", "reputation"]

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\[\]\ud800-\udfff]|^[.\s~]+|[.\s]+$')
"""In a file's name: what could leave the folder, hide the file, or be taken for a glob."""
_LONGEST_NAME = 200
"""In bytes."""
_LISTED_LABELS, _EXCERPT, _SURVEYED_READS = 40, 300, 3
_LAYOUT = "encoding", "separator", "header"
_MEANINGS = "text", "id", "columns", "reader", "flags", "label_separator", *_LAYOUT


class Intake:
    """Dropped files wait in a hidden folder within the project's, until they are accepted."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._waiting: TemporaryDirectory[str] | None = None

    def place_for(self, name: str, role: Role) -> Path:
        """A new file. There is only ever one sheet."""
        safe = _UNSAFE.sub("_", name)
        if not 0 < len(safe.encode()) <= _LONGEST_NAME:
            raise Refusal("The file's name is too long. Rename it.")
        if role == "sheet":
            self.remove(role)
        self._waiting = self._waiting or TemporaryDirectory(prefix=".dropped-", dir=self.folder)
        (room := Path(self._waiting.name, role)).mkdir(exist_ok=True)
        return _free(room / safe)

    def files(self, role: Role) -> list[Path]:
        return sorted(Path(self._waiting.name, role).glob("[!.]*")) if self._waiting else []

    def remove(self, role: Role, name: str | None = None) -> None:
        for file in self.files(role):
            if name in (None, file.name):
                file.unlink()

    def clear(self) -> None:
        if self._waiting:
            self._waiting.cleanup()
        self._waiting = None

    def look(self, choices: Choices, trained: Trained | None, words: Catalogue) -> Look:
        """With a project, the files are read by its recipe."""
        files = self.files("documents")
        look = Look(
            files=[file.name for file in files],
            sheet="".join(file.name for file in self.files("sheet")),
            problem="",
            documents=0,
            known=0,
            lacking=[],
            left_out=[],
            columns=[],
            text=choices.text or [],
            label_column=choices.labels or "",
            id_column=choices.id,
            layout={},
            language=choices.language,
            languages=known_languages(),
            labels=[],
            more_labels=0,
            examples=[],
        )
        try:
            if files and trained:
                look["lacking"] = _lacking(_columns(files, Choices()), trained)
                _look_as_export(look, self._export(trained), trained, words)
            elif files:
                look["columns"] = _columns(files, choices)
                _look_as_new(look, draft(files[0].parent, self.folder, _wishes(choices)), words)
        except TextmineError as error:
            look["problem"] = self._without_folders(worded(error, words))
        return look

    def start(self, choices: Choices, concepts: Concepts) -> Workbench:
        """Write a recipe beside copies of the files, and open it. A failure leaves nothing."""
        if not (files := self.files("documents")):
            raise Refusal("Drop your documents in first.")
        with self._undoing() as made:
            (archive := _free(self.folder / "documents")).mkdir()
            made.append(archive)
            for file in files:
                shutil.copyfile(file, archive / file.name)
            wishes = _wishes(choices)
            first = draft(archive, self.folder, wishes)
            ontology = self._ontology(concepts, archive, first, made)
            text = draft(archive, self.folder, wishes._replace(ontology=ontology)).text
            # It must not take up another recipe's edits either.
            names = _numbered(self.folder / "recipe.yaml")
            recipe = next(p for p in names if not any(p.parent.glob(f"{p.stem}.*")))
            with recipe.open("x", encoding="utf-8") as written:
                made.append(recipe)
                written.write(text)
            bench = Workbench(recipe)
        self.clear()
        return bench

    @contextmanager
    def accepted(self, trained: Trained) -> Iterator[list[Edit]]:
        """The edits that add copies of the files to a project, which are kept if all goes well."""
        if not (files := self.files("documents")):
            raise Refusal("Drop your documents in first.")
        with self._undoing() as made:
            corpus = self._export(trained)
            (room := self.folder / "added").mkdir(exist_ok=True)
            for file in files:
                made.append(shutil.copyfile(file, _free(room / file.name)))
            yield [AddFile(f"{room.name}/{copy.name}", corpus.labelled) for copy in made]
        self.clear()

    def _ontology(
        self, concepts: Concepts, archive: Path, first: Draft, made: list[Path]
    ) -> Path | None:
        if concepts == "labels":
            if not first.labelled:
                raise Refusal("The documents have no column of labels.")
            return None
        if concepts == "sheet":
            if not (sheets := self.files("sheet")):
                raise Refusal("Drop your keyword sheet in first.")
            made.append(shutil.copyfile(sheets[0], _free(self.folder / sheets[0].name)))
        elif concepts == "discover":
            registry = Registry()
            tokenizer = tokenizer_for(first.language or "en", registry)
            data: dict[str, Any] = {key: first.data.get(key) for key in _MEANINGS}
            found = discover(archive, tokenizer=tokenizer, registry=registry, **data)
            made.append(_free(self.folder / "topics.xlsx"))
            found.save(made[-1])
        else:
            return Path(concepts)
        return made[-1]

    def _export(self, trained: Trained) -> Corpus:
        """With its labels, if the project learns from such a column and it has one."""
        sources = find_sources(self.files("documents"))
        corpus = replace(trained.project.corpus("unlabelled"), sources=sources)
        if trained.project.recipe.data.train:
            with suppress(NoLabels):
                labelled = replace(corpus, labelled=True)
                if sum(len(document.labels) for document in labelled):
                    return labelled
        list(corpus.batches())  # What cannot be read is refused now.
        return corpus

    @contextmanager
    def _undoing(self) -> Iterator[list[Path]]:
        made: list[Path] = []
        try:
            yield made
        except BaseException as error:
            for path in made:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            if isinstance(error, TextmineError) and not isinstance(error, Refusal):
                raise TextmineError(self._without_folders(str(error))) from None
            raise

    def _without_folders(self, message: str) -> str:
        folder = re.escape(f"{self.folder}/")
        return re.sub(rf"{folder}(\.dropped-\w+/\w+/?)?", "", message).removeprefix(": ")


def _numbered(path: Path) -> Iterator[Path]:
    """The path, and then others like it."""
    stem, dot, extensions = path.name.rpartition(".") if "." in path.name else (path.name, "", "")
    if extensions.lower() == "gz" and "." in stem:
        stem, _, inner = stem.rpartition(".")
        extensions = f"{inner}.{extensions}"
    yield path
    for number in count(2):
        yield path.with_name(f"{stem}-{number}{dot}{extensions}")


def _free(path: Path) -> Path:
    return next(each for each in _numbered(path) if not (each.exists() or each.is_symlink()))


def _layout(choices: Choices) -> dict[str, Any]:
    return {key: getattr(choices, key) or None for key in _LAYOUT}


def _wishes(choices: Choices) -> Wishes:
    columns = {"text": choices.text, "labels": choices.labels or None, "id": choices.id or None}
    language, unlabelled = choices.language or None, choices.labels == ""
    data = _layout(choices) | columns
    return Wishes(data, language=language, unlabelled=unlabelled, pin_layout=False)


def _columns(files: list[Path], choices: Choices) -> list[str]:
    registry = Registry()
    stated: Columns = data_keys(registry, (), _layout(choices))
    corpus = Corpus(find_sources(files), stated, registry.components("reader"))
    with suppress(TextmineError):  # The draft says what is wrong.
        reads = [read for read in islice(corpus.rows(), _SURVEYED_READS) if not read.whole_files]
        return list({name: None for read in reads for name in read.rows.names})
    return []


def _lacking(columns: list[str], trained: Trained) -> list[str]:
    """Of a project's columns. A table without its text is refused."""
    data, present = trained.project.recipe.data, set(map(column_key, columns))
    expected = [*data.text, *trained.documents.columns, *([data.labels] if data.train else [])]
    lacking = [name for name in expected if columns and column_key(name) not in present]
    if text := [name for name in data.text if name in lacking and "." not in name]:
        raise Refusal(
            "The project's text is in {text}, and this file has {columns}. Rename the column.",
            text=some(text),
            columns=some(columns),
        )
    return lacking


def _look_as_new(look: Look, found: Draft, words: Catalogue) -> None:
    data, overview = found.data, found.overview
    text = data.get("text", [])
    look["text"] = [text] if isinstance(text, str) else text
    look["label_column"], look["id_column"] = data.get("labels", ""), data.get("id", "")
    look["language"] = found.language or ""
    look["labels"] = [
        Counted(text=n, documents=size) for n, size in overview.labels[:_LISTED_LABELS]
    ]
    look["more_labels"] = len(overview.labels) - len(look["labels"])
    _show(look, overview.accounts["train"], overview.examples, words)


def _look_as_export(look: Look, corpus: Corpus, trained: Trained, words: Catalogue) -> None:
    look["known"] = sum(digest(document.text) in trained.documents.rows_of for document in corpus)
    account = corpus.account
    _show(look, account, examples(corpus, lambda _, document: document.labels), words)


def _show(look: Look, account: Account, documents: list[Any], words: Catalogue) -> None:
    look["documents"] = account.rows.total()
    look["left_out"] = [
        Counted(text=words.gettext(reason.value), documents=tally.count)
        for reason, tally in account.left_out.items()
    ]
    look["layout"] = {key: str(account.layout[key][0]) for key in _LAYOUT if key in account.layout}
    look["examples"] = [
        Example(id=d.id, text=excerpt(d.text, _EXCERPT), labels=list(d.labels)) for d in documents
    ]

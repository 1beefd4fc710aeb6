"""The exports of annotation tools, in which a label is one of several things that were said."""

import re
from collections.abc import Iterator
from typing import Any

from textmine import Input, TextmineError
from textmine.toolkit import NONE, Omission, Row, Rows, likeness, short_name

from .json_rows import Json

_SEARCHED_CHARACTERS = 1 << 18
_PRODIGY_KEYS = {"label", "accept", "options", "answer", "config", "spans", "tokens", "score"}


def _has_keys(file: Input, *keys: str) -> bool:
    if not Json.likeness(file):
        return False
    opening = "".join(line[:_SEARCHED_CHARACTERS] for line in file.head)[:_SEARCHED_CHARACTERS]
    return all(re.search(rf'"(?:{key})"\s*:', opening) for key in keys)


class LabelStudio(Json):
    """Label Studio's JSON: each task's data, with the choices that were submitted as its labels."""

    name = "labelstudio"

    @classmethod
    def likeness(cls, file: Input) -> float:
        marks = "data", "annotations|completions", "from_name|was_cancelled|total_annotations"
        return likeness.ANNOTATIONS if _has_keys(file, *marks) else likeness.NOT_AT_ALL

    def rows(self, file: Input) -> Iterator[Rows]:
        for rows in super().rows(file):
            try:
                tasks = [_task(row, file.layout.labels) for row in rows.rows]
            except (AttributeError, KeyError, TypeError, IndexError):
                raise TextmineError(f"{file}: a task is not as Label Studio writes them.") from None
            yield Rows(rows.lines, tasks, rows.size)


def _task(task: Row, labels: str) -> Row:
    """Each question is a column, and all their choices are the labels."""
    if not isinstance(task.get("data"), dict):
        return task
    annotations = task.get("annotations") or task.get("completions") or []
    submitted = [each for each in annotations if not each.get("was_cancelled")]
    # The one marked as true counts, or else the latest.
    submitted.sort(key=lambda each: (bool(each.get("ground_truth")), each.get("updated_at") or ""))
    answers: dict[str, list[str]] = {}
    for result in submitted[-1].get("result") or [] if submitted else []:
        value = result.get("value") or {}
        chosen = [*value.get("choices", []), *(path[-1] for path in value.get("taxonomy", []))]
        if chosen:
            answers.setdefault(result.get("from_name", labels), []).extend(chosen)
    every = [choice for chosen in answers.values() for choice in chosen]
    # The data may hold labels from before the annotation, and ids from before the import.
    return {"id": task.get("id"), **task["data"], labels: every, **answers}


class Prodigy(Json):
    """Prodigy's JSONL: one document for each text, with the labels that were accepted."""

    name = "prodigy"

    @classmethod
    def likeness(cls, file: Input) -> float:
        if not (file.layout.labelled and _has_keys(file, "label|accept|options")):
            return likeness.NOT_AT_ALL
        answered = re.search(r'"answer"\s*:\s*"(accept|reject|ignore)"', "".join(file.head))
        return likeness.ANNOTATIONS if answered else likeness.NOT_AT_ALL

    def divide(self, file: Input, most_bytes: int) -> list[Any]:
        return []

    def rows(self, file: Input) -> Iterator[Rows]:
        texts: dict[str, tuple[int, list[Row]]] = {}
        for rows in super().rows(file):
            cells = zip(rows.lines, rows.rows, rows.column(file.layout.text[0]), strict=True)
            for line, row, text in cells:
                _, same = texts.setdefault(str(text or row.get("_input_hash", line)), (line, []))
                if same:
                    file.account.leave_out(Omission.MERGED, f"{short_name(file)}, line {line}")
                same.append(row)
        asked = {
            str(task["label"]) for _, same in texts.values() for task in same if "label" in task
        }
        documents = [
            _document(same, len(asked) == 1, file.layout.labels) for _, same in texts.values()
        ]
        yield Rows([line for line, _ in texts.values()], documents)


def _document(tasks: list[Row], is_yes_or_no: bool, labels: str) -> Row:
    """A rejected label says that there is none only if no other was ever offered."""
    if "answer" not in tasks[0]:
        return tasks[0]
    accepted: list[Any] = []
    has_none = False
    for task in tasks:
        answer = task.get("answer")
        if isinstance(task.get("accept"), list):
            if answer == "accept":
                accepted, has_none = _chosen(task), True
        elif answer in ("accept", "reject") and "label" in task:
            accepted = [label for label in accepted if label != task["label"]]
            accepted += [task["label"]] if answer == "accept" else []
            has_none = is_yes_or_no
    own = {k: v for k, v in tasks[0].items() if k not in _PRODIGY_KEYS and not k.startswith("_")}
    return own | {labels: accepted or ([NONE] if has_none else [])}


def _chosen(task: Row) -> list[Any]:
    """An option whose id is a mere number goes by its text."""
    options = task["options"] if isinstance(task.get("options"), list) else []
    texts = {
        o["id"]: o.get("text") for o in options if isinstance(o, dict) and type(o.get("id")) is int
    }
    return [(type(choice) is int and texts.get(choice)) or choice for choice in task["accept"]]

"""Labels as programs print them, and as annotation tools export them."""

import json
from pathlib import Path

import pytest
import yaml

from support import NEWS, checked, cli, json_lines, write_csv, write_jsonl
from textmine import TextmineError
from textmine.corpus.labels import labels_in

pytestmark = pytest.mark.usefixtures("folder")

NAMES = ["sport", "money", "health"]
EVEN = dict.fromkeys(NAMES, 12)
TEXTS = [f"{text} {i}" for i, (text, _) in enumerate(NEWS)]
ROWS = [(text, label) for text, (_, label) in zip(TEXTS, NEWS, strict=True)]


def labelled(cells, *arguments):
    write_csv("news.csv", [("text", "labels"), *zip(TEXTS, cells, strict=False)])
    return checked("recipe.yaml", *arguments)


def through_init(name):
    """The labels that the recipe finds. Its model must also label a plain file."""
    Path("recipe.yaml").unlink()
    printed = cli("init", name)
    labels, _ = checked()
    assert all(f"{label} ({count:,})" in printed for label, count in labels.items())
    cli("train", "recipe.yaml", "--set", "model=svm")
    write_jsonl("new.jsonl", [{"text": "the striker and the coach"}])
    (answer,) = json_lines(cli("predict", "model.textmine", "new.jsonl", "--top", 1))
    assert answer["labels"] in (["sport"], ["label 1"])
    return labels


@pytest.mark.parametrize(
    "cell",
    [
        "['a b', 'c']",
        '["a b","c"]',
        "['a b' 'c']",
        "[a b, c]",
        '{"a b",c}',
        "{'a b', 'c'}",
        "('a b', 'c')",
        'c("a b", "c")',
        "array(['a b', 'c'], dtype=object)",
        "WrappedArray(a b, c)",
        '{"choices": ["a b", "c"]}',
        "{'a b': 1.0, 'd': 0.0, 'c': True}",
        [{"label": "a b"}, {"label": "c"}],
        {"cats": {"a b": 1, "c": 0.9, "d": 0}},
    ],
)
def test_lists_as_programs_print_them(cell):
    assert tuple(labels_in(cell)) == ("a b", "c")


@pytest.mark.parametrize(
    "label", ["C#", "(other)", "Arts, books", "a (b)", "[x] y [z]", "NA", "1.10"]
)
def test_a_label_with_signs_stays_whole(label):
    assert labelled([label, "Arts", "sport"] * 3)[0] == {label: 3, "Arts": 3, "sport": 3}


@pytest.mark.parametrize(
    "form", ["[{}, {}, {}]", "[{} {} {}]", "[{}. {}. {}.]", "{},{},{}", "{};{};{}", "{} {} {}"]
)
def test_lists_of_flags(form):
    cells = [form.format(*flags) for flags in [(1, 0, 0), (0, 1, 1), (1, 0, 0), (0, 0, 0)]]
    assert labelled(cells)[0] == {"label 1": 2, "label 2": 1, "label 3": 1, "(none)": 1}
    assert labelled(cells, "--set", "data.flags=[a, b, c]")[0] == {
        "a": 2,
        "b": 1,
        "c": 1,
        "(none)": 1,
    }


def test_what_only_looks_like_flags():
    assert labelled(["[0, 1]", "[2]", "[1, 7]"])[0] == {"1": 2, "0": 1, "2": 1, "7": 1}
    assert labelled(["0", "1", "1"])[0] == {"0": 1, "1": 2}
    with pytest.raises(TextmineError, match="not all of one length"):
        labelled(["[1, 0, 0]", "[0, 1]"])


@pytest.mark.parametrize("mark", ["#", ", ", "，"])
def test_a_mark_divides_where_the_parts_occur_alone(mark):
    assert labelled(["a", "b", f"a{mark}b", f"b{mark}c"])[0] == {"a": 2, "b": 3, "c": 1}
    assert len(labelled([f"a{mark}b", f"b{mark}c"])[0]) == 2
    assert (
        len(labelled([f"a{mark}b", f"b{mark}c"], "--set", f"data.label_separator={mark}")[0]) == 3
    )


def test_marks_of_a_missing_value():
    labels, notes = labelled(["a", "NA", "#N/A", "nan", "NULL", "\\N"])
    assert labels == {"a": 1, "NA": 1} and "#N/A" in notes


def test_the_forms_of_a_number_are_one_label_unless_an_ontology_has_them():
    cells = ["1", "1.0", "01", "2.0", "2", "1"]
    assert labelled(cells)[0] == {"1": 4, "2": 2}
    write_csv("sheet.csv", [("id", "label"), ("1", "one"), ("01", "first"), ("2", "two")])
    assert labelled(cells, "--set", "ontology=sheet.csv")[0] == {"one": 3, "two": 2, "first": 1}


def test_evaluate_reads_labels_as_training_did():
    write_csv("news.csv", [("text", "labels"), *((t, NAMES.index(k) + 1) for t, k in ROWS)])
    cli("train", "recipe.yaml", "--set", "model=svm")
    cells = [(t, f"{NAMES.index(k) + 1}.0") for t, k in ROWS] + [("a goal", "nan")]
    write_csv("test.csv", [("text", "labels"), *cells])
    assert (
        json.loads(cli("evaluate", "model.textmine", "test.csv", "--json"))["metrics"]["accuracy"]
        == 1
    )


def test_ids_are_refused_as_labels():
    write_csv("news.csv", [("text", "labels"), *((f"text {i}", f"d{i}") for i in range(300))])
    with pytest.raises(TextmineError, match="holds ids and not labels"):
        cli("train", "recipe.yaml")


def test_a_later_file_corrects_labels_and_contradictions_are_noted():
    write_csv("news.csv", [("text", "labels"), *ROWS])
    write_csv(
        "fixes.csv", [("id", "text", "labels"), (1, TEXTS[0], "money"), (99, TEXTS[3], "money")]
    )
    labels, notes = checked("recipe.yaml", "--set", "data.train=[news.csv, fixes.csv]")
    assert labels == {"sport": 11, "money": 14, "health": 12}
    assert "labels again, left out: 1." in notes and "other labels: 2." in notes


def test_label_studio():
    def annotation(label, cancelled=False):
        result = [{"from_name": "topic", "type": "choices", "value": {"choices": [label]}}]
        return {"was_cancelled": cancelled, "result": result}

    tasks = [
        {
            "id": i,
            "data": {"text": text},
            "annotations": [annotation(label), annotation("x", True)],
            "predictions": [annotation("y")],
        }
        for i, (text, label) in enumerate(ROWS)
    ]
    Path("a.json").write_text(
        json.dumps([*tasks, {"id": 99, "data": {"text": "a"}, "annotations": []}])
    )
    assert through_init("a.json") == EVEN


def test_label_studios_csv():
    header = "annotation_id", "annotator", "created_at", "id", "lead_time", "text", "tema"
    rows = [(i, 1 + i % 2, "2026-03-05T10:15:00Z", i, 2.5, t, k) for i, (t, k) in enumerate(ROWS)]
    write_csv(
        "a.csv", [header, *rows, (99, 1, "", 99, 1, "goal bank", '{"choices":["sport","money"]}')]
    )
    assert through_init("a.csv") == {"sport": 13, "money": 13, "health": 12}


def test_prodigy():
    tasks = [
        {"text": t, "label": name, "answer": "accept" if name == k else "reject", "_input_hash": 1}
        for t, k in ROWS
        for name in NAMES
    ]
    write_jsonl("a.jsonl", [*tasks, {"text": "unsure", "label": "money", "answer": "ignore"}])
    assert through_init("a.jsonl") == EVEN
    write_jsonl("b.jsonl", [task for task in tasks if task["label"] == "sport"])
    assert through_init("b.jsonl") == {"sport": 12, "(none)": 24}
    write_jsonl(
        "c.jsonl",
        [
            {"text": t, "options": [{"id": n} for n in NAMES], "accept": [k], "answer": "accept"}
            for t, k in ROWS
        ],
    )
    assert through_init("c.jsonl") == EVEN


@pytest.mark.parametrize("as_pairs", [False, True])
def test_spacys_cats(as_pairs):
    cats = [
        (text, {"cats": {name: float(name == label) for name in NAMES}}) for text, label in ROWS
    ]
    write_jsonl("a.jsonl", cats if as_pairs else [{"text": text, **more} for text, more in cats])
    assert through_init("a.jsonl") == EVEN


def test_doccano():
    write_jsonl(
        "a.jsonl",
        [{"id": i, "text": t, "label": [k], "Comments": []} for i, (t, k) in enumerate(ROWS)],
    )
    assert through_init("a.jsonl") == EVEN


def test_a_column_for_each_label():
    write_csv("a.csv", [("text", *NAMES), *((t, *(int(n == k) for n in NAMES)) for t, k in ROWS)])
    assert through_init("a.csv") == EVEN
    assert yaml.safe_load(Path("recipe.yaml").read_text())["data"]["flags"] == NAMES


def test_init_on_flags_fasttext_and_no_header():
    write_jsonl("a.jsonl", [{"text": t, "labels": [int(n == k) for n in NAMES]} for t, k in ROWS])
    assert through_init("a.jsonl") == {"label 1": 12, "label 2": 12, "label 3": 12}
    Path("b.txt").write_text("".join(f"__label__{k} {t}\n" for t, k in ROWS))
    assert through_init("b.txt") == EVEN
    Path("c.txt").write_text("".join(f"{k}\t{i % 2}\t{t}\n" for i, (t, k) in enumerate(ROWS)))
    assert through_init("c.txt") == EVEN


def test_init_takes_no_outlet_for_labels():
    rows = [
        (f"{text} {i}", "AB"[i % 2], label)
        for label in NAMES
        for i in range(200)
        for text, own in ROWS
        if own == label
    ]
    write_csv("a.csv", [("text", "outlet", "labels"), *rows])
    assert through_init("a.csv") == dict.fromkeys(NAMES, 2400)
    write_csv("b.csv", [("text", "Testata"), *(row[:2] for row in rows[:50])])
    cli("init", "b.csv", "-o", "b.yaml")
    assert "unlabelled" in yaml.safe_load(Path("b.yaml").read_text())["data"]


def test_init_on_splits():
    for i, (text, label) in enumerate(ROWS):
        (folder := Path("d", "test" if i < 6 else "train", label)).mkdir(
            parents=True, exist_ok=True
        )
        (folder / f"{i}.txt").write_text(text)
    cli("init", "d", "-o", "d.yaml")
    assert yaml.safe_load(Path("d.yaml").read_text())["data"] == {
        "train": "d/train",
        "test": "d/test",
    }


def test_numbered_columns_of_labels():
    write_csv(
        "a.csv",
        [
            ("text", "Topic 1", "Topic 2"),
            *((t, k, "") for t, k in ROWS),
            ("goal bank", "sport", "money"),
        ],
    )
    assert through_init("a.csv") == {"sport": 13, "money": 13, "health": 12}


def test_flags_beside_facts_and_unscored_rows():
    rows = [(t, i % 2, *(int(n == k) for n in NAMES)) for i, (t, k) in enumerate(ROWS)]
    write_csv("a.csv", [("text", "is_retweet", *NAMES), *rows, ("unseen", 0, -1, -1, -1)])
    assert through_init("a.csv") == EVEN


def test_a_time_is_neither_text_nor_label():
    write_csv(
        "a.csv", [(k, f"Mon Apr 06 22:19:{i // 2:02} PDT 2009", t) for i, (t, k) in enumerate(ROWS)]
    )
    assert through_init("a.csv") == EVEN


def test_the_leaves_of_a_taxonomy():
    write_jsonl("a.jsonl", [{"text": t, "pick": [{"taxonomy": [["news", k]]}]} for t, k in ROWS])
    assert through_init("a.jsonl") == EVEN

import csv
import json
from pathlib import Path

import pytest

import textmine
from support import NEWS, cli, json_lines, process
from textmine import TextmineError
from textmine.toolkit import Layout, read_rows

PLUGIN = """
from textmine import Reader, hookimpl

class Arrows(Reader):
    name = "arrows"
    suffixes = {suffixes}

    def read(self, file):
        for line in file.lines():
            text, label = line.strip().split(" -> ")
            yield {{"text": text, "labels": label}}

@hookimpl
def textmine_readers():
    return [Arrows]
"""


def train(name, suffixes=(".arrows",), **data):
    Path("arrows.py").write_text(PLUGIN.format(suffixes=suffixes))
    Path(name).write_text("".join(f"{text} -> {label}\n" for text, label in NEWS))
    recipe = {"data": {"train": name, **data}, "model": "svm", "plugins": ["arrows.py"]}
    textmine.train(recipe).save("m.textmine")


def predicted(*arguments):
    return [row["labels"] for row in json_lines(cli("predict", "m.textmine", *arguments))]


EXPECTED = [[label] for _, label in NEWS]


def test_a_reader_is_chosen_by_its_extension(folder):
    train("news.arrows")
    assert predicted("news.arrows", "--plugin", "arrows.py") == EXPECTED
    assert predicted("news.csv") == EXPECTED  # The model itself needs no reader.
    with pytest.raises(TextmineError, match="files like this: no reader is named 'arrows'"):
        predicted("news.arrows")


def test_a_named_reader_goes_on_reading_files_like_those_it_trained_on(folder):
    train("news.txt", reader="arrows")
    assert predicted("news.txt", "--plugin", "arrows.py") == EXPECTED
    assert predicted("news.csv") == EXPECTED
    assert len(predicted("news.txt", "--reader", "text")) == 1
    piped = process("predict", "m.textmine", "-", "--plugin", "arrows.py", input="goal -> x\n")
    assert json_lines(piped.stdout)[0]["text"] == "goal"
    with pytest.raises(TextmineError, match="no reader is named 'arrows'"):
        predicted("news.txt")


def test_two_readers_of_one_extension_are_not_guessed_between(folder):
    with pytest.raises(TextmineError, match=r"arrows and csv each read.*`reader: "):
        train("other.csv", suffixes=(".csv",))


def test_a_readers_complaint_names_the_file(folder):
    train("news.arrows")
    Path("bad.arrows").write_text("no arrow\n")
    with pytest.raises(TextmineError, match=r"bad\.arrows: the reader arrows stopped"):
        predicted("bad.arrows", "--plugin", "arrows.py")


def test_long_cells_leave_the_csv_module_as_it_was(folder):
    limit = csv.field_size_limit()
    Path("a.csv").write_text(f'text,labels\n"{"a" * (limit + 1)}",b\n')
    ((_, row),) = read_rows(Path("a.csv"), Layout(["text"]))
    assert len(row["text"]) > limit == csv.field_size_limit()


@pytest.mark.parametrize(
    "odd", [1.5, float("inf"), 10**30, "\ud83d", "\ude00", "😀", [[{"a": []}]]]
)
def test_an_array_is_read_as_json_reads_it(folder, odd, monkeypatch):
    monkeypatch.setattr("textmine.corpus.lines.BLOCK_BYTES", 64)
    rows = [{"text": f"t{i}", "more": odd if i == 20 else None} for i in range(30)]
    Path("a.json").write_text(json.dumps(rows, indent=1))
    assert [row for _, row in read_rows(Path("a.json"), Layout(["text"]))] == rows

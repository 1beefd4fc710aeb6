"""Blocks of lines, from files, from parts of files and from pipes."""

import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmine
from support import NEWS
from textmine.corpus import lines
from textmine.corpus.lines import Part, read_blocks, read_lines
from textmine.toolkit import Layout, read_rows, write_rows

TEXTS = st.lists(st.sampled_from(["a", "é", "体", "😀", "\n", "\r\n", "\r", " "])).map("".join)


@given(TEXTS, st.sampled_from(["utf-8", "utf-16", "gb18030"]), st.integers(1, 9))
def test_lines_are_as_python_reads_them(tmp_path, monkeypatch, text, encoding, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    (path := tmp_path / "a").write_bytes(text.encode(encoding))
    with path.open(encoding=encoding) as file:
        assert list(read_lines(path, encoding)) == list(file)


@given(TEXTS, st.sets(st.integers(1, 40)), st.integers(1, 9))
def test_parts_share_out_the_lines(tmp_path, monkeypatch, text, cuts, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    (path := tmp_path / "a").write_bytes(text.encode())
    parts = (Part(*span) for span in pairwise([0, *sorted(cuts), 1000]))
    blocks = [block for part in parts for block in read_blocks(path, "utf-8", part=part)]
    assert [line for block in blocks for line in block.lines()] == list(read_lines(path, "utf-8"))


@given(st.lists(st.text('a,"\n', max_size=6).map("x{}".format), min_size=1), st.integers(1, 30))
def test_a_quoted_cell_may_cross_blocks(tmp_path, monkeypatch, texts, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    write_rows([rows := [{"text": text, "n": "1"} for text in texts]], path := tmp_path / "a.csv")
    assert [row for _, row in read_rows(path, Layout(["text"], "utf-8"))] == rows


def test_a_table_in_a_markdown_fence(tmp_path):
    (path := tmp_path / "a.csv").write_text("```csv\ntext,n\na,1\n```\n")
    assert list(read_rows(path, Layout(["text"]))) == [(3, {"text": "a", "n": "1"})]


@pytest.mark.parametrize(
    ("header", "line", "encoding"),
    [
        ("", "{}\n", "utf-8"),
        ("", '{{"text": "{}"}}\n\n', "utf-8"),
        ("n,text\r\n", '1,"{}"\r\n', "cp1252"),
    ],
)
def test_each_line_of_a_feed_is_answered_as_it_arrives(folder, header, line, encoding):
    textmine.train({"data": {"train": NEWS}, "model": "svm"}).save("m")
    command = [sys.executable, "-m", "textmine", "predict", "m", "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(command, bufsize=0, **pipes) as feed:
        try:
            feed.stdin.write(header.encode())
            for number, (text, label) in enumerate(
                [("goal", "sport"), ("the café's bank", "money")], 1
            ):
                feed.stdin.write(line.format(text).encode(encoding))
                row = json.loads(reader.submit(feed.stdout.readline).result(60))
                assert (row["id"], row["labels"], row["text"]) == (str(number), [label], text)
            feed.terminate()
            assert (feed.wait(60), feed.stderr.read()) == (143, b"")
        finally:
            feed.kill()


@given(st.lists(TEXTS, max_size=5), st.sampled_from([None, 0, 2]), st.integers(1, 30))
def test_a_json_array_is_read_item_by_item(tmp_path, monkeypatch, texts, indent, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    rows = [{"text": text, "more": [1, {"a": "],"}]} for text in texts]
    (path := tmp_path / "a.json").write_text(whole := json.dumps(rows, indent=indent))
    assert list(read_rows(path, Layout(["text"]))) == list(enumerate(rows, 1))
    for broken in (whole[:-1], whole + "[]", whole[:-1] + ",]"):
        path.write_text(broken)
        with pytest.raises(textmine.TextmineError, match="not valid JSON"):
            list(read_rows(path, Layout(["text"])))


@pytest.mark.parametrize(
    "feed",
    [
        b'{"text": "goal"}\n{"text":\n{"text": "bank"}\n',
        b'{"text": "goal"}\n{"body": "x"}\n{"text": "bank"}\n',
        b'{"text": "goal"}\n{"text": [1]}\n{"text": "bank \xc3\xa8 \xc3\xa8 \xc3\xa8 \xff"}\n',
        b"n,text\n1,goal\n2,a,b\n3,bank\n",
        gzip.compress(b'{"text": "goal"}\n[\n{"text": "bank"}\n'),
    ],
)
def test_a_broken_line_does_not_end_a_feed(folder, feed):
    textmine.train({"data": {"train": NEWS}, "model": "svm"}).save("m")
    result = subprocess.run(
        [sys.executable, "-m", "textmine", "predict", "m", "-"], input=feed, capture_output=True
    )
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [row["labels"] for row in rows] == [["sport"], [], ["money"]]
    assert "cannot be read, line" in rows[1]["note"]
    assert result.returncode == 0 and b"kept with a note: 1" in result.stderr

"""Every form of corpus and vocabulary that Annif 1.5 reads, through `init`."""

import json
from pathlib import Path

import pytest

import textmine
from support import NEWS, checked, cli, write_csv, write_jsonl

SPACE = "http://example.org/"
DOCUMENTS = [
    (text, [SPACE + label, *([SPACE + "news"] if i % 2 else [])] if i > 4 else [])
    for i, (text, label) in enumerate(NEWS)
]


def as_object(number, text, uris):
    subjects = [{"uri": uri, "label": "another name"} for uri in uris]
    return {"document_id": f"d{number}", "text": text, "subjects": subjects}


def write_corpus(form):
    objects = [as_object(i, *document) for i, document in enumerate(DOCUMENTS)]
    if form == "a.jsonl":
        write_jsonl(form, objects)
    elif form == "folder":
        Path(form).mkdir()
        for each in objects:
            Path(form, f"{each['document_id']}.json").write_text(json.dumps(each, indent=2))
    elif form == "a.csv":
        rows = [(f"d{i}", text, " ".join(uris)) for i, (text, uris) in enumerate(DOCUMENTS)]
        write_csv(form, [("document_id", "text", "subject_uris"), *rows])
    else:
        wrapped, between = ("{}", " ") if form == "bare.tsv" else ("<{}>", "\t")
        lines = (f"{text}\t{between.join(map(wrapped.format, uris))}" for text, uris in DOCUMENTS)
        Path(form).write_text("\n".join(lines))


@pytest.mark.parametrize("form", ["a.jsonl", "folder", "a.csv", "bare.tsv", "tabs.tsv"])
def test_a_corpus(folder, form):
    write_corpus(form)
    cli("init", form, "-o", "annif.yaml")
    sizes, _ = checked("annif.yaml")
    every = [uri for _, uris in DOCUMENTS for uri in uris]
    assert sizes == {uri: every.count(uri) for uri in every}
    assert "http" not in " ".join(
        textmine.train("annif.yaml").featurizers_.terms.vocabulary_.terms_
    )
    assert ("document_id" in Path("annif.yaml").read_text()) == (not form.endswith("tsv"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.tsv", "<{0}a>\tgoal\t01\n<{0}old>\t\n<{0}b>\tbank\n"),
        ("v.tsv", "{0}a\tgoal\t01\n{0}old\n{0}b\tbank\n"),
        (
            "v.csv",
            "uri,notation,label_fi,label_en\n{0}a,01,maali,goal\n{0}old,,,\n{0}b,,pankki,bank\n",
        ),
    ],
)
def test_a_vocabulary(folder, name, content):
    Path(name).write_text(content.format(SPACE))
    model = textmine.train({"ontology": name, "tokenizer": "english"})
    assert (model.labels_, model.names_) == ([SPACE + "a", SPACE + "b"], ["goal", "bank"])
    assert model.number("01") == 0

"""What textmine parses for itself, as functions of random bytes. Only `TextmineError` may escape.

To fuzz one for some minutes, with `pip install atheris`:

    NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) \\
        python tests/fuzz/targets.py NAME -max_total_time=180 -rss_limit_mb=4096

Instrumented, the splitter grows by about 1 KB a call, which would pass the default limit of 2 GB.
"""

import io
import json
import logging
import random
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

import textmine
from textmine import TextmineError
from textmine.corpus.corpus import Corpus
from textmine.corpus.documents import Columns
from textmine.corpus.sources import find_sources
from textmine.recipe.drafting import Wishes, draft
from textmine.recipe.loading import load_project
from textmine.recipe.registry import Registry
from textmine.taxonomy.ontology import Ontology

MODELS = sorted((Path(__file__).parent.parent / "stored").glob("format-*/*.textmine"))
MODELS = [path for path in MODELS if "encoder" not in path.stem]  # A changed name would be fetched.
SCRATCH = tempfile.TemporaryDirectory()
ODD = [
    None,
    True,
    -1,
    0,
    3,
    10**6,
    0.5,
    "",
    "a\nb",
    "svm",
    [],
    [[]],
    [["", 1]],
    [0, 0],
    {},
    {"$": "array", "file": "0.npy"},
]
RECIPE = b"""data: {train: [a.csv], text: t}
tokenizer: {name: snowball, language: fi, stop_words: [no]}
model: &m {name: cascade, broad: {model: llda, classifier: sllda-c},
  narrow: {name: auto, members: [dcm]}}
ontology: {path: news, depth: 1}
compare:
- model: *m
metrics: [f1@5]
decision: {threshold: 1e-3}
"""
OWL_XML = b"""<!DOCTYPE Ontology [<!ENTITY t "http://example.org/">]>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="&t;"><Prefix name="" IRI="&t;"/>
<Declaration><Class IRI="#A"/></Declaration>
<SubClassOf><Class IRI="B"/><Class abbreviatedIRI=":A"/></SubClassOf>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>B</IRI>
<Literal xml:lang="it">b</Literal></AnnotationAssertion></Ontology>"""
TABLE = b'Title\nid;text;labels\n1;"a ""b""\nc";[\'x\']\n{"text": [1], "data": [{}]}\n__label__a b\t<http://x>\n'


LAYOUTS = [
    b'a_!_one two three\nb_!_four, five\na_!_"six\nb_!_seven" 1\n' * 3,
    b'x,"the a\nb",1\ny,the c,0\nx,d,1\nTotal,,3\n' * 2,
    b"Title\n\ntesto;classe;a;b\nuno;['x', 'y'];1;0\ndue;{'x': 1};0;1\ntre;[1 0];0;0\n",
    b'{"text": "a", "label": "x", "answer": "accept", "meta": {"a": [1]}}\n["b", {"cats": {}}]\n',
    b'[{"data": {"text": "a"}, "annotations": [{"result": [{"from_name": "t", "value": {}}]}]}]',
    b"1 of 2 DOCUMENTS\n\nPost\n\nMarch 2, 2026\n\nA\n\nLENGTH: 1\n\nb\nLOAD-DATE: 1\n",
    b"A\n5 words\n2 March 2026\nPost\n(c)\nb\nDocument CC00000020260302em320001a\nBody\n",
    b"From a Thu Mar 05 10:15:00 2026\nFrom: a@b\nDate: 5 Mar 2026\nContent-Type: text/html\n\nb\n",
]


def _edited(sample, data):
    """The sample with a few edits that the bytes direct, so that most inputs get some way."""
    result, chance = bytearray(sample), random.Random(data)
    for start in range(0, min(len(data), 16), 4):
        place, other = chance.randrange(len(result)), chance.randrange(len(sample))
        piece = chance.choice(
            [data[start : start + 1], sample[other : other + chance.randrange(12)], b""]
        )
        result[place : place + chance.randrange(8)] = piece
    return bytes(result) + data[16:]


def _file(name, content):
    (path := Path(SCRATCH.name, name)).write_bytes(content)
    return path


@cache
def _registry():
    return Registry()


@cache
def _tokenizers():
    found = [
        _registry().find("tokenizer", name).component()
        for name in ("chinese", "italian", "english")
    ]
    for tokenizer in found:
        tokenizer.prepare()
    return found


def splitter(data):
    texts = [
        data.decode(errors="ignore"),
        data.decode("utf-16-le", "ignore"),
        data.decode("latin-1"),
    ]
    for tokenizer in _tokenizers():
        tokens = tokenizer.tokenize(texts)
        assert (tokens.starts < tokens.ends).all() and (tokens.ends[:-1] <= tokens.starts[1:]).all()
        assert len(tokens.lexicon.terms) > tokens.ids.max(initial=-1)


def recipe(data):
    with suppress(TextmineError):
        load_project(_file("recipe.yaml", _edited(RECIPE, data))).settings()


def owl_xml(data):
    with suppress(TextmineError):
        Ontology(path=_file("o.owl", _edited(OWL_XML, data))).load(
            _registry().components("ontology")
        )


def table(data):
    for name in ("a.csv", "a.tsv", "a.json", "a.dat"):
        with suppress(TextmineError):
            content = _edited(TABLE, data).split(b"\n", len(data) % 6)[-1]
            sources, readers = (
                find_sources([_file(name, content)]),
                _registry().components("reader"),
            )
            list(Corpus(sources, Columns(), readers, labelled=True))


def layout(data):
    """The look at a file, its strict reading, and the recipe that `init` makes of them."""
    sample = LAYOUTS[len(data) % len(LAYOUTS)]
    for name in ("a.csv", "a.txt", "a.jsonl", "a"):
        with suppress(TextmineError):
            path = _file(name, _edited(sample, data[1:]))
            recipe = draft(path, path.parent, Wishes()).text
            load_project(_file("drafted.yaml", recipe.encode()))


def model(data):
    """A valid zip, with one value of the manifest or one array changed."""
    chance = random.Random(data)
    with zipfile.ZipFile(chance.choice(MODELS)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if chance.random() < 0.5:
        node = manifest = json.loads(members["manifest.json"])
        while True:
            key = chance.choice(
                list(node) + ["state"] * 3 * ("state" in node)
                if isinstance(node, dict)
                else range(len(node))
            )
            if not isinstance(node[key], dict | list) or not node[key] or chance.random() < 0.1:
                break
            node = node[key]
        node[key] = chance.choice(ODD)
        members["manifest.json"] = json.dumps(manifest)
    else:
        name = chance.choice(sorted(members.keys() - {"manifest.json"}))
        array = np.load(io.BytesIO(members[name]))
        changes = [
            array[:-1],
            array[..., :-1],
            array[::-1],
            array * 9,
            -array.astype(float).astype(np.result_type(array, "i1")),
            array.T,
            array[:0],
            array.astype("i1"),
            array.ravel(),
        ]
        np.save(buffer := io.BytesIO(), chance.choice(changes))
        members[name] = buffer.getvalue()
    with zipfile.ZipFile(path := Path(SCRATCH.name, "m.textmine"), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with suppress(TextmineError), warnings.catch_warnings(action="ignore"):
        try:
            pipeline = textmine.load(path)
        except TextmineError as error:
            assert "IndexError: index is out of bounds" not in str(error)  # As numba words it.
            raise
        pipeline.predict(["球队和医生 World Cup", "la squadra, i passeggeri e le banche"], top=2)


TARGETS = {target.__name__: target for target in (splitter, recipe, owl_xml, table, layout, model)}

if __name__ == "__main__":
    import atheris

    logging.disable()
    target = TARGETS[sys.argv.pop(1)]
    for module in [
        m
        for name, m in sys.modules.items()
        if name.startswith("textmine.") and "kernels" not in name
    ]:
        for holder in (module, *(v for v in vars(module).values() if isinstance(v, type))):
            for function in list(vars(holder).values()):
                if getattr(function, "__module__", "") == module.__name__ and hasattr(
                    function, "__code__"
                ):
                    atheris.instrument_func(function)
    atheris.Setup(sys.argv, atheris.instrument_func(target))
    atheris.Fuzz()

"""From a file to triples, without opening any other file or address."""

import ast
import io
import json
import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.parsers import expat

import rdflib
from rdflib import Graph
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.store import Store

from textmine import TextmineError, read_lines
from textmine.toolkit import open_bytes

from . import owl_xml
from .namespaces import OWL

_XML = re.compile(r"\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s)")
_JSON = re.compile(r"\s*(\{|\[\s*[{\]])")
_OPENING_BYTES = 400
"""How much of a file is looked at to tell whether it is XML."""
_LONGEST_ENTITY = 2000
"""Characters. Higher admits more files, and lets a small one expand into more memory."""
_BYTES = r"""b'(?:[^'\\]|\\.)*+'|b"(?:[^"\\]|\\.)*+\""""
_BAD_SYNTAX = re.compile(
    rf'Bad syntax \((?P<cause>.*)\) at \^ in:\n"\.*(?P<before>{_BYTES})\^(?P<after>{_BYTES})', re.S
)
"""rdflib's message, which quotes the bytes on each side of the fault."""

logging.getLogger("rdflib").addHandler(logging.NullHandler())  # It remarks on every odd date.


class Triples(Store):
    """Objects by predicate and subject, from all of a file's graphs. rdflib's store is slower."""

    context_aware = graph_aware = True

    def __init__(self) -> None:
        super().__init__()
        self.objects: dict[str, dict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))

    def add(self, triple: Any, context: Any = None, quoted: bool = False) -> None:
        self.objects[str(triple[1])][triple[0]].append(triple[2])

    def add_graph(self, graph: Any) -> None:
        pass


def parse(path: Path, language: str) -> Triples:
    """The format is told by the content, since `.owl` and `.rdf` may be any."""
    with open_bytes(path) as file:
        content = file.read()
    triples = Triples()
    base = f"file:///{quote(path.name)}"  # Not the folder: ids must not depend on where it lies.
    graph = Graph(triples)
    turtle = None
    # rdflib would turn the notation "01" into "1", and has only this switch.
    normalizes, rdflib.NORMALIZE_LITERALS = rdflib.NORMALIZE_LITERALS, False
    try:
        if _XML.match(content[:_OPENING_BYTES].decode("ascii", "ignore").replace("\0", "")):
            content = content.lstrip()
            if _xml_root(content, path) == f"{OWL} Ontology":
                owl_xml.parse(content, base, triples.add)
            else:
                graph.parse(io.BytesIO(content), format="xml", publicID=base)
        elif _JSON.match(text := "".join(read_lines(path, language=language))):
            json.loads(text, object_hook=lambda node: _refuse_remote_context(node, path))
            graph.parse(data=text, format="json-ld", publicID=base)
        else:
            turtle = text
            graph.parse(data=turtle, format="turtle", publicID=base)
    except TextmineError:
        raise
    except Exception as error:  # rdflib's parsers raise many kinds.
        problem = _describe(error) if turtle is None else _describe_turtle(error, turtle)
        raise TextmineError(f"{path}{problem}. Mend the file, or export it again.") from None
    finally:
        rdflib.NORMALIZE_LITERALS = normalizes
    if imports := [str(iri) for iris in triples.objects[f"{OWL}imports"].values() for iri in iris]:
        logging.getLogger("textmine").warning(
            f"{path} imports {', '.join(imports)}. Imports are not followed; merge them into the "
            "file if their concepts are needed."
        )
    return triples


def _xml_root(content: bytes, path: Path) -> str:
    """Check the whole document, with expat's limit on entity expansion, and name its root."""
    roots = []
    parser = expat.ParserCreate(namespace_separator=" ")

    def start(name: str, _: Any) -> None:
        roots.append(name)
        parser.StartElementHandler = None

    def external(*details: Any) -> int:
        raise TextmineError(
            f"{path}, line {parser.CurrentLineNumber}: it includes {details[2]!r} as an external "
            "entity, and other files are not opened. Put the text in its place."
        )

    def entity(name: str, _: bool, value: str | None, *details: Any) -> None:
        value = value or ""
        inner = re.findall("&([^&;#]+);", value)
        # One that is declared later could be of any size.
        sizes[name] = len(value) + sum(sizes.get(other, _LONGEST_ENTITY) for other in inner)
        if sizes[name] > _LONGEST_ENTITY:
            raise TextmineError(
                f"{path}, line {parser.CurrentLineNumber}: the entity {name} expands to over "
                f"{_LONGEST_ENTITY:,} characters, or uses one that is not yet declared. Put the "
                "text in its place."
            )

    sizes = dict.fromkeys(["amp", "lt", "gt", "quot", "apos"], 1)
    parser.EntityDeclHandler = entity
    parser.StartElementHandler, parser.ExternalEntityRefHandler = start, external
    parser.Parse(content, True)
    return roots[0]


def _refuse_remote_context(node: dict[str, Any], path: Path) -> None:
    pending = [node.get("@context"), node.get("@import")]
    for context in pending:
        if isinstance(context, list):
            pending += context
        elif isinstance(context, str):
            raise TextmineError(
                f"{path}: its @context is at {context}, and nothing is fetched. "
                "Put the context in the file, or export it as Turtle."
            )


def _describe(error: Exception) -> str:
    """The line and the cause of a parser's error."""
    if isinstance(error, expat.ExpatError):
        return f", line {error.lineno}: not valid XML: {expat.ErrorString(error.code)}"
    if isinstance(error, json.JSONDecodeError):
        return f", line {error.lineno}: not valid JSON: {error.msg}"
    if located := re.match(r".*?:(\d+):\d+: (.*)", str(error)):
        return f", line {located[1]}: not valid RDF/XML: {located[2]}"
    return f": not valid RDF: {error!s:.200}"


def _describe_turtle(error: Exception, text: str) -> str:
    """The same for Turtle, where only `BadSyntax` says anything of the place."""
    if isinstance(error, IndexError):
        return ": not valid Turtle: it ends in the middle of a statement"
    first_line = str(error).partition("\n")[0]
    if not isinstance(error, BadSyntax):
        return f": not valid Turtle: {first_line:.200}"
    # Its count of lines grows each time that it backtracks, so its quotation is the better guide.
    place = f"near line {error.lines + 1}"
    message = _BAD_SYNTAX.search(error.message)
    if not message:
        return f", {place}: not valid Turtle: {first_line:.200}"
    before, after = map(ast.literal_eval, message.group("before", "after"))
    if line := _quoted_line(text, before, after):
        place = f"line {line}"
    return f", {place}: not valid Turtle: {message['cause']}"


def _quoted_line(text: str, before: bytes, after: bytes) -> int | None:
    """The line of a fault, if rdflib's quotation fits only one place in the text."""
    content = text.encode()
    if before == content[:-1]:  # How it quotes a fault at the very end.
        offset = len(text)
    elif content.count(before + after) == 1:
        # It cuts the bytes at the number of characters that it has read.
        offset = content.index(before + after) + len(before)
    else:
        return None
    return text.count("\n", 0, offset) + 1

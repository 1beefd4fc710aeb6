"""The workbench's page and the requests that it makes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, FastAPI, Query, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ...base.errors import TextmineError
from ...base.parallel import map_ordered
from ...corpus.documents import Batch, batched
from ...corpus.labels import NONE, label_key
from ...corpus.writers import write_rows
from ...keywords.syntax import parse
from ...pipeline.prediction import rows
from ...recipe.edits import (
    AddConcept,
    AddExclusion,
    AddKeyword,
    Edit,
    Label,
    Undo,
    WordEdit,
    edit_of,
)
from ...reports.summary.page import render
from ...reports.templates import STYLE
from ...taxonomy.ontology import loader_for
from ..api.rest import Json
from . import views
from .session import Workbench

_STATIC = Path(__file__).parent / "static"
_FRAMED = {
    "content-security-policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
    )
}
_LONGEST_WORDS = 300
_WAIT_SECONDS = 20
"""For training, before the page is told the state as it is."""
Download = Literal[
    "predictions.xlsx", "predictions.csv", "ontology.xlsx", "ontology.ttl", "model.textmine"
]


def add_workbench(app: FastAPI, bench: Workbench) -> None:
    router = APIRouter(prefix="/workbench", include_in_schema=False)

    @router.get("/state")
    def state(wait: bool = False) -> Json:
        if wait:
            bench.settled(_WAIT_SECONDS)
        return Json(views.state(bench))

    @router.get("/concept")
    def concept(id: str) -> Json:
        return Json(views.concept(bench, id))

    @router.get("/documents")
    def documents(
        which: Literal["concept", "moved", "unanswered"],
        id: str = "",
        page: Annotated[int, Query(ge=0)] = 0,
    ) -> Json:
        return Json(views.documents(bench.trained, which, id, page))

    @router.post("/queue")
    def queue(skipped: Annotated[list[str], Body(embed=True)]) -> Json:
        return Json(views.queue(bench, skipped))

    @router.post("/try")
    def try_text(text: Annotated[str, Body()], label: Annotated[str | None, Body()] = None) -> Json:
        return Json(views.explained(bench.trained, text, label))

    @router.post("/edits")
    def edit(request: Annotated[dict[str, Any], Body()]) -> Json:
        """Answers once the edit is on disk. Training follows."""
        return Json({"line": bench.edit(_completed(bench, request)), "state": views.state(bench)})

    @router.get("/download/{name}")
    def download(name: Download) -> Response:
        trained = bench.settled()

        def write(path: Path) -> None:
            if name == "model.textmine":
                trained.pipeline.save(path)
            elif name.startswith("ontology"):
                if not (taxonomy := views.concepts(bench)[0]):
                    raise TextmineError("There are no concepts yet. Add a keyword first.")
                loader_for(path, bench.project.registry.components("ontology")).save(taxonomy, path)
            else:
                documents = trained.dataset.corpus.documents[: len(trained.answers)]
                batches = map(Batch.of, batched(documents, lambda d: len(d.text)))
                write_rows(map_ordered(partial(rows, trained.pipeline), batches), path)

        return _attachment(name, write)

    @router.get("/summary.{extension}")
    def summary(
        extension: Literal["html", "xlsx"],
        by: Annotated[list[str], Query(max_length=5)] = [],  # noqa: B006
        date_format: str = "",
        once: bool = False,
    ) -> Response:
        try:
            found = views.summary(bench, by, date_format, once)
        except TextmineError as error:
            return Response(str(error), 422, _FRAMED, "text/plain")
        if extension == "html":
            return Response(
                render(found, framed=True).encode(errors="replace"), 200, _FRAMED, "text/html"
            )
        return _attachment("summary.xlsx", lambda path: write_rows(found.sheet(), path))

    app.include_router(router)
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "workbench.html"))
    app.get("/static/base.css", include_in_schema=False)(lambda: FileResponse(STYLE))
    app.mount("/static", StaticFiles(directory=_STATIC))


def _completed(bench: Workbench, request: dict[str, Any]) -> Edit:
    """The edit that a request asks for, if it still makes sense."""
    try:
        edit = edit_of(request)
    except ValueError as error:
        raise TextmineError(f"That is no edit: {error}.") from None
    taxonomy, names = views.concepts(bench)
    corpus = bench.trained.dataset.corpus
    mentioned = []
    match edit:
        case WordEdit():
            edit.text, mentioned = _words(edit.text), [edit.concept]
            if isinstance(edit, AddKeyword | AddExclusion):
                _check_syntax(edit.text)
            # A label of the corpus becomes a concept.
            edit.name = "" if edit.concept in taxonomy.ids else edit.concept
        case AddConcept():
            edit.concept = edit.name = _words(edit.name)
            mentioned = [edit.parent] if edit.parent else []
            if label_key(edit.name) in map(label_key, (NONE, *names, *names.values())):
                raise TextmineError(f"There is already a concept named {edit.name}.")
        case Label():
            if edit.digest not in corpus.text_digests:
                raise TextmineError("That document is no longer there. Reload the page.")
            edit.id = corpus.documents[corpus.text_digests.index(edit.digest)].id
            mentioned = [] if edit.labels == [NONE] else edit.labels
        case Undo() if edit.line not in bench.edits.standing:
            raise TextmineError("That edit has been undone already.")
    if not names.keys() >= set(mentioned):
        raise TextmineError("That concept is no longer there.")
    return edit


def _check_syntax(keyword: str) -> None:
    try:
        parse(keyword)
    except ValueError as error:
        raise TextmineError(f"That is no keyword: {error}") from None


def _words(text: str) -> str:
    if not 0 < len(text.strip()) <= _LONGEST_WORDS:
        raise TextmineError(f"Type between 1 and {_LONGEST_WORDS} characters.")
    return text.strip()


def _attachment(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), media_type="application/octet-stream", headers=headers)

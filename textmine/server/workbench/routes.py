"""The workbench's page and the requests that it makes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Body, FastAPI, Query, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import StringConstraints

from ...base.errors import TextmineError
from ...base.parallel import map_ordered
from ...corpus.documents import Batch, batched
from ...corpus.labels import label_key
from ...corpus.writers import write_rows
from ...pipeline.prediction import rows
from ...reports.summary.page import render
from ...reports.templates import STYLE
from ...taxonomy.ontology import loader_for
from ..api.rest import ExplainRequest, Json, Strict
from . import views
from .session import Workbench

_STATIC = Path(__file__).parent / "static"
_FRAMED = {
    "content-security-policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
    )
}
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Download = Literal[
    "predictions.xlsx", "predictions.csv", "ontology.xlsx", "ontology.ttl", "model.textmine"
]


class KeywordEdit(Strict):
    do: Literal["add-keyword", "remove-keyword", "add-exclusion", "remove-exclusion"]
    concept: str
    text: Words


class ConceptEdit(Strict):
    do: Literal["add-concept"]
    name: Words
    parent: str = ""


class LabelEdit(Strict):
    do: Literal["label"]
    digest: str
    labels: list[str]
    agreed: bool | None = None


class Undo(Strict):
    do: Literal["undo"]
    line: int


def add_workbench(app: FastAPI, bench: Workbench) -> None:
    router = APIRouter(prefix="/workbench", include_in_schema=False)

    @router.get("/state")
    def state(wait: bool = False) -> Json:
        if wait:
            bench.settled(20)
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
    def try_text(request: ExplainRequest) -> Json:
        return Json(views.explained(bench.trained, request.text, request.label))

    @router.post("/edits")
    def edit(request: KeywordEdit | ConceptEdit | LabelEdit | Undo) -> Json:
        """Answers once the edit is on disk. Training follows."""
        taxonomy, names = views.concepts(bench)
        record, dataset = request.model_dump(exclude_none=True), bench.trained.dataset
        mentioned = [
            *record.get("labels", ()),
            *filter(None, [record.get("concept"), record.get("parent")]),
        ]
        if not names.keys() >= set(mentioned):
            raise TextmineError("That concept is no longer there.")
        if isinstance(request, KeywordEdit) and request.concept not in taxonomy.ids:
            record["name"] = request.concept  # A label of the corpus becomes a concept.
        elif isinstance(request, ConceptEdit):
            if label_key(request.name) in map(label_key, (*names, *names.values())):
                raise TextmineError(f"There is already a concept named {request.name}.")
            record["concept"] = request.name
        elif isinstance(request, LabelEdit):
            if request.digest not in dataset.text_digests:
                raise TextmineError("That document is no longer there. Reload the page.")
            record["id"] = dataset.documents[dataset.text_digests.index(request.digest)].id
        elif isinstance(request, Undo) and request.line not in bench.edits.standing:
            raise TextmineError("That edit has been undone already.")
        return Json({"line": bench.edit(record), "state": views.state(bench)})

    @router.get("/download/{name}")
    def download(name: Download) -> Response:
        trained = bench.settled()

        def write(path: Path) -> None:
            if name == "model.textmine":
                trained.pipeline.save(path)
            elif name.startswith("ontology"):
                if not (taxonomy := views.concepts(bench)[0]):
                    raise TextmineError("There are no concepts yet. Add a keyword first.")
                loader_for(path, bench.recipe.registry).save(taxonomy, path)
            else:
                documents = trained.dataset.documents[: len(trained.answers)]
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
            return Response(
                str(error).replace("--date-format", "“written”:"), 422, _FRAMED, "text/plain"
            )
        if extension == "html":
            return Response(
                render(found, framed=True).encode(errors="replace"), 200, _FRAMED, "text/html"
            )
        return _attachment("summary.xlsx", lambda path: write_rows(found.sheet(), path))

    app.include_router(router)
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "workbench.html"))
    app.get("/static/base.css", include_in_schema=False)(lambda: FileResponse(STYLE))
    app.mount("/static", StaticFiles(directory=_STATIC))


def _attachment(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), media_type="application/octet-stream", headers=headers)

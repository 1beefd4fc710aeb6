"""The workbench's page and the requests that it makes."""

import asyncio
import mimetypes
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ...base.catalogue import Catalogue, Refusal, preferred, worded
from ...base.errors import TextmineError
from ...base.limits import UPLOAD_BYTES
from ...corpus.files import replacing
from ...corpus.writers import write_rows
from ...reports.templates import STYLE
from ..api.annif import create_annif
from ..api.rest import Json, create_api
from ..guard import Guard
from . import concepts, documents, results, shapes, summary
from .desk import Desk
from .intake import Concepts, Role
from .review import SHOWN_CHARACTERS, Kind
from .session import Workbench

_STATIC = Path(__file__).parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
"""Windows' registry may say otherwise, and a browser then refuses the file."""
_FRAMED = {
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
}
_WAIT_SECONDS, _GLANCE_SECONDS = 25, 0.02
"""A request for the status waits so long for a change, and looks for one so often."""
_EXPLAINED_CHARACTERS = 5000
_LISTED_VALUES = 50


def _words(accept_language: Annotated[str, Header(include_in_schema=False)] = "") -> Catalogue:
    return preferred(accept_language)


Words = Annotated[Catalogue, Depends(_words)]
Text = Annotated[str, Body(embed=True)]
Texts = Annotated[list[str], Body(embed=True)]
Count = Annotated[int, Body(embed=True, ge=0)]


def create_app(desk: Desk, token: str, project: str) -> Guard:
    """The workbench, beside the API of its latest model."""
    app = create_api(lambda: desk.bench.trained.pipeline, lambda: str(desk.bench.problem or ""))
    app.mount("/v1", create_annif(lambda: desk.bench.trained.pipeline, project))
    app.mount("/workbench", create_workbench(desk))
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "workbench.html"))
    app.get("/static/base.css", include_in_schema=False)(lambda: FileResponse(STYLE))
    for extension, kind in _TYPES.items():
        mimetypes.add_type(kind, extension)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return Guard(app, token, streamed="/workbench/upload")


def create_workbench(desk: Desk) -> FastAPI:
    """Every request for JSON is a POST. Its schema is for checking the scripts, and not served."""
    app = FastAPI(openapi_url=None)

    @app.exception_handler(TextmineError)
    def mistake(request: Request, error: TextmineError) -> Json:
        words = preferred(request.headers.get("accept-language", ""))
        return Json({"detail": worded(error, words)}, 422)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, _: RequestValidationError) -> Json:
        return mistake(request, Refusal("The page asked for something impossible. Reload it."))

    for routes in (_session, _intake, _concepts, _documents, _results):
        routes(app.router, desk)
    return app


def _session(router: APIRouter, desk: Desk) -> None:
    @router.post("/messages", response_model=shapes.Messages)
    def messages(words: Words) -> Json:
        return Json(shapes.Messages(language=words.language, messages=words.messages))

    @router.post("/status", response_model=shapes.Status)
    async def status(since: Text, words: Words) -> Json:
        """Answers once the version is another than `since`, or after a while."""
        end = time.monotonic() + _WAIT_SECONDS
        while desk.version == since and time.monotonic() < end and not desk.closing.is_set():
            await asyncio.sleep(_GLANCE_SECONDS)
        return Json(await run_in_threadpool(desk.status, words))

    @router.post("/act", response_model=shapes.Saved)
    def act(
        key: Annotated[str, Body(min_length=1, max_length=100)],
        action: Annotated[shapes.Action, Body()],
        words: Words,
    ) -> Json:
        return Json(desk.act(key, action, words))

    @router.post("/history", response_model=shapes.History)
    def history(page: Count, words: Words) -> Json:
        return Json(desk.history(page, words))


def _intake(router: APIRouter, desk: Desk) -> None:
    @router.put("/upload")
    async def upload(name: str, role: Role, request: Request) -> None:
        too_large = Refusal("A file may have {size} MB at most. Split it.", size=UPLOAD_BYTES >> 20)
        if int(request.headers.get("content-length", 0)) > UPLOAD_BYTES:
            raise too_large
        with replacing(desk.intake.place_for(name, role)) as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > UPLOAD_BYTES:
                    raise too_large
                file.write(chunk)

    @router.post("/discard")
    def discard(name: Text, role: Annotated[Role, Body()]) -> None:
        desk.intake.remove(role, name)

    @router.post("/look", response_model=shapes.Look)
    def look(choices: shapes.Choices, words: Words) -> Json:
        return Json(desk.intake.look(choices, desk.bench.trained if desk.is_open else None, words))

    @router.post("/start")
    def start(choices: shapes.Choices, concepts: Annotated[Concepts, Body()]) -> None:
        with desk.opening:
            if not desk.is_open:
                desk.open(desk.intake.start(choices, concepts))

    @router.post("/open")
    def open_recipe(name: Text) -> None:
        with desk.opening:
            if name in desk.recipes and not desk.is_open:
                desk.open(Workbench(desk.folder / name))


def _concepts(router: APIRouter, desk: Desk) -> None:
    @router.post("/tree", response_model=shapes.Tree)
    def tree(toggled: Texts, most: Count) -> Json:
        return Json(concepts.tree(*desk.bench.view(), set(toggled), most))

    @router.post("/concept", response_model=shapes.ConceptDetail)
    def concept(id: Text) -> Json:
        return Json(concepts.detail(*desk.bench.view(), id))

    @router.post("/find", response_model=shapes.Hits)
    def find(query: Text, most: Count) -> Json:
        _, board = desk.bench.view()
        return Json(desk.concept_search(board).search(board, query, most))

    @router.post("/matches", response_model=list[shapes.Matched])
    def matches(keywords: Texts, typed: Text) -> Json:
        return Json(concepts.matched(desk.bench.view()[1], keywords, typed))

    @router.post("/topics", response_model=list[shapes.NewTopic])
    def topics() -> Json:
        return Json([topic for topic, _ in desk.topics()])


def _documents(router: APIRouter, desk: Desk) -> None:
    @router.post("/documents", response_model=shapes.Page)
    def listed(listing: shapes.Listing) -> Json:
        _, board = desk.bench.view()
        return Json(documents.page(board, desk.passing(board, listing.filter), listing))

    @router.post("/values", response_model=list[str])
    def values(column: Text) -> Json:
        return Json(desk.bench.trained.documents.commonest(column, _LISTED_VALUES))

    @router.post("/explain", response_model=shapes.Explanation)
    def explain(digest: Text, label: Text, whole: Annotated[bool, Body()]) -> Json:
        trained, board = desk.bench.view()
        _, text, _, cells, _ = board.collection.documents[documents.row_of(board, digest)]
        length = _EXPLAINED_CHARACTERS if whole else SHOWN_CHARACTERS
        return Json(documents.explained(trained.pipeline, board, text, cells, label, length))

    @router.post("/try", response_model=shapes.Explanation)
    def try_text(text: Text, label: Text) -> Json:
        trained, board = desk.bench.view()
        return Json(documents.explained(trained.pipeline, board, text, {}, label, len(text)))

    @router.post("/queue", response_model=shapes.Queue)
    def queue(kind: Annotated[Kind, Body()], tab: Text, had: Texts) -> Json:
        questions = desk.reviewer.questions(*desk.bench.view(), kind, tab, had)
        return Json(shapes.Queue(questions=questions))


def _results(router: APIRouter, desk: Desk) -> None:
    @router.get("/download/{name}")
    def download(name: results.Download) -> Response:
        needs_model = name.startswith(("model", "predictions"))
        trained, board = desk.bench.settled() if needs_model else desk.bench.view()
        return _attachment(name, lambda path: results.write(name, trained, board, path))

    @router.get("/summary.{extension}")
    def summarize(
        extension: Literal["html", "xlsx"],
        words: Words,
        by: Annotated[list[str], Query(max_length=5)] = [],  # noqa: B006
        date_format: str = "",
        once: bool = False,
    ) -> Response:
        trained, board = desk.bench.view()
        grouping = shapes.Grouping(by=by, date_format=date_format, once=once)
        if extension == "xlsx":
            sheet = summary.summary(trained, board, grouping).sheet()
            return _attachment("summary.xlsx", lambda path: write_rows(sheet, path))
        try:
            page, kind = summary.page(trained, board, grouping, words), "text/html"
        except TextmineError as error:
            page, kind = worded(error, words), "text/plain"
        return Response(page.encode(errors="replace"), 200, _FRAMED, kind)


def _attachment(name: str, write: Callable[[Path], Any]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), media_type="application/octet-stream", headers=headers)

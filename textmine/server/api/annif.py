"""The calls of Annif's REST API that cataloguing clients make. The model is its one project."""

from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import FastAPI, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from ...base.errors import TextmineError
from ...base.version import VERSION
from ...pipeline.pipeline import Pipeline
from ...taxonomy.selection import in_language
from ...taxonomy.taxonomy import primary
from .rest import FINGERPRINT, Json, faults, is_quick

_METADATA = "metadata_"
"""Starts the name of a form's field that gives another column."""


class Choice(BaseModel):
    limit: int = Field(10, ge=0, le=2**31 - 1)
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = None


class Form(Choice):
    text: str


class Document(BaseModel):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class Documents(BaseModel):
    documents: list[Document] = Field(max_length=32)


def create_annif(current: Callable[[], Pipeline], project_id: str) -> FastAPI:
    """To be mounted at /v1. Annif's own OpenAPI description holds for it."""
    app = FastAPI(openapi_url=None)

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Json:
        return _problem(error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(ValidationError)
    def invalid(_: Request, error: Any) -> Json:
        return _problem(400, faults(error))

    @app.exception_handler(TextmineError)
    def mistake(_: Request, error: TextmineError) -> Json:
        return _problem(400, str(error))

    def named(project: str) -> Pipeline:
        if project != project_id:
            raise HTTPException(
                404, f"Project {project!r} not found. This server has {project_id!r}."
            )
        return current()

    def described(pipeline: Pipeline) -> dict[str, Any]:
        languages = _languages(pipeline)
        return {
            "project_id": project_id,
            "name": project_id,
            "language": pipeline.tokenizer_.language,
            "backend": {"backend_id": pipeline.pair_.model_.name},
            "vocab": {
                "vocab_id": project_id,
                "languages": sorted(languages),
                "size": len(pipeline.labels_),
                "loaded": True,
            },
            "vocab_language": languages[0],
            "is_trained": True,
            "modification_time": None,
        }

    @app.get("/")
    async def information() -> Json:
        return Json({"title": "textmine, with Annif's REST API", "version": VERSION})

    @app.get("/projects")
    async def projects() -> Json:
        return Json({"projects": [described(current())]})

    @app.get("/vocabs")
    async def vocabularies() -> Json:
        return Json({"vocabs": [described(current())["vocab"]]})

    @app.get("/projects/{project}")
    async def show(project: str) -> Json:
        return Json(described(named(project)))

    @app.post("/projects/{project}/suggest")
    async def suggest(project: str, request: Request) -> Json:
        pipeline, body = named(project), await request.body()
        fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
        form = Form.model_validate(dict(fields))
        metadata = {k.removeprefix(_METADATA): v for k, v in fields if k.startswith(_METADATA)}
        results = await _suggestions(pipeline, [Document(text=form.text, metadata=metadata)], form)
        return Json({"results": results[0]}, headers={FINGERPRINT: pipeline.fingerprint})

    @app.post("/projects/{project}/suggest-batch")
    async def suggest_batch(
        project: str, batch: Documents, choice: Annotated[Choice, Query()]
    ) -> Json:
        pipeline = named(project)
        results = await _suggestions(pipeline, batch.documents, choice)
        pairs = zip(batch.documents, results, strict=True)
        return Json(
            [{"results": found, "document_id": d.document_id} for d, found in pairs],
            headers={FINGERPRINT: pipeline.fingerprint},
        )

    @app.post("/projects/{project}/learn")
    async def learn(project: str) -> Json:
        named(project)
        return _problem(403, "Learning is not offered. Train again, and replace the model file.")

    return app


async def _suggestions(
    pipeline: Pipeline, documents: list[Document], choice: Choice
) -> list[list[Any]]:
    if choice.language and primary(choice.language) not in (known := _languages(pipeline)):
        raise HTTPException(
            400, f"The vocabulary has no language {choice.language!r}. It has: {', '.join(known)}."
        )
    translations, notations = (pipeline.concepts_.get(key, {}) for key in ("names", "notations"))

    def suggestion(label: str, name: str, score: float) -> dict[str, Any]:
        names: Sequence[str] = (
            in_language(translations.get(label, {}), choice.language) if choice.language else ()
        )
        return {
            "uri": label,
            "label": next(iter(names), name),
            "notation": notations.get(label),
            "score": score,
        }

    texts = [pipeline.document(document.text, document.metadata) for document in documents]

    def answer() -> list[list[Any]]:
        return [
            [
                suggestion(label, name, score)
                for label, name, score in zip(p["labels"], p["names"], p["scores"], strict=True)
                if score >= choice.threshold and score > 0
            ][: choice.limit]
            for p in pipeline.predict(texts, max(choice.limit, 1), each_subject=False)
        ]

    return answer() if is_quick(texts) else await run_in_threadpool(answer)


def _languages(pipeline: Pipeline) -> list[str]:
    """Those that labels have names in, the model's own first."""
    own = primary(pipeline.concepts_.get("language") or pipeline.tokenizer_.language)
    return list(dict.fromkeys([own, *pipeline.concepts_.get("languages", ())]))


def _problem(status: int, detail: str) -> Json:
    content = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
    }
    return Json(content, status, media_type="application/problem+json")

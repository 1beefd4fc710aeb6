"""The REST API of a pipeline."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field

from ... import __version__
from ...base.errors import TextmineError
from ...base.limits import REQUEST_TEXTS
from ...pipeline.pipeline import Pipeline

FINGERPRINT = "X-Textmine-Model"


class Json(Response):
    """Escapes all but ASCII, so that any text can be sent back, even a lone surrogate."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PredictRequest(Strict):
    texts: list[str] = Field(max_length=REQUEST_TEXTS)
    limit: int | None = Field(None, ge=1, le=1000, description="Give this many best labels.")
    threshold: float | None = Field(None, ge=0, le=1, description="Give no label below this.")


class ExplainRequest(Strict):
    text: str
    label: str | None = Field(None, description="Explain this label, not the best one.")


class Prediction(BaseModel):
    id: str
    labels: list[str]
    names: list[str]
    scores: list[float]
    note: str | None = Field(None, description="Why there is no label.")
    calibrated: bool = Field(True, description="Whether the scores are probabilities.")


class Reply(BaseModel):
    model: str = Field(description="The start of the SHA-256 of the model file that answered.")


class Health(Reply):
    status: str
    problem: str | None = Field(None, description="Why a newer model was not taken up.")


class Predictions(Reply):
    predictions: list[Prediction]


class Reason(BaseModel):
    word: str
    weight: float
    spans: list[tuple[int, int]] = Field(description="Offsets into the text, in code points.")


class Explanation(Prediction, Reply):
    label: str | None
    name: str | None
    for_: list[Reason] = Field(alias="for")
    against: list[Reason]
    mixture: dict[str, float] | None = None


class Label(BaseModel):
    id: str
    name: str


class Labels(Reply):
    labels: list[Label]


class Problem(BaseModel):
    detail: str


def create_api(current: Callable[[], Pipeline], problem: Callable[[], str] = str) -> FastAPI:
    """`current` gives the pipeline that answers a request; `problem`, why it is out of date."""
    # No Swagger page: it would load its scripts from another host.
    app = FastAPI(
        title="textmine",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        responses={status: {"model": Problem} for status in (400, 401, 403, 413, 422)},
    )

    @app.exception_handler(TextmineError)
    def mistake(_: Request, error: TextmineError) -> Json:
        return Json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Json:
        return Json({"detail": faults(error)}, 422)

    @app.get("/health", response_model=Health)
    async def health() -> Json:
        """Answers only once the model is loaded and warm."""
        return _reply(current(), {"status": "ok"} | ({"problem": p} if (p := problem()) else {}))

    @app.get("/labels", response_model=Labels)
    async def labels() -> Json:
        """Every label that the model can give."""
        pipeline = current()
        pairs = zip(pipeline.labels_, pipeline.names_, strict=True)
        return _reply(pipeline, {"labels": [{"id": i, "name": name} for i, name in pairs]})

    @app.post("/predict", response_model=Predictions)
    async def predict(request: PredictRequest) -> Json:
        """A prediction for each text. `limit` and `threshold` replace the recipe's decision."""

        def answer() -> Json:
            pipeline = current()
            if request.threshold is None:
                found = pipeline.predict(request.texts, request.limit)
            else:
                limit = {"max_labels": request.limit} if request.limit else {}
                found = pipeline.with_decision(threshold=request.threshold, **limit).predict(
                    request.texts
                )
            return _reply(pipeline, {"predictions": found})

        return answer() if is_quick(request.texts) else await run_in_threadpool(answer)

    @app.post("/explain", response_model=Explanation)
    def explain(request: ExplainRequest) -> Json:
        """A text's prediction, and the words for and against a label."""
        pipeline = current()
        return _reply(pipeline, pipeline.explain(request.text, request.label))

    return app


def is_quick(texts: list[str]) -> bool:
    """Whether handing the texts to a thread would take longer than answering."""
    return len(texts) < 50 and sum(map(len, texts)) <= 5000


def faults(error: Any) -> str:
    return "; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:5])


def _reply(pipeline: Pipeline, content: dict[str, Any]) -> Json:
    fingerprint = pipeline.fingerprint
    return Json(content | {"model": fingerprint}, headers={FINGERPRINT: fingerprint})

"""The REST API of a pipeline."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field

from .. import __version__
from ..errors import TextmineError
from ..limits import REQUEST_TEXTS
from ..pipeline import Pipeline

_QUICK_CHARACTERS = 5000
"""Up to this much text, handing the work to a thread would take longer than doing it."""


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


class Predictions(BaseModel):
    predictions: list[Prediction]


class Reason(BaseModel):
    word: str
    weight: float
    spans: list[tuple[int, int]] = Field(description="Offsets into the text, in code points.")


class Explanation(Prediction):
    label: str | None
    name: str | None
    for_: list[Reason] = Field(alias="for")
    against: list[Reason]
    mixture: dict[str, float] | None = None


class Label(BaseModel):
    id: str
    name: str


class Labels(BaseModel):
    labels: list[Label]


class Problem(BaseModel):
    detail: str


def create_api(current: Callable[[], Pipeline]) -> FastAPI:
    """`current` gives the pipeline that should answer a request."""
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
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]
        )
        return Json({"detail": "; ".join(faults)}, 422)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers only once the model is loaded and warm."""
        return {"status": "ok"}

    @app.get("/labels", response_model=Labels)
    async def labels() -> Json:
        """Every label that the model can give."""
        pipeline = current()
        pairs = zip(pipeline.labels_, pipeline.names_, strict=True)
        return Json({"labels": [{"id": label, "name": name} for label, name in pairs]})

    @app.post("/predict", response_model=Predictions)
    async def predict(request: PredictRequest) -> Json:
        """A prediction for each text. `limit` and `threshold` replace the recipe's decision."""

        def answer() -> Json:
            pipeline = current()
            if request.threshold is None:
                return Json({"predictions": pipeline.predict(request.texts, request.limit)})
            limit = {"max_labels": request.limit} if request.limit else {}
            pipeline = pipeline.with_decision(threshold=request.threshold, **limit)
            return Json({"predictions": pipeline.predict(request.texts)})

        quick = len(request.texts) < 50 and sum(map(len, request.texts)) <= _QUICK_CHARACTERS
        return answer() if quick else await run_in_threadpool(answer)

    @app.post("/explain", response_model=Explanation)
    def explain(request: ExplainRequest) -> Json:
        """A text's prediction, and the words for and against a label."""
        return Json(current().explain(request.text, request.label))

    return app

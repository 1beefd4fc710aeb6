"""The REST API of a pipeline."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NotRequired

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from ...base.errors import TextmineError
from ...base.limits import REQUEST_TEXTS
from ...base.version import VERSION
from ...pipeline.explanation import Reason
from ...pipeline.pipeline import Pipeline
from ...pipeline.prediction import Prediction

FINGERPRINT = "X-Textmine-Model"

_QUICK_TEXTS, _QUICK_CHARACTERS = 50, 5000
_LISTED_FAULTS = 5

Document = str | dict[str, Any]
"""A text, or an object with the columns that the model was trained on."""


class Json(Response):
    """Escapes all but ASCII, so that any text can be sent back, even a lone surrogate."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PredictRequest(Strict):
    texts: list[Document] = Field(
        max_length=REQUEST_TEXTS, description="Texts, or objects with the model's columns."
    )
    limit: int | None = Field(None, ge=1, le=1000, description="Give this many best labels.")
    threshold: float | None = Field(None, ge=0, le=1, description="Give no label below this.")


class ExplainRequest(Strict):
    text: Document = Field(description="A text, or an object with the model's columns.")
    label: str | None = Field(None, description="Explain this label, not the best one.")
    subject: str | None = Field(None, description="Of several, this one and not the first.")


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    model: str = Field(description="The start of the SHA-256 of the model file that answered.")


class Health(Reply):
    status: str
    problem: str | None = Field(None, description="Why a newer model was not taken up.")


class Predictions(Reply):
    predictions: list[Prediction]


# A class could have no field named `for`.
_Sides = TypedDict("_Sides", {"for": list[Reason], "against": list[Reason]})


class Explanation(Prediction, _Sides):
    model: str
    label: str | None
    name: str | None
    mixture: NotRequired[dict[str, float]]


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
        version=VERSION,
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
            pipeline = deciding = current()
            top = request.limit
            if request.threshold is not None:
                limit = {"max_labels": top} if top else {}
                deciding, top = pipeline.with_decision(threshold=request.threshold, **limit), None
            return _reply(pipeline, {"predictions": deciding.predict(request.texts, top)})

        return answer() if is_quick(request.texts) else await run_in_threadpool(answer)

    @app.post("/explain", response_model=Explanation)
    def explain(request: ExplainRequest) -> Json:
        """A text's prediction, and the words for and against a label."""
        pipeline = current()
        return _reply(
            pipeline, pipeline.explain(request.text, request.label, subject=request.subject)
        )

    return app


def is_quick(documents: Sequence[Document]) -> bool:
    """Whether handing the texts to a thread would take longer than answering."""
    return (
        len(documents) < _QUICK_TEXTS and sum(len(str(d)) for d in documents) <= _QUICK_CHARACTERS
    )


def faults(error: Any) -> str:
    return "; ".join(
        f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:_LISTED_FAULTS]
    )


def _reply(pipeline: Pipeline, content: dict[str, Any]) -> Json:
    fingerprint = pipeline.fingerprint
    return Json(content | {"model": fingerprint}, headers={FINGERPRINT: fingerprint})

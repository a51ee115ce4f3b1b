"""Normalising, tagging and classifying for other programs, apart from the project."""

import secrets
from dataclasses import dataclass
from threading import Lock
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse
from pydantic import Field

import varkit
from varkit import report
from varkit.normaliser.options import DEFAULT_THRESHOLD
from varkit.progress import quietly
from varkit.server.registry import ModelRegistry

MAX_CHARACTERS = 1_000_000
# A report has a policy of its own, which allows its one script and no request.
_REPORT_POLICY = "sandbox allow-scripts allow-downloads; frame-ancestors 'self'"
MAX_REPORTS = 10


@dataclass(frozen=True)
class TextRequest:
    """`model` is a name from /api/models."""

    text: Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
    model: str


@dataclass(frozen=True)
class NormaliseRequest(TextRequest):
    threshold: Annotated[float, Field(ge=0, le=1)] = DEFAULT_THRESHOLD
    tokenised: bool = False


@dataclass(frozen=True)
class TagRequest(TextRequest):
    """With `modern`, a spaCy pipeline, the model is a normaliser."""

    tokenised: bool = False
    modern: str = ""


def service_routes(registry: ModelRegistry) -> APIRouter:
    routes, one_at_a_time = APIRouter(prefix="/api", tags=["service"]), Lock()
    reports: dict[str, str] = {}

    @routes.post("/normalise")
    def normalise(request: NormaliseRequest) -> dict[str, Any]:
        """As a line of `varkit normalise --format jsonl`."""
        with one_at_a_time:
            model = registry.loaded(request.model, "normaliser")
            return model.normalise(request.text, threshold=request.threshold, tokenised=request.tokenised).to_dict()

    @routes.post("/tag")
    def tag(request: TagRequest) -> dict[str, Any]:
        """As a line of `varkit tag --format jsonl`."""
        with one_at_a_time, quietly():
            model = registry.loaded(request.model, "normaliser" if request.modern else "tagger")
            modern = registry.loaded(request.modern, "pipeline") if request.modern else None
            return varkit.tag(_document(request), model, tokenised=request.tokenised, modern=modern)[0].to_dict()

    @routes.post("/classify")
    def classify(request: TextRequest) -> dict[str, Any]:
        """As a line of `varkit classify --format jsonl`."""
        with one_at_a_time, quietly():
            return varkit.classify(_document(request), registry.loaded(request.model, "classifier"))[0].to_dict()

    @routes.post("/reports")
    def make_report(request: TextRequest) -> dict[str, str]:
        """The `url` of the report on the text's place and date. The last ten are kept."""
        with one_at_a_time, quietly():
            found = varkit.explain(_document(request, "Pasted text"), registry.loaded(request.model, "classifier"))
            reports[id := secrets.token_hex(8)] = report.of(found).html()
            for old in list(reports)[:-MAX_REPORTS]:
                del reports[old]
        return {"url": f"/api/reports/{id}"}

    @routes.get("/reports/{id}", response_class=HTMLResponse)
    def show_report(id: str) -> HTMLResponse:
        if id not in reports:
            raise HTTPException(404, "That report is no longer kept. Make it again.")
        return HTMLResponse(reports[id], headers={"content-security-policy": _REPORT_POLICY})

    return routes


def _document(request: TextRequest, id: str = "text") -> varkit.Document:
    return varkit.Document(id, request.text)

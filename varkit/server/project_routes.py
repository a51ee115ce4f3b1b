"""The routes of the project under review."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, Form, HTTPException, Query, Response, UploadFile
from pydantic import Field

import varkit
from varkit.review import results
from varkit.review.models import ModelChoice
from varkit.server.jobs import BackgroundJob, JobQueue
from varkit.server.registry import ModelEntry, ModelRegistry

MAX_OFFSET, MAX_LISTED = 1 << 31, 5000
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET)]
Limit = Annotated[int, Query(ge=1, le=MAX_LISTED)]
Search = Annotated[varkit.Query, Depends()]
Revision = Annotated[str | None, Body(embed=True)]


@dataclass(frozen=True)
class CorrectionRequest:
    """The values for every word that `query` finds. `revision` is that of the preview."""

    query: varkit.Query
    norm: str | None = None
    tag: str | None = None
    lemma: str | None = None
    semantic: str | None = None
    revision: str | None = None

    def values(self) -> dict[str, Any]:
        return {"norm": self.norm, "tag": self.tag, "lemma": self.lemma, "semantic": self.semantic}


@dataclass(frozen=True)
class AcceptRequest:
    """`count` groups from `offset`, of the queue that had this `revision`."""

    count: Annotated[int, Field(ge=1, le=MAX_LISTED)]
    layer: str = "norm"
    offset: Annotated[int, Field(ge=0, le=MAX_OFFSET)] = 0
    document: str = ""
    revision: str | None = None


def project_routes(project: varkit.Project, registry: ModelRegistry, jobs: JobQueue) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["project"])

    def without_paths(state: results.ProjectState) -> results.ProjectState:
        return replace(state, models=ModelChoice(*(Path(name).name for name in vars(state.models).values())))

    @routes.get("/project")
    def state() -> results.ProjectState:
        return without_paths(project.state())

    @routes.get("/models")
    def models() -> list[ModelEntry]:
        return registry.models()

    @routes.put("/project/models", status_code=202)
    def use_models(choice: ModelChoice) -> BackgroundJob:
        """Reads every text anew with these models, and replays the decisions."""
        sources = list(map(registry.source, vars(choice).values(), ("normaliser", "tagger", "pipeline", "lexicon")))
        return jobs.start(lambda: project.use(*sources))

    @routes.post("/project/train", status_code=202)
    def train(kind: Annotated[str, Body(embed=True)]) -> BackgroundJob:
        """A normaliser or a tagger, from the decisions."""
        return jobs.start(lambda: [project.train(kind)])

    @routes.get("/project/model")
    def download_model(name: str) -> Response:
        return _download(f"{name}.varkit", project.export_model(name))

    @routes.get("/jobs/{id}")
    def job(id: str) -> BackgroundJob:
        if id not in jobs.jobs:
            raise HTTPException(404, "There is no such job.")
        return jobs.jobs[id]

    @routes.post("/documents", status_code=202)
    def upload(
        files: list[UploadFile],
        reading: Annotated[str, Form()] = "expanded",
        encoding: Annotated[str, Form()] = "utf-8",
        format: Annotated[str, Form()] = "",
        replace: Annotated[bool, Form()] = False,
    ) -> BackgroundJob:
        """Up to 100 MB. Pages that come together make one text. A name that the project has is a conflict, unless
        `replace` is true."""
        uploads = [varkit.Upload(file.filename or "", file.file.read(), format, reading, encoding) for file in files]
        return jobs.start(lambda: project.add(uploads, replace=replace))

    @routes.get("/documents")
    def documents() -> list[results.DocumentSummary]:
        return project.documents()

    @routes.delete("/documents")
    def remove(document: str) -> results.ProjectState:
        return without_paths(project.remove(document))

    @routes.get("/download")
    def download(document: str, format: str | None = None) -> Response:
        """`format` is normalised (the text in modern spelling) or one of `varkit convert`."""
        return _download(*project.export(document, format))

    @routes.get("/words")
    def words(document: str, offset: Offset = 0, limit: Limit = 1000) -> results.WordPage:
        return project.words(document, offset, limit)

    @routes.get("/choices")
    def choices(document: str, start: int, end: int) -> results.WordChoices:
        return project.choices(document, start, end)

    @routes.post("/edit", responses={409: {"description": "The word has changed since it was seen."}})
    def edit(edit: varkit.Edit) -> results.ProjectState:
        return without_paths(project.edit(edit))

    @routes.post("/undo")
    def undo(revision: Revision = None) -> results.ProjectState:
        return without_paths(project.undo(revision))

    @routes.post("/redo")
    def redo(revision: Revision = None) -> results.ProjectState:
        return without_paths(project.redo(revision))

    @routes.get("/search")
    def search(query: Search, offset: Offset = 0, limit: Limit = 100) -> results.WordPage:
        return project.search(query, offset, limit)

    @routes.post("/bulk/preview")
    def preview(correction: CorrectionRequest) -> results.Preview:
        return project.preview(correction.query, **correction.values())

    @routes.post("/bulk")
    def correct(correction: CorrectionRequest) -> results.ProjectState:
        return without_paths(project.correct(correction.query, correction.revision, **correction.values()))

    @routes.get("/queue")
    def queue(layer: str = "norm", offset: Offset = 0, limit: Limit = 50, document: str = "") -> results.GroupPage:
        return project.queue(layer, offset, limit, document)

    @routes.post("/queue/accept")
    def accept(asked: AcceptRequest) -> results.ProjectState:
        return without_paths(project.accept(**vars(asked)))

    @routes.get("/variants")
    def variants(kind: str = "variants", form: str = "", offset: Offset = 0, limit: Limit = 100) -> results.GroupPage:
        return project.variants(kind, form, offset, limit)

    @routes.get("/values")
    def values(layer: str, limit: Limit = 2000) -> list[str]:
        return project.values(layer, limit)

    @routes.get("/threshold")
    def threshold_curve() -> results.ThresholdCurve:
        return project.threshold_curve()

    @routes.put("/threshold")
    def set_threshold(threshold: Annotated[float, Body(embed=True)]) -> results.ProjectState:
        return without_paths(project.set_threshold(threshold))

    @routes.get("/history")
    def history(offset: Offset = 0, limit: Limit = 100) -> list[results.LoggedStep]:
        return project.history(offset, limit)

    @routes.get("/misfits")
    def misfits(offset: Offset = 0, limit: Limit = 100) -> list[dict[str, Any]]:
        """Decisions whose word is no longer there, with the fields of the log."""
        return [decision.to_dict() for decision in project.misfits()[offset : offset + limit]]

    @routes.get("/log")
    def export_log() -> Response:
        return _download(f"{project.state().name}.decisions.jsonl", project.export_log().encode())

    @routes.post("/log")
    def import_log(file: UploadFile) -> results.ProjectState:
        return without_paths(project.import_log(varkit.Upload(file.filename or "", file.file.read())))

    return routes


def _download(name: str, content: bytes) -> Response:
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)

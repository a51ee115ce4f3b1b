"""The routes of the project under review."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, Form, HTTPException, Query, Response, UploadFile
from pydantic import Field

import varkit
from varkit.review import results as r
from varkit.review.models import ModelChoice
from varkit.server.jobs import Job, Jobs
from varkit.server.offer import Offer, OfferedModel

MAX_OFFSET, MAX_LISTED = 1 << 31, 5000
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET)]
Limit = Annotated[int, Query(ge=1, le=MAX_LISTED)]
Search = Annotated[varkit.Query, Depends()]
Revision = Annotated[str | None, Body(embed=True)]


@dataclass(frozen=True)
class Correction:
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
class Acceptance:
    """`count` groups from `offset`, of the queue that had this `revision`."""

    count: Annotated[int, Field(ge=1, le=MAX_LISTED)]
    layer: str = "norm"
    offset: Annotated[int, Field(ge=0, le=MAX_OFFSET)] = 0
    document: str = ""
    revision: str | None = None


def project_routes(project: varkit.Project, offer: Offer, jobs: Jobs) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["project"])

    def shown(state: r.ProjectState) -> r.ProjectState:
        """With a model file's name, and not its path."""
        return replace(state, models=ModelChoice(*(Path(name).name for name in vars(state.models).values())))

    @routes.get("/project")
    def state() -> r.ProjectState:
        return shown(project.state())

    @routes.get("/models")
    def models() -> list[OfferedModel]:
        return offer.models()

    @routes.put("/project/models", status_code=202)
    def use_models(choice: ModelChoice) -> Job:
        """Reads every text anew with these models, and replays the decisions."""
        sources = list(map(offer.source, vars(choice).values(), ("normaliser", "tagger", "pipeline", "lexicon")))
        return jobs.start(lambda: project.use(*sources))

    @routes.post("/project/train", status_code=202)
    def train(kind: Annotated[str, Body(embed=True)]) -> Job:
        """A normaliser or a tagger, from the decisions."""
        return jobs.start(lambda: [project.train(kind)])

    @routes.get("/project/model")
    def download_model(name: str) -> Response:
        return _download(f"{name}.varkit", project.export_model(name))

    @routes.get("/jobs/{id}")
    def job(id: str) -> Job:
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
    ) -> Job:
        """Up to 100 MB. Pages that come together make one text. A name that the project has is a conflict, unless
        `replace` is true."""
        uploads = [varkit.Upload(file.filename or "", file.file.read(), format, reading, encoding) for file in files]
        return jobs.start(lambda: project.add(uploads, replace=replace))

    @routes.get("/documents")
    def documents() -> list[r.DocumentSummary]:
        return project.documents()

    @routes.delete("/documents")
    def remove(document: str) -> r.ProjectState:
        return shown(project.remove(document))

    @routes.get("/download")
    def download(document: str, format: str | None = None) -> Response:
        """`format` is normalised (the text in modern spelling) or one of `varkit convert`."""
        return _download(*project.export(document, format))

    @routes.get("/words")
    def words(document: str, offset: Offset = 0, limit: Limit = 1000) -> r.Found:
        return project.words(document, offset, limit)

    @routes.get("/choices")
    def choices(document: str, start: int, end: int) -> r.Choices:
        return project.choices(document, start, end)

    @routes.post("/edit", responses={409: {"description": "The word has changed since it was seen."}})
    def edit(edit: varkit.Edit) -> r.ProjectState:
        return shown(project.edit(edit))

    @routes.post("/undo")
    def undo(revision: Revision = None) -> r.ProjectState:
        return shown(project.undo(revision))

    @routes.post("/redo")
    def redo(revision: Revision = None) -> r.ProjectState:
        return shown(project.redo(revision))

    @routes.get("/search")
    def search(query: Search, offset: Offset = 0, limit: Limit = 100) -> r.Found:
        return project.search(query, offset, limit)

    @routes.post("/bulk/preview")
    def preview(correction: Correction) -> r.Preview:
        return project.preview(correction.query, **correction.values())

    @routes.post("/bulk")
    def correct(correction: Correction) -> r.ProjectState:
        return shown(project.correct(correction.query, correction.revision, **correction.values()))

    @routes.get("/queue")
    def queue(layer: str = "norm", offset: Offset = 0, limit: Limit = 50, document: str = "") -> r.Groups:
        return project.queue(layer, offset, limit, document)

    @routes.post("/queue/accept")
    def accept(asked: Acceptance) -> r.ProjectState:
        return shown(project.accept(**vars(asked)))

    @routes.get("/variants")
    def variants(kind: str = "variants", form: str = "", offset: Offset = 0, limit: Limit = 100) -> r.Groups:
        return project.variants(kind, form, offset, limit)

    @routes.get("/values")
    def values(layer: str, limit: Limit = 2000) -> list[str]:
        return project.values(layer, limit)

    @routes.get("/threshold")
    def threshold_curve() -> r.ThresholdCurve:
        return project.threshold_curve()

    @routes.put("/threshold")
    def set_threshold(threshold: Annotated[float, Body(embed=True)]) -> r.ProjectState:
        return shown(project.set_threshold(threshold))

    @routes.get("/history")
    def history(offset: Offset = 0, limit: Limit = 100) -> list[r.LoggedStep]:
        return project.history(offset, limit)

    @routes.get("/misfits")
    def misfits(offset: Offset = 0, limit: Limit = 100) -> list[dict[str, Any]]:
        """Decisions whose word is no longer there, with the fields of the log."""
        return [decision.to_dict() for decision in project.misfits()[offset : offset + limit]]

    @routes.get("/log")
    def export_log() -> Response:
        return _download(f"{project.state().name}.decisions.jsonl", project.export_log().encode())

    @routes.post("/log")
    def import_log(file: UploadFile) -> r.ProjectState:
        return shown(project.import_log(varkit.Upload(file.filename or "", file.file.read())))

    return routes


def _download(name: str, content: bytes) -> Response:
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)

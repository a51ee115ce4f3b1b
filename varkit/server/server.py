"""Putting the page and the routes together, and serving them."""

import mimetypes
import socket
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

import varkit
from varkit import progress
from varkit.errors import InputError, VarkitError
from varkit.report.chart import ASSETS
from varkit.server.guard import RequestGuard
from varkit.server.jobs import JobQueue
from varkit.server.project_routes import project_routes
from varkit.server.registry import ModelRegistry
from varkit.server.service_routes import service_routes

STATIC = Path(__file__).with_name("static")
USUAL_PORT = 8350
# Windows takes these from its registry, where any program may have made one text/plain. No browser uses it then.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def application(
    project: varkit.Project, model_files: Sequence[Path] = (), token: str = "", hosts: Collection[str] = ()
) -> ASGIApp:
    for ending, kind in _MEDIA_TYPES.items():
        mimetypes.add_type(kind, ending)
    # FastAPI's own pages of documentation would load scripts from elsewhere.
    app = FastAPI(title="varkit", version=varkit.__version__, docs_url=None, redoc_url=None)
    registry, jobs = ModelRegistry(project, model_files), JobQueue()
    app.include_router(project_routes(project, registry, jobs))
    app.include_router(service_routes(registry))

    @app.exception_handler(VarkitError)
    def refused(_: Request, error: VarkitError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409 if isinstance(error, varkit.ConflictError) else 400)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = (f"{'.'.join(map(str, one['loc'][1:]))}: {one['msg']}" for one in error.errors()[:3])
        return JSONResponse({"detail": "; ".join(causes).encode(errors="replace").decode()}, 422)

    @app.get("/junicode.woff2", include_in_schema=False)
    def font() -> FileResponse:
        return FileResponse(ASSETS / "junicode.woff2", headers={"cache-control": "max-age=86400"})

    app.mount("/", StaticFiles(directory=STATIC, html=True))
    jobs.start(project.warm_up)
    return RequestGuard(app, token, hosts)


def open_socket(host: str, port: int | None) -> socket.socket:
    """Without a port: the usual one, or else any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Give another --port or --host."
        ) from None


def serve(app: ASGIApp, listener: socket.socket) -> None:
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=3
    )
    progress.listener.set(None)  # the page shows progress, and not the terminal
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

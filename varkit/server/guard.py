"""ASGI middleware: checks of host, origin and token, limits on a request's size, and security headers."""

import ipaddress
import secrets
import socket
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 100_000_000
MAX_JSON_BYTES = 10_000_000
UPLOADS = ("/api/documents", "/api/log")
COOKIE = "varkit-token"
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; "
    "object-src 'none'; frame-ancestors 'self'; form-action 'self'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    return host == "localhost" or ((address := _address(host)) is not None and address.is_loopback)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class RequestGuard:
    """Against DNS rebinding the Host must be a known one, and against cross-site request forgery any Origin must be
    that Host."""

    def __init__(self, app: ASGIApp, token: str = "", hosts: Collection[str] = ()) -> None:
        self.app, self.token = app, token
        self.hosts = {name.lower() for name in [*hosts, *[socket.gethostname()] * bool(token)]}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        limit, received = MAX_UPLOAD_BYTES if scope["path"] in UPLOADS else MAX_JSON_BYTES, 0

        async def bounded() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise HTTPException(413, _too_large(limit))
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._answer(HTTPConnection(scope), limit) or self.app)(scope, bounded, with_headers)

    def _answer(self, request: HTTPConnection, limit: int) -> Response | None:
        """Unless the request may go on."""
        headers, host = request.headers, request.headers.get("host", "").lower()
        if not self._is_known(host):
            return _refusal(
                400, "This server does not go by that name. Use its address, or start it with --allow-host."
            )
        is_root = request.scope["path"] == "/"
        is_opening = is_root and request.scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_opening
        if is_foreign or headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return _refusal(403, "Requests from other sites are refused.")
        cookie = f"{COOKIE}-{host.rpartition(':')[2] if host[-1].isdigit() else ''}"  # cookies know no ports
        if self.token and is_root and self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return response
        offered = headers.get("authorization", "").removeprefix("Bearer "), request.cookies.get(cookie, "")
        if self.token and not any(map(self._is_token, offered)):
            return _refusal(401, "Open the address that `varkit review` printed, or send its token as a Bearer.")
        if (length := headers.get("content-length", "0")).isdecimal() and int(length) > limit:
            return _refusal(413, _too_large(limit))
        return None

    def _is_known(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return "@" not in host and (is_loopback(name) or name in self.hosts or bool(self.token and _address(name)))

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), self.token.encode())


def _too_large(limit: int) -> str:
    return f"This request may have {limit // 1_000_000} MB at most. Split the text, or use the command line."


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)

"""`varkit review`."""

import re
import sys
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option

import varkit
from varkit.errors import UsageError

MIN_TOKEN = 16
_TOKEN = "A secret that every request must have. One is made up for any address but loopback."


def review(
    project: Annotated[Path, Argument(metavar="PROJECT", help="The project's file, which is made if it is new.")],
    port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="N", help="Listen on this port.  [default: 8350, or any that is free]"),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    models: Annotated[
        list[Path] | None, Option("--model", "-m", metavar="FILE", help="Offer this model file too. Repeatable.")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Listen at this address.")] = "127.0.0.1",
    token: Annotated[str, Option(metavar="SECRET", envvar="VARKIT_TOKEN", help=_TOKEN, show_default=False)] = "",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A further name of this server. Repeatable.")
    ] = None,
) -> None:
    """Correct normal forms, tags and lemmas in the browser."""
    import secrets  # no other command should wait for these
    import socket
    import webbrowser

    from varkit.server.guard import is_loopback
    from varkit.server.server import application, open_socket, serve

    if token and not re.fullmatch(rf"[\w.~-]{{{MIN_TOKEN},}}", token, re.ASCII):
        raise UsageError(f"--token needs {MIN_TOKEN} or more letters and digits.")
    if allow_host or not is_loopback(host):
        token = token or secrets.token_urlsafe(24)
    for model in models or ():
        varkit.describe_model(model)
    with open_socket(host, port) as listener, varkit.Project(project) as opened:
        app = application(opened, models or (), token, [host, *(allow_host or ())])
        name = socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listener.getsockname()[1]}/" + f"?token={token}" * bool(token)
        message = f"Reviewing {project} at {address}\nEvery decision is saved at once. Ctrl+C stops."
        print(message, file=sys.stderr, flush=True)
        if not no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve(app, listener)

"""Starting the server, for a model file or for the workbench."""

import gc
import secrets
import socket
from pathlib import Path
from threading import Event
from types import FrameType
from urllib.parse import quote

import uvicorn

from ..base import progress
from ..base.errors import TextmineError
from ..recipe.registry import Registry
from .api.annif import create_annif
from .api.rest import create_api
from .guard import Guard, is_loopback
from .watching import Watched

_TOKEN_BYTES = 18
_SHUTDOWN_SECONDS = 5
"""Requests under way get so long to end. One that was half sent never would."""


def serve(
    file: Path | None, host: str, port: int, token: str | None, project: str, plugins: list[Path]
) -> None:
    """With no file, the workbench starts on its first screen."""
    if not token and not is_loopback(host):
        raise TextmineError(
            f"Other machines could reach {host}. Give a secret with --token or TEXTMINE_TOKEN."
        )
    if file is None or file.suffix.lower() in (".yaml", ".yml"):
        _serve_workbench(file, host, port, token or secrets.token_urlsafe(_TOKEN_BYTES), project)
        return
    watched = Watched(file, Registry(plugins))
    app = create_api(lambda: watched.pipeline, lambda: watched.problem)
    app.mount("/v1", create_annif(lambda: watched.pipeline, project))
    listener, address = _listen(host, port)
    print(f"The API is at {address}, and described at {address}openapi.json")
    print(f"For Annif's clients it is at {address}v1/, as the project {project}", flush=True)
    _run(Guard(app, token), listener)


def _serve_workbench(recipe: Path | None, host: str, port: int, token: str, project: str) -> None:
    from .workbench.desk import Desk
    from .workbench.routes import create_app
    from .workbench.session import Workbench

    desk = Desk(recipe.parent if recipe else Path.cwd())
    if recipe:
        with progress.shown():
            desk.open(Workbench(recipe))
    app = create_app(desk, token, project)
    listener, address = _listen(host, port)
    print(f"The workbench is at {address}?token={quote(token, safe='')}", flush=True)
    try:
        _run(app, listener, desk.closing)
    finally:
        desk.intake.clear()


def _listen(host: str, port: int) -> tuple[socket.socket, str]:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise TextmineError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = f"[{host}]" if ":" in host else host
    return listener, f"http://{name}:{listener.getsockname()[1]}/"


def _run(app: Guard, listener: socket.socket, closing: Event | None = None) -> None:
    """`closing` tells the requests that are waiting to end, so that the server can."""

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            if closing:
                closing.set()
            super().handle_exit(sig, frame)

    gc.freeze()
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    Server(config).run([listener])

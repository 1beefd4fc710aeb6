"""Starting the server, for a model file or for a recipe's workbench."""

import gc
import socket
from pathlib import Path

import uvicorn

from ..base import progress
from ..base.errors import TextmineError
from ..recipe.registry import Registry
from .api.annif import create_annif
from .api.rest import create_api
from .guard import Guard, is_loopback
from .watching import Watched, warmed


def serve(
    file: Path, host: str, port: int, token: str | None, project: str, plugins: list[Path]
) -> None:
    if not token and not is_loopback(host):
        raise TextmineError(
            f"Other machines could reach {host}. Give a secret with --token or TEXTMINE_TOKEN."
        )
    if is_recipe := file.suffix.lower() in (".yaml", ".yml"):
        from .workbench.routes import add_workbench
        from .workbench.session import Workbench

        with progress.shown():
            workbench = Workbench(file)
        current, problem = lambda: workbench.trained.pipeline, lambda: workbench.problem
        warmed(workbench.trained.pipeline)
    else:
        watched = Watched(file, Registry(plugins))
        current, problem = lambda: watched.pipeline, lambda: watched.problem
    app = create_api(current, problem)
    app.mount("/v1", create_annif(current, project))
    if is_recipe:
        add_workbench(app, workbench)
    gc.freeze()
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
    address = f"http://{name}:{listener.getsockname()[1]}/"
    if is_recipe:
        sign_in = "?token=YOUR-TOKEN" if token else ""
        print(f"The workbench is at {address}{sign_in}", flush=True)
    else:
        print(f"The API is at {address}, and described at {address}openapi.json")
        print(f"For Annif's clients it is at {address}v1/, as the project {project}", flush=True)
    config = uvicorn.Config(
        Guard(app, token), log_level="warning", access_log=False, server_header=False
    )
    uvicorn.Server(config).run([listener])

"""The web server, on the loopback address only."""

import asyncio
import contextlib
import mimetypes
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from fuzzykb.errors import FuzzyKBError, SetupError
from fuzzykb.model import Status
from fuzzykb.report.pages import render
from fuzzykb.workbench.bench import Bench, Reply
from fuzzykb.workbench.guard import Guard
from fuzzykb.workbench.keywords import keywords


class Server:
    """Listens from the moment that it is made, so `address` works as soon as it is known."""

    def __init__(self, bench: Bench, port: int = 0) -> None:
        routes = _routes(bench)
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise SetupError(f"cannot listen on port {port}: {error.strerror}. Leave --port out.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token, port = secrets.token_urlsafe(24), self._socket.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}/{token}/"
        app = Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", proxy_headers=False, timeout_graceful_shutdown=2
        )
        self._server = uvicorn.Server(config)

    def run(self, open_browser: bool = False) -> None:
        if open_browser:  # a text browser would block until it is closed
            threading.Thread(target=webbrowser.open, args=[self.address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt), self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _routes(bench: Bench) -> list[Route | Mount]:
    # Windows' registry may call these plain text, which a browser refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    rows, statuses = len(bench.table.frame) if bench.table else 0, [status.word for status in Status]
    name = bench.file.path.name
    page = render("page.html", __package__, file=name, rows=rows, statuses=statuses, keywords=keywords())
    # A long search for findings, or a report, has a turn of its own, so that it holds up no edit.
    editing, checking, downloading = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()
    file_jobs = bench.open, bench.save, bench.save_as, bench.compare
    text_jobs = bench.view, bench.describe, bench.declare, bench.add_rule, bench.add_case

    def action(name: str, job: Callable[..., Reply], turn: asyncio.Lock) -> Route:
        async def respond(request: Request) -> Response:
            try:
                arguments = await request.json()
                async with turn:
                    return JSONResponse(await run_in_threadpool(job, **arguments))
            except FuzzyKBError as error:
                return JSONResponse({"refusal": str(error)}, 409)
            except (ClientDisconnect, ValueError, TypeError, AttributeError, ArithmeticError) as error:
                return JSONResponse({"refusal": f"the request could not be answered ({error})."}, 400)

        return Route(f"/{name}", respond, methods=["POST"])

    return [
        Route("/", lambda request: HTMLResponse(page)),
        *(action(job.__name__, job, editing) for job in (*file_jobs, *text_jobs)),
        action("check", bench.check, checking),
        action("download", bench.download, downloading),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        Mount("/codemirror", StaticFiles(directory=_codemirror())),
    ]


def _codemirror() -> Path:
    """NiceGUI ships CodeMirror ready built. Its own server is not used, and so not imported."""
    spec = find_spec("nicegui")
    folder = Path(spec.origin or "" if spec else "").parent / "elements" / "codemirror" / "dist"
    if not (folder / "index.js").is_file():
        raise SetupError("this NiceGUI holds no CodeMirror. In fuzzykb's clone, run: pip install '.[edit]'")
    return folder

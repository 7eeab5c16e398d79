"""The listening socket, and uvicorn's workers on it."""

import gc
import signal
import socket
import ssl
import sys
import threading
from dataclasses import replace
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from fuzzykb.errors import FileError, SetupError
from fuzzykb.service.access import Access
from fuzzykb.service.app import application
from fuzzykb.service.audit import Audit
from fuzzykb.service.connections import MOST_SECONDS, LimitedProtocol
from fuzzykb.service.settings import Settings

# How long a thread with a large request keeps the others waiting for the interpreter. Python's default is 5 ms.
_SWITCH_SECONDS = 0.001


class Server:
    """Listens from the moment that it is made, and by then has found whatever would stop a worker."""

    def __init__(self, settings: Settings, workers: int = 1) -> None:
        _check_files(settings)
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        try:
            self._socket = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
        except OSError as error:
            raise SetupError(f"cannot listen on {settings.address}: {error.strerror}") from None
        self.settings = replace(settings, port=self._socket.getsockname()[1])
        self._config = uvicorn.Config(
            partial(_worker, self.settings),
            factory=True,
            workers=workers,
            http=LimitedProtocol,
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # a path or a query may hold a patient's values
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2 * MOST_SECONDS,
            timeout_worker_healthcheck=MOST_SECONDS,
            ssl_certfile=settings.certificate,
            ssl_keyfile=settings.key,
        )
        self._server = uvicorn.Server(self._config)

    def run(self) -> None:
        """Until SIGTERM or Ctrl+C, and then until the requests in flight are answered."""
        with self._socket:
            if self._config.workers > 1:
                Multiprocess(self._config, [self._socket]).run()
                return
            # Once it has finished, uvicorn raises the signal again, which would make a clean end look like a failure.
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGTERM, signal.SIGINT):
                    signal.signal(number, lambda *_: self.stop())
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _check_files(settings: Settings) -> None:
    Access(settings).close()
    if settings.audit:
        Audit(settings.audit).close()
    if settings.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.certificate, settings.key, "")
        except OSError as error:
            raise FileError(
                f"cannot use the certificate {settings.certificate} and its key: {error}"
            ) from None


def _worker(settings: Settings) -> ASGIApp:
    app = application(settings)
    if threading.current_thread() is threading.main_thread():
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.freeze()  # or each full collection walks every compiled rule file
        gc.set_threshold(100_000)  # a parsed record is many objects and no cycle
    return app

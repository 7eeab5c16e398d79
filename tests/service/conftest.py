"""Real servers on loopback, each in a thread."""

import json
import os
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from http.client import HTTPConnection
from typing import Any, NamedTuple

import pytest

import fuzzykb
from fuzzykb.service import require_extra
from fuzzykb.service.settings import Settings

load = cache(fuzzykb.load)


@pytest.fixture(scope="session", autouse=True)
def _extra():
    try:
        require_extra()
    except fuzzykb.FuzzyKBError as error:
        (pytest.fail if os.environ.get("FUZZYKB_TEST_SERVICE") else pytest.skip)(str(error))


class Reply(NamedTuple):
    status: int
    headers: Any
    body: Any

    @property
    def error(self):
        return self.status, self.body["error"]["code"], self.body["error"]["place"]


class Client(NamedTuple):
    port: int

    def __call__(self, path, body=None, method=None, **headers):
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, data, headers)
            reply = connection.getresponse()
            text, is_json = reply.read().decode(), reply.headers["content-type"] == "application/json"
            return Reply(reply.status, reply.headers, json.loads(text) if is_json else text)


@contextmanager
def running(*names, files=None, **settings):
    from fuzzykb.service.server import Server

    server = Server(Settings({name: load(name) for name in names} | (files or {}), **settings))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield Client(server.settings.port)
    finally:
        server.stop()
        thread.join()


@pytest.fixture(scope="session")
def ask(_extra):
    with running("news2", "ckd_epi", "cha2ds2_vasc", "gestational_age", "wpbc") as client:
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *names, **settings: stack.enter_context(running(*names, **settings))


@pytest.fixture
def client_of():
    return Client

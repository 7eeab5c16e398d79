import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from uuid import uuid4

import pytest

import fuzzykb
from fuzzykb.service.rest import Rest

PREDICT, MAN = "/rules/ckd_epi/predict", {"age": 50, "sex": "male", "creatinine": 1.2345}
ISSUER, URL = "https://ehr.example.org", "https://cds.example.org/api"


def begun(port, length):
    """A connection whose request the service has started to read."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    head = f"POST {PREDICT} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode())
    return connection, connection.recv(4096)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost", 200),
        ("[::1]:80", 200),
        ("LOCALHOST:1", 200),
        ("example.org", 400),
        ("localhost.example.org", 400),
    ],
)
def test_the_host_is_checked(ask, host, status):
    assert ask("/rules", Host=host).status == status


def test_a_token_guards_every_route_but_health(serve):
    ask = serve("ckd_epi", token="sesame")
    assert ask("/health").status == 200
    for path in ("/rules", "/rules/ckd_epi", "/openapi.json", "/cds-services", PREDICT, "/health/../rules"):
        for header in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Basic sesame"}):
            reply = ask(path, **header)
            assert (reply.error, reply.headers["X-Rules-Hash"]) == (
                (401, "unauthorized", "Authorization"),
                None,
            )
    assert ask(PREDICT, MAN, Authorization="bearer sesame").status == 200


def test_cors_is_off_unless_origins_are_named(ask, serve):
    def allowed(client, origin):
        wish = {"Access_Control_Request_Method": "POST", "Access_Control_Request_Headers": "authorization"}
        return client(PREDICT, method="OPTIONS", Origin=origin, **wish).headers["Access-Control-Allow-Origin"]

    named = serve("ckd_epi", origins=(ISSUER,), token="sesame")
    assert [allowed(ask, ISSUER), allowed(named, "https://example.org"), allowed(named, ISSUER)] == [
        None,
        None,
        ISSUER,
    ]


@pytest.mark.filterwarnings("ignore:Passing a key")
def test_a_signed_token_works_once_for_its_own_route(serve, tmp_path):
    import jwt
    from cryptography.hazmat.primitives.asymmetric import ec

    key, other = (ec.generate_private_key(ec.SECP384R1()) for _ in range(2))
    public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "1"}
    issuers = {ISSUER: json.dumps({"keys": [public]}).encode()}
    ask, twin = (
        serve("ckd_epi", issuers=issuers, urls=(URL,), used_tokens=str(tmp_path / "used")) for _ in range(2)
    )
    now = int(time.time())

    def token(key=key, algorithm="ES384", kid="1", **changes):
        claims = {
            "iss": ISSUER,
            "aud": f"{URL}/cds-services",
            "iat": now,
            "exp": now + 300,
            "jti": str(uuid4()),
        }
        claims = {name: value for name, value in (claims | changes).items() if value is not None}
        return "Bearer " + jwt.encode(claims, key, algorithm, {"kid": kid})

    good = token()
    statuses = [
        own("/cds-services", Authorization=good, Host="cds.example.org").status for own in (ask, ask, twin)
    ]
    assert statuses == [200, 401, 401]
    for bad in (
        token(other),
        token(None, "none"),
        token("s" * 48, "HS384"),
        token(kid="2"),
        token(iss="https://example.org"),
        token(aud=f"{URL}/cds-services/ckd_epi"),
        token(exp=now - 60),
        token(exp=now + 86_400),
        token(iat=now + 200),
        *(token(**{claim: None}) for claim in ("iss", "aud", "exp", "iat", "jti")),
        "Bearer a.b.c",
    ):
        assert ask("/cds-services", Authorization=bad).status == 401


FAILING = 'input x\noutput y = x\ncase "one": x = 1\n  expect y = 2\n'


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["failing.rules"], 'fails 1 case: "one"'),
        (["ckd_epi", "ckd_epi"], "would both be served"),
        (["ckd_epi", "--origin", "*"], "is no origin"),
        (["ckd_epi", "--url", "cds.example.org"], "is no URL"),
        (["ckd_epi", "--trust", f"{ISSUER}=failing.rules"], "must be a JWK Set"),
        (["ckd_epi", "--certificate", "failing.rules"], "cannot use the certificate"),
        (["ckd_epi", "--audit", "no/audit.jsonl"], "cannot write"),
        (["ckd_epi", "--as-of", "noon"], "is no time"),
    ],
)
def test_it_refuses_to_start(run, tmp_path, arguments, words):
    (tmp_path / "failing.rules").write_text(FAILING)
    assert words in run("serve", *arguments, "--port", 0, code=2).stderr


def test_settings_that_would_leave_it_open_are_refused():
    from fuzzykb.service.settings import Settings

    for host in ("0.0.0.0", "::", "", "cds.example.org"):
        with pytest.raises(fuzzykb.FuzzyKBError, match="Set FUZZYKB_TOKEN"):
            Settings({}, host=host)
    with pytest.raises(fuzzykb.FuzzyKBError, match="FUZZYKB_TOKEN must"):
        Settings({}, token="")


def test_sizes_are_limited(ask):
    connection, reply = begun(ask.port, 16_000_001)
    connection.close()
    assert reply.startswith(b"HTTP/1.1 413")
    assert ask(PREDICT, iter([b" " * 1_000_000] * 17)).error == (413, "too_large", "")
    with socket.create_connection(("127.0.0.1", ask.port), timeout=60) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nX: " + b"x" * 64_000)
        assert connection.recv(4096).startswith(b"HTTP/1.1 431")


def test_a_slow_client_stalls_nobody_and_is_dropped(ask, monkeypatch):
    connection, _ = begun(ask.port, 100)
    with connection:
        assert ask(PREDICT, MAN).status == 200
        monkeypatch.setattr("fuzzykb.service.connections.MOST_SECONDS", 1)
        assert connection.recv(4096).startswith(b"HTTP/1.1 408")


def test_long_requests_stall_nobody(ask, monkeypatch):
    started, finish, original = threading.Event(), threading.Event(), Rest._from_list
    monkeypatch.setattr(
        Rest, "_from_list", lambda *given: (started.set(), finish.wait(60), original(*given))[-1]
    )
    threads = [threading.Thread(target=ask, args=[PREDICT, [MAN] * 100]) for _ in range(6)]
    for thread in threads:
        thread.start()
    started.wait(60)
    statuses = [ask(path, MAN).status for path in (PREDICT, "/rules/ckd_epi/explain")]
    assert all(thread.is_alive() for thread in threads)
    finish.set()
    for thread in threads:
        thread.join()
    assert statuses == [200, 200]


def test_a_fault_is_logged_without_its_values(ask, monkeypatch, caplog):
    monkeypatch.setattr(fuzzykb.KnowledgeBase, "predict_one", lambda self, patient, **flags: {}[str(patient)])
    assert ask(PREDICT, MAN).error == (500, "internal", "")
    assert "KeyError" in caplog.text
    assert "1.2345" not in caplog.text


def test_nothing_is_answered_that_cannot_be_audited(serve, tmp_path, monkeypatch):
    ask = serve("ckd_epi", audit=str(tmp_path / "audit"))
    assert ask(PREDICT, MAN).status == 200
    monkeypatch.setattr(os, "fsync", lambda number: os.close(-1))
    assert ask(PREDICT, MAN).error == (503, "not_audited", "")


@contextmanager
def process(*arguments, **environment):
    command = [sys.executable, "-m", "fuzzykb", "serve", "ckd_epi", "--port", "0", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as server:
        try:
            yield server, int(server.stdout.readline().rpartition(":")[2])
        finally:
            server.terminate()


def test_the_audit_survives_a_crash_and_holds_no_values(tmp_path, client_of):
    audit = tmp_path / "audit.jsonl"
    audit.write_text('{"half a li')
    with process("--audit", audit, FUZZYKB_TOKEN="sesame") as (server, port):
        for path, token in ((PREDICT, "sesame"), ("/1.2345?creatinine=1.2345", "sesame"), (PREDICT, "guess")):
            client_of(port)(path, MAN, Authorization=f"Bearer {token}")
        server.kill()
        log = server.stdout.read()
    lines = list(map(json.loads, audit.read_text().splitlines()[1:]))
    assert [(own["caller"], own["http_status"], own.get("status"), own["hash"]) for own in lines] == [
        ("token", 200, "ok", fuzzykb.load("ckd_epi").identity.hash),
        ("token", 404, None, None),
        (None, 401, None, None),
    ]
    assert not any(secret in audit.read_text() + log for secret in ("1.2345", "male", "sesame"))


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_what_is_in_flight(workers):
    body = json.dumps(MAN).encode()
    with process("--workers", workers) as (server, port):
        connection, _ = begun(port, len(body))
        server.send_signal(signal.SIGTERM)
        time.sleep(1)
        with connection, connection.makefile("rb") as reply:
            connection.sendall(body)
            assert b'"status":"ok"' in reply.read()
        assert server.wait(60) == 0

"""The service under wrk on loopback, in requests for each CPU second of the server. It reads Linux's /proc.

    python benchmarks/service.py [--record BUNDLE.json] [--hold SECONDS]

It needs wrk, fastapi and zen-engine. The peers run on the same uvicorn, and are sent the same patient.
"""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

from one_patient import zen

PATH, CONNECTIONS, ROUNDS, SECONDS = "/rules/news2/predict", 64, 7, 3
SIGNS = {"respiration": 22, "SpO2": 95, "systolic": 105, "pulse": 115, "temperature": 37}
PATIENT = SIGNS | {"age": 50, "pregnant": "no", "scale": 1, "breathing": "air", "consciousness": "alert"}
SERVE = [sys.executable, "-m", "fuzzykb", "serve", "news2", "ckd_epi", "--port", "0"]
AS_OF = "2020-03-05T12:00:00Z"


def peer(name: str) -> Any:
    if name == "empty":
        from starlette.applications import Starlette
        from starlette.responses import JSONResponse
        from starlette.routing import Route

        async def nothing(request: Any) -> Any:
            return JSONResponse({})

        return Starlette(routes=[Route(PATH, nothing, methods=["POST"])])
    from fastapi import FastAPI

    app, total = FastAPI(), zen()[0]

    @app.post(PATH)
    async def answer(patient: dict[str, Any]) -> dict[str, float]:
        return {"total": total(patient)}

    return app


def run_peer(name: str) -> None:
    import uvicorn

    listening = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listening.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(peer(name), log_level="error", access_log=False)).run([listening])


@contextmanager
def started(command: list[str]) -> Iterator[tuple[int, str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.pid, server.stdout.readline().strip()
        finally:
            server.terminate()


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


@contextmanager
def wrk(url: str, body: Any, seconds: int) -> Iterator[subprocess.Popen[str]]:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f'wrk.method = "POST"\nwrk.body = [[{json.dumps(body)}]]\n')
        script.write('wrk.headers["Content-Type"] = "application/json"\n')
        script.flush()
        command = [
            "wrk",
            "-t1",
            f"-c{CONNECTIONS}",
            f"-d{seconds}s",
            "--latency",
            "--timeout=30s",
            "-s",
            script.name,
            url + PATH,
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
            yield load


def requests_in(report: str) -> int:
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return int(re.search(r"(\d+) requests in", report)[1])


def compare() -> None:
    own = [sys.executable, __file__, "--peer"]
    servers = {
        "fuzzykb": (SERVE, PATIENT),
        "an empty Starlette route": ([*own, "empty"], PATIENT),
        "FastAPI with zen-engine": ([*own, "zen"], SIGNS | {"oxygen": 0, "confused": 0}),
    }
    rates: dict[str, list[float]] = {name: [] for name in servers}
    with ExitStack() as stack:
        running = {name: stack.enter_context(started(command)) for name, (command, _) in servers.items()}
        for name, (_, url) in running.items():
            request = Request(
                url + PATH, json.dumps(servers[name][1]).encode(), {"Content-Type": "application/json"}
            )
            assert json.load(urlopen(request)).get("total") == (None if "empty" in name else 6)
        for _ in range(ROUNDS):
            for name, (pid, url) in running.items():
                before = cpu_seconds(pid)
                with wrk(url, servers[name][1], SECONDS) as load:
                    rates[name].append(requests_in(load.stdout.read()) / (cpu_seconds(pid) - before))
    print("| server | requests a CPU second | fuzzykb's ratio |\n|---|---|---|")
    for name, found in rates.items():
        print(f"| {name} | {median(found):,.0f} | {median(rates['fuzzykb']) / median(found):.2f}x |")


def card(record: Path, times: int = 50) -> None:
    """The whole record comes as one search's result, which is more than any template asks for."""
    bundle = json.loads(record.read_bytes())
    patient = bundle["entry"][0]["resource"]
    with started([*SERVE, "--as-of", AS_OF]) as (pid, url):
        for service in json.load(urlopen(f"{url}/cds-services"))["services"]:
            keys = list(service["prefetch"])
            prefetch = dict.fromkeys(keys) | {"patient": patient, keys[-1]: bundle}
            request = {"hook": "patient-view", "hookInstance": "1", "context": {"patientId": patient["id"]}}
            body = json.dumps(request | {"prefetch": prefetch}, separators=(",", ":")).encode()
            assert json.load(urlopen(f"{url}/cds-services/{service['id']}", body))["cards"]
            before = cpu_seconds(pid)
            for _ in range(times):
                urlopen(f"{url}/cds-services/{service['id']}", body).read()
            spent = (cpu_seconds(pid) - before) / times
            print(f"A card of {service['id']} from {len(body) / 1e6:.1f} MB: {spent * 1000:.0f} CPU ms")


def hold(seconds: int) -> None:
    with started(SERVE) as (pid, url), wrk(url, PATIENT, seconds) as load:
        sizes = []
        for _ in range(10):
            time.sleep(seconds / 10)
            sizes.append(f"{megabytes(pid):.1f}")
        report = load.stdout.read()
    print(f"{report}{requests_in(report):,} requests with no error. Memory, in MB: {', '.join(sizes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, metavar="BUNDLE.json", help="time cards, and nothing else")
    parser.add_argument("--hold", type=int, metavar="SECONDS", help="watch the memory, and nothing else")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.peer:
        run_peer(given.peer)
    elif given.record:
        card(given.record)
    elif given.hold:
        hold(given.hold)
    else:
        compare()


if __name__ == "__main__":
    main()

"""Who the server answers. Each test talks only to the server that it started."""

import json
import mimetypes
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from ward import RULES


def send(address, path=None, body=None, **headers):
    place = urlsplit(address)
    connection = HTTPConnection(place.netloc, timeout=60)
    method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
    connection.request(method, place.path if path is None else path, data, headers)
    response = connection.getresponse()
    found = response.status, response.read().decode()
    connection.close()
    return found


def test_it_needs_the_token_its_own_host_and_its_own_origin(serve, file):
    address = serve()
    place = urlsplit(address)
    base, own = place.path, f"http://{place.netloc}"
    assert place.hostname == "127.0.0.1" and len(base) > 32 and base != urlsplit(serve()).path
    assert send(address)[0] == send(address, Host=f"localhost:{place.port}")[0] == 200
    version = json.loads(send(address, base + "open", {}, Origin=own)[1])["version"]
    edit = {"text": RULES + "# new\n", "version": version}
    refused = [
        *(send(address, path) for path in ("/", "/static/main.js", base[:-2] + "/", "/%C3%A9/")),
        send(address, "/wrong/save", edit, Origin=own),
        send(address, Host=f"other.invalid:{place.port}"),
        send(address, Origin="http://other.invalid"),
        send(address, base + "save", edit),
        *(
            send(address, base + "save", edit, Origin=o)
            for o in ("null", "http://127.0.0.1", own + ".invalid")
        ),
    ]
    assert [status for status, _ in refused] == [403] * len(refused)
    assert file.read_text("utf-8") == RULES
    assert send(address, base + "save", edit, Origin=own)[0] == 200


def test_scripts_are_served_as_scripts_whatever_the_system_says(serve):
    mimetypes.add_type("text/plain", ".js")  # as Windows' registry may
    address = serve()
    for script in ("static/main.js", "codemirror/index.js"):
        with build_opener(ProxyHandler({})).open(address + script) as response:
            assert response.headers.get_content_type() == "text/javascript"


def test_it_takes_no_socket(serve):
    address = serve()
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    for path in ("/", urlsplit(address).path):
        assert send(address, path, **upgrade, **{"Sec-WebSocket-Key": "A" * 22 + "=="})[0] == 403


def test_it_serves_no_other_file_and_takes_no_path(serve, file):
    address = serve()
    place, other = urlsplit(address), file.with_name("other.rules")
    for path in ("static/../server.py", "static/%2e%2e/server.py", "codemirror/../codemirror.py", file.name):
        assert send(address, place.path + path)[0] == 404
    for action, body in (("open", {"path": str(other)}), ("view", {"text": 3}), ("save", [])):
        assert send(address, place.path + action, body, Origin=f"http://{place.netloc}")[0] == 400


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
@pytest.mark.parametrize("fault", ["rule broken", "input age"])
def test_the_command_prints_its_address_and_ends_quietly(serve, file, clinic, fault):
    file.write_text(RULES + fault, "utf-8")  # the page is the place to mend it
    clinic.to_csv(data := file.with_suffix(".csv"), index=False)
    command = [sys.executable, "-m", "fuzzykb", "edit", file, "--data", data, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "ward.rules" in send(process.stdout.readline().strip())[1]
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1] and process.returncode == 0


def test_bad_input_exits_with_2(serve, run, file, clinic):
    assert "rulebases news2 -o" in run("edit", "news2", code=2).stderr
    run("edit", "absent.rules", code=2)
    clinic.to_csv("clinic.csv", index=False)
    for option in ("--target=il", "--column=suger=noise", "--unit=suger=g/L"):
        assert "Did you mean" in run("edit", file, "--data", "clinic.csv", option, code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in run("edit", file, "--port", taken.getsockname()[1], code=2).stderr

"""What the checks that run outside Swift share."""

import socket
import subprocess
import sys
import tempfile
import time
import traceback
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import IO, NoReturn

TOKEN = "a-token-for-the-checks"
ENVIRONMENT = {"SEEDBED_TOKEN": TOKEN, "SEEDBED_JWT_SECRET": "a-secret-of-32-bytes-for-the-checks"}


@dataclass
class Answer:
    status: int
    headers: Message
    text: str


@contextmanager
def serve(*arguments: str, log: IO[str] | None = None) -> Iterator[str]:
    """Runs the executable that the script's first argument names, and gives its URL."""
    command = [sys.argv[1], "serve", "--ephemeral", "--port", "0", *arguments]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@contextmanager
def behind_nginx(url: str) -> Iterator[str]:
    """Runs Deploy/nginx.conf in front of a server, and gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as finder:
        address = f"127.0.0.1:{finder.getsockname()[1]}"
    site = (Path(__file__).parent.parent / "Deploy" / "nginx.conf").read_text()
    site = site.replace("127.0.0.1:8080", url.removeprefix("http://")).replace("listen 80", f"listen {address}")
    site = site.replace("/var/lib/nginx/seedbed", "cache")
    folders = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    with tempfile.TemporaryDirectory() as folder:
        settings = "daemon off; master_process off; pid nginx.pid; events {}"
        Path(folder, "nginx.conf").write_text(f"{settings} http {{ access_log off; {folders}\n{site} }}")
        with subprocess.Popen(["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                eventually(Path(folder, "nginx.pid").exists, True)
                yield f"http://{address}"
            finally:
                nginx.terminate()


def request(url: str, method: str = "GET", body: str | None = None, headers: dict[str, str] | None = None) -> Answer:
    """Sends the write token."""
    sent = {"Authorization": f"Bearer {TOKEN}", **(headers or {})}
    try:
        response = urllib.request.urlopen(
            urllib.request.Request(url, body.encode() if body else None, sent, method=method), timeout=30
        )
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return Answer(response.status, response.headers, response.read().decode())


def eventually(read: Callable[[], object], expected: object, seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while (found := read()) != expected:
        assert time.monotonic() < deadline, f"expected {expected!r}, found {found!r}"
        time.sleep(0.05)


def run(tests: Sequence[Callable[..., None]], *arguments: object) -> NoReturn:
    failed = 0
    for test in tests:
        try:
            test(*arguments)
            print(f"ok    {test.__name__}", flush=True)
        except Exception:
            failed += 1
            print(f"FAIL  {test.__name__}\n{traceback.format_exc()}", flush=True)
    print(f"{len(tests) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)

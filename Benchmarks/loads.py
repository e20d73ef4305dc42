"""Puts a server under load for a while, after checking its answer, and measures what that costs it."""

import json
import random
import select
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from math import ceil
from pathlib import Path

from calls import Answer, Call, Connection, connect
from processes import HOST, PATIENCE, require
from samples import Sample, summary

CONNECTIONS = 64


def flood(call: Call, seconds: float, connections: int = CONNECTIONS) -> Sample:
    """Sends random requests of the call through wrk, on many connections."""
    call.answer()
    server = call.server
    with tempfile.TemporaryDirectory(prefix="seedbed-bench-") as folder:
        tokens, paths = Path(folder, "tokens"), Path(folder, "paths")
        tokens.write_text("".join(token + "\n" for token in call.tokens))
        paths.write_text("\n".join(call.spellings or [call.path]))
        # wrk takes only whole seconds, but reports as usual when it is interrupted.
        command = ["timeout", "--foreground", "--preserve-status", "--signal=INT", f"--kill-after={PATIENCE}"]
        command += [str(seconds), "wrk", "-t1", f"-c{connections}", f"-d{ceil(seconds) + 1}s", "--timeout", "30s"]
        command += [f"--header={name}: {value}" for name, value in call.headers.items()]
        command += ["-s", str(Path(__file__).with_name("load.lua"))]
        command += [f"{'https' if server.certificate else 'http'}://{HOST}:{server.port}", "--"]
        command += [call.method, call.body, str(call.numbers[0]), str(call.numbers[-1])]
        command += [str(random.getrandbits(30)), str(tokens), str(paths)]
        before = server.cpu_seconds()
        wrk = subprocess.run(command, capture_output=True, text=True)
        cpu = server.cpu_seconds() - before
    require(wrk.returncode == 0 and not wrk.stderr, f"wrk failed on {server.name}: {wrk.stderr or wrk.stdout}")
    totals = json.loads(wrk.stdout.splitlines()[-1])
    require(totals["requests"] and not any(totals["errors"].values()), f"{server.name}: {call.path}: wrk saw {totals}")
    # This waits behind the requests that wrk abandoned, which would otherwise run into the next measurement.
    call.answer()
    return Sample(totals["requests"], totals["microseconds"] / 1e6, cpu, totals["p99"] / 1e6)


def in_turn(call: Call, seconds: float) -> Sample:
    """Sends requests one at a time and finishes the last, for work so long that wrk would abandon much of it.

    A call with many numbers never repeats one, and ends early if they run out.
    """
    call.answer()
    numbers = list(call.numbers) if len(call.numbers) > 1 else [call.numbers[0]] * 100_000
    random.shuffle(numbers)
    buffer = bytearray(1 << 20)
    latencies = []
    with closing(connect(call.server)) as connection:
        before, start = call.server.cpu_seconds(), time.perf_counter()
        for n in numbers:
            sent = time.perf_counter()
            response = call.send(connection, n)
            while response.readinto(buffer):
                pass
            require(not response.length, f"{call.server.name}: {call.path}: the answer was cut short")
            latencies.append(time.perf_counter() - sent)
            if time.perf_counter() - start >= seconds:
                break
        elapsed, cpu = time.perf_counter() - start, call.server.cpu_seconds() - before
    return replace(summary(latencies, cpu), seconds=elapsed)


def timed(call: Call, connection: HTTPConnection, n: int) -> tuple[float, Answer]:
    """How long request n takes, and its answer, which is checked once the clock has stopped.

    Python takes longer to write a head and to parse one than a quick server takes to answer, so without TLS that is
    left out.
    """
    start = time.perf_counter()
    call.request(connection, n)
    if isinstance(connection, Connection):
        start, connection.sendings = connection.sendings[0], []
        select.select([connection.sock], [], [], PATIENCE)
    arrival = time.perf_counter()
    response = call.response(connection, n)
    parsing = time.perf_counter() - arrival if isinstance(connection, Connection) else 0
    answer = Answer(response.headers, response.read())
    return time.perf_counter() - start - parsing, call.checked(n, answer)


def stepwise(call: Call, seconds: float, before_each: Callable[[], object] = lambda: None) -> Sample:
    """Sends at least one request, one at a time, and checks every answer. Only the requests are timed.

    A call with many numbers never repeats one.
    """
    many = len(call.numbers) > 1
    numbers = random.sample(call.numbers, min(len(call.numbers), 5000)) if many else [call.numbers[0]] * 5000
    latencies = []
    with closing(connect(call.server)) as connection:
        connection.connect()
        before, deadline = call.server.cpu_seconds(), time.perf_counter() + seconds
        for n in numbers:
            before_each()
            latencies.append(timed(call, connection, n)[0])
            if time.perf_counter() >= deadline:
                break
        return summary(latencies, call.server.cpu_seconds() - before)


def saturate(call: Call, seconds: float) -> Sample:
    """Keeps the server's core busy, on so few connections that the requests left unfinished hardly count."""
    probe = stepwise(call, seconds / 25)
    connections = min(int(seconds / 25 * probe.requests / probe.seconds), CONNECTIONS)
    return flood(call, seconds, connections) if connections > 1 else stepwise(call, seconds)

"""A throw-away PostgreSQL on the measured core, and pgbench as the peer that uses it directly."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path

from loads import CONNECTIONS
from processes import PATIENCE, SERVER_CORE, Command, Failure, require
from samples import Sample

SCRIPT = Path(__file__).resolve().parent.parent / "Scripts" / "postgres.sh"

# The least that holds the same records: no change feed, no counts and one index.
TABLE = """CREATE TABLE items (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text);
    INSERT INTO items (body) SELECT repeat('x', 90) FROM generate_series(1, {count})"""
READ = "\\set n random(1, {count})\nSELECT body FROM items WHERE id = :n;\n"
INSERT = "INSERT INTO items (body) VALUES (repeat('x', 90)) RETURNING id;\n"


def output(command: Command, text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=PATIENCE)
    require(done.returncode == 0, f"{command[0]} failed: {done.stderr[-500:]}")
    return done.stdout.strip()


@contextmanager
def cluster() -> Iterator[str]:
    """Gives its URL."""
    with tempfile.TemporaryDirectory(prefix="seedbed-bench-") as folder:
        url = output(["taskset", "-c", str(SERVER_CORE), SCRIPT, "create", folder])
        try:
            yield url
        finally:
            output([SCRIPT, "stop", folder])


def execute(url: str, *statements: str) -> None:
    output(["psql", url, "--set=ON_ERROR_STOP=1", *(f"--command={each}" for each in statements)])


def pgbench(url: str, script: str, seconds: float) -> Sample:
    """Runs prepared statements, on as many connections as wrk has."""
    whole = ceil(seconds)
    report = output(["pgbench", "-n", "-Mprepared", f"-c{CONNECTIONS}", f"-T{whole}", "-f-", url], script)
    if match := re.search(r"^tps = ([\d.]+)", report, re.MULTILINE):
        return Sample(round(float(match[1]) * whole), whole)
    raise Failure(f"pgbench reported no rate: {report}")

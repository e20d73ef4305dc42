"""Starts and stops processes on the measured core, and reads from /proc what they cost."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from samples import Sample

HOST = "127.0.0.1"
CLIENT_CORE, SERVER_CORE = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
PATIENCE = 600  # Seconds that any one step may take.

Command = Sequence[str | Path]


class Failure(Exception):
    """A measurement cannot be trusted, or cannot be made."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Failure(reason)


@dataclass(frozen=True)
class Server:
    name: str
    pid: int
    port: int
    folder: Path
    certificate: Path | None = None

    def cpu_seconds(self) -> float:
        """User and system time of every thread in the server's process group, which includes nginx's worker."""
        ticks = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                fields = stat.read_text().rpartition(")")[2].split()
                if int(fields[2]) == self.pid:
                    ticks += int(fields[11]) + int(fields[12])
        return ticks / os.sysconf("SC_CLK_TCK")

    def resident_mib(self, *, with_store: bool) -> float:
        """Resident memory, with or without the pages mapped from files in the server's data folder."""
        maps = Path(f"/proc/{self.pid}/smaps").read_text()
        regions = re.findall(r"^([0-9a-f]+-.*)\n(?:.*\n)*?Rss: +(\d+)", maps, re.MULTILINE)
        return sum(int(kib) for region, kib in regions if with_store or str(self.folder) not in region) / 1024


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass(frozen=True)
class Child:
    """A started process and what it has printed."""

    process: subprocess.Popen[bytes]
    log: Path
    name: str

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def while_running(self) -> Iterator[None]:
        """Yields about once a millisecond until the process ends."""
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None:
            require(time.monotonic() < deadline, f"{self.name} took more than {PATIENCE} s")
            yield
            time.sleep(0.001)

    def stopped(self) -> Failure:
        return Failure(f"{self.name} stopped with status {self.process.returncode}: {self.output()[-2000:].strip()}")

    def await_port(self, port: int) -> None:
        for _ in self.while_running():
            with suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
                return
        raise self.stopped()

    def await_output(self, pattern: str) -> re.Match[str]:
        for _ in self.while_running():
            if match := re.search(pattern, self.output()):
                return match
        raise self.stopped()


@contextmanager
def started(command: Command, variables: Mapping[str, str] | None = None, pinned: bool = True) -> Iterator[Child]:
    """Runs a command on the measured core or on both, in a process group that is stopped on the way out."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SEEDBED_")}
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            ["taskset", "-c", str(SERVER_CORE) if pinned else f"{SERVER_CORE},{CLIENT_CORE}", *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**inherited, **(variables or {})},
            start_new_session=True,
        )
        try:
            yield Child(process, Path(log.name), Path(command[0]).name)
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def run(command: Command) -> Sample:
    """Runs a command to its end. The peak is polled, since wait4's would include this interpreter's memory."""
    start, peak = time.perf_counter(), 0
    with started(command, pinned=False) as child:
        for _ in child.while_running():
            if match := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{child.process.pid}/status").read_text()):
                peak = max(peak, int(match[1]))
        if child.process.returncode != 0:
            raise child.stopped()
        return Sample(1, time.perf_counter() - start, memory_mib=peak / 1024)

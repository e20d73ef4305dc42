"""The servers that hold one set of data. Each starts when first wanted, on a copy of its own."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Literal, Protocol

import database
import peers
import seedbed
from calls import Call
from cells import DATASETTE, DUCKDB, POCKETBASE, POSTGRES
from processes import PATIENCE, Server, require, run
from samples import Sample

VARIETY = 400_000  # Different requests enough for a cache to meet few of them twice.

Mode = Literal["plain", "tls", "gzip"]
# For each feature, what measures it on each contender that has it.
Jobs = dict[str, dict[str, Callable[[], Sample]]]


class Data(Protocol):
    @property
    def seeds(self) -> Path: ...
    @property
    def pocketbase(self) -> Path: ...
    @property
    def database(self) -> Path: ...


@dataclass
class Setup:
    """What a suite has to work with. Its folders and servers last until `stack` closes."""

    executables: Mapping[str, Path]
    client: Path | None
    people: int
    stack: ExitStack
    # How long each load of the cell in hand lasts.
    seconds: float = 0

    def folder(self) -> Path:
        return Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="seedbed-bench-"))).resolve()

    def seedbed(self, name: str, *arguments: str | Path, tls: tuple[Path, Path] | None = None) -> Server:
        return self.stack.enter_context(seedbed.serve(self.executables[name], self.folder(), *arguments, tls=tls))

    def nginx(self, path: str, body: bytes, tls: tuple[Path, Path, str, str] | None = None) -> Server:
        return self.stack.enter_context(peers.nginx(self.folder(), path, body, tls))

    def for_each_build(self, job: Callable[[str], Sample]) -> dict[str, Callable[[], Sample]]:
        """The job for Seedbed, and for any baseline. It takes that contender's name."""
        return {name: partial(job, name) for name in self.executables}


@dataclass
class Contender:
    name: str
    data: Data
    setup: Setup
    running: tuple[Mode, Server] | None = None
    process: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def folder(self) -> Path:
        folder = self.setup.folder()
        if self.name == POCKETBASE:
            shutil.copytree(self.data.pocketbase, folder, dirs_exist_ok=True)
        return folder

    @cached_property
    def database_url(self) -> str:
        return self.setup.stack.enter_context(database.cluster())

    @cached_property
    def store_flags(self) -> list[str]:
        """Seeds Seedbed's store, and says where it is."""
        flags = ["--database-url", self.database_url] if self.name == POSTGRES else []
        run([self.setup.executables[self.name], "seed", self.data.seeds, "--data", self.folder, *flags])
        if flags:
            database.execute(self.database_url, "VACUUM ANALYZE", "CHECKPOINT")
        return flags

    def starting(self, mode: Mode) -> AbstractContextManager[Server]:
        tls = peers.make_certificate(self.setup.folder()) if mode == "tls" else None
        if self.name == POCKETBASE:
            return peers.PocketBase(self.folder).serve(gzip=mode == "gzip")
        if self.name == DATASETTE:
            return peers.datasette(self.data.database, tls)
        if self.name == DUCKDB:
            return peers.duckdb(self.folder, self.data.database)
        executable = self.setup.executables[self.name]
        return seedbed.serve(executable, self.folder, self.data.seeds, *self.store_flags, tls=tls)

    def server(self, mode: Mode = "plain", is_settled: bool = True) -> Server:
        """Starts it, or starts it again if it runs in another mode. A settled Seedbed has built its columns."""
        if not self.running or self.running[0] != mode:
            self.stop()
            self.running = mode, self.process.enter_context(self.starting(mode))
            self.setup.stack.callback(self.stop)
            if is_settled and self.is_ours:
                list(await_columns(self.running[1]))
        return self.running[1]

    def stop(self) -> None:
        self.running = None
        self.process.close()

    @property
    def is_ours(self) -> bool:
        return self.name in self.setup.executables

    def call(self, request: str, body: str = "", mode: Mode = "plain") -> Call:
        """`request` is a path, or a method, a space and a path."""
        method, _, path = request.rpartition(" ")
        headers = {} if not method else seedbed.WRITER if self.is_ours else {"Content-Type": "application/json"}
        return Call(self.server(mode), path, method=method or "GET", body=body, headers=headers)

    def uncached(self, call: Call, load: Callable[[Call], Sample]) -> Sample:
        """Runs a load of reads that Seedbed's response cache must not answer. The peers have none."""
        if not self.is_ours or call.method != "GET":
            return load(call)
        before = metric(call.server, "cache_hits_total")
        sample = load(replace(call, spellings=spellings(call.path, len(call.numbers))))
        hits = metric(call.server, "cache_hits_total") - before
        require(hits <= sample.requests / 20, f"the cache answered {hits} of {sample.requests} requests")
        return sample


def spellings(target: str, numbers: int = 1) -> list[str]:
    """Targets that mean the same: with letters percent-encoded and, if there are few numbers, with empty parameters."""
    if numbers >= VARIETY:
        return [target]
    path, _, query = target.partition("?")
    letters = ((letter, f"%{ord(letter):02x}") if letter != "/" else "/" for letter in path[:9])
    heads = ["".join(head) for head in product(*letters)]
    gaps = range(min(VARIETY // (len(heads) * numbers) + 1, 256))
    return [f"{head}{path[9:]}?{query}{'&' * gap}" for head in heads for gap in gaps]


def metric(server: Server, name: str) -> int:
    """0 for one that this build lacks."""
    metrics = Call(server, "/metrics", headers=seedbed.WRITER).answer().body.decode()
    return sum(map(int, re.findall(rf"(?m)^seedbed_{name} (\d+)", metrics)))


def await_columns(server: Server) -> Iterator[None]:
    """Yields now and then until they are built."""
    deadline = time.monotonic() + PATIENCE
    while metric(server, "columns_pending_collections"):
        require(time.monotonic() < deadline, "the columns were not built")
        yield
        time.sleep(0.05)


def contenders(data: Data, setup: Setup) -> dict[str, Contender]:
    return {name: Contender(name, data, setup) for name in (*setup.executables, POCKETBASE, DATASETTE)}

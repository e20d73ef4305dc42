"""What a group of workloads has to work with: the settings, a scratch folder, servers and ways to compare them."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import peers
import seedbed
from calls import Call
from items import Items
from loads import Sample, flood
from processes import Server
from table import Figure, Row, Target, cpu

Result = TypeVar("Result")


@dataclass(frozen=True)
class Trial:
    """The servers and folders that it makes last until `stack` closes."""

    executable: Path
    seconds: int
    runs: int
    items: Items
    people: int
    seed_file: Callable[[], Path]
    stack: ExitStack

    def folder(self) -> Path:
        return Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="seedbed-bench-"))).resolve()

    def seedbed(self, *arguments: str | Path, tls: tuple[Path, Path] | None = None) -> Server:
        return self.stack.enter_context(seedbed.serve(self.executable, self.folder(), *arguments, tls=tls))

    def nginx(self, path: str, body: bytes, tls: tuple[Path, Path, str, str] | None = None) -> Server:
        return self.stack.enter_context(peers.nginx(self.folder(), path, body, tls))

    def pocketbase_folder(self, items: Items) -> peers.PocketBase:
        pocketbase = peers.PocketBase(self.folder())
        pocketbase.add_items(items)
        return pocketbase

    def pocketbase(self, items: Items) -> Server:
        return self.stack.enter_context(self.pocketbase_folder(items).serve())

    def interleave(self, *measurements: Callable[[], Result]) -> list[list[Result]]:
        """Each measurement's results, taken in rotation so that the machine's drift touches all alike."""
        rounds = [[measure() for measure in measurements] for _ in range(self.runs)]
        return [list(results) for results in zip(*rounds, strict=True)]

    def compare(
        self,
        workload: str,
        target: Target,
        ours: Call,
        theirs: Call,
        *,
        peer: str = "",
        load: Callable[[Call, float], Sample] = flood,
        figure: Callable[[Sequence[Sample]], Figure] = cpu,
    ) -> Row:
        first, second = self.interleave(lambda: load(ours, self.seconds), lambda: load(theirs, self.seconds))
        return Row(workload, target, figure(first), peer or theirs.server.name, figure(second))

"""Results, their targets, and the Markdown table of both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from loads import Sample


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    requests_per_second: float | None = None
    p99_ms: float | None = None

    def __str__(self) -> str:
        notes = []
        if self.requests_per_second is not None and self.unit != "req/s":
            notes.append(f"{rounded(self.requests_per_second)} req/s")
        if self.p99_ms is not None:
            notes.append(f"p99 {rounded(self.p99_ms)} ms")
        return f"{rounded(self.value)} {self.unit}" + (f" ({', '.join(notes)})" if notes else "")


def rate(samples: Sequence[Sample]) -> Figure:
    per_second = median(each.requests / each.seconds for each in samples)
    return Figure(per_second, "req/s", per_second, median(each.p99_seconds for each in samples) * 1e3)


def cpu(samples: Sequence[Sample]) -> Figure:
    speed = rate(samples)
    return Figure(median(s.cpu_seconds / s.requests for s in samples) * 1e6, "µs CPU", speed.value, speed.p99_ms)


def milliseconds(seconds: Iterable[float]) -> Figure:
    return Figure(median(seconds) * 1e3, "ms")


def mebibytes(sizes: Iterable[float]) -> Figure:
    return Figure(median(sizes), "MiB")


@dataclass(frozen=True)
class Target:
    """A bound on Seedbed's figure divided by the peer's or, if `absolute`, on the figure itself."""

    bound: float
    at_least: bool = False
    absolute: bool = False


@dataclass(frozen=True)
class Row:
    workload: str
    target: Target
    seedbed: Figure
    peer_name: str = ""
    peer: Figure | None = None

    @property
    def ratio(self) -> float | None:
        return self.seedbed.value / self.peer.value if self.peer and self.peer.value else None

    @property
    def met(self) -> bool:
        value = self.seedbed.value if self.target.absolute else self.ratio
        if not value:  # Too little was measured to tell.
            return False
        return value >= self.target.bound if self.target.at_least else value <= self.target.bound

    def cells(self) -> list[str]:
        target = self.target
        return [
            self.workload,
            str(self.seedbed),
            f"{self.peer_name}: {self.peer}" if self.peer else "",
            "" if self.ratio is None else f"{rounded(self.ratio)}×",
            f"{'≥' if target.at_least else '≤'} {target.bound:g}{' ' + self.seedbed.unit if target.absolute else '×'}",
            "met" if self.met else "**missed**",
        ]


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def markdown(rows: Iterable[Row]) -> str:
    head = ["Workload", "Seedbed", "Peer", "Seedbed ÷ peer", "Target", "Result"]
    return grid(head, map(Row.cells, rows))


def grid(head: list[str], lines: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *lines])

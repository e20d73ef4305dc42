"""The headline table: a selection of the cells, each with a target. They have narrow records, of the largest size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cells import (
    BASELINE,
    DATASETTE,
    DUCKDB,
    FIRST_SEEDING,
    MEILISEARCH,
    NGINX,
    PGBENCH,
    POCKETBASE,
    POSTGRES,
    SEEDBED,
    SQLITE,
    Cell,
    grid,
    rounded,
)
from samples import CPU, MEMORY, P99, QUALITY, RATE, TIME, Metric, Sample


@dataclass(frozen=True)
class Line:
    """`bound` is on our figure divided by the peer's or, if `absolute`, on the figure itself."""

    suite: str
    feature: str
    metric: Metric
    peer: str
    bound: float
    absolute: bool = False
    ours: str = SEEDBED

    @property
    def title(self) -> str:
        is_peak = self.metric is MEMORY and "memory" not in self.feature
        if self.metric is QUALITY:
            return f"{self.feature}, quality"
        return self.feature + (", on PostgreSQL" if self.ours == POSTGRES else ", peak memory" if is_peak else "")


LINES = [
    Line("bundled", "one country", CPU, NGINX, 0.9),
    Line("bundled", "all countries", CPU, NGINX, 0.9),
    Line("bundled", "one prayer list", CPU, NGINX, 0.9),
    Line("bundled", "one country, HTTPS", CPU, NGINX, 1),
    Line("http", "record by id", CPU, POCKETBASE, 1 / 10),
    Line("http", "page of up to 100 by id", CPU, POCKETBASE, 1 / 25),
    Line("http", "POST", RATE, POCKETBASE, 10),
    *(
        Line("bulk", f"{method} a tenth of the records", metric, POCKETBASE, bound, absolute=metric is MEMORY)
        for method in ("PATCH", "DELETE")
        for metric, bound in ((RATE, 10), (MEMORY, 64))
    ),
    Line("scans", "filter, first after a start", TIME, DATASETTE, 1 / 10),
    Line("scans", "`contains`, first after a start", TIME, DUCKDB, 1 / 2),
    Line("scans", "top 50 by two fields, first after a start", TIME, DUCKDB, 1 / 2),
    Line("scans", "group, first after a start", TIME, DUCKDB, 1),
    Line("cities", "index the cities", TIME, MEILISEARCH, 1 / 4),
    Line("cities", "index the cities", MEMORY, MEILISEARCH, 128, absolute=True),
    Line("cities", "suggest from one letter", CPU, MEILISEARCH, 1 / 2),
    *(
        Line("cities", f"suggest from {how}", metric, MEILISEARCH, bound)
        for how in ("five letters", "the whole name", "two letters swapped")
        for metric, bound in ((CPU, 1 / 2), (QUALITY, 1))
    ),
    Line("cities", "the ten nearest", CPU, MEILISEARCH, 1 / 5),
    Line("cities", "a page of 50, expanded", RATE, POCKETBASE, 10),
    Line("cities", "a page in a language's order", TIME, "in the default order", 2),
    Line("commands", "`build`", TIME, SQLITE, 1 / 2),
    Line("commands", "`build`", MEMORY, SQLITE, 64, absolute=True),
    Line("commands", "`seed`", TIME, SQLITE, 1 / 2),
    Line("commands", "`seed`", MEMORY, SQLITE, 64, absolute=True),
    Line("commands", "`backup`", TIME, SQLITE, 1.25),
    Line("csv", "`seed` from CSV", TIME, "as JSON", 1),
    Line("csv", "`seed` from CSV", TIME, SQLITE, 1),
    Line("csv", "`seed` from CSV", MEMORY, SQLITE, 64, absolute=True),
    Line("csv", "`export` as CSV", TIME, "as JSON", 2),
    Line("csv", "download all as CSV", TIME, "as JSON", 2),
    Line("commands", "upgrade ten records", TIME, FIRST_SEEDING, 2),
    Line("upgrades", "upgrade ten records that have no ids", TIME, FIRST_SEEDING, 2),
    *(
        Line("upgrades", f"{change} all, {ids} ids", TIME, "a tenth as many", 12)
        for change in ("shuffle", "revise", "delete")
        for ids in ("with", "without")
    ),
    Line("upgrades", "first boot with 2,000 collections", TIME, "a tenth as many", 12),
    Line("upgrades", "later boot with 2,000 collections", TIME, "a tenth as many", 12),
    Line("upgrades", "longest write while people's copies change schema", TIME, "with nobody", 1.25),
    Line("upgrades", "longest write while people's copies change schema", TIME, "with one person", 1.25),
    Line("operations", "start to first 200", TIME, POCKETBASE, 1),
    Line("bundled", "reset the bundled seeds", TIME, "", 50, absolute=True),
    Line("bundled", "memory, idle", MEMORY, POCKETBASE, 20, absolute=True),
    Line("operations", "memory under load, mapped store aside", MEMORY, POCKETBASE, 64, absolute=True),
    Line("operations", "an empty poll", CPU, "a cached read", 2),
    Line("operations", "download a snapshot", RATE, NGINX, 0.8),
    # The cost should be the same, and a quarter is left for noise.
    Line("operations", "poll for ten changes", CPU, "among 1,000", 1.25),
    Line("waiting", "9,000 clients hear of a write", TIME, POCKETBASE, 250, absolute=True),
    Line("waiting", "9,000 clients hear of a write", CPU, POCKETBASE, 1 / 2),
    Line("waiting", "9,000 clients hear of a write", MEMORY, POCKETBASE, 32, absolute=True),
    Line("waiting", "9,000 clients hear and wait again", CPU, POCKETBASE, 1),
    Line("client", "`LocalCopy`, first sync", TIME, "`JSONDecoder` alone", 1.5),
    Line("client", "`LocalCopy`, first sync of a hundredth", TIME, "of a tenth", 1 / 5),
    Line("client", "`LocalCopy`, an edit among a tenth", TIME, "among 100", 1.25),
    Line("people", "one person's lists", CPU, "among ten", 1.5),
    Line("people", "one person's lists", CPU, POCKETBASE, 1 / 5),
    Line("coredata", "fill a Core Data store", TIME, "seeding from JSON", 2),
    Line("coredata", "fill a Core Data store", MEMORY, "", 64, absolute=True),
    Line("coredata", "fill one with three links a record", TIME, "seeding from JSON", 2),
    Line("coredata", "read a Core Data store", TIME, "seeding from JSON", 2),
    Line("coredata", "read a Core Data store", MEMORY, "", 64, absolute=True),
    Line("coredata", "start on that store again", TIME, "first start", 1 / 10),
    Line("http", "record by id", RATE, PGBENCH, 0.7, ours=POSTGRES),
    Line("http", "POST", RATE, PGBENCH, 0.7, ours=POSTGRES),
]


def has(suite: str, feature: str) -> bool:
    return any((line.suite, line.feature) == (suite, feature) for line in LINES)


@dataclass(frozen=True)
class Row:
    line: Line
    cell: Cell

    def figure(self, name: str) -> float:
        """Zero for a contender that was not measured."""
        return self.line.metric.of(self.cell.samples[name]) if name in self.cell.samples else 0

    def ratio(self, other: str) -> float:
        return self.figure(self.line.ours) / self.figure(other) if self.figure(other) else 0

    @property
    def is_met(self) -> bool:
        value = self.figure(self.line.ours) if self.line.absolute else self.ratio(self.line.peer)
        return value >= self.line.bound if self.line.metric.more_is_better else 0 < value <= self.line.bound

    def texts(self, has_baseline: bool) -> list[str]:
        line, samples = self.line, self.cell.samples
        has_peer = line.peer in samples
        sign = "≥" if line.metric.more_is_better else "≤"
        texts = [
            line.title,
            described(line.metric, samples[line.ours]),
            f"{line.peer}: {described(line.metric, samples[line.peer])}" if has_peer else "",
            f"{rounded(self.ratio(line.peer))}×" if has_peer else "",
            f"{sign} {line.bound:g}{' ' + line.metric.unit if line.absolute else '×'}",
            "" if not has_peer and not line.absolute else "met" if self.is_met else "**missed**",
        ]
        if has_baseline:
            texts.append(f"{rounded(self.ratio(BASELINE))}×" if line.ours == SEEDBED else "")
        return texts


def described(metric: Metric, samples: Sequence[Sample]) -> str:
    notes = [f"{rounded(RATE.of(samples))} req/s"] if metric is CPU else []
    if metric in (CPU, RATE) and P99.of(samples):
        notes.append(f"p99 {rounded(P99.of(samples))} ms")
    return f"{rounded(metric.of(samples))} {metric.unit}" + (f" ({', '.join(notes)})" if notes else "")


def rows(cells: Sequence[Cell]) -> Iterator[Row]:
    for line in LINES:
        for cell in cells:
            is_named = (cell.suite, cell.feature) == (line.suite, line.feature)
            if is_named and cell.is_headline and line.ours in cell.samples:
                yield Row(line, cell)


def table(shown: Sequence[Row]) -> str:
    has_baseline = any(BASELINE in row.cell.samples for row in shown)
    head = ["Workload", "Seedbed", "Peer", "Seedbed ÷ peer", "Target", "Result"]
    return grid(head + (["Seedbed ÷ baseline"] if has_baseline else []), (row.texts(has_baseline) for row in shown))

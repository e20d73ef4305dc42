"""A cell is one feature at one size and shape, measured on each contender that has it. These are their tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from samples import P99, RATE, TIME, Sample

SEEDBED, POSTGRES, BASELINE = "Seedbed", "Seedbed on PostgreSQL", "baseline"
POCKETBASE, DATASETTE, SQLITE, NGINX, PGBENCH = "PocketBase", "Datasette", "sqlite3", "nginx", "pgbench"
DUCKDB, MEILISEARCH = "DuckDB", "Meilisearch"
FIRST_SEEDING = "first seeding"
PEERS = {MEILISEARCH, POCKETBASE, DATASETTE, DUCKDB, SQLITE, NGINX, PGBENCH}
# The peers that do the same job as a feature, and their marks in the tables.
MARKS = {POCKETBASE: "P", DATASETTE: "D", SQLITE: "S"}
TARGET = 2


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def grid(head: list[str], lines: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *lines])


def speed(samples: Sequence[Sample]) -> str:
    """A rate for what is quick and a time for what is slow, with the p99 if there is one."""
    rate, p99 = RATE.of(samples), P99.of(samples)
    figure = f"{rounded(rate)}/s" if rate >= 1000 else f"{rounded(TIME.of(samples))} ms"
    return figure + (f" ({rounded(p99)})" if p99 else "")


@dataclass(frozen=True)
class Cell:
    """Each contender's samples, or why it has none."""

    suite: str
    feature: str
    size: int
    shape: str
    is_headline: bool
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def column(self) -> str:
        return f"{self.size:,} {self.shape}"

    @property
    def title(self) -> str:
        return f"{self.feature}, {self.column}"

    def text(self, ours: str) -> str:
        """One contender's speed, and its lead over the better peer."""
        if ours not in self.samples:
            return "**failed**" if ours in self.failures else ""
        figure = speed(self.samples[ours])
        rates = {name: RATE.of(samples) for name, samples in self.samples.items() if name in MARKS}
        if not rates:
            others = [name for name in self.samples if name not in (*PEERS, SEEDBED, POSTGRES, BASELINE)]
            ratios = (RATE.of(self.samples[name]) / RATE.of(self.samples[ours]) for name in others)
            return figure + "".join(f", {rounded(ratio)}× as long" for ratio in ratios)
        better = max(rates, key=rates.__getitem__)
        lead = RATE.of(self.samples[ours]) / rates[better]
        figure += f" {rounded(lead)}× {MARKS[better]}"
        figure = f"**{figure}**" if lead < TARGET else figure
        if DUCKDB in self.samples:
            figure += f", {rounded(RATE.of(self.samples[ours]) / RATE.of(self.samples[DUCKDB]))}× K"
        return figure

    def progress(self) -> str:
        parts = [f"{name} {speed(samples)}" for name, samples in self.samples.items()]
        parts += [f"{name} FAILED: {reason}" for name, reason in self.failures.items()]
        return f"{self.suite}: {self.title}: {' | '.join(parts)}"


def tables(cells: Sequence[Cell]) -> Iterator[str]:
    """A table for each suite and store, and then their key. A suite that the headline shows whole has none."""
    suites = list(dict.fromkeys(cell.suite for cell in cells if not cell.is_headline))
    for ours, ending in ((SEEDBED, ""), (POSTGRES, ", on PostgreSQL"), (BASELINE, ", baseline")):
        for suite in suites:
            shown = [cell for cell in cells if cell.suite == suite and cell.text(ours)]
            texts = {(cell.feature, cell.column): cell.text(ours) for cell in shown}
            features = dict.fromkeys(cell.feature for cell in shown)
            columns = dict.fromkeys(cell.column for cell in shown)
            if shown:
                lines = ([name, *(texts.get((name, column), "") for column in columns)] for name in features)
                yield grid([suite + ending, *columns], lines)
    if suites:
        yield (
            "A cell has Seedbed's rate or time, its p99 in ms in brackets, and how many times as fast it is as the "
            f"better peer: {', '.join(f'{mark} is {name}' for name, mark in MARKS.items())}. Bold is under {TARGET}×. "
            "K is DuckDB. With no peer, “as long” is beside the same job done plainly: in JSON, untranslated, or as a "
            "first seeding."
        )

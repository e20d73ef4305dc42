"""The matrix's results, and their Markdown tables."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from loads import Sample
from table import grid, rounded

SEEDBED, POSTGRES = "Seedbed", "Seedbed on PostgreSQL"
POCKETBASE, DATASETTE, SQLITE = "PocketBase", "Datasette", "sqlite3"
MARKS = {POCKETBASE: "P", DATASETTE: "D", SQLITE: "S"}
TARGET = 2


def per_second(sample: Sample) -> float:
    return sample.requests / sample.seconds


def speed(sample: Sample) -> str:
    """A rate for what is quick and a time for what is slow, with the p99 if there was more than one."""
    rate = per_second(sample)
    figure = f"{rounded(rate)}/s" if rate >= 1000 else f"{rounded(1e3 / rate)} ms"
    return figure + (f" ({rounded(sample.p99_seconds * 1e3)})" if sample.requests > 1 else "")


@dataclass(frozen=True)
class Cell:
    """One feature at one size and shape: each contender's sample, or why it has none."""

    suite: str
    feature: str
    size: int
    shape: str
    samples: dict[str, Sample] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def column(self) -> str:
        return f"{self.size:,} {self.shape}"

    @property
    def title(self) -> str:
        return f"{self.feature}, {self.column}"

    @property
    def better_peer(self) -> str | None:
        peers = [name for name in self.samples if name in MARKS]
        return max(peers, key=lambda name: per_second(self.samples[name]), default=None)

    def lead(self, ours: str) -> float | None:
        if ours in self.samples and self.better_peer:
            return per_second(self.samples[ours]) / per_second(self.samples[self.better_peer])
        return None

    def text(self, ours: str) -> str:
        if ours not in self.samples:
            return "**failed**" if ours in self.failures else ""
        figure, lead = speed(self.samples[ours]), self.lead(ours)
        if lead is None:
            return figure
        figure += f" {rounded(lead)}× {MARKS[str(self.better_peer)]}"
        return f"**{figure}**" if lead < TARGET else figure

    def progress(self) -> str:
        parts = [f"{name} {speed(each) if name in MARKS else self.text(name)}" for name, each in self.samples.items()]
        parts += [f"{name} FAILED: {reason}" for name, reason in self.failures.items()]
        return f"{self.suite}: {self.title}: {' | '.join(parts)}"

    def report(self) -> dict[str, object]:
        leads = {name: self.lead(name) for name in self.samples if name not in MARKS}
        return asdict(self) | {"better_peer": self.better_peer, "leads": leads}


def tables(cells: Sequence[Cell]) -> Iterator[str]:
    """A table for each suite and store, and then their key."""
    for ours in (SEEDBED, POSTGRES):
        for suite in dict.fromkeys(cell.suite for cell in cells):
            shown = [cell for cell in cells if cell.suite == suite and cell.text(ours)]
            texts = {(cell.feature, cell.column): cell.text(ours) for cell in shown}
            features, columns = (list(dict.fromkeys(key[axis] for key in texts)) for axis in (0, 1))
            if shown:
                lines = ([name, *(texts.get((name, column), "") for column in columns)] for name in features)
                yield grid([suite if ours == SEEDBED else f"{suite}, on PostgreSQL", *columns], lines)
    if cells:
        yield (
            "A cell has Seedbed's rate or time, its p99 in ms in brackets, and how many times as fast it is as the "
            f"better peer: {', '.join(f'{mark} is {name}' for name, mark in MARKS.items())}. Bold is under {TARGET}×."
        )

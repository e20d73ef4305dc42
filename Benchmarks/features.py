"""A feature of the HTTP API as each server spells it, and the ways to measure one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import quote

from calls import Call, Check
from cells import DATASETTE, POCKETBASE
from loads import Sample, saturate
from stage import Contender, Jobs, Mode

Load = Callable[[Contender, Call], Sample]


def steadily(contender: Contender, call: Call) -> Sample:
    return contender.uncached(call, lambda call: saturate(call, contender.setup.seconds))


@dataclass(frozen=True)
class Feature:
    """Each request is as `Contender.call` takes it, and empty for a peer that lacks the feature."""

    name: str
    seedbed: str
    pocketbase: str
    datasette: str
    check: Check
    numbers: range
    load: Load = steadily
    body: str = ""
    pocketbase_body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    mode: Mode = "plain"

    def request(self, contender: Contender) -> str:
        return {POCKETBASE: self.pocketbase, DATASETTE: self.datasette}.get(contender.name, self.seedbed)

    def call(self, contender: Contender) -> Call:
        body = self.body if contender.is_ours else self.pocketbase_body or self.body
        call = contender.call(self.request(contender), body, self.mode)
        return replace(call, check=self.check, numbers=self.numbers, headers={**call.headers, **self.headers})

    def measure(self, contender: Contender) -> Sample:
        return self.load(contender, self.call(contender))


def jobs(features: list[Feature], contenders: Mapping[str, Contender]) -> Jobs:
    return {
        feature.name: {name: partial(feature.measure, c) for name, c in contenders.items() if feature.request(c)}
        for feature in features
    }


def escaped(text: str) -> str:
    """For a query string, with its placeholders kept."""
    return quote(text, safe="{}',*()")


def sql(query: str) -> str:
    """Datasette answers SQL sooner than it does the same question through a table's page."""
    return f"/data.json?_shape=array&sql={escaped(query)}"

"""A feature of the HTTP API as each server spells it, and the ways to measure one."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import quote

from calls import Call, Check
from cells import DATASETTE, DUCKDB, POCKETBASE
from loads import flood, saturate
from samples import Sample
from stage import Contender, Jobs, Mode

Load = Callable[[Contender, Call], Sample]


def steadily(contender: Contender, call: Call) -> Sample:
    return contender.uncached(call, lambda call: saturate(call, contender.setup.seconds))


def flooding(contender: Contender, call: Call) -> Sample:
    """For small writes, which share a sync when many come at once."""
    return flood(call, contender.setup.seconds)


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
        return {POCKETBASE: self.pocketbase, DATASETTE: self.datasette, DUCKDB: self.datasette}.get(
            contender.name, self.seedbed
        )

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


def batch(writes: Iterable[tuple[str, object]]) -> str:
    """The body with which PocketBase creates records, each in its collection, in one transaction."""
    posts = [{"method": "POST", "url": f"/api/collections/{name}/records", "body": body} for name, body in writes]
    return json.dumps({"requests": posts})


def escaped(text: str) -> str:
    """For a query string, with its placeholders kept."""
    return quote(text, safe="{}',*()")


def sql(query: str) -> str:
    """Datasette answers SQL sooner than it does the same question through a table's page."""
    return f"/data.json?_shape=array&sql={escaped(query)}"

"""Loads that fetch a whole collection, and check that all of it came."""

import gzip
import random
import re
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from urllib.parse import quote

from calls import Answer, Call, connect
from cells import DATASETTE, POCKETBASE
from loads import timed
from processes import require
from samples import Sample, summary
from stage import Contender, spellings

# The peers take minutes over a million records. Their pages all cost the same, so their time for this many is scaled.
PEERS_SHARE = 20_000


def content(answer: Answer) -> bytes:
    return gzip.decompress(answer.body) if answer.headers["Content-Encoding"] == "gzip" else answer.body


def next_page(call: Call, body: bytes) -> str:
    """The parameter that leads on from a page of PocketBase's, or of Seedbed's change feed."""
    if call.server.name == POCKETBASE:
        ids = re.findall(rb'"id":"(\w+)"', body[-5000:])
        return f"&filter=id%3E'{ids[-1].decode()}'" if ids else ""
    more = re.search(rb'"next":"([^"]+)","more":true', body[-1000:])
    return f"&since={quote(more[1], safe='')}" if more else ""


def require_all(pages: Iterable[bytes], size: int) -> None:
    """Looks for each record's name, since to parse a million records would take longer than all else."""
    names = [name for page in pages for name in re.findall(rb"Item \d{15}", page)]
    require(len(names) == len(set(names)) == size, f"{len(names)} of {size} records came, {len(set(names))} distinct")


def whole(size: int, contender: Contender, call: Call) -> Sample:
    """Fetches all `size` records, page after page if need be."""
    wanted = size if contender.is_ours else min(size, PEERS_SHARE)
    path = call.path + (f"&_where=rowid%3C={wanted}" if contender.name == DATASETTE else "")
    # Each download has a spelling of its own, so none comes from Seedbed's cache.
    paths = spellings(path) if contender.is_ours else [path] * 4096
    latencies, deadline = [], time.perf_counter() + contender.setup.seconds
    with closing(connect(call.server)) as connection:
        before = call.server.cpu_seconds()
        for path in random.sample(paths, len(paths)):
            pages: list[bytes] = []
            seconds, received, more = 0.0, 0, ""
            while received < wanted and (more or not pages):
                took, answer = timed(replace(call, path=path + more), connection, 1)
                pages.append(content(answer))
                seconds, received = seconds + took, received + pages[-1].count(b"Item ")
                more = next_page(call, pages[-1])
            require_all(pages, wanted)
            latencies.append(seconds * size / wanted)
            if time.perf_counter() >= deadline:
                break
        return summary(latencies, (call.server.cpu_seconds() - before) * size / wanted)


def is_snapshot_of(size: int) -> Callable[[int, Answer], bool]:
    def check(n: int, answer: Answer) -> bool:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(answer.body)
            return bool(database.execute("SELECT count(*) FROM items").fetchone()[0] == size)

    return check

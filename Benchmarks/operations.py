"""The cells for running a server with a large collection: starting, memory, and keeping clients in sync."""

import sqlite3
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from urllib.parse import quote

import seedbed
from calls import Answer, Call, same_bytes
from cells import NGINX, POCKETBASE, SEEDBED
from datasets import OURS, Dataset
from loads import flood, in_turn
from processes import Server, require
from samples import Sample
from stage import Contender, Jobs, Setup, contenders

SNAPSHOT, FEED = "/v1/_snapshots/items", "/v1/_changes/items?since="


def start(data: Dataset, contender: Contender) -> Sample:
    """From starting the process to its first answer, with its store already made."""
    contender.server()
    contender.stop()
    began = time.perf_counter()
    data.read_call(contender.server(is_settled=False)).answer(data.size)
    return Sample(1, time.perf_counter() - began)


def memory_under_load(data: Dataset, contender: Contender) -> Sample:
    server, peak = contender.server(), 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(flood, data.read_call(server), contender.setup.seconds)
        while not running.done():
            peak = max(peak, server.resident_mib(with_store=False))
            time.sleep(0.1)
        return replace(running.result(), memory_mib=peak)


@cache
def snapshot_token(data: Dataset, server: Server) -> str:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(Call(server, SNAPSHOT).answer().body)
        rows, token = database.execute("SELECT (SELECT count(*) FROM items), token FROM seedbed_sync").fetchone()
    require(rows == data.size, f"the snapshot holds {rows} of {data.size} records")
    return quote(token, safe="")


def has_only_upserts(ids: Iterable[int], n: int, answer: Answer) -> bool:
    page = answer.json
    return sorted(record["id"] for record in page["upserts"]) == sorted(ids) and not page["deletes"]


def empty_poll(data: Dataset, contender: Contender) -> Sample:
    server = contender.server()
    poll = Call(server, FEED + snapshot_token(data, server), partial(has_only_upserts, []))
    return flood(poll, contender.setup.seconds)


def ten_changes(data: Dataset, contender: Contender) -> Sample:
    """Fresh changes empty the cache, and no limit is asked for twice, so every answer is worked out."""
    server = contender.server()
    latest = quote(Call(server, FEED + snapshot_token(data, server)).answer().json["next"], safe="")
    patch = Call(server, OURS + "/{n}", method="PATCH", body='{"category":"Moved {any}"}', headers=seedbed.WRITER)
    for n in data.ten_numbers:
        patch.answer(n)
    poll = Call(server, FEED + latest + "&limit={n}", partial(has_only_upserts, data.ten_numbers), range(10, 10_001))
    return in_turn(poll, contender.setup.seconds)


def suite(data: Dataset, setup: Setup) -> Jobs:
    servers = contenders(data, setup)
    few = replace(data, size=1000)

    def on(job: Callable[[Dataset, Contender], Sample], *peers: str) -> dict[str, Callable[[], Sample]]:
        return {name: partial(job, data, servers[name]) for name in (*setup.executables, *peers)}

    def cached_read() -> Sample:
        return flood(replace(data.read_call(servers[SEEDBED].server()), numbers=range(1, 2)), setup.seconds)

    @cache
    def download(name: str) -> Call:
        if name == NGINX:
            ours = download(SEEDBED)
            return replace(ours, server=setup.nginx(SNAPSHOT, ours.answer().body))
        server = servers[name].server()
        return Call(server, SNAPSHOT, same_bytes(Call(server, SNAPSHOT).answer().body))

    def downloads(name: str) -> Sample:
        return in_turn(download(name), setup.seconds)

    return {
        "start to first 200": on(start, POCKETBASE),
        "memory under load, mapped store aside": on(memory_under_load, POCKETBASE),
        "an empty poll": on(empty_poll) | {"a cached read": cached_read},
        "download a snapshot": setup.for_each_build(downloads) | {NGINX: partial(downloads, NGINX)},
        "poll for ten changes": on(ten_changes)
        | {"among 1,000": partial(ten_changes, few, Contender(SEEDBED, few, setup))},
    }

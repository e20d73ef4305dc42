"""The cells for HTTP features on a flat collection. Reads come first, since writes change the answers."""

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from threading import Event

import database
from calls import Answer, Call, Check, fill
from cells import PGBENCH, POSTGRES
from datasets import OURS, THEIRS, Dataset, count, listed
from downloads import is_snapshot_of, whole
from features import Feature, batch, escaped, flooding, jobs, sql
from loads import CONNECTIONS, flood, saturate, stepwise
from processes import require
from samples import Sample
from stage import Contender, Jobs, Setup, contenders


def after_writes(write: Feature, contender: Contender, call: Call) -> Sample:
    """Each request follows a write. A peer that is read-only here is spared those."""
    if not write.request(contender):
        return stepwise(call, contender.setup.seconds)
    return stepwise(call, contender.setup.seconds, write.call(contender).answer)


def among_writes(write: Feature, contender: Contender, call: Call) -> Sample:
    """Reads that could be cached, while another client writes up to 100 times a second."""
    done, writing = Event(), write.call(contender)

    def keep_writing() -> None:
        while not done.wait(0.01 - time.perf_counter() % 0.01):
            writing.answer()

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(keep_writing)
        try:
            return saturate(call, contender.setup.seconds)
        finally:
            done.set()
            writer.result()


def changing_count(by: int, contender: Contender, call: Call) -> Sample:
    """Writes one at a time, each of which must change the number of records by so many."""
    before = count(call.server)
    sample = stepwise(call, contender.setup.seconds)
    require(count(call.server) == before + by * sample.requests, "the count is wrong after the writes")
    return sample


def creating(contender: Contender, call: Call) -> Sample:
    """Many writes at once, each of which must add a record."""
    before = count(call.server)
    sample = flood(call, contender.setup.seconds)
    # Two checked requests go with each load, and wrk may abandon one request on each connection.
    unexplained = count(call.server) - before - sample.requests - 2
    require(0 <= unexplained <= CONNECTIONS, f"{call.server.name}: the count is off by {unexplained} after POSTs")
    return sample


class Features:
    """What the features on one dataset are made of."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.key, self.text_key = data.id_template(as_text=False), data.id_template(as_text=True)
        self.sql_key = f"'{self.key}'" if self.key == self.text_key else self.key
        ours, theirs = f"{OURS}/{self.key}", f"{THEIRS}/{self.text_key}"
        select = sql(f"SELECT * FROM items WHERE id={self.sql_key}")
        self.itself = self.gives(lambda n: [n])
        self.record = Feature("record by id", ours, theirs, select, self.itself, data.numbers)
        moving = '{"category":"Moved {any}"}'
        self.patch = Feature(
            "PATCH", f"PATCH {ours}", f"PATCH {theirs}", "", self.is_patched, data.numbers, flooding, moving
        )

    def gives(self, numbers: Callable[[int], Iterable[int]], *fields: str) -> Check:
        return lambda n, answer: self.data.same(listed(answer), numbers(n), fields)

    def query(self, name: str, our: str, where: str, check: Check, order: str = "", limit: int = 0) -> Feature:
        """`where` suits both PocketBase and SQL, once `~` is LIKE and `||` is OR."""
        their = f"{THEIRS}?skipTotal=1&filter={escaped(where)}" + (f"&sort={order}&perPage={limit}" if order else "")
        where = where.replace("~'{id}'", " LIKE '%{id}%'").replace("||", " OR ")
        where = where.replace(f"'{self.text_key}'", self.sql_key)
        select = f"SELECT * FROM items WHERE {where}" + (f" ORDER BY {order} LIMIT {limit}" if order else "")
        return Feature(name, f"{OURS}?{our}", their, sql(select), check, self.data.numbers[: self.data.size - limit])

    def is_patched(self, n: int, answer: Answer) -> bool:
        return self.itself(n, answer) and bool(answer.json["category"].startswith("Moved"))


def features(data: Dataset) -> list[Feature]:
    common = Features(data)
    every, size, page_size = data.numbers, data.size, min(100, data.size // 2)
    gives, query, record, patch = common.gives, common.query, common.record, common.patch
    draft = data.draft | {"name": "New {id}"}

    def is_created(n: int, answer: Answer) -> bool:
        found = [each.get("body", each) for each in listed(answer)]
        return bool(found) and all(data.agrees(each, draft | {"name": f"New {n:015}"}) for each in found)

    page = query(
        "page of up to 100 by id",
        f"id__gt={common.key}&sort=id&limit={page_size}",
        f"id>'{common.text_key}'",
        gives(lambda n: data.after_id(n, page_size)),
        "id",
        page_size,
    )
    download = Feature(
        "download all",
        OURS,
        THEIRS + "?skipTotal=1&sort=id&perPage=1000",
        "/data/items.csv?_stream=1&_size=max&_nocount=1&_nofacet=1",
        lambda n, answer: True,
        every,
        partial(whole, size),
    )
    post = Feature(
        "POST",
        f"POST {OURS}",
        f"POST {THEIRS}",
        "",
        is_created,
        every,
        creating,
        json.dumps(draft),
    )
    hundred = every[:: size // 100][:100]
    moved = [each | {"category": "Moved {any}"} for each in data.records(hundred)]
    # PocketBase's ids are text.
    puts = [
        {"method": "PUT", "url": THEIRS, "body": each | {"id": fill(common.text_key, n)}}
        for n, each in zip(hundred, moved, strict=True)
    ]
    written = partial(after_writes, patch)
    return [
        record,
        replace(record, name="record by id, new connection", headers={"Connection": "close"}),
        page,
        replace(
            page,
            name="two `fields` of that page",
            seedbed=page.seedbed + "&fields=id,name",
            pocketbase=page.pocketbase + "&fields=id,name",
            datasette=page.datasette.replace("*", "id,name"),
            check=gives(lambda n: data.after_id(n, page_size), "id", "name"),
        ),
        query("filter, indexed", "name=Item+{id}", "name='Item {id}'", common.itself),
        query(
            "sort, indexed",
            "name__gt=Item+{id}&sort=name&limit=20",
            "name>'Item {id}'",
            gives(lambda n: every[n : n + 20]),
            "name",
            20,
        ),
        download,
        replace(download, name="sync from nothing", seedbed="/v1/_changes/items?limit=10000"),
        replace(
            download,
            name="download all, gzip",
            datasette="",
            check=lambda n, answer: answer.headers["Content-Encoding"] == "gzip",
            headers={"Accept-Encoding": "gzip"},
            mode="gzip",
        ),
        replace(record, name="record by id, HTTPS", pocketbase="", mode="tls"),
        Feature("make and fetch a snapshot", "/v1/_snapshots/items", "", "", is_snapshot_of(size), every[:1], written),
        replace(
            record,
            name="popular reads among writes",
            datasette="",
            numbers=every[:100],
            load=partial(among_writes, patch),
        ),
        patch,
        Feature(
            "import 100 that exist, one at a time",
            f"POST {OURS}?on-conflict=replace",
            "POST /api/batch",
            "",
            lambda n, answer: data.same([each.get("body", each) for each in answer.json], hundred),
            every[:1],
            lambda contender, call: stepwise(call, contender.setup.seconds),
            json.dumps(moved),
            json.dumps({"requests": puts}),
        ),
        Feature(
            "DELETE, one at a time",
            f"DELETE {record.seedbed}",
            f"DELETE {record.pocketbase}",
            "",
            lambda n, answer: not answer.body,
            every[::2],
            partial(changing_count, -1),
        ),
        post,
        replace(
            post,
            name="POST 100, one at a time",
            pocketbase="POST /api/batch",
            load=partial(changing_count, 100),
            body=json.dumps([draft] * 100),
            pocketbase_body=batch([("items", draft)] * 100),
        ),
    ]


def suite(data: Dataset, setup: Setup) -> Jobs:
    servers = contenders(data, setup)
    found = jobs(features(data), servers)

    @cache
    def pgbench_database() -> str:
        url = servers[POSTGRES].database_url
        database.execute(url, database.TABLE.format(count=data.size), "VACUUM ANALYZE", "CHECKPOINT")
        return url

    def pgbench(script: str) -> Sample:
        return database.pgbench(pgbench_database(), script, setup.seconds)

    if POSTGRES in servers:
        found["record by id"][PGBENCH] = partial(pgbench, database.READ.format(count=data.size))
        found["POST"][PGBENCH] = partial(pgbench, database.INSERT)
    return found

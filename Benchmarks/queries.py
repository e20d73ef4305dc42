"""The cells for HTTP features on a flat collection. Reads come first, since writes change the answers."""

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from threading import Event

import database
from calls import Answer, Call, Check
from cells import PGBENCH, POSTGRES
from datasets import NESTED, OURS, THEIRS, Dataset, count, listed, total
from downloads import is_snapshot_of, whole
from features import Feature, Load, batch, escaped, flooding, jobs, sql, steadily
from loads import CONNECTIONS, flood, saturate, stepwise
from processes import require
from samples import Sample
from stage import Contender, Jobs, Setup, contenders

WARM_UP = 5  # Queries enough for Seedbed to learn an index.


def once_learned(load: Load, contender: Contender, call: Call) -> Sample:
    for _ in range(WARM_UP if contender.is_ours else 0):
        contender.uncached(call, lambda call: stepwise(call, 0))
    return load(contender, call)


def after_start(read: Feature, contender: Contender, call: Call) -> Sample:
    """Times one request to a new process that has answered one other."""
    contender.stop()
    read.call(contender).answer()
    return stepwise(replace(call, server=contender.server()), 0)


def after_writes(write: Feature, contender: Contender, call: Call) -> Sample:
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


def features(data: Dataset) -> list[Feature]:
    every, size = data.numbers, data.size
    page_size = min(100, size // 2)
    key, text_key = data.id_template(as_text=False), data.id_template(as_text=True)
    sql_key = f"'{key}'" if key == text_key else key
    ours, theirs = f"{OURS}/{key}", f"{THEIRS}/{text_key}"

    def gives(numbers: Callable[[int], Iterable[int]], *fields: str) -> Check:
        return lambda n, answer: data.same(listed(answer), numbers(n), fields)

    def query(name: str, our: str, where: str, check: Check, order: str = "", limit: int = 0) -> Feature:
        """`where` suits both PocketBase and SQL, once `~` is LIKE and `||` is OR."""
        their = f"{THEIRS}?skipTotal=1&filter={escaped(where)}" + (f"&sort={order}&perPage={limit}" if order else "")
        where = where.replace("~'{id}'", " LIKE '%{id}%'").replace("||", " OR ").replace(f"'{text_key}'", sql_key)
        select = f"SELECT * FROM items WHERE {where}" + (f" ORDER BY {order} LIMIT {limit}" if order else "")
        return Feature(name, f"{OURS}?{our}", their, sql(select), check, every[: size - limit])

    def is_count(n: int, answer: Answer) -> bool:
        return n == (listed(answer)[0].get("total") or total(answer))

    def is_patched(n: int, answer: Answer) -> bool:
        return itself(n, answer) and bool(answer.json["category"].startswith("Moved"))

    def is_created(n: int, answer: Answer) -> bool:
        found = [each.get("body", each) for each in listed(answer)]
        return bool(found) and all(data.agrees(each, draft | {"name": f"New {n:015}"}) for each in found)

    itself = gives(lambda n: [n])
    texts = [name for name, kind in data.types.items() if kind in ("string", "timestamp", *NESTED)]
    draft = data.draft | {"name": "New {id}"}

    record = Feature("record by id", ours, theirs, sql(f"SELECT * FROM items WHERE id={sql_key}"), itself, every)
    page = query(
        "page of up to 100 by id",
        f"id__gt={key}&sort=id&limit={page_size}",
        f"id>'{text_key}'",
        gives(lambda n: data.after_id(n, page_size)),
        "id",
        page_size,
    )
    scan = query("filter, no index", "serial={n}", "serial={n}", gives(lambda n: data.with_serials([n])))
    sort = query(
        "sort, no index",
        "serial__gt={n}&sort=serial&limit=20",
        "serial>{n}",
        gives(lambda n: data.with_serials(range(n + 1, n + 21))),
        "serial",
        20,
    )
    contains = query("`contains`", "name__contains={id}", "name~'{id}'", itself)
    search = query("search", "q={id}", "||".join(f"{name}~'{{id}}'" for name in texts), itself)
    tally = Feature(
        "count, no index",
        OURS + "?serial__lte={n}&count=true&limit=1",
        THEIRS + "?filter=serial%3C={n}&perPage=1",
        sql("SELECT count(*) AS total FROM items WHERE serial<={n}"),
        is_count,
        every,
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
    patch = Feature(
        "PATCH",
        f"PATCH {ours}",
        f"PATCH {theirs}",
        "",
        is_patched,
        every,
        flooding,
        '{"category":"Moved {any}"}',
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
    first, written = partial(after_start, record), partial(after_writes, patch)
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
        Feature(
            "deep offset",
            OURS + "?offset={n}0&limit=10",
            THEIRS + "?skipTotal=1&page={next}&perPage=10",
            sql("SELECT * FROM items LIMIT 10 OFFSET {n}0"),
            gives(lambda n: every[n * 10 : n * 10 + 10]),
            range(size // 20, size // 10),
        ),
        query("filter, indexed", "name=Item+{id}", "name='Item {id}'", itself),
        query(
            "sort, indexed",
            "name__gt=Item+{id}&sort=name&limit=20",
            "name>'Item {id}'",
            gives(lambda n: every[n : n + 20]),
            "name",
            20,
        ),
        *(
            replace(each, name=f"{each.name}, repeated", load=partial(once_learned, steadily))
            for each in (scan, sort, tally, contains, search)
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
        *(replace(each, name=f"{each.name}, first after a start", load=first) for each in (scan, search)),
        *(
            replace(each, name=f"{each.name}, repeated among writes", datasette="", load=partial(once_learned, written))
            for each in (scan, sort, search)
        ),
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
            "DELETE, one at a time",
            f"DELETE {ours}",
            f"DELETE {theirs}",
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

"""The cells for queries that no declared index serves: the first after a start, repeated, and among writes."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from math import isclose

from calls import Answer, Call
from cells import DUCKDB
from datasets import NESTED, OURS, THEIRS, Dataset, listed, total
from features import Feature, Load, jobs, sql, steadily
from loads import stepwise
from queries import Features, after_writes
from samples import TIME, Sample
from stage import Contender, Jobs, Setup, contenders

STARTS = 5


def after_start(read: Feature, contender: Contender, call: Call) -> Sample:
    """The median time of one request to a new process that has answered one other."""

    def once() -> Sample:
        contender.stop()
        server = contender.server(is_settled=False)
        read.call(contender).answer()
        return stepwise(replace(call, server=server), 0)

    return sorted((once() for _ in range(STARTS)), key=TIME.read)[STARTS // 2]


def repeated(contender: Contender, call: Call) -> Sample:
    """DuckDB's server takes one connection at a time."""
    return stepwise(call, contender.setup.seconds) if contender.name == DUCKDB else steadily(contender, call)


def counted(answer: Answer) -> int:
    """The number of matches, from any server. Those that are asked in SQL give it as a row."""
    return int(listed(answer)[0].get("total") or total(answer))


def queries(data: Dataset) -> list[Feature]:
    common = Features(data)
    every, size, gives, query = data.numbers, data.size, common.gives, common.query
    texts = [name for name, kind in data.types.items() if kind in ("string", "timestamp", *NESTED)]

    @cache
    def truth(select: str) -> list[tuple[str, int, float]]:
        with closing(sqlite3.connect(data.database)) as database:
            return database.execute(select).fetchall()

    grouping = (
        "SELECT category, count(*) AS count, avg(serial) AS avg FROM items GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20"
    )

    def are_groups(n: int, answer: Answer) -> bool:
        """The benchmark's writes take records out of their categories, and then only the counts can be checked."""
        everything = {name: (count, mean) for name, count, mean in truth(grouping.removesuffix(" LIMIT 20"))}
        for group in listed(answer):
            name = group["key"]["category"] if "key" in group else group["category"]
            mean = group["avg"]["serial"] if "key" in group else group["avg"]
            count, true_mean = everything.get(name, (size, 0))
            if group["count"] > count or (group["count"] == count and not isclose(mean, true_mean)):
                return False
        return len(listed(answer)) == 20

    top = "FROM items ORDER BY active, serial DESC LIMIT 50"
    return [
        query("filter", "serial={n}", "serial={n}", gives(lambda n: data.with_serials([n]))),
        Feature(
            "count",
            OURS + "?serial__lte={n}&count=true&limit=1",
            THEIRS + "?filter=serial%3C={n}&perPage=1",
            sql("SELECT count(*) AS total FROM items WHERE serial<={n}"),
            lambda n, answer: counted(answer) == n,
            every,
        ),
        query(
            "either of two filters",
            "or=serial={n}&or=category=Nowhere",
            "serial={n}||category='Nowhere'",
            gives(lambda n: data.with_serials([n])),
        ),
        query("`contains`", "name__contains={id}", "name~'{id}'", common.itself),
        query("search", "q={id}", "||".join(f"{name}~'{{id}}'" for name in texts), common.itself),
        query(
            "filter and sort",
            "serial__gt={n}&sort=serial&limit=20",
            "serial>{n}",
            gives(lambda n: data.with_serials(range(n + 1, n + 21))),
            "serial",
            20,
        ),
        Feature(
            "top 50 by two fields",
            OURS + "?sort=active,-serial&limit=50",
            THEIRS + "?skipTotal=1&sort=active,-serial&perPage=50",
            sql(f"SELECT * {top}"),
            gives(lambda n: [int(row[0]) for row in truth(f"SELECT rowid {top}")]),
            every[:1],
        ),
        Feature(
            "group", OURS + "?group-by=category&aggregate=avg:serial&limit=20", "", sql(grouping), are_groups, every[:1]
        ),
        Feature(
            "deep offset",
            OURS + "?offset={n}0&limit=10",
            THEIRS + "?skipTotal=1&page={next}&perPage=10",
            sql("SELECT * FROM items LIMIT 10 OFFSET {n}0"),
            gives(lambda n: every[n * 10 : n * 10 + 10]),
            range(size // 20, size // 10),
        ),
    ]


def nested_queries(data: Dataset) -> list[Feature]:
    """Counts by what is inside an object or an array. Only wide records have those."""

    def counting(name: str, our: str, where: str, is_match: Callable[[int, int], bool]) -> Feature:
        def is_count(n: int, answer: Answer) -> bool:
            return counted(answer) == matches(n)

        @cache
        def matches(n: int) -> int:
            return sum(is_match(n, record) for record in data.numbers)

        select = sql(f"SELECT count(*) AS total FROM items WHERE {where}")
        return Feature(name, f"{OURS}?{our}&count=true&limit=1", "", select, is_count, range(1, 10))

    if "address" not in data.types:
        return []
    return [
        counting(
            "a dotted name",
            "address.zip=0000{n}",
            "address ->> '$.zip' = '0000{n}'",
            lambda n, record: record % 99991 == n,
        ),
        counting(
            "an array's element",
            "tags__contains=tag{n}",
            """tags LIKE '%"tag{n}"%'""",
            lambda n, record: record % 13 == n,
        ),
    ]


def suite(data: Dataset, setup: Setup) -> Jobs:
    common = Features(data)
    loads: dict[str, Load] = {
        "first after a start": partial(after_start, common.record),
        "repeated": repeated,
        "among writes": partial(after_writes, common.patch),
    }
    asked = queries(data) + nested_queries(data)
    features = [replace(each, name=f"{each.name}, {how}", load=load) for how, load in loads.items() for each in asked]
    return jobs(features, contenders(data, setup) | {DUCKDB: Contender(DUCKDB, data, setup)})

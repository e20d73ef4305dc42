"""The cells for hierarchies. The size is the number of records at the lowest level."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path

from calls import Answer, Check, Record
from datasets import Dataset, listed, made, numbers_to, write_array
from downloads import whole
from features import Feature, batch, flooding, jobs, sql
from peers import PocketBase
from stage import Jobs, Setup, contenders

# Each level's child level. A tree has 2 branches, 4 twigs and 20 leaves, and the one shelf has all the books.
BELOW = {"trees": "branches", "branches": "twigs", "twigs": "leaves", "shelves": "books"}
BROOD = {"branches": 2, "twigs": 2, "leaves": 5}
LEAVES = 20
# PocketBase lists children in their parent, for `expand`. Books are too many for that, and name their shelf.
COLLECTIONS = """const named = fields({ name: "text" })
  const leaves = create("leaves", named)
  const twigs = create("twigs", [...named, children("leaves", leaves)])
  const branches = create("branches", [...named, children("twigs", twigs)])
  create("trees", [...named, children("branches", branches)])
  create("books", fields({ name: "text", parent: "number" }), ["CREATE INDEX books_by_parent ON books (parent, id)"])"""


def as_json(level: str) -> str:
    """SQL for a record with all that is below it."""
    below = BELOW.get(level)
    rows = (
        f", '{below}', (SELECT json_group_array({as_json(below)}) FROM {below} WHERE parent = {level}.id)"
        if below
        else ""
    )
    return f"json_object('id', id, 'name', name{rows})"


def manifest(level: str) -> Record:
    return {"fields": {"name": "string"}} | (
        {"children": {BELOW[level]: manifest(BELOW[level])}} if level in BELOW else {}
    )


@dataclass(frozen=True)
class Forest:
    """Children are dealt to their parents in turn, so tree n holds branch n, twig n and leaf n."""

    size: int
    folder: Path

    @property
    def trees(self) -> range:
        return range(1, self.size // LEAVES + 1)

    @cached_property
    def database(self) -> Path:
        def make(folder: Path) -> None:
            counts, broods = {"trees": len(self.trees), "shelves": 1}, BROOD | {"books": self.size}
            for level, below in BELOW.items():
                counts[below] = counts[level] * broods[below]
            with closing(sqlite3.connect(folder / "data.db")) as database:
                for level, last in counts.items():
                    parents = last // broods.get(level, 1)
                    database.executescript(f"""CREATE TABLE {level} (id INTEGER PRIMARY KEY, name TEXT, parent INTEGER);
                        INSERT INTO {level} SELECT n, printf('Item %015d', n), (n - 1) % {parents} + 1
                        FROM {numbers_to(last)}; CREATE INDEX {level}_by_parent ON {level} (parent)""")

        return made(self.folder / "sqlite", make) / "data.db"

    @cached_property
    def seeds(self) -> Path:
        def make(folder: Path) -> None:
            tops = {level: manifest(level) for level in ("trees", "shelves")}
            (folder / "seedbed.json").write_text(json.dumps({"collections": tops}))
            for level in tops:
                write_array(folder / f"{level}.json", self.select(level))

        return made(self.folder / "seeds", make)

    @cached_property
    def pocketbase(self) -> Path:
        def make(folder: Path) -> None:
            key = "printf('%015d', id)"
            with PocketBase(folder, COLLECTIONS).database() as target:
                target.execute("ATTACH ? AS source", [str(self.database)])
                for level in ("trees", *BELOW.values()):
                    columns = {"id": key, "name": "name"} | ({"parent": "parent"} if level == "books" else {})
                    if below := BELOW.get(level):
                        columns[below] = f"(SELECT json_group_array({key}) FROM source.{below} WHERE parent = above.id)"
                    target.execute(f"""INSERT INTO main.{level} ({", ".join(columns)})
                        SELECT {", ".join(columns.values())} FROM source.{level} AS above""")

        return made(self.folder / "pocketbase", make)

    def select(self, level: str, where: str = "true") -> Iterator[str]:
        with closing(sqlite3.connect(self.database)) as database:
            yield from (text for (text,) in database.execute(f"SELECT {as_json(level)} FROM {level} WHERE {where}"))


def outline(record: Record, level: str = "trees") -> object:
    below = BELOW.get(level, "")
    return record["name"], [outline(child, below) for child in record.get("expand", record).get(below, [])]


def new_tree(level: str = "trees") -> Record:
    below = BELOW.get(level)
    return {"name": "New {n}"} | ({below: [new_tree(below)] * BROOD[below]} if below else {})


def new_tree_in_parts() -> str:
    """The same for PocketBase: children first, with ids made of a 13-digit number and two more digits."""
    writes: list[tuple[str, object]] = []
    suffixes = count(10)

    def add(level: str) -> str:
        below, key = BELOW.get(level), f"{{n}}{next(suffixes)}"
        children = {below: [add(below) for _ in range(BROOD[below])]} if below else {}
        writes.append((level, {"id": key, "name": "New {n}", **children}))
        return key

    add("trees")
    return batch(writes)


def features(forest: Forest) -> list[Feature]:
    def theirs(level: str) -> str:
        return f"/api/collections/{level}/records"

    def is_tree(n: int, answer: Answer) -> bool:
        (found,), (truth,) = listed(answer), forest.select("trees", f"id = {n}")
        return outline(json.loads(found["tree"]) if "tree" in found else found) == outline(json.loads(truth))

    def named(start: int, stop: int) -> Check:
        return lambda n, a: [each["name"] for each in listed(a)] == [f"Item {n + k:015}" for k in range(start, stop)]

    def says_new(times: int) -> Check:
        return lambda n, answer: answer.body.count(f'"New {n}"'.encode()) == times

    every, fresh = range(1, forest.size + 1), range(10**12, 10**13)
    books, leaf = "/v1/shelves/1/books", "/v1/trees/{n}/branches/{n}/twigs/{n}/leaves/{n}"
    return [
        Feature(
            "deep: a tree of 27 records",
            "/v1/trees/{n}",
            theirs("trees") + "/{id}?expand=branches.twigs.leaves",
            sql(f"SELECT {as_json('trees')} AS tree FROM trees WHERE id={{n}}"),
            is_tree,
            forest.trees,
        ),
        Feature(
            "deep: a record at level 4",
            leaf,
            theirs("leaves") + "/{id}",
            sql("SELECT id, name FROM leaves WHERE id={n}"),
            named(0, 1),
            forest.trees,
        ),
        Feature(
            "broad: one child",
            books + "/{n}",
            theirs("books") + "/{id}",
            sql("SELECT id, name FROM books WHERE id={n}"),
            named(0, 1),
            every,
        ),
        Feature(
            "broad: a page of 50 children",
            books + "?id__gt={n}&sort=id&limit=50",
            theirs("books") + "?skipTotal=1&filter=parent=1%26%26id%3E'{id}'&sort=id&perPage=50",
            sql("SELECT id, name FROM books WHERE parent=1 AND id>{n} ORDER BY id LIMIT 50"),
            named(1, 51),
            every[:-50],
        ),
        Feature(
            "broad: all children",
            books,
            theirs("books") + "?skipTotal=1&sort=id&perPage=1000",
            "/data/books.csv?_stream=1&_size=max&_nocount=1&_nofacet=1",
            lambda n, answer: True,
            every,
            partial(whole, forest.size),
        ),
        Feature(
            "deep: PATCH at level 4",
            f"PATCH {leaf}",
            f"PATCH {theirs('leaves')}/{{id}}",
            "",
            lambda n, answer: int(answer.json["id"]) == n and answer.json["name"].startswith("Moved"),
            forest.trees,
            flooding,
            '{"name":"Moved {any}"}',
        ),
        Feature(
            "deep: POST a tree of 27 records",
            "POST /v1/trees",
            "POST /api/batch",
            "",
            says_new(27),
            fresh,
            body=json.dumps(new_tree()),
            pocketbase_body=new_tree_in_parts(),
        ),
        Feature(
            "broad: POST a child",
            f"POST {books}",
            f"POST {theirs('books')}",
            "",
            says_new(1),
            fresh,
            flooding,
            '{"name":"New {n}"}',
            '{"name":"New {n}","parent":1}',
        ),
    ]


def suite(data: Dataset, setup: Setup) -> Jobs:
    """Hierarchies have only narrow records."""
    forest = Forest(data.size, data.folder / "forest")
    return jobs(features(forest), contenders(forest, setup)) if data.shape == "narrow" else {}

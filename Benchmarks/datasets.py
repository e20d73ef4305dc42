"""Generated data: a SQLite file that holds the truth, and from it the seeds and PocketBase's data."""

import json
import shutil
import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from calls import Answer, Call, Record, fill
from cells import POCKETBASE
from peers import PocketBase
from processes import Server

OURS, THEIRS = "/v1/items", "/api/collections/items/records"

# Each field's type in the manifest, and its value in SQL for record n of {size}. The multiplier of `serial` is prime,
# so the serials are the numbers 1 to the size in a scattered order.
SCATTER = 2_654_435_761
NARROW = {
    "id": ("integer", "n"),
    "name": ("string", "printf('Item %015d', n)"),
    "category": ("string", "'Aisle ' || (n % 97)"),
    "serial": ("integer", f"n * {SCATTER} % {{size}} + 1"),
    "active": ("boolean", "n % 3 > 0"),
}
WIDE = NARROW | {
    "id": ("string", "printf('%06x%09d', n * 10368889 % 16777216, n)"),
    "title": ("string", "'Crème brûlée № ' || (n * 31 % 9973)"),
    "city": ("string", """'["Zürich","東京","São Paulo","Leeds","Αθήνα"]' ->> (n % 5)"""),
    "email": ("string", "printf('buyer%x@example.com', n * 7919)"),
    "summary": ("string", """printf('Lot %d is "as new", and ships in %d days from dock %x.', n, n % 28, n * 13)"""),
    "status": ("string", """'["open","paid","sent","lost"]' ->> (n % 4)"""),
    "note": ("string", "iif(n % 4, NULL, 'Handle with care')"),
    "created": ("timestamp", "strftime('%Y-%m-%dT%H:%M:%SZ', 1600000000 + n * 7919 % 100000000, 'unixepoch')"),
    "price": ("number", "n * 37 % 100000 / 100.0"),
    "weight": ("number", "n % 4001 / 8.0"),
    "discount": ("number", "iif(n % 3, NULL, n % 50 / 100.0)"),
    "stock": ("integer", "n * 17 % 1000"),
    "views": ("integer", "n * 104729 % 10000019"),
    "featured": ("boolean", "n % 11 = 0"),
    "address": ("object", "json_object('street', (n % 300) || ' Rue de l''Été', 'zip', printf('%05d', n % 99991))"),
    "tags": ("array", "json_array('tag' || (n % 13), 'group' || (n % 101), 'stock')"),
}
SHAPES = {"narrow": NARROW, "wide": WIDE}
NESTED = ("object", "array")
SQL_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}
POCKETBASE_TYPES = {"integer": "number", "number": "number", "boolean": "bool", "object": "json", "array": "json"}
INDEX = "CREATE INDEX items_by_name ON items (name)"


def made(folder: Path, make: Callable[[Path], object]) -> Path:
    """A folder that is filled once, and appears only when it is whole."""
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        partial.rename(folder)
    return folder


def numbers_to(last: int) -> str:
    """A table for a FROM clause, whose column n runs from 1."""
    return f"(WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {last}) SELECT n FROM s)"


def listed(answer: Answer) -> list[Record]:
    """The records in any server's answer."""
    value = answer.json
    return value if isinstance(value, list) else list(value.get("items", [value]))


def total(answer: Answer) -> int:
    """The number of matches in an answer of Seedbed's or PocketBase's."""
    return int(answer.headers["X-Total-Count"] or answer.json["totalItems"])


def count(server: Server) -> int:
    path = THEIRS + "?perPage=1" if server.name == POCKETBASE else OURS + "?limit=1&count=true"
    return total(Call(server, path).answer())


@dataclass(frozen=True)
class Dataset:
    """The collection `items` in one size and shape, with an index on `name`. Files are made when first wanted."""

    size: int
    shape: str
    root: Path

    @property
    def folder(self) -> Path:
        return self.root / f"{self.shape}-{self.size}"

    @property
    def numbers(self) -> range:
        return range(1, self.size + 1)

    @cached_property
    def types(self) -> dict[str, str]:
        return {name: kind for name, (kind, _) in SHAPES[self.shape].items()}

    def id_template(self, as_text: bool) -> str:
        """The placeholder for a record's id. PocketBase takes only text."""
        return "{key}" if self.types["id"] == "string" else "{id}" if as_text else "{n}"

    @property
    def create_table(self) -> str:
        columns = ", ".join(f"{name} {SQL_TYPES.get(kind, 'TEXT')}" for name, kind in self.types.items())
        return f"CREATE TABLE items ({columns}, PRIMARY KEY (id))"

    @cached_property
    def database(self) -> Path:
        def make(folder: Path) -> None:
            values = ", ".join(value for _, value in SHAPES[self.shape].values()).format(size=self.size)
            with closing(sqlite3.connect(folder / "data.db")) as database:
                database.executescript(f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000; {self.create_table};
                    INSERT INTO items SELECT {values} FROM {numbers_to(self.size)}; {INDEX}; ANALYZE""")

        return made(self.folder / "sqlite", make) / "data.db"

    @cached_property
    def select_json(self) -> str:
        forms = {"boolean": "json(iif({}, 'true', 'false'))"} | dict.fromkeys(NESTED, "json({})")
        members = (f"'{name}', {forms.get(kind, '{}').format(name)}" for name, kind in self.types.items())
        return f"SELECT json_object({', '.join(members)}) FROM items"

    def texts(self, select: str = "") -> Iterator[str]:
        """Each record as JSON, or as `select` gives it."""
        with closing(sqlite3.connect(self.database)) as database:
            yield from (text for (text,) in database.execute(select or self.select_json))

    @cached_property
    def seeds(self) -> Path:
        def make(folder: Path) -> None:
            fields = {name: {"type": kind, "indexed": name == "name"} for name, kind in self.types.items()}
            del fields["id"]
            (folder / "seedbed.json").write_text(json.dumps({"collections": {"items": {"fields": fields}}}))
            write_array(folder / "items.json", self.texts())

        return made(self.folder / "seeds", make)

    @cached_property
    def bare_seeds(self) -> Path:
        """The same records with no manifest, and so with no index but that of the ids."""
        return made(self.folder / "bare", lambda folder: (folder / "items.json").hardlink_to(self.seeds / "items.json"))

    @property
    def ten_numbers(self) -> range:
        """Of records spread evenly, the last among them."""
        return self.numbers[:: -(self.size // 10)][:10]

    @cached_property
    def pocketbase(self) -> Path:
        def make(folder: Path) -> None:
            types = {name: POCKETBASE_TYPES.get(kind, "text") for name, kind in self.types.items() if name != "id"}
            # Its text and numbers cannot be null.
            values = ", ".join(f"""ifnull({name}, {"''" if kind == "text" else 0})""" for name, kind in types.items())
            key = "id" if self.types["id"] == "string" else "printf('%015d', id)"
            with PocketBase(folder, f'create("items", fields({json.dumps(types)}), ["{INDEX}"])').database() as target:
                target.execute("ATTACH ? AS source", [str(self.database)])
                target.executescript(f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000;
                    INSERT INTO main.items (id, {", ".join(types)}) SELECT {key}, {values} FROM source.items;
                    ANALYZE main""")

        return made(self.folder / "pocketbase", make)

    def records(self, numbers: Iterable[int]) -> list[Record]:
        with closing(sqlite3.connect(self.database)) as database:
            query = self.select_json + " WHERE rowid = ?"
            return [json.loads(database.execute(query, [n]).fetchone()[0]) for n in numbers]

    @property
    def draft(self) -> Record:
        """A record to create, with no nulls."""
        return {name: value for name, value in self.records([12])[0].items() if name != "id"}

    def read_call(self, server: Server) -> Call:
        """Asks Seedbed or PocketBase for a record by its id."""
        is_theirs = server.name == POCKETBASE
        path = f"{THEIRS if is_theirs else OURS}/{self.id_template(as_text=is_theirs)}"
        return Call(server, path, lambda n, answer: self.same(listed(answer), [n]), self.numbers)

    def with_serials(self, serials: Iterable[int]) -> list[int]:
        return [(serial - 1) * pow(SCATTER, -1, self.size) % self.size or self.size for serial in serials]

    @cached_property
    def by_id(self) -> list[int]:
        with closing(sqlite3.connect(self.database)) as database:
            return [n for (n,) in database.execute("SELECT rowid FROM items ORDER BY id")]

    def after_id(self, n: int, count: int) -> list[int]:
        """The records that follow record n in the order of ids."""
        template = self.id_template(as_text=True)
        start = bisect_right(self.by_id, fill(template, n), key=lambda k: fill(template, k))
        return self.by_id[start : start + count]

    def same(self, found: list[Record], numbers: Iterable[int], fields: Iterable[str] = ()) -> bool:
        """Whether a server's records are these, in all their fields or in exactly those named."""
        expected, names = self.records(numbers), list(fields)
        return len(found) == len(expected) and all(
            self.agrees(record, {name: truth[name] for name in names or truth}) and len(names) in (0, len(record))
            for record, truth in zip(found, expected, strict=True)
        )

    def agrees(self, record: Record, truth: Mapping[str, Any]) -> bool:
        """Allows for the peers' ways of holding values, and for the category that the benchmark's writes set."""

        def equal(name: str, value: Any) -> bool:
            if isinstance(value, str) and self.types[name] in (*NESTED, "integer"):
                value = json.loads(value.lstrip("0"))
            moved = name == "category" and value.startswith("Moved")
            return bool(value == truth[name] or (truth[name] is None and not value) or moved)

        return all(name in record and equal(name, record[name]) for name in truth)


def write_array(file: Path, texts: Iterable[str]) -> None:
    with file.open("w", encoding="utf-8") as output:
        output.writelines((",\n" if index else "[\n") + text for index, text in enumerate(texts))
        output.write("\n]\n")

"""The cell for personal copies: one person's prayer lists, among those of many people."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache

import bundled
import seedbed
from calls import Call, Record, connect
from cells import POCKETBASE, SEEDBED
from datasets import Dataset
from loads import flood
from peers import PocketBase
from stage import Jobs, Setup

COLLECTIONS = """const common = { name: "text", order: "number", creationDate: "text" }
  const prayers = create("prayers", fields({ ...common, details: "text" }))
  const subjects = create("subjects", [...fields(common), children("prayer", prayers)])
  create("lists", [...fields({ ...common, owner: "number", weekdays: "json" }), children("prayerSubjects", subjects)],
    ["CREATE INDEX lists_by_owner ON lists (owner, `order`)"])"""


def add_copy(database: sqlite3.Connection, person: int, lists: list[Record]) -> None:
    """Gives one of PocketBase's people their lists. An id is the person's number and then the record's."""
    keys = (f"{person:010}{n:05}" for n in range(100_000))

    def add(table: str, record: Record, **more: object) -> str:
        key = next(keys)
        row = {"name": record["name"], "order": record["order"], "creationDate": "2027-01-02T09:30:00Z", **more}
        columns = ", ".join(f"`{column}`" for column in row)
        database.execute(f"INSERT INTO {table} (id, {columns}) VALUES (?{', ?' * len(row)})", [key, *row.values()])
        return key

    for each in lists:
        subjects = []
        for subject in each["prayerSubjects"]:
            prayers = [add("prayers", prayer, details=prayer.get("details", "")) for prayer in subject["prayer"]]
            subjects.append(add("subjects", subject, prayer=json.dumps(prayers)))
        add("lists", each, owner=person, weekdays=json.dumps(each["weekdays"]), prayerSubjects=json.dumps(subjects))


def make_copies(call: Call) -> None:
    """A person's first request to Seedbed makes their copy."""

    def ask(numbers: range) -> None:
        with closing(connect(call.server)) as connection:
            for n in numbers:
                call.send(connection, n).read()

    with ThreadPoolExecutor(16) as pool:
        for start in range(0, len(call.numbers), 1600):  # In batches, so that an interrupt does not wait for everyone.
            list(pool.map(ask, (call.numbers[start + k : start + 1600 : 16] for k in range(16))))


def suite(data: Dataset, setup: Setup) -> Jobs:
    lists = bundled.records("prayer-lists")
    expected = bundled.outline(lists)

    @cache
    def ours(name: str, people: int) -> Call:
        everyone = range(1, people + 1)
        call = Call(
            setup.seedbed(name),
            "/v1/me/prayer-lists",
            lambda n, answer: bundled.outline(answer.json) == expected,
            everyone,
            tokens=[seedbed.person_token(n) for n in everyone],
        )
        make_copies(call)
        return call

    @cache
    def theirs() -> Call:
        everyone, pocketbase = range(1, setup.people + 1), PocketBase(setup.folder(), COLLECTIONS)
        with pocketbase.database() as database:
            for person in everyone:
                add_copy(database, person, lists)
        return Call(
            setup.stack.enter_context(pocketbase.serve()),
            "/api/collections/lists/records?filter=owner={n}&sort=order&expand=prayerSubjects.prayer&skipTotal=1",
            lambda n, answer: bundled.outline(answer.json["items"]) == expected,
            everyone,
        )

    builds = setup.for_each_build(lambda name: flood(ours(name, setup.people), setup.seconds))
    return {
        "one person's lists": builds
        | {
            "among ten": lambda: flood(ours(SEEDBED, 10), setup.seconds),
            POCKETBASE: lambda: flood(theirs(), setup.seconds),
        }
    }

"""The cells for upgrades that change everything, for many collections, and for many people."""

import json
import random
import re
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import seedbed
from calls import Call, connect
from cells import FIRST_SEEDING, SEEDBED
from datasets import Dataset, made
from people import make_copies
from processes import require, run, started
from samples import Sample
from stage import Jobs, Setup

COLLECTIONS, WRITES = 2000, 3000
A_TENTH = "a tenth as many"

Change = Callable[[list[bytes]], list[bytes]]


def shuffled(records: list[bytes]) -> list[bytes]:
    return random.Random(1).sample(records, len(records))


def revised(records: list[bytes], every: int = 1) -> list[bytes]:
    return [each if n % every else each.replace(b"Aisle", b"Moved") for n, each in enumerate(records)]


def ten_revised(records: list[bytes]) -> list[bytes]:
    return revised(records, len(records) // 10)


# How each release is made from the first, and the word that the plan counts its changes by.
CHANGES: dict[str, tuple[Change, str]] = {
    "first": (list, "seeded"),
    "shuffle": (shuffled, "moved"),
    "revise": (revised, "updated"),
    "delete": (lambda _: [], "deleted"),
    "ten": (ten_revised, "10 updated"),
}


def release(data: Dataset, change: str, has_ids: bool) -> Path:
    def make(folder: Path) -> None:
        records = [line.rstrip(b",") for line in (data.seeds / "items.json").read_bytes().splitlines()[1:-1]]
        if not has_ids:
            records = [re.sub(rb'"id":[^,]*,', b"", each, count=1) for each in records]
        (folder / "items.json").write_bytes(b"[\n" + b",\n".join(CHANGES[change][0](records)) + b"\n]\n")

    return made(data.folder / f"{change}-{'with' if has_ids else 'without'}-ids", make)


def many_collections(data: Dataset, count: int) -> Path:
    def make(folder: Path) -> None:
        for n in range(count):
            (folder / f"things-{n}.json").write_text(json.dumps([{"id": k, "name": f"{n} {k}"} for k in range(10)]))

    return made(data.root / f"collections-{count}", make)


def suite(data: Dataset, setup: Setup) -> Jobs:
    scratch = setup.folder() / "data"
    tenth = replace(data, size=data.size // 10)

    def seed(name: str, seeds: Path, folder: Path, expected: str) -> Sample:
        """The plan must count the expected change, and no added record."""
        began = time.perf_counter()
        with started([setup.executables[name], "seed", seeds, "--data", folder], pinned=False) as child:
            require(child.process.wait() == 0, child.output()[-500:])
            seconds = time.perf_counter() - began
            require(expected in child.output() and " added" not in child.output(), child.output()[:500])
        return Sample(1, seconds)

    def first_seeding(data: Dataset, has_ids: bool, name: str) -> Sample:
        shutil.rmtree(scratch, ignore_errors=True)
        return seed(name, release(data, "first", has_ids), scratch, "seeded")

    def upgrade(data: Dataset, change: str, has_ids: bool, name: str) -> Sample:
        seeds = release(data, change, has_ids)
        first_seeding(data, has_ids, name)
        return seed(name, seeds, scratch, CHANGES[change][1])

    def boot(count: int, is_first: bool, name: str) -> Sample:
        seeds = many_collections(data, count)
        shutil.rmtree(scratch, ignore_errors=True)
        if not is_first:
            run([setup.executables[name], "seed", seeds, "--data", scratch])
        began = time.perf_counter()
        with seedbed.serve(setup.executables[name], scratch, seeds) as server:
            Call(server, f"/v1/things-{count - 1}/9").answer()
            return Sample(1, time.perf_counter() - began)

    @cache
    def server_with(people: int, name: str) -> tuple[Call, Path]:
        seeds = setup.folder() / "Seeds"
        shutil.copytree(Path(__file__).resolve().parent.parent / "Seeds", seeds)
        server, everyone = setup.seedbed(name, seeds), range(1, people + 1)
        tokens = [seedbed.person_token(n) for n in everyone]
        make_copies(Call(server, "/v1/me/prayer-lists", numbers=everyone, tokens=tokens))
        return Call(server, "/v1/_seed", method="POST", headers=seedbed.WRITER), seeds / "seedbed.json"

    def longest_write(people: int, name: str) -> Sample:
        """While every level of the prayer lists gets an indexed field with a default.

        The longest of many writes is longer than the longest of a few, so both sides make at least WRITES.
        """
        reseed, path = server_with(people, name)
        manifest = json.loads(path.read_text())
        lists = manifest["collections"]["prayer-lists"]
        subjects = lists["children"]["subjects"]
        for level in (lists, subjects, subjects["children"]["prayers"]):
            level["fields"][f"added{len(level['fields'])}"] = {"default": 0, "indexed": True}
        path.write_text(json.dumps(manifest))

        write = replace(reseed, path="/v1/countries/FR", method="PATCH", body='{"name":"France {n}"}')
        latencies: list[float] = []
        with ThreadPoolExecutor(1) as pool, closing(connect(reseed.server)) as connection:
            upgrading = pool.submit(reseed.answer)
            while not upgrading.done() or len(latencies) < WRITES:
                began = time.perf_counter()
                answer = write.send(connection, len(latencies))
                require(answer.read() and answer.status == 200, f"a write got {answer.status}")
                latencies.append(time.perf_counter() - began)
                time.sleep(0.002)
            require(b'"schemaChanged":true' in upgrading.result().body, "the schema did not change")
        return Sample(1, max(latencies))

    each = setup.for_each_build
    jobs: Jobs = {
        "upgrade ten records that have no ids": each(partial(upgrade, data, "ten", False))
        | {FIRST_SEEDING: partial(first_seeding, data, False, SEEDBED)}
    }
    for change in ("shuffle", "revise", "delete"):
        for has_ids in (True, False):
            fewer = {A_TENTH: partial(upgrade, tenth, change, has_ids, SEEDBED)}
            title = f"{change} all, {'with' if has_ids else 'without'} ids"
            jobs[title] = each(partial(upgrade, data, change, has_ids)) | fewer
    for title, is_first in (("first boot", True), ("later boot", False)):
        fewer = {A_TENTH: partial(boot, COLLECTIONS // 10, is_first, SEEDBED)}
        jobs[f"{title} with {COLLECTIONS:,} collections"] = each(partial(boot, COLLECTIONS, is_first)) | fewer
    others = {"with nobody": partial(longest_write, 0, SEEDBED), "with one person": partial(longest_write, 1, SEEDBED)}
    return jobs | {
        "longest write while people's copies change schema": each(partial(longest_write, setup.people)) | others
    }

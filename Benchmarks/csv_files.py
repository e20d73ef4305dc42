"""The cells for CSV, in and out, beside the same records in JSON and beside the sqlite3 shell."""

import csv
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import seedbed
from cells import SEEDBED, SQLITE
from commands import repeated
from datasets import OURS, Dataset, count, listed, made
from downloads import require_all, whole
from processes import Command, require, run
from samples import Sample
from stage import Contender, Jobs, Setup

AS_JSON = "as JSON"


def csv_seeds(data: Dataset) -> Path:
    def make(folder: Path) -> None:
        cells = (f"iif({name}, 'true', 'false')" if kind == "boolean" else name for name, kind in data.types.items())
        with closing(sqlite3.connect(data.database)) as database, (folder / "items.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(data.types)
            writer.writerows(database.execute(f"SELECT {', '.join(cells)} FROM items"))

    return made(data.folder / "csv", make)


def suite(data: Dataset, setup: Setup) -> Jobs:
    executable = setup.executables[SEEDBED]
    scratch = setup.folder()
    output = scratch / "output"
    contender = Contender(SEEDBED, data, setup)

    def timed(command: Command) -> Sample:
        def once() -> Sample:
            shutil.rmtree(scratch)
            scratch.mkdir()
            return run(command)

        return repeated(once, setup.seconds)

    def seed(seeds: Callable[[], Path]) -> Sample:
        sample = timed([executable, "seed", seeds(), "--data", output])
        with seedbed.serve(executable, output, seeds()) as server:
            (last,) = listed(data.read_call(server).answer(data.size))
            has_types = isinstance(last["serial"], int) and isinstance(last["active"], bool)
            require(has_types and count(server) == data.size, f"{seeds()} was loaded wrongly")
        return sample

    def load() -> Sample:
        command = f".import --csv --skip 1 '{csv_seeds(data) / 'items.csv'}' items"
        sample = timed(["sqlite3", "-bail", output, f"PRAGMA journal_mode = OFF; {data.create_table}", command])
        with closing(sqlite3.connect(output)) as database:
            require(database.execute("SELECT count(*) FROM items").fetchone() == (data.size,), "rows are missing")
        return sample

    @cache
    def seeded() -> Path:
        folder = setup.folder()
        run([executable, "seed", data.bare_seeds, "--data", folder])
        return folder

    def export(kind: str) -> Sample:
        sample = timed([executable, "export", seeded(), "--format", kind, "-o", output])
        require_all([(output / f"items.{kind}").read_bytes()], data.size)
        return sample

    def download(path: str) -> Sample:
        return whole(data.size, contender, contender.call(path))

    return {
        "`seed` from CSV": {
            SEEDBED: partial(seed, lambda: csv_seeds(data)),
            AS_JSON: partial(seed, lambda: data.bare_seeds),
            SQLITE: load,
        },
        "`export` as CSV": {SEEDBED: partial(export, "csv"), AS_JSON: partial(export, "json")},
        "download all as CSV": {SEEDBED: partial(download, f"{OURS}.csv"), AS_JSON: partial(download, OURS)},
    }

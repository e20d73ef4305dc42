"""The cells for filling and reading a Core Data store, beside seeding the same records from JSON."""

import plistlib
import shutil
import sqlite3
import time
import zlib
from contextlib import closing
from functools import cache
from pathlib import Path

import seedbed
from cells import SEEDBED
from datasets import Dataset, count
from processes import require, run
from samples import Sample
from stage import Jobs, Setup

ATTRIBUTE_TYPES = {"name": 700, "category": 700, "serial": 300, "active": 800}
SCHEMA = """
CREATE TABLE ZITEM (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER,
    ZACTIVE INTEGER, ZSERIAL INTEGER, ZCATEGORY VARCHAR, ZNAME VARCHAR);
CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
CREATE TABLE Z_MODELCACHE (Z_CONTENT BLOB);
INSERT INTO Z_PRIMARYKEY VALUES (1, 'Item', 0, 0);
"""


def write_template(folder: Path) -> Path:
    """An empty store for `items`, with as much of a model as Seedbed reads."""
    properties = [{"NSPropertyName": name, "NSAttributeType": code} for name, code in ATTRIBUTE_TYPES.items()]
    model = {"NSEntities": {"values": [{"NSEntityName": "Item", "NSProperties": properties}]}}
    archive = plistlib.dumps({"$objects": ["$null", model], "$top": {"root": plistlib.UID(1)}}, fmt=plistlib.FMT_BINARY)
    path = folder / "empty.store"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        database.execute("INSERT INTO Z_MODELCACHE VALUES (?)", [zlib.compress(archive, wbits=-15)])
    return path


def suite(data: Dataset, setup: Setup) -> Jobs:
    template, scratch = write_template(setup.folder()), setup.folder()

    def afresh(name: str, *arguments: str | Path) -> Sample:
        shutil.rmtree(scratch)
        scratch.mkdir()
        return run([setup.executables[name], *arguments])

    def fill(name: str, output: Path = scratch / "filled.store") -> Sample:
        return afresh(name, "export", data.bare_seeds, "--format", "coredata", "--template", template, "-o", output)

    @cache
    def filled() -> Path:
        file = setup.folder() / "filled.store"
        fill(SEEDBED, file)
        return file

    def start(name: str, folder: Path) -> Sample:
        store = filled()
        began = time.perf_counter()
        with seedbed.serve(setup.executables[name], folder, store) as server:
            data.read_call(server).answer(data.size)
            elapsed = time.perf_counter() - began
            require(count(server) == data.size, "the filled store was read wrongly")
        return Sample(1, elapsed)

    @cache
    def converted(name: str) -> Path:
        folder = setup.folder()
        start(name, folder)
        return folder

    def start_again(name: str) -> Sample:
        conversion = converted(name) / "converted.db"
        before = conversion.stat().st_ctime_ns
        sample = start(name, converted(name))
        require(conversion.stat().st_ctime_ns == before, "a second start converted the store again")
        return sample

    def read(name: str) -> Sample:
        return afresh(name, "build", filled(), "-o", scratch / "built.store")

    def seed() -> Sample:
        return afresh(SEEDBED, "seed", data.bare_seeds, "--data", scratch / "data")

    each = setup.for_each_build
    return {
        "fill a Core Data store": each(fill) | {"seeding from JSON": seed},
        "read a Core Data store": each(read) | {"seeding from JSON": seed},
        "start on that store again": each(start_again) | {"first start": lambda: start(SEEDBED, setup.folder())},
    }

"""The cells for the command line, beside the sqlite3 shell. What each command makes is checked."""

import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import peers
import seedbed
from cells import FIRST_SEEDING, SEEDBED, SQLITE
from datasets import INDEX, Dataset, count, listed, made
from downloads import require_all
from processes import Command, require, run
from samples import Sample, summary
from stage import Jobs, Setup


def repeated(once: Callable[[], Sample], seconds: float) -> Sample:
    """Does something at least once, and again until the time is up."""
    deadline = time.perf_counter() + seconds
    samples = [once()]
    while time.perf_counter() < deadline:
        samples.append(once())
    peak = max(sample.memory_mib for sample in samples)
    return replace(summary([sample.seconds for sample in samples]), memory_mib=peak)


def with_ten_changes(data: Dataset) -> Path:
    """Bare seeds in which ten records have another category."""

    def make(folder: Path) -> None:
        changed = data.ten_numbers
        with (data.seeds / "items.json").open("rb") as lines, (folder / "items.json").open("wb") as output:
            output.writelines(
                line.replace(b"Aisle", b"Moved") if n in changed else line for n, line in enumerate(lines)
            )

    return made(data.folder / "changed", make)


def suite(data: Dataset, setup: Setup) -> Jobs:
    scratch = setup.folder()
    output = scratch / "output"

    def timed(command: Command, check: Callable[[], object]) -> Sample:
        """Runs a command, each time with no `output`, and checks what it made last."""

        def once() -> Sample:
            shutil.rmtree(scratch)
            scratch.mkdir()
            return run(command)

        sample = repeated(once, setup.seconds)
        check()
        return sample

    def serves(name: str, folder: Path, source: Path, category: str = "Aisle") -> None:
        with seedbed.serve(setup.executables[name], folder, source) as server:
            (last,) = listed(data.read_call(server).answer(data.size))
            is_right = last["category"].startswith(category) and count(server) == data.size
            require(is_right, f"{source} was loaded wrongly")

    def is_table() -> None:
        with closing(sqlite3.connect(output)) as database:
            found = database.execute("SELECT count(*), sum(serial) FROM items").fetchone()
        require(found == (data.size, sum(data.numbers)), f"the table holds the wrong rows: {found}")

    def is_json(file: Path) -> Callable[[], None]:
        return lambda: require_all([file.read_bytes()], data.size)

    def ours(name: str, *arguments: str | Path) -> Command:
        return [setup.executables[name], *arguments]

    def seeds(is_indexed: bool) -> Path:
        return data.seeds if is_indexed else data.bare_seeds

    @cache
    def seeded(name: str, is_indexed: bool = True) -> Path:
        folder = setup.folder()
        run(ours(name, "seed", seeds(is_indexed), "--data", folder))
        return folder

    def makes_store(name: str, *arguments: str | Path) -> Sample:
        return timed(ours(name, *arguments, "-o", output), lambda: serves(name, scratch / "unused", output))

    def build(is_indexed: bool, name: str) -> Sample:
        return makes_store(name, "build", seeds(is_indexed))

    def seed(is_indexed: bool, name: str) -> Sample:
        source = seeds(is_indexed)
        return timed(ours(name, "seed", source, "--data", output), lambda: serves(name, output, source))

    def check(name: str) -> Sample:
        return timed(ours(name, "check", data.seeds), lambda: None)

    def export(kind: str, check: Callable[[], None], name: str) -> Sample:
        return timed(ours(name, "export", seeded(name), "--format", kind, "-o", output), check)

    def backup(name: str) -> Sample:
        return makes_store(name, "backup", "--data", seeded(name))

    def copy_store() -> Sample:
        """The same store, with no check of the copy."""
        store = seeded(SEEDBED) / "store.db"

        def is_copy() -> None:
            require(output.stat().st_size == store.stat().st_size, "the copy has another size")

        return timed(["sqlite3", "-bail", store, f".backup '{output}'"], is_copy)

    is_changed: dict[str, bool] = {}

    def upgrade(name: str) -> Sample:
        """Goes to and fro between two versions."""
        folder, changed = seeded(name, is_indexed=False), with_ten_changes(data)

        def once() -> Sample:
            is_changed[name] = not is_changed.get(name)
            source = changed if is_changed[name] else data.bare_seeds
            sample = run(ours(name, "seed", source, "--data", folder))
            serves(name, folder, source, "Moved" if is_changed[name] else "Aisle")
            return sample

        return repeated(once, setup.seconds)

    def shell(check: Callable[[], None], *script: str) -> Sample:
        return timed(["sqlite3", "-bail", data.database, *script], check)

    def load(is_indexed: bool) -> Sample:
        insert = peers.json_insert(data.seeds / "items.json", data.types)
        script = f"PRAGMA journal_mode = OFF; {data.create_table}; {insert}; {INDEX if is_indexed else ''}"
        return timed(["sqlite3", "-bail", output, script], is_table)

    each = setup.for_each_build
    as_json = (".mode json", f".once '{output}'", "SELECT * FROM items")
    return {
        "`build`": each(partial(build, False)) | {SQLITE: partial(load, False)},
        "`seed`": each(partial(seed, False)) | {SQLITE: partial(load, False)},
        "`seed`, with an index": each(partial(seed, True)) | {SQLITE: partial(load, True)},
        "`check`": each(check),
        "`export` as JSON": each(partial(export, "json", is_json(output / "items.json")))
        | {SQLITE: partial(shell, is_json(output), *as_json)},
        "`export` as SQLite": each(partial(export, "sqlite", is_table)),
        "`backup`": each(backup) | {SQLITE: copy_store},
        "upgrade ten records": each(upgrade) | {FIRST_SEEDING: partial(seed, False, SEEDBED)},
    }

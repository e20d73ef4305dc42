"""The matrix's rows for the command line, beside the sqlite3 shell. What each command makes is checked."""

import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache
from itertools import cycle
from pathlib import Path

import peers
import seedbed
from calls import Call, fill
from cells import SEEDBED, SQLITE
from datasets import INDEX, Dataset, listed, made
from downloads import require_all
from loads import Sample, summary
from processes import Command, require, run
from stage import Jobs, Setup
from workloads import OURS, count


def with_ten_changes(data: Dataset) -> Path:
    """Seeds in which ten records have another category, the last record among them."""

    def make(folder: Path) -> None:
        shutil.copy(data.seeds / "seedbed.json", folder)
        changed = data.numbers[:: -(data.size // 10)][:10]
        with (data.seeds / "items.json").open("rb") as lines, (folder / "items.json").open("wb") as output:
            output.writelines(
                line.replace(b"Aisle", b"Moved") if n in changed else line for n, line in enumerate(lines)
            )

    return made(data.folder / "changed", make)


def suite(data: Dataset, setup: Setup) -> Jobs:
    ours, scratch, store = setup.executables[SEEDBED], setup.folder(), setup.folder()
    output = scratch / "output"

    def repeated(command: Callable[[], Command], check: Callable[[], object]) -> Callable[[], Sample]:
        """Runs a command at least once, each time with no `output`, and checks what it made last."""

        @cache
        def measure() -> Sample:
            times: list[float] = []
            command()  # Whatever it needs is made before the time starts.
            deadline = time.perf_counter() + setup.seconds
            while not times or time.perf_counter() < deadline:
                shutil.rmtree(scratch)
                scratch.mkdir()
                times.append(run(command()).seconds)
            check()
            return summary(times)

        return measure

    def serves(folder: Path, source: Path, category: str = "Aisle") -> None:
        with seedbed.serve(ours, folder, source) as server:
            last = listed(Call(server, fill(f"{OURS}/{data.id_template(as_text=False)}", data.size)).answer())
            right = data.same(last, [data.size]) and last[0]["category"].startswith(category)
            require(right and count(server) == data.size, f"{source} was loaded wrongly")

    def is_store() -> None:
        serves(scratch / "unused", output)

    def is_table() -> None:
        with closing(sqlite3.connect(output)) as database:
            found = database.execute("SELECT count(*), sum(serial) FROM items").fetchone()
        require(found == (data.size, sum(data.numbers)), f"the table holds the wrong rows: {found}")

    def is_json(file: Path) -> Callable[[], None]:
        return lambda: require_all([file.read_bytes()], data.size)

    @cache
    def seeded() -> Path:
        run([ours, "seed", data.seeds, "--data", store])
        return store

    def upgrade() -> Sample:
        """Goes to and fro between two versions."""
        times: list[float] = []
        for seeds, category in cycle([(with_ten_changes(data), "Moved"), (data.seeds, "Aisle")]):
            times.append(run([ours, "seed", seeds, "--data", seeded()]).seconds)
            serves(store, seeds, category)
            if sum(times) >= setup.seconds / 2:
                break
        return summary(times)

    def shell(*script: str) -> Command:
        return ["sqlite3", "-bail", data.database, *script]

    def load() -> Command:
        insert = peers.json_insert(data.seeds / "items.json", data.types)
        return ["sqlite3", "-bail", output, f"PRAGMA journal_mode = OFF; {data.create_table}; {insert}; {INDEX}"]

    def export(kind: str) -> Callable[[], Command]:
        return lambda: [ours, "export", seeded(), "--format", kind, "-o", output]

    imported = repeated(load, is_table)
    return {
        "`build`": {SEEDBED: repeated(lambda: [ours, "build", data.seeds, "-o", output], is_store), SQLITE: imported},
        "`seed`": {
            SEEDBED: repeated(lambda: [ours, "seed", data.seeds, "--data", output], lambda: serves(output, data.seeds)),
            SQLITE: imported,
        },
        "`check`": {SEEDBED: repeated(lambda: [ours, "check", data.seeds], lambda: None)},
        "`export` as JSON": {
            SEEDBED: repeated(export("json"), is_json(output / "items.json")),
            SQLITE: repeated(lambda: shell(".mode json", f".once '{output}'", "SELECT * FROM items"), is_json(output)),
        },
        "`export` as SQLite": {SEEDBED: repeated(export("sqlite"), is_table)},
        "`backup`": {
            SEEDBED: repeated(lambda: [ours, "backup", "--data", seeded(), "-o", output], is_store),
            SQLITE: repeated(lambda: shell(f".backup '{output}'"), is_table),
        },
        "upgrade ten records": {SEEDBED: upgrade},
    }

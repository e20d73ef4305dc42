"""The cells for seeds that are not one JSON array, beside a seeding of the same records from one that is."""

import json
import plistlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import seedbed
from cells import SEEDBED
from commands import repeated
from csv_files import AS_JSON
from datasets import Dataset, count, listed, made, write_array
from processes import require, run
from samples import Sample
from stage import Jobs, Setup

FILES = 100


def property_list(data: Dataset) -> Path:
    """In the binary form. It has no nulls."""

    def make(folder: Path) -> None:
        records = [
            {key: value for key, value in json.loads(text).items() if value is not None} for text in data.texts()
        ]
        (folder / "items.plist").write_bytes(plistlib.dumps(records, fmt=plistlib.FMT_BINARY))

    return made(data.folder / "plist", make)


def many_files(data: Dataset) -> Path:
    def make(folder: Path) -> None:
        (folder / "seedbed.json").write_text(json.dumps({"collections": {"items": {"seed": "part-*.json"}}}))
        rest = data.texts()
        for number in range(FILES):
            write_array(folder / f"part-{number:03}.json", islice(rest, -(-data.size // FILES)))

    return made(data.folder / "glob", make)


def table(data: Dataset) -> Path:
    """A list of headings, and then a list of values for each record."""

    def make(folder: Path) -> None:
        (folder / "seedbed.json").write_text(json.dumps({"collections": {"items": {"layout": "table"}}}))
        rows = (json.dumps(list(json.loads(text).values()), ensure_ascii=False) for text in data.texts())
        write_array(folder / "items.json", [json.dumps(list(data.types)), *rows])

    return made(data.folder / "table", make)


def suite(data: Dataset, setup: Setup) -> Jobs:
    executable, output = setup.executables[SEEDBED], setup.folder() / "output"

    def seed(records: Dataset, seeds: Callable[[Dataset], Path]) -> Sample:
        def once() -> Sample:
            shutil.rmtree(output, ignore_errors=True)
            return run([executable, "seed", seeds(records), "--data", output])

        sample = repeated(once, setup.seconds)
        with seedbed.serve(executable, output, seeds(records)) as server:
            last = replace(records.read_call(server), check=lambda n, answer: True).answer(records.size)
            is_right = listed(last)[0]["name"] == records.records([records.size])[0]["name"]
            require(is_right and count(server) == records.size, f"{seeds(records)} was loaded wrongly")
        return sample

    def beside_json(records: Dataset, seeds: Callable[[Dataset], Path]) -> dict[str, Callable[[], Sample]]:
        return {SEEDBED: partial(seed, records, seeds), AS_JSON: partial(seed, records, lambda same: same.bare_seeds)}

    return {
        "`seed` a tenth from a property list": beside_json(replace(data, size=data.size // 10), property_list),
        f"`seed` from a glob of {FILES} files": beside_json(data, many_files),
        "`seed` from a table in JSON": beside_json(data, table),
    }

"""The generated collection, `items`: five fields a record, and every query's answer known in advance."""

import json
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calls import Answer

Record = dict[str, Any]


@dataclass(frozen=True)
class Items:
    count: int

    @property
    def ids(self) -> range:
        return range(1, self.count + 1)

    def record(self, n: int) -> Record:
        # The multiplier is prime, so the serials are the numbers 1 to count in a scattered order.
        serial = n * 2_654_435_761 % self.count + 1
        return {"id": n, "name": f"Item {n:015}", "category": f"Aisle {n % 97}", "serial": serial, "active": n % 3 > 0}

    def write(self, folder: Path, changed: Container[int] = ()) -> Path:
        """Writes the seed file, with the category "Changed" in the records named by `changed`."""
        path = folder / "items.json"
        with path.open("w") as file:
            for n in self.ids:
                record = self.record(n) | ({"category": "Changed"} if n in changed else {})
                file.write(("[\n" if n == 1 else ",\n") + json.dumps(record, separators=(",", ":")))
            file.write("\n]\n")
        return path

    def ten_ids(self) -> range:
        return self.ids[:: self.count // 10][:10]

    def is_record(self, n: int, answer: Answer) -> bool:
        return records(answer) == [self.record(n)]

    def is_page_after(self, n: int, answer: Answer) -> bool:
        return records(answer) == [self.record(k) for k in self.ids[n : n + 100]]


def records(answer: Answer) -> list[Record]:
    """The records in an answer of Seedbed's or PocketBase's, in the seed file's shape."""
    value = answer.json
    found = value if isinstance(value, list) else value.get("items", [value])
    return [{"id": int(r["id"])} | {key: r[key] for key in ("name", "category", "serial", "active")} for r in found]


def total(answer: Answer) -> int:
    """The number of matches in an answer of Seedbed's or PocketBase's."""
    return int(answer.headers["X-Total-Count"] or answer.json["totalItems"])

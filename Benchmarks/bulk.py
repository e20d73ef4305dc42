"""The cells for changing a tenth of the records at once, beside PocketBase's batch API. Reads go on meanwhile."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from calls import Call, fill
from cells import DATASETTE
from datasets import OURS, THEIRS, Dataset, count
from processes import require
from samples import Sample, summary
from stage import Contender, Jobs, Setup, contenders

BATCH = 100  # The most that PocketBase is set to take in one request.
PEER_RECORDS = 5000
CHANGE = {"category": "Moved"}


def beside_reads(read: Call, records: int, write: Callable[[], object]) -> Sample:
    """The time for each record, with the p99 of a reader who asks 50 times a second, and the peak memory."""
    latencies, memory = [], 0.0
    with ThreadPoolExecutor(1) as pool:

        def timed() -> float:
            start = time.perf_counter()
            write()
            return time.perf_counter() - start

        writing = pool.submit(timed)
        while not writing.done():
            start = time.perf_counter()
            read.answer()
            latencies.append(time.perf_counter() - start)
            if len(latencies) % 10 == 1:
                memory = max(memory, read.server.resident_mib(with_store=False))
            time.sleep(0.02)
    return Sample(records, writing.result(), p99_seconds=summary(latencies).p99_seconds, memory_mib=memory)


def change_a_tenth(data: Dataset, contender: Contender, tenths: Iterator[int], method: str) -> Sample:
    """The records are those with the next tenth of the serials, which lie all over the collection."""
    size, server = data.size // 10, contender.server()
    first = next(tenths) * size + 1
    before = count(server)
    if contender.is_ours:
        body = json.dumps(CHANGE) if method == "PATCH" else ""
        calls = [contender.call(f"{method} {OURS}?serial__gte={first}&serial__lt={first + size}", body)]
    else:
        numbers = data.with_serials(range(first, first + min(size, PEER_RECORDS)))
        paths = [f"{THEIRS}/{fill(data.id_template(as_text=True), n)}" for n in numbers]
        writes = [{"method": method, "url": path, "body": CHANGE} for path in paths]
        size = len(writes)
        batches = (json.dumps({"requests": writes[at : at + BATCH]}) for at in range(0, size, BATCH))
        calls = [contender.call("POST /api/batch", batch) for batch in batches]

    def write() -> None:
        answers = [call.answer().json for call in calls]
        changed = answers[0]["count"] if contender.is_ours else sum(map(len, answers))
        require(changed == size, f"{contender.name} changed {changed} records, not {size}")

    # No tenth that is used has the last serial.
    (kept,) = data.with_serials([data.size])
    read = data.read_call(server)
    sample = beside_reads(Call(server, read.path, numbers=range(kept, kept + 1)), size, write)
    require(count(server) == before - (size if method == "DELETE" else 0), f"{contender.name} has the wrong count")
    return sample


def suite(data: Dataset, setup: Setup) -> Jobs:
    servers = {name: each for name, each in contenders(data, setup).items() if name != DATASETTE}
    return {
        f"{method} a tenth of the records": {
            name: partial(change_a_tenth, data, each, iter(range(9)), method) for name, each in servers.items()
        }
        for method in ("PATCH", "DELETE")
    }

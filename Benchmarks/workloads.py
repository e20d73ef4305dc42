"""The workloads and their targets. A group is a function that yields rows of the table."""

import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import quote

import coredata
import database
import peers
import seedbed
from calls import Answer, Call, connect, negotiated, same_bytes
from items import Items, Record, records, total
from loads import CONNECTIONS, Sample, flood, in_turn
from processes import Cost, Server, require, run
from table import Figure, Row, Target, cpu, mebibytes, milliseconds, rate
from trial import Trial

SEEDS = Path(__file__).resolve().parent.parent / "Seeds"
OURS, THEIRS = "/v1/items", "/api/collections/items/records"
JSON = {"Content-Type": "application/json"}


def random_record(server: Server, items: Items) -> Call:
    return Call(server, THEIRS + "/{id}" if server.name == "PocketBase" else OURS + "/{n}", items.is_record, items.ids)


def count(server: Server) -> int:
    path = THEIRS + "?perPage=1" if server.name == "PocketBase" else OURS + "?limit=1&count=true"
    return total(Call(server, path).answer())


def outline(lists: list[Record]) -> object:
    """The names at every level of prayer lists, from a seed file, Seedbed or PocketBase."""

    def children(record: Record, key: str) -> list[Record]:
        return list(record.get("expand", record).get(key, []))

    return [
        (
            each["name"],
            [(s["name"], [p["name"] for p in children(s, "prayer")]) for s in children(each, "prayerSubjects")],
        )
        for each in lists
    ]


def bundled(name: str) -> list[Record]:
    return list(json.loads((SEEDS / f"{name}.json").read_bytes()))


def hot(trial: Trial) -> Iterator[Row]:
    server = trial.seedbed()
    france = Call(server, "/v1/countries/FR", lambda n, answer: answer.json["name"] == "France")
    countries = Call(server, "/v1/countries", lambda n, answer: answer.json == bundled("countries"))
    first = Call(server, "/v1/prayer-lists").answer().json[0]["id"]
    morning = outline(bundled("prayer-lists")[:1])
    prayers = Call(server, f"/v1/prayer-lists/{first}", lambda n, answer: outline([answer.json]) == morning)
    for workload, call in {"one country": france, "all countries": countries, "one prayer list": prayers}.items():
        body = call.answer().body
        yield trial.compare(
            workload, Target(0.85), call, Call(trial.nginx(call.path, body), call.path, same_bytes(body))
        )

    tls = peers.make_certificate(trial.folder())
    france = replace(france, server=trial.seedbed(tls=tls))
    body, agreed = france.answer().body, negotiated(france.server)
    nginx = trial.nginx(france.path, body, (*tls, *agreed))
    require(negotiated(nginx) == agreed, f"nginx did not agree to {agreed}")
    yield trial.compare(f"one country over {agreed[0]}", Target(1), france, Call(nginx, france.path, same_bytes(body)))


def cold(trial: Trial) -> Iterator[Row]:
    items = trial.items
    ours, theirs = trial.seedbed(trial.seed_file()), trial.pocketbase(items)
    yield trial.compare(
        f"a random record of {items.count:,}", Target(1 / 10), random_record(ours, items), random_record(theirs, items)
    )
    places = items.ids[:-100]
    yield trial.compare(
        "100 records from a random place",
        Target(1 / 20),
        Call(ours, OURS + "?id__gt={n}&sort=id&limit=100", items.is_page_after, places),
        Call(theirs, THEIRS + "?filter=id%3E'{id}'&sort=id&perPage=100&skipTotal=1", items.is_page_after, places),
    )


def counted(call: Call, seconds: float) -> Sample:
    before = count(call.server)
    sample = flood(call, seconds)
    # Two checked requests go with each load, and wrk may abandon one request on each connection.
    unexplained = count(call.server) - before - sample.requests - 2
    require(0 <= unexplained <= CONNECTIONS, f"{call.server.name}: the count is off by {unexplained} after POSTs")
    return sample


def new_record(server: Server, items: Items) -> Call:
    body = '{"name":"Item {id}","category":"New","serial":{n},"active":true}'
    return Call(server, OURS, lambda n, a: a.json["serial"] == n, items.ids, "POST", body, seedbed.WRITER)


def write(trial: Trial) -> Iterator[Row]:
    items = Items(1000)
    ours = new_record(trial.seedbed(items.write(trial.folder())), trial.items)
    theirs = replace(ours, server=trial.pocketbase(items), path=THEIRS, headers=JSON)
    yield trial.compare("POST one record", Target(5, at_least=True), ours, theirs, load=counted, figure=rate)


def load(trial: Trial) -> Iterator[Row]:
    items, original, changed = trial.items, trial.seed_file(), trial.items.ten_ids()
    edited, seeds = items.write(trial.folder(), changed), trial.folder() / original.name
    output = trial.folder()
    data, store = output / "data", output / "items.store"

    def verify(source: Path, folder: Path, changes: int) -> None:
        with seedbed.serve(trial.executable, folder, source) as server:
            found = [record["id"] for record in records(Call(server, OURS + "?category=Changed").answer())]
            require((count(server), found) == (items.count, list(changed[:changes])), f"{source} was loaded wrongly")
            random_record(server, items).answer(items.count)

    def build() -> Cost:
        shutil.rmtree(output)
        output.mkdir()
        cost = run([trial.executable, "build", original, "-o", store])
        verify(store, output / "unused", 0)
        return cost

    def seed(version: Path, changes: int) -> Cost:
        shutil.copyfile(version, seeds)
        cost = run([trial.executable, "seed", seeds, "--data", data])
        verify(seeds, data, changes)
        return cost

    # Each round starts in build(), from an empty folder.
    built, imported, seeded, upgraded = trial.interleave(
        build,
        lambda: peers.sqlite_import(items, original, output / "peer.sqlite"),
        lambda: seed(original, 0),
        lambda: seed(edited, len(changed)),
    )

    def took(costs: list[Cost]) -> Figure:
        return milliseconds(cost.seconds for cost in costs)

    def peak(costs: list[Cost]) -> Figure:
        return mebibytes(cost.peak_mib for cost in costs)

    for command, costs in {"build": built, "seed": seeded}.items():
        yield Row(f"`{command}` {items.count:,} records", Target(1 / 2), took(costs), "sqlite3", took(imported))
        yield Row(f"`{command}`, peak memory", Target(64, absolute=True), peak(costs), "sqlite3", peak(imported))
    yield Row("upgrade ten records", Target(2), took(upgraded), "first seeding", took(seeded))

    def first_answer(starting: AbstractContextManager[Server]) -> float:
        start = time.perf_counter()
        with starting as server:
            random_record(server, items).answer(items.count)
            return time.perf_counter() - start

    pocketbase = trial.pocketbase_folder(items)
    ours, theirs = trial.interleave(
        lambda: first_answer(seedbed.serve(trial.executable, data, seeds)), lambda: first_answer(pocketbase.serve())
    )
    yield Row("start to first 200", Target(1), milliseconds(ours), "PocketBase", milliseconds(theirs))

    france = Call(trial.seedbed("--ephemeral"), "/v1/countries/FR", headers=seedbed.WRITER)

    def reset() -> float:
        replace(france, method="DELETE").answer()
        start = time.perf_counter()
        replace(france, method="POST", path="/v1/_seed?reset=true").answer()
        elapsed = time.perf_counter() - start
        france.answer()
        return elapsed

    yield Row("reset the bundled seeds", Target(50, absolute=True), milliseconds(trial.interleave(reset)[0]))


def memory(trial: Trial) -> Iterator[Row]:
    def idle(call: Call) -> float:
        call.answer()
        time.sleep(0.5)
        return call.server.resident_mib(with_store=True)

    def loaded(server: Server) -> float:
        with ThreadPoolExecutor(1) as pool:
            running, peak = pool.submit(flood, random_record(server, trial.items), trial.seconds), 0.0
            while not running.done():
                peak = max(peak, server.resident_mib(with_store=False))
                time.sleep(0.1)
            running.result()
        return peak

    calls = Call(trial.seedbed(), "/v1/countries/FR"), Call(trial.pocketbase(Items(249)), THEIRS + "/{id}")
    ours, theirs = trial.interleave(*(partial(idle, call) for call in calls))
    yield Row("memory, idle", Target(20, absolute=True), mebibytes(ours), "PocketBase", mebibytes(theirs))
    servers = trial.seedbed(trial.seed_file()), trial.pocketbase(trial.items)
    ours, theirs = trial.interleave(*(partial(loaded, server) for server in servers))
    workload = "memory under load, mapped store aside"
    yield Row(workload, Target(50, absolute=True), mebibytes(ours), "PocketBase", mebibytes(theirs))


def sync(trial: Trial) -> Iterator[Row]:
    snapshot, feed = "/v1/_snapshots/items", "/v1/_changes/items?since="

    def current_token(server: Server, items: Items) -> str:
        file = trial.folder() / "snapshot.sqlite"
        file.write_bytes(Call(server, snapshot).answer().body)
        with closing(sqlite3.connect(file)) as database:
            rows, token = database.execute("SELECT (SELECT count(*) FROM items), token FROM seedbed_sync").fetchone()
        require(rows == items.count, f"the snapshot holds {rows} of {items.count} records")
        return quote(token, safe="")

    def is_delta(ids: Sequence[int], n: int, answer: Answer) -> bool:
        page = answer.json
        return sorted(record["id"] for record in page["upserts"]) == list(ids) and not page["deletes"]

    def delta(server: Server, items: Items, token: str) -> Sample:
        # Fresh changes empty the response cache, and in_turn asks for no limit twice.
        patch = Call(server, OURS + "/{n}", method="PATCH", body='{"category":"Aisle {any}"}', headers=seedbed.WRITER)
        latest = quote(Call(server, feed + token).answer().json["next"], safe="")
        for n in items.ten_ids():
            patch.answer(n)
        changes = Call(server, feed + latest + "&limit={n}", partial(is_delta, items.ten_ids()), range(10, 10_001))
        return in_turn(changes, trial.seconds)

    many, few = trial.items, Items(1000)
    large, small = trial.seedbed(trial.seed_file()), trial.seedbed(few.write(trial.folder()))
    large_token, small_token = current_token(large, many), current_token(small, few)

    poll = Call(large, feed + large_token, partial(is_delta, []))
    yield trial.compare(
        "an empty poll", Target(2), poll, Call(large, OURS + "/1", many.is_record), peer="a cached read"
    )

    body = Call(large, snapshot).answer().body
    download = Call(large, snapshot, same_bytes(body))
    static = replace(download, server=trial.nginx(snapshot, body))
    workload = f"download a snapshot of {len(body) / 2**20:.0f} MiB"
    yield trial.compare(workload, Target(0.8, at_least=True), download, static, load=in_turn, figure=rate)

    ours, theirs = trial.interleave(lambda: delta(large, many, large_token), lambda: delta(small, few, small_token))
    # The cost should be the same; a quarter is left for noise.
    yield Row(f"ten changes in {many.count:,}", Target(1.25), cpu(ours), f"in {few.count:,}", cpu(theirs))


def personal(trial: Trial) -> Iterator[Row]:
    lists = bundled("prayer-lists")

    def populated(people: int) -> Call:
        everyone = range(1, people + 1)
        call = Call(trial.seedbed(), "/v1/me/prayer-lists", lambda n, a: outline(a.json) == outline(lists), everyone)
        call = replace(call, tokens=[seedbed.person_token(n) for n in everyone])

        def make_copies(numbers: range) -> None:
            with closing(connect(call.server)) as connection:
                for n in numbers:
                    call.send(connection, n).read()

        with ThreadPoolExecutor(16) as pool:
            for start in range(0, people, 1600):  # In batches, so that an interrupt does not wait for everyone.
                list(pool.map(make_copies, (everyone[start + k : start + 1600 : 16] for k in range(16))))
        return call

    workload, crowd = f"one person's lists among {trial.people:,}", populated(trial.people)
    yield trial.compare(workload, Target(1.5), crowd, populated(10), peer="among ten")

    pocketbase = peers.PocketBase(trial.folder())
    pocketbase.add_people(trial.people, lists)
    nested = Call(
        trial.stack.enter_context(pocketbase.serve()),
        "/api/collections/lists/records?filter=owner={n}&sort=order&expand=prayerSubjects.prayer&skipTotal=1",
        lambda n, answer: outline(answer.json["items"]) == outline(lists),
        crowd.numbers,
    )
    yield trial.compare(workload, Target(1 / 5), crowd, nested)


def postgres(trial: Trial) -> Iterator[Row]:
    """Seedbed shares its core with PostgreSQL, while pgbench runs on the other one, as wrk does."""
    items, url = trial.items, trial.stack.enter_context(database.cluster())
    server = trial.seedbed(trial.seed_file(), "--database-url", url)
    database.execute(url, database.TABLE.format(count=items.count), "VACUUM ANALYZE", "CHECKPOINT")

    def beside(workload: str, ours: Callable[[], Sample], script: str) -> Row:
        rounds = [(ours(), database.pgbench(url, script, trial.seconds)) for _ in range(trial.runs)]
        theirs = Figure(median(tps for _, tps in rounds), "req/s")
        return Row(workload, Target(0.7, at_least=True), rate([sample for sample, _ in rounds]), "pgbench", theirs)

    read, post = random_record(server, items), new_record(server, items)
    script = database.READ.format(count=items.count)
    yield beside(f"PostgreSQL: a random record of {items.count:,}", partial(flood, read, trial.seconds), script)
    yield beside("PostgreSQL: POST one record", partial(counted, post, trial.seconds), database.INSERT)


def stores(trial: Trial) -> Iterator[Row]:
    items, seeds, output = trial.items, trial.seed_file(), trial.folder()
    template, filled, built = coredata.write_template(trial.folder()), output / "filled.store", output / "built.store"

    def seed() -> Cost:
        shutil.rmtree(output)
        output.mkdir()
        return run([trial.executable, "seed", seeds, "--data", output / "seeded"])

    def fill() -> Cost:
        return run([trial.executable, "export", seeds, "--format", "coredata", "--template", template, "-o", filled])

    def read() -> Cost:
        return run([trial.executable, "build", filled, "-o", built])

    def boot() -> float:
        start = time.perf_counter()
        with seedbed.serve(trial.executable, output / "data", filled) as server:
            random_record(server, items).answer(items.count)
            elapsed = time.perf_counter() - start
            require(count(server) == items.count, "the filled store was read wrongly")
        return elapsed

    def boot_again() -> float:
        conversion = output / "data" / "converted.db"
        before, elapsed = conversion.stat().st_ctime_ns, boot()
        require(conversion.stat().st_ctime_ns == before, "a second boot converted the store again")
        return elapsed

    def once() -> tuple[Cost, Cost, Cost, float, float]:
        return seed(), fill(), read(), boot(), boot_again()

    seeded, fills, reads, first, second = zip(*trial.interleave(once)[0], strict=True)
    seeding = milliseconds(cost.seconds for cost in seeded)
    for verb, costs in {"fill": fills, "read": reads}.items():
        took, peak = milliseconds(cost.seconds for cost in costs), mebibytes(cost.peak_mib for cost in costs)
        yield Row(f"{verb} a Core Data store of {items.count:,} rows", Target(2), took, "seeding from JSON", seeding)
        yield Row(f"{verb}, peak memory", Target(64, absolute=True), peak)
    yield Row("start on that store again", Target(1 / 10), milliseconds(second), "first start", milliseconds(first))


GROUPS: dict[str, Callable[[Trial], Iterator[Row]]] = {
    group.__name__: group for group in (hot, cold, write, load, memory, sync, personal, stores, postgres)
}

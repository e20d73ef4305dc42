"""The cells for the bundled seeds: cached reads beside nginx serving the same bytes, a reset, and idle memory."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import peers
import seedbed
from calls import Answer, Call, Check, Record, negotiated, same_bytes
from cells import NGINX, POCKETBASE, SEEDBED
from commands import repeated
from datasets import Dataset
from loads import flood
from processes import Server, require
from samples import Sample
from stage import Contender, Jobs, Setup

SEEDS = Path(__file__).resolve().parent.parent / "Seeds"
FRANCE = "/v1/countries/FR"


def records(name: str) -> list[Record]:
    return list(json.loads((SEEDS / f"{name}.json").read_bytes()))


def outline(lists: list[Record]) -> object:
    """The names at every level of prayer lists, from a seed file, Seedbed or PocketBase."""

    def children(record: Record, key: str) -> list[Record]:
        return list(record.get("expand", record).get(key, []))

    def subject_outline(subject: Record) -> object:
        return subject["name"], [prayer["name"] for prayer in children(subject, "prayer")]

    return [(each["name"], [subject_outline(s) for s in children(each, "prayerSubjects")]) for each in lists]


def idle_memory(call: Call) -> Sample:
    """The resident size after one request."""
    call.answer()
    time.sleep(0.5)
    return Sample(1, 0.5, memory_mib=call.server.resident_mib(with_store=True))


def reset(server: Server) -> Sample:
    france = Call(server, FRANCE, headers=seedbed.WRITER)
    replace(france, method="DELETE").answer()
    start = time.perf_counter()
    replace(france, method="POST", path="/v1/_seed?reset=true").answer()
    elapsed = time.perf_counter() - start
    france.answer()
    return Sample(1, elapsed)


def suite(data: Dataset, setup: Setup) -> Jobs:
    certificate = cache(lambda: peers.make_certificate(setup.folder()))

    @cache
    def server(name: str, uses_tls: bool) -> Server:
        return setup.seedbed(name, tls=certificate() if uses_tls else None)

    def cached_read(path: str, check: Check, uses_tls: bool = False) -> dict[str, Callable[[], Sample]]:
        def ours(name: str) -> Call:
            return Call(server(name, uses_tls), path, check)

        @cache
        def static() -> Call:
            body = ours(SEEDBED).answer().body
            agreed = negotiated(server(SEEDBED, uses_tls)) if uses_tls else None
            nginx = setup.nginx(path, body, (*certificate(), *agreed) if agreed else None)
            require(not agreed or negotiated(nginx) == agreed, f"nginx did not agree to {agreed}")
            return Call(nginx, path, same_bytes(body))

        builds = setup.for_each_build(lambda name: flood(ours(name), setup.seconds))
        return builds | {NGINX: lambda: flood(static(), setup.seconds)}

    def resets(name: str) -> Sample:
        return repeated(partial(reset, setup.seedbed(name, "--ephemeral")), setup.seconds / 10)

    def idle_pocketbase() -> Sample:
        few = replace(data, size=len(records("countries")))
        return idle_memory(few.read_call(Contender(POCKETBASE, few, setup).server()))

    def is_france(n: int, answer: Answer) -> bool:
        return bool(answer.json["name"] == "France")

    # Translations are served only on request.
    countries = [{key: each[key] for key in each if key != "translations"} for each in records("countries")]
    first_list = outline(records("prayer-lists")[:1])
    return {
        "one country": cached_read(FRANCE, is_france),
        "all countries": cached_read("/v1/countries", lambda n, answer: answer.json == countries),
        "one prayer list": cached_read("/v1/prayer-lists/1", lambda n, answer: outline([answer.json]) == first_list),
        "one country, HTTPS": cached_read(FRANCE, is_france, uses_tls=True),
        "reset the bundled seeds": setup.for_each_build(resets),
        "memory, idle": setup.for_each_build(lambda name: idle_memory(Call(setup.seedbed(name), FRANCE)))
        | {POCKETBASE: idle_pocketbase},
    }

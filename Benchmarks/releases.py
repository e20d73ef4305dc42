"""The cells for reviewing a release and pulling edits into it, beside a first seeding of the same file."""

import json
import shutil
from functools import partial

import seedbed
from calls import Call
from cells import FIRST_SEEDING, SEEDBED
from commands import repeated, with_ten_changes
from datasets import Dataset
from processes import Command, require, run
from samples import Sample
from stage import Jobs, Setup


def suite(data: Dataset, setup: Setup) -> Jobs:
    scratch = setup.folder()
    store, file = scratch / "store", scratch / "items.json"

    def seed(name: str) -> Sample:
        shutil.rmtree(store, ignore_errors=True)
        shutil.copy(data.bare_seeds / file.name, file)
        return run([setup.executables[name], "seed", file, "--data", store])

    def diff(name: str) -> Sample:
        plan = scratch / "plan"
        command: Command = [setup.executables[name], "diff", data.bare_seeds, with_ten_changes(data)]
        sample = repeated(partial(run, ["sh", "-c", '"$@" > "$0"', plan, *command]), setup.seconds)
        require(plan.read_text().startswith("items: 10 updated"), "diff found other changes")
        return sample

    def pull(name: str) -> Sample:
        seed(name)
        with seedbed.serve(setup.executables[name], store, file) as server:
            path, body = data.read_call(server).path, json.dumps({"category": "Moved"})
            for n in data.ten_numbers:
                Call(server, path, method="PATCH", body=body, headers=seedbed.WRITER).answer(n)
        sample = run([setup.executables[name], "pull", file, "--data", store])
        require(file.read_bytes().count(b'"Moved"') == 10, "pull wrote other changes")
        return sample

    first_seeding = {FIRST_SEEDING: partial(seed, SEEDBED)}
    return {
        "`diff` with ten changes": setup.for_each_build(diff) | first_seeding,
        "`pull` ten edits": setup.for_each_build(pull) | first_seeding,
    }

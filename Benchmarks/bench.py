"""Measures Seedbed beside nginx, PocketBase, Datasette, sqlite3 and pgbench, and prints Markdown tables.

Needs Linux, two cores, and wrk, nginx, sqlite3, openssl, pocketbase and datasette on PATH. The postgres group needs
PostgreSQL and a build with the trait Postgres. The exit status is 1 if a group or a cell could not be measured;
a missed target shows only in the tables.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
import traceback
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path

import chart
import matrix
from cells import tables
from datasets import SHAPES
from items import Items
from processes import CLIENT_CORE, SERVER_CORE, Failure
from table import Row, markdown
from trial import Trial
from workloads import GROUPS


def names(text: str) -> list[str]:
    return text.split(",")


def sizes(text: str) -> list[int]:
    return [int(each) for each in names(text)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seedbed", type=Path, required=True, metavar="PATH", help="the release executable")
    parser.add_argument("--with-postgres", type=Path, metavar="PATH", help="another one, for PostgreSQL")
    groups = [*GROUPS, *matrix.SUITES]
    parser.add_argument(
        "--only",
        type=lambda text: names(text.replace("matrix", ",".join(matrix.SUITES))),
        default=",".join(groups),
        metavar="GROUPS",
        help=f"default: %(default)s; matrix stands for the last {len(matrix.SUITES)}",
    )
    parser.add_argument("--seconds", type=int, default=5, help="length of each load (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="runs to take the median of (default: %(default)s)")
    parser.add_argument("--records", type=int, default=1_000_000, help="generated records (default: %(default)s)")
    parser.add_argument("--people", type=int, default=100_000, help="personal copies (default: %(default)s)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results to this file")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the results in this SVG file")
    part = parser.add_argument_group("the matrix")
    part.add_argument("--features", type=names, default=[""], metavar="A,B", help="those whose names contain one")
    part.add_argument("--sizes", type=sizes, metavar="A,B", help="default: 100, 10000 and --records")
    part.add_argument("--shapes", type=names, default=",".join(SHAPES), metavar="A,B", help="default: %(default)s")
    part.add_argument("--no-peers", action="store_true", help="measure only Seedbed")
    part.add_argument("--cell-seconds", type=float, default=0.4, metavar="S", help="of a load (default: %(default)s)")
    part.add_argument("--keep", type=Path, metavar="FOLDER", help="keep generated data here for the next run")
    part.add_argument("--client", type=Path, metavar="PATH", help="the ClientBench executable, for the client group")
    options = parser.parse_args()
    options.sizes = options.sizes or sorted({100, min(10_000, options.records), options.records})
    for kind, chosen, known in (("group", options.only, groups), ("shape", options.shapes, list(SHAPES))):
        if unknown := [name for name in chosen if name not in known]:
            parser.error(f"no {kind} is named {unknown[0]!r}; choose from {', '.join(known)}")
    if min(options.sizes) < 100 or options.cell_seconds < 0.2:
        parser.error("--sizes must be at least 100, and --cell-seconds at least 0.2")
    if min(options.seconds, options.runs, options.people) < 1 or options.records < 1000:
        parser.error("--seconds, --runs and --people must be at least 1, and --records at least 1000")
    if not (options.seedbed.is_file() and os.access(options.seedbed, os.X_OK)):
        parser.error(f"{options.seedbed} is not an executable")
    if "client" in options.only and not options.client:
        print("client: left out, since there is no --client", file=sys.stderr)
        options.only.remove("client")
    if CLIENT_CORE == SERVER_CORE:
        parser.error("two cores are needed: one for the server and one for the load")
    return options


def main() -> int:
    options = parse_arguments()
    os.sched_setaffinity(0, {CLIENT_CORE})  # wrk inherits this.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))  # Unwinding stops the servers.

    rows: list[Row] = []
    failed = []
    items = Items(options.records)
    with tempfile.TemporaryDirectory(prefix="seedbed-bench-") as folder:
        seed_file = cache(lambda: items.write(Path(folder)))
        for name in (name for name in options.only if name in GROUPS):
            executable = ((options.with_postgres if name == "postgres" else None) or options.seedbed).resolve()
            try:
                with ExitStack() as stack:
                    trial = Trial(executable, options.seconds, options.runs, items, options.people, seed_file, stack)
                    for row in GROUPS[name](trial):
                        print(f"{name}: {' | '.join(row.cells())}", file=sys.stderr)
                        rows.append(row)
            except Exception as error:  # The other groups are still worth measuring.
                print(f"{name}: {error if isinstance(error, Failure) else traceback.format_exc()}", file=sys.stderr)
                failed.append(name)
        cells = list(matrix.measure(options, (options.keep or Path(folder)).resolve()))
    failed += [f"{cell.title} ({name})" for cell in cells for name in cell.failures]

    print("\n\n".join([*([markdown(rows)] if rows else []), *tables(cells)]))
    if failed:
        print(f"\nNot measured in full: {'; '.join(failed)}.")
    if options.chart:
        options.chart.write_text(chart.svg(rows))
    if options.json:
        settings = {name: getattr(options, name) for name in ("seconds", "runs", "records", "people", "cell_seconds")}
        results = [asdict(row) | {"ratio": row.ratio, "met": row.met} for row in rows]
        report = {**settings, "failed": failed, "rows": results, "matrix": [cell.report() for cell in cells]}
        options.json.write_text(json.dumps(report, indent=2) + "\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

"""Measures Seedbed beside nginx, PocketBase, Datasette, DuckDB, sqlite3 and pgbench, and prints Markdown tables.

Needs Linux, two cores, and wrk, nginx, sqlite3, openssl, pocketbase and datasette on PATH, and a python3 there
that has duckdb. The exit status is 1 if a cell could not be measured; a missed target shows only in the tables.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import chart
import headline
import matrix
from cells import tables
from datasets import SHAPES
from processes import CLIENT_CORE, SERVER_CORE


def names(text: str) -> list[str]:
    return text.split(",")


def sizes(text: str) -> list[int]:
    return [int(each) for each in names(text)]


def executable(text: str) -> Path:
    if not (Path(text).is_file() and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not an executable")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    part = parser.add_argument_group("programs")
    part.add_argument("--seedbed", type=executable, required=True, metavar="PATH", help="the release executable")
    part.add_argument("--with-postgres", type=executable, metavar="PATH", help="a build with the trait Postgres")
    part.add_argument("--client", type=executable, metavar="PATH", help="ClientBench, for the client suite")
    part.add_argument("--baseline", type=executable, metavar="PATH", help="another build, to compare this one with")
    part.add_argument("--no-peers", action="store_true", help="measure only Seedbed")

    part = parser.add_argument_group("cells")
    part.add_argument("--only", type=names, default=",".join(matrix.SUITES), metavar="A,B", help="default: %(default)s")
    part.add_argument("--headline", action="store_true", help="only those of the headline table")
    part.add_argument("--features", type=names, default=[""], metavar="A,B", help="those whose names contain one")
    part.add_argument("--sizes", type=sizes, default="100,10000,1000000", metavar="A,B", help="default: %(default)s")
    part.add_argument("--shapes", type=names, default=",".join(SHAPES), metavar="A,B", help="default: %(default)s")
    part.add_argument("--people", type=int, default=100_000, help="personal copies (default: %(default)s)")

    part = parser.add_argument_group("effort")
    part.add_argument("--seconds", type=float, default=3, help="of a headline cell's load (default: %(default)s)")
    part.add_argument("--runs", type=int, default=3, help="of a headline cell, for a median (default: %(default)s)")
    part.add_argument("--cell-seconds", type=float, default=1, metavar="S", help="of others (default: %(default)s)")
    part.add_argument("--careful", action="store_true", help="measure every cell as the headline's are")

    part = parser.add_argument_group("files")
    part.add_argument("--json", type=Path, metavar="FILE", help="also write every sample to this file")
    part.add_argument("--chart", type=Path, metavar="FILE", help="also draw the headline in this SVG file")
    part.add_argument("--keep", type=Path, metavar="FOLDER", help="keep generated data here for the next run")

    options = parser.parse_args()
    for kind, chosen, known in (("suite", options.only, matrix.SUITES), ("shape", options.shapes, SHAPES)):
        if unknown := [name for name in chosen if name not in known]:
            parser.error(f"no {kind} is named {unknown[0]!r}; choose from {', '.join(known)}")
    if min(options.sizes) < 100 or min(options.seconds, options.cell_seconds) < 0.2:
        parser.error("--sizes must be at least 100, and --seconds and --cell-seconds at least 0.2")
    if min(options.runs, options.people) < 1:
        parser.error("--runs and --people must be at least 1")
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

    with tempfile.TemporaryDirectory(prefix="seedbed-bench-") as folder:
        cells = list(matrix.measure(options, (options.keep or Path(folder)).resolve()))

    rows = list(headline.rows(cells))
    print("\n\n".join([*([headline.table(rows)] if rows else []), *tables(cells)]))
    failed = [f"{cell.title} ({name})" for cell in cells for name in cell.failures]
    if failed:
        print(f"\nNot measured: {'; '.join(failed)}.")
    if options.chart:
        options.chart.write_text(chart.svg(rows))
    if options.json:
        options.json.write_text(json.dumps([asdict(cell) for cell in cells], indent=2) + "\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

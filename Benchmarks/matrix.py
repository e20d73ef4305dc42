"""Measures each suite's features at each size and shape, on each contender that has them."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import bulk
import bundled
import cities
import client
import commands
import coredata
import csv_files
import headline
import languages
import operations
import people
import queries
import releases
import scans
import sources
import trees
import upgrades
import waiting
from cells import BASELINE, PEERS, POSTGRES, SEEDBED, Cell
from datasets import Dataset
from processes import Failure
from samples import Sample
from stage import Jobs, Setup

Suite = Callable[[Dataset, Setup], Jobs]
AT_EVERY_SIZE: dict[str, Suite] = {
    "http": queries.suite,
    "scans": scans.suite,
    "trees": trees.suite,
    "commands": commands.suite,
    "csv": csv_files.suite,
    "sources": sources.suite,
    "languages": languages.suite,
    "releases": releases.suite,
    "client": client.suite,
}
SUITES: dict[str, Suite] = AT_EVERY_SIZE | {
    "bundled": bundled.suite,
    "bulk": bulk.suite,
    "operations": operations.suite,
    "people": people.suite,
    "upgrades": upgrades.suite,
    "coredata": coredata.suite,
    "cities": cities.suite,
    "waiting": waiting.suite,
}


def measure(options: Namespace, folder: Path) -> Iterator[Cell]:
    """Generated data goes in `folder`, and is used again if it is there."""
    for shape, size, suite in product(options.shapes, options.sizes, options.only):
        is_main_column = (shape, size) == ("narrow", max(options.sizes))
        if not is_main_column and (options.headline or suite not in AT_EVERY_SIZE):
            continue
        with ExitStack() as stack:
            setup = Setup(executables(options, suite, shape), options.client, options.people, stack)
            for feature, jobs in SUITES[suite](Dataset(size, shape, folder), setup).items():
                cell = Cell(suite, feature, size, shape, is_main_column and headline.has(suite, feature))
                is_named = any(part.lower() in feature.lower() for part in options.features)
                if not is_named or (options.headline and not cell.is_headline):
                    continue
                is_careful = cell.is_headline or options.careful
                setup.seconds = options.seconds if is_careful else options.cell_seconds
                wanted = {name: job for name, job in jobs.items() if not (options.no_peers and name in PEERS)}
                fill(cell, wanted, runs=options.runs if is_careful else 1)
                print(cell.progress(), file=sys.stderr)
                yield cell


def executables(options: Namespace, suite: str, shape: str) -> dict[str, Path]:
    on_postgres = options.with_postgres if suite in ("scans", "bulk") or (suite, shape) == ("http", "narrow") else None
    given = {SEEDBED: options.seedbed, BASELINE: options.baseline, POSTGRES: on_postgres}
    return {name: path for name, path in given.items() if path}


def fill(cell: Cell, jobs: Mapping[str, Callable[[], Sample]], runs: int) -> None:
    """The contenders run in rotation, so that the machine's drift touches all alike."""
    for _, (name, job) in product(range(runs), jobs.items()):
        if name in cell.failures:
            continue
        try:
            sample = job()
            cell.samples.setdefault(name, []).append(sample)
        except Exception as error:  # The other cells are still worth measuring.
            cell.failures[name] = str(error) if isinstance(error, Failure) else repr(error)
            cell.samples.pop(name, None)

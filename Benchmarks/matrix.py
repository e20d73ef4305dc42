"""Measures every feature at each size and shape, on each contender that has it."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import client
import commands
import queries
import trees
from cells import MARKS, POSTGRES, SEEDBED, Cell
from datasets import Dataset
from processes import Failure
from stage import Jobs, Setup

SUITES: dict[str, Callable[[Dataset, Setup], Jobs]] = {
    "http": queries.suite,
    "trees": trees.suite,
    "commands": commands.suite,
    "client": client.suite,
}


def measure(options: Namespace, folder: Path) -> Iterator[Cell]:
    """Generated data goes in `folder`, and is used again if it is there."""
    suites = [name for name in options.only if name in SUITES]
    for shape, size, suite in product(options.shapes, options.sizes, suites):
        executables = {SEEDBED: options.seedbed.resolve()}
        if options.with_postgres and (suite, shape) == ("http", "narrow"):
            executables[POSTGRES] = options.with_postgres.resolve()
        with ExitStack() as stack:
            setup = Setup(executables, options.client and options.client.resolve(), options.cell_seconds, stack)
            for feature, jobs in SUITES[suite](Dataset(size, shape, folder / f"{shape}-{size}"), setup).items():
                if not any(part.lower() in feature.lower() for part in options.features):
                    continue
                cell = Cell(suite, feature, size, shape)
                for name, job in jobs.items():
                    try:
                        if not (options.no_peers and name in MARKS):
                            cell.samples[name] = job()
                    except Exception as error:  # The other cells are still worth measuring.
                        cell.failures[name] = str(error) if isinstance(error, Failure) else repr(error)
                print(cell.progress(), file=sys.stderr)
                yield cell

"""Answers SQL with DuckDB on one thread, at the URL that Datasette has for it.

Usage: duckdb_server.py SQLITE_FILE FOLDER PORT

DuckDB has no server of its own. This one adds about 0.2 ms to each query.
"""

import csv
import json
import sqlite3
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import duckdb


def copy_items(source: Path, target: Path) -> None:
    """Through CSV, since DuckDB would have to download its reader for SQLite."""
    rows = target.with_suffix(".csv")
    with closing(sqlite3.connect(source)) as database, rows.open("w", newline="", encoding="utf-8") as file:
        (create,) = database.execute("SELECT sql FROM sqlite_master WHERE name = 'items'").fetchone()
        csv.writer(file).writerows(database.execute("SELECT * FROM items"))
    with duckdb.connect(target) as copy:
        copy.execute(create.replace("REAL", "DOUBLE"))
        copy.execute(f"COPY items FROM '{rows}' (HEADER false)")
    rows.unlink()


FILE = Path(sys.argv[2], "items.duckdb")
if not FILE.exists():
    copy_items(Path(sys.argv[1]), FILE)
DATABASE = duckdb.connect(FILE, read_only=True, config={"threads": 1})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # The head and the body go out together.

    def do_GET(self) -> None:
        result = DATABASE.execute(parse_qs(urlsplit(self.path).query)["sql"][0])
        names = [column[0] for column in result.description]
        body = json.dumps([dict(zip(names, row, strict=True)) for row in result.fetchall()]).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


HTTPServer(("127.0.0.1", int(sys.argv[3])), Handler).serve_forever()

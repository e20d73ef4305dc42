"""The programs that Seedbed is measured beside, each with its best settings."""

import json
import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from items import Items, Record
from processes import HOST, Command, Cost, Server, free_port, require, run, started

DATE = "2027-01-02T09:30:00Z"


def make_certificate(folder: Path) -> tuple[Path, Path]:
    """A self-signed certificate for loopback, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost"
    run([*request.split(), "-addext", f"subjectAltName=IP:{HOST}", "-out", certificate, "-keyout", key])
    return certificate, key


@contextmanager
def nginx(folder: Path, path: str, body: bytes, tls: tuple[Path, Path, str, str] | None = None) -> Iterator[Server]:
    """Serves the body at the path. `tls` is a certificate, its key, and the only version and cipher to offer."""
    file = folder / "root" / path.lstrip("/")
    file.parent.mkdir(parents=True)
    file.write_bytes(body)
    port, secure = free_port(), ""
    if tls:
        certificate, key, version, cipher = tls
        ciphers = "ssl_conf_command Ciphersuites" if version == "TLSv1.3" else "ssl_ciphers"
        secure = f'ssl_certificate "{certificate}"; ssl_certificate_key "{key}"; ssl_protocols {version};'
        secure += f" {ciphers} {cipher};"
    # For a small file, reading it and writing it with the head costs nginx less than sendfile does.
    (folder / "nginx.conf").write_text(f"""
        {"user root;" if os.geteuid() == 0 else ""}
        daemon off; worker_processes 1; pid nginx.pid;
        events {{ worker_connections 1024; }}
        http {{
            access_log off; open_file_cache max=100; keepalive_requests 1000000000;
            sendfile {"on" if len(body) > 32_768 else "off"}; default_type application/json;
            {" ".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))}
            server {{ listen {HOST}:{port} {"ssl" if tls else ""}; root root; {secure} }}
        }}""")
    executable = shutil.which("nginx") or "/usr/sbin/nginx"
    with started([executable, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as child:
        child.await_port(port)
        yield Server("nginx", child.process.pid, port, folder, tls[0] if tls else None)


# The collections go in place of %s.
MIGRATION = """migrate((app) => {
  const settings = app.settings()
  settings.logs.maxDays = 0
  Object.assign(settings.batch, { enabled: true, maxRequests: 100, timeout: 30 })
  app.save(settings)
  const fields = (types) => Object.entries(types).map(([name, type]) => ({ name, type }))
  const children = (name, of) => ({ name, type: "relation", collectionId: of.id, maxSelect: 999 })
  const create = (name, fields, indexes = []) => {
    const rules = { listRule: "", viewRule: "", createRule: "", updateRule: "", deleteRule: "" }
    app.save(new Collection({ type: "base", name, fields, indexes, ...rules }))
    return app.findCollectionByNameOrId(name)
  }
  %s
})"""
COLLECTIONS = """create("items", fields({ name: "text", category: "text", serial: "number", active: "bool" }))
  const common = { name: "text", order: "number", creationDate: "text" }
  const prayers = create("prayers", fields({ ...common, details: "text" }))
  const subjects = create("subjects", [...fields(common), children("prayer", prayers)])
  create("lists", [...fields({ ...common, owner: "number", weekdays: "json" }), children("prayerSubjects", subjects)],
    ["CREATE INDEX lists_by_owner ON lists (owner, `order`)"])"""


class PocketBase:
    """A PocketBase data folder. Rows go straight into its database, before it serves."""

    def __init__(self, folder: Path, collections: str = COLLECTIONS) -> None:
        """`collections` is JavaScript for the migration. A folder that has its data already is left as it is."""
        self.folder = folder
        self.file = folder / "data" / "data.db"
        if self.file.exists():
            return
        (folder / "migrations").mkdir()
        (folder / "migrations" / "1_collections.js").write_text(MIGRATION % collections)
        run(self.command("migrate", "up"))
        # Without a superuser, PocketBase opens a browser when it starts.
        run(self.command("superuser", "upsert", "bench@example.com", secrets.token_hex(16)))

    def command(self, *arguments: str) -> Command:
        folders = [f"--dir={self.folder / 'data'}", f"--migrationsDir={self.folder / 'migrations'}"]
        # PocketBase logs every statement if it finds its executable in the temporary folder, unless told not to.
        return ["pocketbase", *arguments, *folders, "--dev=false"]

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.file)) as database, database:
            yield database

    def add_items(self, items: Items) -> None:
        insert = """INSERT INTO items (id, name, category, serial, active)
            VALUES (printf('%015d', :id), :name, :category, :serial, :active)"""
        with self.database() as database:
            database.executemany(insert, map(items.record, items.ids))

    def add_people(self, people: int, lists: list[Record]) -> None:
        """Gives each person a copy of the prayer lists. An id is the person's number and then the record's."""
        with self.database() as database:

            def add(table: str, key: str, record: Record, **more: object) -> str:
                row = {"name": record["name"], "order": record["order"], "creationDate": DATE, **more}
                columns = ", ".join(f"`{column}`" for column in row)
                database.execute(
                    f"INSERT INTO {table} (id, {columns}) VALUES (?{', ?' * len(row)})", [key, *row.values()]
                )
                return key

            for person in range(1, people + 1):
                keys = (f"{person:010}{n:05}" for n in range(100_000))
                for each in lists:
                    subjects = []
                    for subject in each["prayerSubjects"]:
                        prayers = [
                            add("prayers", next(keys), p, details=p.get("details", "")) for p in subject["prayer"]
                        ]
                        subjects.append(add("subjects", next(keys), subject, prayer=json.dumps(prayers)))
                    weekdays, children = json.dumps(each["weekdays"]), json.dumps(subjects)
                    add("lists", next(keys), each, owner=person, weekdays=weekdays, prayerSubjects=children)

    @contextmanager
    def serve(self, gzip: bool = False) -> Iterator[Server]:
        port, hooks = free_port(), self.folder / ("gzip" if gzip else "no-hooks")
        if gzip:
            hooks.mkdir(exist_ok=True)
            (hooks / "gzip.pb.js").write_text("routerUse($apis.gzip())")
        with started(self.command("serve", f"--http={HOST}:{port}", f"--hooksDir={hooks}")) as child:
            child.await_port(port)
            yield Server("PocketBase", child.process.pid, port, self.folder)


@contextmanager
def datasette(file: Path, tls: tuple[Path, Path] | None = None) -> Iterator[Server]:
    """Serves a SQLite file as immutable. `tls` is a certificate and its key."""
    port = free_port()
    command: list[str | Path] = ["datasette", "serve", "--immutable", file, "--host", HOST, "--port", str(port)]
    settings = {"sql_time_limit_ms": 60_000, "max_returned_rows": 10_000, "max_csv_mb": 0, "suggest_facets": 0}
    for name, value in settings.items():
        command += ["--setting", name, str(value)]
    if tls:
        command += ["--ssl-certfile", tls[0], "--ssl-keyfile", tls[1]]
    with started(command) as child:
        child.await_port(port)
        yield Server("Datasette", child.process.pid, port, file.parent, tls[0] if tls else None)


def json_insert(seeds: Path, fields: Iterable[str]) -> str:
    """The statement with which the sqlite3 shell fills the table `items` from a seed file."""
    source, values = str(seeds).replace("'", "''"), ", ".join(f"value->>'{name}'" for name in fields)
    return f"INSERT INTO items SELECT {values} FROM json_each(CAST(readfile('{source}') AS TEXT))"


def sqlite_import(items: Items, seeds: Path, output: Path) -> Cost:
    """Loads the seed file with the sqlite3 shell, and checks the result."""
    script = f"""PRAGMA journal_mode = OFF;
        CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, category TEXT, serial INTEGER, active INTEGER);
        {json_insert(seeds, items.record(1))}"""
    cost = run(["sqlite3", "-bail", output, script])
    with closing(sqlite3.connect(output)) as database:
        found = database.execute("SELECT (SELECT count(*) FROM items), * FROM items ORDER BY id DESC").fetchone()
    require(found == (items.count, *items.record(items.count).values()), f"sqlite3 loaded the wrong rows: {found}")
    return cost

"""The programs that Seedbed is measured beside, each with its best settings."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from processes import HOST, Command, Server, free_port, run, started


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


class PocketBase:
    """A PocketBase data folder. Rows go straight into its database, before it serves."""

    def __init__(self, folder: Path, collections: str = "") -> None:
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


@contextmanager
def duckdb(folder: Path, source: Path) -> Iterator[Server]:
    """Serves a copy of a SQLite file's table `items`, which is made in `folder` unless it is there."""
    port = free_port()
    with started(["python3", Path(__file__).with_name("duckdb_server.py"), source, folder, str(port)]) as child:
        child.await_port(port)
        yield Server("DuckDB", child.process.pid, port, folder)


def json_insert(seeds: Path, fields: Iterable[str]) -> str:
    """The statement with which the sqlite3 shell fills the table `items` from a seed file."""
    source, values = str(seeds).replace("'", "''"), ", ".join(f"value->>'{name}'" for name in fields)
    return f"INSERT INTO items SELECT {values} FROM json_each(CAST(readfile('{source}') AS TEXT))"

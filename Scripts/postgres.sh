#!/bin/sh
# A throw-away PostgreSQL on loopback, for tests and benchmarks. It keeps everything in FOLDER, which must be one that
# the user postgres can reach when this runs as root.
#
#   postgres.sh create FOLDER   Makes and starts it, and prints its URL.
#   postgres.sh start FOLDER    Starts it again, on the same port.
#   postgres.sh stop FOLDER     Stops it as a crash would.
#   postgres.sh run COMMAND...  Runs a command with TEST_DATABASE_URL set to one, and then removes it.
set -eu

programs=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)

# PostgreSQL refuses to run as root.
as_owner() {
    if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

# Python closes the descriptors that the server would inherit. Foundation's Process waits for one of them to close.
start() {
    as_owner python3 -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))' \
        "$programs/pg_ctl" start --silent --wait --pgdata "$1/data" --log "$1/log" >&2
}

stop() { as_owner "$programs/pg_ctl" stop --silent --mode immediate --pgdata "$1/data"; }

# Any arguments after the folder are more settings.
create() {
    cluster=$1
    shift
    mkdir -p "$cluster"
    password=$(openssl rand -hex 16)
    echo "$password" >"$cluster/password"
    [ "$(id -u)" != 0 ] || chown -R postgres "$cluster"
    # This locale does not sort text by its bytes, as most databases' do not.
    as_owner "$programs/initdb" --pgdata "$cluster/data" --no-sync --username seedbed --pwfile "$cluster/password" \
        --auth scram-sha-256 --encoding UTF8 --locale C.UTF-8 --locale-provider icu --icu-locale en-US >/dev/null
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    printf '%s\n' "listen_addresses = '127.0.0.1'" "port = $port" "unix_socket_directories = ''" \
        "max_connections = 200" "$@" >>"$cluster/data/postgresql.conf"
    start "$cluster"
    echo "postgres://seedbed:$password@127.0.0.1:$port/postgres"
}

action=${1:-}
case $action in
create | start | stop) "$action" "$2" ;;
run)
    shift
    folder=$(mktemp -d)
    trap 'stop "$folder" || true; rm -rf "$folder"' EXIT
    trap 'exit 130' INT TERM HUP
    # Each test makes and drops a database, which costs less with no syncs and little in the log.
    TEST_DATABASE_URL=$(create "$folder" "fsync = off" "full_page_writes = off" "wal_level = minimal" "max_wal_senders = 0")
    # This spares each psql the start of Debian's wrapper, which is a Perl script.
    PATH="$programs:$PATH"
    export TEST_DATABASE_URL
    "$@"
    ;;
*)
    echo "Usage: $0 create|start|stop FOLDER, or $0 run COMMAND..." >&2
    exit 2
    ;;
esac

extension Command {
    static let all: [Command] = [
        Command(
            name: "serve", operand: "[SEEDS or STORE]", summary: "Serve seed files or a store as a JSON API.",
            flags: Flag.serving,
            details: """
                Each flag is also a variable: --tls-cert is SEEDBED_TLS_CERT. Secrets come only from variables, or from
                the files that the same names with _FILE give:
                  SEEDBED_TOKEN       The write token (default: made at first boot, in the data folder).
                  SEEDBED_READ_TOKEN  A token that only reads private collections and /metrics.
                  SEEDBED_JWT_SECRET  The HS256 secret of people's tokens.
                A file of tokens has one a line.
                SIGHUP reloads those files, the certificate, the JWT keys and the pre-built store.
                """,
            examples: [
                "Serve a folder of seed files, and apply them whenever they are saved.": "seeds --watch",
                "Serve other machines, over HTTPS.": "seeds --host 0.0.0.0 --tls-cert chain.pem --tls-key key.pem",
            ],
            run: serve),
        Command(
            name: "build", operand: "[SEEDS or STORE]", summary: "Make a read-only store.",
            flags: [.output, .only, .previous, .dataset, .id, .from, .layout, .isPrivate],
            examples: [
                "Make a store to ship.": "seeds -o 1.store",
                "Make its next release, so that apps fetch only the difference.": "seeds -o 2.store --previous 1.store",
            ],
            run: build),
        Command(
            name: "seed", operand: "[SEEDS]", summary: "Seed, upgrade or reset the writable store.",
            flags: [
                .data, .databaseToUse, .dryRun, .reset,
                .yes, .dataset, .id, .from, .layout, .json, .all,
            ],
            examples: [
                "See what an upgrade would change.": "seeds --dry-run", "Discard all edits.": "seeds --reset --yes",
            ],
            run: seed),
        Command(
            name: "diff", operand: "OLD NEW", summary: "Show what a release of the seeds changes, record by record.",
            flags: [.exitCode, .dataset, .id, .from, .layout, .json, .all],
            details: "OLD and NEW are each a seed file or a folder of them.",
            examples: [
                "Compare two releases of a file.": "old/plants.csv plants.csv",
                "Fail if anything differs.": "old seeds --exit-code",
            ],
            run: diff),
        Command(
            name: "pull", operand: "SEEDS",
            summary: "Write clients' edits back into the seed files, also while they are served.",
            flags: [
                .data, .databaseToUse, .dryRun, .dataset,
                .id, .from, .layout, .json, .all,
            ],
            examples: [
                "See which edits the files lack.": "seeds --dry-run",
                "Write them, from a store in another folder.": "seeds --data /data",
            ],
            run: pull),
        Command(
            name: "check", operand: "[SEEDS or STORE]",
            summary: "List what is wrong with seeds or a store, writing nothing.",
            flags: [.dataset, .id, .from, .layout],
            examples: [
                "Check all the files of a folder.": "seeds",
                "Say where a file has its records.": "export.json --from data.items",
            ],
            run: check),
        Command(
            name: "init", operand: "[SEEDS]",
            summary: "Write a manifest for your files, or copy the bundled seeds to ./Seeds.",
            flags: [.id, .from, .layout],
            examples: ["Write seeds/seedbed.json.": "seeds", "Start from the bundled seeds.": ""],
            run: initialize),
        Command(
            name: "export", operand: "[SEEDS or STORE or DIR]", summary: "Write collections out in another format.",
            flags: [
                .format, .output, .withPrivate, .template,
                .dryRun.meaning("For coredata: do all the work, and keep nothing."),
                .databaseURL.meaning("Export the store in this PostgreSQL database."), .only, .dataset, .id, .from,
                .layout,
            ],
            details: """
                DIR is a data folder. JSON and CSV go into a new folder, or into one file if PATH ends in .json or .csv.
                -o - writes one file to standard output.
                """,
            examples: [
                "Write what a server holds now as CSV files.": "seedbed-data/seeds --format csv -o exported",
                "Fill a SwiftData store for an app to bundle.":
                    "seeds --format coredata --template default.store -o Seeded.store",
            ],
            run: export),
        Command(
            name: "backup", operand: "", summary: "Copy the writable store, also while it is served.",
            flags: [
                .data.meaning("The data folder to copy from."),
                .databaseURL.meaning("Copy the store in this PostgreSQL database."), .output,
            ], details: "-o - writes it to standard output.",
            examples: [
                "Copy a data folder's store.": "--data seedbed-data/seeds -o copy.db",
                "Compress the copy.": "--data /data -o - | gzip > copy.db.gz",
            ],
            run: backup),
        Command(
            name: "restore", operand: "FILE", summary: "Put a backup back, after saving what it replaces.",
            flags: [
                .data.meaning("The data folder to put it into."),
                .databaseURL.meaning("Put it into this PostgreSQL database, which must hold no store."),
            ],
            examples: ["With the server stopped:": "copy.db --data seedbed-data/seeds"],
            run: restore),
        Command(
            name: "openapi", operand: "[SEEDS or STORE]", summary: "Print the OpenAPI document.",
            flags: [
                .basePath.meaning("The path under which a proxy offers the API, for the document's servers."), .dataset,
                .id, .from, .layout,
            ],
            examples: ["Save it for a code generator.": "seeds > openapi.yaml"],
            run: openAPI),
        Command(
            name: "healthcheck", operand: "", summary: "Exit with 0 if the server on this machine is ready.",
            flags: [
                .host.meaning("The address that the server listens on (default: 127.0.0.1)."),
                .port.meaning("The port that it listens on (default: 8080, or PORT)."),
                .tlsCertificate.meaning("Ask over HTTPS, if this is given. The file is not read."),
            ],
            examples: ["Ask the server on port 8080.": "", "Ask one on another port.": "--port 9000"],
            run: healthcheck),
        Command(
            name: "token", operand: "SUBJECT",
            summary: "Sign a person's token with SEEDBED_JWT_SECRET, for development.",
            flags: [
                .lifetime, .jwtIssuer.meaning("The iss to put into it."),
                .jwtAudience.meaning("The aud to put into it."),
            ],
            examples: ["Sign a token that is good for an hour.": "someone --lifetime 3600"],
            run: token),
    ]
}

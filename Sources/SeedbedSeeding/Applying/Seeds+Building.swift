import SeedbedBase
import SeedbedCrypto
import SeedbedSchema
import SeedbedStore

extension Seeds {
    /// Makes a read-only store of exactly these collections, continuing the history and the ids of `previous`.
    /// With no `path` the store lasts only for `use`. A store that ships should not keep the manifest.
    @discardableResult
    package func build(
        at path: String?, previous: Store? = nil, keepsManifest: Bool = false, environment: Environment,
        use: (Transaction) throws -> Void = { _ in }
    ) throws -> [SeedReport] {
        try Store.make(at: path, from: previous, environment: environment) { transaction in
            guard !transaction.catalog.wasWritable else {
                throw Failure(
                    "the previous store is a copy of a writable store, whose edits and people's records must not ship. "
                        + "Name an earlier build.")
            }
            try transaction.migrate()
            if let time = try Self.fixedTime(in: environment) { transaction.now = time }
            let mark: Int = try epochMark(following: transaction)
            for name in transaction.catalog.collections.map(\.name) where !names.contains(name) {
                try CollectionTables(transaction).remove(name)
            }
            var seeds: Seeds = self
            seeds.keepPrivate(asIn: [transaction.catalog])
            for note in seeds.notes.dropFirst(notes.count) { environment.log(note) }
            let reports: [SeedReport] = try seeds.apply(in: transaction)
            transaction.catalog.privateNames = seeds.privateNames
            transaction.catalog.manifest = keepsManifest ? manifest : nil
            transaction.catalog.manifestVersion = version
            try transaction.clock.beginEpoch(mark: mark)
            try use(transaction)
            return reports
        }
    }

    /// Builds a server's own read-only store. That holds no edits, so where its ids cannot be carried over it starts
    /// afresh, and clients' copies with it.
    package func rebuild(at path: String?, previous: Store?, environment: Environment) throws -> [SeedReport] {
        do {
            return try build(at: path, previous: previous, keepsManifest: true, environment: environment)
        } catch let refusal as UpgradeRefusal {
            // Starting afresh would empty a collection whose seed file has gone.
            let stored: Catalog? = try previous?.read(\.catalog)
            let hasLostFile: Bool = collections.contains { $0.source == nil && stored?[$0.name]?.seedDigest != nil }
            guard !hasLostFile, refusal.yieldsToFreshStart else { throw refusal }
            return try build(at: path, keepsManifest: true, environment: environment)
        }
    }

    private static func fixedTime(in environment: Environment) throws -> Timestamp? {
        guard let text = environment.variables["SOURCE_DATE_EPOCH"] else { return nil }
        guard let seconds = text.utf8.decimal, seconds < 1 << 36 else {
            throw Failure("SOURCE_DATE_EPOCH must be a number of seconds since 1970.")
        }
        return Timestamp(seconds: seconds)
    }

    /// A hash of all that goes into a build. So equal builds share their change tokens, and any others do not.
    private func epochMark(following transaction: Transaction) throws -> Int {
        let usesTime: Bool = collections.contains(where: \.schema.root.fillsSeedsWithTime)
        let history = "\(try transaction.clock.mark()) \(usesTime ? transaction.now.seconds : 0)"
        let content: [String] = collections.flatMap { [$0.name, $0.schema.text.description, $0.source?.digest ?? ""] }
        return SHA256.of(parts: ([history] + content).map { ByteSlice($0.utf8) }).bigEndian
    }
}

extension Level {
    fileprivate var fillsSeedsWithTime: Bool {
        flattened.flatMap(\.filledFields).contains { if case .now? = $0.seedFill { true } else { false } }
    }
}

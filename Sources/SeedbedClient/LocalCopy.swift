import Foundation

extension Seedbed {
    /// A collection, or a part of one, on the device. It can be read and edited with no network.
    ///
    /// It shows the server's records, as of the last sync, with the device's own changes laid over them.
    public actor LocalCopy<Record: Decodable & Sendable> {
        let source: Records<Record>
        let reader: Reader<Record>
        let pageSize: Int
        /// The query that selects its part of the collection, and the one that only says how records are shown.
        let query: (selecting: String, shaping: String)
        var file: CopyFile
        var contents: Contents<Record>
        var latestTurn: Task<Bool, any Error>?
        var followers: Int = 0
        /// Whether an edit has asked for a sync that has yet to begin.
        var isSyncDue: Bool = false
        private var outboxFile: OutboxFile
        /// The records of the outbox's changes, so that each is decoded once.
        private var decoded: [RecordKey: (json: RawJSON, record: Record?)] = [:]
        private var listeners: [AsyncStream<Void>.Continuation] = []

        var outbox: Outbox { outboxFile.outbox }

        /// The records, in the order in which they first arrived.
        public var records: [Record] {
            var records: [Record] = contents.records()
            var deleted: Set<Int> = []
            for change in outbox.changes {
                let place: Int? = contents.place(of: change.key)
                if change.record == nil, let place { deleted.insert(place) }
                guard let record = record(of: change) else { continue }
                if let place { records[place] = record } else { records.append(record) }
            }
            return deleted.isEmpty ? records : records.indices.filter { !deleted.contains($0) }.map { records[$0] }
        }

        /// The records at once, and again whenever they, ``pending``, ``conflicts`` or ``refusals`` may have changed.
        public nonisolated var updates: Updates<Record> { Updates(copy: self) }

        /// Opens the copy without using the network.
        ///
        /// If `file` is missing, damaged, or from another collection, part or person, the copy starts from `bundled`, or
        /// empty. `bundled` is a JSON array of records, or, to spare the first sync a full download, a page of the
        /// change feed or another copy's file. `idField` is the id's key in the JSON, whether `Record` has it or not.
        /// `filters`, `fields` and `language` choose a part of the collection.
        public init(
            of source: Records<Record>, file: URL, bundled: URL? = nil, where filters: [Parameter] = [],
            fields: [String]? = nil, language: String? = nil, idField: String = "id", pageSize: Int = 5000
        ) async throws {
            let shaping: [Parameter] =
                [fields.map { .named("fields", $0.joined(separator: ",")) }, language.map(Parameter.translate)]
                .compactMap { $0 }
            query = try (Parameter.query(filters + shaping), Parameter.query(shaping))
            let reader: Reader<Record> = Reader(idField: idField, decoder: source.server.decoder)
            let owner: [String?] = [source.server.subject] + source.path
            let label: [String?] = query.selecting.isEmpty ? owner : owner + [query.selecting]
            var saved: CopyFile = CopyFile(file, label: try RawJSON(encoding: label))
            var start: CopyFile? = bundled.map { CopyFile($0, label: nil) }
            outboxFile = try OutboxFile(beside: file, owner: RawJSON(encoding: owner))
            contents = try saved.loadIfGood(with: reader) ?? start?.load(with: reader) ?? Contents()
            var server: Seedbed = source.server
            server.retriesConnecting = false
            self.source = Records(server: server, path: source.path)
            self.reader = reader
            self.pageSize = pageSize
            self.file = saved
        }

        /// The record with this id, if there is one.
        public func record(_ id: some CustomStringConvertible) -> Record? {
            let key: RecordKey = key(for: id)
            guard let change = outbox.lastChange(to: key) else { return contents[key]?.record }
            return change.record == nil ? nil : record(of: change) ?? contents[key]?.record
        }

        /// Removes the copy's files and empties it, as at sign-out. Changes that are ``pending`` are lost.
        public func erase() async throws {
            try await inTurn { copy in
                try copy.outboxFile.erase()
                try copy.file.erase()
                copy.contents = Contents()
                copy.tellListeners()
                return true
            }
        }

        /// Gives the step that `decide` makes of the outbox, as the file has it now, to `OutboxFile.update`.
        func updateOutbox(creatingFile: Bool = false, _ decide: (Outbox) throws -> Outbox.Step?) throws {
            let catchUps: Int = outbox.catchUps
            var hasStep: Bool = false
            try outboxFile.update(creatingFile: creatingFile) { outbox in
                // A copy that shares the files may have sent a change of ours, which is then in the copy's file.
                if outbox.catchUps != catchUps { contents = try file.loadIfGood(with: reader) ?? contents }
                let step: Outbox.Step? = try decide(outbox)
                hasStep = step != nil
                return step
            }
            if !outbox.hasChanges { decoded = [:] }
            if hasStep { tellListeners() }
        }

        /// Swift spells a UUID in upper case, and most other tools in lower.
        func key(for id: some CustomStringConvertible) -> RecordKey {
            let lower: RecordKey = RecordKey(id.description.lowercased())
            return id is UUID && (contents[lower] != nil || outbox.lastChange(to: lower) != nil)
                ? lower : RecordKey(id.description)
        }

        func take(_ step: Outbox.Step) throws { try updateOutbox { _ in step } }

        func listen() -> AsyncStream<Void> {
            AsyncStream(bufferingPolicy: .bufferingNewest(1)) { listener in
                listener.yield()
                listeners.append(listener)
            }
        }

        func tellListeners() {
            listeners.removeAll { if case .terminated = $0.yield() { true } else { false } }
        }

        /// Nil too for one that an earlier version of the app made, and this one cannot decode. It is sent all the same.
        private func record(of change: Outbox.Change) -> Record? {
            guard let json = change.record else { return nil }
            if decoded[change.key]?.json != json { decoded[change.key] = (json, reader.recordIfFit(json)) }
            return decoded[change.key]?.record
        }
    }
}

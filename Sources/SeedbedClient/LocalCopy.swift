import Foundation

extension Seedbed {
    /// A whole collection, held in memory, saved in one file and kept current from the change feed.
    public actor LocalCopy<Record: Decodable & Sendable> {
        private let source: Records<Record>
        private let reader: Reader<Record>
        private let pageSize: Int
        private var file: CopyFile
        private var contents: Contents<Record>
        private var latestSync: Task<Bool, any Error>?

        /// The records, in the order in which they first arrived. They change only at the end of a ``sync()``.
        public var records: [Record] { contents.records() }

        /// Opens the copy without using the network.
        ///
        /// If `file` is missing, damaged, or from another collection or person, the copy starts from `bundled`, or
        /// empty. `bundled` is a JSON array of records, or, to spare the first sync a full download, a page of the
        /// change feed or another copy's file. `idField` is the id's key in the JSON, whether `Record` has it or not.
        public init(
            of source: Records<Record>, file: URL, bundled: URL? = nil, idField: String = "id", pageSize: Int = 1000
        ) async throws {
            let reader: Reader<Record> = Reader(idField: idField, decoder: source.server.decoder)
            var saved: CopyFile = CopyFile(file, label: try RawJSON(encoding: [source.server.subject] + source.path))
            var start: CopyFile? = bundled.map { CopyFile($0, label: nil) }
            contents = try (try? saved.load(with: reader)) ?? start?.load(with: reader) ?? Contents()
            self.source = source
            self.reader = reader
            self.pageSize = pageSize
            self.file = saved
        }

        /// The record with this id, if there is one.
        public func record(_ id: some CustomStringConvertible) -> Record? { contents[id.description] }

        /// Catches up with the server and saves, and says whether the records may have changed. If it throws, the
        /// records and the file are as they were. Calls that overlap run one after another.
        @discardableResult
        public func sync() async throws -> Bool {
            let task: Task<Bool, any Error> = Task { [earlier = latestSync] in
                _ = await earlier?.result
                do {
                    return try await catchUp(from: contents.token)
                } catch let problem as Problem where problem.status == 410 || problem.code == "bad_change_token" {
                    return try await catchUp(from: nil)
                }
            }
            latestSync = task
            return try await withTaskCancellationHandler(operation: { try await task.value }, onCancel: task.cancel)
        }

        /// Nothing is changed until every page has been decoded, and `contents` only once the file has been written.
        private func catchUp(from token: String?) async throws -> Bool {
            // Every deletion, and then the records that are left, do what the pages would do one after another.
            var deletes: [String] = []
            var upserts: Contents<Record> = Contents()
            var hasMore: Bool = true
            while hasMore {
                let page: Changes<RawJSON> = try await source.rawChanges(since: upserts.token ?? token, limit: pageSize)
                let entries: [Entry] = try reader.entries(of: page)
                upserts.apply(
                    deletes: page.deletes, upserts: zip(entries, try reader.records(entries)), next: page.next)
                deletes += page.deletes
                hasMore = page.more
            }
            guard token != nil else {
                try file.save(upserts)
                contents = upserts
                return true
            }
            let records: [Record] = upserts.records()
            let hasChanged: Bool = !records.isEmpty || !deletes.isEmpty
            guard hasChanged || upserts.token != token else { return false }
            func update(_ contents: inout Contents<Record>) {
                contents.apply(deletes: deletes, upserts: zip(upserts.entries, records), next: upserts.token)
            }
            if try file.append(upserts, deletes: deletes) {
                update(&contents)
            } else {
                var draft: Contents<Record> = contents
                update(&draft)
                draft.closeGaps()
                try file.save(draft)
                contents = draft
            }
            return hasChanged
        }
    }
}

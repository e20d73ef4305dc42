import SeedbedBase
import SeedbedJSON
import SeedbedSQL

extension Store {
    /// Up to this size a store is copied into memory, and so outlasts its file being overwritten.
    private static let copyLimit = 8 << 20

    /// Opens a pre-built store, once it has been checked whole. A large one that was checked before and has not changed
    /// is not read again if the caller `trustsEarlierCheck`.
    ///
    /// It is never opened by its path again, since a new release may take that over.
    package static func prebuilt(
        at path: String, trustsEarlierCheck: Bool = false, environment: Environment
    ) throws -> Store {
        let file = try OpenFile(path)
        let status: FileStatus = file.status
        let stated: Int = PrebuiltFile.statedChecksum(in: try header(of: file, at: path))
        let isSmall: Bool = status.size <= copyLimit
        let note: CheckNote? = trustsEarlierCheck && !isSmall ? CheckNote(for: path, status: status) : nil
        let noted: Int? = note?.checksum
        let checksum: Int = try noted ?? PrebuiltFile.checksum(of: file)
        guard stated == 0 || stated == checksum else { throw damage(at: path) }

        let copy: SQLite.Image? = isSmall ? .copied(SQLite.Buffer(try file.read(at: 0, count: status.size))) : nil
        let source = PrebuiltFile(file, path: path, status: status, checksum: checksum, log: environment.log)
        let store = Store(
            name: path, environment: environment, file: isSmall ? nil : source, checksum: checksum,
            connectReader: { try reader(SQLite(copy ?? .mapped(MappedFile(file)), shownAs: path)) },
            connectWriter: nil)
        _ = try source.fileRevision()
        _ = try store.checked()
        guard noted == nil else { return store }
        if stated == 0 { try store.checkWithoutChecksum() }
        note?.write(checksum: checksum)
        return store
    }

    private static func header(of file: OpenFile, at path: String) throws -> Bytes {
        let header: Bytes = kind(ofFile: path) == .store ? try file.read(at: 0, count: 100) : []
        guard header.count == 100 else {
            throw Failure("\(path) is not a Seedbed store. Name a file that seedbed build or seedbed backup made.")
        }
        let pageSize: Int = header[16..<18].bigEndian
        let pageCount: Int = header[28..<32].bigEndian
        let usesWAL: Bool = header[18] != 1
        guard file.size >= pageSize * pageCount else {
            throw Failure("\(path) is cut short. Copy it again, or make it again with seedbed build.")
        }
        guard !usesWAL else {
            throw Failure("\(path) is a writable store. Give its folder as --data, or copy it with seedbed backup.")
        }
        return header
    }

    /// A newer format may have another checksum, and is not to be called damaged.
    private static func damage(at path: String) -> Failure {
        if let format = try? SQLite(path, .immutable).integer("SELECT format FROM seedbed_store"),
            format > Catalog.format
        {
            return Failure("\(path): \(Catalog.refusal(ofFormat: format))")
        }
        return Failure("\(path) is damaged: it does not match its checksum. Copy it again, or make it again.")
    }

    /// The most that can be checked in a store of format 1.
    private func checkWithoutChecksum() throws {
        try read { transaction in
            guard transaction.catalog.storedFormat == 1 else { throw Self.damage(at: name) }
            try Integrity.checkPages(in: transaction)
            for collection in transaction.catalog.collections {
                try transaction.records(of: collection.name).map(Integrity.checkRecords)
            }
        }
    }
}

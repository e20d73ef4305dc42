import SeedbedBase
import SeedbedStore

/// The hash of what a GET of a write's target would answer, and the version of the data that it is true of.
struct KnownDigest: Sendable {
    let digest: Bytes
    let version: Int
    /// How often it has been worked out for this write.
    let attempts: Int

    init(of records: RecordScope, for routed: RoutedRequest) throws {
        let id: ByteSlice? = routed.address?.id
        digest = try Self.digest(of: records, id: id)
        version = try records.version(id: id)
        attempts = (routed.digest?.attempts ?? 0) + 1
    }

    /// Of the record with this id, or with none of the whole list. Empty if there is no such record.
    static func digest(of records: RecordScope, id: ByteSlice?) throws -> Bytes {
        var spool = Spool(.discard)
        do {
            if let id {
                try spool.append(id: id, of: records)
            } else {
                _ = try spool.appendArray(of: records, QueryExecutor(Query([], over: records), over: records).page)
            }
        } catch let refusal as Refusal where refusal.kind == .notFound {
            return []
        }
        return try spool.finish().hash.digest
    }
}

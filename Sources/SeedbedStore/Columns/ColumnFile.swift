import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// A collection's columns, in a file that is never changed, only replaced. It holds:
///
/// - the sections of each `ColumnBlock`;
/// - the directory: each section's offset, size and checksum;
/// - the `Description`, as JSON;
/// - the offsets of those two, and a checksum of them.
///
/// A section is checked when it is first read, so that the first query need not wait for the others.
package final class ColumnFile: Sendable {
    /// What was read from the file must not be used.
    struct Damaged: Error {}

    /// A change, with the mark that tells it from one of the same number in another history.
    struct Moment: Equatable {
        var change = 0
        var mark = 0
    }

    struct Description {
        /// See `stamp(of:)`.
        let stamp: Int
        /// Each block has its rows as they were at some moment from the first of these to the last.
        var first = Moment()
        var last = Moment()
        /// One for each column but the last.
        let sources: [ColumnSource]
        /// How many of the first are there whether or not a query asks for them.
        let usualCount: Int
        /// The columns in which some value is an array or an object.
        var columnsWithContainers: Set<Int> = []
        /// Where each block's range of keys begins.
        var blockStarts: [Int] = []
    }

    /// Raise it with any change to the layout or to sort keys.
    private static let format = 4
    private static let trailerSize = 24

    let description: Description
    let keyRanges: [Range<Int>]
    let sectionsInBlock: Int
    private let mapping: MappedFile
    private let directoryRange: Range<Int>
    /// 1 for each section that has been found whole.
    private let checked: AtomicTable
    private let hasDamage = Locked(false)

    init(at path: String, of records: RecordScope) throws {
        mapping = try MappedFile(path)
        let content: ByteView = mapping.bytes.dropLast(Self.trailerSize)
        let trailer = PackedIntegers<Int>(mapping.bytes.dropFirst(content.count))
        let directory: ByteView = content.prefix(trailer[1]).dropFirst(trailer[0])
        guard trailer.count == 3, content.dropFirst(trailer[0]).checksum == trailer[2],
            let description = try Description(JSON(parsing: Bytes(content.dropFirst(trailer[1]))), below: records.level)
        else { throw Damaged() }

        let bounds: [Int] = description.blockStarts + [Int.max]
        sectionsInBlock = ColumnBlock.sectionCount(sources: description.sources.count)
        let sectionCount: Int = description.blockStarts.count * sectionsInBlock
        guard bounds[0] == 0, zip(bounds, bounds.dropFirst()).allSatisfy(<),
            PackedIntegers<Int>(directory).count == sectionCount * 3
        else { throw Damaged() }
        self.description = description
        keyRanges = zip(bounds, bounds.dropFirst()).map { $0..<$1 }
        directoryRange = directory.indices
        checked = AtomicTable(count: sectionCount)
    }

    /// A file that proves damaged is not used the second time.
    package static func readingAgainIfDamaged<Result>(_ read: () throws -> Result) throws -> Result {
        do { return try read() } catch is Damaged { return try read() }
    }

    /// It differs between any two collections whose rows or orders may differ at the same `Moment`.
    static func stamp(of records: RecordScope) -> Int {
        let schema: Int = records.stored?.schema.text.bytes.withView(\.quickHash) ?? 0
        return Bytes(packing: [
            format, Folding.version, records.table.number, schema, records.transaction.storeChecksum,
        ])
        .withView(\.quickHash)
    }

    /// What follows the sections, which end at `offset`.
    static func ending(directory: [Int], description: Description, at offset: Int) -> Bytes {
        let packed = Bytes(packing: directory)
        let both: Bytes = packed + description.json.bytes
        return both + Bytes(packing: [offset, offset + packed.count, both.withView(\.checksum)])
    }

    var status: FileStatus { mapping.status }
    var blocks: [ColumnBlock] { keyRanges.indices.map { ColumnBlock(file: self, index: $0) } }
    var isKnownToBeDamaged: Bool { hasDamage.current }

    /// To be called after reading, since someone may have written to the file meanwhile.
    func checkUnchanged() throws { if !mapping.isUnchanged { throw damage() } }

    func size(ofSection number: Int) -> Int { uncheckedBytes(ofSection: number).count }

    func bytes(ofSection number: Int) throws -> ByteView {
        let bytes: ByteView = uncheckedBytes(ofSection: number)
        guard checked[number] == 0 else { return bytes }
        guard bytes.checksum == directory[number * 3 + 2] else { throw damage() }
        checked[number] = 1
        return bytes
    }

    private var directory: PackedIntegers<Int> { PackedIntegers(mapping.bytes[directoryRange]) }

    private func uncheckedBytes(ofSection number: Int) -> ByteView {
        mapping.bytes.dropFirst(directory[number * 3]).prefix(directory[number * 3 + 1]).rebased
    }

    private func damage() -> Damaged {
        hasDamage.withLock { $0 = true }
        return Damaged()
    }
}

extension ColumnFile.Moment {
    /// That of the latest change to the records.
    init(of records: RecordScope) throws {
        change = try records.totals.version
        mark = try records.transaction.clock.mark(ofChange: change)
    }

    /// Whether the records have been through it, and their change feed goes back that far.
    func isInHistory(of records: RecordScope) throws -> Bool {
        let totals: LevelTotals = try records.totals
        guard change >= totals.historyStart, change <= totals.version else { return false }
        return try records.transaction.clock.mark(ofChange: change) == mark
    }
}

extension ColumnFile.Description {
    fileprivate init?(_ json: JSON, below root: Level) {
        func integers(_ key: JSON) -> [Int] { (json[key] ?? []).elements.compactMap(\.integer) }
        let stored: [JSON] = Array((json["sources"] ?? []).elements)
        let moments: [Int] = integers("moments")
        sources = stored.compactMap { ColumnSource(stored: $0, below: root) }
        guard let stamp = json["stamp"]?.integer, moments.count == 4, sources.count == stored.count else { return nil }
        self.stamp = stamp
        usualCount = json["usual"]?.integer.map { max(0, $0) } ?? 0
        first = ColumnFile.Moment(change: moments[0], mark: moments[1])
        last = ColumnFile.Moment(change: moments[2], mark: moments[3])
        columnsWithContainers = Set(integers("containers"))
        blockStarts = integers("blocks")
    }

    fileprivate var json: JSON {
        func array(_ integers: [Int]) -> JSON { JSON(elements: integers.map { JSON($0) }) }
        return [
            "stamp": JSON(stamp), "moments": array([first.change, first.mark, last.change, last.mark]),
            "sources": JSON(elements: sources.map(\.stored)), "containers": array(columnsWithContainers.sorted()),
            "blocks": array(blockStarts), "usual": JSON(usualCount),
        ]
    }

    /// The columns that a search reads a record's own strings in, and those in its own arrays. All the other strings that
    /// it sees are in the last column.
    func searchedColumns(of level: Level) -> [(number: Int, field: FieldValues)] {
        sources.enumerated().compactMap { number, source in
            guard let field = source.field, let key = field.term.path.first, key.kind == .string else { return nil }
            let plain = FieldValues(term: level.sortTerm(at: [key]))
            return (field == plain || field == plain.elements) && !level.onRequestKeys.contains(key)
                ? (number, field) : nil
        }
    }
}

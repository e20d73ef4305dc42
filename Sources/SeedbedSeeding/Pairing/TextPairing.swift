import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Pairs leftover records by a text field, such as a title or a code, that most records have and whose values are
/// distinct in both releases. Records with a `match` are compared only with their twins.
struct TextPairing {
    /// One field's values, as hashes.
    private struct Column {
        var new = DistinctValues()
        var old = DistinctValues()
        /// Of the records that the last release did not have.
        var absent = DistinctValues()
        /// The number of the new leftover that has each value.
        var numbers: [(value: Int, number: Int)] = []
        var links: [(number: Int, index: Int)] = []
    }

    private let pairing: Pairing
    private let earlier: [Leftover]
    private var old: OldRecords { pairing.old }

    init(_ pairing: Pairing, earlier: [Leftover]) {
        self.pairing = pairing
        self.earlier = earlier
    }

    /// A record of the last release comes before one that is returning. Two pairings that compete are both left out.
    func pairs(among incoming: Pairing.IncomingRecords) throws -> [(number: Int, index: Int, field: Int)] {
        var columns: [Int: Column] = try columnsOfNewLeftovers(incoming)
        try addOldLeftovers(to: &columns)
        columns = columns.filter { !$0.value.links.isEmpty }
        try addPairedRecords(to: &columns)

        var present: [(number: Int, index: Int, field: Int)] = []
        var returning: [(number: Int, index: Int, field: Int)] = []
        for field in columns.keys.sorted() {
            guard var column = columns.removeValue(forKey: field), column.new.count * 2 > pairing.pairs.count,
                column.new.areDistinct()
            else { continue }
            let links = column.links.map { (number: $0.number, index: $0.index, field: field) }
            if column.old.areDistinct() { present += links.filter { !old[$0.index].hasLeft } }
            if column.absent.areDistinct() { returning += links.filter { old[$0.index].hasLeft } }
        }
        let claimed: Set<Int> = returning.isEmpty ? [] : Set(present.map(\.number))
        return uncontested(present) + uncontested(returning.filter { !claimed.contains($0.number) })
    }

    private func uncontested(
        _ links: [(number: Int, index: Int, field: Int)]
    ) -> [(number: Int, index: Int, field: Int)] {
        let contested: Int32 = -2
        var indexes = [Int32](repeating: Pairing.none, count: pairing.pairs.count)
        var numbers = [Int32](repeating: Pairing.none, count: old.count)
        let firsts = links.filter { link in
            let isFirst: Bool = indexes[link.number] == Pairing.none
            indexes[link.number] =
                isFirst || indexes[link.number] == link.index ? Int32(clamping: link.index) : contested
            let isFree: Bool = numbers[link.index] == Pairing.none || numbers[link.index] == link.number
            numbers[link.index] = isFree ? Int32(clamping: link.number) : contested
            return isFirst
        }
        return firsts.filter { indexes[$0.number] != contested && numbers[$0.index] != contested }
    }

    private func columnsOfNewLeftovers(_ incoming: Pairing.IncomingRecords) throws -> [Int: Column] {
        var columns: [Int: Column] = [:]
        try incoming { number, record in
            guard pairing.oldIndex(of: number) == nil else { return }
            forEachText(in: Likeness.Version(body: record.body)) { field, value in
                columns[field, default: Column()].new.add(value)
                if columns[field]?.new.hasRepeat == false { columns[field]?.numbers.append((value, number)) }
            }
        }
        for field in Array(columns.keys) {
            if columns[field]?.new.areDistinct() == true {
                columns[field]?.numbers.sort(by: <)
            } else {
                columns[field] = nil
            }
        }
        return columns
    }

    private func addOldLeftovers(to columns: inout [Int: Column]) throws {
        guard !columns.isEmpty else { return }
        try old.forEachEntry(at: earlier.map(\.index)) { index, row, origin in
            for (position, version) in old.scope.versions(of: row, origin).enumerated() {
                forEachText(in: version) { field, value in
                    if position == 0, old[index].hasLeft { columns[field]?.absent.add(value) }
                    if position == 0, old[index].isInSeeds { columns[field]?.old.add(value) }
                    guard let number = columns[field].flatMap({ Self.number(with: value, in: $0.numbers) }) else {
                        return
                    }
                    columns[field]?.links.append((number, index))
                }
            }
        }
    }

    /// These are in both releases. An untouched row is its own seed, and rows are quicker to read than their origins.
    private func addPairedRecords(to columns: inout [Int: Column]) throws {
        guard !columns.isEmpty else { return }
        var values: [Int: [Int]] = columns.mapValues { _ in [] }
        var index = 0
        try old.scope.forEachRowInKeyOrder { row in
            defer { index += 1 }
            guard old[index].isPaired, old[index].state == .untouched else { return }
            forEachText(in: row.body) { values[$0]?.append($1) }
        }
        let others: [Int] = old.indices.filter { old[$0].isPaired && old[$0].state != .untouched }
        try old.forEachEntry(at: others) { _, row, origin in
            for version in old.scope.versions(of: row, origin).prefix(1) {
                forEachText(in: version) { values[$0]?.append($1) }
            }
        }
        for field in Array(values.keys) {
            // Sorted once here, they cost little to sort again in each.
            let sorted: [Int] = values.removeValue(forKey: field)?.sorted() ?? []
            columns[field]?.new.add(contentsOf: sorted)
            columns[field]?.old.add(contentsOf: sorted)
        }
    }

    private static func number(with value: Int, in numbers: [(value: Int, number: Int)]) -> Int? {
        let position: Int = numbers.indices.firstPassing { numbers[$0].value >= value }
        return position < numbers.count && numbers[position].value == value ? numbers[position].number : nil
    }

    private func forEachText(in version: Likeness.Version, _ visit: (_ field: Int, _ value: Int) -> Void) {
        version.body.withView { forEachText(in: $0, isHashed: version.isHashed, visit) }
    }

    private func forEachText(in body: JSONView, isHashed: Bool = false, _ visit: (_ field: Int, _ value: Int) -> Void) {
        let match: Int = pairing.likeness.match(of: body, isHashed: isHashed) ?? 0
        pairing.likeness.forEachLeaf(in: body, isHashed: isHashed) { leaf in
            // A store that numbered its records itself may have their keys as plain fields, and those count even as numbers.
            if leaf.isText || leaf.value != 0 && IDInference.usualKeys.contains(where: { leaf.key == $0 }) {
                visit(leaf.field, match.mixed(with: leaf.value))
            }
        }
    }
}

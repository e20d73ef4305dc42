import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Pairs leftover records by a text field, such as a title or a code, that most records have and whose values are
/// distinct in both releases. Records with a `match` are compared only with their twins.
struct TextPairing {
    /// A new record and an old one that have the same text in a field.
    struct Link {
        let number: Int
        let index: Int
        let field: Int
    }

    /// One field's values, as hashes.
    private struct Column {
        /// Whether its name says that it identifies a record.
        let isNaming: Bool
        var new = DistinctValues()
        var old = DistinctValues()
        /// Of the records that the last release did not have.
        var absent = DistinctValues()
        /// The number of the new leftover that has each value.
        var numbers: [(value: Int, number: Int)] = []
        var links: [Link] = []
    }

    private let pairing: Pairing
    private let earlier: [Leftover]
    private var old: OldRecords { pairing.old }

    init(_ pairing: Pairing, earlier: [Leftover]) {
        self.pairing = pairing
        self.earlier = earlier
    }

    /// A record of the last release comes before one that is returning. Two pairings that compete are both left out.
    func pairs(among incoming: Pairing.IncomingRecords) throws -> [Link] {
        var columns: [Int: Column] = try columnsOfNewLeftovers(incoming)
        try addOldLeftovers(to: &columns)
        let unsharedTexts: [Int32] = countUnsharedTexts(in: columns)
        columns = columns.filter { !$0.value.links.isEmpty }
        try addPairedRecords(to: &columns)

        var present: [Link] = []
        var returning: [Link] = []
        for field in columns.keys.sorted() {
            guard var column = columns.removeValue(forKey: field), column.new.count * 2 > pairing.pairs.count,
                column.new.areDistinct()
            else { continue }
            // That a field is distinct says little in a list of one, and nothing about a record that was not in the
            // list. There, a field such as "unit" must not outweigh another text that differs.
            let isWeak: Bool = column.new.count == 1 || column.old.count == 1
            let links: [Link] = column.links.filter {
                column.isNaming || unsharedTexts[$0.number] <= 0 || !isWeak && !old[$0.index].hasLeft
            }
            if column.old.areDistinct() { present += links.filter { !old[$0.index].hasLeft } }
            if column.absent.areDistinct() { returning += links.filter { old[$0.index].hasLeft } }
        }
        let claimed: Set<Int> = returning.isEmpty ? [] : Set(present.map(\.number))
        return uncontested(present) + uncontested(returning.filter { !claimed.contains($0.number) })
    }

    /// For each new record, how many of its texts no old leftover has.
    private func countUnsharedTexts(in columns: [Int: Column]) -> [Int32] {
        var counts = [Int32](repeating: 0, count: pairing.pairs.count)
        for column in columns.values {
            for (_, number) in column.numbers { counts[number] += 1 }
            for number in Set(column.links.map(\.number)) { counts[number] -= 1 }
        }
        return counts
    }

    private func uncontested(_ links: [Link]) -> [Link] {
        let contested: Int32 = -2
        var indexes = [Int32](repeating: Pairing.none, count: pairing.pairs.count)
        var numbers = [Int32](repeating: Pairing.none, count: old.count)
        let firsts: [Link] = links.filter { link in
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
            forEachText(in: Likeness.Version(body: record.body)) { field, value, key in
                columns[field, default: Column(isNaming: IDInference.soundsLikeIDOrName(JSON(copying: key)))].new.add(
                    value)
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
                forEachText(in: version) { field, value, _ in
                    if position == 0, old[index].hasLeft { columns[field]?.absent.add(value) }
                    if position == 0, old[index].isInSeeds { columns[field]?.old.add(value) }
                    guard let number = columns[field].flatMap({ Self.number(with: value, in: $0.numbers) }) else {
                        return
                    }
                    columns[field]?.links.append(Link(number: number, index: index, field: field))
                }
            }
        }
    }

    /// These are in both releases. An untouched row is its own seed, and rows are quicker to read than their origins.
    private func addPairedRecords(to columns: inout [Int: Column]) throws {
        guard !columns.isEmpty else { return }
        var values: [Int: [Int]] = columns.mapValues { _ in [] }
        func add(field: Int, value: Int, key: JSONView) { values[field]?.append(value) }
        var index = 0
        try old.scope.forEachRowInKeyOrder { row in
            if index < old.count, old[index].isPaired, old[index].state == .untouched { forEachText(in: row.body, add) }
            index += 1
        }
        let others: [Int] = old.indices.filter { old[$0].isPaired && old[$0].state != .untouched }
        try old.forEachEntry(at: others) { _, row, origin in
            for version in old.scope.versions(of: row, origin).prefix(1) { forEachText(in: version, add) }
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

    private typealias TextVisitor = (_ field: Int, _ value: Int, _ key: JSONView) -> Void

    private func forEachText(in version: Likeness.Version, _ visit: TextVisitor) {
        version.body.withView { forEachText(in: $0, isHashed: version.isHashed, visit) }
    }

    private func forEachText(in body: JSONView, isHashed: Bool = false, _ visit: TextVisitor) {
        let match: Int = pairing.likeness.match(of: body, isHashed: isHashed) ?? 0
        pairing.likeness.forEachLeaf(in: body, isHashed: isHashed) { leaf in
            // A store that numbered its records itself may have their keys as plain fields, and those count even as
            // numbers.
            if leaf.isText || leaf.value != 0 && IDInference.isUsualKey(leaf.key) {
                visit(leaf.field, match.mixed(with: leaf.value), leaf.key)
            }
        }
    }
}

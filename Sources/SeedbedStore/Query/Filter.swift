import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// One test of one field.
package final class Filter {
    package enum Operator: String, CaseIterable, Sendable {
        case eq, ne, lt, lte, gt, gte, `in`, null, contains, startswith
    }

    private static let datesAdvice = """
        holds dates in a spelling that cannot be compared. Rewrite them year first, as in 2027-01-02. In a CSV file, \
        declaring the field a "timestamp" does that, where no day and month could be swapped.
        """

    let term: SortTerm
    private let operation: Operator
    /// The keys that matching values can have, in order, where that is known.
    let ranges: [KeyRange]?
    /// Whether every value with such a key matches, so that an index can count them.
    let isDecidedByKeys: Bool
    /// The values that count as equal. Text is compared by its bytes, since keys ignore case, and all else by its key.
    private let strings: ByteKeys
    private let keys: ByteKeys
    /// The text for `contains` and `startswith`.
    private let folded: Bytes
    /// Folded text that every matching value holds. Nil if there is none, or if `ranges` says more.
    let sought: Bytes?

    init(_ field: QueryField, _ operation: Operator, _ text: ByteSlice, finder: FieldFinder) throws {
        let kind: TextKind = try [.lt, .lte, .gt, .gte].contains(operation) ? finder.textKind(of: field) : .words
        var term: SortTerm = finder.level.sortTerm(at: field.path)
        term.readsNumerals = kind == .numerals && text.withView { $0.isNumeral || $0.isNumber() }
        self.term = term
        self.operation = operation
        let reader = ValueReader(field: field, term: term)
        var equals: [JSON] = []
        var folded: Bytes = []
        switch operation {
        case .eq, .ne, .in:
            let texts: [ByteSlice] = operation == .in ? text.split(at: ",", keepingEmpty: !text.isEmpty) : [text]
            equals = field.storedForms(of: try texts.flatMap { try reader.requiredValues(of: $0, as: field.types) })
            let keys: [Bytes] = Set(equals.map(term.key)).sorted { $0[...].compare($1[...]) < 0 }
            ranges = operation == .ne ? nil : keys.map(KeyRange.only)
        case .lt, .lte, .gt, .gte:
            guard kind != .unorderedDates else { throw reader.refusal(Self.datesAdvice) }
            // A number or a boolean is the only meaning. A date alone is both an instant and text.
            let values: [JSON] =
                try term.readsNumerals ? [JSON(trusting: text)] : reader.requiredValues(of: text, as: field.types)
            let bounds: ArraySlice<JSON> = values.prefix(values[0].kind == .string ? 2 : 1)
            ranges = bounds.map { Self.range(operation, from: $0, term: term, types: field.types) }
        case .null:
            guard let flag = Bool(text.text) else { throw reader.refusal("__null takes true or false.") }
            ranges = [flag ? .only(SortTerm.nullKey) : KeyRange(high: SortTerm.nullKey)]
        case .contains, .startswith:
            let hasText = !field.types.isDisjoint(with: .string)
            if operation == .contains, field.types.contains(.array) {
                let elements: [JSON] =
                    hasText
                    ? reader.values(of: text, as: field.elementTypes)
                    : try reader.requiredValues(of: text, as: field.elementTypes)
                equals = field.storedForms(of: elements)
            } else if !hasText {
                throw reader.refusal("holds \(field.types.phrase), and __\(operation.rawValue) needs text.")
            }
            folded = Bytes(folding: text)
            var prefix: Bytes = []
            text.withView { SortTerm.appendPrefix($0, to: &prefix) }
            let isRange: Bool =
                operation == .startswith && (term.collation == .text || !field.types.contains(.timestamp))
            ranges = isRange ? [KeyRange(low: prefix, high: prefix + [0xFF])] : nil
        }
        self.folded = folded
        sought = ranges == nil && operation != .ne && equals.allSatisfy(term.isText) ? folded : nil
        strings = ByteKeys(equals.filter(term.isText).map { Bytes($0.bytes) })
        keys = ByteKeys(equals.filter { !term.isText($0) }.map(term.key))
        // Keys ignore case and accents, and spell the bytes 0 and 1 alike.
        isDecidedByKeys = ranges != nil && !equals.contains(where: term.isText) && !folded.contains { $0 <= 1 }
    }

    func matches(_ record: JSONView, scratch: inout Bytes) -> Bool {
        let value: JSONView = term.value(in: record) ?? .null
        switch operation {
        case .eq, .in: return accepts(value, scratch: &scratch)
        case .ne: return !accepts(value, scratch: &scratch)
        case .lt, .lte, .gt, .gte, .null:
            scratch.removeAll(keepingCapacity: true)
            term.appendKey(of: value, to: &scratch)
            return ranges?.indices.contains { ranges?[$0].contains(scratch) == true } == true
        case .contains, .startswith:
            guard value.kind == .string else {
                return operation == .contains && value.elements.contains { accepts($0, scratch: &scratch) }
            }
            return folded.withView { folded in
                value.holdsFoldedText(scratch: &scratch) {
                    operation == .contains ? $0.holds(folded) : $0.prefix(folded.count) == folded
                }
            }
        }
    }

    private func accepts(_ value: JSONView, scratch: inout Bytes) -> Bool {
        guard !term.isText(value) else { return strings.contains(value.bytes) }
        scratch.removeAll(keepingCapacity: true)
        term.appendKey(of: value, to: &scratch)
        return scratch.withView(keys.contains)
    }

    /// A comparison holds only between values of one type.
    private static func range(_ operation: Operator, from bound: JSON, term: SortTerm, types: Types) -> KeyRange {
        var key: Bytes = term.key(of: bound)
        // A field that holds no timestamps is compared as text, even with a bound that looks like one.
        if bound.kind == .string, term.collation == .instants, !types.contains(.timestamp) {
            key = []
            bound.utf8.withView { SortTerm.appendPrefix($0, to: &key) }
            key.append(0)
        }
        let (lowest, beyond) = SortTerm.typeRange(of: key)
        let justAfter: Bytes = key + [0]
        return switch operation {
        case .lt: KeyRange(low: lowest, high: key)
        case .lte: KeyRange(low: lowest, high: justAfter)
        case .gt: KeyRange(low: justAfter, high: beyond)
        default: KeyRange(low: key, high: beyond)
        }
    }
}

extension QueryField {
    /// The values, and what a write of each would have stored, so that a filter finds a record by the value sent.
    fileprivate func storedForms(of values: [JSON]) -> [JSON] {
        keepsWholeSeconds ? values + values.compactMap(\.timestamp).map { JSON($0.text) } : values
    }
}

/// A set that most often has one member or none, and so is quicker to search than to hash.
private struct ByteKeys {
    private let members: [Bytes]

    init(_ members: [Bytes]) { self.members = members.sorted { $0[...].compare($1[...]) < 0 } }

    @inline(__always) func contains(_ bytes: ByteView) -> Bool {
        let index: Int = members.indices.dropLast().firstPassing { members[$0].withView(bytes.compare) <= 0 }
        return index < members.count && members[index].withView { $0 == bytes }
    }
}

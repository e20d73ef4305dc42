import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// One test of one field.
package final class Filter {
    package enum Operator: String, CaseIterable, Sendable {
        case eq, ne, lt, lte, gt, gte, `in`, null, contains, startswith

        var isComparison: Bool { [.lt, .lte, .gt, .gte].contains(self) }
        var wantsLower: Bool { self == .lt || self == .lte }
    }

    let values: FieldValues
    let operation: Operator
    /// The keys that matching values can have, in order, where that is known.
    let ranges: [KeyRange]?
    /// Whether every value with such a key matches, so that an index can count them.
    let isDecidedByKeys: Bool
    /// The values that count as equal. Text is compared by its bytes, since keys ignore case, and all else by its key.
    private let strings: ByteKeys
    /// Those beyond ASCII again, since they may be composed or decomposed, which `String` takes as equal.
    private let spellings: Set<String>
    private let keys: ByteKeys
    /// For `ne` and `contains`: the keys that those values have, in order.
    let equalRanges: [KeyRange]
    /// For a comparison of text in a language, which keys cannot decide.
    private(set) var bound: (text: Bytes, language: Language)?
    /// The text for `contains` and `startswith`.
    let folded: Bytes
    /// For that text, where it is not empty and `ranges` says nothing.
    private(set) lazy var textFinder: TextFinder? = folded.isEmpty || ranges != nil ? nil : TextFinder(for: folded)

    var term: SortTerm { values.term }
    /// Whether an array passes by having an element that is equal.
    var looksAtElements: Bool { operation == .contains && !equalRanges.isEmpty }

    init(_ field: QueryField, _ operation: Operator, _ text: ByteSlice, finder: FieldFinder) throws {
        let isComparison: Bool = operation.isComparison
        let kind: TextKind = try isComparison ? finder.textKind(of: field.values, types: field.types) : .words
        values = field.values.reading(
            kind == .numerals && text.withView { $0.isNumeral || $0.isNumber() } ? kind : .words)
        let term: SortTerm = values.term
        self.operation = operation
        let reader = ValueReader(field: field, term: term)
        var equals: [JSON] = []
        var folded: Bytes = []
        switch operation {
        case .eq, .ne, .in:
            let given: [JSON] =
                try operation == .in ? reader.list(text) : reader.requiredValues(of: text, as: field.types)
            // An id's key holds its spelling, so it is looked for in both.
            equals = field.storedForms(of: term.collation == .id ? given.flatMap(\.normalForms) : given)
            ranges = operation == .ne ? nil : Self.ranges(of: equals, by: term)
        case .lt, .lte, .gt, .gte:
            guard kind != .unorderedDates else { throw reader.refusal(TextKind.datesAdvice) }
            guard kind != .yearFirstDates || text.withView(TextKind.init) != .unorderedDates else {
                throw reader.refusal("holds dates that start with the year. Spell this one as the records do.")
            }
            // A number or a boolean is the only meaning. A date alone is both an instant and text.
            let meanings: [JSON] =
                try term.readsNumerals ? [JSON(trusting: text)] : reader.requiredValues(of: text, as: field.types)
            let bounds: ArraySlice<JSON> = meanings.prefix(meanings[0].kind == .string ? 2 : 1)
            if let language = finder.language, kind == .words, term.isText(meanings[0]) {
                bound = (Bytes(text), language.forOrder)
            }
            ranges = bound == nil ? bounds.map { Self.range(operation, from: $0, term: term, types: field.types) } : nil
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
        equalRanges = operation == .ne || operation == .contains ? Self.ranges(of: equals, by: term) : []
        strings = ByteKeys(equals.filter(term.isText).map { Bytes($0.bytes) })
        let beyondASCII: [JSON] = equals.filter { term.collation != .id && !$0.bytes.withView(\.isASCII) }
        spellings = Set(beyondASCII.map(\.description))
        keys = ByteKeys(equals.filter { !term.isText($0) }.map(term.key))
        // Keys ignore case and accents, and spell the bytes 0 and 1 alike.
        isDecidedByKeys = ranges != nil && !equals.contains(where: term.isText) && !folded.contains { $0 <= 1 }
    }

    /// Holds for these values, as they are spelt.
    init(anyOf equals: [JSON], among values: FieldValues) {
        let term: SortTerm = values.term
        self.values = values
        operation = .in
        ranges = Self.ranges(of: equals, by: term)
        isDecidedByKeys = !equals.contains(where: term.isText)
        strings = ByteKeys(equals.filter(term.isText).map { Bytes($0.bytes) })
        keys = ByteKeys(equals.filter { !term.isText($0) }.map(term.key))
        (spellings, equalRanges, folded) = ([], [], [])
    }

    /// Holds for any string.
    init(stringsAmong values: FieldValues) {
        self.values = values
        operation = .gte
        ranges = [KeyRange(low: SortTerm.stringRange.lowest, high: SortTerm.stringRange.beyond)]
        isDecidedByKeys = true
        (strings, spellings, keys, equalRanges, folded) = (ByteKeys([]), [], ByteKeys([]), [], [])
    }

    /// Where a record has several values, one is enough.
    @inline(__always) func matches(_ row: RowView, of records: RecordScope, scratch: inout Bytes) throws -> Bool {
        guard !values.isSingle else { return matches(values.term.value(in: row.body) ?? .null, scratch: &scratch) }
        return try values.contains(in: row, of: records) { matches($0, scratch: &scratch) }
    }

    func matches(_ value: JSONView, scratch: inout Bytes) -> Bool {
        switch operation {
        case .eq, .in: return isEqual(value, scratch: &scratch)
        case .ne: return !isEqual(value, scratch: &scratch)
        case .lt, .lte, .gt, .gte, .null:
            if let bound {
                return term.isText(value)
                    && holds(for: value.withUTF8 { text in bound.text.withView { bound.language.compare(text, $0) } })
            }
            scratch.removeAll(keepingCapacity: true)
            term.appendKey(of: value, to: &scratch)
            return ranges?.indices.contains { ranges?[$0].contains(scratch) == true } == true
        case .contains, .startswith:
            guard value.kind != .array else {
                return looksAtElements && value.elements.contains { isEqual($0, scratch: &scratch) }
            }
            // Where there may be arrays, any other value is like an array of one.
            if looksAtElements, isEqual(value, scratch: &scratch) { return true }
            guard value.kind == .string else { return false }
            return folded.withView { folded in
                value.holdsFoldedText(scratch: &scratch) {
                    operation == .contains ? $0.holds(folded) : $0.prefix(folded.count) == folded
                }
            }
        }
    }

    /// Whether a comparison holds for a value that is below, at or above its bound, as the sign says.
    private func holds(for order: Int) -> Bool {
        order == 0 ? operation == .lte || operation == .gte : (order < 0) == operation.wantsLower
    }

    func isEqual(_ value: JSONView, scratch: inout Bytes) -> Bool {
        guard !term.isText(value) else {
            return strings.contains(value.bytes)
                || !spellings.isEmpty && !value.bytes.isASCII && spellings.contains(value.bytes.text)
        }
        scratch.removeAll(keepingCapacity: true)
        term.appendKey(of: value, to: &scratch)
        return scratch.withView(keys.contains)
    }

    private static func ranges(of values: [JSON], by term: SortTerm) -> [KeyRange] {
        guard values.count != 1 else { return [.only(term.key(of: values[0]))] }
        return Set(values.map(term.key)).sorted { $0[...].compare($1[...]) < 0 }.map(KeyRange.only)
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

extension JSON {
    /// Itself, and text beyond ASCII also composed and decomposed.
    fileprivate var normalForms: [JSON] {
        guard let text = string, !bytes.withView(\.isASCII) else { return [self] }
        return [
            self, JSON(text.precomposedStringWithCanonicalMapping), JSON(text.decomposedStringWithCanonicalMapping),
        ]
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

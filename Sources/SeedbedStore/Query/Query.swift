import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema

/// What a list's parameters ask for, checked against its fields.
package final class Query {
    package typealias Parameter = (name: Bytes, value: Bytes)

    package static let limits: ClosedRange<Int> = 1...10_000
    package static let reserved: [String] = ["q", "sort", "fields", "limit", "offset", "count", "cursor"]

    private(set) var filters: [Filter] = []
    private(set) var search: Search?
    private(set) var sort: [SortTerm] = []
    package private(set) var projection: Projection?
    private(set) var offset = 0
    private(set) var limit: Int?
    package private(set) var wantsCount = false
    private(set) var cursor: ByteSlice?
    /// The parameters that decide the matches and their order. A cursor works only with the same ones.
    private var selectors: [Parameter] = []

    /// Whether nothing narrows it.
    var matchesAll: Bool { filters.isEmpty && search == nil }

    package convenience init(_ parameters: [Parameter], over records: RecordScope) throws {
        try self.init(parameters, finder: FieldFinder(records))
    }

    init(_ parameters: [Parameter], finder: FieldFinder) throws {
        var given: [Bytes] = []
        for (name, value) in parameters {
            let word: String = name.text
            var mayRepeat = false
            switch word {
            case "q":
                search = value.isEmpty ? nil : Search(for: value[...])
                selectors.append((name, value))
            case "sort":
                sort = try Self.terms(value[...], finder: finder)
                selectors.append((name, value))
            case "fields": projection = try Projection(value[...], finder: finder)
            case "limit": limit = try Self.number(value, named: "limit", in: Self.limits)
            case "offset": offset = try Self.number(value, named: "offset", in: 0...(1 << 53))
            case "cursor": cursor = value[...]
            case "count":
                guard let flag = Bool(value.text) else {
                    throw Refusal(.badQuery, "count takes true or false. A field of that name is reached as count__eq.")
                }
                wantsCount = flag
            default:
                guard filters.count < 32 else { throw Refusal(.badQuery, "A query may have at most 32 filters.") }
                let (field, operation) = try Self.fieldAndOperator(in: name[...], finder: finder)
                filters.append(try Filter(field, operation, value[...], finder: finder))
                selectors.append((name, value))
                mayRepeat = operation != .eq
            }
            guard !mayRepeat else { continue }
            guard !given.contains(name) else {
                let advice = Self.reserved.contains(word) ? "Give it once." : "For any of several, use \(word)__in=a,b."
                throw Refusal(.badQuery, "\(JSON(utf8: name[...]).brief) is given twice. \(advice)")
            }
            given.append(name)
        }
        if sort.isEmpty { sort = try finder.defaultSort() }
    }

    package static func number(_ text: Bytes, named name: String, in range: ClosedRange<Int>) throws -> Int {
        if let number = text.decimal, range.contains(number) { return number }
        throw Refusal(.badQuery, "\(name) takes a whole number from \(range.lowerBound) to \(range.upperBound).")
    }

    /// Bytes that differ between any two queries whose matches or order may.
    func fingerprint(over records: RecordScope) -> Bytes {
        var text: Bytes = []
        text.reserveCapacity(256)
        for number in [records.table.number, records.parent, sort.count] { text.append(bigEndian: number) }
        for term in sort {
            for key in term.path { text += key.bytes }
            text.append(
                (term.readsNumerals ? 8 : 0) | UInt8(term.collation.rawValue) << 1 | (term.isDescending ? 1 : 0))
        }
        let sorted: [Parameter] = selectors.sorted { left, right in
            guard left.name == right.name else { return left.name.lexicographicallyPrecedes(right.name) }
            return left.value.lexicographicallyPrecedes(right.value)
        }
        for (name, value) in sorted {
            text.append(bigEndian: name.count << 32 | value.count)
            text += name
            text += value
        }
        return text
    }

    /// Takes a name like `price__lt` apart at its last `__`, unless the whole of it is a field's.
    private static func fieldAndOperator(
        in name: ByteSlice, finder: FieldFinder
    ) throws -> (QueryField, Filter.Operator) {
        func field(_ name: ByteSlice) throws -> QueryField {
            guard let field = finder.find(name, guessing: true) else { throw finder.unknown(name, or: reserved) }
            return field
        }
        if let field = finder.find(name, guessing: false) { return (field, .eq) }
        guard let marker = name.indices.dropLast().last(where: { name[$0] == "_" && name[$0 + 1] == "_" }) else {
            // What looks like another server's parameter is not taken for a field that nobody has seen.
            guard finder.hint(for: name, among: reserved) == nil else { throw finder.unknown(name, or: reserved) }
            return (try field(name), .eq)
        }
        let stem: ByteSlice = name[..<marker]
        let suffix: String = name[(marker + 2)...].text
        if let operation = Filter.Operator(rawValue: suffix) { return (try field(stem), operation) }
        guard finder.find(stem, guessing: false) != nil else { return (try field(name), .eq) }
        let advice = suggestion(for: "__\(suffix)", among: Filter.Operator.allCases.map { "__\($0.rawValue)" })
        throw Refusal(.badQuery, "\(JSON("__\(suffix)").brief) is not an operator. \(advice)")
    }

    private static func terms(_ list: ByteSlice, finder: FieldFinder) throws -> [SortTerm] {
        try finder.names(in: list, limit: 8).map { name in
            let isDescending = name.first == "-" && finder.find(name, guessing: false) == nil
            let stem: ByteSlice = name.dropFirst(isDescending ? 1 : 0)
            guard let field = finder.find(stem, guessing: true) else { throw finder.unknown(stem) }
            return try finder.sortTerm(for: field, isDescending: isDescending)
        }
    }
}

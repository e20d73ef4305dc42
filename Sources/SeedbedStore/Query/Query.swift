import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema

/// What a list's parameters ask for, checked against its fields.
package final class Query {
    package typealias Parameter = (name: Bytes, value: Bytes)

    package static let limits: ClosedRange<Int> = 1...10_000
    package static let reserved: [String] = [
        "q", "or", "sort", "fields", "limit", "offset", "count", "cursor", "group-by", "aggregate",
    ]
    static let offsets: ClosedRange<Int> = 0...(1 << 53)

    private(set) var conditions = Conditions()
    package private(set) var grouping: Grouping?
    private(set) var sort: [SortTerm] = []
    package private(set) var projection: Projection?
    private(set) var offset = 0
    private(set) var limit: Int?
    package private(set) var wantsCount = false
    private(set) var cursor: ByteSlice?
    /// The parameters that decide the matches and their order. A cursor works only with the same ones.
    private var selectors: [Parameter] = []

    package convenience init(_ parameters: [Parameter], over records: RecordScope) throws {
        try self.init(parameters, finder: FieldFinder(records))
    }

    init(_ parameters: [Parameter], finder: FieldFinder) throws {
        var given: [Bytes] = []
        for (name, value) in parameters {
            let mayRepeat: Bool = try take(name, value, finder: finder)
            guard !mayRepeat else { continue }
            guard !given.contains(name) else {
                let word: String = name.text
                let advice = Self.reserved.contains(word) ? "Give it once." : "For any of several, use \(word)__in=a,b."
                throw Refusal(.badQuery, "\(JSON(utf8: name[...]).brief) is given twice. \(advice)")
            }
            given.append(name)
        }
        func value(of name: String) -> ByteSlice? { selectors.first { $0.name.elementsEqual(name.utf8) }?.value[...] }
        let (keys, aggregates) = (value(of: "group-by"), value(of: "aggregate"))
        guard keys != nil || aggregates != nil else {
            sort = try value(of: "sort").map { try Self.terms($0, finder: finder) } ?? finder.defaultSort()
            return
        }
        grouping = try Grouping(by: keys, aggregates: aggregates, finder: finder)
        guard value(of: "sort") == nil else {
            throw Refusal(.badQuery, "Groups come most numerous first, and then by key. Leave out sort.")
        }
        guard projection == nil else {
            throw Refusal(.badQuery, "A group holds what group-by and aggregate name. Leave out fields.")
        }
    }

    /// Says whether the parameter may be repeated.
    private func take(_ name: Bytes, _ value: Bytes, finder: FieldFinder) throws -> Bool {
        let word: String = name.text
        switch word {
        case "fields": projection = try Projection(value[...], finder: finder)
        case "limit": limit = try Self.number(value, named: "limit", in: Self.limits)
        case "offset": offset = try Self.number(value, named: "offset", in: Self.offsets)
        case "cursor": cursor = value[...]
        case "count":
            guard let flag = Bool(value.text) else {
                throw Refusal(.badQuery, "count takes true or false. A field of that name is reached as count__eq.")
            }
            wantsCount = flag
        default:
            selectors.append((name, value))
            return try takeSelector(word, name, value, finder: finder)
        }
        return false
    }

    private func takeSelector(_ word: String, _ name: Bytes, _ value: Bytes, finder: FieldFinder) throws -> Bool {
        switch word {
        case "q": conditions.search = value.isEmpty ? nil : Search(for: value[...])
        // These are read once all the parameters are known.
        case "sort", "group-by", "aggregate": break
        default:
            guard conditions.filters.count + conditions.alternatives.count < 32 else {
                throw Refusal(.badQuery, "A query may have at most 32 filters.")
            }
            guard word != "or" else {
                conditions.alternatives.append(try Filter(alternative: value[...], finder: finder))
                return true
            }
            let filter = try Filter(named: name[...], value[...], finder: finder)
            conditions.filters.append(filter)
            return filter.operation != .eq
        }
        return false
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

    private static func terms(_ list: ByteSlice, finder: FieldFinder) throws -> [SortTerm] {
        try finder.names(in: list, limit: 8).map { name in
            let isDescending = name.first == "-" && finder.find(name, guessing: false) == nil
            let stem: ByteSlice = name.dropFirst(isDescending ? 1 : 0)
            guard let field = finder.find(stem, guessing: true) else { throw finder.unknown(stem) }
            guard !field.isAlwaysPlural else {
                let name: String = JSON(utf8: stem).brief
                throw Refusal(.badQuery, "A record may have several values at \(name), so that cannot be sorted by.")
            }
            return try finder.sortTerm(for: field, isDescending: isDescending)
        }
    }
}

import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema

/// What a list's parameters ask for, checked against its fields.
package final class Query {
    package typealias Parameter = (name: Bytes, value: Bytes)

    package static let limits: ClosedRange<Int> = 1...10_000
    package static let reserved: [String] = [
        "q", "or", "sort", "fields", "limit", "offset", "count", "cursor", "group-by", "aggregate", "translate",
        "suggest", "near", "within", "expand", "cache-key",
    ]
    static let offsets: ClosedRange<Int> = 0...(1 << 53)

    private(set) var conditions = Conditions()
    package private(set) var grouping: Grouping?
    private(set) var sort: [SortTerm] = []
    /// Takes the place of the order that `sort` has by its bytes.
    private(set) var ranking: (any Ranking)?
    /// Nil if records are served as they are stored.
    package private(set) var rendering: Rendering?
    /// The values of `fields` and `expand`.
    private var shaping: (fields: Bytes?, expand: Bytes?)
    private(set) var offset = 0
    private(set) var limit: Int?
    package private(set) var wantsCount = false
    private(set) var cursor: ByteSlice?
    /// The parameters that decide the matches and their order. A cursor works only with the same ones.
    private var selectors: [Parameter] = []

    /// For all the records that pass a filter, in no order.
    init(matching filter: Filter) { conditions.filters = [filter] }

    package convenience init(_ parameters: [Parameter], over records: RecordScope) throws {
        try self.init(parameters, finder: FieldFinder(records))
    }

    init(_ parameters: [Parameter], finder: FieldFinder) throws {
        finder.language = try parameters.first { $0.name.elementsEqual("translate".utf8) }.map {
            try Self.language($0.value)
        }
        var given: [Bytes] = []
        for (name, value) in parameters {
            let mayRepeat: Bool = try take(name, value, finder: finder)
            guard !mayRepeat else { continue }
            guard !given.contains(name) else {
                let word: String = name.text
                let isArray: Bool = finder.find(name[...], guessing: false)?.holdsOnlyArrays == true
                let forAll: String = isArray ? " For all of them, give \(word)__contains for each." : ""
                let advice =
                    Self.reserved.contains(word) ? "Give it once." : "For any of several, use \(word)__in=a,b.\(forAll)"
                throw Refusal(.badQuery, "\(JSON(utf8: name[...]).brief) is given twice. \(advice)")
            }
            given.append(name)
        }
        let (keys, aggregates) = (selector("group-by"), selector("aggregate"))
        if keys != nil || aggregates != nil {
            grouping = try Grouping(by: keys, aggregates: aggregates, finder: finder)
        }
        try refuseConflicts()
        try readRankings(finder: finder)
        rendering = try readRendering(finder: finder)
        guard grouping == nil, ranking == nil else { return }
        sort = try selector("sort").map { try Self.terms($0, finder: finder) } ?? finder.defaultSort()
    }

    /// Makes it one for its matches in key order.
    func leaveOutOrder() { (sort, ranking) = ([], nil) }

    /// Replaces `position` with that of a record in the query's order. False if it has none.
    @inline(__always) func writePosition(of row: RowView, to position: inout Bytes) throws -> Bool {
        if let ranking { return try ranking.writePosition(of: row, to: &position) }
        sort.writePosition(of: row, to: &position)
        return true
    }

    private func selector(_ name: StaticString) -> ByteSlice? {
        selectors.first { selector in selector.name.withView { $0 == ByteView(name) } }?.value[...]
    }

    private func refuseConflicts() throws {
        let (hasSort, hasSuggest) = (selector("sort") != nil, selector("suggest") != nil)
        let onlyOrdersByDistance: Bool = selector("near") != nil && selector("within") == nil
        let reason: String? =
            if grouping != nil, hasSort {
                "Groups come most numerous first, and then by key. Leave out sort."
            } else if grouping != nil, shaping.fields != nil || shaping.expand != nil {
                "A group holds what group-by and aggregate name. Leave out fields and expand."
            } else if hasSuggest, hasSort {
                "Suggestions come best first. Leave out sort."
            } else if onlyOrdersByDistance, hasSort || hasSuggest || grouping != nil {
                "By itself near only gives an order, and sort, suggest and groups have their own. Add within, or leave out near."
            } else if selector("within") != nil, selector("near") == nil {
                "within needs a place, as in near=51.5,-0.12&within=25km. A field called within is reached as within__eq."
            } else {
                nil
            }
        if let reason { throw Refusal(.badQuery, reason) }
    }

    /// Each is a condition. The last gives the order, unless a sort or groups do.
    private func readRankings(finder: FieldFinder) throws {
        guard let records = finder.records else { return }
        if let place = selector("near") {
            conditions.rankings.append(
                try Nearness(to: place, within: selector("within"), finder: finder, over: records))
        }
        if let text = selector("suggest") {
            conditions.rankings.append(try Suggestions(for: text, finder: finder, over: records))
            if grouping == nil, limit == nil { limit = 10 }
        }
        if grouping == nil, selector("sort") == nil { ranking = conditions.rankings.last }
    }

    private func readRendering(finder: FieldFinder) throws -> Rendering? {
        guard shaping.fields != nil || shaping.expand != nil || finder.language != nil else {
            return .plain(of: finder.level)
        }
        let rendering = Rendering(of: finder.level, in: finder.language)
        let names: [ByteSlice] = shaping.expand?.split(at: ",", keepingEmpty: true) ?? []
        guard names.count <= 16 else { throw Refusal(.badQuery, "expand may name at most 16 references.") }
        for name in names { try rendering.expand(name, finder: finder) }
        if let fields = shaping.fields { try rendering.keep(finder.names(in: fields[...]), finder: finder) }
        return rendering
    }

    private static func language(_ tag: Bytes) throws -> Language {
        if let language = Language(tag: tag) { return language }
        throw Refusal(
            .badQuery,
            "translate takes one language tag, such as de, pt-BR or zh-Hant, and not \(JSON(utf8: tag[...]).brief). "
                + "A field called translate is reached as translate__eq.")
    }

    /// Says whether the parameter may be repeated.
    private func take(_ name: Bytes, _ value: Bytes, finder: FieldFinder) throws -> Bool {
        let word: String = name.text
        switch word {
        case "fields": shaping.fields = value
        case "expand": shaping.expand = value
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
        case "q":
            conditions.search = value.isEmpty ? nil : Search(for: value[...], at: finder.level, in: finder.language)
        // These are read once all the parameters are known.
        case "sort", "group-by", "aggregate", "translate", "suggest", "near", "within": break
        default:
            guard conditions.filters.count + conditions.alternatives.count < 32 else {
                throw Refusal(.badQuery, "A query may have at most 32 filters.")
            }
            guard word != "or" else {
                conditions.alternatives.append(try Filter.alternative(value[...], finder: finder))
                return true
            }
            let filter = try Filter.named(name[...], value[...], finder: finder)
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

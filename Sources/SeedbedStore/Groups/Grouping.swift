import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What `group-by` and `aggregate` ask for.
package struct Grouping {
    struct Key {
        /// As the query spelt it.
        let name: JSON
        let field: QueryField

        var values: FieldValues { field.values }
    }

    struct Aggregate {
        enum Function: String, CaseIterable { case sum, avg, min, max }

        let function: Function
        let name: JSON
        let values: FieldValues

        /// Just that of `values`.
        let terms: [SortTerm]

        var adds: Bool { function == .sum || function == .avg }
    }

    let keys: [Key]
    let aggregates: [Aggregate]
    /// Whether each record has one value for each key.
    let hasSingleKeys: Bool

    /// For the order of the keys, which is that of their language.
    let keyTerms: [SortTerm]

    var columnSources: [ColumnSource] { (keys.map(\.values) + aggregates.map(\.values)).map(ColumnSource.field) }

    /// The paths of the values in each group, in order.
    package var paths: [[JSON]] {
        keys.map { ["key", $0.name] } + [["count"]] + aggregates.map { [JSON($0.function.rawValue), $0.name] }
    }

    init(by keyList: ByteSlice?, aggregates aggregateList: ByteSlice?, finder: FieldFinder) throws {
        let names: [ByteSlice] = try keyList.map { Self.distinct(try finder.names(in: $0, limit: 8)) } ?? []
        keys = try names.map { Key(name: JSON(utf8: $0), field: try Self.field(named: $0, finder: finder).field) }
        keyTerms = keys.map { key in
            guard key.field.types.contains(.text), !key.values.term.readsNumerals else { return key.values.term }
            return key.values.reading(.words, in: finder.language).term
        }
        hasSingleKeys = keys.allSatisfy(\.values.isSingle)
        let items: [ByteSlice] = aggregateList?.split(at: ",", keepingEmpty: true) ?? []
        guard items.count <= 16 else { throw Refusal(.badQuery, "aggregate may name at most 16 fields.") }
        aggregates = try Self.distinct(items).map { try Self.aggregate($0, finder: finder) }
        try refuseMixingElements()
    }

    /// A group has whole records. With `group-by=items.name&aggregate=sum:items.quantity`, each name would get the
    /// quantities of all the items beside it, which looks right and is not what was meant.
    private func refuseMixingElements() throws {
        func start(of values: FieldValues) -> JSON? { (values.children + values.term.path).first }
        let all: [(name: JSON, values: FieldValues)] =
            keys.map { ($0.name, $0.values) } + aggregates.map { ($0.name, $0.values) }
        for (index, key) in keys.enumerated() where key.field.isAlwaysPlural {
            let others = all.enumerated().filter { $0.offset != index }.map(\.element)
            guard
                let other = others.first(where: { !$0.values.isSingle && start(of: $0.values) == start(of: key.values) }
                )
            else { continue }
            throw Refusal(
                .badQuery,
                "\(key.name.brief) and \(other.name.brief) are in the same list, and groups are of whole records, not of "
                    + "their elements. Make those a collection, or group one record's children at their own route.")
        }
    }

    private static func distinct(_ names: [ByteSlice]) -> [ByteSlice] {
        names.reduce(into: []) { all, name in if !all.contains(name) { all.append(name) } }
    }

    /// An array stands for its elements.
    private static func field(named name: ByteSlice, finder: FieldFinder) throws -> (field: QueryField, kind: TextKind)
    {
        guard !name.isEmpty else { throw Refusal(.badQuery, "A field's name is missing in group-by or aggregate.") }
        guard var field = finder.find(name, guessing: true)?.flattened else { throw finder.unknown(name) }
        let kind: TextKind = try finder.textKind(of: field.values, types: field.types)
        field.values = field.values.reading(kind)
        return (field, kind)
    }

    private static func aggregate(_ item: ByteSlice, finder: FieldFinder) throws -> Aggregate {
        let word: ByteSlice = item.prefix { $0 != ":" }
        guard word.count < item.count, let function = Aggregate.Function(rawValue: word.text) else {
            let advice: String = word.text == "count" ? "Every group has its count." : "Write it as in sum:price."
            throw Refusal(
                .badQuery,
                "aggregate takes sum, avg, min or max, a colon and a field, and not \(JSON(utf8: item).brief). \(advice) "
                    + "A field called aggregate is reached as aggregate__eq.")
        }
        let name: ByteSlice = item.dropFirst(word.count + 1)
        let (field, kind) = try field(named: name, finder: finder)
        let types: Types = field.types
        let comparesText: Bool = (function == .min || function == .max) && types.contains(.text)
        let values: FieldValues = field.values.reading(kind, in: comparesText ? finder.language : nil)
        let aggregate = Aggregate(function: function, name: JSON(utf8: name), values: values, terms: [values.term])
        if aggregate.adds, types.isDisjoint(with: .number), kind != .numerals, !finder.hasNoRecords {
            throw Refusal(
                .badQuery,
                "\(aggregate.name.brief) holds \(types.phrase), and \(function) needs numbers or mostly numerals.")
        }
        guard !types.isDisjoint(with: [.number, .string, .boolean]) else {
            throw Refusal(
                .badQuery,
                "\(aggregate.name.brief) holds \(types.phrase), and \(function) needs plain values. Name one of its fields."
            )
        }
        guard kind != .unorderedDates else {
            throw Refusal(.badQuery, "\(aggregate.name.brief) \(TextKind.datesAdvice)")
        }
        return aggregate
    }
}

import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What `group-by` and `aggregate` ask for.
package struct Grouping {
    struct Key {
        /// As the query spelt it.
        let name: JSON
        let values: FieldValues
    }

    struct Aggregate {
        enum Function: String, CaseIterable { case sum, avg, min, max }

        let function: Function
        let name: JSON
        let values: FieldValues

        var adds: Bool { function == .sum || function == .avg }

        /// The text of a value as a number, if it counts as one.
        @inline(__always) func number(in value: JSONView) -> ByteView? {
            let isNumeral: Bool = value.kind == .string && values.term.readsNumerals && value.unquoted.isNumeral
            return value.kind == .number || isNumeral ? value.unquoted : nil
        }
    }

    let keys: [Key]
    let aggregates: [Aggregate]

    var columnFields: [FieldValues] { keys.map(\.values) + aggregates.map(\.values) }

    /// The paths of the values in each group, in order.
    package var paths: [[JSON]] {
        keys.map { ["key", $0.name] } + [["count"]] + aggregates.map { [JSON($0.function.rawValue), $0.name] }
    }

    init(by keyList: ByteSlice?, aggregates aggregateList: ByteSlice?, finder: FieldFinder) throws {
        let names: [ByteSlice] = try keyList.map { try finder.names(in: $0, limit: 8) } ?? []
        keys = try Self.distinct(names).map { name in
            Key(name: JSON(utf8: name), values: try Self.values(named: name, finder: finder).values)
        }
        let items: [ByteSlice] = aggregateList?.split(at: ",", keepingEmpty: true) ?? []
        guard items.count <= 16 else { throw Refusal(.badQuery, "aggregate may name at most 16 fields.") }
        aggregates = try Self.distinct(items).map { try Self.aggregate($0, finder: finder) }
    }

    private static func distinct(_ names: [ByteSlice]) -> [ByteSlice] {
        names.reduce(into: []) { all, name in if !all.contains(name) { all.append(name) } }
    }

    /// A field that holds only arrays stands for their elements.
    private static func values(
        named name: ByteSlice, finder: FieldFinder
    ) throws -> (values: FieldValues, types: Types, kind: TextKind) {
        guard let field = finder.find(name, guessing: true) else { throw finder.unknown(name) }
        let isList: Bool = field.types.subtracting(.null) == .array
        let values: FieldValues = isList ? field.values.elements : field.values
        let types: Types = isList ? field.elementTypes : field.types
        let kind: TextKind = try finder.textKind(of: values, types: types)
        return (values.reading(kind), types, kind)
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
        let (values, types, kind) = try values(named: name, finder: finder)
        let aggregate = Aggregate(function: function, name: JSON(utf8: name), values: values)
        if aggregate.adds, types.isDisjoint(with: .number), kind != .numerals, !finder.hasNoRecords {
            throw Refusal(.badQuery, "\(aggregate.name.brief) holds \(types.phrase), and \(function) needs numbers.")
        }
        guard !types.isDisjoint(with: [.number, .string, .boolean]) else {
            throw Refusal(.badQuery, "\(aggregate.name.brief) holds \(types.phrase). Name one of its fields.")
        }
        guard kind != .unorderedDates else {
            throw Refusal(.badQuery, "\(aggregate.name.brief) \(TextKind.datesAdvice)")
        }
        return aggregate
    }
}

import Foundation
import SeedbedJSON
import TestSupport

/// A plain implementation of queries over an array of records, which shares nothing with the server but `JSON`.
struct QueryModel {
    struct Test {
        let field: String
        let operation: String
        let values: [JSON]

        var parameter: String {
            let text = operation == "in" ? JSON(elements: values).description : values[0].utf8.text
            return "\(field)__\(operation)=\(text)"
        }
    }

    var tests: [Test] = []
    var alternatives: [Test] = []
    var search: String?
    var sort: [String] = []
    var groupBy: [String] = []
    var aggregates: [String] = []

    var isGrouped: Bool { !groupBy.isEmpty || !aggregates.isEmpty }

    var text: String {
        let lists = [("sort", sort), ("group-by", groupBy), ("aggregate", aggregates)].filter { !$1.isEmpty }
        let parameters =
            tests.map(\.parameter) + alternatives.map { "or=\($0.parameter)" } + (search.map { ["q=\($0)"] } ?? [])
            + lists.map { "\($0)=\($1.joined(separator: ","))" }
        let plain = CharacterSet(charactersIn: "abcdefghijklmnopqrstuvwxyz0123456789=_-.")
        return parameters.compactMap { $0.addingPercentEncoding(withAllowedCharacters: plain) }.joined(separator: "&")
    }

    /// The ids of the matches in order, or a line for each group.
    func answer(among records: [JSON]) -> [String] {
        let matches = records.filter { record in
            tests.allSatisfy { Self.holds($0, in: record) }
                && (alternatives.isEmpty || alternatives.contains { Self.holds($0, in: record) })
                && search.map { text in Self.strings(in: record).contains { $0.folded.contains(text.folded) } } ?? true
        }
        guard !isGrouped else { return groups(of: matches) }
        let fields = sort.map { String($0.trimmingPrefix("-")) }
        let ranked = matches.map { record in (record, fields.map { Rank(Self.values(at: $0, in: record)[0], of: $0) }) }
        let sorted = ranked.sorted { left, right in
            guard let place = sort.indices.first(where: { left.1[$0] != right.1[$0] }) else { return false }
            let isReversed = sort[place].hasPrefix("-") && left.1[place] != .null && right.1[place] != .null
            return (left.1[place] < right.1[place]) != isReversed
        }
        return sorted.map { $0.0["id"]?.description ?? "" }
    }

    /// The same for the server's answer.
    func lines(of answer: JSON) -> [String] {
        guard isGrouped else { return answer.column("id") }
        return answer.elements.map { group in
            let keys = groupBy.map { Self.exact(group["key"]?[JSON($0)] ?? "missing") }
            let figures = aggregates.map { item in
                let (function, field) = item.halves
                return Self.describe(Rank(group[JSON(function)]?[JSON(field)] ?? "missing", of: field))
            }
            return (keys + ["\(group["count"] ?? .null)"] + figures).joined(separator: " ")
        }
    }

    private func groups(of records: [JSON]) -> [String] {
        var members: [[String]: (ranks: [Rank], records: [JSON])] = groupBy.isEmpty ? [[]: ([], [])] : [:]
        for record in records {
            var combinations: [[JSON]] = [[]]
            for field in groupBy {
                let values = Self.values(at: field, in: record).flatMap { field == "tags" ? Array($0.elements) : [$0] }
                let distinct = Dictionary(values.map { (Self.exact($0), $0) }) { first, _ in first }.values
                combinations = combinations.flatMap { earlier in distinct.map { earlier + [$0] } }
            }
            for keys in combinations {
                members[keys.map(Self.exact), default: (zip(keys, groupBy).map(Rank.init), [])].records.append(record)
            }
        }
        let sorted = members.sorted { left, right in
            guard left.value.records.count == right.value.records.count else {
                return left.value.records.count > right.value.records.count
            }
            guard left.value.ranks == right.value.ranks else {
                return left.value.ranks.lexicographicallyPrecedes(right.value.ranks)
            }
            return left.key.joined().utf8.lexicographicallyPrecedes(right.key.joined().utf8)
        }
        return sorted.map { keys, group in
            (keys + ["\(group.records.count)"] + aggregates.map { Self.figure($0, of: group.records) }).joined(
                separator: " ")
        }
    }

    private static func figure(_ item: String, of records: [JSON]) -> String {
        let (function, field) = item.halves
        let ranks = records.flatMap { values(at: field, in: $0) }.map { Rank($0, of: field) }.filter { $0 != .null }
        let numbers = ranks.compactMap { if case .number(let number) = $0 { number } else { nil } }
        let figure: Rank? =
            switch function {
            case "sum": .number(numbers.reduce(0, +))
            case "avg": numbers.isEmpty ? nil : .number(numbers.reduce(0, +) / Double(numbers.count))
            case "min": ranks.min()
            default: ranks.max()
            }
        return describe(figure ?? .null)
    }

    /// All numbers in the records are quarters, which a `Double` adds exactly.
    private enum Rank: Comparable {
        case boolean(Int)
        case number(Double)
        case text(String)
        case null

        init(_ value: JSON, of field: String) {
            self =
                switch value.kind {
                case .boolean: .boolean(value.boolean == true ? 1 : 0)
                case .number: .number(Double(value.description) ?? .nan)
                case .string where field.hasSuffix("price"):
                    Double(value.utf8.text).map(Rank.number) ?? .text(value.utf8.text)
                case .string: .text(value.utf8.text.folded)
                default: .null
                }
        }

        func hasType(of other: Rank) -> Bool { "\(self)".prefix(3) == "\(other)".prefix(3) }
    }

    private static func describe(_ rank: Rank) -> String { "\(rank)" }

    private static func exact(_ value: JSON) -> String {
        value.kind == .number ? "\(Double(value.description) ?? .nan)" : value.description
    }

    private static func holds(_ test: Test, in record: JSON) -> Bool {
        let given = test.values[0]
        let whole = values(at: test.field, in: record)
        let isOnElements = test.field == "tags" && test.operation != "contains"
        return (isOnElements ? Array(whole[0].elements) : whole).contains { value in
            let (rank, bound) = (Rank(value, of: test.field), Rank(given, of: test.field))
            return switch test.operation {
            case "eq", "in": test.values.map(exact).contains(exact(value))
            case "ne": exact(value) != exact(given)
            case "null": (value.kind == .null) == given.boolean
            case "lt": rank < bound && rank.hasType(of: bound)
            case "gte": rank >= bound && rank.hasType(of: bound)
            case "startswith": value.string?.folded.hasPrefix(given.utf8.text.folded) == true
            default: value.string?.folded.contains(given.utf8.text.folded) ?? value.elements.contains(given)
            }
        }
    }

    static func values(at field: String, in value: JSON) -> [JSON] {
        guard !field.isEmpty else { return [value] }
        guard value.kind != .array else { return value.elements.flatMap { values(at: field, in: $0) } }
        let key = field.prefix { $0 != "." }
        return values(at: String(field.dropFirst(key.count + 1)), in: value[JSON(String(key))] ?? .null)
    }

    private static func strings(in value: JSON) -> [String] {
        value.string.map { [$0] } ?? (Array(value.elements) + value.members.map(\.value)).flatMap(strings)
    }
}

extension String {
    /// Right for the few letters that the records have.
    fileprivate var folded: String {
        String(decoding: Array(lowercased().utf8).replacing("é".utf8, with: "e".utf8), as: UTF8.self)
    }

    fileprivate var halves: (String, String) { (String(prefix(3)), String(dropFirst(4))) }
}

// Random records and queries.
extension QueryModel {
    static let manifest =
        #"{"additionalProperties":true,"fields":{"rank":{"type":"integer","indexed":true}},"children":{"parts":{}}}"#

    private static let single = ["id", "rank", "n", "x", "word", "mixed", "price", "at.city"]
    private static let plural = ["crew.name", "crew.age", "parts.size", "parts.price"]

    static func record(id: Int, using random: inout SeededRandom) -> JSON {
        func some(_ field: String) -> JSON? {
            random.chance(oneIn: 12) ? (random.chance(oneIn: 2) ? .null : nil) : value(for: field, using: &random)
        }
        func several(_ make: (Int) -> JSON) -> JSON { JSON(elements: (0..<random.number(below: 3)).map(make)) }
        return [
            "id": JSON(id), "rank": value(for: "rank", using: &random), "n": some("n"), "x": some("x"),
            "word": some("word"),
            "mixed": some("mixed"), "price": some("price"), "at": id % 9 == 0 ? nil : ["city": some("at.city")],
            "tags": several { _ in value(for: "tags", using: &random) },
            "crew": id % 11 == 0 ? nil : several { _ in ["name": some("crew.name"), "age": some("crew.age")] },
            "parts": several { ["id": JSON($0 + 1), "size": some("parts.size"), "price": some("price")] },
        ]
    }

    init(using random: inout SeededRandom) {
        func tests(upTo count: Int) -> [Test] {
            (0..<random.number(below: count + 1)).map { _ in Self.test(using: &random) }
        }
        func fields(_ choices: [String], upTo count: Int) -> [String] {
            Array(choices.shuffled(using: &random).prefix(random.number(below: count + 1)))
        }
        self.tests = tests(upTo: 2)
        if random.chance(oneIn: 4) { alternatives = tests(upTo: 3) }
        if random.chance(oneIn: 5) { search = Self.word(letters: 2, using: &random) }
        if random.chance(oneIn: 3) {
            groupBy = fields(Self.single + Self.plural + ["tags"], upTo: 2)
            aggregates = fields(
                ["sum:n", "avg:x", "sum:price", "min:word", "max:mixed", "max:price", "sum:parts.size"], upTo: 2)
            // Two fields of one list are refused.
            if groupBy.count == 2, groupBy[0].prefix(4) == groupBy[1].prefix(4) { groupBy.removeLast() }
            if groupBy.contains(where: { $0.hasPrefix("parts") }) { aggregates.removeAll { $0.contains("parts") } }
        } else {
            sort = fields(Self.single, upTo: 3).map { random.chance(oneIn: 2) ? "-\($0)" : $0 }
        }
    }

    private static func test(using random: inout SeededRandom) -> Test {
        let field = random.pick(single + plural + ["tags"])
        let values = (0..<3).map { _ in value(for: field, using: &random) }
        let forText = values[0].kind == .string && field != "mixed" ? ["contains", "startswith"] : []
        let operation =
            field == "tags" && random.chance(oneIn: 2)
            ? "contains"
            : field == "tags"
                ? random.pick(["eq", "in", "lt"]) : random.pick(["eq", "ne", "in", "null", "lt", "gte"] + forText)
        return switch operation {
        case "null": Test(field: field, operation: operation, values: [JSON(random.chance(oneIn: 2))])
        case "in": Test(field: field, operation: operation, values: values)
        default: Test(field: field, operation: operation, values: [values[0]])
        }
    }

    private static func value(for field: String, using random: inout SeededRandom) -> JSON {
        switch field {
        case "id", "rank": return JSON(random.number(below: 1500))
        case "n", "parts.size": return JSON(random.number(below: 300) - 20)
        case "x", "crew.age":
            return JSON(trusting: ArraySlice(random.pick(["1", "1.0", "2.25", "-0.5", "3e1", "30", "0"]).utf8))
        case "price", "parts.price": return JSON("\(random.number(below: 30))\(random.pick(["", ".5", ".50"]))")
        case "mixed": return value(for: random.pick(["n", "word", "flag"]), using: &random)
        case "flag": return JSON(random.chance(oneIn: 2))
        default: return JSON(word(letters: field == "word" ? 4 : 2, using: &random))
        }
    }

    private static func word(letters: Int, using random: inout SeededRandom) -> String {
        (0...random.number(below: letters)).map { _ in random.pick(["a", "A", "b", "é", "e", "z", "\"", ","]) }.joined()
    }
}

import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The figures so far for the records that share some key values.
struct Group {
    /// The state of one aggregate.
    struct Figure {
        var sum = ExactSum()
        /// The lowest or the highest value, with its `appendTotalKey`.
        var extreme: (value: JSON, key: Bytes)?

        /// Nulls, arrays and objects do not count, and in a sum only numbers do.
        mutating func add(_ value: JSONView, as aggregate: Grouping.Aggregate, scratch: inout Bytes) throws {
            guard !aggregate.adds else { return try aggregate.number(in: value).map { try sum.add($0) } ?? () }
            guard value.kind != .null, value.kind != .array, value.kind != .object else { return }
            scratch.removeAll(keepingCapacity: true)
            aggregate.values.term.appendTotalKey(of: value, to: &scratch)
            let order: Int? = extreme.map { scratch[...].compare($0.key[...]) }
            guard order.map({ aggregate.function == .min ? $0 < 0 : $0 > 0 }) ?? true else { return }
            extreme = (JSON(copying: value), Bytes(scratch[...]))
        }
    }

    private(set) var keyValues: [JSON]
    var count = 0
    /// One for each aggregate.
    var figures: [Figure]

    init(keyValues: [JSON], of grouping: Grouping) {
        self.keyValues = keyValues
        figures = grouping.aggregates.map { _ in Figure() }
    }

    /// Equal values can be spelt in several ways, as 1 and 1.0 are. The group shows the same one whichever came first.
    @inline(__always) mutating func note(spellings: [JSONView]) {
        for index in spellings.indices where keyValues[index].withView({ spellings[index].bytes.compare($0.bytes) }) < 0
        {
            keyValues[index] = JSON(copying: spellings[index])
        }
    }

    /// Bytes that sort as groups are listed: the most numerous first, and then by key. `identity` breaks ties.
    func position(identity: ByteView, in grouping: Grouping) -> Bytes {
        var position: Bytes = []
        position.append(bigEndian: Int.max - count)
        for (key, value) in zip(grouping.keys, keyValues) {
            value.withView { key.values.term.appendKey(of: $0, to: &position) }
        }
        position += identity
        return position
    }

    func json(for grouping: Grouping) -> JSON {
        var members: [JSON.Member] = [
            ("key", JSON(members: zip(grouping.keys, keyValues).map { ($0.name, $1) })), ("count", JSON(count)),
        ]
        for (aggregate, figure) in zip(grouping.aggregates, figures) {
            let value: JSON =
                switch aggregate.function {
                case .sum: figure.sum.total
                case .avg: figure.sum.average
                case .min, .max: figure.extreme?.value ?? .null
                }
            let (function, entry) = (JSON(aggregate.function.rawValue), JSON(members: [(aggregate.name, value)]))
            if let index = members.firstIndex(where: { $0.key == function }) {
                members[index].value = members[index].value.joined(with: entry)
            } else {
                members.append((function, entry))
            }
        }
        return JSON(members: members)
    }
}

// Its state as text, for when there are too many groups to keep in memory.
extension Group {
    init(stored: JSON, of grouping: Grouping) throws {
        self.init(keyValues: Array((stored["key"] ?? []).elements), of: grouping)
        try merge(stored: stored, of: grouping)
    }

    var stored: JSON {
        let states: [JSON] = figures.map { figure in
            [
                "value": figure.extreme?.value ?? (figure.sum.count > 0 ? figure.sum.total : .null),
                "count": JSON(figure.sum.count),
            ]
        }
        return ["key": JSON(elements: keyValues), "count": JSON(count), "figures": JSON(elements: states)]
    }

    mutating func merge(stored: JSON, of grouping: Grouping) throws {
        stored["key"]?.withView { note(spellings: Array($0.elements)) }
        count += stored["count"]?.integer ?? 0
        var scratch: Bytes = []
        for (index, state) in (stored["figures"] ?? []).elements.enumerated() {
            let numbers: Int = figures[index].sum.count + (state["count"]?.integer ?? 0)
            try state["value"]?.withView {
                try figures[index].add($0, as: grouping.aggregates[index], scratch: &scratch)
            }
            figures[index].sum.count = numbers
        }
    }
}

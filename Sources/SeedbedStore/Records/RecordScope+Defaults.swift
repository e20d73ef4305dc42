import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension RecordScope {
    /// The members that `body` lacks and that have defaults. Those that `earlier` has keep its values.
    /// `highest` finds the greatest value of a field among the siblings, for callers who know without asking the store.
    package func defaults(
        for body: JSON, earlier: JSON? = nil, isSeed: Bool, highest: ((Field) -> Int?)? = nil
    ) throws -> [JSON.Member] {
        try level.filledFields.compactMap { field in
            guard body[field.key] == nil, let fill = isSeed ? field.seedFill : field.fill else { return nil }
            if let kept = earlier?[field.key] { return (field.key, kept) }
            switch fill {
            case .value(let value): return (field.key, value)
            case .now(let offset): return (field.key, JSON(Timestamp(seconds: transaction.now.seconds + offset).text))
            case .last:
                let found: Int? = if let highest { highest(field) } else { try highestValue(of: field) }
                // At the maximum it ties, and ties go by creation, so it still comes last.
                let next: Int = found.map { $0 < .max ? $0 + 1 : $0 } ?? 0
                return (field.key, JSON(max(min(next, field.maximum?.integer ?? .max), field.minimum?.integer ?? .min)))
            }
        }
    }

    private func highestValue(of field: Field) throws -> Int? {
        var highest: JSON?
        let numbers = KeyRange(high: [Number.tags.upperBound + 1])
        _ = try StoredIndex([level.term([field.key])], of: self)?.walk(over: numbers, backwards: true) {
            highest = $0.body[field.key].map(JSON.init(copying:))
            return false
        }
        return highest?.roundedUp
    }
}

extension JSON {
    package var roundedUp: Int? { integer ?? Double(description).flatMap { Int(exactly: $0.rounded(.up)) } }
}

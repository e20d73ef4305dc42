import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Proposes what is to identify one level's records: an id field, or else a `match`.
struct IdentityProposal {
    /// Visits each record with a number that its siblings share.
    typealias Records = ((Int, JSON) throws -> Void) throws -> Void

    /// Ends a reading early.
    private struct Unfit: Error {}

    let records: Records
    let shape: InferredShape

    func idKey() throws -> JSON {
        guard shape["id"] != nil else {
            return try shape.keys.first { try IDInference.soundsLikeID($0) && canBeID($0, mayBeMissing: false) } ?? "id"
        }
        guard try !canBeID("id", mayBeMissing: true) else { return "id" }
        // The field of that name cannot be the id, so the server is to number the records under another.
        var name = "_id"
        while shape[JSON(name)] != nil { name = "_" + name }
        return JSON(name)
    }

    /// The fewest fields that tell siblings apart. Names and short text come first: a number may be distinct by chance,
    /// and a long text is the likeliest to be corrected.
    func match(longTextPaths: Set<[JSON]>, warn: (String) -> Void) throws -> [JSON]? {
        let usable: [JSON] = shape.keys.filter { shape[$0]?.types.isSubset(of: [.string, .integer]) == true }
        let names: [JSON] = usable.filter(IDInference.soundsLikeIDOrName)
        let rest: [JSON] = usable.filter { !names.contains($0) }
        let numbers: [JSON] = rest.filter { shape[$0]?.types == .integer }
        let longTexts: [JSON] = rest.filter { longTextPaths.contains([$0]) }
        let texts = Array((names + rest.filter { !numbers.contains($0) && !longTexts.contains($0) }).prefix(4))
        let others = Array((numbers + longTexts).prefix(3))
        let all: [JSON] = texts + others

        func pairs(of keys: [JSON]) -> [[JSON]] {
            keys.indices.flatMap { later in keys[..<later].map { [$0, keys[later]] } }
        }
        let ofTexts: [[JSON]] = texts.map { [$0] } + pairs(of: texts)
        let withOthers: [[JSON]] = others.map { [$0] } + pairs(of: all).filter { !ofTexts.contains($0) }
        let longer: [[JSON]] = all.indices.dropFirst(2).map { Array(all[...$0]) }
        if let found = try (ofTexts + withOthers + longer).first(where: tellSiblingsApart) { return found }
        warn(
            "no fields tell all its records apart, so some will share a match. Give them ids, so that a changed one keeps its edits."
        )
        return all.isEmpty ? nil : all
    }

    private func canBeID(_ key: JSON, mayBeMissing: Bool) throws -> Bool {
        try areDistinct { record in
            let value: JSON? = record[key]
            guard value?.withView({ RecordValidator.objection(toID: $0.unwrappedID) == nil }) ?? mayBeMissing else {
                throw Unfit()
            }
            return value?.utf8
        }
    }

    private func tellSiblingsApart(_ keys: [JSON]) throws -> Bool {
        try areDistinct { record in
            let values: [JSON] = keys.compactMap { record[$0] }
            guard values.count == keys.count else { throw Unfit() }
            return JSON(elements: values).bytes
        }
    }

    /// Whether no two siblings have the same value, and none is `Unfit`. Those with no value do not count.
    private func areDistinct(by value: (JSON) throws -> ByteSlice?) throws -> Bool {
        var seen = DistinctValues()
        do {
            try records { parent, record in
                if let bytes = try value(record) { seen.add(ByteKey(bytes).hashValue &+ parent.hashValue) }
                if seen.hasRepeat { throw Unfit() }
            }
        } catch is Unfit {
            return false
        }
        return seen.areDistinct()
    }
}

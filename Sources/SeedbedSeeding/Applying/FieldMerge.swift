import SeedbedJSON

/// The three-way merge of one record's fields.
struct FieldMerge {
    /// The edited record, with each field that the seed changed, unless that field was edited too.
    let merged: JSON
    /// The fields that the seed and the edit changed in different ways. They stay as edited.
    let conflicts: [JSON]

    init(edited: JSON, oldSeed: JSON, newSeed: JSON) {
        func same(_ left: JSON?, _ right: JSON?) -> Bool { left?.means(right) ?? (right == nil) }
        let own: [JSON: JSON] = edited.dictionary
        let old: [JSON: JSON] = oldSeed.dictionary
        let new: [JSON: JSON] = newSeed.dictionary
        var members: [JSON.Member] = []
        var conflicts: [JSON] = []
        for key in edited.keys(followedByThoseOf: newSeed) {
            let seedChanged: Bool = !same(old[key], new[key])
            let isEdited: Bool = !same(own[key], old[key])
            if seedChanged, isEdited, !same(own[key], new[key]) { conflicts.append(key) }
            if let value = seedChanged && !isEdited ? new[key] : own[key] { members.append((key, value)) }
        }
        merged = JSON(members: members)
        self.conflicts = conflicts
    }
}

extension JSON {
    /// Says in a few words how this object differs from a `later` one.
    func changes(to later: JSON) -> String {
        let before: [JSON: JSON] = dictionary
        let after: [JSON: JSON] = later.dictionary
        let changes: [String] = keys(followedByThoseOf: later).filter { before[$0] != after[$0] }.prefix(5).map {
            "\($0) from \(before[$0]?.brief ?? "nothing") to \(after[$0]?.brief ?? "nothing")"
        }
        return changes.isEmpty ? "the order of its keys" : changes.joined(separator: ", ")
    }

    /// Each key of the two objects, once.
    fileprivate func keys(followedByThoseOf other: JSON) -> [JSON] {
        var seen: Set<JSON> = []
        return (members.map(\.key) + other.members.map(\.key)).filter { seen.insert($0).inserted }
    }
}

import SeedbedBase
import SeedbedJSON

/// What was seen of one level's ids. Each set of types has `.integer`, `.string`, both or neither.
package struct IDShape: Sendable, Equatable {
    /// Of the seeds, whether they brought them or were numbered.
    package private(set) var seeded: Types = []
    /// Of the records that did not come straight from the seeds.
    package private(set) var others: Types = []
    /// Whether any seed brought an id.
    package private(set) var hasOwnIDs = false
    /// Whether one of those is a whole number, as a number or as text. The next release may then go on counting.
    package private(set) var hasOwnNumbers = false

    package init() {}

    /// `id` is nil for a seed that is to be numbered.
    @inline(__always) package mutating func observe(seedID id: JSONView?) {
        seeded.formUnion(id?.kind == .string ? .string : .integer)
        guard let id, !hasOwnNumbers else { return }
        hasOwnIDs = true
        hasOwnNumbers = id.unquoted.decimal != nil
    }

    package mutating func observe(other type: Types) { others.formUnion(type) }

    init(stored: JSON) {
        seeded = Types(rawValue: stored["seeded"]?.integer ?? 0)
        others = Types(rawValue: stored["others"]?.integer ?? 0)
        hasOwnIDs = stored["own"]?.boolean == true
        hasOwnNumbers = stored["ownNumbers"]?.boolean == true
    }

    var stored: JSON {
        [
            "seeded": JSON(seeded.rawValue), "others": JSON(others.rawValue), "own": JSON(hasOwnIDs),
            "ownNumbers": JSON(hasOwnNumbers),
        ]
    }
}

extension Types {
    package static var anyID: Types { [.integer, .string] }

    package init(ofID id: JSON) { self = id.kind == .string ? .string : .integer }
}

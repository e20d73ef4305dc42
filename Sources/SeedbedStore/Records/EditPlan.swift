import SeedbedJSON
import SeedbedSchema

/// What a client's write is to store. An `EditPlanner` works it out, and an `Editor` carries it out.
package struct EditPlan {
    enum Change {
        case create([CheckedRecord], isArray: Bool)
        case replace(Replacement)
        /// For records of which some exist.
        case createOrReplace([ListReplacement.Item], isArray: Bool)
    }

    struct Replacement {
        let row: Row
        /// Nil if it means the same as the stored one.
        let newBody: JSON?
        /// Whether it needs defaults that it never had. They are not planned, since they may depend on its siblings.
        let lacksDefaults: Bool
        /// One for each child level; nil where the children stay as they are.
        let children: [ListReplacement?]
    }

    struct ListReplacement {
        struct Item {
            /// Its place in the array that was sent.
            let index: Int
            let id: JSON?
            let action: Action
        }

        enum Action {
            case create(CheckedRecord)
            case replace(Replacement)
        }

        let removedKeys: [Int]
        let items: [Item]
    }

    let change: Change
    /// The collection's shapes, if the write has added to them.
    let learnedShapes: [InferredShape]?

    /// Whether the write was an array of records, and not one record.
    package var isArray: Bool {
        switch change {
        case .create(_, let isArray), .createOrReplace(_, let isArray): isArray
        case .replace: false
        }
    }

    /// Whether any of the records that were sent is new.
    package var creates: Bool {
        switch change {
        case .create: true
        case .replace: false
        case .createOrReplace(let items, _): items.contains { if case .create = $0.action { true } else { false } }
        }
    }
}

import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

// A store's sort keys hold folded text. Where that was folded by earlier rules, the first write makes the keys anew. A
// pre-built store is never written, and so has to be read with the keys that it has.
extension Table {
    /// Gives rows the keys that they would get now. Only text beyond ASCII can have had others.
    func renewKeys(in database: any Database) throws {
        for number in keyColumns.indices {
            try updateKeyColumn(number, in: database) { row, stored in
                !row.body.bytes.withView(\.isASCII) && level.indexes[number].key(of: row.body) != stored
            }
        }
    }
}

extension RecordScope {
    /// The orders whose indexes agree with today's keys.
    var usableIndexes: [[SortTerm]] {
        guard !transaction.catalog.hasCurrentKeys else { return level.indexes }
        let fields: KnownFields = fields
        return level.indexes.filter { terms in
            terms.allSatisfy { term in
                let types: Types = term.path == level.idPath ? storedIDTypes : fields[path: term.path]?.types ?? .any
                return !types.contains(.text)
            }
        }
    }

    /// The key that the store has for an id.
    func storedKey(ofID id: JSON) -> Bytes {
        guard !transaction.catalog.hasCurrentKeys, id.kind == .string, !id.bytes.withView(\.isASCII) else {
            return level.idTerm.key(of: id)
        }
        // As version 1.0.0 made it.
        let plain: [Unicode.Scalar: Unicode.Scalar] = [
            "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "’": "'", "\0": "\u{1}",
        ]
        let folded: Bytes = id.utf8.text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil)
            .unicodeScalars.flatMap { (plain[$0] ?? $0).utf8 }
        let spelling = Bytes(id.bytes.dropFirst().dropLast())
        return SortTerm.textRange.lowest + folded + [0] + (folded == spelling ? [] : spelling) + [0]
    }

    /// Ids that rise with the keys are all integers.
    private var storedIDTypes: Types { (try? totals.lastID < .max) == true ? .integer : .anyID }
}

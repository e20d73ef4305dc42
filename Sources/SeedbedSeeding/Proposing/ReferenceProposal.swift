import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Proposes a reference for a field that is named after a collection, and holds nothing but its ids.
struct ReferenceProposal {
    private static let suffixes: [String] = ["ids", "id", "codes", "code", ""]

    /// Each collection, with the field that is to hold its ids.
    let collections: [(seed: Seed, idKey: JSON)]

    /// The collection's name.
    func target(of key: JSON, in records: IdentityProposal.Records) throws -> String? {
        let word: String = Self.letters(in: key.utf8.text)
        let stems: [String] = Self.suffixes.filter(word.hasSuffix).map { String(word.dropLast($0.count)) }
        let names: [String] = stems.flatMap {
            [$0, $0 + "s", $0 + "es", $0.dropLast() + "ies", $0 == "person" ? "people" : $0]
        }
        guard let (seed, idKey) = collections.first(where: { names.contains(Self.letters(in: $0.seed.name)) }) else {
            return nil
        }

        // Only hashes are kept, since there may be millions.
        var ids: Set<Int> = []
        try seed.source?.scan { record, _ in record.withView { if let id = $0[idKey] { ids.insert(Self.hash(of: id)) } }
        }
        var (found, missing) = (0, 0)
        try records { _, record in
            record.withView { record in
                let value: JSONView = record[key] ?? .null
                // A number called "pages" is a count.
                if value.kind == .number, word == Self.letters(in: seed.name) { missing += 1 }
                for id in value.kind == .array ? Array(value.elements) : [value] where id.kind != .null {
                    if ids.contains(Self.hash(of: id)) { found += 1 } else { missing += 1 }
                }
            }
        }
        return found > 0 && missing == 0 ? seed.name : nil
    }

    private static func letters(in name: String) -> String { name.lowercased().filter(\.isLetter) }
    private static func hash(of id: JSONView) -> Int { id.unwrappedID.withUTF8(\.seededHash) }
}

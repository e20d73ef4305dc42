import SeedbedJSON
import SeedbedSchema
import SeedbedStore

// A collection that has been private opens only when a manifest says "private": false.
extension Seeds {
    /// The collections that the manifest opens. A manifest that is only remembered opens none, since a later one may
    /// have closed them again.
    package var openedNames: [String] {
        isManifestRecalled ? [] : collections.filter(\.access.isDeclaredPublic).map(\.name)
    }

    /// Keeps private what these stores have as private, also where the same records come under a new name.
    package mutating func keepPrivate(asIn catalogs: [Catalog], mayOpen: Bool = true) {
        let stored: [StoredCollection] = catalogs.flatMap(\.collections)
        let gone: [StoredCollection] = stored.filter { old in
            old.access.isPrivate && !collections.contains { $0.name == old.name }
        }
        let renamed: [Seed] = collections.filter { seed in
            gone.contains(where: seed.hasRecords) && !stored.contains { $0.name == seed.name }
        }
        keepPrivate(Set(catalogs.flatMap(\.privateNames) + renamed.map(\.name)), mayOpen: mayOpen)
    }

    /// Keeps these collections private. With `mayOpen`, those that the manifest marks as public are left out.
    package mutating func keepPrivate(_ names: Set<String>, mayOpen: Bool) {
        privateNames.formUnion(names.subtracting(mayOpen ? openedNames : []))
        privateNames.formUnion(collections.filter(\.access.isPrivate).map(\.name))
        for index in collections.indices
        where privateNames.contains(collections[index].name) && !collections[index].access.isPrivate {
            collections[index].access.isPrivate = true
            collections[index].access.isDeclaredPublic = false
            notes.append(#"\#(collections[index].name) stays private until its manifest says "private": false."#)
        }
    }
}

extension Seed {
    /// Whether a stored collection was seeded from the very same records. Any two files that hold `[]` are alike.
    package func hasRecords(of stored: StoredCollection) -> Bool {
        // A file's extent is in bytes, and any other source's in records.
        let isEmpty: Bool = (source?.extent ?? 0) < (files.isEmpty ? 1 : 8)
        return !isEmpty && source?.digest == stored.seedDigest
    }
}

extension [Catalog] {
    package var lastManifest: JSON? { compactMap(\.manifest).first }
}

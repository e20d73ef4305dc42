import SeedbedSchema
import SeedbedStore

// A collection that has been private opens only when a manifest says "private": false.
extension Seeds {
    /// Keeps these collections private, apart from those that the manifest opens, if it `mayOpen` any.
    mutating func keepPrivate(_ names: Set<String>, mayOpen: Bool = true) {
        let opened: [String] = mayOpen ? collections.filter(\.access.isDeclaredPublic).map(\.name) : []
        privateNames.formUnion(names.subtracting(opened))
        privateNames.formUnion(collections.filter(\.access.isPrivate).map(\.name))
        for index in collections.indices
        where privateNames.contains(collections[index].name) && !collections[index].access.isPrivate {
            collections[index].access.isPrivate = true
            collections[index].access.isDeclaredPublic = false
            notes.append(#"\#(collections[index].name) stays private until its manifest says "private": false."#)
        }
    }
}

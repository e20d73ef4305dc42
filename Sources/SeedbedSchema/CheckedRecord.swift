import SeedbedJSON

/// A record on its way in, checked and taken apart by level.
package struct CheckedRecord: Sendable {
    /// Its own members, with `[]` holding the place of each list of children.
    package var body: JSON
    package var id: JSON?
    /// A seed's `$key`.
    package var seedKey: JSON?
    /// For each child level, the children sent; nil where the key was left out.
    package var children: [[CheckedRecord]?] = []
    /// For a seed at a level that has children, a hash of it all.
    package var treeHash = 0
    /// Its index in the array that held it.
    package var index = 0

    package init(body: JSON, id: JSON? = nil, seedKey: JSON? = nil) {
        self.body = body
        self.id = id
        self.seedKey = seedKey
    }

    /// The kind of its id, if it has one. Unlike `id`, this costs no reference count.
    package var idKind: JSON.Kind? { id?.kind }
}

import SeedbedBase
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// The collections being served, and the store that each is in.
package struct ServedCollections: Sendable {
    package final class Entry: Sendable {
        package let name: String
        package let store: Store
        package let access: Access
        /// Its own and those of its children.
        package let levelNames: [Bytes]
        /// The collections that its references lead to.
        package let referencedNames: [String]

        init(_ schema: CollectionSchema, store: Store, access: Access) {
            name = schema.name
            levelNames = schema.root.flattened.map { Bytes($0.name.utf8) }
            referencedNames = schema.root.flattened.flatMap(\.references).map(\.collection)
            self.store = store
            self.access = access
        }
    }

    package let entries: [Entry]
    /// It may hold people's copies even if none of its collections is served.
    package let writable: Store?
    private let indexes: [ByteKey: Int]

    init(_ entries: [Entry], writable: Store?) {
        self.entries = entries
        self.writable = writable
        indexes = Dictionary(entries.enumerated().map { (ByteKey(ByteSlice($1.name.utf8)), $0) }) { first, _ in first }
    }

    /// A collection comes from the first store that has it: the pre-built one, the writable one, or the built one.
    init(_ stores: OpenStores, settings: StoreHost.Settings) throws {
        let inOrder: [Store] = [stores.prebuilt, stores.writable, stores.built].compactMap(\.self)
        let open: [(store: Store, catalog: Catalog)] = try inOrder.map { ($0, try $0.read(\.catalog)) }
        let supplied: [StoredCollection] = try stores.prebuilt?.read(\.catalog.collections) ?? []
        let named: [(name: String, access: Access)] =
            stores.seeds.served(beside: open.first(where: \.store.isRemote)?.catalog)
            + supplied.map { ($0.name, $0.access) }
        let privateNames: Set<String> = Set(named.filter(\.access.isPrivate).map(\.name))
            .union(open.filter(\.store.isWritable).flatMap(\.catalog.privateNames))
            .union(stores.seeds.privateNames).union(stores.privatePrebuiltNames)
        var seen: Set<String> = []
        let entries: [Entry] = named.compactMap { name, declared in
            guard seen.insert(name).inserted, let (store, catalog) = open.first(where: { $0.catalog[name] != nil }),
                let stored = catalog[name]
            else {
                return nil
            }
            var access: Access = declared
            access.isReadOnly = access.isReadOnly || settings.isReadOnly || !store.isWritable
            access.isPrivate = settings.isPrivate || privateNames.contains(name)
            access.isPersonal = access.isPersonal && store.isWritable
            return Entry(stored.schema, store: store, access: access)
        }
        self.init(entries, writable: stores.writable)
    }

    /// Those that an entry's references lead to, directly or through others.
    package func entries(reachedFrom start: Entry) -> [Entry] {
        var reached: [Entry] = []
        var names: [String] = start.referencedNames
        while let name = names.popLast() {
            guard let entry = self[ByteSlice(name.utf8)], !reached.contains(where: { $0 === entry }) else { continue }
            reached.append(entry)
            names += entry.referencedNames
        }
        return reached
    }

    package subscript(name: ByteSlice) -> Entry? { indexes[ByteKey(name)].map { entries[$0] } }
}

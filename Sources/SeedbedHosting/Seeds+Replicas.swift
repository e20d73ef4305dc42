import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

// During a rollout, replicas with old and new seeds run and restart side by side. The store remembers which came later.
extension Seeds {
    /// A hash of all that they say.
    var edition: String {
        let parts: [JSON] = collections.map {
            [JSON($0.name), $0.schema.text, $0.access.stored, JSON($0.source?.digest ?? "")]
        }
        return SHA256.of(JSON(elements: [JSON(version)] + parts).bytes).prefix(8).hex
    }

    /// Whether a replica that boots with these seeds must leave the store alone.
    func isSuperseded(as edition: String, in catalog: Catalog) -> Bool {
        guard !catalog.isBlank else { return false }
        let wereReplaced: Bool = catalog.editions.dropLast().contains(edition)
        // With no manifest of their own, nothing says that they are not older than the store's.
        return wereReplaced || version < catalog.manifestVersion || dataset != catalog.dataset || isManifestRecalled
    }

    /// What to serve. Where a name comes twice, the first counts, so what a remote store says comes before these seeds.
    func served(beside remote: Catalog?) -> [(name: String, access: Access)] {
        let own: [(name: String, access: Access)] = collections.map { ($0.name, $0.access) }
        guard let remote, !remote.served.isEmpty else { return own }
        let listed: [(name: String, access: Access)] = remote.served.compactMap { name in
            remote[name].map { (name, $0.access) } ?? own.first { $0.name == name }
        }
        // A collection that the store holds and no longer lists was taken away by an upgrade.
        return listed + own.filter { remote[$0.name] == nil || remote.served.contains($0.name) }
    }
}

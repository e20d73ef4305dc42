import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

// During a rollout, replicas with old and new seeds run and restart side by side. The store remembers which came later.
extension Seeds {
    var edition: String {
        let parts: [JSON] = collections.map {
            [JSON($0.name), $0.schema.text, $0.access.stored, JSON($0.source?.digest ?? "")]
        }
        return SHA256.of(JSON(elements: [JSON(version)] + parts).bytes).prefix(8).hex
    }

    /// Whether a replica that boots with these seeds must leave the store alone. With no manifest of its own, nothing
    /// says that its files are not older than the store's.
    func isSuperseded(as edition: String, in catalog: Catalog) -> Bool {
        !catalog.isBlank
            && (version < catalog.manifestVersion || catalog.editions.dropLast().contains(edition)
                || dataset != catalog.dataset || isManifestRecalled)
    }

    /// What to serve, the first mention of a name deciding how. A shared store's word comes before that of these seeds.
    func served(beside remote: Catalog?) -> [(name: String, access: Access)] {
        let own: [(name: String, access: Access)] = collections.map { ($0.name, $0.access) }
        guard let remote, !remote.served.isEmpty else { return own }
        return remote.served.compactMap { name in
            remote[name].map { (name, $0.access) } ?? own.first { $0.name == name }
        }
            + own.filter { remote[$0.name] == nil || remote.served.contains($0.name) }
    }
}

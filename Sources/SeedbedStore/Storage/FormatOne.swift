import SeedbedJSON

/// Reads the catalog of a store that version 1.0.0 made. Its records can be read as they are.
enum FormatOne {
    static func migrated(catalog: JSON) -> JSON {
        let collections: [JSON.Member] = Array((catalog["collections"] ?? [:]).members)
        let privateNames: [JSON] = collections.filter { $0.value[path: ["access", "private"]] == JSON(true) }.map(\.key)
        return
            catalog
            .setting("collections", to: JSON(members: collections.map { ($0, migrated(collection: $1)) }))
            .setting("private", to: JSON(elements: privateNames))
            .setting("manifest", to: hadManifest(catalog) ? .null : nil)
    }

    /// Format 1 kept no manifest, but without one there is no version, no setting and no schema beyond the id's name.
    private static func hadManifest(_ catalog: JSON) -> Bool {
        let served: [JSON] = Array((catalog["served"] ?? []).elements)
        return catalog["version"]?.integer ?? 0 > 0
            || (catalog["collections"] ?? [:]).members.contains { name, entry in
                let hasSetting: Bool = (entry["access"] ?? [:]).members.contains { $0.value != JSON(false) }
                let hasSchema: Bool = (entry["schema"] ?? [:]).members.contains { $0.key != "id" }
                return (served.isEmpty || served.contains(name)) && (hasSetting || hasSchema)
            }
    }

    private static func migrated(collection: JSON) -> JSON {
        let before: JSON = collection["schema"] ?? [:]
        let after: JSON = statingPrecision(in: before)
        return collection.setting("schema", to: after).setting(
            "schemaBeforeMigration", to: after == before ? nil : before)
    }

    /// In format 1, every declared timestamp was cut to whole seconds. `entry` is that of a level or a field.
    private static func statingPrecision(in entry: JSON) -> JSON {
        guard entry != "timestamp" else { return statingPrecision(in: ["type": entry]) }
        guard entry.kind == .object else { return entry }
        var result: JSON = entry.setting("items", to: entry["items"].map(statingPrecision))
        for key: JSON in ["fields", "children"] {
            guard let entries = entry[key] else { continue }
            result = result.setting(key, to: JSON(members: entries.members.map { ($0, statingPrecision(in: $1)) }))
        }
        let types: [JSON] = entry["type"].map { [$0] + $0.elements } ?? []
        let isTimestamp: Bool = types.contains("timestamp") && !types.contains("string") && !types.contains("any")
        return isTimestamp ? result.setting("precision", to: "second") : result
    }
}

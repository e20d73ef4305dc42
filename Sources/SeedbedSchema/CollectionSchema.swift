import SeedbedBase
import SeedbedJSON

/// A collection's schema. Stores keep its `text`, and read that as they would a manifest.
package struct CollectionSchema: Sendable {
    package let root: Level
    /// The manifest's entry, without what says where seeds come from and who may read them.
    package let text: JSON

    package var name: String { root.name }

    package init(name: String, text: JSON) throws {
        var reader = ManifestReader()
        self.init(root: reader.level(name: name, from: ManifestEntry(text, at: JSONPath())), text: text)
        if let violation = reader.violations.first {
            throw Failure("the stored schema of \(name) cannot be read: \(violation.path): \(violation.reason)")
        }
    }

    init(root: Level, text: JSON) {
        self.root = root
        self.text = text
    }

    /// The level of another schema that is under the same keys.
    package func counterpart(of level: Level, in other: CollectionSchema) -> Level? {
        root.keys(to: level).reduce(other.root as Level?) { outer, key in outer?.children.first { $0.key == key } }
    }

    /// Why a collection or a child level cannot have this name, if it cannot.
    package static func objection(toName name: String) -> String? {
        let bytes = Bytes(name.utf8)
        if bytes.first == "_" || name == "me" { return "the name \(JSON(name)) is kept for Seedbed's own routes." }
        let isUsable =
            bytes.count <= 200 && bytes.contains { $0 != "." } && !bytes.contains { $0.isControl || $0 == "/" }
        return isUsable ? nil : "the name \(JSON(name).brief) cannot be part of a URL."
    }
}

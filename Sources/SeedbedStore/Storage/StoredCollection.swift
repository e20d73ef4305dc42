import SeedbedJSON
import SeedbedSchema

/// What a store knows about one collection.
package struct StoredCollection: Sendable {
    package let schema: CollectionSchema
    /// One for each level.
    package var shapes: [InferredShape]
    package var access = Access()
    /// The manifest's overrides for filling a Core Data store.
    package var coreData: JSON?
    /// The schema as its manifest had it, if a migration has since spelt it out. That manifest is still current.
    package var schemaBeforeMigration: JSON?
    /// Of the seeds last applied; nil if it was never seeded.
    package var seedDigest: String?
    /// Whether the tables for people's own copies exist.
    var hasCopies = false
    let commonTable: Table
    let copies: Table

    package init(_ schema: CollectionSchema) {
        self.schema = schema
        shapes = schema.root.flattened.map { _ in InferredShape() }
        commonTable = Table(schema.root, holdsCopies: false)
        copies = Table(schema.root, holdsCopies: true)
    }

    package var name: String { schema.name }
    /// Those of all its levels, for the shared records and for people's copies.
    var tables: [Table] { commonTable.flattened + (hasCopies ? copies.flattened : []) }

    /// Whether a manifest that gives this schema asks for no change.
    package func has(_ declared: CollectionSchema) -> Bool {
        declared.text == schema.text || declared.text == schemaBeforeMigration
    }
}

import SeedbedJSON
import SeedbedSchema

/// What a store knows about one collection.
package struct StoredCollection: Sendable {
    /// The tables that held people's copies under one schema. A change of schema begins a new generation, and each copy
    /// moves on at its owner's next request, so that the change takes no longer for there being many people.
    struct Generation: Sendable {
        let schemaText: JSON
        /// Nil once no copy is left in it.
        var root: Table?
    }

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
    /// How its records were found in their file. Nil in format 1, and until its seeds are next seen.
    package var reading: JSON?
    /// The number of the change with which it was last reset, or 0.
    var lastReset = 0
    /// Whether the tables for people's own copies exist.
    package internal(set) var hasCopies = false
    /// Those before the one of `copies`, by their numbers.
    var earlierGenerations: [Generation]
    let commonTable: Table
    let copies: Table

    package init(_ schema: CollectionSchema) { self.init(schema, after: []) }

    init(_ schema: CollectionSchema, after generations: [Generation]) {
        self.schema = schema
        earlierGenerations = generations
        shapes = schema.root.flattened.map { _ in InferredShape() }
        commonTable = Table(schema.root, holdsCopies: false)
        copies = Table(schema.root, holdsCopies: true, generation: generations.count)
    }

    package var name: String { schema.name }
    var generation: Int { earlierGenerations.count }
    /// The current one last.
    var generations: [Generation] {
        earlierGenerations + (hasCopies ? [Generation(schemaText: schema.text, root: copies)] : [])
    }
    /// Those of all its levels, for the shared records and for people's copies.
    var tables: [Table] { ([commonTable] + generations.compactMap(\.root)).flatMap(\.flattened) }

    /// Whether a manifest that gives this schema asks for no change.
    package func has(_ declared: CollectionSchema) -> Bool {
        declared.text == schema.text || declared.text == schemaBeforeMigration
    }
}

// Its entry in the catalog.
extension StoredCollection {
    init(name: String, stored entry: JSON) throws {
        let generations: [Generation] = try (entry["generations"] ?? []).elements.enumerated().map { number, stored in
            let text: JSON = stored["schema"] ?? [:]
            guard stored["inUse"]?.boolean == true else { return Generation(schemaText: text) }
            let root: Level = try CollectionSchema(name: name, text: text).root
            return Generation(schemaText: text, root: Table(root, holdsCopies: true, generation: number))
        }
        self.init(try CollectionSchema(name: name, text: entry["schema"] ?? [:]), after: generations)
        let storedShapes: [InferredShape] = (entry["shapes"] ?? []).elements.map(InferredShape.init(stored:))
        if storedShapes.count == shapes.count { shapes = storedShapes }
        access = Access(stored: entry["access"] ?? [:])
        coreData = entry["coreData"]
        schemaBeforeMigration = entry["schemaBeforeMigration"]
        seedDigest = entry["seeds"]?.string
        reading = entry["reading"]
        hasCopies = entry["copies"]?.boolean == true
        lastReset = entry["reset"]?.integer ?? 0
    }

    var stored: JSON {
        let generations: [JSON] = earlierGenerations.map { ["schema": $0.schemaText, "inUse": JSON($0.root != nil)] }
        return [
            "schema": schema.text, "shapes": JSON(elements: shapes.map(\.stored)), "access": access.stored,
            "seeds": seedDigest.map { JSON($0) }, "copies": JSON(hasCopies), "coreData": coreData,
            "schemaBeforeMigration": schemaBeforeMigration, "reset": lastReset == 0 ? nil : JSON(lastReset),
            "reading": reading, "generations": generations.isEmpty ? nil : JSON(elements: generations),
        ]
    }
}

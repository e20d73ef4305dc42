import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Writes the OpenAPI 3.1 document for a set of collections.
package struct OpenAPI {
    private var paths: [JSON.Member] = []
    private var csvPaths: [JSON.Member] = []
    private var schemas: [JSON.Member] = []
    /// Each level's name in schemas and operation ids.
    private var names: [ObjectIdentifier: String] = [:]

    package static func document(
        for collections: [(records: RecordScope, access: Access)], under basePath: BasePath
    ) -> String {
        var api = OpenAPI()
        for (records, access) in collections { api.add(records.level, shapes: records.shapes, access: access) }
        if collections.contains(where: \.access.isPersonal) {
            let erase: JSON = operation(
                "eraseMe", "Erase all that is stored for the person", needs: "person",
                ["204": ["description": "Erased."]])
            api.paths.append(("/v1/me", ["delete": erase]))
        }
        // A collection may itself be called "things.csv".
        let taken = Set(api.paths.map(\.key))
        api.paths += api.csvPaths.filter { !taken.contains($0.key) }
        let document: JSON = [
            "openapi": "3.1.0",
            "info": ["title": "Seedbed", "version": "1", "description": "A JSON API made from seed files."],
            "servers": basePath.text.isEmpty ? nil : [["url": JSON(basePath.text)]],
            "paths": fixedPaths.joined(with: JSON(members: api.paths)),
            "components": [
                "securitySchemes": securitySchemes, "parameters": sharedParameters, "responses": sharedResponses,
                "schemas": JSON(members: api.schemas + sharedSchemas),
            ],
        ]
        return document.yaml
    }

    static func reference(_ section: String, _ name: String) -> JSON { ["$ref": "#/components/\(section)/\(name)"] }

    static func operation(
        _ id: String, _ summary: String, needs scheme: JSON? = nil, shared: [String] = [], own: [JSON] = [],
        body: JSON? = nil, _ responses: JSON
    ) -> JSON {
        let parameters: [JSON] = shared.map { reference("parameters", $0) } + own
        return [
            "operationId": JSON(id), "summary": JSON(summary), "security": scheme.map { [JSON(members: [($0, [])])] },
            "parameters": parameters.isEmpty ? nil : JSON(elements: parameters),
            "requestBody": body.map { ["required": JSON(true), "content": ["application/json": ["schema": $0]]] },
            "responses": responses.joined(with: ["default": reference("responses", "Problem")]),
        ]
    }

    static func response(_ description: String, _ schema: JSON, type: JSON = "application/json") -> JSON {
        ["description": JSON(description), "content": JSON(members: [(type, ["schema": schema])])]
    }

    private mutating func add(_ root: Level, shapes: [InferredShape], access: Access) {
        name(root, under: "")
        for level in root.flattened {
            let schema: RecordSchema = schema(of: level, shapes: shapes)
            for use in RecordSchema.Use.allCases where use == .answer || !access.isReadOnly || access.isPersonal {
                schemas.append((JSON(name(of: level) + use.rawValue), schema.schema(for: use)))
            }
        }
        let segment: String = ByteSlice(root.name.utf8).percentEncoded
        let reader: JSON? = access.isPrivate ? "token" : nil
        let shared = Scope(shapes: shapes, reader: reader, writer: access.isReadOnly ? nil : "token")
        addRoutes(of: root, at: "/v1/\(segment)", shared)
        addFeed(of: root, at: "/v1/_changes/\(segment)", shared)
        let file: JSON = Self.response("A SQLite file.", [:], type: "application/vnd.sqlite3")
        let snapshot: JSON = Self.operation(
            "get\(name(of: root))Snapshot", "Download \(root.name) as a SQLite file", needs: reader,
            shared: ["IfNoneMatch"],
            ["200": file, "206": file, "304": Self.reference("responses", "NotModified")])
        paths.append(("/v1/_snapshots/\(segment)", ["get": snapshot]))
        let fields: JSON = Self.operation(
            "describe\(name(of: root))", "Describe the fields of \(root.name)", needs: reader,
            ["200": Self.response("Its fields, languages and children.", ["type": "object"])])
        paths.append(("/v1/_fields/\(segment)", ["get": fields]))
        guard access.isPersonal else { return }
        let own = Scope(shapes: shapes, reader: "person", writer: "person", prefix: "My")
        addRoutes(of: root, at: "/v1/me/\(segment)", own)
        addFeed(of: root, at: "/v1/me/_changes/\(segment)", own)
    }

    private struct Scope {
        let shapes: [InferredShape]
        let reader: JSON?
        /// Nil where nobody may write.
        let writer: JSON?
        var prefix = ""
        var ids: [JSON] = []
    }

    private mutating func addRoutes(of level: Level, at path: String, _ scope: Scope) {
        let name: String = name(of: level)
        let schema: RecordSchema = schema(of: level, shapes: scope.shapes)
        let record: JSON = Self.reference("schemas", name)
        let input: JSON = Self.reference("schemas", name + "Input")
        let records: JSON = ["type": "array", "items": record]
        let groups: JSON = ["type": "array", "items": Self.reference("schemas", "Group")]
        let parts: JSON = ["type": "array", "items": ["type": "object"]]
        let noun: String = scope.prefix + name
        let unchanged: JSON = Self.reference("responses", "NotModified")
        let stored: JSON = Self.response("The stored record.", record).setting("headers", to: Self.recordHeaders)
        func write(
            _ verb: String, _ summary: String, shared: [String] = [], own: [JSON] = [], body: JSON?, _ responses: JSON
        ) -> JSON? {
            scope.writer.map {
                Self.operation(
                    verb + noun, summary, needs: $0, shared: shared + ["IfMatch", "IdempotencyKey"], own: own,
                    body: body, responses)
            }
        }
        func writeMatches(_ verb: String, _ summary: String, body: JSON?) -> JSON? {
            write(
                verb, summary + " With no filter, it needs If-Match: *.",
                shared: ["Search", "Or", "Near", "Within", "DryRun"],
                own: Self.filters(for: schema, reserving: ["dry-run"]), body: body,
                ["200": Self.reference("responses", "Count")])
        }
        let patch: JSON = Self.reference("schemas", name + "Patch")
        let posted: JSON = Self.response("What was stored.", ["anyOf": [record, records]]).setting(
            "headers", to: Self.recordHeaders)
        func listing(_ verb: String, _ summary: String, _ matches: JSON) -> JSON {
            Self.operation(
                verb + noun, summary, needs: scope.reader,
                shared: [
                    "Search", "Or", "Sort", "Fields", "Expand", "Translate", "Suggest", "Near", "Within", "GroupBy",
                    "Aggregate", "Limit", "Offset", "Count", "Cursor",
                    "IfNoneMatch",
                ],
                own: Self.filters(for: schema),
                ["200": matches.setting("headers", to: Self.listHeaders), "304": unchanged])
        }
        let rows: JSON = Self.response("The matches, under a row of headings.", ["type": "string"], type: "text/csv")
        let csv: JSON = [
            "parameters": scope.ids.isEmpty ? nil : JSON(elements: scope.ids),
            "get": listing("export", "List \(level.name) as CSV", rows),
        ]
        let list: JSON = [
            "parameters": scope.ids.isEmpty ? nil : JSON(elements: scope.ids),
            "get": listing(
                "list", "List \(level.name)",
                Self.response(
                    "The matches; with group-by or aggregate their groups; or with fields their parts.",
                    ["anyOf": [records, groups, parts]])),
            "post": write(
                "create", "Create one record, or all of an array", shared: ["OnConflict"],
                body: ["anyOf": [input, ["type": "array", "items": input]]], ["200": posted, "201": posted]),
            "patch": writeMatches("bulkUpdate", "Apply a JSON Merge Patch to every match.", body: patch),
            "delete": writeMatches("bulkDelete", "Delete every match.", body: nil),
        ]
        var inner: Scope = scope
        let idName = scope.ids.isEmpty ? "id" : "id\(scope.ids.count + 1)"
        inner.ids.append(["name": JSON(idName), "in": "path", "required": JSON(true), "schema": schema.idSchema])
        let one: JSON = [
            "parameters": JSON(elements: inner.ids),
            "get": Self.operation(
                "get\(noun)", "Get one of \(level.name)", needs: scope.reader,
                shared: ["Expand", "Translate", "IfNoneMatch"],
                ["200": stored, "304": unchanged]),
            "put": write("replace", "Replace or create a record", body: input, ["200": stored, "201": stored]),
            "patch": write(
                "update", "Apply a JSON Merge Patch", body: patch, ["200": stored]),
            "delete": write(
                "delete", "Delete a record and its children", body: nil, ["204": ["description": "Deleted."]]),
        ]
        paths += [(JSON(path), list), ("\(path)/{\(idName)}", one)]
        csvPaths.append(("\(path).csv", csv))
        for child in level.children {
            addRoutes(of: child, at: "\(path)/{\(idName)}/\(ByteSlice(child.name.utf8).percentEncoded)", inner)
        }
    }

    private mutating func addFeed(of root: Level, at path: String, _ scope: Scope) {
        let page: JSON = [
            "type": "object", "required": ["upserts", "deletes", "next", "more"],
            "properties": [
                "upserts": ["type": "array", "items": Self.reference("schemas", name(of: root))],
                "deletes": ["type": "array", "items": RecordSchema.schema(of: .anyID)],
                "next": ["type": "string"], "more": ["type": "boolean"],
            ],
        ]
        let responses: JSON = [
            "200": Self.response("A page of changes.", page), "304": Self.reference("responses", "NotModified"),
        ]
        let noun: String = scope.prefix + name(of: root) + "Changes"
        let feed: JSON = Self.operation(
            "get\(noun)", "Get the changes to \(root.name)", needs: scope.reader,
            shared: ["Since", "Wait", "Limit", "Search", "Or", "Translate"],
            own: Self.filters(for: schema(of: root, shapes: scope.shapes), reserving: ["since", "wait"]), responses)
        let push: JSON? = scope.writer.map {
            Self.operation(
                "push\(noun)", "Merge a device's changes into \(root.name)", needs: $0,
                shared: ["Fields", "Translate", "After", "IdempotencyKey"], body: Self.reference("schemas", "Push"),
                [
                    "200": Self.response(
                        "One result for each change, in order.", Self.reference("schemas", "PushResults"))
                ])
        }
        paths.append((JSON(path), ["get": feed, "post": push]))
    }

    private static func filters(for schema: RecordSchema, reserving others: [String] = []) -> [JSON] {
        schema.properties(for: .answer).prefix(100).compactMap { key, field in
            let choice: JSON = field["anyOf"]?.elements.first { _ in true } ?? field
            let type: JSON = choice["type"].map { $0.elements.first { _ in true } ?? $0 } ?? "string"
            guard type != "object", !key.isEmpty else { return nil }
            let suffix: String =
                type == "array" ? "__contains" : (Query.reserved + others).contains(key.utf8.text) ? "__eq" : ""
            // A filter compares an integer with any number.
            let read: JSON = type == "integer" ? "number" : type
            let value: JSON = type == "array" ? ["type": "string"] : ["type": read, "format": field["format"]]
            return ["name": JSON(key.utf8.text + suffix), "in": "query", "schema": value]
        }
    }

    private func schema(of level: Level, shapes: [InferredShape]) -> RecordSchema {
        RecordSchema(level: level, fields: level.knownFields(among: shapes), childName: name(of:))
    }

    private func name(of level: Level) -> String { names[ObjectIdentifier(level)] ?? "" }

    /// Names levels in upper camel case. A name that could clash with another, or with one that has a prefix or suffix
    /// of ours, gets a number.
    private mutating func name(_ level: Level, under parent: String) {
        let words: [ByteSlice] = Bytes(level.name.utf8).split { !$0.isAlphanumeric }
        let stem: String = parent + words.map { $0.prefix(1).text.uppercased() + $0.dropFirst().text }.joined()
        let isAmbiguous: Bool =
            stem.isEmpty || Self.sharedSchemas.contains { $0.key == JSON(stem) } || stem.hasPrefix("My")
            || ["Input", "Patch", "Changes", "Snapshot"].contains(where: stem.hasSuffix)
        let name: String = isAmbiguous || names.values.contains(stem) ? "\(stem)_\(names.count + 1)" : stem
        names[ObjectIdentifier(level)] = name
        for child in level.children { self.name(child, under: name) }
    }
}

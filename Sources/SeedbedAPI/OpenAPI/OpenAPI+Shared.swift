import SeedbedJSON
import SeedbedStore

// The parts of the document that are the same for any collections.
extension OpenAPI {
    private static let string: JSON = ["type": "string"]
    private static let boolean: JSON = ["type": "boolean"]
    private static let object: JSON = ["type": "object"]
    private static let objectOrNull: JSON = ["type": ["object", "null"]]
    private static let id: JSON = RecordSchema.schema(of: .anyID)

    /// The paths of the routes that have an operation of their own.
    static var fixedPaths: JSON {
        let paths: [JSON.Member] = Route.table.compactMap { route in
            guard let operation = route.operation, let method = route.methods.first else { return nil }
            return (JSON(route.path), JSON(members: [(JSON(method.name.lowercased()), operation())]))
        }
        return JSON(members: paths)
    }

    @Sendable static func listCollections() -> JSON {
        let collection: JSON = [
            "type": "object", "required": ["name", "count", "readOnly"],
            "properties": [
                "name": string, "count": ["type": "integer"], "readOnly": boolean, "private": boolean,
                "personal": boolean, "url": string,
            ],
        ]
        return read("collections", "List the collections", ["type": "array", "items": collection])
    }

    @Sendable static func seed() -> JSON {
        let parameters: [JSON] = [
            parameter("dry-run", boolean, "Only say what would change."),
            parameter("reset", boolean, "Discard all edits. Needs --allow-reset."),
            parameter("dataset", string, "The dataset to reset to."),
        ]
        return operation(
            "seed", "Apply the seed files", needs: "token", own: parameters, ["200": response("The plan.", object)])
    }

    @Sendable static func health() -> JSON { read("health", "Whether the server is alive", object) }
    @Sendable static func readiness() -> JSON { read("readiness", "Whether the server takes requests", object) }

    @Sendable static func metrics() -> JSON {
        read("metrics", "Prometheus metrics", needs: "token", string, type: "text/plain")
    }

    private static func read(
        _ id: String, _ summary: String, needs scheme: JSON? = nil, _ schema: JSON, type: JSON = "application/json"
    ) -> JSON {
        operation(id, summary, needs: scheme, ["200": response("The answer.", schema, type: type)])
    }

    static var securitySchemes: JSON {
        [
            "token": [
                "type": "http", "scheme": "bearer", "description": "The write token, or for reading the read token.",
            ],
            "person": ["type": "http", "scheme": "bearer", "bearerFormat": "JWT"],
        ]
    }

    static var sharedParameters: JSON {
        [
            "Search": parameter(
                "q", string,
                "Text anywhere in the record, ignoring case and accents. To test one "
                    + "field, use FIELD=VALUE, or add __ne, "
                    + "__lt, __lte, __gt, __gte, __in, __null, __contains or __startswith to its name. A dotted name "
                    + "goes through objects, arrays and children, and __in also takes a JSON array."),
            "Or": parameter(
                "or", ["type": "array", "items": string], "One filter each, as in name=Ann. At least one must hold."),
            "Expand": parameter(
                "expand", string, "References to follow, with commas between, up to three deep: state.country."),
            "Translate": parameter(
                "translate", string, "A language tag, such as pt-BR, for translated fields and for sorting."),
            "Suggest": parameter("suggest", string, "What has been typed so far. Gives the best 10 matches, or limit."),
            "Near": parameter("near", string, "A latitude and a longitude, as in 51.5,-0.12. The nearest come first."),
            "Within": parameter("within", string, "How far from near, as in 500m, 25km or 10mi."),
            "GroupBy": parameter("group-by", string, "Fields, with commas between. Gives groups in place of records."),
            "Aggregate": parameter(
                "aggregate", string, "Figures for each group, as in sum:price,max:age. Also avg and min."),
            "Sort": parameter("sort", string, "Fields, with commas between; a minus before one reverses it."),
            "Fields": parameter("fields", string, "The only keys wanted, with commas between."),
            "Limit": parameter(
                "limit",
                [
                    "type": "integer", "minimum": JSON(Query.limits.lowerBound),
                    "maximum": JSON(Query.limits.upperBound),
                ], "The size of a page."),
            "Offset": parameter("offset", ["type": "integer", "minimum": JSON(0)], "How many matches to skip."),
            "Count": parameter("count", boolean, "Adds X-Total-Count."),
            "Cursor": parameter("cursor", string, "From the Link header of the page before."),
            "Since": parameter("since", string, "The next of the page before, or now. Without it, all records come."),
            "Wait": parameter(
                "wait",
                ["type": "integer", "minimum": JSON(0), "maximum": JSON(WaitingPolls.allowedSeconds.upperBound)],
                "How many seconds to wait for a change."),
            "After": parameter(
                "after", string,
                "The Idempotency-Key of this device's last push, or empty. This push's is then kept for a year."),
            "DryRun": parameter("dry-run", boolean, "Only count the matches."),
            "OnConflict": parameter(
                "on-conflict",
                [
                    "type": "string",
                    "enum": JSON(elements: EditPlanner.ConflictRule.allCases.map { JSON($0.rawValue) }),
                ],
                "What becomes of a record whose id exists."),
            "IfMatch": parameter("If-Match", in: "header", string, "An ETag, or *. Needed to remove children."),
            "IfNoneMatch": parameter("If-None-Match", in: "header", string, "The ETag of the copy at hand."),
            "IdempotencyKey": parameter(
                "Idempotency-Key", in: "header", string, "Makes the write safe to repeat for 24 hours."),
        ]
    }

    private static let entityTag: JSON = ["description": "For If-Match and If-None-Match.", "schema": string]
    static let recordHeaders: JSON = ["ETag": entityTag]

    static var listHeaders: JSON {
        [
            "ETag": entityTag,
            "Link": ["description": "The next page, if more follow.", "schema": string],
            "X-Total-Count": ["description": "The number of matches, with count=true.", "schema": ["type": "integer"]],
        ]
    }

    static var sharedResponses: JSON {
        [
            "NotModified": ["description": "The copy at hand is current."],
            "Count": response("How many records matched.", objectSchema(["count": ["type": "integer"]])),
            "Problem": response(
                "A refusal (RFC 9457).", reference("schemas", "Problem"), type: "application/problem+json"),
        ]
    }

    static let sharedSchemas: [JSON.Member] = [
        ("Group", groupSchema), ("Push", pushSchema), ("PushResults", pushResultsSchema), ("Problem", problemSchema),
    ]

    private static var pushSchema: JSON {
        let change: JSON = objectSchema(["id": id, "base": objectOrNull, "record": objectOrNull])
        return objectSchema(["changes": ["type": "array", "maxItems": JSON(Push.mostChanges), "items": change]])
    }

    private static var pushResultsSchema: JSON {
        let conflict: JSON = objectSchema(["pointer": string, "kept": [:], "lost": [:]])
        let result: JSON = objectSchema(
            ["id": [:], "record": objectOrNull, "conflicts": ["type": "array", "items": conflict]],
            optional: ["problem": reference("schemas", "Problem")])
        return objectSchema(["results": ["type": "array", "items": result]])
    }

    private static func objectSchema(_ required: JSON, optional: JSON = [:]) -> JSON {
        [
            "type": "object", "required": JSON(elements: required.members.map(\.key)),
            "properties": required.joined(with: optional),
        ]
    }

    private static var groupSchema: JSON {
        [
            "type": "object", "required": ["key", "count"],
            "properties": [
                "key": object, "count": ["type": "integer"], "min": object, "max": object,
                "sum": ["type": "object", "additionalProperties": ["type": "number"]],
                "avg": ["type": "object", "additionalProperties": ["type": ["number", "null"]]],
            ],
        ]
    }

    private static var problemSchema: JSON {
        let error: JSON = [
            "type": "object", "required": ["pointer", "detail"], "properties": ["pointer": string, "detail": string],
        ]
        return [
            "type": "object", "required": ["title", "status", "code", "detail"],
            "properties": [
                "title": string, "status": ["type": "integer"], "code": string, "detail": string,
                "errors": ["type": "array", "items": error],
            ],
        ]
    }

    private static func parameter(_ name: JSON, in place: JSON = "query", _ schema: JSON, _ description: String) -> JSON
    {
        ["name": name, "in": place, "description": JSON(description), "schema": schema]
    }
}

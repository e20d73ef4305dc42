import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding

@testable import SeedbedStore

private let declarations = """
    {"version":1,"collections":{"things":{"match":["name"],"sort":"order","additionalProperties":true,"cacheSeconds":5,\
    "fields":{"name":{"type":"string","required":true,"unique":true,"minLength":1,"maxLength":40},\
    "order":{"type":"integer","minimum":-9,"fill":"last"},"size":{"type":"any","indexed":true},\
    "at":{"type":"timestamp","indexed":true,"fill":"now","seedFill":"now-7d"},"state":{"enum":["a","b"],"default":"a"},\
    "days":{"type":"array","items":{"type":"number","maximum":7},"uniqueItems":true,"maxItems":7},\
    "place":{"type":"object","fields":{"city":"string"}}},"children":{"parts":{"key":"kids","children":{"bits":{}}}}},\
    "made":{"generate":{"count":3,"record":{"name":"n{n}"}}}}}
    """
private let records = [
    #"{"name":"Åland","size":1.50,"days":[1,2],"place":{"city":"x"},"kids":[{"id":1,"bits":[{"v":1}]},null,{"id":2}]}"#,
    #"{"name":"b","order":0,"size":"big","at":"2027-01-02T09:30:00+01:00","a b":{"c":[true]}}"#,
    #"{"name":"c","size":null,"state":"b","long":"\#(String(repeating: "x", count: 1100))"}"#,
    #"{"name":"d","size":true}"#, #"{"name":"e","size":1.5}"#,
]
private let file = "[\(records.joined(separator: ","))]"

private let environment = Environment(log: { _ in })

private func seeds(_ manifest: Bytes, _ things: Bytes) throws -> Seeds {
    try SeedReader.read(
        SeedFolder(bundled: ["things.json": things].merging(manifest.isEmpty ? [:] : ["seedbed.json": manifest]) { $1 })
    )
}

/// A small store with some history.
private let store = Result {
    // It stays beside the fuzzer, since a store whose file is removed refuses writes.
    let path = CommandLine.arguments[0] + ".db"
    for suffix in ["", "-wal", "-shm"] { unlink(path + suffix) }
    _ = try Store.make(at: path, environment: environment) {
        try seeds(Bytes(declarations.utf8), Bytes(file.utf8)).apply(in: $0)
    }
    let store = try Store.live(at: path, environment: environment)
    try store.write {
        guard let things = try $0.records(of: "things") else { return }
        let plan = try EditPlanner(things, mayRemoveChildren: false).create([["name": "f"], ["name": "g"]])
        try RowWriter(things).delete(keys: [Editor(things).apply(plan)[0].key])
    }
    return store
}

/// Runs `body` on the collection and then undoes it. A refusal is a right answer.
private func withThings(_ body: (RecordScope) throws -> Void) throws {
    struct Undo: Error {}
    do {
        try store.get().write {
            try $0.records(of: "things").map(body)
            throw Undo()
        }
    } catch is Undo, is Refusal, is Problem, is JSONError {}
}

private func page(_ query: Query, of records: RecordScope) throws -> (keys: [Int], cursor: String?) {
    var keys: [Int] = []
    let cursor = try QueryExecutor(query, over: records).page { row in
        _ = try JSON(parsing: Bytes(records.rendered(Row(copying: row)).bytes))
        var projected: Bytes = []
        query.rendering?.projection?.append(row.body, to: &projected)
        keys.append(row.key)
    }
    return (keys, cursor)
}

private func checkPaging(_ parameters: [Query.Parameter], over records: RecordScope) throws {
    let selectors = parameters.filter { !["limit", "offset", "cursor"].contains($0.name.text) }
    let query = try Query(selectors, over: records)
    let all = try page(query, of: records).keys
    check(try QueryExecutor(query, over: records).count() == all.count, "the count is the list's")
    var (paged, cursor): ([Int], [Query.Parameter]) = ([], [])
    repeat {
        let next = try page(Query(selectors + cursor + [(Bytes("limit".utf8), [0x32])], over: records), of: records)
        paged += next.keys
        cursor = next.cursor.map { [(Bytes("cursor".utf8), Bytes($0.utf8))] } ?? []
    } while !cursor.isEmpty && paged.count <= all.count
    check(paged == all, "pages neither skip nor repeat")
}

extension Target {
    /// A query string, and on the next line the content of a cursor and of a change token, which get true checksums.
    static let query = Target(
        starts: texts(
            "sort=-size,name&fields=id,place.city,kids&limit=2&offset=1&count=true\n\0abcdefghijklmnop",
            "size__gte=1&at__lt=2027-01-02T09:30:00+01:00&days__contains=2&sort=-at\n\u{1}abcdefghijkl",
            "id__in=1,2,5&name__startswith=%C3%A5&q=x&a+b.c__null=false\n", "sort=long\n",
            "group-by=days,kids.id&aggregate=sum:size,max:name&or=id__in=[1,null]&or=kids.bits.id=a\n"),
        words: jsonWords + "& = , __eq= __ne= __lt= __lte= __gt= __gte= __in= __null= __contains= __startswith= "
            + "sort=- fields= cursor= translate=de suggest= near=1,2 within=9km or= group-by= aggregate= sum: avg: min: q= id name order size state days place.city kids %00"
    ) { input in
        let lines = input.lines(2)
        try withThings { things in
            // The numbers are added to those of a true token, since the mark of a change cannot be guessed.
            let real = try ChangeFeed(things).page(since: nil, limit: 1) { _ in }.next
            let content = Bytes(sealed: ByteSlice(real.utf8), context: []) ?? []
            let forged = zip(content, lines[1] + Bytes(repeating: 0, count: 32)).map(&+).sealed(context: [])
            _ = try ChangeFeed(things).page(since: ByteSlice(forged.utf8), limit: 1 + input.count % 3) { _ in }
        }
        try withThings { things in
            var parser = RequestParser()
            let event = try Bytes("GET /?".utf8 + lines[0] + " HTTP/1.0\n\n".utf8).withView { view in
                var wire = view
                return try parser.next(&wire)
            }
            guard event == .request else { return }
            let parameters = try parser.request.parameters()
            let query = try Query(parameters, over: things)
            if let grouping = query.grouping {
                _ = try QueryExecutor(query, over: things).groups(by: grouping) {
                    _ = try JSON(parsing: Bytes($0.bytes))
                }
                return
            }
            _ = try page(query, of: things)
            try checkPaging(parameters, over: things)
            let forged = lines[1].sealed(context: query.fingerprint(over: things))
            _ = try page(Query(parameters + [(Bytes("cursor".utf8), Bytes(forged.utf8))], over: things), of: things)
        }
    }

    /// An id, and on the next line a body to POST, PUT and PATCH.
    static let body = Target(
        starts: texts(
            "1\n" + records[0], "x\n" + records[1], #"2\#n{"place":{"city":null},"kids":[{"bits":[{"id":"a"}]}]}"#,
            #"9\#n[{"name":"y","id":20,"order":9223372036854775807,"at":"2027-01-02T09:30:00.5Z"},{"name":"z"}]"#),
        words: jsonWords + #""id": "name": "order": "size": "at": "state": "days": "place": "kids": "bits": "$key":"#
    ) { input in
        let lines = input.lines(2)
        guard let body = try? JSON(parsing: lines[1]), case let id = ByteSlice(lines[0].text.utf8), !id.isEmpty else {
            return
        }
        for method in [HTTPMethod.post, .put, .patch] {
            try withThings { things in
                let (planner, row) = (
                    EditPlanner(things, mayRemoveChildren: input.count % 4 > 0), try things.row(id: id)
                )
                let plan: EditPlan =
                    switch (method, row) {
                    case (.post, _): try planner.create(body)
                    case (.patch, let row?): try planner.patch(row, with: body)
                    default: try planner.put(body, id: id, over: row)
                    }
                for row in try Editor(things).apply(plan) {
                    let (shown, id) = (try things.rendered(row), things.id(of: row).utf8)
                    check((try? JSON(parsing: Bytes(shown.bytes))) == shown, "the answer is JSON")
                    check(try things.row(id: id).map(things.rendered) == shown, "a read gives what the write answered")
                    let again = Result {
                        try things.rendered(Editor(things).apply(planner.put(shown, id: id, over: row))[0])
                    }
                    check((try? again.get()) == shown, "\(shown) can be put back: \(again)")
                }
                try checkPaging([(Bytes("sort".utf8), Bytes("-size".utf8))], over: things)
            }
        }
    }

    /// A manifest, or none, and on the next line a seed file. It is seeded, and then upgraded to the usual seeds.
    static let manifest = Target(
        starts: texts(
            declarations + "\n[\(records[0]),\(records[1])]", "\n" + records[0] + records[1],
            #"\#n{"things":[{"id":"a"}]}"#,
            #"{"collections":{"things":{"id":"k","from":"a","personal":true}}}\#n{"a":[{"k":1,"$key":"x"}]}"#),
        words: jsonWords
            + #""seed": "readOnly": "private": "id": "match": "sort": "key": "children": "fields": "type": "#
            + #""items": "enum": "default": "fill": "seedFill": "unique": "indexed": "required": "minItems": "description": "#
            + #""boolean" "null" "number" "timestamp" "object" "array" "any" "last" "now+1s" "$key": {n}"#
    ) { input in
        let lines = input.lines(2)
        do {
            let first = try seeds(lines[0], lines[1])
            guard first.collections.allSatisfy({ $0.source?.extent ?? 0 <= 4096 }) else { return }
            try Store.make(at: nil, environment: environment) { transaction in
                try first.apply(in: transaction)
                for seed in first.collections {
                    try transaction.records(of: seed.name).map { try checkPaging([], over: $0) }
                }
                try seeds(Bytes(declarations.utf8), Bytes(file.utf8)).apply(in: transaction)
            }
        } catch is SeedProblems, is UpgradeRefusal, is Failure {}
    }
}

extension RecordScope {
    fileprivate func rendered(_ row: Row) throws -> JSON {
        var text: Bytes = []
        try row.withView { try RecordRenderer(self).append($0, to: &text) { _ in } }
        return JSON(trusting: text[...])
    }
}

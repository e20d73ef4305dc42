import SeedbedBase
import SeedbedJSON

/// A part of a manifest, and the way to it.
struct ManifestEntry {
    let value: JSON
    let path: JSONPath

    init(_ value: JSON, at path: JSONPath) {
        self.value = value
        self.path = path
    }

    subscript(key: JSON) -> ManifestEntry? { value[key].map { ManifestEntry($0, at: path + key) } }

    /// An array's elements, or else the value itself.
    var oneOrMany: [ManifestEntry] {
        value.kind == .array ? value.elements.enumerated().map { ManifestEntry($1, at: path + $0) } : [self]
    }
}

/// Reads levels and fields, going on past each fault so that all are reported together.
struct ManifestReader {
    private(set) var violations: [Violation] = []

    mutating func level(name: String, from entry: ManifestEntry, number: Int = 0, extraKeys: [JSON] = []) -> Level {
        allow(
            ["id", "fields", "additionalProperties", "match", "sort", "children", "description", "suggest", "location"]
                + extraKeys, in: entry)
        if let reason = CollectionSchema.objection(toName: name) { report(at: entry, "\(reason) Choose another.") }
        let idKey = expect(entry["id"], .string) ?? "id"
        let fields = fields(of: entry, isRecord: true)
        if let id = fields[idKey], id.fill != nil || id.types.isDisjoint(with: [.integer, .text]) {
            report(at: entry["fields"]?[idKey] ?? entry, "an id must be a string or an integer, with no default.")
        }
        if let id = fields[idKey], id.isOnRequest || id.translations != nil {
            report(
                at: entry["fields"]?[idKey] ?? entry,
                "an id is always served as it is. Remove onRequest and translations.")
        }
        var children: [Level] = []
        for (name, child) in members(of: entry["children"]) {
            let first = number + 1 + children.flatMap(\.flattened).count
            let level = level(name: name.utf8.text, from: child, number: first, extraKeys: ["key"])
            if level.key == idKey || fields[level.key] != nil || children.contains(where: { $0.key == level.key }) {
                report(at: child, #"the key \#(level.key) is in use. Remove the field, or set another "key"."#)
            }
            children.append(level)
        }
        let match: [JSON] = match(entry["match"], in: fields, idKey: idKey)
        let sort: [SortTerm] = sort(entry["sort"], in: fields, idKey: idKey)
        return Level(
            name: name, key: expect(entry["key"], .string) ?? JSON(name), number: number, idKey: idKey, fields: fields,
            match: match, sort: sort, children: children, summary: expect(entry["description"], .string)?.string,
            suggest: suggest(entry["suggest"], in: fields, idKey: idKey, children: children),
            location: location(entry["location"], in: fields, idKey: idKey))
    }

    private mutating func suggest(
        _ entry: ManifestEntry?, in fields: Fields, idKey: JSON, children: [Level]
    ) -> Level.Suggest {
        guard let entry else { return Level.Suggest() }
        allow(["fields", "boost"], in: entry)
        let names: [JSON] = names(entry["fields"], in: fields, idKey: idKey, children: children)
        if names.count > 16 { report(at: entry, "may name at most 16 fields.") }
        let boost: [JSON] =
            expect(entry["boost"], .string) == nil ? [] : self.names(entry["boost"], in: fields, idKey: idKey)
        return Level.Suggest(fields: names, boost: boost.first)
    }

    private mutating func location(_ entry: ManifestEntry?, in fields: Fields, idKey: JSON) -> [JSON] {
        let names: [JSON] = names(entry, in: fields, idKey: idKey)
        if let entry, !(1...2).contains(names.count) {
            report(
                at: entry, #"must name a latitude and then a longitude, as in ["lat", "lon"], or one GeoJSON point."#)
        }
        return names
    }

    /// One dotted name or several, each of which must begin with a field or a child level.
    private mutating func names(
        _ entry: ManifestEntry?, in fields: Fields, idKey: JSON, children: [Level] = []
    ) -> [JSON] {
        (entry?.oneOrMany ?? []).compactMap { part in
            guard let name = expect(part, .string) else { return nil }
            let first: ByteSlice = name.utf8.prefix { $0 != "." }
            if fields[name] == nil, !children.contains(where: { $0.key.utf8 == first }) {
                _ = path(first, at: part, in: fields, idKey: idKey)
            }
            return name
        }
    }

    private mutating func match(_ entry: ManifestEntry?, in fields: Fields, idKey: JSON) -> [JSON] {
        var keys: [JSON] = []
        for part in entry?.oneOrMany ?? [] {
            guard let key = expect(part, .string) else { continue }
            let isOwnField: Bool = path(key.utf8, at: part, in: fields, idKey: idKey) == [key]
            if isOwnField || fields.isOpen { keys.append(key) }
        }
        return keys
    }

    private mutating func sort(_ entry: ManifestEntry?, in fields: Fields, idKey: JSON) -> [SortTerm] {
        var terms: [SortTerm] = []
        for part in entry?.oneOrMany ?? [] {
            for text in expect(part, .string)?.utf8.split(at: ",") ?? [] {
                let isDescending: Bool = text.first == "-"
                let path: [JSON] = path(text.dropFirst(isDescending ? 1 : 0), at: part, in: fields, idKey: idKey)
                terms.append(SortTerm(path, isDescending: isDescending, in: fields, idKey: idKey))
            }
        }
        return terms
    }

    /// The keys that a dotted name stands for. It reports one that a closed object does not have.
    private mutating func path(_ name: ByteSlice, at entry: ManifestEntry, in fields: Fields, idKey: JSON) -> [JSON] {
        let whole = JSON(utf8: name)
        if whole == idKey { return Level.idPath(named: idKey, in: fields) }
        if fields[whole] != nil { return [whole] }
        let path: [JSON] = name.split(at: ".", keepingEmpty: true).map(JSON.init(utf8:))
        var inner = fields
        for key in path {
            if inner[key] == nil && !inner.isOpen {
                let names: [String] = inner.all.map(\.key.utf8.text)
                report(at: entry, "\(key) is not a field. \(suggestion(for: key.utf8.text, among: names))")
            }
            inner = inner[key]?.fields ?? Fields()
        }
        return path
    }

    private mutating func fields(of entry: ManifestEntry, isRecord: Bool) -> Fields {
        let all: [Field] = members(of: entry["fields"]).map { field(key: $0, from: $1, isInRecord: isRecord) }
        var formerKeys: Set<JSON> = []
        for field in all {
            guard let former = field.formerKey, former == field.key || !formerKeys.insert(former).inserted else {
                continue
            }
            report(
                at: entry["fields"]?[field.key]?["renamedFrom"] ?? entry,
                "must name another field, and one that no other is renamed from.")
        }
        return Fields(all: all, isOpen: flag(entry["additionalProperties"]) ?? (entry["fields"] == nil))
    }

    private mutating func field(key: JSON, from entry: ManifestEntry, isInRecord: Bool) -> Field {
        var field = Field(key: key)
        if entry.value.kind == .string {
            field.types = types(entry).union(key.kind == .null ? [] : .null)
            return field
        }
        let rules: [JSON] = [
            "type", "enum", "minimum", "maximum", "minLength", "maxLength", "items", "minItems", "maxItems",
            "uniqueItems", "fields", "additionalProperties", "precision", "description",
        ]
        let forMembers: [JSON] = key.kind == .null ? [] : ["required", "unique", "indexed", "renamedFrom"]
        allow(
            rules + forMembers
                + (isInRecord ? ["default", "fill", "seedFill", "translations", "onRequest", "references", "as"] : []),
            in: entry)
        field.types = entry["type"].map { types($0) } ?? .any
        field.choices = expect(entry["enum"], .array).map { Array($0.elements) }
        field.minimum = expect(entry["minimum"], .number)
        field.maximum = expect(entry["maximum"], .number)
        field.length = range(from: entry["minLength"], to: entry["maxLength"])
        field.itemCount = range(from: entry["minItems"], to: entry["maxItems"])
        field.hasUniqueItems = flag(entry["uniqueItems"]) ?? false
        field.keepsWholeSeconds = keepsWholeSeconds(entry["precision"], types: field.types)
        field.items = entry["items"].map { [self.field(key: .null, from: $0, isInRecord: false)] } ?? []
        field.fields = fields(of: entry, isRecord: false)
        field.summary = expect(entry["description"], .string)?.string
        field.formerKey = expect(entry["renamedFrom"], .string)
        field.isUnique = flag(entry["unique"]) ?? false
        field.isIndexed = flag(entry["indexed"]) == true || field.isUnique
        readFills(of: &field, from: entry)
        readServing(of: &field, from: entry)
        let isRequired = flag(entry["required"]) ?? false
        field.isRequired = isRequired && field.fill == nil
        if key.kind != .null && !isRequired && field.fill == nil { field.types.insert(.null) }
        return field
    }

    private mutating func readServing(of field: inout Field, from entry: ManifestEntry) {
        field.isOnRequest = flag(entry["onRequest"]) ?? false
        if field.isOnRequest, let required = entry["required"], required.value.boolean == true {
            report(at: required, #"cannot stand beside "onRequest", since what is served must be fit to send back."#)
        }
        field.translations = expect(entry["translations"], .string)?.string.flatMap {
            Translations(pattern: $0, of: field.key)
        }
        if let pattern = entry["translations"], pattern.value.kind == .string, field.translations == nil {
            report(
                at: pattern, #"must have {language} in it once, as in "translations.{language}" or "name_{language}"."#)
        }
        let name: JSON? = expect(entry["as"], .string)
        if let collection = expect(entry["references"], .string)?.string {
            field.reference = Reference(key: field.key, collection: collection, as: name)
            // A deletion has to find the records that refer to it.
            if field.types == .any || !field.types.contains(.array) { field.isIndexed = true }
        } else if let stray = entry["as"], entry["references"] == nil {
            report(at: stray, #"needs "references" beside it, with the name of a collection."#)
        }
    }

    private mutating func keepsWholeSeconds(_ precision: ManifestEntry?, types: Types) -> Bool {
        guard let precision else { return false }
        if precision.value != "second" && precision.value != "any" {
            report(at: precision, #"must be "second" or "any", not \#(precision.value.brief)."#)
        } else if !types.isTimestamp {
            report(at: precision, #"is for a field whose type is "timestamp". Remove it."#)
        }
        return precision.value == "second"
    }

    private mutating func readFills(of field: inout Field, from entry: ManifestEntry) {
        if let value = entry["default"] {
            if entry["fill"] != nil { report(at: value, #"cannot stand beside "fill". Keep one of them."#) }
            if value.value.kind == .null { field.types.insert(.null) }
            violations += value.value.withView(field.violations).map { Violation(at: value.path + $0.path, $0.reason) }
        }
        field.fill = fill(entry["fill"], for: &field) ?? entry["default"].map { .value($0.value) }
        field.seedFill = fill(entry["seedFill"], for: &field) ?? field.fill
        if let seedFill = entry["seedFill"], field.fill == nil {
            report(at: seedFill, #"needs a "fill" or a "default" beside it, for records that clients create."#)
        }
    }

    /// Reads a default that is computed: "last", or "now" with an optional offset.
    private mutating func fill(_ entry: ManifestEntry?, for field: inout Field) -> Fill? {
        guard let entry, let text = expect(entry, .string)?.utf8 else { return nil }
        if entry.value == "last", field.types.contains(.integer) {
            field.isIndexed = true
            return .last
        }
        if text.starts(with: "now".utf8), field.types.contains(.timestamp),
            let offset = Self.seconds(in: text.dropFirst(3))
        {
            return .now(offset: offset)
        }
        report(
            at: entry, #"must be "last" for an integer, or for a timestamp "now" or the like of "now-7d" (s, m, h, d)."#
        )
        return nil
    }

    /// For an offset like `-7d`, of up to a thousand years, or for none.
    private static func seconds(in offset: ByteSlice) -> Int? {
        guard !offset.isEmpty else { return 0 }
        let units: [String: Int] = ["s": 1, "m": 60, "h": 3600, "d": 86400]
        guard offset.first == "+" || offset.first == "-", let unit = units[offset.suffix(1).text],
            let amount = offset.dropFirst().dropLast().decimal, amount <= 1000 * 365 * 86400 / unit
        else { return nil }
        return offset.first == "-" ? -amount * unit : amount * unit
    }

    mutating func types(_ entry: ManifestEntry) -> Types {
        let types: [Types] = entry.oneOrMany.map { part in
            let name = part.value.utf8.text
            if let known = Types.named.first(where: { $0.name == name }) { return known.types }
            report(
                at: part, "\(part.value.brief) is not a type. \(suggestion(for: name, among: Types.named.map(\.name)))")
            return .any
        }
        return types.isEmpty ? .any : Types(types)
    }

    private mutating func range(from low: ManifestEntry?, to high: ManifestEntry?) -> ClosedRange<Int> {
        let lowest: Int = count(low) ?? 0
        let highest: Int = count(high) ?? .max
        if let high, highest < lowest { report(at: high, "is below the minimum of \(lowest). Raise it.") }
        return lowest...max(lowest, highest)
    }

    mutating func report(at entry: ManifestEntry, _ reason: String) {
        violations.append(Violation(at: entry.path, reason))
    }

    mutating func expect(_ entry: ManifestEntry?, _ types: Types) -> JSON? {
        guard let entry else { return nil }
        if types.contains(Types(of: entry.value)) { return entry.value }
        report(at: entry, "must be \(types.phrase), not \(entry.value.brief).")
        return nil
    }

    /// One string, or a list of them.
    mutating func strings(_ entry: ManifestEntry?) -> [JSON] {
        (entry?.oneOrMany ?? []).compactMap { expect($0, .string) }
    }

    mutating func flag(_ entry: ManifestEntry?) -> Bool? { expect(entry, .boolean)?.boolean }

    mutating func count(_ entry: ManifestEntry?) -> Int? {
        guard let entry else { return nil }
        if let count = entry.value.bytes.decimal { return count }
        report(at: entry, "must be a whole number from 0, not \(entry.value.brief).")
        return nil
    }

    mutating func members(of entry: ManifestEntry?) -> [(key: JSON, entry: ManifestEntry)] {
        guard let entry, let object = expect(entry, .object) else { return [] }
        return object.members.map { ($0, ManifestEntry($1, at: entry.path + $0)) }
    }

    mutating func allow(_ keys: [JSON], in entry: ManifestEntry) {
        for (key, member) in members(of: entry) where !keys.contains(key) {
            report(at: member, "is not a setting here. \(suggestion(for: key.utf8.text, among: keys.map(\.utf8.text)))")
        }
    }
}

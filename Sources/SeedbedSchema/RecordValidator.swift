import SeedbedBase
import SeedbedJSON

/// Checks records against a collection's levels and takes them apart, inferring their shapes as it goes.
package struct RecordValidator {
    package enum Source {
        /// Seeds set the types of undeclared fields.
        case seed
        /// Requests must keep to those types.
        case request
        /// Records already stored are taken as they are.
        case store
    }

    private static let seedKey: JSON = "$key"
    private static let idLimit = 1024

    /// One for each level.
    package private(set) var shapes: [InferredShape]
    package private(set) var hasLearned = false
    private let source: Source
    private let learns: Bool

    package init(shapes: [InferredShape], source: Source, learns: Bool = true) {
        self.learns = learns
        self.shapes = shapes
        self.source = source
    }

    /// Adds what is wrong with `record` to `violations`. The result is good only if there was nothing to add.
    package mutating func check(_ record: JSON, at level: Level, violations: inout [Violation]) -> CheckedRecord {
        guard record.kind == .object else {
            violations.append(Violation(at: JSONPath(), "a record must be an object in { }, not \(record.brief)."))
            return CheckedRecord(body: record)
        }
        return record.withView { view in
            let (id, seedKey) = level.idKey.withView {
                checkMembers(view, idKey: $0, at: level, violations: &violations)
            }
            guard seedKey != nil || !level.children.isEmpty else {
                return CheckedRecord(body: record, id: id.map(record.part))
            }
            var checked = CheckedRecord(body: record, id: id.map(record.part), seedKey: seedKey.map(record.part))
            if seedKey != nil { checked.body = record.setting(Self.seedKey, to: nil) }
            for child in level.children {
                var inside: [Violation] = []
                checked.children.append(record[child.key].map { checkAll($0, at: child, violations: &inside) })
                violations += inside.map { $0.inside(child.key) }
                checked.body = checked.body.setting(child.key, to: .emptyArray)
            }
            return checked
        }
    }

    /// Checks a record's own members, and gives its id if that is good.
    private mutating func checkMembers(
        _ record: JSONView, idKey: JSONView, at level: Level, violations: inout [Violation]
    ) -> (id: JSONView?, seedKey: JSONView?) {
        var id: JSONView?
        var seedKey: JSONView?
        var shape = InferredShape()
        var guess = 0
        // Taken out of the array, so that changing it copies nothing.
        swap(&shape, &shapes[level.number])
        defer { swap(&shape, &shapes[level.number]) }
        level.fields.check(record, violations: &violations) { key, value, found in
            if key == idKey {
                id = value
            } else if key.bytes == ByteView(#""$key""#) {
                seedKey = value
                if source != .seed { found = [Violation(at: JSONPath(), "belongs in seed files only. Remove it.")] }
                return true
            } else if level.childIndex(of: key) != nil {
                return true
            } else if !level.fields.isOpen {
                return false
            }
            if source == .request { found = shape.violations(in: value, forKey: key, guess: guess) }
            if learns, !shape.knows(value, forKey: key, guess: &guess, isSeed: source == .seed) {
                shape.observe(value, forKey: key, isSeed: source == .seed)
                hasLearned = true
            }
            return true
        }
        id = id?.unwrappedID ?? (level.mayHaveIDElsewhere ? level.id(in: record) : nil)
        if source == .seed { shape.ids.observe(seedID: id) }
        if source == .store, let id { shape.ids.observe(other: id.kind == .string ? .string : .integer) }
        guard let reason = id.flatMap(Self.objection) else { return (id, seedKey) }
        violations.removeAll { $0.path.steps == [level.idKey] }
        violations.append(Violation(at: JSONPath([level.idKey]), reason))
        return (nil, seedKey)
    }

    /// Checks an array of siblings. A null among children is skipped.
    package mutating func checkAll(_ list: JSON, at level: Level, violations: inout [Violation]) -> [CheckedRecord] {
        guard list.kind == .array || list.kind == .null else {
            violations.append(Violation(at: JSONPath(), "must be an array of records, not \(list.brief)."))
            return []
        }
        var records: [CheckedRecord] = []
        var seen: [Bytes: Int] = [:]
        for (index, record) in list.elements.enumerated() where record.kind != .null || level.number == 0 {
            guard violations.count < Violation.limit else { break }
            var inside: [Violation] = []
            var checked = check(record, at: level, violations: &inside)
            checked.index = index
            // Between top-level records, a repeat is a conflict, which the store finds.
            for (path, value, identity) in level.number == 0 ? [] : level.distinctValues(of: checked) {
                guard let twin = seen.updateValue(index, forKey: identity) else { continue }
                inside.append(Violation(at: path, "\(value.brief) is also at [\(twin)] of this array. Change one."))
            }
            violations += inside.map { $0.inside(JSON(index)) }
            records.append(checked)
        }
        return records
    }

    package static func objection(toID id: JSONView) -> String? {
        guard id.kind == .string || id.isPlainInteger else {
            let found: String = JSON(copying: id).brief
            return "an id must be a string or an integer, not \(found). Give one, or leave it out to get one."
        }
        // URL libraries resolve the dots away, so no request could name such a record.
        if id.kind == .string, id.bytes.count <= 4, id.unquoted.allSatisfy({ $0 == "." }) {
            return "\(id.bytes.text) cannot be an id, since no URL can name it. Choose another."
        }
        return id.bytes.count > idLimit ? "an id may have at most \(idLimit) bytes. Shorten it." : nil
    }
}

extension Level {
    /// Whether the id may be declared or nested, and so not among a record's undeclared members.
    fileprivate var mayHaveIDElsewhere: Bool { !fields.all.isEmpty || idPath[0].kind == .array }
    /// The values in a record that no sibling may share: its id, its `$key`, and those of unique fields. Each
    /// `identity` starts with what it is of, so that they can all go into one set.
    package func distinctValues(of checked: CheckedRecord) -> [(path: JSONPath, value: JSON, identity: Bytes)] {
        var values: [(JSONPath, JSON, Bytes)] = []
        if let id = checked.id { values.append((JSONPath([idKey]), id, [0] + id.utf8)) }
        if let key = checked.seedKey { values.append((JSONPath(["$key"]), key, [1] + key.identity)) }
        for term in uniqueTerms {
            guard let value = checked.body[path: term.path], value.kind != .null else { continue }
            values.append((JSONPath(term.path), value, JSON(elements: term.path).bytes + term.identity(of: value)))
        }
        return values
    }
}

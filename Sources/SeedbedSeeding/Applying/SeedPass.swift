import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// One reading of a collection's seeds, which checks each record and gathers all the problems.
struct SeedPass {
    private let source: (any RecordSource)?
    private let level: Level
    private let environment: Environment
    private(set) var validator: RecordValidator
    private var problems: [String] = []
    /// Whether two records may share a value that must be distinct. Ids of one type are left for the caller to notice,
    /// which costs it nothing.
    var suspectsRepeats: Bool

    init(_ seed: Seed, environment: Environment) {
        self.environment = environment
        source = seed.source
        level = seed.schema.root
        validator = RecordValidator(shapes: level.flattened.map { _ in InferredShape() }, source: .seed)
        suspectsRepeats = !level.uniqueTerms.isEmpty
    }

    /// Gives `body` each record, until one has a problem.
    mutating func run(_ activity: String, _ body: (CheckedRecord, JSON) throws -> Void) throws {
        guard let source else { return }
        let progress = Progress("\(activity) \(level.name)", total: source.extent, environment: environment)
        var number = 0
        var idKind: JSON.Kind?
        do {
            try source.scan { record, position in
                var violations: [Violation] = []
                let checked: CheckedRecord = validator.checkSeed(record, at: level, violations: &violations)
                for violation in violations {
                    problems.append(
                        "\(source.place(of: violation.path, inRecord: number, at: position)): \(violation.reason)")
                }
                guard problems.count < Violation.limit else { throw SeedProblems([]) }
                if let kind = checked.idKind {
                    if kind != idKind ?? kind { suspectsRepeats = true }
                    idKind = kind
                }
                if case .some = checked.seedKey { suspectsRepeats = true }
                if problems.isEmpty { try body(checked, record) }
                number += 1
                progress.step(reaching: position.offset)
            }
        } catch let stop as SeedProblems {
            throw SeedProblems(problems + stop.lines)
        }
    }

    /// Throws all that was found, and the repeats, which take one more reading to place.
    func finish() throws {
        let all: [String] = try problems + (suspectsRepeats || !problems.isEmpty ? repeats() : [])
        guard all.isEmpty else { throw SeedProblems(all) }
    }

    private func repeats() throws -> [String] {
        guard let source else { return [] }
        var sorter = Sorter(scratchFolder: environment.scratchFolder)
        var (validator, number) = (validator, 0)
        try source.scan { record, position in
            var ignored: [Violation] = []
            for (path, value, identity) in level.distinctValues(
                of: validator.check(record, at: level, violations: &ignored))
            {
                var key: Bytes = []
                key.append(bigEndian: identity.count)
                key += identity
                for part in [number, position.offset, position.line, position.column] { key.append(bigEndian: part) }
                let text = JSON(elements: [value] + path.steps)
                try key.withView { key in try text.bytes.withView { try sorter.add(key: key, value: $0) } }
            }
            number += 1
        }
        func place(_ key: ByteSlice, _ value: ByteSlice) -> String {
            var position = Position()
            (position.offset, position.line) = (key.suffix(24).bigEndian, key.suffix(16).bigEndian)
            position.column = key.suffix(8).bigEndian
            let path = JSONPath(Array(JSON(trusting: value).elements.dropFirst()))
            return source.place(of: path, inRecord: key.suffix(32).bigEndian, at: position)
        }
        var found: [(number: Int, line: String)] = []
        var first: (key: ByteSlice, value: ByteSlice) = ([], [])
        try sorter.scan { keyView, valueView in
            let (key, value) = (Bytes(keyView)[...], Bytes(valueView)[...])
            if key.dropLast(32) == first.key.dropLast(32) {
                let repeated: String = JSON(trusting: value).elements.first { _ in true }?.brief ?? ""
                let line = "\(place(key, value)): \(repeated) is also at \(place(first.key, first.value)). Change one."
                found.append((key.suffix(32).bigEndian, line))
            } else {
                first = (key, value)
            }
            return found.count < Violation.limit
        }
        return found.sorted { $0.number < $1.number }.map(\.line)
    }
}

extension RecordValidator {
    /// Drafts a top-level seed record.
    @inline(__always) mutating func checkSeed(
        _ record: JSON, at level: Level, violations: inout [Violation]
    ) -> CheckedRecord {
        guard !level.children.isEmpty else { return check(record, at: level, violations: &violations) }
        var checked: CheckedRecord = check(record, at: level, violations: &violations)
        checked.treeHash = SHA256.of(record.bytes).bigEndian
        return checked
    }
}

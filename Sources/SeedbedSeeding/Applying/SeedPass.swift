import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// One reading of a collection's seeds, which checks each record and gathers all the problems.
struct SeedPass {
    private struct TooManyProblems: Error {}
    private let source: (any RecordSource)?
    private let level: Level
    private let environment: Environment
    private(set) var validator: RecordValidator
    private var problems: [String] = []
    /// Whether two records may share a value that must be distinct. Ids of one type are left for the caller to notice,
    /// which costs it nothing.
    var suspectsRepeats: Bool

    init(_ seed: Seed, level: Level, environment: Environment) {
        self.environment = environment
        source = seed.source
        self.level = level
        validator = RecordValidator(shapes: level.flattened.map { _ in InferredShape() }, source: .seed)
        suspectsRepeats = !level.uniqueTerms.isEmpty
    }

    /// Gives `body` each record, until one has a problem.
    mutating func run(_ activity: String, _ body: (CheckedRecord, JSON) throws -> Void) throws {
        guard let source else { return }
        let progress = Progress("\(activity) \(level.name)", total: source.extent, environment: environment)
        var idKind: JSON.Kind?
        do {
            try source.scan { record, position in
                var violations: [Violation] = []
                let checked: CheckedRecord = validator.checkSeed(record, at: level, violations: &violations)
                for violation in violations {
                    problems.append(
                        "\(source.place(of: violation.path, inRecordAt: position)): \(violation.reason)")
                }
                guard problems.count < Violation.limit else { throw TooManyProblems() }
                if let kind = checked.idKind {
                    // The ids 7 and "7" are the same, though an index takes them for two.
                    if idKind != nil, kind != idKind { suspectsRepeats = true }
                    idKind = kind
                }
                if checked.seedKey != nil { suspectsRepeats = true }
                if problems.isEmpty { try withAutoreleasePool { try body(checked, record) } }
                progress.step(reaching: position.offset)
            }
        } catch is TooManyProblems {
            throw SeedProblems(problems)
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
        var finder = RepeatFinder(in: source, scratchFolder: environment.scratchFolder)
        var validator: RecordValidator = validator
        var number = 0
        try source.scan { record, position in
            var ignored: [Violation] = []
            let checked: CheckedRecord = validator.check(record, at: level, violations: &ignored)
            for (path, value, identity) in level.distinctValues(of: checked) {
                try finder.add(value, identity: identity, at: path, inRecord: number, position: position)
            }
            number += 1
        }
        return try finder.problems()
    }
}

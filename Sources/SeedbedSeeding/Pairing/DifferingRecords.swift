import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// The top-level records of a new release that are not just as the store's old seeds were. They are kept in bounded
/// memory.
final class DifferingRecords {
    private let level: Level
    private var validator: RecordValidator
    private var sorter: Sorter

    /// Those of the whole release.
    var shapes: [InferredShape] { validator.shapes }

    /// Reads and checks the release, and pairs its records. `observe` gets each, with the key of the record that it is
    /// known to continue or else 0, and says whether to keep it even if it has not changed.
    init(of seed: Seed, pairing: inout Pairing, observe: (CheckedRecord, _ key: Int) throws -> Bool) throws {
        let records: RecordScope = pairing.old.scope
        let environment: Environment = records.transaction.environment
        var sorter = Sorter(scratchFolder: environment.scratchFolder)
        var pass = SeedPass(seed, level: records.level, environment: environment)
        try pass.run("Comparing") { incoming, text in
            let differs: Bool = try pairing.pair(incoming)
            let key: Int = pairing.oldIndex(of: pairing.pairs.count - 1).map { pairing.old[$0].key } ?? 0
            guard try observe(incoming, key) || differs else { return }
            var number: Bytes = []
            number.append(bigEndian: pairing.pairs.count - 1)
            try sorter.add(key: number[...], value: text.bytes)
        }
        if pairing.sawRepeatedID { pass.suspectsRepeats = true }
        try pass.finish()
        level = records.level
        validator = pass.validator
        self.sorter = sorter
        try pairing.finish(forEach)
    }

    func forEach(_ visit: Pairing.IncomingVisitor) throws {
        var validator: RecordValidator = validator
        try sorter.scan { [level] number, text in
            // The first reading has found that there are none.
            var violations: [Violation] = []
            let record = JSON(trusting: Bytes(text)[...])
            try visit(number.bigEndian, validator.checkSeed(record, at: level, violations: &violations))
            return true
        }
    }
}

extension Pairing {
    /// For a list that is in memory.
    mutating func pairAll(_ incoming: [CheckedRecord]) throws {
        for record in incoming { _ = try pair(record) }
        try finish(incoming.forEachNumbered)
    }
}

extension [CheckedRecord] {
    func forEachNumbered(_ visit: Pairing.IncomingVisitor) throws {
        for (number, record) in enumerated() { try visit(number, record) }
    }
}

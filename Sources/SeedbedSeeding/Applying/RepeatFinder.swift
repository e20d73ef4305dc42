import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds values that occur twice in a source and must not, in bounded memory, by sorting all their occurrences.
struct RepeatFinder {
    /// One occurrence, as a `Sorter` holds it. Its key is the value's identity, and then five numbers that say where it
    /// is. Its text is an array of the value and the steps of its path.
    private struct Occurrence {
        private static let sizeOfPlace = 5 * 8

        let key: Bytes
        let text: JSON

        var identity: ByteSlice { key.dropLast(Self.sizeOfPlace) }
        var recordNumber: Int { number(0) }
        var value: JSON { text.elements.first { _ in true } ?? .null }

        func place(in source: any RecordSource) -> String {
            var position = Position()
            position.offset = number(1)
            position.line = number(2)
            position.column = number(3)
            position.element = number(4)
            return source.place(of: JSONPath(Array(text.elements.dropFirst())), inRecordAt: position)
        }

        private func number(_ index: Int) -> Int { key.suffix(Self.sizeOfPlace).dropFirst(8 * index).bigEndian }
    }

    private let source: any RecordSource
    private var sorter: Sorter

    init(in source: any RecordSource, scratchFolder: String) {
        self.source = source
        sorter = Sorter(scratchFolder: scratchFolder)
    }

    mutating func add(
        _ value: JSON, identity: Bytes, at path: JSONPath, inRecord number: Int, position: Position
    ) throws {
        var key: Bytes = []
        // With its length first, no identity sorts among the occurrences of another.
        key.append(bigEndian: identity.count)
        key += identity
        for part in [number, position.offset, position.line, position.column, position.element] {
            key.append(bigEndian: part)
        }
        try sorter.add(key: key[...], value: JSON(elements: [value] + path.steps).bytes)
    }

    /// A line for each repeat, in the order of the source.
    mutating func problems() throws -> [String] {
        let source: any RecordSource = source
        var found: [(recordNumber: Int, line: String)] = []
        var first: Occurrence?
        try sorter.scan { key, text in
            let next = Occurrence(key: Bytes(key), text: JSON(trusting: Bytes(text)[...]))
            guard let earlier = first, earlier.identity == next.identity else {
                first = next
                return true
            }
            let line =
                "\(next.place(in: source)): \(next.value.brief) is also at \(earlier.place(in: source))."
            found.append((next.recordNumber, line))
            return found.count < Violation.limit
        }
        // Working it out may take another reading of the file.
        let remedy: String = found.isEmpty ? "" : source.remedyForRepeats
        return found.sorted { $0.recordNumber < $1.recordNumber }.map { "\($0.line) \(remedy)" }
    }
}

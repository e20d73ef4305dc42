import SeedbedBase
import SeedbedCSV
import SeedbedJSON

/// Writes a CSV row as a JSON object, in which columns such as `address.city` are nested.
struct RecordTemplate {
    /// A label is a range of `labels`.
    private enum Step {
        case value(label: Range<Int>, CSVColumn.Shortcut)
        case openObject(label: Range<Int>)
        /// An object that has got no member is taken away again, with its label, which has so many bytes.
        case closeObject(labelCount: Int)
    }

    /// By their indexes.
    private var columns: [Int: CSVColumn] = [:]
    private var steps: [Step] = []
    /// Every key, with its colon.
    private var labels: Bytes = []

    init(for columns: [CSVColumn], of source: CSVSource) throws { try addSteps(for: columns, depth: 0, of: source) }

    /// Every member is written with a comma after it, and the last comma of an object gives way to its brace.
    @inline(__always) func write(_ row: CSVRow, to text: inout ByteBuffer) throws {
        try labels.withView { try write(row, labels: $0, to: &text) }
    }

    @inline(__always) private func write(_ row: CSVRow, labels: ByteView, to text: inout ByteBuffer) throws {
        text.append(literal: "{")
        for step in steps {
            switch step {
            case .value(let label, let shortcut):
                if shortcut.empty == .absent, row[shortcut.index].isEmpty { continue }
                text.append(labels[label])
                if !shortcut.append(from: row, to: &text) {
                    try columns[shortcut.index]?.value(in: row).bytes.withView { text.append($0) }
                }
                text.append(literal: ",")
            case .openObject(let label):
                text.append(labels[label])
                text.append(literal: "{")
            case .closeObject(let labelCount):
                let isEmpty: Bool = text.withView { $0.last == "{" }
                text.count -= isEmpty ? labelCount + 1 : 1
                if !isEmpty { text.append(literal: "},") }
            }
        }
        if text.count > 1 { text.count -= 1 }
        text.append(literal: "}")
    }

    /// For the members of one object, in the order in which their first columns come.
    private mutating func addSteps(for members: [CSVColumn], depth: Int, of source: CSVSource) throws {
        let groups: [JSON: [CSVColumn]] = Dictionary(grouping: members) { $0.path[depth] }
        for first in members {
            guard let group = groups[first.path[depth]], group[0].index == first.index else { continue }
            let start: Int = labels.count
            labels += first.path[depth].bytes + ":".utf8
            let label: Range<Int> = start..<labels.count
            if group.allSatisfy({ $0.path.count > depth + 1 }) {
                steps.append(.openObject(label: label))
                try addSteps(for: group, depth: depth + 1, of: source)
                steps.append(.closeObject(labelCount: label.count))
            } else if group.count == 1 {
                columns[first.index] = first
                steps.append(.value(label: label, first.shortcut))
            } else {
                let place: String = source.file.place(
                    line: source.survey.header.position.line, heading: group[1].heading)
                throw SeedProblems(["\(place): another column is for the same field. Rename one."])
            }
        }
    }
}

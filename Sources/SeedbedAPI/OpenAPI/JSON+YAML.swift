import Foundation
import SeedbedBase
import SeedbedJSON

extension JSON {
    /// The value as block YAML. Text is quoted unless no YAML reader could take it for anything else.
    var yaml: String { lines.joined(separator: "\n") + "\n" }

    private var isBlock: Bool {
        (kind == .object && !isEmpty) || elements.contains { $0.kind == .object || $0.kind == .array }
    }

    private var lines: [String] {
        guard isBlock else { return [kind == .array ? "[\(elements.map(\.scalar).joined(separator: ", "))]" : scalar] }
        var lines: [String] = []
        for element in elements {
            lines += element.lines.enumerated().map { number, line in (number == 0 ? "- " : "  ") + line }
        }
        for (key, value) in members {
            var label = "\(key.scalar):"
            // A plain key may be no longer than 1,024 characters, escapes included.
            if key.bytes.count > 150 {
                lines.append("? \(key.scalar)")
                label = ":"
            }
            lines += value.isBlock ? [label] + value.lines.map { "  " + $0 } : ["\(label) \(value.lines[0])"]
        }
        return lines
    }

    private var scalar: String {
        guard let text = string else { return description }
        let isWord: Bool = utf8.allSatisfy { $0.isAlphanumeric || "/-_$".utf8.contains($0) }
        let startsWell: Bool = utf8.first.map { $0.isLetter || $0 == "/" || $0 == "$" } ?? false
        if isWord, startsWell,
            !["y", "n", "yes", "no", "on", "off", "true", "false", "null"].contains(text.lowercased())
        {
            return text
        }
        // JSON allows these raw, where YAML forbids them or takes them for line breaks.
        return description.unicodeScalars.map { scalar in
            let isUnsafe: Bool =
                (0x7F...0x9F).contains(scalar.value) || [0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF].contains(scalar.value)
            return isUnsafe ? String(format: "\\u%04X", scalar.value) : String(scalar)
        }.joined()
    }
}

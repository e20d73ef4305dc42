import SeedbedBase
import SeedbedJSON

/// A value that differs between two versions of a record. Nil stands for no value.
struct FieldChange: Sendable {
    let path: JSONPath
    let from: JSON?
    let to: JSON?
}

extension FieldChange {
    /// How many bytes of a long value are shown before the part that differs, and at most in all.
    private static let excerpt: (context: Int, length: Int) = (20, 80)

    var name: String { path.steps.map(\.brief).joined(separator: ".") }

    /// Each value, or where one is long, the part of each around the difference.
    var excerpts: (from: String, to: String) {
        guard let from = from?.bytes, let to = to?.bytes, max(from.count, to.count) > Self.excerpt.length else {
            return (from?.brief ?? "nothing", to?.brief ?? "nothing")
        }
        let sameStart: Int = zip(from, to).prefix { $0 == $1 }.count
        let sameEnd: Int = zip(from.dropFirst(sameStart).reversed(), to.dropFirst(sameStart).reversed()).prefix {
            $0 == $1
        }.count
        func excerpt(of text: ByteSlice) -> String {
            let rest: ByteSlice = text.dropFirst(max(0, sameStart - Self.excerpt.context)).drop(while: \.isContinuation)
            var end: Int = min(
                rest.startIndex + Self.excerpt.length, text.endIndex - max(0, sameEnd - Self.excerpt.context))
            while end < text.endIndex, text[end].isContinuation { end += 1 }
            return (rest.count < text.count ? "..." : "") + rest[..<end].text + (end < text.endIndex ? "..." : "")
        }
        return (excerpt(of: from), excerpt(of: to))
    }

    var text: String { "\(name) from \(excerpts.from) to \(excerpts.to)" }
}

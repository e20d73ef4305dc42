import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// How a stored record differs from the one that is served: it is translated, and lacks the fields that are served only
/// on request.
struct Presentation: Sendable {
    let language: Language?

    @inline(__always) func changes(_ level: Level) -> Bool {
        !level.onRequestKeys.isEmpty || translates(level)
    }

    @inline(__always) func translates(_ level: Level) -> Bool { language != nil && !level.translatedFields.isEmpty }

    /// With `keepsOnRequest`, the request has named the fields that it wants.
    @inline(__always) func hides(_ key: JSONView, at level: Level, keepsOnRequest: Bool) -> Bool {
        if !keepsOnRequest, level.onRequestKeys.contains(where: { key == $0 }) { return true }
        guard language != nil, !level.translatedFields.contains(where: { key == $0.key }) else { return false }
        return level.translatedFields.contains { $0.translations?.areHeld(under: key) == true }
    }

    /// Each of `others` takes the place of the member with its key, or else comes last.
    func append(
        _ record: JSONView, at level: Level, keepsOnRequest: Bool = false,
        setting others: [(key: JSON, value: Bytes)] = [],
        to text: inout Bytes
    ) {
        var unplaced: [(key: JSON, value: Bytes)] = others
        for field in level.translatedFields {
            guard let language, let best = field.translations?.best(in: record, for: language) else { continue }
            unplaced.append((field.key, Bytes(best.bytes)))
        }
        let (start, mayHide) = (text.count, changes(level))
        func append(_ key: JSONView, _ value: ByteView) {
            guard !mayHide || !hides(key, at: level, keepsOnRequest: keepsOnRequest) else { return }
            text.append(ascii: text.count == start ? "{" : ",")
            text += key.bytes
            text.append(ascii: ":")
            text += value
        }
        for (key, value) in record.members {
            if let index = unplaced.indices.first(where: { key == unplaced[$0].key }) {
                unplaced.remove(at: index).value.withView { append(key, $0) }
            } else {
                append(key, value.bytes)
            }
        }
        for (key, value) in unplaced { key.withView { key in value.withView { append(key, $0) } } }
        text.append(literal: text.count == start ? "{}" : "}")
    }
}

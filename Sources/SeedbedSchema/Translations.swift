import SeedbedBase
import SeedbedJSON

/// Where a field's translations are in its record, as a pattern such as `translations.{language}` says.
package struct Translations: Sendable, Equatable {
    private static let placeholder = "{language}"

    /// The keys before and after the one that holds the language.
    private let outerPath: [JSON]
    private let innerPath: [JSON]
    /// What that key has before and after the language.
    private let prefix: Bytes
    private let suffix: Bytes

    private let areInField: Bool

    /// Nil unless the pattern has the placeholder once.
    init?(pattern: String, of field: JSON) {
        let keys: [Substring] = pattern.split(separator: ".", omittingEmptySubsequences: false)
        guard pattern.ranges(of: Self.placeholder).count == 1, !keys.contains(""),
            let index = keys.firstIndex(where: { $0.contains(Self.placeholder) })
        else { return nil }
        let around: [Bytes] = keys[index].split(separator: Self.placeholder, omittingEmptySubsequences: false).map {
            Bytes(JSON(String($0)).bytes.dropFirst().dropLast())
        }
        outerPath = keys[..<index].map { JSON(String($0)) }
        innerPath = keys[(index + 1)...].map { JSON(String($0)) }
        (prefix, suffix) = (around[0], around[1])
        areInField = outerPath.first == field
    }

    /// The record's member that holds them all, if there is one such.
    package var holder: JSON? { outerPath.first }

    /// Nil if the record has none for the language. Null and empty text are none. Where the field is itself what holds
    /// them, it has no other value, and so the first will do.
    package func best(in record: JSONView, for language: Language) -> JSONView? {
        var best: (fitness: Int, value: JSONView)?
        for (key, member) in (record[path: outerPath] ?? .null).members {
            guard let tag = tag(in: key), let fitness = language.fitness(of: tag) ?? (areInField ? -1 : nil),
                fitness > best?.fitness ?? -2,
                let value = member[path: innerPath], value.kind != .null, !value.unquoted.isEmpty
            else { continue }
            guard fitness < language.tag.count else { return value }
            best = (fitness, value)
        }
        return best?.value
    }

    /// The languages that a record has translations for.
    package func tags(in record: JSONView) -> [String] {
        (record[path: outerPath] ?? .null).members.compactMap { member in
            tag(in: member.key).flatMap { Language.exists($0) ? $0.text : nil }
        }
    }

    /// Whether a record's member with this key holds some.
    package func areHeld(under key: JSONView) -> Bool {
        holder.map { key == $0 } ?? (tag(in: key).map(Language.exists) == true)
    }

    @inline(__always) private func tag(in key: JSONView) -> ByteView? {
        let text: ByteView = key.unquoted
        guard text.count > prefix.count + suffix.count, text.starts(with: prefix),
            text.dropFirst(text.count - suffix.count).elementsEqual(suffix)
        else { return nil }
        return text.dropFirst(prefix.count).dropLast(suffix.count)
    }
}

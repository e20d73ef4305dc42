import SeedbedBase
import SeedbedSchema

/// Sort keys from `low` up to but not including `high`, if there is one.
struct KeyRange: Hashable {
    var low: Bytes = []
    var high: Bytes?

    /// The keys of all text. Its bounds name only a type, and so hold in any language's order.
    static var text: KeyRange { KeyRange(low: SortTerm.textRange.lowest, high: SortTerm.textRange.beyond) }

    /// No key is a prefix of another, so a key with a zero added comes before every higher one.
    static func only(_ key: Bytes) -> KeyRange { KeyRange(low: key, high: key + [0]) }

    var isOneKey: Bool { high?.last == 0 && high?.dropLast() == low[...] }

    func contains(_ key: Bytes) -> Bool { key.withView { low.withView($0.compare) >= 0 && endsAbove($0) } }

    func overlap(with other: KeyRange) -> KeyRange? {
        let range = KeyRange(
            low: low[...].compare(other.low[...]) > 0 ? low : other.low,
            high: other.high?.withView(endsAbove) == true ? other.high : high)
        return range.low.withView(range.endsAbove) ? range : nil
    }

    private func endsAbove(_ key: ByteView) -> Bool {
        guard let high else { return true }
        return high.withView(key.compare) < 0
    }
}

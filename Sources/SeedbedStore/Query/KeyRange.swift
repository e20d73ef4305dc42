import SeedbedBase
import SeedbedSchema

/// Sort keys from `low` up to but not including `high`.
struct KeyRange: Hashable {
    var low: Bytes = [0]
    var high: Bytes = SortTerm.nullKey + [0]

    /// No key is a prefix of another, so a key with a zero added comes before every higher one.
    static func only(_ key: Bytes) -> KeyRange { KeyRange(low: key, high: key + [0]) }

    var isOneKey: Bool { high.last == 0 && high.dropLast() == low[...] }

    func contains(_ key: Bytes) -> Bool {
        key.withView { key in low.withView(key.compare) >= 0 && high.withView(key.compare) < 0 }
    }

    func overlap(with other: KeyRange) -> KeyRange? {
        let range = KeyRange(
            low: low[...].compare(other.low[...]) > 0 ? low : other.low,
            high: high[...].compare(other.high[...]) < 0 ? high : other.high)
        return range.low[...].compare(range.high[...]) < 0 ? range : nil
    }
}

import SeedbedBase

/// How far a client's copy has got.
struct ChangeToken {
    /// The latest change that the copy may reflect.
    var seen: Int
    /// Stands for the history, the collection and the owner that `seen` belongs to.
    var mark = 0
    /// The copy has every change up to this one, once its first download is complete.
    var since: Int
    /// During the first download, the key of the last record sent. Otherwise 0.
    var key = 0

    /// For a copy that begins at this change.
    init(at change: Int) {
        seen = change
        since = change
    }

    init(_ text: ByteSlice) throws {
        guard let bytes = Bytes(sealed: text, context: []), bytes.count == 32 else {
            throw Refusal(.badToken, "This is not a change token. Send the \"next\" of an earlier answer, or no since.")
        }
        seen = bytes.bigEndian
        mark = bytes[8...].bigEndian
        since = bytes[16...].bigEndian
        key = bytes[24...].bigEndian
    }

    var text: String {
        var bytes: Bytes = []
        for number in [seen, mark, since, key] { bytes.append(bigEndian: number) }
        return bytes.sealed(context: [])
    }
}

import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Looks for a piece of text in every string value of a record, ignoring case and accents.
final class Search {
    let folded: Bytes
    lazy var finder = TextFinder(for: folded)
    /// Whether JSON would escape some of it, so that it cannot be looked for in a record's raw text.
    private let needsEscapes: Bool

    init(for text: ByteSlice) {
        folded = Bytes(folding: text)
        needsEscapes = JSON(utf8: folded[...]).bytes.count > folded.count + 2
    }

    func matches(_ record: JSONView, scratch: inout Bytes) -> Bool {
        folded.withView { folded in
            (needsEscapes || record.mayHold(folded: folded, scratch: &scratch))
                && record.holdsFoldedText(scratch: &scratch) { $0.holds(folded) }
        }
    }
}

extension JSONView {
    /// Whether any string value in it passes the test, once folded.
    func holdsFoldedText(scratch: inout Bytes, where test: (ByteView) -> Bool) -> Bool {
        containsString { string in
            scratch.removeAll(keepingCapacity: true)
            string.withUTF8 { scratch.append(folding: $0) }
            return scratch.withView(test)
        }
    }
}

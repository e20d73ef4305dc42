import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Looks for a piece of text in every string value of a record, ignoring case and accents.
final class Search {
    let folded: Bytes
    lazy var finder = TextFinder(for: folded)
    /// Whether JSON would escape some of it, so that it cannot be looked for in a record's raw text.
    private let needsEscapes: Bool

    /// The columns of the fields that it sees translated.
    let translatedSources: [ColumnSource]

    private let presentation: Presentation
    private var presented: Bytes = []

    init(for text: ByteSlice, at level: Level, in language: Language?) {
        presentation = Presentation(language: language)
        let translated: [Field] = presentation.translates(level) ? level.translatedFields : []
        translatedSources = translated.map { .field(FieldValues(term: level.sortTerm(at: [$0.key], in: language))) }
        folded = Bytes(folding: text)
        needsEscapes = JSON(utf8: folded[...]).bytes.count > folded.count + 2
    }

    /// Whether the columns hold the text that it sees. Text that folds to nothing is in any string, even an empty one,
    /// which they do not show.
    func suitsColumns(of level: Level) -> Bool {
        !folded.isEmpty && !level.flattened.dropFirst().contains(where: presentation.changes)
    }

    /// Whether it sees a record's member as that is stored.
    func sees(_ key: JSON, at level: Level) -> Bool {
        let isTranslated: Bool = presentation.language != nil && level.translatedFields.contains { $0.key == key }
        return !isTranslated && !key.withView { presentation.hides($0, at: level, keepsOnRequest: false) }
    }

    /// It sees a record as that is served.
    func matches(_ record: JSONView, at level: Level, scratch: inout Bytes) -> Bool {
        guard matches(record, scratch: &scratch) else { return false }
        guard presentation.changes(level) else { return true }
        presented.removeAll(keepingCapacity: true)
        presentation.append(record, at: level, to: &presented)
        return presented.withView { matches(JSONView(trusting: $0), scratch: &scratch) }
    }

    private func matches(_ record: JSONView, scratch: inout Bytes) -> Bool {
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

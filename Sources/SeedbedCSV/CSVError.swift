import SeedbedBase
import SeedbedJSON

/// Text that is not CSV. The reason includes the remedy.
package struct CSVError: Error {
    static let notUTF8 = """
        the encoding is not UTF-8. Save it as UTF-8: in Excel, File > Save As > CSV UTF-8; in Numbers, File > Export To \
        > CSV > Advanced Options > Unicode (UTF-8); in Google Sheets, File > Download > Comma-separated values.
        """

    package let line: Int
    /// Counted from 0.
    package let column: Int?
    package let reason: String

    package init(line: Int, column: Int? = nil, _ reason: String) {
        self.line = line
        self.column = column
        self.reason = reason
    }

    /// Throws if a row shows that the file holds something else than, or besides, its table.
    package static func refuseMarkup(in row: CSVRow) throws {
        guard row.count > 0, !row.cells[0].isQuoted, let first = row[0].first, "`<v".utf8.contains(first),
            let known = markup.first(where: { row[0].starts(with: $0.start.utf8) })
        else { return }
        throw CSVError(line: row.position.line, known.reason)
    }

    private static let markup: [(start: String, reason: String)] = [
        ("```", "this is a Markdown code fence. Remove the lines that start with ```."),
        ("<<<<<<< ", "this is a merge conflict marker. Resolve the conflict."),
        ("<!DOCTYPE", "this is HTML, not CSV. If it was downloaded, fetch the raw file."),
        ("version https://git-lfs", "this is a Git LFS pointer, not the data. Run git lfs pull."),
    ]
}

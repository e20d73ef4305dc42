import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema

extension CSVSource {
    func content(after edit: ListEdit) throws -> Bytes {
        guard children.isEmpty else { throw CannotPull("the children of \(file.path) have files of their own") }
        let changed: [Int: (old: JSON, new: JSON)] = try changedRecords(edit)
        let written: [JSON] = changed.sorted { $0.key < $1.key }.map(\.value.new) + edit.added
        guard columns.count == 1 || !written.contains(where: \.withoutEmptyCells.isEmpty) else {
            throw CannotPull("a record has no values, and an empty row of \(file.path) would be passed over")
        }
        for field in level.filledFields where written.contains(where: { $0[field.key] == .null || $0[field.key] == "" })
        {
            guard settings.columns[field.key] == nil, field.fill?.constant != .null, field.fill?.constant != "" else {
                continue
            }
            throw CannotPull("an empty cell of \(file.path) would give \(field.key.brief) its default")
        }
        var editor = try CSVEditor(of: self, addingColumnsFor: written)
        var number = 0
        try forEachRow { row in
            if edit.removed.contains(number) { editor.remove(row) } else { editor.keep(row, changing: changed[number]) }
            number += 1
        }
        let content: Bytes = editor.finish(adding: edit.added)

        // A cell has no type of its own, so only reading it again shows whether it says what was meant.
        var expected: [Int: JSON] = [:]
        for (index, old) in (0..<number).filter({ !edit.removed.contains($0) }).enumerated() {
            expected[index] = changed[old]?.new
        }
        for (index, record) in edit.added.enumerated() { expected[number - edit.removed.count + index] = record }
        try check(replacing(content: content), holds: expected)
        return content
    }

    private func changedRecords(_ edit: ListEdit) throws -> [Int: (old: JSON, new: JSON)] {
        var changed: [Int: (old: JSON, new: JSON)] = [:]
        var number = 0
        try scan { record, _ in
            defer { number += 1 }
            guard let change = edit.changed[number] else { return }
            var editor = TextEditor(Bytes(record.bytes))
            guard let object = try editor.text.container(in: editor.text.wholeRange) else { return }
            try editor.apply(change, to: object, within: nil)
            changed[number] = (record, try JSON(parsing: editor.finish()))
        }
        return changed
    }

    private func check(_ edited: any FileSource, holds expected: [Int: JSON]) throws {
        var number = 0
        try edited.scan { record, _ in
            defer { number += 1 }
            guard let change = expected[number]?.withoutEmptyCells.changes(to: record.withoutEmptyCells).first else {
                return
            }
            throw CannotPull(
                "\(file.path) would give \(change.name) as \(change.excerpts.to) and not \(change.excerpts.from), "
                    + "unless the manifest declares its type")
        }
    }
}

extension JSON {
    /// A record without what an empty cell stands for: null, "" and no value at all.
    var withoutEmptyCells: JSON {
        guard kind == .object else { return self }
        let filled: [Member] = members.map { ($0, $1.withoutEmptyCells) }
        return JSON(members: filled.filter { $0.value != .null && $0.value != "" && $0.value != .emptyObject })
    }
}

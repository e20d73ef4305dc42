import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension FileSource {
    var isKeyedByID: Bool { if case .keyed = summary.layout { true } else { false } }

    /// Has an editor of the file's text carry out changes to these records.
    func apply(_ edit: ListEdit, with editor: inout TextEditor) throws {
        let text: SourceText = editor.text
        let range: Range<Int> = (member?.position.offset ?? 0)..<text.wholeRange.upperBound
        let found: SourceText.Container? =
            if case .sequence = summary.layout { try text.sequence() } else { try text.container(in: range) }
        guard let list = found else { return }
        let recordIndexes: [Int] = try list.items.indices.filter { index in
            guard isKeyedByID || model != nil else { return true }
            let value: JSON = try text.value(at: list.items[index].valueRange)
            return isKeyedByID ? value.kind == .object : value["model"]?.string == model
        }
        let repeatsIDs: Bool =
            try isKeyedByID
            && recordIndexes.last.map { try text.value(at: list.items[$0].valueRange)[idKey] != nil } == true
        let added: [TextEditor.NewItem] = edit.added.map { record in
            if let model, record["model"] == nil { return (nil, record.prepending("model", JSON(model))) }
            guard isKeyedByID, let id = record[idKey] else { return (nil, record) }
            // A key can only give an id that is a string.
            return (JSON(utf8: id.utf8), repeatsIDs || id.kind != .string ? record : record.setting(idKey, to: nil))
        }
        try editor.apply(edit, to: list, within: nil, itemIndex: { recordIndexes[$0] }, adding: added)
    }

    /// The same records in another text of the file. Nil if that has another layout.
    func reading(_ content: Bytes) throws -> FileSource? {
        let file = SeedFile(path: file.path, content: content)
        let new = try FileSummary(of: file)
        var newMember: Layout.Member?
        switch (summary.layout, new.layout) {
        case (.wrapper, .wrapper(let arrays, _)):
            newMember = arrays.first { $0.name == member?.name }
            guard newMember != nil else { return nil }
        case (.array, .array), (.keyed, .keyed), (.sequence, .sequence), (.sequence, .array), (.array, .sequence): break
        default: return nil
        }
        guard model == nil || new.models != nil else { return nil }
        return FileSource(file: file, summary: new, member: newMember, idKey: idKey, model: model)
    }
}

extension TextEditor {
    /// `itemIndex` gives the place among the list's items for a record's number.
    fileprivate mutating func apply(
        _ edit: ListEdit, to list: Container, within outer: Container?, itemIndex: (Int) -> Int, adding added: [NewItem]
    ) throws {
        for (position, change) in edit.changed {
            guard let record = try text.container(in: list.items[itemIndex(position)].valueRange) else { continue }
            var members: [(key: JSON, value: JSON?)] = change.fields
            for (key, childEdit) in change.children {
                guard
                    let children = try record.items.first(where: { $0.key == key }).flatMap({
                        try text.container(in: $0.valueRange)
                    })
                else {
                    members.append((key, JSON(elements: childEdit.added)))
                    continue
                }
                try apply(
                    childEdit, to: children, within: record, itemIndex: { $0 },
                    adding: childEdit.added.map { (nil, $0) })
            }
            try set(members, in: record, within: list)
        }
        try change(list, within: outer, removing: Set(edit.removed.map(itemIndex)), appending: added)
    }
}
